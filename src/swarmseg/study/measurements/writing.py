"""measurements.csv, animals.csv and profiles.csv."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from swarmseg.errors import InputError
from swarmseg.images.source import file_digest
from swarmseg.study.files import reading_json, set_aside, write_json
from swarmseg.study.folder import Study
from swarmseg.study.geojson import Json
from swarmseg.study.measurements.animals import ANIMAL_COLUMNS, animal_rows
from swarmseg.study.measurements.stored import rounded
from swarmseg.study.measurements.table import COLUMNS, Measurements
from swarmseg.tables import write_table

PROFILE_COLUMNS = (
    *("file", "section", "animal", "group", "gene", "position_mm", "in_summaries", "side", "part"),
    *("layer", "line", "subfield", "blade", "channel", "signal_unit"),
    *("along_share", "along_px", "along_um", "mean", "neuropil_mean"),
)
_IN_SIGNAL_UNITS = {
    *("mean", "mean_above_neuropil", "neuropil_mean", "median", "sd", "p10", "p90", "texture_sd")
}


class Written(NamedTuple):
    tables: list[Path]
    notes: list[str]
    faults: list[str]
    """A message for each table that could not be written."""


def profile_rows(measurements: Measurements) -> Iterator[Json]:
    for section in measurements.sections:
        for profile in section.stored.profiles if section.stored else ():
            row = section.row(profile)
            series = {key: values for key, values in profile.items() if isinstance(values, list)}
            for values in zip(*series.values(), strict=True):
                step, side = dict(zip(series, values, strict=True)), row["pixel_size_um"]
                yield row | step | {"along_um": side and rounded(step["along_px"] * side)}


_TABLES: dict[str, tuple[Sequence[str], Callable[[Measurements], Iterable[Json]]]] = {
    "measurements.csv": (COLUMNS, Measurements.each_row),
    "animals.csv": (ANIMAL_COLUMNS, animal_rows),
    "profiles.csv": (PROFILE_COLUMNS, profile_rows),
}


def check_sheet_is_safe(study: Study, sheet: Path | None) -> None:
    if sheet and sheet.exists():
        for path in (study.folder / name for name in _TABLES):
            if path.exists() and path.samefile(sheet):
                raise InputError(f"{sheet}: measuring writes a table of that name; rename yours")


def write_tables(study: Study, measurements: Measurements) -> Written:
    """A file in a table's place that is not as swarmseg left it is kept, under another name."""
    written = Written([], [], [])
    has_animals = any(section.facts.animal for section in measurements.sections)
    stored = [section.stored for section in measurements.sections if section.stored]
    units = sorted({reading["signal_unit"] for each in stored for reading in each.readings})
    with study.lock:
        with reading_json(study.measuring_file("tables")) as saved:
            digests = dict(saved.get("digests", {}))
        for name, (columns, rows) in _TABLES.items():
            path = study.folder / name
            try:
                is_ours = path.exists() and file_digest(path) == digests.get(name)
                if name == "animals.csv" and not has_animals:
                    if is_ours:
                        path.unlink()
                    continue
                if path.exists() and not is_ours:
                    written.notes.append(set_aside(path))
                _write(path, columns, rows(measurements), units)
                digests[name] = file_digest(path)
                write_json(study.measuring_file("tables"), {"digests": digests})
                written.tables.append(path)
            except OSError as error:
                written.faults.append(
                    f"{name} is not up to date ({error.strerror}). The measurements are safe. "
                    "If a spreadsheet has it open, close that and run again"
                )
    return written


def _write(path: Path, columns: Sequence[str], rows: Iterable[Json], units: list[str]) -> None:
    """Densities and intensities get columns of their own, so that nobody averages the two."""
    places = [
        (column, unit)
        for column in columns
        for unit in (units if column in _IN_SIGNAL_UNITS else [""])
    ]
    write_table(
        path,
        [f"{column}_{unit.lower()}" if unit else column for column, unit in places],
        (
            [row.get(key) if unit in ("", row.get("signal_unit")) else None for key, unit in places]
            for row in rows
        ),
    )
