import numpy as np
import pytest
import SimpleITK as sitk

from swarmseg import InputError, Volume
from swarmseg.images.grids import on_grid_of

ARRAY = np.arange(120, dtype=np.int16).reshape(4, 5, 6)
IMAGE = Volume(ARRAY, (3, 2, 1), origin=(7, 8, 9))


@pytest.mark.parametrize("orientation", ["LPS", "RAS", "PIL", "SRA", "AIR", "ILP"])
def test_swapped_and_flipped_axes_are_put_back(orientation):
    image = sitk.GetImageFromArray(ARRAY)
    image.SetSpacing((1, 2, 3))
    image.SetOrigin((7, 8, 9))
    image = sitk.DICOMOrient(image, orientation)
    other = Volume(
        sitk.GetArrayFromImage(image),
        image.GetSpacing()[::-1],
        origin=image.GetOrigin(),
        direction=image.GetDirection(),
    )
    np.testing.assert_array_equal(on_grid_of(IMAGE, other), ARRAY)


def test_a_mask_without_geometry_needs_only_the_shape():
    np.testing.assert_array_equal(on_grid_of(IMAGE, Volume(ARRAY)), ARRAY)


@pytest.mark.parametrize(
    "other",
    [
        Volume(ARRAY, (3, 2, 1), origin=(8, 8, 9)),
        Volume(ARRAY, (3, 2, 1.2), origin=(7, 8, 9)),
        Volume(ARRAY[1:], (3, 2, 1), origin=(7, 8, 9)),
        Volume(ARRAY.T),
    ],
)
def test_another_grid_is_refused(other):
    with pytest.raises(InputError, match="not on the image's grid"):
        on_grid_of(IMAGE, other)


def test_grids_that_differ_only_in_direction_are_told_apart():
    turned = Volume(ARRAY, (3, 2, 1), origin=(7, 8, 9), direction=np.diag([-1, -1, 1]))
    with pytest.raises(InputError, match=r"along \(-1.0, 0.0, 0.0\)"):
        on_grid_of(IMAGE, turned)
