"""Requests to a server that may be slow or fail, as jobs that can be stopped at any time."""

import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from http import HTTPStatus
from threading import Thread

import requests

from swarmseg.allen.parameters import AllenParameters
from swarmseg.errors import InputError
from swarmseg.jobs import Job, Progress

_TIMEOUTS = 15, 120
"""Seconds, to connect and between two pieces of a reply."""
_TICK = 0.05
_LONGEST_PAUSE = 300
_FAILURES_UNTIL_DOWN = 5
_PASSING = HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS


class ServerDownError(Exception):
    """So many requests in a row have failed that the others are not worth trying."""


class Connection:
    def __init__(self, session: requests.Session, parameters: AllenParameters) -> None:
        self._session, self._parameters = session, parameters
        self._failures_in_a_row = 0

    def get[Reply](
        self, path: str, query: Mapping[str, str], read: Callable[[bytes], Reply]
    ) -> Job[Reply]:
        """`read` raises a `ValueError` for a damaged reply, which is then asked for again.

        What fails for good is an `InputError`.
        """
        if self._failures_in_a_row >= _FAILURES_UNTIL_DOWN:
            raise ServerDownError
        url, pause = f"{self._parameters.server}/{path}", 0.0
        for attempt in range(self._parameters.retries + 1):
            yield from _pausing(min(pause, _LONGEST_PAUSE))
            pause = self._parameters.pause * 2**attempt
            try:
                response = yield from self._request(url, query)
            except requests.RequestException as error:
                cause = f"no whole reply from {self._parameters.server} ({type(error).__name__})"
                continue
            cause = f"the server answered {response.status_code} {response.reason}"
            if response.status_code >= 500 or response.status_code in _PASSING:
                asked = response.headers.get("Retry-After", "")
                pause = max(pause, int(asked) if asked.isdecimal() else 0)
                continue
            if not response.ok:
                raise InputError(cause)
            try:
                reply = read(response.content)
            except ValueError:
                cause = "the server's reply was damaged or cut off"
                continue
            self._failures_in_a_row = 0
            return reply
        self._failures_in_a_row += 1
        raise InputError(cause)

    def _request(self, url: str, query: Mapping[str, str]) -> Job[requests.Response]:
        response: Future[requests.Response] = Future()

        def ask() -> None:
            try:
                response.set_result(self._session.get(url, params=query, timeout=_TIMEOUTS))
            except Exception as error:
                response.set_exception(error)

        # Unlike a pool's thread, a daemon does not hold up Ctrl+C until the request times out.
        Thread(target=ask, daemon=True).start()
        while not wait([response], _TICK).done:
            yield Progress("Waiting for the server", 0)
        return response.result()


def _pausing(seconds: float) -> Job[None]:
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        yield Progress("Waiting to try again", 0)
        time.sleep(_TICK)
