import numpy as np
import pytest
from PIL import Image

from swarmseg import read_section
from swarmseg.geometry import Box
from swarmseg.images import jpeg_top


def turned():
    exif = Image.Exif()
    exif[0x112] = 3
    return exif


@pytest.mark.parametrize(
    ("name", "mode", "options", "is_cut"),
    [
        ("a.jpg", "RGB", {}, True),
        ("a.jpg", "L", {}, True),
        ("a.jpg", "RGB", {"progressive": True}, True),
        ("a.jpg", "RGB", {"restart_marker_rows": 1, "subsampling": 0}, True),
        ("a.jpg", "RGB", {"exif": turned()}, False),
        ("a.jpg", "CMYK", {}, False),
        ("a.png", "RGB", {}, False),
    ],
)
def test_the_pixels_are_those_of_a_full_decode(
    tmp_path, monkeypatch, capfd, name, mode, options, is_cut
):
    monkeypatch.setattr(jpeg_top, "_FROM_PIXELS", 0)
    pixels = np.random.default_rng(0).integers(0, 256, (301, 203, 3), np.uint8)
    Image.fromarray(pixels).convert(mode).save(tmp_path / name, **options)
    whole = read_section(tmp_path / name)
    for bottom in 100, 1000:
        top = jpeg_top.decoded_down_to(whole, bottom)
        assert (top is not whole, top.source) == (is_cut, whole.source)
        for box in Box(5, 7, 203, 100), Box(0, 90, 203, 301):
            np.testing.assert_array_equal(top.read(box).pixels, whole.read(box).pixels)
    assert capfd.readouterr().err == ""
