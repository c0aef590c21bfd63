from __future__ import annotations

import contextlib
import logging
import random
import socket
import ssl
import threading
from collections.abc import Iterator, Sequence
from typing import Any

from .._http import NO_REPLY, Connection, Unsent, decode, describe_error, detail_of

CALL_TIMEOUT = 15.0
NOT_A_NODES = "the reply is not a node's"

log = logging.getLogger("belfry")

_jitter = random.SystemRandom()  # The program may have seeded `random`, or count on its sequence.


class Failure(Exception):
    """A call that got no good reply. `status` is 0 if it got none at all."""

    def __init__(self, node: int, status: int, cause: str, *, unsent: bool = False) -> None:
        super().__init__(cause)
        self.node, self.status, self.unsent = node, status, unsent


def backoff(failures: int) -> float:
    """The pause after so many earlier failures in a row."""
    return min(0.1 * (1 << min(failures, 8)), 2.0) * _jitter.uniform(0.5, 1)


class Nodes:
    """Makes calls to one node until it fails, and then to the next. Warns once of each trouble."""

    def __init__(self, urls: Sequence[str], token: str, tls: ssl.SSLContext | None) -> None:
        self.urls = urls
        self.in_touch = False  # The last poll was answered.
        self.closed = threading.Event()
        self._token, self._tls = token, tls
        self._lock = threading.Lock()
        self._current = 0
        self._idle: list[list[Connection]] = [[] for _ in urls]
        self._busy: set[Connection] = set()
        self._troubles: set[tuple[int, int]] = set()  # not by text, which may differ with each try
        self._is_failing = False

    def post(
        self, name: str, body: bytes, timeout: float = CALL_TIMEOUT
    ) -> tuple[int, dict[str, Any]]:
        """Returns which node was called, and its reply. Raises Failure."""
        node = self._current
        try:
            status, text = self._call(node, f"/link/v1/{name}", body, timeout)
        except socket.timeout:
            raise Failure(node, 0, f"no reply within {timeout:g} s") from None
        except NO_REPLY as error:
            unsent = isinstance(error, Unsent)
            raise Failure(node, 0, describe_error(error), unsent=unsent) from None
        if status != 200:
            cause = ": ".join(filter(None, [f"status {status}", detail_of(text)]))
            raise Failure(node, status, cause + " (check BELFRY_APP_TOKEN)" * (status == 401))
        if (reply := decode(text)) is None:
            raise Failure(node, status, NOT_A_NODES)
        return node, reply

    def _call(self, node: int, path: str, body: bytes, timeout: float) -> tuple[int, bytes]:
        with self._connection(node) as connection:
            if connection.is_open:
                try:
                    return connection.call(path, body, timeout)
                except (ConnectionError, ssl.SSLEOFError):
                    # A kept connection may have gone stale, and the link's calls may be repeated.
                    if self.closed.is_set():
                        raise
            return connection.call(path, body, timeout)

    @contextlib.contextmanager
    def _connection(self, node: int) -> Iterator[Connection]:
        with self._lock:
            if self.closed.is_set():
                raise Unsent("the executor has stopped")
            idle = self._idle[node]
            connection = idle.pop() if idle else Connection(self.urls[node], self._token, self._tls)
            self._busy.add(connection)
        try:
            yield connection
        finally:
            with self._lock:
                self._busy.remove(connection)
                idle.append(connection)
                if self.closed.is_set():
                    connection.close()

    def warn_once(self, failure: Failure, prefix: str = "") -> None:
        with self._lock:
            is_new = (failure.node, failure.status) not in self._troubles
            self._troubles.add((failure.node, failure.status))
        if is_new and not self.closed.is_set():
            log.warning("%s: %s%s; trying again", self.urls[failure.node], prefix, failure)

    def turn_from(self, failure: Failure) -> None:
        """Warns of the failure, and sends later calls to the next node."""
        self.warn_once(failure)
        with self._lock:
            self._is_failing = True
            if failure.node == self._current:
                self._current = (self._current + 1) % len(self.urls)

    def note_recovery(self, node: int) -> None:
        with self._lock:
            if not self._is_failing:
                return
            self._is_failing = False
            self._troubles.clear()
        log.info("%s answers", self.urls[node])

    def close(self) -> None:
        """Ends the calls that are under way, and fails all later ones."""
        with self._lock:
            self.closed.set()
            for connection in self._busy:
                connection.interrupt()
            for idle in self._idle:
                for connection in idle:
                    connection.close()
