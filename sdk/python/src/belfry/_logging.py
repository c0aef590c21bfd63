from __future__ import annotations

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from ._run import current_run


class LogHandler(logging.Handler):
    """Copies what is logged during a run to that run's output.

    A running executor keeps one on the root logger, unless one is there already. Add your own to
    choose its level and format, or to a logger that does not propagate.
    """

    def __init__(self, level: int | str = logging.NOTSET) -> None:
        super().__init__(level)
        self.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))

    def handle(self, record: logging.LogRecord) -> bool:
        # The base class would hold one lock for all runs, while one of them waits for room.
        passed = current_run() and self.filter(record)
        if passed:
            self.emit(passed if isinstance(passed, logging.LogRecord) else record)
        return bool(passed)

    def emit(self, record: logging.LogRecord) -> None:
        try:
            if run := current_run():
                run.log(self.format(record))
        except Exception:
            self.handleError(record)


class _Capture:
    """Counts its users, so that executors in one process share one handler."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._added: list[logging.Handler] = []

    @contextmanager
    def __call__(self) -> Iterator[None]:
        root = logging.getLogger()
        with self._lock:
            self._users += 1
            # Once the root has any handler, `logging` no longer prints warnings by itself.
            if not root.handlers and logging.lastResort:
                self._added.append(logging.lastResort)
            if not any(isinstance(handler, LogHandler) for handler in root.handlers):
                self._added.append(LogHandler())
            for handler in self._added:
                root.addHandler(handler)
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                while self._added and not self._users:
                    root.removeHandler(self._added.pop())


capturing_logs = _Capture()
