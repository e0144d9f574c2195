"""What a command shows while it runs: progress bars, and lines of plain text above them."""

import logging
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from pathlib import Path

import typer
from rich import progress
from rich.console import Console

from swarmseg.batch.attempts import COMPILING
from swarmseg.batch.attempts import is_interrupt as is_interrupt
from swarmseg.errors import InputError
from swarmseg.jobs import Job


def say(line: str, *, is_error: bool = False) -> None:
    """Print one line as it is, whatever a file's name has put into it."""
    stream = sys.stderr if is_error else sys.stdout
    shown = "".join(letter if letter.isprintable() else "?" for letter in line)
    encoding = stream.encoding or "utf-8"
    print(shown.encode(encoding, "replace").decode(encoding), file=stream, flush=True)


@contextmanager
def ending_on_errors(output: Path) -> Iterator[None]:
    """Bad input, or an output that cannot be written, ends the command with one line."""
    try:
        yield
    except InputError as error:
        say(f"Error: {error}", is_error=True)
        raise typer.Exit(1) from None
    except OSError as error:
        say(f"Error: cannot write {error.filename or output}: {error.strerror}", is_error=True)
        raise typer.Exit(1) from None


def silence_decoders() -> None:
    """A damaged file gets our one line, without its decoder's remarks."""
    for decoder in ("tifffile", "imagecodecs", "czifile", "liffile"):
        logging.getLogger(decoder).setLevel(logging.CRITICAL)


class Bar:
    """The progress of a number of jobs that run one after another."""

    def __init__(self, display: progress.Progress, count: int) -> None:
        self.explain_the_pause = cache(lambda: say(f"{COMPILING}.", is_error=True))
        self._display = display
        self._task = display.add_task("", total=count, position="")
        self._count = count

    def follow[Result](self, job: Job[Result], index: int) -> Result:
        """Run the job with this index, counted from 0, to its end."""
        with closing(job):
            while True:
                try:
                    state = next(job)
                except StopIteration as end:
                    return end.value
                if state.stage == COMPILING:  # In another process.
                    self.explain_the_pause()
                self._display.update(
                    self._task,
                    description=state.stage,
                    completed=index + state.fraction,
                    position=f"{index + 1}/{self._count}" if self._count > 1 else "",
                )


@contextmanager
def progress_bar(count: int, *, shows_time: bool = True, compiles: bool = True) -> Iterator[Bar]:
    """`shows_time` is false for a job that tells its own time left.

    `compiles` is false for one without numba kernels, which is then spared numba's import.
    """
    console = Console(stderr=True, soft_wrap=True)
    display = progress.Progress(
        progress.BarColumn(),
        progress.TextColumn("{task.fields[position]}"),
        *[progress.TimeRemainingColumn()] if shows_time else [],
        progress.TextColumn("{task.description}", markup=False),
        console=console,
        transient=True,
        disable=not console.is_terminal,
        # Lines that are piped elsewhere must not be moved to the terminal.
        redirect_stdout=sys.stdout.isatty(),
    )
    bar = Bar(display, count)
    with display, ExitStack() as stack:
        if compiles:
            from swarmseg.compiling import on_compiling

            stack.enter_context(on_compiling(bar.explain_the_pause))
        yield bar
