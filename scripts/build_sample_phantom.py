"""Rebuild sample_data/toroid.nii.gz."""

from pathlib import Path

from swarmseg.colony.phantoms import phantom
from swarmseg.images.volume_writing import write_volume

STEP = 20
"""Intensities are rounded to this, well under the noise, to keep the file small."""

if __name__ == "__main__":
    toroid = phantom("toroid", noise=50)
    array = ((toroid.volume.array / STEP).round() * STEP).astype("int16")
    write_volume(Path(__file__).parents[1] / "sample_data" / "toroid.nii.gz", array, toroid.volume)
    print(f"{toroid.truth.sum()} voxels; an anthill: {toroid.anthill}")
