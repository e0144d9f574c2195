from pathlib import Path

import nibabel
import numpy as np
import pytest
import SimpleITK as sitk
from scipy.spatial.transform import Rotation

from swarmseg import InputError, Volume, read_volume, write_volume

ARRAY = np.random.default_rng(0).integers(0, 200, (3, 5, 4)).astype(np.int16)
MASK = ARRAY > 100
UPRIGHT = np.diag([0.5, 0.75, 2.0])
STEPS = {
    "upright": UPRIGHT,
    "flipped": UPRIGHT * (-1, 1, 1),
    "permuted": UPRIGHT[[2, 0, 1]],
    "oblique": Rotation.from_rotvec((0.2, -0.4, 0.3)).as_matrix() @ UPRIGHT,
}


def nifti(steps):
    return nibabel.Nifti1Image(ARRAY.T, nibabel.affines.from_matvec(steps, (10, -20, 30)))


def assert_overlays_in_itk(mask, source):
    image = sitk.ReadImage(mask)
    assert image.IsSameImageGeometryAs(sitk.ReadImage(source), 1e-4, 1e-5)
    np.testing.assert_array_equal(sitk.GetArrayFromImage(image), MASK.astype(np.uint8), strict=True)


@pytest.mark.parametrize("steps", STEPS)
@pytest.mark.parametrize("source_suffix", [".nii", ".nrrd", ".mha"])
def test_a_mask_overlays_its_source_in_itk_and_nibabel(tmp_path, steps, source_suffix):
    nifti(STEPS[steps]).to_filename(original := tmp_path / "original.nii")
    sitk.WriteImage(sitk.ReadImage(original), source := tmp_path / f"source{source_suffix}")
    volume = read_volume(source)
    for suffix in ".nrrd", ".mha", ".nii.gz":
        assert_overlays_in_itk(mask := write_volume(tmp_path / f"m{suffix}", MASK, volume), source)
    np.testing.assert_allclose(nibabel.load(mask).affine, nibabel.load(original).affine, atol=1e-5)


@pytest.mark.parametrize("oddity", ["two affines", "no affine", "metres"])
def test_a_header_that_programs_disagree_on_overlays_in_each(tmp_path, oddity):
    image = nifti(UPRIGHT)
    if oddity == "metres":
        image.header.set_xyzt_units("meter")
    elif oddity == "two affines":
        image.set_qform(nifti(STEPS["oblique"]).affine, "scanner")
    else:
        image = nibabel.Nifti1Image(ARRAY.T, None)
    image.to_filename(source := tmp_path / "source.nii")
    assert_overlays_in_itk(
        mask := write_volume(tmp_path / "m.nii", MASK, read_volume(source)), source
    )
    np.testing.assert_array_equal(nibabel.load(mask).affine, nibabel.load(source).affine)


@pytest.mark.parametrize("name", ["tiny.mnc", "small.mnc"])
def test_a_map_overlays_its_minc_source(tmp_path, name):
    source = Path(nibabel.__file__).parent / "tests" / "data" / name
    volume = read_volume(source)
    path = write_volume(tmp_path / "m.nii", volume.array, volume)
    ours, theirs = (nibabel.as_closest_canonical(nibabel.load(each)) for each in (path, source))
    np.testing.assert_allclose(ours.affine, theirs.affine)
    np.testing.assert_allclose(ours.get_fdata(), theirs.get_fdata(), rtol=1e-6)
    point = sitk.ReadImage(path).TransformIndexToPhysicalPoint((3, 2, 1))
    np.testing.assert_allclose(
        point, (nibabel.load(source).affine @ (1, 2, 3, 1))[:3] * (-1, -1, 1)
    )


@pytest.mark.parametrize("suffix", [".NII.GZ", ".NRRD", ".MHA", ".TIF", ".ome.tif"])
@pytest.mark.parametrize("spacing", [None, (0.005, 0.001, 0.002)])
@pytest.mark.parametrize("array", [MASK, MASK[0], ARRAY / 3, ARRAY.astype(np.int64) - 100])
def test_values_and_spacing_come_back(tmp_path, suffix, spacing, array):
    like = Volume(array, spacing)
    back = read_volume(write_volume(tmp_path / "new" / f"é{suffix}", array, like))
    np.testing.assert_array_equal(back.array, array)
    assert back.spacing == pytest.approx(like.spacing)
    assert [path.name for path in (tmp_path / "new").iterdir()] == [f"é{suffix}"]


def test_a_2d_mask_can_be_a_png(tmp_path):
    path = write_volume(tmp_path / "m.png", MASK[0], Volume(ARRAY[0]))
    np.testing.assert_array_equal(read_volume(path).array, MASK[0])


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("source.nii", "the image itself"),
        ("link.nii", "the image itself"),
        ("m.jpg", "must end in"),
        ("m.png", "only a 2D mask"),
        ("source.nii/m.nii", "not a folder"),
    ],
)
def test_a_bad_destination_is_refused_and_nothing_is_lost(tmp_path, name, message):
    source = write_volume(tmp_path / "source.nii", ARRAY, Volume(ARRAY))
    (tmp_path / "link.nii").symlink_to(source)
    with pytest.raises(InputError, match=message):
        write_volume(tmp_path / name, MASK, read_volume(source))
    np.testing.assert_array_equal(read_volume(source).array, ARRAY)


def test_a_full_disk_leaves_the_old_file(tmp_path, monkeypatch):
    def fail(image, path):
        path.write_bytes(b"half")
        raise OSError(28, "No space left on device")

    path = write_volume(tmp_path / "m.nii", ARRAY, Volume(ARRAY))
    monkeypatch.setattr(nibabel.Nifti1Image, "to_filename", fail)
    with pytest.raises(OSError, match=r"No space.*m\.nii"):
        write_volume(path, MASK, Volume(ARRAY))
    assert list(tmp_path.iterdir()) == [path]
    np.testing.assert_array_equal(read_volume(path).array, ARRAY)
