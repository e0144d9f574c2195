from concurrent.futures import ThreadPoolExecutor

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps

from swarmseg.errors import InputError
from swarmseg.geometry import Box
from swarmseg.images import limits, pictures
from swarmseg.images.reading import read_section
from swarmseg.images.section import Section

RGB = np.random.default_rng(0).integers(0, 256, (70, 90, 3), np.uint8)
GREY, DEEP, PLANES = RGB[..., 0], RGB.astype(np.uint16) * 16, np.moveaxis(RGB, -1, 0)
PICTURE = Image.fromarray(RGB)
RGBA = np.asarray(PICTURE.convert("RGBA"))
PALETTED = PICTURE.quantize(64)


def tiff(pixels, **options):
    return lambda path: tifffile.imwrite(path, pixels, **options)


def png(pixels):
    return lambda path: path.write_bytes(imagecodecs.png_encode(np.ascontiguousarray(pixels)))


FILES = {
    "rgb.png": (PICTURE.save, RGB),
    "UPPER.PNG": (PICTURE.save, RGB),
    "really_png.jpg": (png(RGB), RGB),
    "rgba.png": (PICTURE.convert("RGBA").save, RGB),
    "grey_alpha.png": (Image.fromarray(GREY).convert("LA").save, GREY),
    "palette.png": (PALETTED.save, np.asarray(PALETTED.convert("RGB"))),
    "bilevel.png": (Image.fromarray(GREY > 99).save, (GREY > 99) * 255),
    "deep_grey.png": (png(DEEP[..., 0]), DEEP[..., 0]),
    "deep_rgb.png": (png(DEEP), DEEP),
    "grey_palette.png": (Image.fromarray(GREY).convert("P").save, GREY),
    "12_bits.tif": (tiff(DEEP, bitspersample=12), DEEP),
    "inverted_12_bits.tif": (
        tiff(4095 - DEEP[..., 0], photometric="miniswhite", bitspersample=12),
        DEEP[..., 0],
    ),
    "inverted_float.tif": (
        tiff(1 - GREY / np.float32(256), photometric="miniswhite"),
        GREY / np.float32(256),
    ),
    "unexplained_alpha.tif": (tiff(RGBA, photometric="rgb", extrasamples=[0]), RGB),
    "planar_rgba.tif": (
        tiff(
            np.moveaxis(RGBA, -1, 0),
            photometric="rgb",
            planarconfig="separate",
            software="an editor",
        ),
        RGB,
    ),
    "one_page_for_all.tif": (
        tiff(PLANES, imagej=True, truncate=True, metadata={"axes": "CYX"}),
        PLANES,
    ),
    "rgb.tif": (tiff(RGB), RGB),
    "rgba.tif": (PICTURE.convert("RGBA").save, RGB),
    "cmyk.tif": (PICTURE.convert("CMYK").save, RGB),
    "palette.tif": (PALETTED.save, np.asarray(PALETTED.convert("RGB"))),
    "tinted.tif": (tiff(GREY, colormap=np.outer([0, 257, 0], range(256)).astype("u2")), GREY),
    "inverted.tif": (tiff(~GREY, photometric="miniswhite"), GREY),
    "planar.tif": (tiff(PLANES, photometric="rgb", planarconfig="separate"), RGB),
    "tiled.tif": (tiff(DEEP, tile=(32, 32), compression="lzw", byteorder=">"), DEEP),
    "float.btf": (tiff(GREY / np.float32(7), bigtiff=True), GREY / np.float32(7)),
    "imagej.tif": (tiff(PLANES, imagej=True, metadata={"axes": "CYX"}), PLANES),
    "tiled.ome.tif": (tiff(PLANES, tile=(32, 32), photometric="minisblack"), PLANES),
    "pages.tif": (tiff(PLANES[:2], metadata=None, compression="zlib"), PLANES[:2]),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_reads_like_an_array_of_its_pixels(tmp_path, name):
    write, pixels = FILES[name]
    write(tmp_path / name)
    section, expected = read_section(tmp_path / name), Section(pixels)
    assert section.channels == expected.channels
    assert section.pixel_size is None
    for box, step in [(None, 1), (Box(11, 7, 80, 66), 5)]:
        patch, wanted = section.read(box, step), expected.read(box, step)
        assert patch.box == wanted.box
        np.testing.assert_array_equal(patch.pixels, wanted.pixels)


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("share", [0.02, 0.3, 0.52, 0.8])
def test_a_cut_off_file_is_refused_in_one_line(tmp_path, name, share):
    path = tmp_path / name
    FILES[name][0](path)
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(InputError, match=rf"\A{name}: .*cut off.*\Z"):
        read_section(path).read()


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (lambda path: None, "No such file"),
        (lambda path: path.touch(), "empty"),
        (lambda path: path.write_text("<html>"), "not a JPEG, PNG, TIFF"),
        (tiff(np.zeros((2, 9, 9), "u1"), imagej=True, metadata={"axes": "ZYX"}), "z-stack of 2"),
        (tiff(RGB, photometric="cielab"), "Lab colours"),
        (
            tiff(GREY, imagej=True, resolution=(2, 1), metadata={"unit": "um"}),
            "not square.*0.5 × 1",
        ),
        (tiff(np.zeros((12, 9, 9), "u1")), "stack of 12"),
        (tiff(PLANES[:2], ome=False, metadata={"axes": "TYX"}), "time series"),
        (lambda path: [tifffile.imwrite(path, GREY, append=True) for _ in "ab"], "2 separate"),
    ],
)
def test_an_unusable_file_is_refused_with_the_cause(tmp_path, write, cause):
    write(tmp_path / "a.tif")
    with pytest.raises(InputError, match=f"a.tif: .*{cause}"):
        read_section(tmp_path / "a.tif")


