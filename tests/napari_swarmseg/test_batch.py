from unittest.mock import Mock

from PIL import Image

from napari_swarmseg.batch import BatchDock


def test_a_batch_lists_its_failures_and_opens_for_grading(docked, qtbot, tmp_path, monkeypatch):
    Image.new("L", (200, 100)).save(tmp_path / "blank.png")
    (tmp_path / "<b>empty.png").touch()
    dock = docked(BatchDock)
    dock.images.setText(f' "{tmp_path}"')
    dock.results.setText(str(tmp_path / "out"))
    dock.workers.setValue(1)
    dock.bar.run.click()
    assert not dock.results.isEnabled()
    qtbot.waitUntil(lambda: not dock.runner.running, timeout=120_000)
    said = f"Finished: 1 not found, 1 failed. The results are in {tmp_path / 'out'}"
    assert dock.bar.message.text() == said
    assert dock.remarks.toPlainText() == "<b>empty.png: the file is empty"

    monkeypatch.setattr("napari_swarmseg.batch.open_dock", open_dock := Mock())
    dock.grade.click()
    open_dock.assert_called_once_with(dock.viewer, "Grade")
    open_dock.return_value.open_study.assert_called_once_with(tmp_path / "out")


def test_a_folder_that_is_left_out_or_mistyped_is_named(docked, qtbot, tmp_path):
    dock = docked(BatchDock)
    dock.images.setText(str(tmp_path / "typo"))
    dock.bar.run.click()
    assert dock.bar.message.text() == "Choose a folder for the results first."
    dock.results.setText(str(tmp_path / "out"))
    with qtbot.waitSignal(dock.runner.failed, timeout=60_000):
        dock.bar.run.click()
    assert dock.bar.message.text().endswith("typo: there is no such folder")
    assert not (tmp_path / "out").exists()
