"""Save a result into a folder, and load it again."""

import io
import os
from pathlib import Path

from swarmseg.atomic import write_atomically
from swarmseg.images.section import Section
from swarmseg.sections.results import Localization
from swarmseg.study.geojson import read_geojson, write_geojson
from swarmseg.study.names import OVERLAY_SUFFIX, RECORD_SUFFIX, free_name, plain_name
from swarmseg.study.overlay import draw_overlay
from swarmseg.study.summary import read_summary, record_failure, record_result


def save(
    localization: Localization,
    section: Section,
    folder: str | os.PathLike[str],
    *,
    name: str | None = None,
) -> Path:
    """Write the GeoJSON, the overlay and the rows of summary.csv, and return the GeoJSON's path.

    The files are named after the image, or after `name`, a relative path. They replace an
    earlier result of the same image, but never that of another.
    """
    folder, source = Path(folder).expanduser(), localization.source
    check_folder(folder)
    name = name or (source.path.name if source.path else plain_name(source.name))
    name = free_name(folder, name, source.path, source.digest)
    picture = io.BytesIO()
    draw_overlay(localization, section).save(picture, "PNG", compress_level=1)
    record = folder / f"{name}{RECORD_SUFFIX}"
    write_geojson(localization, record)
    write_atomically(folder / f"{name}{OVERLAY_SUFFIX}", picture.getvalue())
    record_result(folder, name, localization)
    return record


def save_failure(path: Path, cause: str, folder: Path, *, name: str) -> None:
    """Note in summary.csv that an image gave no result."""
    record_failure(folder, free_name(folder, name, path), cause)


def check_folder(folder: Path) -> None:
    """Make the folder, and refuse it if saving would overwrite someone else's summary.csv."""
    folder.mkdir(parents=True, exist_ok=True)
    read_summary(folder)


def load(path: str | os.PathLike[str]) -> Localization:
    """Read a GeoJSON file that `save` wrote."""
    return read_geojson(Path(path).expanduser())
