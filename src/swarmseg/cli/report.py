"""`swarmseg report`."""

from pathlib import Path
from typing import Annotated

import typer


def report(
    results: Annotated[Path, typer.Argument(metavar="DIR", help="A results folder.")],
    embed: Annotated[
        bool | None,
        typer.Option(
            "--embed/--link",
            help="Put the overlays into the page, so that it can be mailed, or link to them. "
            "Left out, a small study's are embedded.",
        ),
    ] = None,
) -> None:
    from swarmseg.cli.terminal import ending_on_errors, progress_bar, say
    from swarmseg.study.folder import Study
    from swarmseg.study.report import report_job

    with ending_on_errors(results), progress_bar(1) as bar:
        written = bar.follow(report_job(Study(results), embed=embed), 0)
    for message in written.unreadable:
        say(message, is_error=True)
    say(f"The report is in {written.page}")
    if written.is_self_contained:
        say(
            f"It holds its pictures ({written.page.stat().st_size / 1e6:.1f} MB) and can be mailed."
        )
    else:
        say("It links to the overlays, so keep it in this folder, or use --embed.")
    say(f"The grades are in {written.grades}")
    raise typer.Exit(1 if written.unreadable else 0)
