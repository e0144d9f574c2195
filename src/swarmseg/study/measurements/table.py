"""A study's measurements as tidy rows, by the sheet and the grades as they are now."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from swarmseg.errors import InputError
from swarmseg.jobs import Job, Progress, drain, within
from swarmseg.sections.measuring.results import READING_COLUMNS
from swarmseg.sections.results import Status
from swarmseg.study.entries import Entry
from swarmseg.study.folder import Study
from swarmseg.study.geojson import Json
from swarmseg.study.grades import Grade
from swarmseg.study.measurements.orders import order_for
from swarmseg.study.measurements.settings import read_settings
from swarmseg.study.measurements.sheet import Facts, read_sheet
from swarmseg.study.measurements.stored import Stored, read_stored
from swarmseg.study.reading import reading_job
from swarmseg.study.tally import settled

SECTION_COLUMNS = (
    *("file", "section", "animal", "group", "gene", "plate", "position_mm", "pixel_size_um"),
    *("status", "grade", "in_summaries", "left_out", "side"),
)
COLUMNS = tuple(dict.fromkeys((*SECTION_COLUMNS, *READING_COLUMNS)))


class LeftOut(StrEnum):
    """Why a fit counts in no summary."""

    ERROR = "graded Error"
    UNCERTAIN = "uncertain and ungraded"
    STALE = "stale or not measured"


class Standing(NamedTuple):
    """A section with a fit."""

    entry: Entry
    facts: Facts
    grade: Grade | None
    left_out: LeftOut | None
    stored: Stored | None
    """None if it is stale or was never measured."""

    def row(self, cells: Json) -> Json:
        """What is known of the section, and then `cells`."""
        entry, facts, stored = self.entry, self.facts, self.stored
        own = (
            *(entry.name, entry.section, facts.animal, facts.group, facts.gene, entry.plate),
            *((stored.position_mm, stored.pixel_size_um) if stored else (None, None)),
            *(str(entry.status), str(self.grade or ""), not self.left_out),
            *(str(self.left_out or ""), facts.side),
        )
        row = dict(zip(SECTION_COLUMNS, own, strict=True)) | cells
        # The sheet knows better than the image, but cannot name both sides of one section.
        is_named = facts.side and not (stored and len({r["side"] for r in stored.readings}) > 1)
        return row | {"side": facts.side if is_named else cells.get("side") or ""}


@dataclass
class Measurements:
    sections: list[Standing] = field(default_factory=list)
    """By name and number. Those in which nothing was found are not among them."""
    notes: list[str] = field(default_factory=list)
    """What the user should hear of: unreadable records, and doubts about the sheet."""

    @property
    def rows(self) -> list[Json]:
        """One for each section, subfield, region and channel, with the keys in `COLUMNS`.

        Stale sections have none. Summaries take those whose `in_summaries` is true. A number
        that is not known is None. `mean` and its like are in the row's `signal_unit`.
        """
        return list(self.each_row())

    def each_row(self) -> Iterator[Json]:
        for section in self.sections:
            yield from map(section.row, section.stored.readings if section.stored else ())

    @property
    def left_out(self) -> Counter[LeftOut]:
        """How many sections count in no summary, for each reason."""
        return Counter(section.left_out for section in self.sections if section.left_out)


def left_out_in_words(counts: Counter[LeftOut]) -> str:
    """For example `2 graded Error, 1 uncertain and ungraded`."""
    return ", ".join(f"{counts[reason]} {reason}" for reason in LeftOut if counts[reason])


def read_measurements(folder: str | os.PathLike[str]) -> Measurements:
    """What `measure` has stored in a study. No image is opened, and nothing is written."""
    return drain(read_measurements_job(Study(folder)))


def read_measurements_job(study: Study) -> Job[Measurements]:
    entries, unreadable = yield from within(0, 0.2, reading_job(study))
    settings = read_settings(study)
    sheet = read_sheet(settings.sheet, study, entries)
    measurements = Measurements(notes=unreadable + sheet.notes)
    for index, entry in enumerate(entries):
        yield Progress("Reading the measurements", 0.2 + 0.8 * index / len(entries))
        if entry.status == Status.NOT_FOUND:
            continue
        try:
            stored = read_stored(study, order_for(study, entry, settings.parameters, sheet))
        except InputError as error:
            measurements.notes.append(str(error))
            stored = None
        facts = sheet.of(entry)
        if stored and not facts.gene:
            facts = facts._replace(gene=stored.gene)
        grades = [each.grade for each in study.grades.of(entry) if each.grade]
        grade = settled(grades) if grades else None
        reason = _why_left_out(entry, grade, stored)
        measurements.sections.append(Standing(entry, facts, grade, reason, stored))
    return measurements


def _why_left_out(entry: Entry, grade: Grade | None, stored: Stored | None) -> LeftOut | None:
    if grade == Grade.ERROR:
        return LeftOut.ERROR
    if grade is None and entry.status == Status.UNCERTAIN:
        return LeftOut.UNCERTAIN
    return None if stored else LeftOut.STALE
