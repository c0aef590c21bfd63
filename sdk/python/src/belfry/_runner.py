from __future__ import annotations

import asyncio
import contextvars
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from ._handlers import Handler, Hooks, Performance
from ._link.messages import TIMED_OUT, Cancel, Offer, Profile, Result, Tether, result_of
from ._link.outbox import Outbox
from ._run import Run, Signals
from ._state import State
from ._threads import NEVER, Alarm, Pool

_CPU_ROUNDING = 1e-6
_TIMEOUT_GRAIN = 0.01  # seconds, so that many timeouts share one look at the runs


class _Place(NamedTuple):
    offer: Offer
    signals: Signals
    deadline: float
    in_thread: bool


class Runner:
    """Holds the runs that have a place: plain ones in threads, and async ones on the loop."""

    def __init__(
        self,
        profile: Profile,
        handlers: Mapping[str, Handler],
        hooks: Sequence[Hooks],
        outbox: Outbox,
        threads: int,
        loop: asyncio.AbstractEventLoop | None,
    ) -> None:
        self._profile = profile
        self._handlers = handlers
        self._hooks = hooks
        self._outbox = outbox
        self._pool = Pool(threads)
        self._loop = loop
        self._tasks: set[asyncio.Task[Result]] = set()  # The loop holds them only weakly.
        self._lock = threading.Lock()
        self._places: dict[int, _Place] = {}
        self._cpu = 0.0
        self._memory = self._in_threads = 0
        self._on_idle: Callable[[], object] | None = None
        self._timeouts = Alarm(self._time_out)
        self._timeouts.start("timeouts")

    def start(self, offer: Offer) -> bool:
        handler = self._handlers.get(offer.handler)
        if handler is None:
            lack = f"has no handler '{offer.handler}'" if offer.handler else "runs only handlers"
            return self._fail(offer, lack)
        if handler.is_async and self._loop and self._loop.is_closed():
            return self._fail(offer, "can call no async handler: its event loop is closed")
        run = Run(offer, self._outbox)
        deadline = time.monotonic() + offer.timeout_ms / 1000 if offer.timeout_ms else NEVER
        with self._lock:
            if not self._has_room(offer):
                return False
            try:
                self._launch(Performance(run, handler, self._hooks), handler.is_async)
            except RuntimeError:  # There are no more threads, or the loop has just closed.
                return False
            self._places[offer.id] = _Place(offer, run._signals, deadline, not handler.is_async)
            self._cpu += offer.cpu
            self._memory += offer.memory
        self._timeouts.set(deadline)
        return True

    def _fail(self, offer: Offer, cause: str) -> bool:
        """Takes the offer, so that the run says why it cannot start."""
        message = f"executor '{self._profile.executor}' {cause}"
        self._outbox.add_result(result_of(offer.id, State.FAILED, message))
        return True

    def _has_room(self, offer: Offer) -> bool:
        profile = self._profile
        return (
            len(self._places) < profile.capacity
            and (not profile.cpu or self._cpu + offer.cpu <= profile.cpu + _CPU_ROUNDING)
            and (not profile.memory or self._memory + offer.memory <= profile.memory)
        )

    def _launch(self, performance: Performance, is_async: bool) -> None:
        if is_async:
            assert self._loop
            self._loop.call_soon_threadsafe(self._begin_task, performance)
        else:
            self._pool.grow(self._in_threads + 1)
            self._pool.submit(lambda: self._finish(contextvars.Context().run(performance.perform)))
            self._in_threads += 1

    def _begin_task(self, performance: Performance) -> None:
        def finish(task: asyncio.Task[Result]) -> None:
            self._tasks.remove(task)
            # A loop that shuts down cancels even the tasks that have not begun.
            self._finish(performance.abandon() if task.cancelled() else task.result())

        task = asyncio.create_task(performance.perform_async())
        self._tasks.add(task)
        task.add_done_callback(finish)

    def _finish(self, result: Result) -> None:
        # One lock covers both steps, since the node fills the place as soon as it has the result.
        with self._lock:
            place = self._places.pop(result["id"])
            self._cpu = self._cpu - place.offer.cpu if self._places else 0.0
            self._memory -= place.offer.memory
            self._in_threads -= place.in_thread
            self._outbox.add_result(result)
            if self._on_idle and not self._places:
                self._on_idle()

    def _time_out(self) -> float:
        now, earliest = time.monotonic(), NEVER
        with self._lock:
            for place in self._places.values():
                if place.deadline <= now:
                    place.signals.cancel(TIMED_OUT)
                else:
                    earliest = min(earliest, place.deadline)
        return max(earliest, now + _TIMEOUT_GRAIN)

    def cancel(self, run_id: int, why: Cancel) -> None:
        with self._lock:
            if place := self._places.get(run_id):
                place.signals.cancel(why)

    def cancel_all(self, why: Cancel, tether: Tether | None = None) -> int:
        with self._lock:
            places = self._uncancelled(tether)
            for place in places:
                place.signals.cancel(why)
        return len(places)

    def continuing(self) -> list[int]:
        with self._lock:
            return [place.offer.id for place in self._uncancelled(Tether.NONE)]

    def _uncancelled(self, tether: Tether | None) -> list[_Place]:
        places = self._places.values()
        return [one for one in places if not one.signals.why and tether in (None, one.offer.tether)]

    def reshard(self, run_id: int) -> None:
        with self._lock:
            if place := self._places.get(run_id):
                place.signals.reshard_wanted = True

    def when_idle(self, callback: Callable[[], object]) -> int:
        """Has the callback called once no run is left. Returns how many there are."""
        with self._lock:
            self._on_idle = callback
            if not self._places:
                callback()
            return len(self._places)

    def close(self) -> None:
        self._timeouts.close()
        self._pool.close()
