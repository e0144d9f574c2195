"""Plots of curves and of dots, cheap enough to redraw at every frame of a run."""

from collections.abc import Mapping, Sequence
from itertools import cycle

import numpy as np
from numpy.typing import ArrayLike
from qtpy.QtCore import QPointF, QRectF, Qt
from qtpy.QtGui import QColor, QPainter, QPaintEvent, QPen, QPolygonF
from qtpy.QtWidgets import QWidget

from napari_swarmseg.colours import SERIES
from swarmseg.geometry import Array

_MOST_POINTS = 500
_ALIGN = Qt.AlignmentFlag
_ELIDE = Qt.TextElideMode.ElideMiddle


def polygon(points: Array) -> QPolygonF:
    return QPolygonF([QPointF(x, y) for x, y in points.tolist()])


class _Plot(QWidget):
    """A frame with a legend above it and room for ticks, or a placeholder while it is empty."""

    def __init__(self, placeholder: str, height: int) -> None:
        super().__init__()
        self._placeholder = placeholder
        self._is_empty = True
        self.setFixedHeight(height)

    @property
    def frame(self) -> QRectF:
        line = self.fontMetrics().height()
        margin = 0 if self._is_empty else self.fontMetrics().horizontalAdvance("-0.0000")
        return QRectF(self.rect()).adjusted(margin, line + 2, -1, -line - 2)

    @property
    def inner_frame(self) -> QRectF:
        """What the data span."""
        return self.frame.adjusted(3, 3, -3, -3)

    def paintEvent(self, _: QPaintEvent | None) -> None:
        with QPainter(self) as painter:
            ink = self.palette().color(self.foregroundRole())
            faint = QColor(ink)
            faint.setAlpha(70)
            painter.setPen(faint)
            painter.drawRect(self.frame)
            painter.setPen(ink)
            if self._is_empty:
                painter.setOpacity(0.6)
                painter.drawText(self.frame, _ALIGN.AlignCenter, self._placeholder)
            else:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                self._draw(painter)

    def _draw(self, painter: QPainter) -> None:
        raise NotImplementedError

    @property
    def _below(self) -> QRectF:
        frame = self.frame
        return QRectF(frame.left(), frame.bottom(), frame.width(), self.height() - frame.bottom())

    def _draw_range(self, painter: QPainter, low: float, high: float) -> None:
        frame = self.frame
        left = QRectF(0, frame.top(), frame.left() - 4, frame.height())
        painter.drawText(left, _ALIGN.AlignRight | _ALIGN.AlignTop, _tick(high))
        painter.drawText(left, _ALIGN.AlignRight | _ALIGN.AlignBottom, _tick(low))

    def _draw_legend(self, painter: QPainter, colours: Mapping[str, str]) -> None:
        legend = QRectF(0, 0, self.width(), self.frame.top())
        for name, colour in colours.items():
            if name:
                painter.fillRect(
                    QRectF(legend.left(), legend.center().y() - 5, 8, 8), QColor(colour)
                )
                legend.setLeft(legend.left() + 11)
                painter.drawText(legend, _ALIGN.AlignLeft, name)
                legend.setLeft(legend.left() + self.fontMetrics().horizontalAdvance(f"{name}  "))

    def _placed(self, points: Array, low: Array, high: Array) -> Array:
        inner = self.inner_frame
        stretch = np.array([inner.width(), -inner.height()]) / np.where(high > low, high - low, 1)
        return (points - low) * stretch + [inner.left(), inner.bottom()]


class CurvePlot(_Plot):
    """Named curves on shared axes. The names are the legend."""

    def __init__(self, x_title: str, placeholder: str, height: int = 130) -> None:
        super().__init__(placeholder, height)
        self.x_title = x_title
        self.curves: dict[str, Array] = {}
        self.colours: Mapping[str, str] = {}
        """For the curves that have one of their own."""

    def show_curves(self, curves: Mapping[str, ArrayLike]) -> None:
        """Replace the curves, each a sequence of (x, y). One that is not finite leaves a gap."""
        arrays = {name: np.asarray(curve, float).reshape(-1, 2) for name, curve in curves.items()}
        self.curves = {name: each for name, each in arrays.items() if _is_finite(each).any()}
        self._is_empty = not self.curves
        self.update()

    def _draw(self, painter: QPainter) -> None:
        points = np.concatenate(list(self.curves.values()))
        across, finite = points[np.isfinite(points[:, 0]), 0], points[_is_finite(points), 1]
        low, high = np.array([across.min(), finite.min()]), np.array([across.max(), finite.max()])
        self._draw_range(painter, low[1], high[1])
        painter.drawText(self._below, _ALIGN.AlignLeft, _tick(low[0]))
        painter.drawText(self._below, _ALIGN.AlignHCenter, self.x_title)
        painter.drawText(self._below, _ALIGN.AlignRight, _tick(high[0]))
        usual = zip(self.curves, cycle(SERIES))
        colours = {name: self.colours.get(name, colour) for name, colour in usual}
        self._draw_legend(painter, colours)
        for name, curve in self.curves.items():
            kept = np.linspace(0, len(curve) - 1, min(len(curve), _MOST_POINTS)).astype(int)
            painter.setPen(QPen(QColor(colours[name]), 1.5))
            for run in np.split(curve[kept], np.flatnonzero(~_is_finite(curve[kept]))):
                painter.drawPolyline(polygon(self._placed(run[_is_finite(run)], low, high)))


class DotPlot(_Plot):
    """A dot for each value, and a bar at each mean. In a category, series stand side by side."""

    def __init__(self, placeholder: str, height: int = 130) -> None:
        super().__init__(placeholder, height)
        self.dots: Mapping[tuple[str, str], Sequence[float]] = {}

    def show_dots(self, dots: Mapping[tuple[str, str], Sequence[float]]) -> None:
        """Replace the values, which are finite, by their category and their series."""
        self.dots, self._is_empty = dots, not dots
        self.update()

    def _draw(self, painter: QPainter) -> None:
        categories, series = (list(dict.fromkeys(names)) for names in zip(*self.dots, strict=True))
        values = np.concatenate([[0], *self.dots.values()])
        low, high = np.array([0, values.min()]), np.array([len(categories), values.max()])
        self._draw_range(painter, low[1], high[1])
        label = self._below
        label.setWidth(label.width() / len(categories))
        for name in categories:
            name = self.fontMetrics().elidedText(name, _ELIDE, int(label.width()))
            painter.drawText(label, _ALIGN.AlignHCenter, name)
            label.translate(label.width(), 0)
        colours = dict(zip(series, cycle(SERIES)))
        self._draw_legend(painter, colours)
        width = 0.8 / len(series)
        for (category, name), own in self.dots.items():
            left = categories.index(category) + 0.1 + width * series.index(name)
            dots = np.column_stack([left + width * np.linspace(0.2, 0.8, len(own) + 2)[1:-1], own])
            bar = np.array([[left, np.mean(own)], [left + 0.9 * width, np.mean(own)]])
            pen = QPen(QColor(colours[name]), 1)
            painter.setPen(pen)
            painter.drawPolyline(polygon(self._placed(bar, low, high)))
            pen.setWidth(5)
            pen.setCapStyle(Qt.PenCapStyle.RoundCap)
            painter.setPen(pen)
            painter.drawPoints(polygon(self._placed(dots, low, high)))


def _is_finite(points: Array) -> Array:
    return np.asarray(np.isfinite(points).all(axis=1))


def _tick(value: float) -> str:
    return f"{value:.0f}" if 100 <= abs(value) < 1e6 else f"{value:.3g}"
