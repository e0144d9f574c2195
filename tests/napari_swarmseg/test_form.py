from typing import Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from qtpy.QtWidgets import QLabel

from napari_swarmseg.form import Fold, ParameterForm
from swarmseg.errors import InputError
from swarmseg.parameters import Parameters, parameter
from swarmseg.sections.parameters import LocateParameters


class Expert(Parameters):
    rate: float = parameter(0.0001, "Rate", "How fast, if a < b.", gt=0, le=1)


class Example(Parameters):
    rule: Literal["linear", "inverse"] = parameter("linear", "Rule", "Which rule.")
    size: float | None = parameter(None, "Size", "How large.", unit="µm", ge=0)
    corner: tuple[float, float] | None = parameter(None, "Corner", "Where.")
    smooth: bool = parameter(True, "Smooth", "Whether to.")
    expert: Expert = parameter(Expert(), "Expert", "Seldom needed.")


@pytest.fixture
def form(qtbot):
    form = ParameterForm(Example)
    qtbot.addWidget(form)
    return form


@pytest.mark.parametrize("model", [Example, LocateParameters])
def test_an_untouched_form_gives_the_defaults(qapp, model):
    assert ParameterForm(model).value() == model()


def test_rows_show_units_help_and_auto_and_groups_are_folded(form):
    assert "Size (µm)" in [label.text() for label in form.findChildren(QLabel)]
    assert form.editors["size"].placeholderText() == "auto"
    rate = form.editors["expert.rate"]
    assert rate.toolTip() == "<p>How fast, if a &lt; b. Above 0, at most 1.</p>"
    assert not rate.isVisibleTo(form)
    form.findChild(Fold).heading.click()
    assert rate.isVisibleTo(form)


def test_typing_is_reported_and_parsed(form, qtbot):
    entries = {}
    form.edited.connect(entries.__setitem__)
    qtbot.keyClicks(form.editors["corner"], "1, 2.5")
    form.editors["smooth"].click()
    assert form.value() == form.checked(entries) == Example(corner=(1, 2.5), smooth=False)
    assert form.describe(entries | {"rule": "linear"}) == "Corner 1, 2.5; Smooth False"


@pytest.mark.parametrize(
    ("name", "text", "fault"),
    [
        ("size", "4,2", "Size: Input should be a valid number"),
        ("size", "nan", "Size: Input should be a finite number"),
        ("corner", "1, x", "Corner: Input should be a valid number"),
        ("corner", "1", "Corner: Too few numbers"),
        ("expert.rate", "2", "Rate: Input should be less than or equal to 1"),
    ],
)
def test_a_bad_entry_is_named_by_its_title(form, name, text, fault):
    form.editors[name].setText(text)
    with pytest.raises(InputError, match=f"^{fault}"):
        form.value()


@given(size=st.none() | st.floats(0, 1e9), rate=st.floats(1e-12, 1))
def test_numbers_survive_the_form_exactly(qapp, size, rate):
    form = ParameterForm(Example)
    form.show_entries({"size": size, "expert.rate": rate})
    assert form.value() == Example(size=size, expert=Expert(rate=rate))


def test_it_describes_expert_entries_for_which_it_has_no_row(qtbot):
    form = ParameterForm(LocateParameters, only=["plate"])
    qtbot.addWidget(form)
    said = form.describe({"published.optimizer": "genetic", "published.plates": "3"})
    assert said == "Optimizer genetic (published method)"
