"""Rebuild sample_data/simulated_section.jpg."""

from pathlib import Path

from PIL import Image

from swarmseg.sections.simulated import simulate_section

if __name__ == "__main__":
    path = Path(__file__).parents[1] / "sample_data" / "simulated_section.jpg"
    Image.fromarray(simulate_section().section.read().pixels.astype("uint8")).save(path, quality=75)
