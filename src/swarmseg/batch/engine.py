"""Map a job over items."""

from collections import deque
from collections.abc import Callable, Sequence
from contextlib import closing

import psutil
from loky import cpu_count

from swarmseg.batch.attempts import COMPILING, CRASH, Crew, Failure, Success, attempt
from swarmseg.batch.cluster import ClusterCrew
from swarmseg.batch.local import LocalCrew
from swarmseg.batch.pace import Pace
from swarmseg.errors import InputError
from swarmseg.jobs import Job, Progress


def map_job[Item, Result](
    work: Callable[[Item], Job[Result]],
    items: Sequence[Item],
    receive: Callable[[Item, Result | Failure], object],
    *,
    is_due: Callable[[Item], bool] = lambda item: True,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Job[None]:
    """Run `work` on each item, and hand each outcome to `receive` as soon as it is there.

    A lone item is worked on in this process. Closing the job ends the local workers at once.

    Parameters
    ----------
    work
        Makes an item's job. It, the items and the results must be picklable. It should write
        nothing, since it may be killed or run twice.
    receive
        Called in this thread, once for each item that is due, in no set order. An item whose job
        raises, or whose worker dies twice, gets a `Failure` and the others go on.
    is_due
        Asked in this thread about every item before the work starts, to leave out what is done.
    workers
        The number of local processes. Left out, one for each core that this process may use.
    scheduler
        The address of a dask.distributed scheduler, whose workers are used instead.
    """
    check_workers(workers, scheduler)
    due = []
    for index, item in enumerate(items):
        yield Progress(f"Checking what is done: {index} of {len(items)}", 0.0)
        if is_due(item):
            due.append(item)

    def hand_over(index: int, outcome: Success | Failure) -> None:
        receive(due[index], outcome.result if isinstance(outcome, Success) else outcome)

    if not due:
        return
    crew: Crew
    if scheduler is not None:
        yield Progress(f"Connecting to {scheduler}", 0.0)
        crew = ClusterCrew(work, scheduler)
    elif len(items) > 1:  # Even if just one is due: it may be the one that crashed last time.
        crew = LocalCrew(work, workers or cpu_count())
    else:
        hand_over(0, (yield from attempt(work, due[0])))
        return
    with closing(crew):
        yield from _share_out(crew, due, hand_over)


def workers_for(bytes_each: float) -> int:
    """One for each core, or as many as the free memory holds."""
    return max(1, min(cpu_count(), int(psutil.virtual_memory().available // bytes_each)))


def check_workers(workers: int | None, scheduler: str | None) -> None:
    if workers is not None and workers < 1:
        raise InputError("there must be at least one worker")
    if scheduler is not None and not scheduler.strip():
        raise InputError("the scheduler's address is empty")
    if workers is not None and scheduler is not None:
        raise InputError("give workers or a scheduler, not both: a cluster has its own workers")


def _share_out(
    crew: Crew, items: Sequence[object], hand_over: Callable[[int, Success | Failure], None]
) -> Job[None]:
    waiting, total = deque(range(len(items))), len(items)
    in_hand: dict[int, Progress] = {}
    crashed: set[int] = set()
    pace, finished = Pace(total), 0
    while finished < total:
        outcomes = []
        for index, news in crew.poll():
            if isinstance(news, Progress):
                in_hand[index] = news
                continue
            del in_hand[index]
            if news == CRASH and index not in crashed:
                # The item may be innocent: its neighbours can have taken the memory.
                crashed.add(index)
                waiting.append(index)
            else:
                outcomes.append((index, news))
        # Workers get their next items first, so that they do not wait for the disk.
        try:
            while waiting and len(in_hand) < crew.size():
                index = waiting.popleft()
                in_hand[index] = Progress("Starting", 0.0)
                crew.submit(index, items[index])
        finally:
            for outcome in outcomes:
                hand_over(*outcome)
        finished += len(outcomes)

        done = finished + sum(progress.fraction for progress in in_hand.values())
        stage = ", ".join(filter(None, [f"{finished} of {total} done", pace.time_left(done)]))
        if any(progress.stage == COMPILING for progress in in_hand.values()):
            stage = COMPILING
        elif not crew.size():
            stage = "Waiting for the cluster's workers"
        if not done or stage == COMPILING:
            pace.restart(done)
        yield Progress(stage, done / total)
