"""Save one result into a folder, and load it again."""

import os
from pathlib import Path

from swarmseg.images.section import Section
from swarmseg.sections.results import Localization
from swarmseg.study.folder import Study
from swarmseg.study.geojson import read_geojson
from swarmseg.study.names import plain_name
from swarmseg.study.nesting import refuse_a_part
from swarmseg.study.overlay import overlay_png


def save(
    localization: Localization,
    section: Section,
    folder: str | os.PathLike[str],
    *,
    name: str | None = None,
    replace_reviewed: bool = False,
) -> Path:
    """Write the GeoJSON, the overlay and the rows of summary.csv, and return the GeoJSON's path.

    The files are named after the image, or after `name`, a relative path. They replace an
    earlier result of the same image, but never that of another. If the earlier one was graded or
    corrected, that takes `replace_reviewed`.
    """
    study, source = Study(folder), localization.source
    refuse_a_part(study.folder)
    study.prepare()
    name = name or (source.path.name if source.path else plain_name(source.name))
    overlay = overlay_png(localization, section)
    entries = study.store(localization, overlay, name, replace_reviewed=replace_reviewed)
    study.summarize(entries)
    return study.record(entries[0].name)


def load(path: str | os.PathLike[str]) -> Localization:
    """Read a GeoJSON file that `save` wrote."""
    return read_geojson(Path(path).expanduser())
