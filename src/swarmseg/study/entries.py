"""What a study lists: one entry for each section of each image."""

from pathlib import Path
from typing import NamedTuple

from swarmseg.sections.results import Status
from swarmseg.study.geojson import read_header, reading_record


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
            )
            for section in header["sections"]
            for correction in [section.get("correction")]
        ]
