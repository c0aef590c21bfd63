"""The program of sdk/conformance/CONTRACT.md. With `async=1`, its handlers are async."""

from __future__ import annotations

import asyncio
import contextlib
import logging
import sys
import threading
import time
from datetime import datetime, timedelta
from pathlib import Path

import belfry

settings = dict(argument.split("=", 1) for argument in sys.argv[1:])
executor = belfry.Executor(
    capacity=int(settings.get("capacity", 16)),
    threads=int(settings["threads"]) if "threads" in settings else None,
    cpu=int(settings.get("cpu", 0)),
    grace=int(settings.get("grace", 0)) / 1000,
    data_dir=settings.get("data"),
    ca_file=settings.get("ca"),
    labels={"role": settings["label"]} if "label" in settings else None,
)


def announce(*words: object) -> None:
    sys.stdout.write(" ".join(map(str, [*words, time.time_ns() // 1_000_000])) + "\n")
    sys.stdout.flush()


def veto(run: belfry.Run) -> None:
    if run.params == "veto":
        raise belfry.Fail("vetoed")


def is_released(run: belfry.Run) -> bool:
    return Path("release").exists() or Path(f"release-{run.shard}").exists()


@executor.handler("fail")
def fail(run: belfry.Run) -> None:
    raise belfry.Fail("on purpose")


@executor.handler("deaf")
def deaf(run: belfry.Run) -> None:
    while not is_released(run):
        time.sleep(0.02)


@executor.handler("chatter")
def chatter(run: belfry.Run) -> None:
    def write() -> None:
        for number in range(int(run.params)):
            run.log("行 %d", number)
            run.set_progress(number % 100)

    other = threading.Thread(target=write)
    other.start()
    write()
    other.join()


@executor.handler("describe")
def describe(run: belfry.Run) -> None:
    for key in "id", "firing", "job", "attempt", "params", "shard", "shard_count", "shard_param":
        run.log(f"{key}={getattr(run, key)}")
    run.log(f"due_ms={round(run.due.timestamp() * 1000)}")
    if "first" in run.needs:
        run.log(f"need={run.needs['first']}")
    if "day" in run.inputs:
        run.log(f"input={run.inputs['day']}")
    if run.body:
        run.log(f"body={run.body}")


@executor.handler("emit")
def emit(run: belfry.Run) -> str:
    for line in (run.body or run.params).splitlines():
        name, _, value = line.partition("=")
        with contextlib.suppress(ValueError):
            run.set_output(name, value)
    return "emitted"


@executor.job_type("paint", required=["colour"])
def paint(run: belfry.Run) -> str:
    return run.properties["colour"]


def succeed(run: belfry.Run) -> str:
    return run.params


def sleep(run: belfry.Run) -> None:
    run.sleep(int(run.params) / 1000)


def hold(run: belfry.Run) -> None:
    run.log("holding")
    run.set_progress(40, "holding")
    while not is_released(run):
        run.sleep(0.02)


def throw(run: belfry.Run) -> None:
    raise RuntimeError("wrapper") from ValueError("the root cause")


def log(run: belfry.Run) -> None:
    logging.getLogger("conformance").info("%s", run.params)


def fetch(run: belfry.Run) -> list[int]:
    if run.params == "broken":
        raise belfry.Fail("the fetch is broken")
    return [1, 2, 3]


def process(run: belfry.Run, items: list[int]) -> None:
    run.sleep(0.01)


def add_plain_handlers() -> None:
    for handler in succeed, sleep, hold, throw:
        executor.handler(handler.__name__)(handler)
    executor.handler("logging")(log)
    executor.dataflow("once", fetch, process)
    executor.dataflow("stream", fetch, process, streaming=True)


def add_async_handlers() -> None:
    @executor.handler("succeed")
    async def succeed_async(run: belfry.Run) -> str:
        return run.params

    @executor.handler("sleep")
    async def sleep_async(run: belfry.Run) -> None:
        await asyncio.sleep(int(run.params) / 1000)

    @executor.handler("hold")
    async def hold_async(run: belfry.Run) -> None:
        run.log("holding")
        run.set_progress(40, "holding")
        while not is_released(run):
            await asyncio.sleep(0.02)

    @executor.handler("throw")
    async def throw_async(run: belfry.Run) -> None:
        throw(run)

    @executor.handler("logging")
    async def log_async(run: belfry.Run) -> None:
        await asyncio.to_thread(log, run)

    async def fetch_async(run: belfry.Run) -> list[int]:
        return fetch(run)

    async def process_async(run: belfry.Run, items: list[int]) -> None:
        await asyncio.sleep(0.01)

    executor.dataflow("once", fetch_async, process_async)
    executor.dataflow("stream", fetch_async, process_async, streaming=True)


def act_as_client() -> None:
    client = belfry.Client(
        timeout=int(settings.get("timeout", 30_000)) / 1000,
        repeat_for=int(settings.get("repeat", 15_000)) / 1000,
    )
    if "cancel" in settings:
        client.cancel(settings["cancel"], settings["key"])
        print("cancelled")
        return
    at = datetime.fromisoformat(settings["at"]) if "at" in settings else None
    triggered = client.trigger(
        settings["trigger"],
        params=settings.get("params"),
        inputs={"day": settings["input"]} if "input" in settings else None,
        at=timedelta(milliseconds=int(settings["delay"])) if "delay" in settings else at,
        key=settings.get("key"),
    )
    print("existing" if triggered.existing else "new", triggered.firing)
    if "wait" in settings:
        print(client.wait(triggered.firing).state)


def act_as_executor() -> None:
    if "async" in settings:
        add_async_handlers()
    else:
        add_plain_handlers()
    if "quiet" not in settings:
        executor.add_hooks(
            before=lambda run: announce("start", run.id, run.shard),
            after=lambda run, state: announce("end", run.id, state),
        )
        executor.add_hooks(before=veto)
    for name in settings.keys() & {"keep", "overwrite"}:
        executor.declare(name, handler="succeed", overwrite=name != "keep", cron=settings[name])
    if "unknown" in settings:
        executor.declare("unknown", handler=settings["unknown"])
    executor.run()


if settings.keys() & {"trigger", "cancel"}:
    try:
        act_as_client()
    except belfry.Error as error:
        print("doubt" if error.in_doubt else "error", getattr(error, "status", 0), error)
else:
    act_as_executor()
