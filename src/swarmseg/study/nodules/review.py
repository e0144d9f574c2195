"""What graders make of one scan's findings: their verdicts, and the nodules that they add."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple, cast
from uuid import uuid4

from swarmseg.errors import InputError
from swarmseg.geometry import Array
from swarmseg.images.volume import Volume
from swarmseg.study.files import reading_json, write_json
from swarmseg.study.grades import Grade, Gradebook, checked_name
from swarmseg.study.nodules.listing import ACCEPT, REJECT, Listed
from swarmseg.study.scans.folder import Record, ResultFolder, Rows
from swarmseg.study.scans.identity import fingerprint
from swarmseg.study.scans.overview import Overview
from swarmseg.study.scans.products import NODULES


class _Subject(NamedTuple):
    """A finding as the gradebook knows it."""

    name: str
    section: int
    result: str
    automatic: str


class Review:
    """Verdicts and added nodules are on disk when their calls return. `publish` tables them."""

    def __init__(self, folder: ResultFolder) -> None:
        self.folder = folder
        self.record = finished_record(folder)
        self._found = findings_of(folder)
        self.findings = self._found
        """Numbered from 1: those that were found, then those that were added."""
        self._book = Gradebook(folder.reviews)
        self.refresh()

    def refresh(self) -> None:
        """Read what other graders have said and added."""
        self._check_is_current()
        self._book.refresh()
        added = []
        for path in sorted(self.folder.reviews.glob("added-*.json")):
            with reading_json(path) as content:
                added.append(Listed(**content))
        self.findings = [*self._found, *added]

    def judge(self, finding: Listed, grader: str, verdict: Grade | None) -> None:
        """None takes the grader's verdict back."""
        self.refresh()
        self._book.add(self._subject(finding), grader, verdict)

    def add(self, finding: Listed, grader: str) -> int:
        """It counts as accepted. Returns its number."""
        finding = finding.model_copy(update={"added_by": checked_name(grader)})
        self.refresh()
        name = f"added-{datetime.now(UTC):%Y%m%dT%H%M%S%f}-{uuid4().hex[:8]}.json"
        write_json(self.folder.reviews / name, finding.model_dump(mode="json"))
        self.judge(finding, grader, ACCEPT)
        return self.findings.index(finding) + 1

    def graders(self, finding: Listed) -> tuple[list[str], list[str]]:
        """Those who accept it, and those who reject it."""
        said = self._book.of(self._subject(finding))
        accepting, rejecting = (
            sorted(each.grader for each in said if each.grade == verdict)
            for verdict in (ACCEPT, REJECT)
        )
        return accepting, rejecting

    def rows(self) -> Rows:
        return [each.row(n, *self.graders(each)) for n, each in enumerate(self.findings, 1)]

    def publish(self, rows: Rows, outlines: Array | None, scan: Volume) -> list[str]:
        """Write the tables again, and any outlines. Tells of edited files that made way.

        It takes `rows` as they were, so that it can run in another thread than the verdicts.
        """
        self._check_is_current()
        volumes = {} if outlines is None else {NODULES.volumes[-1]: (outlines, scan)}
        try:
            notes = self.folder.revise(rows, volumes)
            overview = Overview.above(self.folder)
            return notes + (overview.write({}) if overview else [])
        except OSError as error:
            raise InputError(
                f"Your verdict is saved, but {error.filename} is not up to date "
                f"({error.strerror}). If a spreadsheet has it open, close that and give it again."
            ) from None

    def _check_is_current(self) -> None:
        if finished_record(self.folder).details != self.record.details:
            raise InputError(f"The result in {self.folder.path} was replaced. Open it again.")

    def _subject(self, finding: Listed) -> _Subject:
        result = fingerprint(finding.model_dump_json().encode())
        return _Subject(self.record.voxel_digest, 1, result, result)


def labels_of(findings: Sequence[Listed], volume: Volume) -> Array:
    from swarmseg.lung.results import numbered

    return numbered(cast(Any, findings), volume)  # It needs only their windows and masks.


def finished_record(folder: ResultFolder) -> Record:
    record = folder.record()
    if record is None or record.files is None:
        raise InputError(
            f"the result in {folder.path} is missing or unfinished: run the scan again"
        )
    return record


def findings_of(folder: ResultFolder) -> list[Listed]:
    """The automatic ones."""
    finished_record(folder)
    with reading_json(folder.path / NODULES.record) as content:
        return [Listed(**each) for each in content["details"]["findings"]]
