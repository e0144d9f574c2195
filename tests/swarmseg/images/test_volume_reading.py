import gzip
import re
import struct
from pathlib import Path

import nibabel
import numpy as np
import pytest
import SimpleITK as sitk
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from swarmseg import InputError, Volume, read_volume, write_volume
from swarmseg.images.formats.voxels import rescaled

ARRAY = np.random.default_rng(0).integers(0, 4000, (6, 20, 24)).astype(np.int16)
VOLUME = Volume(ARRAY, (2, 0.5, 0.25), origin=(1, 2, 3))
MINC = Path(nibabel.__file__).parent / "tests" / "data"
SUFFIXES = [".nii", ".nii.gz", ".nrrd", ".mha"]


def write_with_itk(path, array=ARRAY, *, compressed=False):
    image = sitk.GetImageFromArray(array, isVector=False)
    image.SetSpacing((0.25, 0.5, 2, 1)[: array.ndim])
    sitk.WriteImage(image, path, compressed)
    return path


@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize("suffix", [*SUFFIXES, ".mhd", ".nhdr"])
def test_files_of_itk_are_read_under_any_name(tmp_path, suffix, compressed):
    path = write_with_itk(tmp_path / f"a{suffix}", compressed=compressed)
    volume = read_volume(path.rename(tmp_path / f"Côté, 1{suffix.upper()}"))
    np.testing.assert_array_equal(volume.array, ARRAY)
    assert volume.spacing == VOLUME.spacing
    assert volume.array.flags.writeable


@pytest.mark.parametrize("kind", [nibabel.Nifti1Image, nibabel.Nifti2Image])
def test_nifti_with_scaling_microns_big_endian_and_a_fourth_axis_of_one(tmp_path, kind):
    header = kind.header_class(endianness=">")
    image = kind(ARRAY.T[..., None], np.diag([250, 500, 2000, 1]), header, dtype=np.int16)
    image.header.set_slope_inter(0.5, -10)
    image.header.set_xyzt_units("micron", "sec")
    image.to_filename(tmp_path / "a.nii.gz")
    volume = read_volume(tmp_path / "a.nii.gz")
    np.testing.assert_array_equal(volume.array, ARRAY * 0.5 - 10)
    assert volume.spacing == VOLUME.spacing


def test_a_gzip_of_several_members_is_read(tmp_path):
    content = write_with_itk(tmp_path / "a.nii").read_bytes()
    (tmp_path / "a.nii.gz").write_bytes(gzip.compress(content[:99]) + gzip.compress(content[99:]))
    np.testing.assert_array_equal(read_volume(tmp_path / "a.nii.gz").array, ARRAY)


@given(st.sampled_from("BhHi"), st.integers(-40_000, 40_000), st.integers(-40_000, 40_000))
def test_rescaling_never_overflows(dtype, slope, intercept):
    stored = np.array([0, 1, 255], dtype)
    expected = stored.astype(int) * slope + intercept
    np.testing.assert_array_equal(rescaled(stored, slope, intercept), expected)


@pytest.mark.parametrize("name", ["tiny.mnc", "small.mnc"])
def test_minc_1_and_2_keep_their_order(name):
    expected = nibabel.load(MINC / name).get_fdata()
    np.testing.assert_allclose(read_volume(MINC / name).array, expected, rtol=1e-6)


@pytest.mark.parametrize(
    ("options", "spacing"),
    [
        ({"resolution": (72, 72)}, None),
        ({"imagej": True, "resolution": (72, 72), "metadata": {"unit": "inch"}}, None),
        ({"imagej": True, "resolution": (4, 2), "metadata": {"unit": "um"}}, None),
        (
            {"imagej": True, "resolution": (4, 2), "metadata": {"unit": "micron", "spacing": 5}},
            (0.005, 0.0005, 0.00025),
        ),
        (
            {"ome": True, "metadata": {"axes": "ZYX"} | {f"PhysicalSize{a}": 2 for a in "ZYX"}},
            (0.002, 0.002, 0.002),
        ),
    ],
)
def test_a_stack_has_only_a_spacing_that_can_be_believed(tmp_path, options, spacing):
    tifffile.imwrite(tmp_path / "a.tif", ARRAY, **options)
    volume = read_volume(tmp_path / "a.tif")
    np.testing.assert_array_equal(volume.array, ARRAY)
    assert volume.spacing == pytest.approx(spacing)
    assert read_volume(tmp_path / "a.tif", (3, 2, 1)).spacing == (3, 2, 1)


