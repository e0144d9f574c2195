"""Measure a study's fits, and leave alone those whose numbers still hold."""

import os
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

from swarmseg.batch.attempts import Failure
from swarmseg.batch.engine import check_workers, map_job
from swarmseg.errors import InputError
from swarmseg.images.section import Section
from swarmseg.jobs import Job, Progress, drain, within
from swarmseg.sections.atlases import is_plausible
from swarmseg.sections.measuring.parameters import MeasureParameters
from swarmseg.sections.measuring.results import Measurement
from swarmseg.sections.results import Status
from swarmseg.study.entries import Entry
from swarmseg.study.folder import Study
from swarmseg.study.measurements.orders import Order, order_for
from swarmseg.study.measurements.settings import read_settings, save_settings
from swarmseg.study.measurements.sheet import Sheet, read_sheet
from swarmseg.study.measurements.stored import read_stored, write_stored
from swarmseg.study.measurements.table import LeftOut, read_measurements_job
from swarmseg.study.measurements.working import Outcome, image_job, section_job
from swarmseg.study.measurements.writing import check_sheet_is_safe, write_tables
from swarmseg.study.reading import reading_job

type PathLike = str | os.PathLike[str]


@dataclass
class Measured:
    """What a run did. Images go by the names that their results are filed under."""

    measured: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    """Measured before, and not stale."""
    failed: dict[str, str] = field(default_factory=dict)
    """With the cause."""
    without_pixel_size: list[str] = field(default_factory=list)
    """Their sizes are in pixels only."""
    left_out: Counter[LeftOut] = field(default_factory=Counter)
    """How many of the study's sections count in no summary."""
    tables: list[Path] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    """Why a table is not up to date."""

    def __str__(self) -> str:
        images = {"measured": self.measured, "done before": self.skipped, "failed": self.failed}
        counts = [f"{len(names)} {what}" for what, names in images.items() if names]
        return ", ".join(counts) or "No fit to measure"


def measure(
    folder: PathLike,
    parameters: MeasureParameters | None = None,
    *,
    sheet: PathLike | None = None,
    names: Iterable[str] | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    **options: Any,
) -> Measured:
    """Outline and measure the subfields of a study's fits, and write its tables.

    Parameters
    ----------
    folder
        The study. Only what is new or stale is measured.
    parameters, **options
        Each option replaces one field of `MeasureParameters`. The study remembers them.
    sheet
        A table of each file's animal, group and gene. The study remembers where it is.
    names
        The images to measure, if not all. The tables always hold the whole study.
    workers, scheduler
        The number of processes, one for each core if left out; or a dask scheduler's address.
    """
    parameters = (parameters or read_settings(Study(folder)).parameters).changed(**options)
    job = measure_job(
        folder, parameters, sheet=sheet, names=names, workers=workers, scheduler=scheduler
    )
    return drain(job)


def measure_job(
    folder: PathLike,
    parameters: MeasureParameters | None = None,
    *,
    sheet: PathLike | None = None,
    names: Iterable[str] | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    notify: Callable[[str, str], object] = lambda name, cause: None,
) -> Job[Measured]:
    """`measure` as a job. `notify` hears at once of each image that fails, and why."""
    check_workers(workers, scheduler)
    study = Study(folder)
    entries, _ = yield from within(0, 0.02, reading_job(study))
    settings = read_settings(study)
    place = Path(sheet).expanduser() if sheet else settings.sheet
    check_sheet_is_safe(study, place)
    facts = read_sheet(place, study, entries)
    fitted = _chosen(entries, names)
    settings = save_settings(
        study, replace(settings, parameters=parameters or settings.parameters, sheet=place)
    )
    run = _Run(study, settings.parameters, facts, notify)
    images = []
    for name, own in groupby(fitted, lambda entry: entry.name):
        yield Progress("Checking what is done", 0.02)
        images.append(run.due(name, list(own)))
    work = partial(image_job, study.folder)
    job = map_job(work, images, run.file, is_due=bool, workers=workers, scheduler=scheduler)
    yield from within(0.02, 0.95, job)

    measurements = yield from within(0.95, 1, read_measurements_job(study))
    result = run.result
    result.tables, notes, result.faults = write_tables(study, measurements)
    result.notes = list(dict.fromkeys(result.notes + measurements.notes + notes))
    result.left_out = measurements.left_out
    return result


