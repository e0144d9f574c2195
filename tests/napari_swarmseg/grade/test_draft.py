import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from napari_swarmseg.grade.draft import AUTOMATIC, Draft
from swarmseg.geometry import Box
from swarmseg.sections.results import CentreLine, Fit, Status

points = st.tuples(st.integers(0, 500), st.integers(0, 500))


def draft_of(count, *changes):
    line = CentreLine("SP", np.linspace((0.0, 0.0), (300.0, 0.0), count))
    return Draft.of(Fit(Status.FOUND, 1, Box(0, 0, 500, 500), 1, (line,)), *changes)


@given(st.integers(2, 600), st.integers(0, 11), points)
def test_a_drag_reaches_the_pointer_and_stops_at_the_next_handles(count, handle, to):
    before = draft_of(count)
    (handles,) = before.handles
    assert len(handles) == min(count, 12)
    handle %= len(handles)
    after = before.dragged(0, handle, np.array(to))
    np.testing.assert_allclose(after.handle_points[handle], to, atol=1e-9)
    moved = np.flatnonzero((after.fit.lines[0].points != before.fit.lines[0].points).any(axis=1))
    bounds = [-1, *handles, count]
    assert all(bounds[handle] < index < bounds[handle + 2] for index in moved)


@given(st.lists(points, min_size=2, max_size=9))
def test_a_traced_line_passes_through_its_clicks(clicks):
    draft = draft_of(5).emptied().traced("SG", "ventral", np.array(clicks, float))
    np.testing.assert_allclose(draft.handle_points, clicks)
    assert np.isfinite(draft.fit.lines[0].points).all()
    assert draft.how == "traced"


def test_a_line_is_picked_between_its_points_too():
    draft = draft_of(2)
    assert draft.line_near(np.array([150, 4]), 5) == 0
    assert draft.line_near(np.array([150, 6]), 5) is None
    assert draft.emptied().handle_near(np.zeros(2), 5) is None


def test_an_edit_of_the_automatic_lines_is_a_correction_again():
    assert draft_of(9, AUTOMATIC).dragged(0, 0, np.ones(2)).how == "dragged"


def test_the_tip_of_a_hairpin_has_a_handle():
    line = np.vstack([np.linspace((0, 0), (200, 30), 70), np.linspace((200, 30), (70, 60), 50)[1:]])
    draft = Draft.of(Fit(Status.FOUND, 1, Box(0, 0, 500, 500), 1, (CentreLine("SG", line),)))
    assert draft.handle_near(np.array([200, 30]), 0.1)