@pytest.mark.parametrize(
    ("options", "size"),
    [
        ({"resolution": (72, 72)}, None),
        ({"resolution": (300, 300)}, None),
        ({"resolution": (118.11, 118.11), "resolutionunit": "centimeter"}, None),
        ({"resolution": (400, 400), "resolutionunit": "centimeter"}, 25),
        ({"resolution": (2540, 2540)}, 10),
        ({"imagej": True, "resolution": (0.4, 0.4), "metadata": {"unit": "micron"}}, 2.5),
        ({"imagej": True, "resolution": (0.4, 0.4), "metadata": {"unit": "\\u00B5m"}}, 2.5),
        ({"ome": True, "metadata": {"PhysicalSizeX": 650, "PhysicalSizeXUnit": "nm"}}, 0.65),
        ({"description": "Aperio Image Library\n90x70|MPP = 0.4990", "metadata": None}, 0.499),
    ],
)
def test_only_a_real_pixel_size_is_believed(tmp_path, options, size):
    tifffile.imwrite(tmp_path / "a.tif", GREY, **options)
    assert read_section(tmp_path / "a.tif").pixel_size == pytest.approx(size)
    assert read_section(tmp_path / "a.tif", pixel_size=3).source.pixel_size == 3


def test_a_pyramid_gives_its_channel_names_and_only_the_tiles_needed(tmp_path):
    path, fine = tmp_path / "a.ome.tif", np.full((2, 256, 256), 9, np.uint16)
    options = {"tile": (64, 64), "compression": "zlib"}
    with tifffile.TiffWriter(path) as writer:
        metadata = {"axes": "CYX", "Channel": {"Name": ["GFP", "DAPI"]}}
        writer.write(fine, subifds=1, metadata=metadata, **options)
        writer.write(fine[:, ::4, ::4], subfiletype=1, **options)
    with tifffile.TiffFile(path) as written:
        first_tile = written.pages[0].dataoffsets[0]
    with path.open("r+b") as file:
        file.seek(first_tile)
        file.write(b"damage")

    section = read_section(path)
    assert section.channels == ("GFP", "DAPI")
    assert (section.read(step=4).pixels == 9).all()
    assert (section.read(Box(64, 64, 256, 256)).pixels == 9).all()
    with pytest.raises(InputError, match="damaged"):
        section.read()


def test_a_slide_scanners_jpeg_tiles_are_rgb(tmp_path):
    tifffile.imwrite(
        tmp_path / "a.svs",
        np.full((64, 64, 3), (200, 100, 50), np.uint8),
        tile=(32, 32),
        compression="jpeg",
    )
    pixels = read_section(tmp_path / "a.svs").read(step=64).pixels
    np.testing.assert_allclose(pixels[0, 0], (200, 100, 50), atol=2)


