"""Keyed triggers, and firings that wait for their time, on SQLite."""

import json
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any

from bench.belfry import Belfry
from bench.measure import (
    APP,
    GRACE_MS,
    Figures,
    Sink,
    Work,
    cpu_seconds,
    resident_mb,
    sleep_until,
)
from bench.trial import Columns, Trial, new_rig
from support import TOP, instant, now_ms
from support.basics import need

JOBS = 50  # Fewer than 64, so that each has a partition, and so its runs' ids, to itself.
NAMES = [f"{APP}/job-{index}" for index in range(JOBS)]
DUE_A_SECOND = 1000


def with_jobs(rig: Any) -> Belfry:
    belfry = Belfry(rig)
    belfry.apply({"name": f"job-{index}", "overlap": "allow"} for index in range(JOBS))
    return belfry


def start_sink(rig: Any, belfry: Belfry) -> Sink:
    sink: Sink = rig.own(Sink(belfry, Work(0, wire="linked")))
    belfry.node.wait_executors(APP, 2)
    return sink


def flood(trial: Trial, at: str) -> Figures:
    with new_rig() as rig:
        belfry = with_jobs(rig)
        sink = start_sink(rig, belfry)
        token = belfry.node.api("POST", "/tokens", {"name": "shop", "jobs": NAMES})["token"]
        load = ["-t1", f"-c{trial.size}", f"-d{trial.seconds}s", "-s", TOP / "bench/keyed.lua"]
        cpu_before = cpu_seconds(belfry.pids)
        output = subprocess.check_output(
            ["wrk", *load, belfry.node.url, "--", token, APP, str(JOBS), at], text=True
        )
        cpu = cpu_seconds(belfry.pids) - cpu_before
        seen = json.loads(output.splitlines()[-1])
        time.sleep(GRACE_MS / 1000)
        with closing(sqlite3.connect(f"file:{belfry.node.data}/belfry.db?mode=ro", uri=True)) as db:
            [delayed] = db.execute("SELECT COUNT(*) FROM delayed_runs").fetchone()
        return {
            "triggers a second": seen["replies"] / seen["seconds"],
            "CPU a trigger (µs)": cpu * 1e6 / max(seen["replies"], 1),
            "reply p99 (ms)": seen["p99_ms"],
            "refused or unanswered": seen["failed"],
            "accepted, but neither run nor waiting": max(
                seen["replies"] - sink.total() - delayed, 0
            ),
        }


def keyed(trial: Trial) -> Columns:
    """wrk sends random keys with a trigger token, and waits for one reply at a time."""
    need("wrk")
    return {"delayed": flood(trial, "+30m"), "run at once": flood(trial, "now")}


def multiply(data: Path, times: int) -> None:
    """Copies each delayed firing with its key, which is far quicker than triggering them all."""
    copies = "WITH RECURSIVE copy(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copy WHERE n < ?)"
    earlier = {name: f"{name} - 64 * n" for name in ("id", "firing")}
    changes = earlier | {"due_ms": "due_ms + n * 10", "name": "name || '-' || n"}
    with closing(sqlite3.connect(data / "belfry.db")) as db:
        db.execute("PRAGMA cache_size = -500000")
        for table in ("delayed_runs", "firing_keys"):
            columns = [row[1] for row in db.execute(f"PRAGMA table_info({table})")]
            values = ", ".join(changes.get(column, column) for column in columns)
            db.execute(f"CREATE TEMP TABLE seed AS SELECT * FROM {table}")
            db.execute(f"{copies} INSERT INTO {table} SELECT {values} FROM copy, seed", [times - 1])
            db.execute("DROP TABLE seed")
            db.commit()


def spread_evenly(belfry: Belfry, from_ms: int, count: int) -> None:
    def trigger(index: int) -> None:
        at = instant(from_ms + index * 1000 // DUE_A_SECOND)
        belfry.node.trigger(NAMES[index % JOBS], at=at, key=f"due-{index}")

    with ThreadPoolExecutor(32) as pool:
        list(pool.map(trigger, range(count)))
    if now_ms() > from_ms:
        raise RuntimeError("the first firings were due before the last was triggered")


def waiting(trial: Trial) -> Columns:
    with new_rig() as rig:
        belfry = with_jobs(rig)
        node = belfry.node
        for job in NAMES:
            node.trigger(job, at="+1d", key="order")
        node.stop()
        multiply(node.data, max(trial.size // JOBS, 2))
        started = time.monotonic()
        node.start()
        ready_seconds = time.monotonic() - started

        sink = start_sink(rig, belfry)
        count = trial.seconds * DUE_A_SECOND
        from_ms = now_ms() + 5000 + count * 2
        spread_evenly(belfry, from_ms, count)
        memory_mb = 0.0
        for second in range(trial.seconds + GRACE_MS // 1000 + 1):
            sleep_until(from_ms + second * 1000)
            memory_mb = max(memory_mb, resident_mb(node.pid))
        seen = sink.figures(from_ms, from_ms + trial.seconds * 1000)
        figures = {
            "ready after (s)": ready_seconds,
            "memory (MB)": memory_mb,
            "data (MB)": (node.data / "belfry.db").stat().st_size / 1e6,
            **{f"lateness {rank} (ms)": seen[f"{rank}_ms"] for rank in ("p50", "p99", "max")},
            "missed": max(count - seen["delivered"], 0),
            "doubled": seen["doubled"],
        }
        return {"belfry": figures}
