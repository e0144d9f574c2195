"""One attempt at one item, and what a worker has to tell of it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

from swarmseg.errors import InputError
from swarmseg.jobs import Job, Progress

POLL_S = 0.05
COMPILING = "Compiling for this computer. Only the first run has to wait"

type Work = Callable[[Any], Job[Any]]


@dataclass(frozen=True)
class Success:
    result: Any


@dataclass(frozen=True)
class Failure:
    cause: str
    """A plain message."""


CRASH = Failure("it ended the process that worked on it; memory may have run out")

type News = Progress | Success | Failure


class Crew(Protocol):
    """The workers of a batch. Each has one item at a time, so memory stays flat."""

    def size(self) -> int: ...

    def submit(self, index: int, item: Any) -> None: ...

    def poll(self) -> list[tuple[int, News]]:
        """What became of the items in hand. It waits for that no longer than `POLL_S`."""

    def close(self) -> None:
        """Give up what is in hand."""


def attempt(work: Work, item: Any) -> Job[Success | Failure]:
    """An error comes back as words, since not every one would survive pickling."""
    try:
        return Success((yield from work(item)))
    except InputError as error:
        return Failure(str(error))
    except MemoryError:
        return Failure("there is not enough memory for it")
    except Exception as error:
        if is_interrupt(error):
            raise KeyboardInterrupt from None
        return Failure(f"a fault in swarmseg, please report it ({error!r})")


def is_interrupt(error: BaseException | None) -> bool:
    """Ctrl+C during a numba kernel arrives wrapped in SystemErrors."""
    while isinstance(error, SystemError):
        error = error.__cause__
    return isinstance(error, KeyboardInterrupt)
