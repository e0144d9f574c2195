"""summary.csv: a row for each section of each image in a results folder."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

from swarmseg.errors import InputError
from swarmseg.sections.results import Status
from swarmseg.study.entries import Entry, name_order
from swarmseg.tables import as_text, column_key, read_table, titles_with, write_cells

SUMMARY_NAME = "summary.csv"
COLUMNS = (
    "file",
    "section",
    "status",
    "plane",
    "plate",
    "confidence",
    "method",
    "corrected_by",
    "message",
)

type Cells = dict[str, str]


def read_summary(folder: Path) -> tuple[list[str], list[Cells]]:
    """The columns' titles, and the rows. Someone else's file of that name is an `InputError`."""
    path = folder / SUMMARY_NAME
    try:
        rows = read_table(path, COLUMNS[:3]) if path.exists() else []
    except InputError as error:
        raise InputError(
            f"{path} is not a summary of swarmseg; move it away or choose another folder ({error})"
        ) from None
    return titles_with(COLUMNS, rows), [dict(row.cells) for row in rows]


def unlisted(folder: Path, names: Iterable[str]) -> list[str]:
    """Those of the names that have no result in the summary."""
    listed = {row["file"] for row in read_summary(folder)[1] if row["status"] != Status.FAILED}
    return [name for name in names if _cell(name) not in listed]


def update_summary(folder: Path, entries: Iterable[Entry], failures: Mapping[str, str]) -> None:
    """Replace these images' rows. Other images' rows stay, and so do columns that the user added.

    If an image that failed has an earlier result, its rows stay too and tell of the failure.
    """
    titles, rows = read_summary(folder)
    images: defaultdict[str, list[Cells]] = defaultdict(list)
    for row in rows:
        images[row["file"]].append(row)
    renewed: defaultdict[str, list[Cells]] = defaultdict(list)
    for entry in entries:
        file = _cell(entry.name)
        earlier = [row for row in images[file] if row["section"] in (str(entry.section), "")]
        renewed[file].append((earlier[0] if earlier else {}) | _row(entry))
    images.update(renewed)
    for name, cause in failures.items():
        file = _cell(name)
        images[file] = [
            row | {"message": as_text(cause)}
            if row["status"] == Status.FAILED
            else row | {"message": f"from an earlier run; the latest failed: {cause}"}
            for row in images[file] or [{"file": file, "status": Status.FAILED}]
        ]
    keys = list(map(column_key, titles))
    files = sorted(images, key=name_order)
    table = [[row.get(key, "") for key in keys] for file in files for row in images[file]]
    write_cells(folder / SUMMARY_NAME, [titles, *table])


def _cell(name: str) -> str:
    """A name as it will be read back."""
    return as_text(name.encode(errors="replace").decode().strip())


def _row(entry: Entry) -> Cells:
    return {
        "file": _cell(entry.name),
        "section": str(entry.section),
        "status": entry.status,
        "plane": entry.plane or "",
        "plate": "" if entry.plate is None else str(entry.plate),
        "confidence": f"{entry.confidence:.3f}",
        "method": entry.method,
        "corrected_by": as_text(entry.corrected_by or ""),
        "message": "",
    }
