"""`swarmseg train`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from swarmseg.atlas.parameters import TrainParameters
from swarmseg.cli.options import parameters_from, with_options_of


@with_options_of(TrainParameters)
def train(
    inputs: Annotated[
        list[Path],
        typer.Argument(
            metavar="STUDY_OR_FILE",
            help="Studies, whose corrected and Perfect fits are taken, or GeoJSON files of lines.",
        ),
    ],
    out: Annotated[
        Path, typer.Option(metavar="FILE", dir_okay=False, help="The atlas file to write.")
    ],
    leave_out: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A tracing to skip, as a message names it. Repeatable."),
    ] = None,
    **options: Any,
) -> None:
    parameters = parameters_from(TrainParameters, options)

    from swarmseg.cli.terminal import ending_on_errors, progress_bar, say
    from swarmseg.study.training import train_job

    with ending_on_errors(out), progress_bar(1) as bar:
        training = bar.follow(train_job(inputs, out, parameters, leave_out or ()), 0)
    say(f"{training} The atlas is in {out}")
