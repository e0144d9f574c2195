"""A long job is a generator that yields snapshots and returns its result.

Progress bars, live overlays, cancelling and tests all use this one mechanism. A job yields at
least every tenth of a second, so that whoever drives it can stop it promptly.
"""

from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Progress:
    """Where a job stands. Subclasses add what there is to watch."""

    stage: str
    fraction: float
    """The share of the job that is done, from 0 to 1."""


type Job[Result] = Generator[Progress, None, Result]


def drain[Result](job: Job[Result]) -> Result:
    """Run a job to its end and return its result."""
    with closing(job):
        while True:
            try:
                next(job)
            except StopIteration as end:
                return end.value


def within[Result](start: float, stop: float, job: Job[Result]) -> Job[Result]:
    """Run a job as the stretch from `start` to `stop` of a larger one."""
    return retold(job, lambda now: replace(now, fraction=start + (stop - start) * now.fraction))


def as_one_stage[Result](stage: str, job: Job[Result]) -> Job[Result]:
    """Run a job with nothing to watch but its progress."""
    return retold(job, lambda now: Progress(stage, now.fraction))


def retold[Result](job: Job[Result], retell: Callable[[Progress], Progress]) -> Job[Result]:
    """Run a job, and yield what `retell` makes of each snapshot."""
    with closing(job):
        while True:
            try:
                progress = next(job)
            except StopIteration as end:
                return end.value
            yield retell(progress)
