"""What lets a batch go on from an earlier one: whose record is whose, and a summary in step."""

import os
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from swarmseg.errors import InputError
from swarmseg.images.blame import blaming
from swarmseg.images.source import Source, file_digest
from swarmseg.jobs import Job, Progress
from swarmseg.study.entries import Entry
from swarmseg.study.folder import Study
from swarmseg.study.names import free_name, names_under
from swarmseg.study.summary import SUMMARY_NAME, unlisted

_LEAST_REST_S = 2.0
_REST_PER_SECOND_SPENT = 50


class Register:
    """The name that each image of a batch is filed under.

    An image keeps the record that it has, even if it would get another name in today's company.
    """

    def __init__(self, study: Study, images: dict[Path, str]) -> None:
        self.names = dict(images)
        self._study = study
        self._proposed = set(images.values())
        self._by_file: defaultdict[str, list[str]] = defaultdict(list)
        self._strays: defaultdict[str, dict[str, str]] = defaultdict(dict)
        """Records whose image is gone, by file name and digest."""

    def add(self, name: str, source: Source) -> None:
        if source.path and os.path.exists(source.path):  # noqa: PTH110 (never raises)
            self._by_file[os.path.realpath(source.path)].append(name)
        elif source.path and name not in self._proposed:
            self._strays[source.path.name][source.digest] = name

    def look_up(self, path: Path) -> tuple[str, str | None]:
        """An image's name, and its digest unless there is no record to compare that with."""
        name, strays = self.names[path], self._strays.get(path.name, {})
        own = self._by_file.get(os.path.realpath(path), [])
        if own and name not in own:
            name = own[0]
        if not (strays or self._study.record(name).exists()):
            return name, None
        # Should the image be unreadable, the failure must not go to another image's row.
        self.names[path] = free_name(self._study.folder, name, path)
        with blaming(path):
            digest = file_digest(path)
        name = free_name(self._study.folder, name, path, digest)
        if not self._study.record(name).exists():
            name = strays.pop(digest, name)
        self.names[path] = name
        return name, digest


def register_job(study: Study, images: dict[Path, str]) -> Job[Register]:
    register = Register(study, images)
    for name in names_under(study.folder):
        yield Progress("Reading the results so far", 0.0)
        with suppress(InputError):  # A damaged record, or someone else's GeoJSON.
            register.add(name, study.source(name))
    return register


class SummaryKeeper:
    """Rewrites summary.csv now and then: the larger the study, the more seldom.

    It starts with the records that have no row, as after a kill. While the file cannot be
    written, as when Excel has it open, the rows wait.
    """

    def __init__(self, study: Study) -> None:
        self.fault = ""
        self._study = study
        self._names = set(unlisted(study.folder, names_under(study.folder)))
        self._failures: dict[str, str] = {}
        self._due = time.monotonic() + _LEAST_REST_S

    def add(self, name: str, failure: str | None = None) -> None:
        if failure is None:
            self._names.add(name)
        else:
            self._failures[name] = failure
        if time.monotonic() >= self._due:
            self._write()

    def close(self) -> None:
        if self._names or self._failures:
            self._write()

    def _write(self) -> None:
        start = time.monotonic()
        # Read only now, since someone may have corrected a result meanwhile.
        entries: list[Entry] = []
        for name in self._names:
            with suppress(InputError):
                entries += self._study.entries_of(name)
        try:
            self._study.summarize(entries, self._failures)
        except (InputError, OSError) as error:
            self.fault = (
                f"{SUMMARY_NAME} is not up to date ({getattr(error, 'strerror', error)}). "
                "The results are safe. If a spreadsheet has it open, close that and run again"
            )
        else:
            self.fault, self._names, self._failures = "", set(), {}
        end = time.monotonic()
        self._due = end + max(_LEAST_REST_S, _REST_PER_SECOND_SPENT * (end - start))
