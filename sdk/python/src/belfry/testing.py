"""Calls a handler in a unit test, with no node::

outcome = belfry.testing.call(close, params="2027-01-31")
assert (outcome.state, outcome.message) == ("succeeded", "12 invoices")
"""

from __future__ import annotations

import asyncio
import contextlib
import contextvars
import dataclasses
import threading
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from typing import TYPE_CHECKING, Any, TypedDict

from ._errors import ConfigError
from ._executor import Executor
from ._handlers import Handler, Performance
from ._link.messages import Offer, Result, cancel_for, now_ms
from ._logging import capturing_logs
from ._run import Run
from ._state import State

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["Options", "Outcome", "call", "call_async"]


class Options(TypedDict, total=False):
    """The fields of the `Run`, which is by default the first attempt at a job's only shard."""

    id: int
    firing: int
    job: str
    due: datetime
    params: str
    attempt: int
    shard: int
    shard_count: int
    shard_param: str
    properties: Mapping[str, str]
    needs: Mapping[str, str]
    inputs: Mapping[str, str]
    body: str
    #: Its hooks surround the handler, which may then be given by name.
    executor: Executor
    #: Seconds after which the run is killed.
    kill_after: float


@dataclasses.dataclass(frozen=True)
class Outcome:
    """What a node would have heard of the run."""

    state: State
    message: str
    output: str
    progress: list[tuple[int, str]]  #: each percent and message that was set, in order
    outputs: Mapping[str, str]


def call(handler: Callable[[Run], object] | str, **options: Unpack[Options]) -> Outcome:
    """Performs one run, of a plain or an async handler."""
    trial = _Trial(handler, **options)
    with trial.running() as performance:
        if trial.is_async:
            return trial.outcome(asyncio.run(performance.perform_async()))
        return trial.outcome(contextvars.copy_context().run(performance.perform))


async def call_async(handler: Callable[[Run], object] | str, **options: Unpack[Options]) -> Outcome:
    """The same, for a test that has a loop."""
    trial = _Trial(handler, **options)
    with trial.running() as performance:
        if trial.is_async:
            return trial.outcome(await asyncio.create_task(performance.perform_async()))
        return trial.outcome(await asyncio.to_thread(performance.perform))


class _Trial:
    """One run, and a sink for it that has room for everything."""

    def __init__(
        self,
        handler: Callable[[Run], object] | str,
        executor: Executor | None = None,
        kill_after: float | None = None,
        due: datetime | None = None,
        **fields: Any,
    ) -> None:
        executor = executor or Executor()
        if isinstance(handler, str) and handler not in executor._handlers:
            raise ConfigError(f"the executor has no handler '{handler}'")
        added = (one for one in executor._handlers.values() if handler in (one.name, one.function))
        found = next(added, None) or Handler.of("test", handler)  # type: ignore[arg-type]
        self.is_async = found.is_async
        self._kill_after = kill_after
        self._output = bytearray()
        self._progress: list[tuple[int, str]] = []
        due_ms = round(due.timestamp() * 1000) if due else now_ms()
        self._run = Run(Offer(**{"id": 1, "due_ms": due_ms, **fields}), self)
        self._performance = Performance(self._run, found, executor._hooks)

    @contextlib.contextmanager
    def running(self) -> Iterator[Performance]:
        timer = threading.Timer(
            self._kill_after or 0, self._run._signals.cancel, [cancel_for("killed")]
        )
        if self._kill_after is not None:
            timer.start()
        try:
            with capturing_logs():
                yield self._performance
        finally:
            timer.cancel()

    def outcome(self, result: Result) -> Outcome:
        state, output = State(result["state"]), self._output.decode()
        return Outcome(state, result["message"], output, self._progress, result["outputs"])

    def add_output(self, run_id: int, offset: int, text: bytes) -> bool:
        self._output += text
        return True

    add_note = add_output

    def has_room(self) -> bool:
        return True

    def set_progress(self, run_id: int, percent: int, message: str) -> None:
        self._progress.append((percent, message))
