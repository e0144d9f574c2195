import pytest
from npe2 import PluginManifest
from qtpy import QtWidgets
from qtpy.QtWidgets import QTabBar, QTabWidget, QWidget

from napari_swarmseg.dock import PLUGIN

DOCKS = PluginManifest.from_distribution(PLUGIN).contributions.widgets
CONTROLS = (
    QtWidgets.QAbstractButton,
    QtWidgets.QAbstractItemView,
    QtWidgets.QAbstractSpinBox,
    QtWidgets.QComboBox,
    QtWidgets.QLineEdit,
    QtWidgets.QPlainTextEdit,
    QtWidgets.QSlider,
)


def has_tooltip(widget):
    """Qt shows that of a parent, as for the button inside a field."""
    return widget is not None and bool(widget.toolTip() or has_tooltip(widget.parentWidget()))


@pytest.mark.parametrize("contribution", DOCKS, ids=lambda each: each.display_name)
def test_each_control_has_a_tooltip(contribution, docked):
    widgets = docked(contribution.get_callable()).findChildren(QWidget)
    controls = [
        each
        for each in widgets
        if isinstance(each, CONTROLS) and not isinstance(each.parentWidget(), QTabBar)
    ]
    assert controls
    bare = [each for each in controls if not has_tooltip(each)]
    assert [(type(each), type(each.parentWidget())) for each in bare] == []
    for tabs in (each for each in widgets if isinstance(each, QTabWidget)):
        assert all(map(tabs.tabToolTip, range(tabs.count())))
