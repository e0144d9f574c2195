"""The tracings that a user has made. Each change gives new ones, so undoing is keeping the old."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from swarmseg.atlas.tracings import Stroke, Tracing
from swarmseg.geometry import Array


class Sketchbook:
    def __init__(self) -> None:
        self._past: list[tuple[dict[str, Tracing], str | None]] = []
        self.tracings: dict[str, Tracing] = {}
        """By label."""
        self.open: str | None = None
        """The tracing whose last line the next click on its image continues."""

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    def click(self, label: str, name: str, point: Array, pixel_size: float | None) -> None:
        tracing = self.tracings.get(label, Tracing(label, ()))
        strokes = list(tracing.strokes)
        if self.open == label and strokes[-1].name == name:
            strokes[-1] = strokes[-1]._replace(points=np.vstack([strokes[-1].points, point]))
        else:
            strokes = [*_lines(strokes), Stroke(name, point[None])]
        tracing = replace(
            tracing, strokes=tuple(strokes), pixel_size=pixel_size or tracing.pixel_size
        )
        self._change(self.tracings | {label: tracing}, label)

    def add(self, tracings: Iterable[Tracing]) -> None:
        """None takes the place of another: one that has its label and other lines is numbered."""
        book = dict(self.tracings)
        for tracing in tracings:
            label, number = tracing.label, 1
            while label in book and _drawn(book[label]) != _drawn(tracing):
                number += 1
                label = f"{tracing.label} ({number})"
            book[label] = replace(tracing, label=label)
        self._change(book)

    def delete(self, label: str) -> None:
        self._change({key: each for key, each in self.tracings.items() if key != label})

    def undo(self) -> None:
        if self._past:
            self.tracings, self.open = self._past.pop()

    @property
    def finished(self) -> list[Tracing]:
        """Without stray single clicks."""
        tidy = (replace(each, strokes=_lines(each.strokes)) for each in self.tracings.values())
        return [each for each in tidy if each.strokes]

    def _change(self, tracings: dict[str, Tracing], open_label: str | None = None) -> None:
        self._past.append((self.tracings, self.open))
        self.tracings, self.open = tracings, open_label


def _lines(strokes: Iterable[Stroke]) -> tuple[Stroke, ...]:
    return tuple(each for each in strokes if len(each.points) > 1)


def _drawn(tracing: Tracing) -> list[tuple[str, object]]:
    return [(each.name, each.points.tolist()) for each in tracing.strokes]
