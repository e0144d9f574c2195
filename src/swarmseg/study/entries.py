"""What a study lists: one entry for each section of each image."""

import re
from pathlib import Path
from typing import NamedTuple

from swarmseg.sections.results import Status
from swarmseg.study.geojson import read_header, reading_record

_NUMBER = re.compile("[0-9]+")


class Entry(NamedTuple):
    """A section's result at a glance, without its lines."""

    name: str
    """The name that the image's results are filed under."""
    section: int
    """From 1, in reading order."""
    sections: int
    """How many the image has."""
    result: str
    """The fingerprint of the lines, to which a grade refers."""
    automatic: str
    """That of the automatic lines: the same, unless a correction has changed them."""
    status: Status
    plate: int | None
    confidence: float
    method: str
    corrected_by: str | None
    plane: str | None = None

    @property
    def place(self) -> tuple[str, int]:
        """What stays the same when a fit is corrected or run again."""
        return self.name, self.section

    @property
    def title(self) -> str:
        return f"{self.name}, section {self.section}" if self.sections > 1 else self.name


def name_order(name: str) -> tuple[str, str]:
    """Sorts as a file manager does, so that serial sections stay in order: s2, S3, s10."""
    return _NUMBER.sub(lambda number: number[0].zfill(20), name.casefold()), name


def read_entries(record: Path, name: str) -> list[Entry]:
    header = read_header(record)
    with reading_record(record):
        return [
            Entry(
                name,
                section["number"],
                len(header["sections"]),
                section["result"],
                (correction["automatic"] if correction else section)["result"],
                Status(section["status"]),
                section["plate"],
                section["confidence"],
                header["parameters"]["method"],
                correction["by"] if correction else None,
                section["plane"],
            )
            for section in header["sections"]
            for correction in [section.get("correction")]
        ]
