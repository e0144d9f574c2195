"""A plot of a few curves, cheap enough to redraw at every frame of a run."""

from collections.abc import Mapping
from itertools import cycle

import numpy as np
from numpy.typing import ArrayLike
from qtpy.QtCore import QPointF, QRectF, Qt
from qtpy.QtGui import QColor, QPainter, QPaintEvent, QPen, QPolygonF
from qtpy.QtWidgets import QWidget

from swarmseg.geometry import Array

_COLOURS = ("#2f8fef", "#e8790f", "#1fa971", "#c861d6")
"""Legible on the dark theme and on the light one."""
_MOST_POINTS = 500
_ALIGN = Qt.AlignmentFlag


def polygon(points: Array) -> QPolygonF:
    return QPolygonF([QPointF(x, y) for x, y in points.tolist()])


class CurvePlot(QWidget):
    """Named curves on shared axes. The names are the legend."""

    def __init__(self, x_title: str, placeholder: str, height: int = 130) -> None:
        super().__init__()
        self._x_title = x_title
        self._placeholder = placeholder
        self.curves: dict[str, Array] = {}
        self.setFixedHeight(height)

    def show_curves(self, curves: Mapping[str, ArrayLike]) -> None:
        """Replace the curves, each a sequence of (x, y). Only finite points are drawn."""
        arrays = {name: np.asarray(curve, float).reshape(-1, 2) for name, curve in curves.items()}
        finite = {name: curve[np.isfinite(curve).all(axis=1)] for name, curve in arrays.items()}
        self.curves = {name: curve for name, curve in finite.items() if len(curve)}
        self.update()

    def paintEvent(self, _: QPaintEvent | None) -> None:
        with QPainter(self) as painter:
            ink = self.palette().color(self.foregroundRole())
            faint = QColor(ink)
            faint.setAlpha(70)
            line = self.fontMetrics().height()
            margin = self.fontMetrics().horizontalAdvance("-0.0000") if self.curves else 0
            frame = QRectF(self.rect()).adjusted(margin, line + 2, -1, -line - 2)
            painter.setPen(faint)
            painter.drawRect(frame)
            painter.setPen(ink)
            if self.curves:
                self._draw_curves(painter, frame)
            else:
                painter.setOpacity(0.6)
                painter.drawText(frame, _ALIGN.AlignCenter, self._placeholder)

    def _draw_curves(self, painter: QPainter, frame: QRectF) -> None:
        points = np.concatenate(list(self.curves.values()))
        low, high = points.min(axis=0), points.max(axis=0)
        left = QRectF(0, frame.top(), frame.left() - 4, frame.height())
        below = QRectF(frame.left(), frame.bottom(), frame.width(), self.height() - frame.bottom())
        painter.drawText(left, _ALIGN.AlignRight | _ALIGN.AlignTop, _tick(high[1]))
        painter.drawText(left, _ALIGN.AlignRight | _ALIGN.AlignBottom, _tick(low[1]))
        painter.drawText(below, _ALIGN.AlignLeft, _tick(low[0]))
        painter.drawText(below, _ALIGN.AlignHCenter, self._x_title)
        painter.drawText(below, _ALIGN.AlignRight, _tick(high[0]))

        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        inner = frame.adjusted(3, 3, -3, -3)
        stretch = np.array([inner.width(), -inner.height()]) / np.where(high > low, high - low, 1)
        legend = QRectF(0, 0, self.width(), frame.top())
        for (name, curve), colour in zip(self.curves.items(), cycle(_COLOURS)):
            kept = np.linspace(0, len(curve) - 1, min(len(curve), _MOST_POINTS)).astype(int)
            painter.setPen(QPen(QColor(colour), 1.5))
            painter.drawPolyline(
                polygon((curve[kept] - low) * stretch + [inner.left(), inner.bottom()])
            )
            painter.drawText(legend, _ALIGN.AlignLeft, name)
            legend.setLeft(legend.left() + self.fontMetrics().horizontalAdvance(f"{name}   "))


def _tick(value: float) -> str:
    return f"{value:.0f}" if 100 <= abs(value) < 1e6 else f"{value:.3g}"
