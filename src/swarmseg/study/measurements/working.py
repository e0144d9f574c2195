"""A worker's part of measuring a study, which is all but the writing."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from swarmseg.errors import InputError
from swarmseg.images.jpeg_top import decoded_down_to
from swarmseg.images.pictures import open_picture
from swarmseg.images.section import Section
from swarmseg.images.stamp import stamp_of
from swarmseg.jobs import Job, Progress, within
from swarmseg.sections.atlases import allen_atlas_of
from swarmseg.sections.measuring.results import Measurement
from swarmseg.sections.results import Fit, Localization, Subfield
from swarmseg.study.folder import Study
from swarmseg.study.geojson import result_id
from swarmseg.study.measurements.orders import Order
from swarmseg.study.measurements.stored import Stored, stored_form

_MARGIN_UM = 500.0


class Outcome(NamedTuple):
    stored: Stored
    subfields: tuple[Subfield, ...]


def image_job(folder: Path, orders: list[Order]) -> Job[list[Outcome]]:
    """Measure sections of one image, which is decoded once."""
    yield Progress("Reading", 0.0)
    study = Study(folder)
    localization = study.load(orders[0].entry.name)
    bottom = max(map(_lowest_row, localization.fits))
    image, outcomes = decoded_down_to(study.open_image(localization), bottom), []
    for index, order in enumerate(orders):
        job = section_job(image, localization, order)
        _, outcome = yield from within(index / len(orders), (index + 1) / len(orders), job)
        outcomes.append(outcome)
    return outcomes


def section_job(
    image: Section, localization: Localization, order: Order
) -> Job[tuple[Measurement, Outcome]]:
    # The workers start sooner if their parent does not import this first.
    from swarmseg.sections.measuring.pipeline import measure_section_job

    entry, source = order.entry, localization.source
    fits = localization.fits[entry.section - 1 : entry.section]
    if [result_id(source, fit) for fit in fits] != [entry.result]:
        raise InputError("its lines were changed meanwhile; measure it again")
    given = localization.parameters.model_copy(update={"pixel_size": order.parameters.pixel_size})
    measurement = yield from measure_section_job(
        image, replace(localization, parameters=given), order.parameters, entry.section, order.edits
    )
    (fit,) = fits
    number = None if localization.atlas else fit.plate
    plate = allen_atlas_of(fit).plate(number) if number else None
    stored = stored_form(measurement, _gene(source.path), plate.position_mm if plate else None)
    subfields = tuple(subfield for band in measurement.bands for subfield in band.subfields())
    return measurement, Outcome(stored, subfields)


def _lowest_row(fit: Fit) -> float:
    """How far down the image is likely to be read. A wrong guess only costs time."""
    if not fit.lines:
        return 0
    size = fit.estimated_pixel_size or fit.automatic.estimated_pixel_size or 1.0
    return max(float(line.points[:, 1].max()) for line in fit.lines) + _MARGIN_UM / size


def _gene(path: Path | None) -> str:
    """That which `swarmseg allen` has noted in the file."""
    if path is None or path.suffix.lower() not in (".jpg", ".jpeg"):
        return ""
    try:
        with open_picture(path) as picture:
            stamp = stamp_of(picture)
    except InputError, OSError:  # Suffixes lie.
        return ""
    return stamp.gene if stamp else ""
