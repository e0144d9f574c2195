"""How a study is measured. The command, Python and the dock all go by the same settings."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from swarmseg.sections.measuring.parameters import MeasureParameters
from swarmseg.study.files import reading_json, write_json
from swarmseg.study.folder import Study


@dataclass(frozen=True)
class Settings:
    parameters: MeasureParameters = field(default_factory=MeasureParameters)
    """Its pixel size is the study's, for images that have none of their own."""
    sheet: Path | None = None
    """The table of animals, groups and genes."""
    asked_pixel_size: bool = False
    """Whether the user was asked for the pixel size, whatever they answered."""


def read_settings(study: Study) -> Settings:
    """The defaults, if none were saved. A sheet that moved along with the study is found."""
    with reading_json(study.measuring_file("settings")) as saved:
        if not saved:
            return Settings()
        places = [Path(os.path.normpath(study.folder / place)) for place in saved["sheet"]]
        sheet = next(filter(Path.exists, places), places[-1]) if places else None
        parameters = MeasureParameters.checked(**saved["parameters"])
        return Settings(parameters, sheet, saved["asked_pixel_size"])


def save_settings(study: Study, settings: Settings | None = None, **changes: Any) -> Settings:
    """Save `settings`, or else the present ones, with some fields changed. Return what is saved.

    For example `save_settings(study, parameters=parameters)` or `save_settings(study, sheet=None)`.
    """
    settings = replace(settings or read_settings(study), **changes)
    places = []
    if settings.sheet:
        sheet = Path(settings.sheet).expanduser().absolute()
        if sheet.drive == study.folder.drive:
            places.append(Path(os.path.relpath(sheet, study.folder)).as_posix())
        places.append(str(sheet))
        settings = replace(settings, sheet=sheet)
    content = {
        "parameters": settings.parameters.model_dump(mode="json"),
        "sheet": places,
        "asked_pixel_size": settings.asked_pixel_size,
    }
    write_json(study.measuring_file("settings"), content)
    return settings
