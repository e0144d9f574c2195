"""summary.csv: a row for each section of each image in a results folder."""

import csv
import io
import threading
from pathlib import Path

from swarmseg.atomic import write_atomically
from swarmseg.errors import InputError
from swarmseg.sections.results import Localization, Status
from swarmseg.tables import as_text

SUMMARY_NAME = "summary.csv"
COLUMNS = ("file", "section", "status", "plate", "confidence", "method", "message")

Row = dict[str, str]

_REWRITING = threading.Lock()


def record_result(folder: Path, name: str, localization: Localization) -> None:
    rows = [
        {
            "section": str(number),
            "status": fit.status,
            "plate": "" if fit.plate is None else str(fit.plate),
            "confidence": f"{fit.confidence:.3f}",
            "method": localization.parameters.method,
        }
        for number, fit in enumerate(localization.fits, 1)
    ]
    _replace_rows(folder, name, rows)


def record_failure(folder: Path, name: str, cause: str) -> None:
    """An earlier result of the image stays, and its rows tell of the failure."""
    kept = [
        row | {"message": f"from an earlier run; the latest failed: {cause}"}
        for row in read_summary(folder)
        if row["file"] == as_text(name) and row["status"] != Status.FAILED
    ]
    _replace_rows(folder, name, kept or [{"status": Status.FAILED, "message": as_text(cause)}])


def read_summary(folder: Path) -> list[Row]:
    """The rows so far. A file of that name that is not such a summary is an `InputError`."""
    path = folder / SUMMARY_NAME
    if not path.exists():
        return []
    with path.open(encoding="utf-8-sig", errors="surrogateescape", newline="") as file:
        table = csv.DictReader(file, restval="")
        rows = list(table)
        if not set(COLUMNS) <= set(table.fieldnames or COLUMNS) or any(None in r for r in rows):
            raise InputError(
                f"{path} is not a comma-separated summary of swarmseg; "
                "move it away or choose another folder"
            )
    return rows


def _replace_rows(folder: Path, name: str, new: list[Row]) -> None:
    """Other images' rows stay, and so do columns that the user has added."""
    file = as_text(name)
    with _REWRITING:
        old = read_summary(folder)
        earlier = {row["section"]: row for row in old if row["file"] == file}
        blank = dict.fromkeys(COLUMNS, "") | {"file": file}
        rows = [row for row in old if row["file"] != file]
        rows += [earlier.get(row.get("section", ""), {}) | blank | row for row in new]
        text = io.StringIO()
        table = csv.DictWriter(text, list(old[0]) if old else COLUMNS)
        table.writeheader()
        table.writerows(sorted(rows, key=lambda row: row["file"]))
        write_atomically(folder / SUMMARY_NAME, text.getvalue().encode(errors="surrogateescape"))
