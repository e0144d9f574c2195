"""All that a section's numbers depend on. When any of it changes, they are stale."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass

from swarmseg.release import package_version
from swarmseg.sections.measuring.edits import Edits
from swarmseg.sections.measuring.parameters import MeasureParameters
from swarmseg.sections.results import Status
from swarmseg.study.entries import Entry
from swarmseg.study.folder import Study
from swarmseg.study.geojson import Json, read_header, reading_record
from swarmseg.study.measurements.editing import described, read_edits
from swarmseg.study.measurements.sheet import Sheet


@dataclass(frozen=True, eq=False)
class Order:
    """How one section is to be measured."""

    entry: Entry
    parameters: MeasureParameters
    """With this section's pixel size, if it has one."""
    edits: Edits
    fingerprint: str


def order_for(study: Study, entry: Entry, parameters: MeasureParameters, sheet: Sheet) -> Order:
    """The pixel size is the sheet's, else that of `locate` or the file, else the study's."""
    record = study.record(entry.name)
    header, edits = read_header(record), read_edits(study, entry)
    with reading_record(record):
        own = sheet.of(entry).pixel_size or _located_pixel_size(header)
        parameters = parameters.model_copy(update={"pixel_size": own or parameters.pixel_size})
        grounds = [
            package_version(),
            entry.result,
            entry.plate,
            header["parameters"]["channel"],
            header["sections"][entry.section - 1]["plane"],
            parameters.model_dump(mode="json"),
            described(edits),
        ]
    return Order(entry, parameters, edits, hashlib.sha256(json.dumps(grounds).encode()).hexdigest())


def lacking_pixel_size(study: Study, entries: Iterable[Entry], sheet: Sheet) -> list[str]:
    """The images with a fit whose pixel size has to be the study's."""
    names = dict.fromkeys(
        entry.name
        for entry in entries
        if entry.status != Status.NOT_FOUND and not sheet.of(entry).pixel_size
    )
    return [name for name in names if not _located_pixel_size(read_header(study.record(name)))]


def _located_pixel_size(header: Json) -> float | None:
    size: float | None = header["parameters"]["pixel_size"] or header["source"]["pixel_size"]
    return size
