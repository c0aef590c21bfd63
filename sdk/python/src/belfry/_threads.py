"""The executor's threads. All are daemons, so that a program which never stops it can still end."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Callable
from queue import SimpleQueue

NEVER = math.inf


def spawn(name: str, work: Callable[[], object]) -> threading.Thread:
    thread = threading.Thread(target=work, name=f"belfry-{name}", daemon=True)
    thread.start()
    return thread


class Alarm:
    """Calls `ring` in a thread, at the earliest monotonic time that was set or that it returned."""

    def __init__(self, ring: Callable[[], float]) -> None:
        self._ring = ring
        self._changed = threading.Condition()
        self._at = NEVER
        self._closed = False

    def start(self, name: str) -> None:
        self._thread = spawn(name, self._work)

    def set(self, at: float) -> None:
        with self._changed:
            if at < self._at:
                self._at = at
                self._changed.notify()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()
        self._thread.join()

    def _work(self) -> None:
        while self._wait():
            self.set(self._ring())

    def _wait(self) -> bool:
        with self._changed:
            while not self._closed and (left := self._at - time.monotonic()) > 0:
                self._changed.wait(min(left, threading.TIMEOUT_MAX))
            self._at = NEVER
            return not self._closed


class Pool:
    """Threads that are started as they are needed. The tasks must not raise."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._tasks: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self._threads: list[threading.Thread] = []

    def grow(self, wanted: int) -> None:
        """Raises RuntimeError if the system has no more threads to give."""
        while len(self._threads) < min(wanted, self._limit):
            self._threads.append(spawn("handler", self._work))

    def submit(self, task: Callable[[], None]) -> None:
        self._tasks.put(task)

    def close(self) -> None:
        for _ in self._threads:
            self._tasks.put(None)
        for thread in self._threads:
            thread.join()

    def _work(self) -> None:
        while task := self._tasks.get():
            task()
