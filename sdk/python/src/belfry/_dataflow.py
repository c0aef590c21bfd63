from __future__ import annotations

import asyncio
from collections.abc import Callable
from typing import Any

from ._errors import ConfigError
from ._handlers import finished, is_async
from ._run import Run


def dataflow_handler(
    name: str, fetch: Callable[[Run], Any], process: Callable[[Run, Any], Any], streaming: bool
) -> Callable[[Run], Any]:
    if not (callable(fetch) and callable(process)) or is_async(fetch) != is_async(process):
        raise ConfigError(f"dataflow '{name}' needs two functions, both plain or both async")

    def goes_on(run: Run) -> bool:
        return streaming and not run.cancelled and not run.reshard_wanted

    def summary(run: Run, count: int, is_dry: bool) -> str:
        is_resharding = streaming and not is_dry and run.reshard_wanted
        ending = "; stopped for resharding" if is_resharding else ""
        return run.message or f"items processed: {count}{ending}"

    def flow(run: Run) -> str:
        count = 0
        while size := _size(items := finished(fetch(run))):
            finished(process(run, items))
            count += size
            if not goes_on(run):
                break
        return summary(run, count, is_dry=not size)

    async def flow_async(run: Run) -> str:
        count = 0
        while size := _size(items := await fetch(run)):
            await process(run, items)
            count += size
            if not goes_on(run):
                break
            await asyncio.sleep(0)  # Functions that never wait must not starve the loop.
        return summary(run, count, is_dry=not size)

    return flow_async if is_async(fetch) else flow


def _size(items: Any) -> int:
    """By length, since an array or a data frame has no truth value."""
    return 0 if items is None else len(items)
