"""`swarmseg relink`."""

from pathlib import Path
from typing import Annotated

import typer


def relink(
    results: Annotated[Path, typer.Argument(metavar="DIR", help="A results folder.")],
    folders: Annotated[
        list[Path],
        typer.Argument(metavar="FOLDER", help="Where to search, subfolders included."),
    ],
) -> None:
    from swarmseg.cli.terminal import ending_on_errors, progress_bar, say
    from swarmseg.study.folder import Study
    from swarmseg.study.relinking import relink_job

    with ending_on_errors(results), progress_bar(1) as bar:
        relinked, missing = bar.follow(relink_job(Study(results), folders), 0)
    for name, path in relinked.items():
        say(f"{name}: now {path}")
    for name, path in missing.items():
        say(f"{name}: still missing; it was {path}", is_error=True)
    say(f"{len(relinked)} relinked, {len(missing)} still missing.")
    raise typer.Exit(1 if missing else 0)
