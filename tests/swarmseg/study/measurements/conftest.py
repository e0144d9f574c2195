import csv
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from swarmseg import Localization, LocateParameters, Study, read_section
from swarmseg.geometry import Box
from swarmseg.sections.results import Fit, Status
from swarmseg.sections.simulated import simulate_section


@pytest.fixture(scope="session")
def hippocampus():
    """Grey pixels of 10 µm, and the lines in them."""
    simulated = simulate_section(13, stain="fluorescence")
    box = Box.around(np.concatenate([line.points for line in simulated.lines])).grown(30)
    patch = simulated.section.read(box)
    lines = [replace(line, points=line.points - patch.box[:2]) for line in simulated.lines]
    return patch.pixels[..., 0].astype(np.uint8), lines


@pytest.fixture
def study(tmp_path):
    return Study(tmp_path / "study")


@pytest.fixture
def add(study, tmp_path, hippocampus):
    """Files an image with a true fit for each of its sections, and gives the first entry."""

    def add(name="a.png", sections=1, status=Status.FOUND, **parameters):
        pixels, lines = hippocampus
        (height, width), path = pixels.shape, tmp_path / "images" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        slide = np.hstack([pixels // (1 + index) for index in range(sections)])
        slide[0, 0] = sum(name.encode()) % 256
        Image.fromarray(slide).save(path)
        fits = tuple(
            Fit(
                status,
                0.9,
                Box(left, 0, left + width, height),
                13,
                tuple(replace(line, points=line.points + np.array([left, 0])) for line in lines),
                10.0,
            )
            for left in range(0, sections * width, width)
        )
        found = Localization(read_section(path).source, LocateParameters(**parameters), 0, "", fits)
        study.prepare()
        return study.store(found, b"", name, replace_reviewed=True)[0]

    return add


@pytest.fixture
def table(study):
    def read(name="measurements.csv", **wanted):
        with (study.folder / name).open(newline="", encoding="utf-8-sig") as file:
            return [row for row in csv.DictReader(file) if wanted.items() <= row.items()]

    return read


@pytest.fixture
def sheet(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "sheet.csv").write_text(text, encoding)
        return tmp_path / "sheet.csv"

    return write
