"""An executor for the app demo. It declares a job with three shards.

belfry apply examples/demo.yaml
BELFRY_APP_TOKEN=$(belfry app show-token demo) python sdk/python/example.py &
belfry job trigger demo/count-orders --wait
"""

import asyncio
import logging

import belfry

PAGES = 5

logger = logging.getLogger("orders")
executor = belfry.Executor("demo")


@executor.handler("greet")
def greet(run: belfry.Run) -> str:
    return f"Hello, {run.params}"


@executor.job(
    "count-orders",
    cron="0 0 2 * * ?",
    timeout="1m",
    shards={"count": 3, "params": ["north", "south", "west"]},
)
async def count_orders(run: belfry.Run) -> str:
    for page in range(1, PAGES + 1):
        await asyncio.sleep(0.1)
        logger.info("counted page %d of %s", page, run.shard_param)
        run.set_progress(100 * page / PAGES, run.shard_param)
    return f"{run.shard_param}: {PAGES} pages"


if __name__ == "__main__":
    executor.run()
