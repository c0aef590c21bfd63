"""Belfry as a scheduler to measure: one node on SQLite, or a cluster."""

import time
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from bench.measure import APP, Figures, Meters, Work, database_cpu_seconds
from support import instant, now_ms
from support.cluster import Cluster

# The tests' settings for GLib would slow it down.
PLAIN = {"G_SLICE": None, "G_DEBUG": None}


def work_jobs(work: Work, starts_ms: int = 0) -> Iterator[dict[str, Any]]:
    starts_ms = starts_ms or now_ms() // 1000 * 1000
    for index in range(work.jobs):
        fields = {"name": f"job-{index + 1}", "params": "{{due}}"}
        if work.spread:
            starts = instant(starts_ms + work.offset_ms(index))
            yield fields | {"every": f"{work.period_ms}ms", "starts": starts}
        else:
            yield fields | {"cron": work.cron}


def daily_jobs(count: int) -> Iterator[dict[str, Any]]:
    """None of them is due in the next two hours."""
    hour = time.gmtime().tm_hour
    for index in range(count):
        cron = f"{index % 60} {index // 60 % 60} {(hour + 3 + index // 3600 % 18) % 24} * * ?"
        yield {"name": f"daily-{index}", "cron": cron, "zone": "UTC"}


class Belfry:
    def __init__(
        self,
        rig: Any,
        *flags: str,
        database: str = "",
        nodes: int = 1,
        proxied: bool = False,
        data: Path | None = None,
    ) -> None:
        self.meters: Meters = {}
        if database:
            self.cluster = Cluster(rig, database, nodes, proxied, flags=flags, env=PLAIN)
            server = self.cluster.server
            self.meters["database's CPU a run (µs)"] = lambda: database_cpu_seconds(server)
        self.nodes = self.cluster.nodes if database else [rig.node(*flags, data=data, env=PLAIN)]
        self.node = self.nodes[0]
        self.node.add_app(APP)
        self.urls: list[str] = [node.url for node in self.nodes]
        self.apply_seconds = 0.0
        self.jobs = 0

    @property
    def pids(self) -> list[int]:
        return [node.pid for node in self.nodes if node.running]

    def apply(
        self, jobs: Iterable[dict[str, Any]], app: str = APP, jobs_a_file: int = 50_000
    ) -> None:
        remaining = ({"app": app, "handler": "succeed"} | job for job in jobs)
        while part := list(islice(remaining, jobs_a_file)):
            started = time.monotonic()
            self.node.apply({"jobs": part}, timeout=600)
            self.apply_seconds += time.monotonic() - started

    def add_jobs(self, work: Work, starts_ms: int = 0) -> None:
        self.node.wait_executors(APP, work.executors)
        self.apply(islice(work_jobs(work, starts_ms), self.jobs, None))
        self.jobs = work.jobs

    def count(self, state: str, app: str = APP) -> int:
        hours = self.node.get("/counts", app=app, since="now-1d", step="hour")["items"]
        return sum(hour["states"].get(state, 0) for hour in hours)

    def stop_jobs(self, delivered: Callable[[], int]) -> Figures:
        self.node.api("POST", "/jobs/pause", {"app": APP})
        deadline = time.monotonic() + 20
        while (unstored := delivered() - self.count("succeeded")) and time.monotonic() < deadline:
            time.sleep(0.25)
        return {"results not stored": unstored}
