from __future__ import annotations

import os
import threading
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from datetime import datetime, timedelta, timezone

from ._errors import Cancelled
from ._link.messages import Cancel, Offer, fit_message
from ._output import Output, Sink
from ._outputs import Outputs

_EPOCH = datetime.fromtimestamp(0, timezone.utc)

CURRENT: ContextVar[Run | None] = ContextVar("belfry.run", default=None)

# A forked child has no link, and may find the locks of the run's output held for ever.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: CURRENT.set(None))


def current_run() -> Run | None:
    """The run whose handler is calling. Tasks inherit it, and new threads do not."""
    return CURRENT.get()


class Signals:
    """What the executor has to tell a run that is under way."""

    def __init__(self) -> None:
        self.why: Cancel | None = None
        self.is_told = False  # The handler knows of the cancel, and so may leave work undone.
        self.reshard_wanted = False
        self.interrupt: Callable[[], object] | None = None
        self._woken = threading.Event()

    def cancel(self, why: Cancel) -> None:
        """Only the first counts. For one thread at a time."""
        if self.why is None:
            self.why = why
            self._woken.set()
            if interrupt := self.interrupt:
                interrupt()

    def wait(self, seconds: float) -> None:
        self._woken.wait(min(seconds, threading.TIMEOUT_MAX))


class Run:
    """One attempt at one shard of a firing. Its methods are safe in any thread.

    It is also a file that takes output: ``print("closing", file=run)``.
    """

    def __init__(self, offer: Offer, sink: Sink) -> None:
        """Runs are made by the executor, and by `belfry.testing`."""
        self.id: int = offer.id
        self.firing: int = offer.firing  #: shared by its shards and retries
        self.job: str = offer.job  #: APP/NAME
        self.due: datetime = _EPOCH + timedelta(milliseconds=offer.due_ms)  #: in UTC
        self.params: str = offer.params
        self.attempt: int = offer.attempt  #: from 1
        self.shard: int = offer.shard  #: from 0
        self.shard_count: int = offer.shard_count
        self.shard_param: str = offer.shard_param  #: under `for_each`, its item
        #: The firing's values for the job's `inputs`.
        self.inputs: Mapping[str, str] = offer.inputs
        self.body: str = offer.body  #: what was posted to the job's hook
        #: The job's settings for a job type.
        self.properties: Mapping[str, str] = offer.properties
        #: In a workflow, the result message of each step that this one needs.
        self.needs: Mapping[str, str] = offer.needs
        #: The result message, unless the handler returns another or fails. 16 KiB are kept.
        self.message: str = ""

        self._output = Output(sink, offer.id, offer.output_limit)
        self._outputs = Outputs()
        self._signals = Signals()

    def __repr__(self) -> str:
        return f"<Run {self.id} of {self.job}>"

    def log(self, message: object, *args: object) -> None:
        """Adds a line to the output. With `args`, it is formatted as `logging` does."""
        line = str(message) % args if args else str(message)
        self._output.write(line if line.endswith("\n") else line + "\n")

    def write(self, text: str | bytes) -> int:
        """Adds to the output. It waits while the node is slower than the output."""
        self._output.write(text)
        return len(text)

    def flush(self) -> None:
        """Does nothing, since output is sent as it comes."""

    def set_progress(self, percent: float, message: str = "") -> None:
        """Shows how far the run is, from 0 to 100."""
        self._output.set_progress(int(min(max(percent, 0), 100)), fit_message(message))

    def set_output(self, name: str, value: object) -> None:
        """Sets a value for later steps of a workflow to read. What is not a `str` becomes JSON.

        A name has up to 64 ASCII letters, digits, ``_`` and ``-``. A run has up to 64 outputs, of
        256 KiB in all. One that breaks a rule raises `ValueError`, and fails the run even if that
        is caught.
        """
        self._outputs.set(name, value)

    @property
    def cancelled(self) -> bool:
        """Whether the handler should return now.

        The run was killed or timed out, or the executor is cut off or stopping. Once a handler has
        been told so, its run cannot count as succeeded.
        """
        if self._signals.why is None:
            return False
        self._signals.is_told = True
        return True

    def raise_if_cancelled(self) -> None:
        """Raises `Cancelled` if the handler should return now."""
        if why := self._signals.why:
            self._signals.is_told = True
            raise Cancelled(*why)

    def sleep(self, seconds: float) -> None:
        """Like `time.sleep`, but a cancel ends it with `Cancelled`. For plain handlers."""
        self._signals.wait(seconds)
        self.raise_if_cancelled()

    @property
    def reshard_wanted(self) -> bool:
        """Whether the job's shards are to be spread anew, which waits for this run to end."""
        return self._signals.reshard_wanted