@pytest.mark.parametrize("mode", ["L", "RGB", "CMYK"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_jpeg_reads_as_picture_viewers_show_it(tmp_path, mode, orientation):
    exif = Image.Exif()
    exif[274] = orientation
    PICTURE.convert(mode).save(tmp_path / "a.jpg", exif=exif, progressive=orientation % 2)
    with Image.open(tmp_path / "a.jpg") as image:
        shown = ImageOps.exif_transpose(image).convert(mode.replace("CMYK", "RGB"))
    pixels = read_section(tmp_path / "a.jpg").read().pixels
    np.testing.assert_array_equal(pixels, np.atleast_3d(shown))


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_window_of_a_turned_tiff_is_that_of_the_upright_picture(tmp_path, orientation):
    tifffile.imwrite(tmp_path / "a.tif", RGB, extratags=[(274, "H", 1, orientation)])
    picture = PICTURE.copy()
    picture.getexif()[274] = orientation
    pixels = read_section(tmp_path / "a.tif").read(Box(3, 10, 40, 25)).pixels
    np.testing.assert_array_equal(pixels, np.asarray(ImageOps.exif_transpose(picture))[10:25, 3:40])


@pytest.mark.parametrize("compression", [None, "zlib", "lzw", "zstd"])
@pytest.mark.parametrize("tile", [None, (80, 96)])
def test_rows_that_a_tiff_lacks_are_not_made_up(tmp_path, compression, tile):
    tifffile.imwrite(tmp_path / "a.tif", GREY, compression=compression, tile=tile, metadata=None)
    with tifffile.TiffFile(tmp_path / "a.tif", mode="r+b") as written:
        for tag in "ImageLength", "TileLength" if tile else "RowsPerStrip":
            written.pages[0].tags[tag].overwrite(96)
    with pytest.raises(InputError, match="cut off"):
        read_section(tmp_path / "a.tif").read()


def test_a_damaged_exif_block_is_ignored(tmp_path):
    PICTURE.save(tmp_path / "a.png", exif=b"Exif\0\0II*\0\xff\xff")
    np.testing.assert_array_equal(read_section(tmp_path / "a.png").read().pixels, RGB)


def test_a_big_jpeg_is_decoded_once_and_small_whatever_the_threads(tmp_path, monkeypatch):
    picture = PICTURE.resize((4003, 2205), Image.Resampling.BICUBIC)
    picture.save(tmp_path / "a.jpg", quality=95)
    decoded, to_array = [], pictures._to_array
    monkeypatch.setattr(
        pictures, "_to_array", lambda *given: decoded.append(given[0].size) or to_array(*given)
    )
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 10**6)

    section = read_section(tmp_path / "a.jpg")
    with ThreadPoolExecutor(4) as pool:
        patches = list(pool.map(lambda step: section.read(step=step), [10, 20, 8, 40]))
    assert decoded == [(501, 276)]
    assert Image.MAX_IMAGE_PIXELS == 10**6
    exact = Section(np.asarray(picture)).read(step=10)
    assert patches[0].box == exact.box
    assert np.abs(patches[0].pixels - exact.pixels).mean() < 2


def test_a_cut_off_jpeg_is_refused(tmp_path):
    PICTURE.save(path := tmp_path / "a.jpg")
    path.write_bytes(path.read_bytes()[:-500])
    with pytest.raises(InputError, match="cut off"):
        read_section(path).read()


def test_the_size_limit_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MOST_PIXELS", 1000)
    PICTURE.save(tmp_path / "a.png")
    with pytest.raises(InputError, match=r"90 × 70 pixels is over the limit.*tiled TIFF"):
        read_section(tmp_path / "a.png")


def test_the_digest_follows_the_content_and_not_the_name(tmp_path):
    for name, picture in [("a.png", PICTURE), ("b.png", PICTURE), ("c.png", PALETTED)]:
        picture.save(tmp_path / name)
    a, b, c = (read_section(tmp_path / f"{name}.png").source for name in "abc")
    assert a.digest == b.digest != c.digest
    assert (a.name, a.path, a.size) == ("a.png", tmp_path / "a.png", (90, 70))
