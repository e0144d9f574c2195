import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from swarmseg.atlas.centre_lines import centre_line
from swarmseg.geometry import arc_lengths


@given(st.integers(50, 80), st.integers(4, 9), st.booleans())
def test_the_centre_line_of_an_arc_or_a_ring(radius, half_width, closed):
    y, x = np.mgrid[-100:100, -100:100] + 0.5
    line = centre_line((abs(np.hypot(x, y) - radius) < half_width) & (closed | (y < 0)))
    assert np.median(np.hypot(*(line[:, :2] - 100).T)) == pytest.approx(radius, abs=1)
    assert np.median(line[:, 2]) == pytest.approx(half_width, abs=1)
    assert arc_lengths(line)[-1] == pytest.approx((1 + closed) * np.pi * radius, rel=0.12)
