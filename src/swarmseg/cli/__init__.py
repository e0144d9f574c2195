"""The `swarmseg` command. Each subcommand imports what is heavy only when it runs."""

from typing import Annotated

import typer

from swarmseg.cli.allen import allen
from swarmseg.cli.cluster import cluster
from swarmseg.cli.export import export
from swarmseg.cli.grow import grow
from swarmseg.cli.locate import locate
from swarmseg.cli.measure import measure
from swarmseg.cli.nodules import froc, nodules, train_nodules
from swarmseg.cli.relink import relink
from swarmseg.cli.report import report
from swarmseg.cli.tissues import tissues
from swarmseg.cli.train import train

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command(no_args_is_help=True)(locate)
app.command(no_args_is_help=True)(measure)
app.command(no_args_is_help=True)(cluster)
app.command(no_args_is_help=True)(relink)
app.command(no_args_is_help=True)(report)
app.command(no_args_is_help=True)(export)
app.command(no_args_is_help=True)(train)
app.command(no_args_is_help=True)(allen)
app.command(no_args_is_help=True)(grow)
app.command(no_args_is_help=True)(nodules)
app.command(no_args_is_help=True)(froc)
app.command(no_args_is_help=True)(train_nodules)
app.command(no_args_is_help=True)(tissues)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"swarmseg {version('napari-swarmseg')}")
        raise typer.Exit


@app.callback()
def _swarmseg(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Find anatomy with swarms."""


def main() -> None:
    app(prog_name="swarmseg")
