"""Locate the hippocampus in many images, into one study, and pick up where a run left off."""

import errno
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple

from swarmseg.atlas.trained import TrainedAtlas
from swarmseg.batch.attempts import Failure
from swarmseg.batch.engine import check_workers, map_job
from swarmseg.errors import InputError
from swarmseg.images.reading import SECTION_SUFFIXES, read_section
from swarmseg.jobs import Job, Progress, drain
from swarmseg.parameters import check_seed
from swarmseg.sections.atlases import check_plate_and_plane, own_atlas
from swarmseg.sections.parameters import LocateParameters
from swarmseg.sections.results import Fit, Localization, Status
from swarmseg.study.folder import ReviewedError, Study
from swarmseg.study.names import find_images, is_damaged
from swarmseg.study.nesting import refuse_a_part
from swarmseg.study.overlay import overlay_png
from swarmseg.study.resuming import Register, SummaryKeeper, register_job

type PathLike = str | os.PathLike[str]

_FAULTS_OF_A_NAME = (errno.ENAMETOOLONG, errno.EISDIR, errno.ENOTDIR, errno.EEXIST, errno.EINVAL)


class Notice(NamedTuple):
    """What became of one image."""

    name: str
    fate: Literal["located", "skipped", "kept", "failed"]
    message: str = ""
    fits: tuple[Fit, ...] = ()


@dataclass
class Batch:
    """What a run did. Images go by the names that their results are filed under."""

    located: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    """Done before, with the same content, parameters and seed."""
    kept: list[str] = field(default_factory=list)
    """Graded or corrected results that a new one would have replaced."""
    failed: dict[str, str] = field(default_factory=dict)
    """With the cause."""
    statuses: Counter[Status] = field(default_factory=Counter)
    """Of the sections in the images that were located."""
    warning: str = ""
    """Why summary.csv is not up to date."""

    def __str__(self) -> str:
        counts = {status.replace("_", " "): self.statuses[status] for status in Status} | {
            "failed": len(self.failed),
            "done before": len(self.skipped),
            "kept as graded or corrected": len(self.kept),
        }
        return ", ".join(f"{count} {what}" for what, count in counts.items() if count)


def locate_all(
    inputs: PathLike | Iterable[PathLike],
    folder: PathLike,
    parameters: LocateParameters | None = None,
    *,
    seed: int = 0,
    workers: int | None = None,
    scheduler: str | None = None,
    replace_reviewed: bool = False,
    **options: Any,
) -> Batch:
    """Locate the hippocampus in each image, and file the results in a folder.

    Parameters
    ----------
    inputs
        Images, and folders to search for them. One that cannot be used is listed in `failed`.
    folder
        The study. What it holds for the same content, parameters and seed is not done again.
    parameters, seed, **options
        As for `locate`.
    workers, scheduler
        The number of processes, one for each core if left out; or a dask scheduler's address.
    replace_reviewed
        Replace graded and corrected results too. They stay in the study's history.
    """
    parameters = (parameters or LocateParameters()).changed(**options)
    job = locate_all_job(
        inputs,
        folder,
        parameters,
        seed,
        workers=workers,
        scheduler=scheduler,
        replace_reviewed=replace_reviewed,
    )
    return drain(job)


def locate_all_job(
    inputs: PathLike | Iterable[PathLike],
    folder: PathLike,
    parameters: LocateParameters,
    seed: int = 0,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    replace_reviewed: bool = False,
    notify: Callable[[Notice], object] = lambda notice: None,
) -> Job[Batch]:
    """`locate_all` as a job. `notify` hears of each image once its result is on disk."""
    check_workers(workers, scheduler)
    check_seed(seed)
    # Read once, so that a change to the file cannot reach half of the images.
    atlas = own_atlas(parameters)
    check_plate_and_plane(parameters, atlas)
    yield Progress("Looking for images", 0.0)
    given = [Path(inputs)] if isinstance(inputs, str | os.PathLike) else list(map(Path, inputs))
    images = find_images(given)
    if not images:
        searched = ", ".join(map(str, given))
        raise InputError(f"no images ({' '.join(SECTION_SUFFIXES)}) in {searched}")
    study = Study(folder)
    refuse_a_part(study.folder)
    study.prepare()
    study.sweep_drafts()
    register = yield from register_job(study, images)
    with closing(SummaryKeeper(study)) as summary:
        run = _Run(study, register, summary, parameters, atlas, seed, replace_reviewed, notify)
        work = partial(_locate, parameters=parameters, seed=seed, atlas=atlas)
        yield from map_job(
            work, list(images), run.file, is_due=run.is_due, workers=workers, scheduler=scheduler
        )
    study.sweep_drafts()
    run.batch.warning = summary.fault
    return run.batch


