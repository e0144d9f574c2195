"""The widgets in a form's rows. An optional value that is left out shows as "auto"."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from qtpy.QtCore import Signal
from qtpy.QtWidgets import QCheckBox, QComboBox, QFileDialog, QLineEdit, QStyle

from napari_swarmseg.controls import ignore_wheel

AUTO = "auto"


class Text(QLineEdit):
    """One number or several, as typed.

    A spin box would round 0.0001 to 0 and clamp a value without a word. Here the model checks it.
    """

    edited = Signal(object)

    def __init__(self, *, optional: bool, several: bool) -> None:
        super().__init__()
        self._optional = optional
        self._several = several
        self.setPlaceholderText(AUTO if optional else "")
        self.setClearButtonEnabled(optional)
        self.textEdited.connect(self._tell)

    @staticmethod
    def written(entry: Any) -> str:
        if isinstance(entry, tuple):
            return ", ".join(map(Text.written, entry))
        if isinstance(entry, float):
            return repr(entry).removesuffix(".0")
        return "" if entry is None else str(entry)

    def entry(self) -> Any:
        text = self.text().strip()
        if self._optional and text.casefold() in ("", AUTO):
            return None
        return tuple(re.findall(r"[^\s,;()]+", text)) if self._several else text

    def show_entry(self, entry: Any) -> None:
        self.setText(self.written(entry))

    def _tell(self) -> None:
        self.edited.emit(self.entry())


class File(Text):
    """A path, typed, pasted or chosen."""

    def __init__(self, *, optional: bool) -> None:
        super().__init__(optional=optional, several=False)
        style = self.style()
        assert style
        icon = style.standardIcon(QStyle.StandardPixmap.SP_DirOpenIcon)
        choose = self.addAction(icon, self.ActionPosition.TrailingPosition)
        assert choose
        choose.setToolTip("Choose a file.")
        choose.triggered.connect(self.ask)

    def entry(self) -> Any:
        # Windows puts quotes around a path that is copied.
        text = super().entry()
        return text and text.strip('"')

    def ask(self) -> None:
        if path := QFileDialog.getOpenFileName(self, "Choose a file", self.text())[0]:
            self.setText(str(Path(path)))
            self._tell()


class Choice(QComboBox):
    edited = Signal(object)

    def __init__(self, choices: Iterable[Any], *, optional: bool = False) -> None:
        super().__init__()
        self._optional = optional
        self._choices: list[Any] = []
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        ignore_wheel(self)
        self.offer(choices)
        self.activated.connect(self._tell)

    def offer(self, choices: Iterable[Any]) -> None:
        self._choices = [None, *choices] if self._optional else list(choices)
        self.clear()
        self.addItems([AUTO if choice is None else str(choice) for choice in self._choices])

    def entry(self) -> Any:
        return self._choices[self.currentIndex()] if self._choices else None

    def show_entry(self, entry: Any) -> None:
        if entry not in self._choices:
            self._choices.append(entry)
            self.addItem(str(entry))
        self.setCurrentIndex(self._choices.index(entry))

    def _tell(self) -> None:
        self.edited.emit(self.entry())


class Switch(QCheckBox):
    edited = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.clicked.connect(self._tell)

    def entry(self) -> bool:
        return self.isChecked()

    def show_entry(self, entry: bool) -> None:
        self.setChecked(entry)

    def _tell(self) -> None:
        self.edited.emit(self.entry())


type Editor = Text | Choice | Switch
