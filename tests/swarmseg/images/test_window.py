import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from swarmseg.images.window import Window

FRAME = Window((2, 0, 5), (9, 8, 14))
voxels = st.tuples(*(st.integers(a, b - 1) for a, b in zip(FRAME.start, FRAME.stop, strict=True)))


def cover(windows):
    counts = np.zeros(FRAME.shape, int)
    for window in windows:
        counts[window.within(FRAME)] += 1
    return counts


@given(voxels, voxels)
def test_a_window_and_the_rest_cover_each_voxel_once(corner, opposite):
    inner = Window.around([corner, opposite])
    assert (cover([inner, *FRAME.without(inner)]) == 1).all()


@given(st.integers(1, 600))
def test_pieces_are_small_and_cover_each_voxel_once(most):
    pieces = list(FRAME.pieces(most))
    assert max(piece.size for piece in pieces) <= most
    assert (cover(pieces) == 1).all()


def test_windows_that_lie_apart_share_nothing():
    assert FRAME.clipped(Window.around((0, 0, 0))).size == 0
