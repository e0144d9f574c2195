"""`swarmseg locate`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from swarmseg.cli.options import parameters_from, with_options_of
from swarmseg.errors import InputError
from swarmseg.sections.parameters import LocateParameters


@with_options_of(LocateParameters)
def locate(
    context: typer.Context,
    inputs: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE_OR_FOLDER",
            readable=False,
            help="JPEG, PNG, TIFF, OME-Zarr, CZI, ND2 or LIF images, or folders to search.",
        ),
    ],
    out: Annotated[
        Path, typer.Option(metavar="DIR", file_okay=False, help="The folder for the results.")
    ],
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")] = 0,
    workers: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Processes to use. Left out, one for each core."),
    ] = None,
    scheduler: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Run on this dask.distributed scheduler's workers."),
    ] = None,
    replace_reviewed: Annotated[
        bool,
        typer.Option("--replace-reviewed", help="Replace graded and corrected results too."),
    ] = False,
    **options: Any,
) -> None:
    """Writes a GeoJSON file and an overlay picture for each image, and summary.csv.

    Run again, it skips what is done.
    """
    parameters = parameters_from(LocateParameters, options)
    _refuse_the_other_methods_options(context, parameters)

    from swarmseg.batch.engine import check_workers
    from swarmseg.cli.locate_run import follow_batch, tell
    from swarmseg.study.batch import locate_all_job

    try:
        check_workers(workers, scheduler)
    except InputError as error:
        raise typer.BadParameter(str(error)) from None
    job = locate_all_job(
        inputs,
        out,
        parameters,
        seed,
        workers=workers,
        scheduler=scheduler,
        replace_reviewed=replace_reviewed,
        notify=tell,
    )
    raise typer.Exit(follow_batch(job, out.expanduser()))


def _refuse_the_other_methods_options(context: typer.Context, parameters: LocateParameters) -> None:
    if parameters.method == "default":
        prefix, method = "published_", "published"
    elif parameters.atlas:  # The default method's swarm places a user's templates for the paper's.
        return
    else:
        prefix, method = "fit_", "default"
    for name in context.params:
        source = context.get_parameter_source(name)
        if name.startswith(prefix) and source and source.name == "COMMANDLINE":
            hint = f"--{name.replace('_', '-')}"
            raise typer.BadParameter(f"it is an option of --method {method}", param_hint=hint)
