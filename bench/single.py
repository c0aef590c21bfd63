"""The scenarios of one node on SQLite."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from statistics import mean
from typing import Any

from bench.belfry import PLAIN, Belfry, daily_jobs
from bench.measure import (
    APP,
    GRACE_MS,
    Figures,
    Sink,
    Work,
    cpu_seconds,
    measure_to_the_end,
    resident_mb,
    under_load,
)
from bench.trial import Columns, Start, Trial, filled_store, measure, new_rig
from support import TOP, need, wait_until
from support.node import ADMIN_TOKEN

RATE_STEP = 1.12


def steady(**shape: Any) -> Callable[[Trial], Columns]:
    def run(trial: Trial) -> Columns:
        work = Work(trial.size, **shape)
        return {
            name: measure(start, work, trial.seconds) for name, start in trial.able(work).items()
        }

    return run


def is_held(figures: Figures) -> bool:
    return figures["missed"] + figures["doubled"] == 0 and figures["lateness p99 (ms)"] < 1000


def highest_held(start: Start, work: Work, seconds: int) -> Figures:
    """Adds jobs to a running load until it is no longer held. Gives the last window that was."""
    while work.jobs >= 100:
        best = None
        with new_rig() as rig:
            window = under_load(rig, start(rig), work, seconds)
            while is_held(figures := window.measure()):
                best = figures
                print(f"  {window.work.jobs:,} a second: held", file=sys.stderr)
                window.work = replace(work, jobs=round(int(window.work.jobs * RATE_STEP), -1))
                window.scheduler.add_jobs(window.work)
            print(f"  {window.work.jobs:,} a second: not held", file=sys.stderr)
        if best:
            return best
        work = replace(work, jobs=round(work.jobs * 3 // 4, -1))
    return {"runs a second": 0}


def highest(wire: str) -> Callable[[Trial], Columns]:
    """A repeat starts one step below the rate that its scheduler last held."""
    first_rates: dict[str, int] = {}

    def run(trial: Trial) -> Columns:
        columns = {}
        for name, start in trial.able(Work(0, wire)).items():
            work = Work(first_rates.get(name) or trial.size, wire)
            columns[name] = highest_held(start, work, trial.seconds)
            first_rates[name] = round(int(columns[name]["runs a second"] / RATE_STEP), -1)
        return columns

    return run


def growth(trial: Trial) -> Columns:
    columns = {}
    for jobs in (trial.size // 100, trial.size // 10, trial.size):
        with new_rig() as rig:
            belfry = Belfry(rig)
            work = Work(jobs, period_ms=10_000, spread=True)
            figures = measure_to_the_end(under_load(rig, belfry, work, trial.seconds))
            columns[f"{jobs:,} jobs"] = figures | {"apply (s)": belfry.apply_seconds}
    return columns


def at_rest(pid: int, seconds: int) -> Figures:
    before = cpu_seconds([pid])
    time.sleep(seconds)
    return {
        "CPU (%)": (cpu_seconds([pid]) - before) * 100 / seconds,
        "memory (MB)": resident_mb(pid),
    }


def idle(trial: Trial) -> Columns:
    with new_rig() as rig:
        node = Belfry(rig).node
        agent = rig.agent(node, APP, env=PLAIN)
        return {
            name: at_rest(process.pid, trial.seconds // 2)
            for name, process in (("node", node), ("agent", agent))
        }


def million(trial: Trial) -> Columns:
    with new_rig() as rig:
        belfry = Belfry(rig)
        belfry.apply(daily_jobs(trial.size))
        belfry.node.stop()
        started = time.monotonic()
        belfry.node.start()
        ready_seconds = time.monotonic() - started
        sink = rig.own(Sink(belfry, Work(0)))
        belfry.node.trigger(f"{APP}/daily-{trial.size - 1}")
        wait_until(sink.total, "the first run", timeout=300)
        figures = {
            "apply (s)": belfry.apply_seconds,
            "ready after (s)": ready_seconds,
            "first run after (s)": time.monotonic() - started,
        }
        return {"belfry": figures | at_rest(belfry.node.pid, trial.seconds)}


def page_times(node: Any) -> Figures:
    pages = {
        "newest runs": "/runs",
        "runs of a job": f"/runs?job={APP}/job-1",
        "runs of a rare job": "/runs?job=app-20/job-1000",
        "failed runs": "/runs?state=failed",
        "runs of an app": f"/runs?app={APP}",
        "old runs": "/runs?since=now-15d&until=now-14d",
        "overview": "/overview",
    }

    def milliseconds(path: str) -> float:
        started = time.monotonic()
        node.get(path)
        return (time.monotonic() - started) * 1000

    return {
        f"{name}, worst of 5 (ms)": max(milliseconds(path) for _ in range(5))
        for name, path in pages.items()
    }


def history(trial: Trial) -> Columns:
    """The history starts at its limit, so retention deletes runs as fast as they come."""
    work = Work(min(10_000, trial.size // 10))
    with new_rig() as rig:
        data = filled_store(rig, trial.size, jobs=1000)
        belfry = Belfry(rig, "--keep-runs-max", str(trial.size), data=data)
        window = under_load(rig, belfry, work, trial.seconds)
        figures = window.measure() | page_times(belfry.node)
        size_mb = sum(path.stat().st_size for path in belfry.node.data.rglob("*")) / 1e6
    return {"empty": measure(Belfry, work, trial.seconds), "full": figures | {"data (MB)": size_mb}}


def triggers(trial: Trial) -> Columns:
    """wrk triggers 10,000 jobs in turn. Each of its connections waits for one reply at a time."""
    need("wrk")
    with new_rig() as rig:
        belfry = Belfry(rig)
        sink = rig.own(Sink(belfry, Work(0)))
        belfry.node.wait_executors(APP, 2)
        belfry.apply({"name": f"job-{index}"} for index in range(10_000))
        load = ["-t1", f"-c{trial.size}", f"-d{trial.seconds}s", "-s", TOP / "bench/triggers.lua"]
        cpu_before = cpu_seconds(belfry.pids)
        output = subprocess.check_output(
            ["wrk", *load, belfry.node.url, "--", ADMIN_TOKEN, APP, "10000"], text=True
        )
        cpu = cpu_seconds(belfry.pids) - cpu_before
        seen = json.loads(output.splitlines()[-1])
        accepted = seen["replies"] - seen["refused"]
        time.sleep(GRACE_MS / 1000)
        figures = {
            "triggers a second": accepted / seen["seconds"],
            "CPU a trigger and its run (µs)": cpu * 1e6 / max(accepted, 1),
            "reply p99 (ms)": seen["p99_ms"],
            "refused or unanswered": seen["refused"] + seen["unanswered"],
            "accepted and not run": max(accepted - sink.total(), 0),
        }
        return {"belfry": figures}


def soak(trial: Trial) -> Columns:
    with new_rig() as rig:
        belfry = Belfry(rig, "--keep-runs-max", str(trial.size * trial.seconds // 6))
        node = belfry.node
        samples: list[Figures] = []
        window = under_load(rig, belfry, Work(trial.size), trial.seconds)
        window.each_second = lambda _: samples.append(
            {
                "memory (MB)": resident_mb(node.pid),
                "descriptors": len(os.listdir(f"/proc/{node.pid}/fd")),
                "WAL (MB)": sum(path.stat().st_size for path in node.data.rglob("*-wal")) / 1e6,
                "data (MB)": sum(path.stat().st_size for path in node.data.rglob("*")) / 1e6,
            }
        )
        columns = {"whole": window.measure()}
        for third, name in enumerate(("first third", "second", "last")):
            part = samples[len(samples) * third // 3 : len(samples) * (third + 1) // 3]
            columns[name] = {key: mean(sample[key] for sample in part) for key in part[0]}
        return columns


def cron(trial: Trial) -> Columns:
    need("libquartz2-java", "javac=openjdk-17-jdk-headless")
    quartz = ["java", "-cp", "/usr/share/java/quartz2.jar", TOP / "bench/cron/QuartzNext.java"]
    commands = {"belfry": [TOP / "build/bench/cron/bench_cron"], "quartz": quartz}
    results = {
        name: json.loads(subprocess.check_output([*command, TOP / "tests/data/cron/quartz.tsv"]))
        for name, command in commands.items()
    }
    assert results["belfry"]["sum"] == results["quartz"]["sum"], "their answers differ"
    return {
        name: {"parse (ns)": result["parse_ns"], "next instant (ns)": result["next_ns"]}
        for name, result in results.items()
    }
