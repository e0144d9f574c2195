"""`swarmseg cluster`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from swarmseg.cli.options import parameters_from, with_options_of
from swarmseg.study.clusters.parameters import ClusterParameters

_LISTED = 10


@with_options_of(ClusterParameters)
def cluster(
    results: Annotated[Path, typer.Argument(metavar="DIR", help="A results folder.")],
    similar_to: Annotated[
        str | None,
        typer.Option(metavar="NAME", help=f"List the {_LISTED} most like this gene or image."),
    ] = None,
    sheet: Annotated[
        Path | None, typer.Option(help="A table of each file's gene. The study remembers it.")
    ] = None,
    workers: Annotated[
        int | None, typer.Option(min=1, help="How many images to measure at once.")
    ] = None,
    **options: Any,
) -> None:
    from swarmseg.cli.terminal import ending_on_errors, progress_bar, say, silence_decoders
    from swarmseg.study.clusters.running import cluster_job

    parameters = parameters_from(ClusterParameters, options)
    silence_decoders()
    with ending_on_errors(results), progress_bar(1, compiles=False) as bar:
        found = bar.follow(cluster_job(results, parameters, sheet=sheet, workers=workers), 0)
    measured = found.measured
    failures = [f"{name}: {cause}" for name, cause in measured.failed.items()] + measured.faults
    incomplete = [f"{name}: left out, with too few subfields" for name in found.incomplete]
    for remark in (*failures, *measured.notes, *incomplete):
        say(remark, is_error=True)
    say(f"{found}.")
    say(f"The clusters and vectors are in {found.table}, and the heat map in {found.heat_map}")
    if similar_to is not None:
        with ending_on_errors(results):
            neighbours = found.similar_to(similar_to)
        say(f"Most similar to {similar_to}:")
        say("distance  cluster  name")
        for name, distance, number in neighbours[:_LISTED]:
            say(f"{distance:8.3f}  {number:7}  {name}")
    raise typer.Exit(1 if failures else 0)
