"""One scan's findings, and the work on them that is done in a worker thread."""

from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from napari_swarmseg.nodules.layers import LUNGS, NODULES, VESSELS
from napari_swarmseg.scans.scene import Scene
from swarmseg.errors import InputError
from swarmseg.geometry import Array
from swarmseg.images.scan_source import ScanSource
from swarmseg.images.volume import Volume
from swarmseg.jobs import Job, Progress, retold
from swarmseg.lung.parameters import NoduleParameters
from swarmseg.study.nodules.listing import Listed
from swarmseg.study.scans import products

if TYPE_CHECKING:
    from swarmseg.lung.results import Detection
    from swarmseg.study.nodules.review import Review
    from swarmseg.study.scans.folder import Record, ResultFolder

Views = deque[tuple[str, Array]]
"""Each stage's role and labels, left by the worker for the window."""


@dataclass(eq=False)
class Case:
    """Either just found, and not yet saved, or under review in a results folder."""

    scene: Scene
    found: tuple[Detection, dict[str, Any]] | None = None
    """With its recipe."""
    review: Review | None = None

    @property
    def findings(self) -> list[Listed]:
        if self.review:
            return self.review.findings
        return list(map(Listed.of, self.found[0].findings)) if self.found else []

    def rows(self) -> list[dict[str, Any]]:
        unreviewed = (each.row(number) for number, each in enumerate(self.findings, 1))
        rows = self.review.rows() if self.review else unreviewed
        return [dict(zip(products.NODULES.columns, row, strict=True)) for row in rows]

    def save(self, folder: Path) -> None:
        from swarmseg.study.nodules.review import Review
        from swarmseg.study.nodules.running import outcome_of
        from swarmseg.study.scans.saving import identity_of, save_outcome

        assert self.found
        (detection, recipe), volume = self.found, self.scene.volume
        outcome = outcome_of(detection, identity_of(volume), recipe)
        self.review = Review(save_outcome(outcome, products.NODULES, volume, folder))
        self.found = None

    def outlines(self) -> Array:
        from swarmseg.study.nodules.review import labels_of

        return labels_of(self.findings, self.scene.volume)


def searching(
    scene: Scene, parameters: NoduleParameters, seed: int, placement: dict[str, Any], views: Views
) -> Job[Case]:
    from swarmseg.lung.pipeline import find_nodules_job
    from swarmseg.lung.results import StageDone
    from swarmseg.study.nodules.running import recipe_of

    def keep_view(snapshot: Progress) -> Progress:
        if isinstance(snapshot, StageDone):
            views.append((snapshot.layer.capitalize(), snapshot.view()))
        return snapshot

    recipe = recipe_of(parameters, seed) | placement
    found = yield from retold(find_nodules_job(scene.volume, parameters, seed=seed), keep_view)
    views.extend([(LUNGS, found.lungs), (VESSELS, found.vessels)])
    return Case(scene, (found, recipe))


def reopening(
    folder: ResultFolder, open_scans: Sequence[Volume], views: Views
) -> Job[tuple[Review, Volume | None]]:
    """The scan is one of those that are open, or is read from where it was, or is missing."""
    from swarmseg.images.volume_reading import read_volume
    from swarmseg.study.nodules.review import Review, labels_of
    from swarmseg.study.scans.identity import recall

    yield Progress("Opening the results", 0.0)
    review = Review(folder)
    volume = next((each for each in open_scans if _is_of(review.record, each)), None)
    if volume is None and (path := recall(review.record.scan)):
        with suppress(InputError):
            volume = read_volume(path)
    if volume is None or not _is_of(review.record, volume):
        return review, None
    for role, name in zip((LUNGS, VESSELS), products.NODULES.volumes, strict=False):
        yield Progress("Opening the results", 0.6)
        with suppress(InputError):  # The findings can be reviewed without it.
            labels = np.asarray(read_volume(folder.path / name).array)
            if labels.shape == volume.shape:
                views.append((role, labels.astype(np.uint8, copy=False)))
    outlines = labels_of(review.findings, volume)
    views.append((NODULES, outlines))
    if (rows := review.rows()) != review.record.rows:  # napari was closed before it wrote them.
        with suppress(InputError):
            review.publish(rows, outlines, volume)
    return review, volume


def _is_of(record: Record, volume: Volume) -> bool:
    return (
        volume.shape == record.shape
        and np.allclose(volume.affine, record.affine, atol=0.01)
        and ScanSource.of(volume).digest == record.voxel_digest
    )
