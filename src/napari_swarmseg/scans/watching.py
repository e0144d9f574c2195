"""Gathers, in the worker thread, what the window draws while colonies grow."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from swarmseg.colony.snapshots import ColonyView, GrowthProgress
from swarmseg.geometry import Array
from swarmseg.images.window import Window
from swarmseg.jobs import Job, Progress, retold

_WORK_PER_FRAME = 30
"""At full speed, the colonies get so many times the time that a frame took."""
_MOST_ANTS = 5000


@dataclass(frozen=True, eq=False)
class Frame:
    window: Window
    pheromone: Array
    """Over the window. It is the same array until the window changes."""
    ants: Array
    label: int
    """Of the first colony."""


class Watcher:
    def __init__(self, is_watched_closely: Callable[[], bool]) -> None:
        self.frame: Frame | None = None
        self.population: list[int] = []
        self._is_watched_closely = is_watched_closely
        self._due = 0.0

    def watch[Result](self, job: Job[Result]) -> Job[Result]:
        return retold(job, self._note)

    def _note(self, snapshot: Progress) -> Progress:
        if isinstance(snapshot, GrowthProgress):
            self.population.append(snapshot.population)
            start = time.perf_counter()
            if start >= self._due or self._is_watched_closely():
                self.frame = self._frame_of(snapshot.view())
                self._due = start + _WORK_PER_FRAME * (time.perf_counter() - start)
        return snapshot

    def _frame_of(self, views: tuple[ColonyView, ...]) -> Frame:
        ants = np.concatenate([view.ants for view in views])
        ants = ants[:: len(ants) // _MOST_ANTS + 1]
        window = Window.spanning(view.window for view in views)
        label = views[0].label
        if self.frame and (self.frame.window, self.frame.label) == (window, label):
            pheromone = self.frame.pheromone
        elif len(views) == 1:
            pheromone = views[0].pheromone  # The layer only reads it, so it needs no copy.
        else:
            pheromone = np.zeros(window.shape, np.float32)
        for view in views if len(views) > 1 else ():
            part = pheromone[view.window.within(window)]
            np.maximum(part, view.pheromone, out=part)
        return Frame(window, pheromone, ants, label)
