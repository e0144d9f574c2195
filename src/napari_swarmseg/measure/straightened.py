"""A layer straightened, above its signal from one end to the other."""

from typing import TYPE_CHECKING

import numpy as np
from qtpy.QtCore import QRectF, Qt
from qtpy.QtGui import QColor, QImage, QPainter, QPaintEvent, QPen
from qtpy.QtWidgets import QWidget

from napari_swarmseg.controls import stack
from napari_swarmseg.measure.widgets import LastingChoice
from napari_swarmseg.plot import CurvePlot, polygon
from swarmseg.geometry import Array
from swarmseg.study.colours import LAYER_COLOURS, SUBFIELD_COLOURS

if TYPE_CHECKING:
    from swarmseg.sections.measuring.results import Measurement, Profile
    from swarmseg.sections.subfields.bands import Band


class StraightenedPanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._measurement: Measurement | None = None
        self._channel = 0
        self.band = LastingChoice(())
        self.band.setToolTip("The layer to straighten.")
        self.band.edited.connect(self._redraw)
        self.plot = CurvePlot("", "No profile", height=140)
        self.plot.setToolTip("The mean signal in the layer and beside it. A gap is excluded.")
        self.strip = _Strip(self.plot)
        self.strip.setToolTip("The layer and its boundaries, with the outer side on top.")
        stack(self, self.band, self.strip, self.plot, spacing=2, top=4).addStretch()

    def show_section(self, measurement: Measurement | None, channel: int) -> None:
        self._measurement, self._channel = measurement, channel
        self.band.offer(_titles(measurement.bands if measurement else ()))
        self._redraw()

    def _redraw(self) -> None:
        measurement, index = self._measurement, self.band.currentIndex()
        if measurement is None or index < 0:
            self.plot.show_curves({})
            self.strip.clear()
            return
        band, profile = measurement.bands[index], measurement.profiles[index]
        along = np.arange(len(band.centre)) * band.step * (measurement.pixel_size or 1)
        self.plot.x_title = f"along {band.layer} ({'µm' if measurement.pixel_size else 'px'})"
        signals = {
            f"Layer ({measurement.signal_unit})": profile.layer,
            "Neuropil": profile.neuropil,
        }
        self.plot.show_curves(
            {
                name: np.column_stack([along, each[:, self._channel]])
                for name, each in signals.items()
            }
        )
        self.strip.show_band(band, profile, self._channel, measurement.signal_unit == "OD")


def _titles(bands: tuple[Band, ...]) -> list[str]:
    """A posterior coronal section has several lines of one kind, which get numbers."""
    titles = list(map(_title, bands))
    return [
        f"{title} ({titles[:index].count(title) + 1})" if titles.count(title) > 1 else title
        for index, title in enumerate(titles)
    ]


def _title(band: Band) -> str:
    where = ", ".join(filter(None, (band.layer, band.side, band.part)))
    ends = dict.fromkeys((band.fields[0], band.fields[-1]))
    return f"{where}: {' to '.join(ends)}"


class _Strip(QWidget):
    """It spans the plot's frame, so that the two line up."""

    def __init__(self, plot: CurvePlot) -> None:
        super().__init__()
        self._plot = plot
        self._band: Band | None = None
        self._picture = QImage()
        self._edges: Array = np.empty((2, 0))
        """As shares of the picture's height."""
        self.setFixedHeight(92)

    def clear(self) -> None:
        self._band = None
        self.update()

    def show_band(self, band: Band, profile: Profile, channel: int, is_density: bool) -> None:
        signal = profile.picture[..., channel]
        inside = np.isfinite(signal)
        low, high = np.percentile(signal[inside], [0.5, 99.5]) if inside.any() else (0, 1)
        shares = np.nan_to_num((signal - low) / ((high - low) or 1)).clip(0, 1)
        grey = 255 * (1 - shares if is_density else shares)
        pixels = np.dstack([grey, grey, grey, 255 * inside]).astype(np.uint8)
        rows, columns = signal.shape
        self._picture = QImage(
            pixels.tobytes(), columns, rows, QImage.Format.Format_RGBA8888
        ).copy()
        self._band = band
        self._edges = (band.edges - profile.offsets[0]) / np.ptp(profile.offsets)
        self.update()

    def paintEvent(self, _: QPaintEvent | None) -> None:
        if (band := self._band) is None:
            return
        line, span = self.fontMetrics().height(), self._plot.inner_frame
        frame = QRectF(span.left(), line + 4, span.width(), self.height() - line - 4)
        xs = np.linspace(frame.left(), frame.right(), len(band.centre))
        with QPainter(self) as painter:
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
            )
            painter.drawImage(frame, self._picture)
            painter.setPen(self.palette().color(self.foregroundRole()))
            for subfield, blade, points in band.stretches():
                left, width = xs[points][0], np.ptp(xs[points]) - 1
                painter.fillRect(QRectF(left, line, width, 4), QColor(SUBFIELD_COLOURS[subfield]))
                name = blade[:5] if blade else subfield.removesuffix("sp")
                if self.fontMetrics().horizontalAdvance(name) < 2 * width:  # CA2 may overhang.
                    above = QRectF(left - width / 2, 0, 2 * width, line)
                    painter.drawText(above, Qt.AlignmentFlag.AlignCenter, name)
            painter.setPen(QPen(QColor(LAYER_COLOURS[band.layer]), 1))
            for ys in frame.top() + self._edges * frame.height():
                painter.drawPolyline(polygon(np.column_stack([xs, ys])))
