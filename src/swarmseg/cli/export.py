"""`swarmseg export`."""

from pathlib import Path
from typing import Annotated

import typer


def export(
    results: Annotated[Path, typer.Argument(metavar="DIR", help="A results folder.")],
) -> None:
    from swarmseg.cli.terminal import ending_on_errors, progress_bar, say
    from swarmseg.study.exports import export_job
    from swarmseg.study.folder import Study

    with ending_on_errors(results), progress_bar(1) as bar:
        grades, roi_sets, problems = bar.follow(export_job(Study(results)), 0)
    for problem in problems:
        say(problem, is_error=True)
    say(f"The grades are in {grades}")
    say(f"Images with a RoiSet.zip beside their GeoJSON: {len(roi_sets)}")
    raise typer.Exit(1 if problems else 0)
