"""Fit a trained atlas to the coronal sections, and to images that lack the piriform cortex.

python benchmarks/own_templates.py DATA ATLAS FOLDER

There are no labels for this structure, so the enlarged fits in FOLDER are judged by eye.
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from PIL import Image, ImageDraw

import swarmseg
from swarmseg.atlas.tracings import Stroke, Tracing
from swarmseg.atlas.trained import read_trained_atlas
from swarmseg.geometry import Box, affine, transform
from swarmseg.study.overlay import display_limits, stretched
from swarmseg.study.tracings import with_outline
from swarmseg.study.wording import fit_in_words

SIDE, COLUMNS = 240, 8
PLATES_WITH, PLATES_WITHOUT = (48, 60, 63, 69, 75, 81), (12, 93, 96, 108, 120, 132)
"""Photographs of plates that were not traced."""


def enlarged(section: swarmseg.Section, line: np.ndarray, caption: str) -> Image.Image:
    x, y = Box.around(line).centre
    box = Box(x, y, x, y).grown(0.13 * max(section.box)).clipped(section.box)
    patch = section.read(box, box.width / SIDE)
    pixels = patch.pixels if section.is_rgb else patch.pixels.mean(axis=-1)
    picture = stretched(pixels, display_limits(pixels)).resize((SIDE, SIDE))
    to_picture = affine(np.diag([SIDE / patch.box.width, SIDE / patch.box.height]), patch.box[:2])
    ImageDraw.Draw(picture).line(transform(to_picture, line).ravel().tolist(), "red")
    ImageDraw.Draw(picture).text((2, 2), caption, "lime", stroke_width=1, stroke_fill="black")
    return picture


def draw_curves(atlas: Path, paths: list[Path], out: Path) -> None:
    """The manual's picture, which has outlines and lines but none of a section's pixels."""
    (plate,) = read_trained_atlas(atlas).plates
    panels = {"M, on Allen's outline": (plate.outline, [each.points for each in plate.curves])}
    for path in paths:
        section = swarmseg.read_section(path)
        lines = [each.points for each in swarmseg.locate(section, atlas=atlas).lines]
        tracing = with_outline(Tracing("", tuple(Stroke("", each) for each in lines)), section)
        panels[f"Fitted to {path.stem}"] = tracing.outline, lines
    figure = Figure((9, 2.4), layout="constrained")
    for axes, (title, curves) in zip(figure.subplots(1, len(panels)), panels.items(), strict=True):
        for own, colour, width in zip(curves, ("grey", "crimson"), (1, 2.5), strict=True):
            for line in own:
                axes.plot(*np.transpose(line), color=colour, linewidth=width)
        axes.set(title=title, aspect="equal", yinverted=True)
        axes.set_axis_off()
    figure.savefig(out)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "atlas", "folder"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--method", default="default")
    given = parser.parse_args()
    mouse = given.data / "mouse"

    def photographs(numbers: tuple[int, ...]) -> list[Path]:
        return [next(mouse.glob(f"atlas/coronal/plate{n:03}_*.jpg")) for n in numbers]

    groups = {
        "with": sorted(mouse.glob("coronal/*")) + photographs(PLATES_WITH),
        "without": sorted(mouse.glob("no_hippocampus/*")) + photographs(PLATES_WITHOUT),
    }
    pictures = []
    for group, paths in groups.items():
        statuses: Counter[str] = Counter()
        for path in paths:
            section = swarmseg.read_section(path)
            # In this immunostain the cell layers are pale, which a user would say.
            polarity = "bright" if "glt" in path.name else "auto"
            fit = swarmseg.locate(
                section, atlas=given.atlas, method=given.method, polarity=polarity
            ).best
            statuses[fit.status.value] += 1
            print(f"{path.name}: {fit_in_words(fit)}, {len(fit.lines)} lines")
            caption = f"{path.stem} {fit.confidence:.2f}"
            pictures += [enlarged(section, e.points, caption) for e in fit.lines if group == "with"]
        print(group, dict(statuses))
    sheet = Image.new("RGB", (COLUMNS * SIDE, -(-len(pictures) // COLUMNS) * SIDE))
    for index, picture in enumerate(pictures):
        sheet.paste(picture, (index % COLUMNS * SIDE, index // COLUMNS * SIDE))
    sheet.save(given.folder / f"{given.method}.png")
    shown = [mouse / "coronal" / name for name in ("allen_nissl_4.jpg", "dapi_b1-A5.jpg")]
    draw_curves(given.atlas, shown, given.folder / "piriform.webp")


if __name__ == "__main__":
    main()
