"""What the dock's worker threads do, and what they hand back."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from napari_swarmseg.browsing.views import Trouble, View, Viewfinder
from napari_swarmseg.measure.scene import LABELS
from napari_swarmseg.measure.strokes import Grid, Stroke, painted
from napari_swarmseg.measure.survey import Survey, survey_of
from swarmseg.errors import InputError
from swarmseg.geometry import Array
from swarmseg.jobs import Job, Progress, drain
from swarmseg.sections.measuring.edits import Edits
from swarmseg.sections.measuring.parameters import MeasureParameters
from swarmseg.sections.results import Status
from swarmseg.study.clusters.parameters import ClusterParameters
from swarmseg.study.entries import Entry

if TYPE_CHECKING:
    from swarmseg.sections.measuring.results import Measurement
    from swarmseg.study.clusters.running import Clustering
    from swarmseg.study.folder import Study
    from swarmseg.study.measurements.running import Measured
    from swarmseg.study.measurements.settings import Settings


class Opened(NamedTuple):
    study: Study
    entries: list[Entry]
    """Those with a fit."""
    settings: Settings


@dataclass(frozen=True, eq=False)
class Look:
    """A section, as it was measured just now."""

    measurement: Measurement
    edits: Edits
    grid: Grid
    labels: Array


def open_study(folder: Path) -> Opened:
    from swarmseg.study.folder import Study
    from swarmseg.study.measurements.settings import read_settings
    from swarmseg.study.reading import reading_job

    study = Study(folder)
    entries, _ = drain(reading_job(study))
    if not (fitted := [entry for entry in entries if entry.status != Status.NOT_FOUND]):
        raise InputError(f"{folder}: no hippocampus was found in any of its images")
    return Opened(study, fitted, read_settings(study))


def look_at(study: Study, finder: Viewfinder, view: View) -> Look | Trouble:
    from swarmseg.study.measurements.editing import read_edits
    from swarmseg.study.measurements.running import measure_entry

    try:
        edits = read_edits(study, view.entry)
        measurement = measure_entry(study, view.entry, finder.image(view.localization))
    except (InputError, OSError) as error:
        return Trouble(str(error))
    grid = Grid.over(view.frame)
    labels = np.zeros(grid.shape, np.uint8)
    for band in measurement.bands:
        for subfield in band.subfields():
            labels[grid.filled((subfield.outline,))] = LABELS[subfield.name]
    labels[grid.filled(measurement.tears)] = LABELS["tear"]
    labels[grid.filled(edits.exclusions)] = LABELS["painted out"]
    return Look(measurement, edits, grid, labels)


def paint(study: Study, view: View, stroke: Stroke) -> None:
    from swarmseg.study.measurements.editing import read_edits, save_edits

    with study.lock:
        edits = read_edits(study, view.entry)
        exclusions = painted(edits.exclusions, stroke, Grid.over(view.frame).step)
        save_edits(study, view.entry, replace(edits, exclusions=exclusions))


def move_borders(study: Study, view: View, band: int, points: Array) -> None:
    from swarmseg.study.measurements.editing import read_edits, save_edits

    with study.lock:
        edits = read_edits(study, view.entry)
        save_edits(study, view.entry, replace(edits, borders={**edits.borders, band: points}))


def reset_borders(study: Study, view: View) -> None:
    from swarmseg.study.measurements.editing import read_edits, save_edits

    with study.lock:
        save_edits(study, view.entry, replace(read_edits(study, view.entry), borders={}))


def answer_pixel_size(study: Study, pixel_size: float | None) -> Settings:
    from swarmseg.study.measurements.settings import read_settings, save_settings

    parameters = read_settings(study).parameters.changed(pixel_size=pixel_size)
    return save_settings(study, parameters=parameters, asked_pixel_size=True)


def choose_sheet(study: Study, sheet: Path | None) -> Settings:
    """A sheet with a fault is refused, and the earlier one stays."""
    from swarmseg.study.measurements.settings import save_settings
    from swarmseg.study.measurements.sheet import read_sheet
    from swarmseg.study.measurements.writing import check_sheet_is_safe

    check_sheet_is_safe(study, sheet)
    read_sheet(sheet, study, study.listing().entries)
    return save_settings(study, sheet=sheet)


def survey(study: Study, rewrites_tables: bool) -> Survey:
    from swarmseg.study.measurements.settings import read_settings
    from swarmseg.study.measurements.table import read_measurements
    from swarmseg.study.measurements.writing import check_sheet_is_safe, write_tables

    measurements, remarks = read_measurements(study.folder), []
    if rewrites_tables:
        check_sheet_is_safe(study, read_settings(study).sheet)
        written = write_tables(study, measurements)
        remarks = written.faults + written.notes
    return survey_of(measurements, remarks)


def measuring(folder: Path, parameters: MeasureParameters | None) -> Job[Measured]:
    yield Progress("Starting", 0.0)
    from swarmseg.study.measurements.running import measure_job

    return (yield from measure_job(folder, parameters))


def clustering(folder: Path, parameters: ClusterParameters) -> Job[Clustering]:
    yield Progress("Starting", 0.0)
    from swarmseg.study.clusters.running import cluster_job

    return (yield from cluster_job(folder, parameters))
