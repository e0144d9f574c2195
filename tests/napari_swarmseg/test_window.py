"""The real docks in a real window, with the real core."""

import subprocess
import sys

import pytest
from napari._qt._qplugins._qnpe2 import _toggle_or_get_widget
from PIL import Image
from qtpy.QtWidgets import QDockWidget

import swarmseg
from napari_swarmseg.dock import PLUGIN, open_dock
from swarmseg.sections.simulated import simulate_section
from swarmseg.study.saving import save

MAY_COMPILE_MS = 300_000


@pytest.fixture
def window(make_napari_viewer, plugin):
    viewer = make_napari_viewer(show=True)
    viewer.window.resize(1366, 700)
    return viewer


def test_rank_localize_and_save_give_the_headless_result(window, qtbot, tmp_path):
    path = tmp_path / "section.png"
    Image.fromarray(simulate_section(pixel_size=20).section.levels()[0].compute()).save(path)
    window.open(path, plugin=PLUGIN)
    reference = open_dock(window, "Reference slice")
    reference.bar.run.click()
    qtbot.waitUntil(lambda: not reference.runner.running, timeout=MAY_COMPILE_MS)
    assert reference.table.topLevelItemCount() > 15

    reference.localize.click()
    dock = open_dock(window, "Localize")
    assert dock.runner.running
    qtbot.waitUntil(lambda: not dock.runner.running, timeout=MAY_COMPILE_MS)
    dock.save_to(tmp_path / "dock")
    qtbot.waitUntil(lambda: not dock.runner.running, timeout=MAY_COMPILE_MS)
    assert "Saved section.png.geojson" in dock.bar.message.text()

    section = swarmseg.read_section(path)
    headless = save(swarmseg.locate(section), section, tmp_path / "headless")
    assert (tmp_path / "dock" / headless.name).read_text() == headless.read_text()
    assert dock.outcome.localization.lines

    for each in (reference, dock):
        assert each.widget().minimumSizeHint().height() <= each.viewport().height()
        assert each.widget().minimumSizeHint().width() <= each.viewport().width()

    dock.speed.slider.setValue(0)
    dock.bar.run.click()
    assert isinstance(dock.parent(), QDockWidget)
    window.window.remove_dock_widget(dock)
    assert not dock.runner.running


def test_the_plugins_menu_and_the_docks_open_the_same_dock(window, qtbot):
    def choose_in_menu(name):
        return _toggle_or_get_widget(PLUGIN, name, f"{name} (SwarmSeg)")

    dock, title, area, tabify = choose_in_menu("Batch")
    frame = window.window.add_dock_widget(dock, name=title, area=area, tabify=tabify)
    assert open_dock(window, "Batch") is dock
    assert frame.windowTitle() == "Batch"

    other = open_dock(window, "Localize")
    qtbot.waitUntil(lambda: dock.visibleRegion().isEmpty())
    assert choose_in_menu("Batch") is None
    qtbot.waitUntil(lambda: not dock.visibleRegion().isEmpty())
    assert choose_in_menu("Localize") is None
    qtbot.waitUntil(lambda: not other.visibleRegion().isEmpty())
    choose_in_menu("Localize")
    qtbot.wait(20)
    assert not other.isVisible()


def test_opening_a_dock_imports_no_kernels():
    script = (
        "import sys, napari_swarmseg.localize, napari_swarmseg.reference_slice,"
        " napari_swarmseg.colony.dock, napari_swarmseg.grade.dock;"
        "print([name for name, module in sys.modules.items()"
        " if name.startswith('swarmseg') and {'numba', 'njit', 'ndimage'} & set(vars(module))])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
