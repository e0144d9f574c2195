"""The workers of a dask.distributed scheduler."""

import time
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import Any
from uuid import uuid4

from swarmseg.batch.attempts import CRASH, POLL_S, Failure, News, Success, Work, attempt
from swarmseg.errors import InputError
from swarmseg.extras import require
from swarmseg.jobs import drain

CONNECT_TIMEOUT_S = 10.0
_COUNT_EVERY_S = 1.0


class ClusterCrew:
    """Workers may come and go. The scheduler hands the item of one that died to another."""

    def __init__(self, work: Work, address: str) -> None:
        require("distributed", "cluster", "a scheduler")
        from distributed import Client

        self._work, self._address = work, address
        try:
            self._client = Client(address, timeout=CONNECT_TIMEOUT_S, set_as_default=False)
        except (OSError, RuntimeError, ValueError) as error:
            raise InputError(f"no dask scheduler answers at {address} ({error})") from None
        self._in_hand: dict[Any, int] = {}
        self._ended: SimpleQueue[Any] = SimpleQueue()
        self._threads, self._count_at = 0, 0.0

    def size(self) -> int:
        if time.monotonic() >= self._count_at:
            with self._connected():
                self._threads = sum(self._client.nthreads().values())
            self._count_at = time.monotonic() + _COUNT_EVERY_S
        return self._threads

    def submit(self, index: int, item: Any) -> None:
        with self._connected():
            future = self._client.submit(_run, self._work, item, key=f"swarmseg-{uuid4().hex}")
        self._in_hand[future] = index
        future.add_done_callback(self._ended.put)

    def poll(self) -> list[tuple[int, News]]:
        with suppress(Empty):
            future = self._ended.get(timeout=POLL_S)
            if future.status in ("pending", "lost"):  # Its worker died with the result.
                future.cancel()
                return [(self._in_hand.pop(future), CRASH)]
            return [(self._in_hand.pop(future), self._outcome(future))]
        return []

    def close(self) -> None:
        self._client.close()

    def _outcome(self, future: Any) -> Success | Failure:
        from distributed import KilledWorker

        with self._connected():
            if future.status != "error":
                return future.result()
            error = future.exception()
        if isinstance(error, KilledWorker):
            return CRASH
        raise InputError(
            "the cluster cannot run the batch; its scheduler and workers need the same "
            f"version of swarmseg as this computer ({error!r})"
        )

    @contextmanager
    def _connected(self) -> Iterator[None]:
        try:
            if self._client.status != "running":
                raise ConnectionError
            yield
        except OSError, CancelledError:
            raise InputError(
                f"the scheduler at {self._address} is gone; what was finished is kept"
            ) from None


def _run(work: Work, item: Any) -> Success | Failure:
    return drain(attempt(work, item))
