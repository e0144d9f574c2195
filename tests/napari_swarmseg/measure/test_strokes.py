import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from napari_swarmseg.measure.strokes import Grid, Stroke, painted
from swarmseg.geometry import Box

points = st.lists(st.tuples(st.integers(0, 90), st.integers(0, 90)), min_size=1, max_size=3)
strokes = st.builds(Stroke, points.map(np.array), st.sampled_from([1.1, 6.3, 20.7]), st.booleans())


@settings(deadline=None, max_examples=40, derandomize=True)
@given(st.lists(strokes, max_size=5), st.sampled_from([1, 2, 4]))
def test_the_outlines_hold_just_what_the_strokes_have_left(strokes, step):
    grid, rings = Grid.over(Box(-30, -30, 120, 120), step), ()
    expected = np.zeros(grid.shape, bool)
    for stroke in strokes:
        rings = painted(rings, stroke, step)
        grid.stamp(expected, stroke, not stroke.restores)
    assert np.array_equal(grid.filled(rings), expected)


def test_the_labels_of_a_huge_image_are_few():
    assert max(Grid.over(Box(3, 5, 15000, 7000)).shape) <= 2001