def test_a_stack_written_slice_by_slice_is_one_volume(tmp_path):
    for plane in ARRAY:
        tifffile.imwrite(tmp_path / "a.tif", plane, append=True)
    np.testing.assert_array_equal(read_volume(tmp_path / "a.tif").array, ARRAY)


@pytest.mark.parametrize(
    ("units", "spacing"), [("", None), ('spacings: 2 2\nunits: "um" "um"\n', (0.002, 0.002))]
)
def test_nrrd_states_its_spacing_or_has_none(tmp_path, units, spacing):
    header = f"NRRD0004\ntype: uint8\ndimension: 2\nsizes: 2 2\n{units}encoding: raw\n\n"
    (tmp_path / "a.nrrd").write_bytes(header.encode() + b"abcd")
    assert read_volume(tmp_path / "a.nrrd").spacing == pytest.approx(spacing)


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".tif"])
def test_a_colour_picture_is_a_grey_2d_volume(tmp_path, suffix):
    Image.new("RGB", (24, 20), (200, 100, 50)).save(tmp_path / f"a{suffix}", dpi=(72, 72))
    volume = read_volume(tmp_path / f"a{suffix}")
    assert (volume.shape, volume.spacing) == ((20, 24), None)
    np.testing.assert_allclose(volume.array, 124, atol=1)


@pytest.mark.parametrize("suffix", [*SUFFIXES, ".tif"])
def test_4d_is_refused(tmp_path, suffix):
    path, series = tmp_path / f"a{suffix}", np.stack([ARRAY] * 5)
    (tifffile.imwrite if suffix == ".tif" else write_with_itk)(path, series)
    with pytest.raises(InputError, match="4D, with 5 time points"):
        read_volume(path)


@pytest.mark.parametrize("share", [0.01, 0.5, 0.97])
@pytest.mark.parametrize(
    "name", [*(f"a{suffix}" for suffix in SUFFIXES), "a.tif", "raw.mha", "tiny.mnc", "small.mnc"]
)
def test_a_cut_off_file_is_refused_quietly(tmp_path, capfd, name, share):
    path = tmp_path / name
    if name.startswith("a"):
        write_volume(path, ARRAY, VOLUME)
    content = write_with_itk(path) if name == "raw.mha" else MINC / name if "mnc" in name else path
    content = content.read_bytes()
    path.write_bytes(content[: int(share * len(content))])
    with pytest.raises(InputError, match=f"^{name}: .*cut off"):
        read_volume(path)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("side", [1500, 30_000])
@pytest.mark.parametrize("suffix", [".nii", ".nrrd", ".mha"])
def test_an_absurd_size_is_refused(tmp_path, suffix, side):
    path = write_with_itk(tmp_path / f"a{suffix}")
    content = path.read_bytes().replace(b"24 20 6", b"%d %d %d" % (side, side, side))
    path.write_bytes(content.replace(struct.pack("3h", 24, 20, 6), struct.pack("h", side) * 3))
    with pytest.raises(InputError, match="header claims"):
        read_volume(path)


def test_an_absurd_size_is_refused_in_a_tiff_and_a_detached_header(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", ARRAY[0], compression="zlib", metadata=None)
    with tifffile.TiffFile(tmp_path / "a.tif", mode="r+b") as tiff:
        tiff.pages[0].tags["ImageLength"].overwrite(60_000)
    header = write_with_itk(tmp_path / "a.nhdr")
    header.write_text(header.read_text().replace("24 20 6", "999 999 999"))
    for name in "a.tif", "a.nhdr":
        with pytest.raises(InputError, match="header claims"):
            read_volume(tmp_path / name)


def test_what_is_no_volume_is_refused_with_the_cause(tmp_path):
    (tmp_path / "empty.nii").touch()
    (tmp_path / "text.nii").write_text("hello")
    write_with_itk(tmp_path / "alone.mhd").with_suffix(".raw").unlink()
    tifffile.imwrite(tmp_path / "two.tif", ARRAY[:2], imagej=True, metadata={"axes": "CYX"})
    causes = {
        "empty.nii": "is empty",
        "text.nii": "not DICOM, NIfTI",
        "alone.mhd": "alone.raw, which is missing",
        "two.tif": "2 channels",
        "absent.nii": "No such file",
        ".": "no DICOM images",
    }
    for name, cause in causes.items():
        with pytest.raises(InputError, match=re.escape(cause)):
            read_volume(tmp_path / name)
