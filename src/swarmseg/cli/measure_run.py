"""The work of `swarmseg measure`, apart from its options so that `--help` need not import it."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import typer

from swarmseg.cli.options import parameters_from
from swarmseg.cli.terminal import ending_on_errors, progress_bar, say, silence_decoders
from swarmseg.errors import InputError
from swarmseg.jobs import drain
from swarmseg.sections.measuring.parameters import MeasureParameters
from swarmseg.study.folder import Study
from swarmseg.study.measurements.orders import lacking_pixel_size
from swarmseg.study.measurements.running import Measured, measure_job
from swarmseg.study.measurements.settings import Settings, read_settings, save_settings
from swarmseg.study.measurements.sheet import read_sheet
from swarmseg.study.measurements.table import left_out_in_words
from swarmseg.study.measurements.writing import check_sheet_is_safe
from swarmseg.study.reading import reading_job


def run(
    folder: Path,
    typed: dict[str, Any],
    sheet: Path | None,
    *,
    reset: bool,
    workers: int | None,
    scheduler: str | None,
) -> int:
    """Measure with the study's settings and the options that were typed. Return the exit status."""
    silence_decoders()
    study = Study(folder)
    with ending_on_errors(folder):
        entries, _ = drain(reading_job(study))
        saved = Settings() if reset else read_settings(study)
        options = _as_options(saved.parameters)
        _tell_of_earlier_runs(options | {"sheet": saved.sheet}, typed | {"sheet": sheet})
        parameters = parameters_from(MeasureParameters, options | typed)
        settings = replace(saved, parameters=parameters, sheet=sheet or saved.sheet)
        check_sheet_is_safe(study, settings.sheet)
        lacking = lacking_pixel_size(study, entries, read_sheet(settings.sheet, study, entries))
        if "pixel_size" in typed and not lacking:
            say("--pixel-size has no effect: each image has its own. A sheet can overrule those.")
        if lacking and not (parameters.pixel_size or saved.asked_pixel_size) and _is_at_terminal():
            parameters = _with_asked_pixel_size(parameters, lacking)
            settings = replace(settings, parameters=parameters, asked_pixel_size=True)
        save_settings(study, settings)
        job = measure_job(
            folder,
            workers=workers,
            scheduler=scheduler,
            notify=lambda name, cause: say(f"{name}: {cause}", is_error=True),
        )
        with progress_bar(1, shows_time=False, compiles=False) as bar:
            measured = bar.follow(job, 0)
    _tell(measured, study.folder)
    return 1 if measured.failed or measured.faults else 0


def _as_options(parameters: MeasureParameters) -> dict[str, Any]:
    options = parameters.model_dump()
    options |= {f"scales_{name}": value for name, value in options.pop("scales").items()}
    return options | {"channels": parameters.channels and ",".join(parameters.channels)}


def _tell_of_earlier_runs(saved: dict[str, Any], typed: dict[str, Any]) -> None:
    defaults = _as_options(MeasureParameters())
    kept = [
        f"{name.replace('_', ' ')} {value}"
        for name, value in saved.items()
        if value != defaults.get(name) and typed.get(name) is None
    ]
    if kept:
        say(f"From earlier runs: {'; '.join(kept)}. --reset forgets these.")


def _is_at_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def _with_asked_pixel_size(parameters: MeasureParameters, names: list[str]) -> MeasureParameters:
    say(f"No pixel size is known for {_listed(names)}.")
    question = "The side of a pixel in µm, or just Enter for sizes in pixels only"
    while answer := typer.prompt(question, default="", show_default=False).strip():
        try:
            return parameters.changed(pixel_size=answer.replace(",", ".").removesuffix("µm"))
        except InputError as error:
            say(str(error), is_error=True)
    return parameters


def _tell(measured: Measured, folder: Path) -> None:
    for note in measured.notes:
        say(note, is_error=True)
    if measured.without_pixel_size:
        say(
            f"Sizes are in pixels only for {_listed(measured.without_pixel_size)}. Give the side "
            "of a pixel in µm with --pixel-size, or for each image with --sheet."
        )
    if measured.left_out:
        say(f"Sections left out of summaries: {left_out_in_words(measured.left_out)}")
    tables = ", ".join(path.name for path in measured.tables) or "no table"
    say(f"{measured}. Wrote {tables} in {folder}")
    for fault in measured.faults:
        say(f"Error: {fault}", is_error=True)


def _listed(names: list[str]) -> str:
    return names[0] + (f" and {len(names) - 1} more" if names[1:] else "")