def _locate(
    path: Path, parameters: LocateParameters, seed: int, atlas: TrainedAtlas | None = None
) -> Job[tuple[Localization, bytes]]:
    """A worker's part, which is all but the writing."""
    # The workers start sooner if their parent does not import this first.
    from swarmseg.sections.pipeline import locate_job

    yield Progress("Reading", 0.0)
    section = read_section(path)
    localization = yield from locate_job(section, parameters, seed=seed, trained=atlas)
    return localization, overlay_png(localization, section)


@dataclass
class _Run:
    study: Study
    register: Register
    summary: SummaryKeeper
    parameters: LocateParameters
    atlas: TrainedAtlas | None
    seed: int
    replace_reviewed: bool
    notify: Callable[[Notice], object]
    batch: Batch = field(default_factory=Batch)

    def is_due(self, path: Path) -> bool:
        with self._on_its_own(path):
            name, digest = self.register.look_up(path)
            record = self.study.record(name)
            if digest is None or not record.exists() or is_damaged(record):
                return True
            earlier = self.study.load(name)
            is_same_image = earlier.source.digest == digest
            if is_same_image and not (earlier.source.path and earlier.source.path.exists()):
                self.study.point_to(name, path)
            if is_same_image and self._would_repeat(earlier):
                self._note(Notice(name, "skipped"))
                return False
            # A region changes one section of a slide. Only the fit tells whether a reviewed one.
            has_region = self.parameters.region or earlier.parameters.region
            if not (self.replace_reviewed or (is_same_image and has_region and earlier.fits[1:])):
                self.study.protect(self.study.entries_of(name))
            return True
        return False

    def _would_repeat(self, earlier: Localization) -> bool:
        """An atlas counts by its content, wherever its file lies."""
        parameters = earlier.parameters.changed(atlas=self.parameters.atlas)
        return (parameters, earlier.atlas, earlier.seed) == (self.parameters, self.atlas, self.seed)

    def file(self, path: Path, outcome: tuple[Localization, bytes] | Failure) -> None:
        with self._on_its_own(path):
            if isinstance(outcome, Failure):
                raise InputError(outcome.cause)
            name = self.register.names[path]
            was_damaged = is_damaged(self.study.record(name))
            entries = self.study.store(*outcome, name, replace_reviewed=self.replace_reviewed)
            remark = "its earlier record was damaged, and is now in history/" if was_damaged else ""
            self._note(Notice(entries[0].name, "located", remark, outcome[0].fits))

    @contextmanager
    def _on_its_own(self, path: Path) -> Iterator[None]:
        """What is wrong with one image ends the block, and not the batch."""
        try:
            yield
            return
        except OSError as error:
            if error.errno not in _FAULTS_OF_A_NAME:
                raise  # With a full disk, say, the other images would fare no better.
            fault = InputError(f"its result cannot be written: {error.strerror}")
        except InputError as error:
            fault = error
        name = self.register.names[path]
        cause = str(fault).removeprefix(f"{name}: ").removeprefix(f"{path.name}: ")
        self._note(Notice(name, "kept" if isinstance(fault, ReviewedError) else "failed", cause))

    def _note(self, notice: Notice) -> None:
        if notice.fate == "failed":
            self.batch.failed[notice.name] = notice.message
            self.summary.add(notice.name, failure=notice.message)
        else:
            getattr(self.batch, notice.fate).append(notice.name)
            self.batch.statuses.update(fit.status for fit in notice.fits)
            self.summary.add(notice.name)
        self.notify(notice)
