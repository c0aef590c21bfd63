"""The event loop of an executor that was given none. No handler can end it."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Iterator

from ._link.nodes import log
from ._threads import spawn


@contextlib.contextmanager
def loop_in_thread() -> Iterator[asyncio.AbstractEventLoop]:
    loop = asyncio.new_event_loop()
    closing: asyncio.Future[None] = loop.create_future()

    def work() -> None:
        asyncio.set_event_loop(loop)
        with contextlib.closing(loop):
            _run_until(loop, closing)
            _run_until(loop, loop.create_task(_wind_up(loop)))

    thread = spawn("asyncio", work)
    try:
        yield loop
    finally:
        loop.call_soon_threadsafe(closing.set_result, None)
        thread.join()


def _run_until(loop: asyncio.AbstractEventLoop, end: asyncio.Future[None]) -> None:
    end.add_done_callback(lambda _: loop.stop())
    while not end.done():
        try:
            loop.run_forever()
        except (SystemExit, KeyboardInterrupt) as error:
            # asyncio lets these two out of any task. Whoever awaits that task gets the error too.
            log.warning("a task raised %s; the event loop goes on", type(error).__name__)


async def _wind_up(loop: asyncio.AbstractEventLoop) -> None:
    """Ends what handlers have left behind, as `asyncio.run` does."""
    tasks = asyncio.all_tasks() - {asyncio.current_task()}
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
    await loop.shutdown_asyncgens()
    await loop.shutdown_default_executor()
