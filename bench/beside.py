"""The scenarios of guarantee 5: how late one app's jobs are, beside another's trouble."""

import socket
from dataclasses import replace
from typing import Any

from bench.belfry import Belfry, daily_jobs, work_jobs
from bench.measure import (
    GRACE_MS,
    WARM_UP_MS,
    Figures,
    Sink,
    Work,
    measure_to_the_end,
    resident_mb,
    sleep_until,
    under_load,
)
from bench.trial import Columns, Trial, measure, new_rig
from support import instant, now_ms, wait_until


class Bystander:
    """An app with a sink of its own, and one-second jobs that are spread evenly."""

    def __init__(self, rig: Any, belfry: Belfry, jobs: int) -> None:
        self.work = Work(jobs, spread=True)
        app = belfry.node.add_app("bystander")
        self.sink = rig.own(Sink(belfry, self.work, app))
        belfry.node.wait_executors(app, self.work.executors)
        belfry.apply(work_jobs(self.work), app)

    def figures(self, from_ms: int, until_ms: int) -> Figures:
        """Of the instants in between, rounded up to whole seconds."""
        seconds = (until_ms - from_ms) // 1000 + 1
        sleep_until(from_ms + seconds * 1000 + GRACE_MS)
        seen = self.sink.figures(from_ms, from_ms + seconds * 1000)
        return {
            "another app's lateness p99 (ms)": seen["p99_ms"],
            "another app's lateness max (ms)": seen["max_ms"],
            "another app's missed": self.work.jobs * seconds - seen["delivered"],
        }


def silent(trial: Trial) -> Columns:
    """The kernel accepts connections for a listener that never does anything."""
    work = Work(1000, spread=True)
    with new_rig() as rig:
        belfry = Belfry(rig)
        for _ in range(trial.size // 10):
            listeners = [rig.own(socket.create_server(("127.0.0.1", 0))) for _ in range(10)]
            addresses = [f"http://127.0.0.1:{one.getsockname()[1]}/" for one in listeners]
            jobs = ({"name": f"job-{index}", "cron": work.cron} for index in range(50))
            belfry.apply(jobs, belfry.node.add_app(addresses=addresses))
        beside = measure_to_the_end(under_load(rig, belfry, work, trial.seconds))
    return {"alone": measure(Belfry, work, trial.seconds), "beside them": beside}


def apply(trial: Trial) -> Columns:
    with new_rig() as rig:
        belfry = Belfry(rig)
        bystander = Bystander(rig, belfry, jobs=100)
        sleep_until(from_ms := now_ms() + WARM_UP_MS)
        belfry.apply(daily_jobs(trial.size), jobs_a_file=trial.size)
        figures = {"apply (s)": (now_ms() - from_ms) / 1000}
        # The partitions' owner reads the new jobs after the reply.
        figures |= bystander.figures(from_ms, now_ms() + 2000)
        return {"belfry": figures | {"memory (MB)": resident_mb(belfry.node.pid)}}


def overload(trial: Trial) -> Columns:
    """Too many jobs fire for a while. Then all but a thousand of them end."""
    with new_rig() as rig:
        belfry = Belfry(rig)
        bystander = Bystander(rig, belfry, jobs=10)
        window = under_load(rig, belfry, Work(1000), trial.seconds)
        starts_ms = now_ms() + 5000 + trial.size // 10
        ends_ms = starts_ms + (trial.seconds + 4) * 1000
        span = {"starts": instant(starts_ms), "ends": instant(ends_ms)}
        surge = span | {"cron": window.work.cron, "params": "{{due}}"}
        belfry.apply({"name": f"surge-{index}"} | surge for index in range(1000, trial.size))
        sleep_until(starts_ms - 1000)
        before = {"memory (MB)": resident_mb(belfry.node.pid)}
        sleep_until(starts_ms)
        during = replace(window, work=Work(trial.size)).measure()

        def on_time() -> bool:
            seen = window.sink.figures(now_ms() - 2000, now_ms() - 1000)
            return now_ms() > ends_ms + 2000 and seen["delivered"] == 1000 > seen["max_ms"]

        wait_until(on_time, "the node to recover", timeout=300)
        recovery = {"on time again after (s)": (now_ms() - 2000 - ends_ms) / 1000}
        during |= bystander.figures(starts_ms, ends_ms)
        records = {f"recorded as {state}": belfry.count(state) for state in ("skipped", "missed")}
        after = window.measure() | recovery
        return {"before": before, "during": during | records, "after": after}
