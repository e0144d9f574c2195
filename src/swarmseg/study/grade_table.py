"""grades.csv: what each grader last said of each result."""

from collections.abc import Iterable
from pathlib import Path

from swarmseg.errors import InputError
from swarmseg.study.entries import Entry, name_order
from swarmseg.study.folder import Study
from swarmseg.study.grades import Judgement
from swarmseg.tables import column_key, read_table, write_table

GRADE_TABLE_NAME = "grades.csv"
COLUMNS = (
    *("file", "section", "grader", "grade", "note", "time", "result"),
    *("is_present", "is_correction", "is_tallied"),
)

_WORDS = {True: "yes", False: "no", None: ""}


def write_grade_table(study: Study, entries: Iterable[Entry]) -> Path:
    """A table of someone else's, or with columns that they added, is an `InputError`."""
    path = study.folder / GRADE_TABLE_NAME
    if path.exists() and not _is_ours(path):
        raise InputError(
            f"{path} is not swarmseg's, or has columns added to it; rename it or move it away"
        )
    present = {entry.place: entry for entry in entries}
    said = sorted(study.grades, key=lambda each: (name_order(each.name), each.section, each.at))
    rows = (_row(study, each, present.get((each.name, each.section))) for each in said)
    write_table(path, COLUMNS, rows)
    return path


def _row(study: Study, said: Judgement, entry: Entry | None) -> list[object]:
    is_present = entry is not None and said.result == entry.result
    is_automatic = entry is not None and said.result == entry.automatic
    is_current = is_present or is_automatic
    is_correction = not is_automatic if is_current else _was_correction(study, said)
    is_tallied = is_current and said.grade is not None
    return [
        *(said.name, said.section, said.grader, said.grade, said.note, said.at, said.result),
        *(_WORDS[is_present], _WORDS[is_correction], _WORDS[is_tallied]),
    ]


def _was_correction(study: Study, said: Judgement) -> bool | None:
    """None if the history has been deleted."""
    try:
        return study.judged(said).fits[0].correction is not None
    except InputError:
        return None


def _is_ours(path: Path) -> bool:
    try:
        rows = read_table(path, COLUMNS)
    except InputError:
        return False
    return not rows or set(map(column_key, rows[0].titles)) <= {*COLUMNS, ""}
