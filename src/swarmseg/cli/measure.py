"""`swarmseg measure`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from swarmseg.cli.options import parameters_from, with_options_of
from swarmseg.errors import InputError
from swarmseg.sections.measuring.parameters import MeasureParameters


@with_options_of(MeasureParameters)
def measure(
    context: typer.Context,
    results: Annotated[Path, typer.Argument(metavar="DIR", help="A results folder.")],
    sheet: Annotated[
        Path | None,
        typer.Option(
            metavar="CSV",
            help="A table with the column file, and any of section, animal, group, gene, side "
            "and pixel_size_um.",
        ),
    ] = None,
    reset: Annotated[
        bool, typer.Option("--reset", help="Forget the options and the sheet of earlier runs.")
    ] = False,
    workers: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Processes to use. Left out, one for each core."),
    ] = None,
    scheduler: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Run on this dask.distributed scheduler's workers."),
    ] = None,
    **options: Any,
) -> None:
    """Adds the outlines to each GeoJSON, and writes measurements.csv, profiles.csv and animals.csv.

    The study remembers the options. Run again, it redoes only what is stale.
    """
    parameters_from(MeasureParameters, options)
    typed = {
        name: value
        for name, value in options.items()
        if (source := context.get_parameter_source(name)) and source.name != "DEFAULT"
    }

    from swarmseg.batch.engine import check_workers
    from swarmseg.cli.measure_run import run

    try:
        check_workers(workers, scheduler)
    except InputError as error:
        raise typer.BadParameter(str(error)) from None
    raise typer.Exit(run(results, typed, sheet, reset=reset, workers=workers, scheduler=scheduler))
