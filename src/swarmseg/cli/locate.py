"""`swarmseg locate`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from swarmseg.cli.options import parameters_from, with_options_of
from swarmseg.sections.parameters import LocateParameters


@with_options_of(LocateParameters)
def locate(
    inputs: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE_OR_FOLDER",
            readable=False,
            help="JPEG, PNG or TIFF images. Folders are searched with their subfolders.",
        ),
    ],
    out: Annotated[
        Path, typer.Option(metavar="DIR", file_okay=False, help="The folder for the results.")
    ],
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")] = 0,
    **options: Any,
) -> None:
    """Locate the hippocampus in sections of mouse brain.

    Writes a GeoJSON file and an overlay picture for each image, and summary.csv.
    """
    parameters = parameters_from(LocateParameters, options)

    from swarmseg.cli.locate_run import locate_all

    raise typer.Exit(locate_all(inputs, out.expanduser(), parameters, seed))
