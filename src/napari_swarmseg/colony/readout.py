"""A run, its outcome, and the slider that reads its mask out."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

from napari.layers import Labels
from qtpy.QtCore import Qt, Signal
from qtpy.QtWidgets import QHBoxLayout, QLabel, QSlider, QWidget

from napari_swarmseg.colony.wording import verdict
from napari_swarmseg.controls import ignore_wheel
from napari_swarmseg.scans.scene import Scene
from napari_swarmseg.scans.watching import Watcher
from swarmseg.colony.parameters import GrowParameters
from swarmseg.geometry import Array
from swarmseg.jobs import Job

if TYPE_CHECKING:
    from swarmseg.colony.results import Growth

_STEPS = 100


@dataclass(frozen=True, eq=False)
class Outcome:
    scene: Scene
    growth: Growth
    population: list[int]
    guides: Mapping[str, Path]
    """What served as the habitat and the barrier."""
    verdict: str = ""

    def read_out(self, threshold: float) -> Self:
        """For a worker thread: it works out all that the window will ask of the growth."""
        growth = self.growth
        if threshold != growth.parameters.threshold:
            growth = growth.at(threshold)
        _ = growth.window_pheromone
        return replace(self, growth=growth, verdict=verdict(growth, self.scene.voxel_mm3))


def growing(
    scene: Scene,
    anthills: Array,
    labels: list[int],
    parameters: GrowParameters,
    seed: int,
    limits: Mapping[str, Labels],
    watcher: Watcher,
) -> Job[Outcome]:
    """Takes what it needs from the layers now, and leaves the rest to the job."""
    on_grid = {role: scene.on_grid(layer) for role, layer in limits.items()}
    guides = {role: Path(layer.source.path or layer.name) for role, layer in limits.items()}

    def job() -> Job[Outcome]:
        from swarmseg.colony.growing import grow_job

        arrays = {role: array() for role, array in on_grid.items()}
        growth = yield from watcher.watch(
            grow_job(scene.volume, anthills, parameters, seed=seed, labels=labels, **arrays)
        )
        return Outcome(scene, growth, watcher.population, guides).read_out(parameters.threshold)

    return job()


class ThresholdSlider(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        field = GrowParameters.model_fields["threshold"]
        self.setToolTip(f"<p>{field.description} It needs no other run.</p>")
        self._reading = QLabel()
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setRange(1, _STEPS)
        ignore_wheel(self.slider)
        self.slider.valueChanged.connect(self._tell)
        self.slider.setValue(round(field.default * _STEPS))
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for widget in (QLabel(field.title), self.slider, self._reading):
            layout.addWidget(widget)

    @property
    def value(self) -> float:
        return self.slider.value() / _STEPS

    def _tell(self) -> None:
        self._reading.setText(f"{self.value:.2f}")
        self.changed.emit()
