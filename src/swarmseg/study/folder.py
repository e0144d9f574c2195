"""A results folder is the study. The commands and the docks all read and write it through this."""

import os
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from filelock import FileLock

from swarmseg.atomic import write_atomically
from swarmseg.errors import InputError
from swarmseg.images.reading import read_section
from swarmseg.images.section import Section
from swarmseg.images.source import Source
from swarmseg.jobs import Job, Progress, drain
from swarmseg.sections.results import Correction, Fit, Localization, Status, Subfield
from swarmseg.sections.sides import with_traced_sides
from swarmseg.study.entries import Entry, read_entries
from swarmseg.study.geojson import read_geojson, result_id, write_geojson
from swarmseg.study.grades import Grade, Gradebook, Judgement, checked_name, now
from swarmseg.study.names import (
    OVERLAY_SUFFIX,
    RECORD_SUFFIX,
    free_name,
    is_damaged,
    names_under,
    read_source,
)
from swarmseg.study.overlay import overlay_png
from swarmseg.study.summary import read_summary, update_summary

_DRAFTS = f".{'[0-9a-f]' * 32}.part"
_DRAFT_LIFE_S = 5


class ReviewedError(InputError):
    """A new result would take the place of one that a person has graded or corrected."""


class MissingImageError(InputError):
    """A record's image is gone, or is no longer the one that was fitted."""


class Listing(NamedTuple):
    entries: list[Entry]
    """By name and section."""
    unreadable: list[str]
    """A message for each GeoJSON file that is damaged, too new, or not ours."""


