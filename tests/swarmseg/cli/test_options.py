import subprocess
import sys
from importlib.metadata import version

import pytest
import typer
from typer.testing import CliRunner

from swarmseg.cli import SUMMARIES, app
from swarmseg.cli.options import parameters_from, with_options_of
from swarmseg.sections.parameters import LocateParameters


def parse(*arguments):
    parser, parsed = typer.Typer(), []

    @parser.command()
    @with_options_of(LocateParameters)
    def command(**options):
        parsed.append(parameters_from(LocateParameters, options))

    assert CliRunner().invoke(parser, arguments, catch_exceptions=False).exit_code == 0
    return parsed[0]


def test_no_options_give_the_defaults():
    assert parse() == LocateParameters()


def test_options_reach_their_parameters():
    assert parse(
        *["--method", "published", "--pixel-size", "1.5", "--region", "1,2,30,40.5"],
        *["--fit-particles", "9", "--published-particles", "11"],
    ) == LocateParameters(
        method="published",
        pixel_size=1.5,
        region=(1, 2, 30, 40.5),
        fit={"particles": 9},
        published={"particles": 11},
    )


@pytest.mark.parametrize(
    ("option", "value"),
    [
        ("plate", "999"),
        ("region", "1,2,3"),
        ("region", "9,9,1,1"),
        ("method", "best"),
        ("seed", "-1"),
    ],
)
def test_a_bad_option_is_named_before_anything_is_written(tmp_path, option, value):
    arguments = ["locate", "a.png", "--out", str(tmp_path / "out"), f"--{option}", value]
    result = CliRunner().invoke(app, arguments)
    assert result.exit_code == 2
    assert option in result.stderr
    assert not (tmp_path / "out").exists()


def test_the_version_is_shown():
    result = CliRunner().invoke(app, ["--version"])
    assert result.stdout == f"swarmseg {version('napari-swarmseg')}\n"


def help_and_imports(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "swarmseg", *arguments, "--help"]
    run = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "typer" in imported
    return run.stdout, imported


def test_help_imports_nothing_heavy():
    shown, imported = help_and_imports("locate")
    assert "expert" in shown
    assert not imported & {"numpy", "numba", "scipy", "PIL", "napari"}


def test_the_list_of_commands_loads_none_of_them():
    shown, imported = help_and_imports()
    assert all(name in shown for name in SUMMARIES)
    assert "pydantic" not in imported


@pytest.mark.parametrize("name", SUMMARIES)
def test_each_listed_command_has_its_help(name):
    shown = " ".join(CliRunner().invoke(app, [name, "-h"]).stdout.split())
    assert f"{name} [OPTIONS]" in shown
    assert SUMMARIES[name] in shown


@pytest.mark.parametrize(
    "options",
    [["--published-particles", "80"], ["--fit-iterations", "9", "--method", "published"]],
)
def test_an_option_of_the_other_method_is_a_usage_error(tmp_path, options):
    result = CliRunner().invoke(app, ["locate", "a.png", "--out", str(tmp_path / "out"), *options])
    assert result.exit_code == 2
    assert options[0] in result.stderr
    assert not (tmp_path / "out").exists()
