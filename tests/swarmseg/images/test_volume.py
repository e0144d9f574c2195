import numpy as np
import pytest

from swarmseg import InputError, Volume


@pytest.mark.parametrize("axis", [0, -1])
def test_a_fourth_axis_of_length_one_is_dropped(axis):
    array = np.arange(24).reshape(2, 3, 4)
    assert np.array_equal(Volume(np.expand_dims(array, axis), (1, 2, 3)).array, array)


def test_a_time_series_is_refused():
    with pytest.raises(InputError, match="2 or 3 axes"):
        Volume(np.zeros((2, 3, 4, 5)))
