"""How long a batch has left."""

import time
from collections.abc import Callable

_LEAST_S = 3.0


class Pace:
    def __init__(self, total: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._total, self._clock = total, clock
        self.restart(0)

    def restart(self, done: float) -> None:
        """Forget the time so far: starting and compiling say nothing of what is to come."""
        self._since, self._done_then = self._clock(), done

    def time_left(self, done: float) -> str:
        """For example `about 4 min left`. Empty while it is too early to tell."""
        elapsed, gained = self._clock() - self._since, done - self._done_then
        if elapsed < _LEAST_S or gained < 1:
            return ""
        seconds = (self._total - done) * elapsed / gained
        if seconds <= 55:
            return f"about {5 * max(1, round(seconds / 5))} s left"
        hours, minutes = divmod(round(seconds / 60), 60)
        return f"about {hours} h {minutes} min left" if hours else f"about {minutes} min left"