class Study:
    """Any number of threads, processes and people may use one folder at once."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder).expanduser().absolute()
        self.lock = FileLock(self.folder / ".lock", mode=0o666)

    def prepare(self) -> None:
        """Make the folder, and refuse it if saving would overwrite someone else's summary.csv."""
        self.folder.mkdir(parents=True, exist_ok=True)
        read_summary(self.folder)

    def sweep_drafts(self) -> None:
        """Delete the half-written files that a kill has left, but none that is being written."""
        drafts = list(self.folder.rglob(_DRAFTS))
        with self.lock:
            for draft in drafts:
                with suppress(OSError):
                    if time.time() - draft.stat().st_mtime > _DRAFT_LIFE_S:
                        draft.unlink()

    def record(self, name: str) -> Path:
        return self.folder / f"{name}{RECORD_SUFFIX}"

    def overlay(self, name: str) -> Path:
        return self.folder / f"{name}{OVERLAY_SUFFIX}"

    def measuring_file(self, name: str) -> Path:
        return self.folder / "measuring" / f"{name}.json"

    def listing(self) -> Listing:
        return drain(self.listing_job())

    def listing_job(self) -> Job[Listing]:
        if not self.folder.is_dir():
            raise InputError(f"{self.folder}: there is no such folder")
        names, listing = names_under(self.folder), Listing([], [])
        for index, name in enumerate(names):
            yield Progress("Reading the study", index / len(names))
            try:
                listing.entries.extend(self.entries_of(name))
            except InputError as error:
                listing.unreadable.append(str(error))
        return listing

    def entries_of(self, name: str) -> list[Entry]:
        return read_entries(self.record(name), name)

    def source(self, name: str) -> Source:
        """Which image a record is about. Unlike `load`, this does not read the lines."""
        return read_source(self.record(name))

    def load(self, name: str) -> Localization:
        """An image's result, with its corrections."""
        return read_geojson(self.record(name))

    def open_image(self, localization: Localization) -> Section:
        """The image that a result was fitted to, or a `MissingImageError`."""
        source = localization.source
        if source.path is None:
            raise MissingImageError(f"{source.name} was fitted in memory, and has no file")
        if not source.path.exists():
            raise MissingImageError(f"{source.path} is missing; relink the study to its images")
        section = read_section(source.path, source.pixel_size)
        if section.source.digest != source.digest:
            raise MissingImageError(f"{source.path} has changed since it was fitted")
        return section

    @cached_property
    def grades(self) -> Gradebook:
        return Gradebook(self.folder / "grades")

    def is_reviewed(self, entry: Entry) -> bool:
        return entry.corrected_by is not None or bool(self.grades.of(entry))

    def protect(self, entries: Iterable[Entry]) -> None:
        """Raise a `ReviewedError` if one of them was graded or corrected."""
        for entry in filter(self.is_reviewed, entries):
            what = "corrected" if entry.corrected_by else "graded"
            raise ReviewedError(f"{entry.name}: its earlier result was {what}, and is kept")

    def check_unchanged(self, entry: Entry) -> None:
        """Raise an `InputError` if someone has changed the section since it was listed."""
        present = self.entries_of(entry.name)[entry.section - 1 : entry.section]
        if [each.result for each in present] != [entry.result]:
            raise InputError(
                f"{entry.name} was changed by someone else meanwhile; look at it again"
            )

    def store(
        self,
        localization: Localization,
        overlay: bytes,
        name: str,
        *,
        replace_reviewed: bool = False,
    ) -> list[Entry]:
        """File a new result, under `name` unless that is another image's. `summarize` comes next.

        A section whose automatic lines come out as before keeps its grades and its correction.
        If a reviewed one would change, that is a `ReviewedError`, or with `replace_reviewed` the
        earlier lines stay in the history. So does a damaged record, which may hold a correction.
        """
        source = localization.source
        with self.lock:
            name = free_name(self.folder, name, source.path, source.digest)
            if is_damaged(self.record(name)):
                aside = f"{Path(name).name[:40]}.{uuid4().hex[:8]}.damaged"
                write_atomically(self.folder / "history" / aside, self.record(name).read_bytes())
            elif self.record(name).exists():
                localization = self._succeed(name, localization, replace_reviewed)
            # The record comes last, since it is what says that the image is done.
            if not any(fit.correction for fit in localization.fits):
                write_atomically(self.overlay(name), overlay)
            write_geojson(localization, self.record(name))
            return self.entries_of(name)

    def summarize(
        self, entries: Iterable[Entry], failures: Mapping[str, str] | None = None
    ) -> None:
        """Bring summary.csv up to date for these images. `failures` maps names to causes."""
        with self.lock:
            update_summary(self.folder, entries, failures or {})

    def grade(self, entry: Entry, grader: str, grade: Grade | None, note: str = "") -> Judgement:
        """Judge the lines that `entry` stands for. None takes the grader's grade back."""
        with self.lock:
            if not self._past(entry.result).exists():
                self._keep(self._as_seen(entry), entry)
            return self.grades.add(entry, grader, grade, note)

    def judged(self, judgement: Judgement) -> Localization:
        """The result that a judgement is about, whatever has become of the record since."""
        return read_geojson(self._past(judgement.result))

    def correct(self, entry: Entry, fit: Fit | None, by: str, how: str, image: Section) -> Entry:
        """Take the lines and the plate of `fit`, or with None go back to the automatic ones.

        A fit without lines confirms that there is no hippocampus.
        """
        by = checked_name(by)
        with self.lock:
            before = self._as_seen(entry)
            fits, index = list(before.fits), entry.section - 1
            if fits[index].correction:
                self._keep(before, entry)
            automatic = fits[index].automatic
            fits[index] = automatic if fit is None else _corrected(automatic, fit, by, how)
            after = replace(before, fits=tuple(fits))
            write_geojson(after, self.record(entry.name))
            entries = self.entries_of(entry.name)
        write_atomically(self.overlay(entry.name), overlay_png(after, image))
        self.summarize(entries)
        return entries[index]

    def outline(self, entry: Entry, subfields: tuple[Subfield, ...]) -> None:
        """Put the subfields that were found along a section's lines into its record."""
        with self.lock:
            before = self._as_seen(entry)
            fits = list(before.fits)
            fits[entry.section - 1] = replace(fits[entry.section - 1], subfields=subfields)
            write_geojson(replace(before, fits=tuple(fits)), self.record(entry.name))

    def point_to(self, name: str, image: Path) -> None:
        """Say where a record's image lies now."""
        with self.lock:
            before = self.load(name)
            source = replace(before.source, path=image.absolute())
            write_geojson(replace(before, source=source), self.record(name))

    def _succeed(self, name: str, new: Localization, replace_reviewed: bool) -> Localization:
        old, fits = self.load(name), list(new.fits)
        self.grades.refresh()
        for index, entry in enumerate(self.entries_of(name)):
            if index < len(fits) and result_id(new.source, fits[index]) == entry.automatic:
                if old.fits[index].correction:
                    # The new parameters may name another channel to outline them on.
                    fits[index] = replace(old.fits[index], subfields=())
            elif self.is_reviewed(entry):
                if not replace_reviewed:
                    self.protect([entry])
                self._keep(old, entry)
        return replace(new, fits=tuple(fits))

    def _as_seen(self, entry: Entry) -> Localization:
        self.check_unchanged(entry)
        return self.load(entry.name)

    def _keep(self, localization: Localization, entry: Entry) -> None:
        fit = localization.fits[entry.section - 1]
        write_geojson(replace(localization, fits=(fit,)), self._past(entry.result))

    def _past(self, result: str) -> Path:
        return self.folder / "history" / f"{result}.json"


def _corrected(automatic: Fit, fit: Fit, by: str, how: str) -> Fit:
    correction = Correction(by, now(), how, replace(automatic, subfields=()))
    if not fit.lines:
        return Fit(Status.NOT_FOUND, 0.0, automatic.box, correction=correction)
    fit = with_traced_sides(fit)
    return replace(fit, status=Status.FOUND, confidence=1.0, correction=correction, subfields=())
