import numpy as np
import pytest
from PIL import Image

from swarmseg.geometry import Box
from swarmseg.images.reading import read_section
from swarmseg.sections.parameters import LocateParameters
from swarmseg.sections.results import CentreLine, Fit, Localization, Status


@pytest.fixture
def write_image(tmp_path):
    """Writes a grey image with a dark bar under SP, and opens it."""

    def write(name, grey=200):
        pixels = np.full((300, 400), grey, np.uint8)
        pixels[96:104, 50:150] = 0
        path = tmp_path / "images" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(path)
        return read_section(path)

    return write


@pytest.fixture
def result_of():
    """Makes the result of a slide of two sections, of which the first is found."""
    lines = (
        CentreLine("SP", np.array([[50, 100], [100 / 3 + 50, 100], [150, 100]])),
        CentreLine("SG", np.array([[70.0, 130], [130, 140]]), "ventral"),
    )
    found = Fit(Status.FOUND, np.float32(0.875), Box(0, 0, 200, 300), np.int64(12), lines, 21.5)
    empty = Fit(Status.NOT_FOUND, 0.0, Box(200, 0, 400, 300))

    def make(section, fits=(found, empty)):
        parameters = LocateParameters(region=(1, 2, 300, 200), fit={"particles": 9})
        return Localization(section.source, parameters, 7, "0.1.0", fits)

    return make
