import threading

from qtpy.QtCore import QObject

from napari_swarmseg.errands import Errands
from swarmseg.errors import InputError


def test_only_the_latest_of_a_topic_waits_and_a_failure_holds_nothing_up(qtbot):
    def fail():
        gate.wait()
        raise InputError("no")

    parent, gate, seen = QObject(), threading.Event(), []
    errands = Errands(parent)
    errands.failed.connect(seen.append)
    errands.do("first", fail, seen.append)
    for value in range(5):
        errands.do("slider", lambda value=value: value, seen.append)
    errands.do("save", lambda: "saved", seen.append)
    gate.set()
    qtbot.waitUntil(lambda: not errands.busy)
    assert seen == ["no", 4, "saved"]
