"""Time each feature through Python, the command line and its dock, and print a Markdown table.

usage: python -m benchmarks.interfaces DATA [--features locate grow] [--first-runs]

Run it on an idle machine. A time is the median of up to three runs, with the kernels compiled.
Python's is from the file to the result; the command's is its whole process, which also saves; the
dock's is from the click to the result, on an image just opened. Headless is Python on an input
that is open already. Memory is the peak of all processes together, sampled ten times a second.
"""

import argparse
import compileall
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from unittest.mock import patch

import swarmseg
from benchmarks.interfaces import peers, timing
from benchmarks.interfaces.features import FEATURES, Case, Feature
from benchmarks.memory import Offspring
from benchmarks.tissue_peers import peer_fractions

COLUMNS = (
    *("Feature", "Input", "Python (s)", "Command (s)", "Dock (s)", "Dock ÷ headless"),
    *("Longest stall (s)", "Slowest Stop (s)", "Peak MB: Python, command, dock"),
    *("Python ÷ peer", "Command ÷ peer's process"),
)
FIRST_COLUMNS = "Feature", "Input", "Command (s)", "Dock (s)", "Longest stall (s)"


@contextmanager
def fresh_process() -> Iterator[Callable]:
    """Gives a function that calls another one there."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        yield lambda *call: pool.submit(*call).result()


def with_peak(call: Callable, *arguments: object) -> tuple[float, ...]:
    with Offspring() as offspring:
        figures = call(*arguments)
    return *figures, offspring.peak / 1e6


def in_one_process(once: Callable, timed: Callable, feature: Feature, cases: list[Case]) -> list:
    with fresh_process() as call:
        call(once, feature, cases[0])
        return [with_peak(call, timed, feature, case) for case in cases]


def tissue_peer(feature: Feature, case: Case, python: str) -> float:
    """It is given the brain that we find."""
    volume = feature.read(case)
    mask = swarmseg.tissue_fractions(volume).mask
    return peer_fractions(feature.peer, volume, mask, python, feature.scratch)[1]


def rows(feature: Feature, cases: list[Case], peer_python: str | None) -> Iterator[tuple]:
    in_python = in_one_process(timing.api_once, timing.api, feature, cases)
    in_dock = in_one_process(timing.dock_once, timing.dock, feature, cases)
    for case, api, dock in zip(cases, in_python, in_dock, strict=True):
        (python, once_read, python_mb), (docked, stall, stop, once_shown, dock_mb) = api, dock
        headless = once_shown or once_read
        command, command_mb = with_peak(timing.medians, partial(timing.command_once, feature, case))
        ratios = "", ""
        if case.has_peer and feature.peer in peers.PEERS:
            whole, inner = timing.medians(partial(timing.peer_once, feature, case))
            ratios = python / inner, command / whole
        elif case.has_peer and peer_python:
            ratios = python / tissue_peer(feature, case, peer_python), ""
        memory = f"{python_mb:.0f}, {command_mb:.0f}, {dock_mb:.0f}"
        yield case.title, python, command, docked, docked / headless, stall, stop, memory, *ratios


def first_run(feature: Feature, case: Case) -> tuple:
    def with_empty_cache() -> object:
        return patch.dict(os.environ, NUMBA_CACHE_DIR=tempfile.mkdtemp(dir=feature.scratch))

    with with_empty_cache():
        (command,) = timing.command_once(feature, case)
    with with_empty_cache(), fresh_process() as call:
        return case.title, command, *call(timing.dock_once, feature, case)


def print_row(*cells: object) -> None:
    shown = (f"{cell:.2f}" if isinstance(cell, float) else cell for cell in cells)
    print("|", " | ".join(shown), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--features", nargs="+", choices=FEATURES, default=list(FEATURES))
    parser.add_argument("--first-runs", action="store_true", help="with nothing compiled yet")
    parser.add_argument("--peer-python", help="one with antspyx, to time the peer for tissues")
    arguments = parser.parse_args()
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ):
        os.execvp("xvfb-run", ["xvfb-run", "-a", "-s", "-screen 0 1366x768x24", *sys.orig_argv])
    compileall.compile_dir(Path(__file__).parents[2] / "src", quiet=1)  # As an install does.

    (seconds,) = timing.medians(lambda: timing.process("-m", "swarmseg", "--help")[:1])
    print(f"`swarmseg --help` takes {seconds:.2f} s.\n")
    columns = FIRST_COLUMNS if arguments.first_runs else COLUMNS
    print_row(*columns)
    print("|---" * len(columns) + "|")
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.features:
            feature = FEATURES[name](arguments.data.absolute(), Path(scratch))
            cases = feature.cases()
            if arguments.first_runs:
                print_row(name, *first_run(feature, cases[1]))
                continue
            for row in rows(feature, cases, arguments.peer_python):
                print_row(name, *row)
    if not arguments.first_runs:
        named = "; ".join(f"{name}, {FEATURES[name].peer}" for name in arguments.features)
        print(f"\nPeers: {named}.")


if __name__ == "__main__":
    main()
