"""The grades of a study.

Each `Gradebook` appends to a log of its own, so graders never write to the same file, and nothing
that was said is ever erased: a later judgement just overrules an earlier one.
"""

import json
import os
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple, Protocol
from uuid import uuid4

from swarmseg.errors import InputError

FORMAT_VERSION = 1


class Grade(StrEnum):
    PERFECT = "perfect"
    GOOD = "good"
    ERROR = "error"


class Subject(Protocol):
    """What can be judged: a section's `Entry`, or a finding in a scan."""

    @property
    def name(self) -> str: ...
    @property
    def section(self) -> int: ...
    @property
    def result(self) -> str: ...
    @property
    def automatic(self) -> str: ...


class Judgement(NamedTuple):
    """What one grader said of one exact result."""

    name: str
    section: int
    result: str
    grader: str
    grade: Grade | None
    """None takes an earlier grade back, or leaves just a note."""
    note: str
    at: str
    """ISO 8601, in UTC."""


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


def checked_name(person: str) -> str:
    if not person.strip():
        raise InputError("give your name first: it is stored with each grade and correction")
    return " ".join(person.split())


class Gradebook:
    """The latest judgement of each grader on each result. `refresh` reads those of others."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._log: Path | None = None
        self._read_up_to: dict[Path, int] = {}
        self._latest: defaultdict[tuple[str, int], dict[tuple[str, str], Judgement]]
        self._latest = defaultdict(dict)
        self.refresh()

    def __iter__(self) -> Iterator[Judgement]:
        """Also those on results that have since been corrected or replaced."""
        for of_section in list(self._latest.values()):
            yield from (each for each in list(of_section.values()) if each.grade or each.note)

    def of(self, entry: Subject, *, automatic: bool = False) -> list[Judgement]:
        """The judgements on a section's present lines, or on its automatic ones."""
        result = entry.automatic if automatic else entry.result
        said = list(self._latest.get((entry.name, entry.section), {}).values())
        return [each for each in said if each.result == result and (each.grade or each.note)]

    def by(self, grader: str, entry: Subject) -> Judgement | None:
        return self._latest.get((entry.name, entry.section), {}).get(
            (entry.result, person_key(grader))
        )

    def add(self, entry: Subject, grader: str, grade: Grade | None, note: str = "") -> Judgement:
        """It is on disk when this returns. `Study.grade` also keeps the lines that were judged."""
        grader = checked_name(grader)
        earlier = self.by(grader, entry)
        # Another computer's clock may run ahead, and must not overrule what is said later.
        at = max(now(), earlier.at if earlier else "")
        judgement = Judgement(entry.name, entry.section, entry.result, grader, grade, note, at)
        self._append(json.dumps({"format_version": FORMAT_VERSION} | judgement._asdict()))
        self._take(judgement)
        return judgement

    def refresh(self) -> None:
        for log in sorted(self._folder.glob("[!.]*.jsonl")):
            start = self._read_up_to.get(log, 0)
            if log.stat().st_size == start:
                continue
            with log.open("rb") as file:
                file.seek(start)
                # A line without its end is being written, or was cut off by a crash.
                *lines, unfinished = file.read().split(b"\n")
                end = file.tell() - len(unfinished)
            for line in filter(bytes.strip, lines):
                self._take(_parsed(line, log))
            self._read_up_to[log] = end

    def _append(self, line: str) -> None:
        # After a failed write the log may end in half a line, so it is not used again.
        log, self._log = self._log, None
        if log is None:
            self._folder.mkdir(parents=True, exist_ok=True)
            log = self._folder / f"{datetime.now(UTC):%Y%m%dT%H%M%S%f}-{uuid4().hex[:8]}.jsonl"
        with log.open("ab") as file:
            file.write(f"{line}\n".encode())
            file.flush()
            os.fsync(file.fileno())
            self._read_up_to[log] = file.tell()
        self._log = log

    def _take(self, judgement: Judgement) -> None:
        of_section = self._latest[judgement.name, judgement.section]
        key = judgement.result, person_key(judgement.grader)
        if key not in of_section or judgement.at >= of_section[key].at:
            of_section[key] = judgement


def person_key(grader: str) -> str:
    """`Ada` and `ada ` are one person."""
    return " ".join(grader.casefold().split())


def _parsed(line: bytes, log: Path) -> Judgement:
    try:
        said = json.loads(line)
        if said.pop("format_version") <= FORMAT_VERSION:
            return Judgement(**said | {"grade": said["grade"] and Grade(said["grade"])})
    except AttributeError, KeyError, TypeError, ValueError:
        raise InputError(f"{log}: a line is damaged: {line[:80]!r}") from None
    raise InputError(f"{log}: it was written by a newer swarmseg")
