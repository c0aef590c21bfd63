"""Takes over SIGTERM and SIGINT, and gives them back in a child that is forked meanwhile."""

from __future__ import annotations

import contextlib
import os
import signal
import threading
from collections.abc import Callable, Iterator
from typing import Any

_earlier: dict[int, Any] = {}  # the handlers that were replaced, by signal
_forking = threading.local()  # `mask` is that of a thread which is forking


@contextlib.contextmanager
def on_signals(stop: Callable[[], None]) -> Iterator[None]:
    """Does nothing outside the main thread, which alone may set handlers."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    for number in (signal.SIGTERM, signal.SIGINT):
        _earlier[number] = signal.getsignal(number)
        signal.signal(number, lambda *_: stop())
    try:
        yield
    finally:
        _give_back()


def _give_back() -> None:
    for number, handler in _earlier.items():
        signal.signal(number, signal.SIG_DFL if handler is None else handler)
    _earlier.clear()


def _block() -> None:
    """A signal that reached the child before `_give_back` would be lost, so it must wait."""
    _forking.mask = signal.pthread_sigmask(signal.SIG_BLOCK, list(_earlier))


def _unblock() -> None:
    signal.pthread_sigmask(signal.SIG_SETMASK, _forking.mask)


if hasattr(os, "register_at_fork"):  # Windows has no fork.
    os.register_at_fork(after_in_child=_give_back)
    os.register_at_fork(before=_block, after_in_parent=_unblock, after_in_child=_unblock)
