"""Takes a run through its hooks and its handler, and decides how it ended."""

from __future__ import annotations

import asyncio
import contextlib
import inspect
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ._errors import Cancelled, ConfigError, Fail
from ._link.messages import Result, fit_message, now_ms, result_of
from ._run import CURRENT, Run
from ._state import State

_MAX_CAUSES = 100  # A chain of causes can be a circle.


class Hooks(NamedTuple):
    before: Callable[[Run], object] | None
    after: Callable[[Run, State], object] | None


def is_async(function: object) -> bool:
    return any(map(inspect.iscoroutinefunction, (function, type(function).__call__)))


@dataclass(frozen=True)
class Handler:
    name: str
    function: Callable[[Run], Any]
    is_async: bool
    required: Sequence[str] | None = None  # the properties of a job type

    @classmethod
    def of(
        cls, name: str, function: Callable[[Run], Any], required: Sequence[str] | None = None
    ) -> Handler:
        if not callable(function):
            raise ConfigError(f"handler '{name}' must be a function, not {function!r}")
        if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
            raise ConfigError(f"handler '{name}' is a generator, whose body would never run")
        return cls(name, function, is_async(function), required)


def finished(value: object) -> object:
    """What a plain function returned, unless that is work which nobody would do."""
    if inspect.isawaitable(value):
        if inspect.iscoroutine(value):
            value.close()
        raise TypeError("a plain function returned an awaitable: define it with `async def`")
    return value


def describe(error: BaseException) -> str:
    """The root cause: what the error was raised `from`, and of a group its first."""
    if isinstance(error, Fail):
        return str(error)
    for _ in range(_MAX_CAUSES):
        group = getattr(error, "exceptions", None)
        cause = group[0] if isinstance(group, tuple) and group else error.__cause__
        if not isinstance(cause, BaseException):
            break
        error = cause
    with contextlib.suppress(Exception):
        if text := str(error):
            return f"{type(error).__name__}: {text}"
    return type(error).__name__


class Performance:
    """One run's way through its hooks and its handler. Nothing that they raise gets out."""

    def __init__(self, run: Run, handler: Handler, hooks: Sequence[Hooks]) -> None:
        self._run = run
        self._handler = handler
        self._hooks = hooks
        self._entered = 0  # hooks
        self._started_ms = 0

    def perform(self) -> Result:
        """Call it in a context of its own."""
        try:
            self._begin()
            self._take(finished(self._handler.function(self._run)))
        except BaseException as error:
            return self._end(error)
        return self._end(None)

    async def perform_async(self) -> Result:
        """Await it in a task of its own, which a cancel of the run cancels."""
        signals, task = self._run._signals, asyncio.current_task()
        assert task

        def interrupt() -> None:
            if signals.interrupt:  # The handler has not returned meanwhile.
                signals.is_told = True
                task.cancel()

        signals.interrupt = lambda: _call_soon(task.get_loop(), interrupt)
        try:
            self._begin()
            self._take(await self._handler.function(self._run))
        except BaseException as error:
            return self._end(error)
        return self._end(None)

    def abandon(self) -> Result:
        return result_of(self._run.id, State.LOST, "its event loop ended before the run began")

    def _begin(self) -> None:
        CURRENT.set(self._run)
        self._run.raise_if_cancelled()
        self._started_ms = now_ms()
        for before, _ in self._hooks:
            if before:
                finished(before(self._run))
            self._entered += 1
        for name in self._handler.required or ():
            if name not in self._run.properties:
                raise Fail(f"a job of type '{self._handler.name}' needs the property '{name}'")

    def _take(self, value: object) -> None:
        if value is not None:
            self._run.message = str(value)

    def _end(self, error: BaseException | None) -> Result:
        self._run._signals.interrupt = None
        self._run._outputs.close()
        state, message = self._judge(error)
        for _, after in reversed(self._hooks[: self._entered]):
            try:
                if after:
                    finished(after(self._run, state))
            except BaseException as mishap:
                self._log_trace(mishap)
        self._run._output.end()
        result = result_of(self._run.id, state, fit_message(message), self._started_ms)
        return {**result, "outputs": self._run._outputs.values}

    def _judge(self, error: BaseException | None) -> tuple[State, str]:
        signals = self._run._signals
        why, state, message = signals.why, State.SUCCEEDED, str(self._run.message or "")
        if error is not None:
            state = State.FAILED
            if not (why and isinstance(error, (Cancelled, asyncio.CancelledError))):
                message = describe(error)
                self._log_trace(error)
        # A handler that succeeded without learning of the cancel has done all its work.
        if why and (signals.is_told or state is State.FAILED or why.state is State.TIMED_OUT):
            return why.state, f"{why.reason}: {message}" if message else why.reason
        if state is State.SUCCEEDED and (refusal := self._run._outputs.refusal):
            return State.FAILED, refusal
        return state, message

    def _log_trace(self, error: BaseException) -> None:
        if not isinstance(error, Fail):
            users_frames = error.__traceback__ and error.__traceback__.tb_next
            self._run.write("".join(traceback.format_exception(type(error), error, users_frames)))


def _call_soon(loop: asyncio.AbstractEventLoop, callback: Callable[[], None]) -> None:
    with contextlib.suppress(RuntimeError):  # A loop that was closed has nothing left to cancel.
        loop.call_soon_threadsafe(callback)
