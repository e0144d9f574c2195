"""A template as in the paper's figure 5: M solid, L and U dashed, and Δ as whiskers."""

import numpy as np
from qtpy.QtCore import QPointF, Qt
from qtpy.QtGui import QColor, QPainter, QPaintEvent, QPen
from qtpy.QtWidgets import QWidget

from napari_swarmseg.colours import VIOLET
from napari_swarmseg.plot import polygon
from swarmseg.atlas.chains import to_cartesian, to_points
from swarmseg.atlas.trained import TrainedCurve, in_radians
from swarmseg.geometry import Array, Box
from swarmseg.study.colours import colour_of

_MARGIN = 16


class TemplateFigure(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._curves: tuple[TrainedCurve, ...] = ()
        self.setMinimumHeight(80)
        self.setToolTip("The best model M, the boundary models L and U, and the outer set at Δ.")

    def show_curves(self, curves: tuple[TrainedCurve, ...]) -> None:
        self._curves = curves
        self.update()

    def paintEvent(self, _: QPaintEvent | None) -> None:
        if not self._curves:
            return
        shapes = list(map(_shapes, self._curves))
        box = Box.around(np.concatenate(shapes, axis=1).reshape(-1, 2)).grown(1)
        size = np.array([self.width(), self.height()])
        zoom = ((size - 2 * _MARGIN) / [box.width, box.height]).min()
        ink = self.palette().windowText().color()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for curve, own in zip(self._curves, shapes, strict=True):
                model, lower, upper, outer = (own - box.centre) * zoom + size / 2
                colour = QColor(colour_of(curve.name))
                painter.setPen(QPen(QColor(VIOLET), 1))
                for whisker in np.stack([model, outer], axis=1):
                    painter.drawPolyline(polygon(whisker))
                painter.setPen(QPen(colour, 1.2, Qt.PenStyle.DashLine))
                for bound in (lower, upper):
                    painter.drawPolyline(polygon(bound))
                painter.setPen(QPen(colour, 2.5))
                painter.drawPolyline(polygon(model))
                for point in model:
                    painter.drawEllipse(QPointF(*point), 1.5, 1.5)
                painter.setPen(ink)
                third = len(model) // 3
                marks = {"1": model[0], "M": model[-1], "L": lower[third], "U": upper[2 * third]}
                for letter, point in (marks | {"Δ": outer[len(outer) // 2]}).items():
                    painter.drawText(QPointF(*point + np.array([4, 4])), letter)


def _shapes(curve: TrainedCurve) -> Array:
    """The points of M, L, U and the outer set. L and U start where M does, to show their shapes."""
    chains = np.array([in_radians(each) for each in (curve.model, curve.lower, curve.upper)])
    chains[:, 0] = chains[0, 0]
    outer = curve.points + to_cartesian(in_radians(curve.displacement))
    return np.array([*to_points(chains), outer])
