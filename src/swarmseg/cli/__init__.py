"""The `swarmseg` command.

A subcommand's module is imported once it is named, and imports what is heavy only when it runs.
"""

import gc
import inspect
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

SUMMARIES = {
    "locate": "Locate the hippocampus in sections of mouse brain.",
    "measure": "Outline and measure the subfields of every fit in a results folder.",
    "cluster": "Group a study's genes by their patterns. What is new or stale is measured first.",
    "relink": "Find a study's images again after they were moved or renamed.",
    "report": "Write a page with a study's grades and overlays, and grades.csv.",
    "export": "Write a study's grades as grades.csv, and each image's lines as ROIs for ImageJ.",
    "train": "Train your own templates, for locate --atlas.",
    "allen": "Download the sections of genes from the Allen Mouse Brain Atlas.",
    "grow": "Segment the object around a point, with a colony of ants.",
    "nodules": "Find lung nodules in chest CTs. For research, not for diagnosis.",
    "froc": "Score found nodules against known ones, by the rules of LUNA16.",
    "train-nodules": "Train on your own annotated scans, for nodules --classifier.",
    "tissues": "Estimate the shares of CSF, grey and white matter in T1-weighted brain scans.",
}
"""Each command is the function of its name. Its help is this line, and then its docstring."""

_HOSTS = {"froc": "nodules", "train-nodules": "nodules"}
"""The commands that have no module of their own name."""


def load_command(name: str) -> Any:
    module = import_module(f"{__name__}.{_HOSTS.get(name, name)}")
    function = getattr(module, name.replace("-", "_"))
    help = f"{SUMMARIES[name]}\n\n{inspect.getdoc(function) or ''}"
    single = typer.Typer(add_completion=False)
    single.command(name, help=help, no_args_is_help=True)(function)
    return typer.main.get_command(single)


class _LazyGroup(TyperGroup):
    def resolve_command(self, ctx: Any, args: list[str]) -> tuple[str | None, Any, list[str]]:
        name, _, rest = super().resolve_command(ctx, args)
        return name, name and load_command(name), rest


app = typer.Typer(
    cls=_LazyGroup,
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _name, _summary in SUMMARIES.items():
    app.command(_name, help=_summary)(lambda: None)  # A stand-in for the list of commands.


def _show_version(asked: bool) -> None:
    if asked:
        from swarmseg.release import package_version

        typer.echo(f"swarmseg {package_version()}")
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
    try:
        app(prog_name="swarmseg")
    finally:
        gc.freeze()  # On its way out, Python would take a quarter second to collect numba.
