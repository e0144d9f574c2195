"""Tables that users edit: read as spreadsheets save them, and written so that text stays text."""

import codecs
import csv
import io
import math
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from swarmseg.atomic import write_atomically
from swarmseg.errors import InputError

MOST_BYTES = 2**26

_DELIMITERS = "\t;,"
"""The first wins a tie, so that a table of one column may have commas in its cells."""
_FORMULA_STARTS = ("=", "+", "-", "@", "'")
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)


@dataclass(frozen=True)
class Row:
    """A row that is not empty. Columns go by their names in lower case, with `_` for spaces."""

    path: Path
    position: int
    """As a spreadsheet numbers it."""
    cells: Mapping[str, str]
    titles: Sequence[str]
    """The names of the columns as they were typed."""

    def text(self, column: str) -> str:
        """An empty string if the cell is empty or the table has no such column."""
        cell = self.cells.get(column_key(column), "")
        return cell[1:] if as_text(cell[1:]) == cell else cell

    def number(self, column: str) -> float:
        cell = self.text(column).replace("−", "-")
        if not _NUMBER.fullmatch(cell) or math.isinf(value := float(cell.replace(",", "."))):
            raise self.fault(f"{cell!r} is not a number" if cell else "it is empty", column)
        return value

    def whole_number(self, column: str) -> int:
        if not (value := self.number(column)).is_integer():
            raise self.fault(f"{self.text(column)!r} is not a whole number", column)
        return int(value)

    def fault(self, cause: str, column: str = "") -> InputError:
        """An error to raise, which says where it lies."""
        place = f"{self.path.name}, row {self.position}" + (f", column {column}" if column else "")
        return InputError(f"{place}: {cause}")


def read_table(path: str | os.PathLike[str], *headers: Sequence[str]) -> list[Row]:
    """The rows under the first one that has all the columns of one of `headers`.

    Cells may be separated by commas, semicolons or tabs. Titles above the header, empty rows, and
    the letter case and padding of column names do not matter.
    """
    path = Path(path).expanduser()
    text = read_text(path)
    wanted = [set(map(column_key, header)) for header in headers]
    readings = []
    for delimiter in _DELIMITERS:
        records = _records(text, delimiter, path)
        filled = [
            (at, list(map(column_key, cells))) for at, cells in enumerate(records, 1) if any(cells)
        ]
        runs = groupby(filled, lambda row: any(header <= set(row[1]) for header in wanted))
        # A title such as "Genes" may look like the header that follows it.
        if candidates := next((list(run) for is_header, run in runs if is_header), None):
            position, names = candidates[-1]
            readings.append((names, records, position))
    if not readings:
        expected = " or ".join(f"({', '.join(header)})" for header in headers)
        raise InputError(f"{path.name}: no row names the columns {expected}")
    names, records, first = max(readings, key=lambda reading: len(reading[0]))
    if twice := [name for name in names if name and names.count(name) > 1]:
        raise InputError(f"{path.name}, row {first}: two columns are named {twice[0]}")
    return [
        _row(path, position, names, record, records[first - 1])
        for position, record in enumerate(records[first:], first + 1)
        if any(record)
    ]


def read_list(path: str | os.PathLike[str], titles: Sequence[str]) -> list[str]:
    """The entries under the first of `titles` that a table has, or of a bare row or column."""
    path = Path(path).expanduser()
    text = read_text(path)
    rows = [
        cells
        for record in _records(re.sub("[\t;]", ",", text), ",", path)
        if (cells := list(filter(None, record)))
    ]
    entries = [cell for cells in rows for cell in cells]
    if len(rows) in (1, len(entries)) and set(map(column_key, entries)).isdisjoint(titles):
        return entries
    table = read_table(path, *([title] for title in titles))
    return [
        cell for row in table if (cell := row.text(next(filter(row.cells.__contains__, titles))))
    ]


def read_text(path: Path) -> str:
    """The text of a file in UTF-8, or in UTF-16 or Windows-1252 as Excel saves them."""
    try:
        with path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path.name}: {error.strerror}") from None
    if len(content) > MOST_BYTES:
        raise InputError(f"{path.name}: a table may have at most {MOST_BYTES >> 20} MiB")
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return content.decode("utf-16", "replace")
    if b"\0" in content:
        raise InputError(f"{path.name}: it is not a text file; save the table as CSV")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        return content.decode("cp1252", "replace")


def write_table(
    path: str | os.PathLike[str], columns: Sequence[str], rows: Iterable[Sequence[object]]
) -> None:
    """Write comma-separated UTF-8. Numbers stay numbers, and no string becomes a formula."""
    write_cells(
        path,
        (
            [as_text(cell) if isinstance(cell, str) else cell for cell in row]
            for row in (columns, *rows)
        ),
    )


def write_cells(path: str | os.PathLike[str], rows: Iterable[Sequence[object]]) -> None:
    """Write cells just as they are: for those that a user typed into this same table."""
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    # Excel takes a file without a byte-order mark for Windows-1252.
    encoding = "utf-8" if text.getvalue().isascii() else "utf-8-sig"
    write_atomically(Path(path).expanduser(), text.getvalue().encode(encoding, "replace"))


def titles_with(columns: Sequence[str], rows: Sequence[Row]) -> list[str]:
    """For rewriting a table: its titles as the user left them, then the `columns` that it lacks."""
    titles = list(filter(None, rows[0].titles)) if rows else []
    return titles + [column for column in columns if column not in map(column_key, titles)]


def as_text(cell: str) -> str:
    """Put an apostrophe before what a spreadsheet would take for a formula."""
    return f"'{cell}" if cell.lstrip().startswith(_FORMULA_STARTS) else cell


def column_key(name: str) -> str:
    return "_".join(re.sub(r"[()\[\]]", " ", name).casefold().split())


def _records(text: str, delimiter: str, path: Path) -> list[list[str]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    try:
        return [[cell.strip() for cell in record] for record in reader]
    except csv.Error as error:
        raise InputError(f"{path.name}, row {reader.line_num}: {error}") from None


def _row(path: Path, position: int, names: list[str], record: list[str], titles: list[str]) -> Row:
    row = Row(path, position, dict(zip(names, record + [""] * len(names), strict=False)), titles)
    if any(record[len(names) :]):
        raise row.fault(
            f"it has {len(record)} cells under {len(names)} column names; "
            "with decimal commas, separate the cells by semicolons"
        )
    return row