def measure_entry(study: Study, entry: Entry, image: Section | None = None) -> Measurement:
    """Measure one section with the study's settings and its saved edits, and store the result.

    It is measured even if it is not stale, since the bands and pictures are not stored. Give
    `image` if it is open already. The tables are left to `measure`.
    """
    return drain(measure_entry_job(study, entry, image))


def measure_entry_job(study: Study, entry: Entry, image: Section | None = None) -> Job[Measurement]:
    """`measure_entry` as a job."""
    yield Progress("Reading", 0.0)
    settings = read_settings(study)
    sheet = read_sheet(settings.sheet, study, study.listing().entries if settings.sheet else [])
    order = order_for(study, entry, settings.parameters, sheet)
    localization = study.load(entry.name)
    image = image or study.open_image(localization)
    measurement, outcome = yield from section_job(image, localization, order)
    _keep(study, order, outcome)
    return measurement


def _chosen(entries: list[Entry], names: Iterable[str] | None) -> list[Entry]:
    known = {entry.name for entry in entries}
    wanted = known if names is None else {names} if isinstance(names, str) else set(names)
    if unknown := wanted - known:
        raise InputError(f"the study has no image named {min(unknown)}")
    return [each for each in entries if each.name in wanted and each.status != Status.NOT_FOUND]


def _keep(study: Study, order: Order, outcome: Outcome) -> None:
    with study.lock:
        study.outline(order.entry, outcome.subfields)
        write_stored(study, order, outcome.stored)


@dataclass
class _Run:
    study: Study
    parameters: MeasureParameters
    sheet: Sheet
    notify: Callable[[str, str], object]
    result: Measured = field(default_factory=Measured)

    def due(self, name: str, entries: list[Entry]) -> list[Order]:
        """An image's sections that have no numbers, stale ones, or no outlines in the record."""
        due = []
        try:
            orders = [order_for(self.study, each, self.parameters, self.sheet) for each in entries]
            fits = self.study.load(name).fits
            for order in orders:
                fit, stored = fits[order.entry.section - 1], read_stored(self.study, order)
                if stored is None or (stored.readings and not fit.subfields):
                    due.append(order)
                self._check_scale(order, fit.estimated_pixel_size)
        except InputError as error:
            self._fail(name, str(error))
            return []
        if not all(order.parameters.pixel_size for order in orders):
            self.result.without_pixel_size.append(name)
        if not due:
            self.result.skipped.append(name)
        return due

    def file(self, orders: list[Order], outcomes: list[Outcome] | Failure) -> None:
        name = orders[0].entry.name
        try:
            if isinstance(outcomes, Failure):
                raise InputError(outcomes.cause)
            for order, outcome in zip(orders, outcomes, strict=True):
                _keep(self.study, order, outcome)
        except InputError as error:
            self._fail(name, str(error))
        else:
            self.result.measured.append(name)

    def _check_scale(self, order: Order, estimate: float | None) -> None:
        size, entry = order.parameters.pixel_size, order.entry
        if not (size and estimate and entry.status == Status.FOUND):
            return
        if not is_plausible(size, estimate):
            self.result.notes.append(
                f"{entry.title}: at {size:g} µm a pixel, its hippocampus is "
                f"{size / estimate:.2g} times as long as the atlas's; check the pixel size"
            )

    def _fail(self, name: str, cause: str) -> None:
        self.result.failed[name] = cause.removeprefix(f"{name}: ")
        self.notify(name, self.result.failed[name])
