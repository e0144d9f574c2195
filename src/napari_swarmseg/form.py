"""Builds a form from a `Parameters` model."""

import html
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo
from qtpy.QtCore import Signal
from qtpy.QtWidgets import QFormLayout, QLabel, QToolButton, QWidget

from napari_swarmseg.controls import stack
from napari_swarmseg.editors import Choice, Editor, File, Switch, Text
from swarmseg.errors import InputError
from swarmseg.parameters import Parameters, bounds_of, unit_of


class Fold(QWidget):
    """A heading that shows or hides its content. It starts closed."""

    def __init__(self, title: str, content: QWidget, tooltip: str) -> None:
        super().__init__()
        self._title = title
        self._content = content
        self.heading = QToolButton()
        self.heading.setCheckable(True)
        self.heading.setToolTip(tooltip)
        self.heading.setStyleSheet("background: transparent; padding: 2px 0")
        self.heading.toggled.connect(self._unfold)
        stack(self, self.heading, content, spacing=2)
        self._unfold(False)

    def _unfold(self, unfolded: bool) -> None:
        self.heading.setText(f"{'▾' if unfolded else '▸'} {self._title}")
        self._content.setVisible(unfolded)


class ParameterForm[Model: Parameters](QWidget):
    """A row for each field, or for those named in `only`. Expert groups are folded.

    An *entry* is what a row holds, valid or not, under a dotted name such as `fit.particles`.
    """

    edited = Signal(str, object)
    """The name and the entry of a row that the user changed."""

    def __init__(self, model: type[Model], only: Collection[str] | None = None) -> None:
        super().__init__()
        self._model = model
        # Of every field, since docks that show different rows share their entries.
        fields = list(_all_fields(model()))
        self._defaults = {name: default for name, _, default in fields}
        self._titles = {name: field.title or name for name, field, _ in fields}
        self.editors: dict[str, Editor] = {}
        self._rows = self._fill(self, model(), "", only)

    def value(self) -> Model:
        """The parameters, or an `InputError` that names the row at fault."""
        return self.checked({name: editor.entry() for name, editor in self.editors.items()})

    def checked(self, entries: Mapping[str, Any]) -> Model:
        """Parameters from entries, also from those for which this form has no row."""
        values = self._model().model_dump()
        for name, entry in entries.items():
            *groups, last = name.split(".")
            group = values
            for key in groups:
                group = group[key]
            group[last] = entry
        try:
            return self._model.checked(**values)
        except InputError as error:
            faults = [fault.partition(": ") for fault in str(error).split("; ")]
            titled = [self._title_of(name) + colon + cause for name, colon, cause in faults]
            # Every field has a default, so only an item of a tuple can be missing.
            message = "\n".join(dict.fromkeys(titled)).replace("Field required", "Too few numbers")
            raise InputError(message) from None

    def show_entries(self, entries: Mapping[str, Any]) -> None:
        """Set every row, without `edited`. Rows that are not named get their default."""
        for name, editor in self.editors.items():
            entry = entries.get(name, self._defaults[name])
            if entry != editor.entry():
                editor.show_entry(entry)

    def offer(self, name: str, choices: Iterable[str]) -> None:
        """List the values that a text field can take at present."""
        editor = self.editors[name]
        assert isinstance(editor, Choice)
        editor.offer(choices)

    def add_row(self, title: str, widget: QWidget) -> None:
        """Add something that is not a parameter, above the expert groups."""
        self._rows.insertRow(sum("." not in name for name in self.editors), title, widget)

    def describe(self, entries: Mapping[str, Any]) -> str:
        """The entries that differ from their defaults, in a line."""
        return "; ".join(
            f"{self._titles[name]} {Text.written(entry)}{self._group_of(name)}"
            for name, entry in entries.items()
            if Text.written(entry) != Text.written(self._defaults[name])
        )

    def _group_of(self, name: str) -> str:
        """Said only of a row that has a namesake in another group."""
        group = self._titles.get(name.rpartition(".")[0])
        is_shared = list(self._titles.values()).count(self._titles[name]) > 1
        return f" ({group.lower()})" if group and is_shared else ""

    def _title_of(self, name: str) -> str:
        # pydantic names an item of a tuple `region.2`.
        return self._titles.get(name) or self._titles.get(name.rpartition(".")[0], name)

    def _fill(
        self, page: QWidget, defaults: Parameters, prefix: str, only: Collection[str] | None
    ) -> QFormLayout:
        rows = QFormLayout(page)
        rows.setContentsMargins(8 if prefix else 0, 0, 0, 0)
        rows.setVerticalSpacing(3)
        rows.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for key, field in type(defaults).model_fields.items():
            name = prefix + key
            default, title = self._defaults[name], self._titles[name]
            if only is not None and key not in only:
                continue
            if isinstance(default, Parameters):
                group = QWidget()
                self._fill(group, default, f"{name}.", None)
                rows.addRow(Fold(title, group, field.description or ""))
                continue
            editor = self.editors[name] = _editor_for(field)
            editor.show_entry(default)
            editor.edited.connect(lambda entry, name=name: self.edited.emit(name, entry))
            label = QLabel(f"{title} ({unit_of(field)})" if unit_of(field) else title)
            for widget in (label, editor):
                widget.setToolTip(_tooltip(field))
            rows.addRow(label, editor)
        return rows


def _all_fields(defaults: Parameters, prefix: str = "") -> Iterator[tuple[str, FieldInfo, Any]]:
    for key, field in type(defaults).model_fields.items():
        default = getattr(defaults, key)
        yield prefix + key, field, default
        if isinstance(default, Parameters):
            yield from _all_fields(default, f"{prefix}{key}.")


def _editor_for(field: FieldInfo) -> Editor:
    kind = field.annotation
    optional = type(None) in get_args(kind)
    if optional:
        kind = next(member for member in get_args(kind) if member is not type(None))
    if get_origin(kind) is Literal:
        return Choice(get_args(kind), optional=optional)
    if kind is str:
        return Choice((), optional=optional)
    if kind is Path:
        return File(optional=optional)
    if kind is bool:
        return Choice((True, False), optional=True) if optional else Switch()
    return Text(optional=optional, several=get_origin(kind) is tuple)


def _tooltip(field: FieldInfo) -> str:
    limits = f" {bounds.capitalize()}." if (bounds := bounds_of(field)) else ""
    # Qt wraps only those tooltips that are markup.
    return f"<p>{html.escape(f'{field.description}{limits}')}</p>"
