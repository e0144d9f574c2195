"""`swarmseg allen`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from swarmseg.allen.parameters import AllenParameters
from swarmseg.cli.options import parameters_from, with_options_of


@with_options_of(AllenParameters)
def allen(
    out: Annotated[
        Path, typer.Option(metavar="DIR", file_okay=False, help="The folder for the images.")
    ],
    genes: Annotated[
        list[str] | None, typer.Argument(metavar="GENE", help="Gene symbols, such as Prox1.")
    ] = None,
    table: Annotated[
        Path | None,
        typer.Option(
            "--genes",
            metavar="FILE",
            readable=False,
            help="More genes: one a line, or a table with a column 'gene'.",
        ),
    ] = None,
    **options: Any,
) -> None:
    """Each image keeps its pixel size for locate. Run again, it fetches only what is missing."""
    parameters = parameters_from(AllenParameters, options)
    if not (genes or table):
        raise typer.BadParameter("name a gene, or give --genes FILE")

    from swarmseg.allen.download import download_job
    from swarmseg.allen.sheets import read_genes
    from swarmseg.cli.terminal import ending_on_errors, progress_bar, say

    with ending_on_errors(out), progress_bar(1) as bar:
        wanted = [*(genes or []), *(read_genes(table) if table else [])]
        download = bar.follow(download_job(wanted, out, parameters), 0)
    for problem in download.problems:
        say(problem, is_error=True)
    say(f"{len(download.fetched)} downloaded, {len(download.kept)} there already, in {out}")
    raise typer.Exit(1 if download.problems else 0)
