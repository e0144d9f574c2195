"""The questions that several docks ask."""

from pathlib import Path

from qtpy.QtWidgets import QFileDialog, QMessageBox, QWidget


def may_replace(parent: QWidget, question: str) -> bool:
    yes, no = QMessageBox.StandardButton.Yes, QMessageBox.StandardButton.No
    return bool(QMessageBox.question(parent, "Replace?", question, yes | no, no) == yes)


def ask_where_to_save(parent: QWidget, title: str, name: str, kinds: str) -> Path | None:
    """A name typed without a suffix gets one, or no dialog would list the file again."""
    dialog = QFileDialog(parent, title, name, kinds)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(Path(name).suffix)
    return Path(dialog.selectedFiles()[0]) if dialog.exec() else None
