"""Puts a load on a scheduler, and measures it from outside: at the sink, and in /proc."""

import contextlib
import json
import math
import os
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from support import TOP, now_ms
from support.cluster import family
from support.node import app_token

Figures = dict[str, float]
Meters = dict[str, Callable[[], float]]

APP = "bench"
STOLEN = "CPU stolen by the host (%)"
WARM_UP_MS = 3000
GRACE_MS = 2000  # A run that reaches the sink later than this after the window counts as missed.


@dataclass(frozen=True)
class Work:
    jobs: int
    wire: str = "batched"  # Or "single", or "linked".
    period_ms: int = 1000
    spread: bool = False  # Evenly over the period; otherwise all are due in the same instant.
    executors: int = 2

    @property
    def cron(self) -> str:
        return f"0/{self.period_ms // 1000} * * * * ?"

    def offset_ms(self, index: int) -> int:
        return index * self.period_ms // self.jobs if self.spread else 0


class Scheduler(Protocol):
    urls: list[str]

    @property
    def pids(self) -> list[int]: ...

    @property
    def meters(self) -> Meters:
        """CPU seconds that are spent for it in other processes."""

    def add_jobs(self, work: Work) -> None:
        """Adds those of the work's jobs that it does not have yet."""

    def stop_jobs(self, delivered: Callable[[], int]) -> Figures:
        """Ends the load, and returns any figures that only this scheduler can tell."""


class Sink:
    def __init__(self, scheduler: Scheduler, work: Work, app: str = APP) -> None:
        command = [TOP / "build/bench/bench_sink", work.wire, ",".join(scheduler.urls), app]
        self.process = subprocess.Popen(
            [*command, str(work.executors)],
            env={"BELFRY_APP_TOKEN": app_token(app)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def ask(self, question: str) -> Any:
        assert self.process.stdin and self.process.stdout
        print(question, file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def figures(self, from_ms: int, until_ms: int) -> Figures:
        return dict(self.ask(f"{from_ms} {until_ms}"))

    def total(self) -> int:
        return int(self.figures(0, 0)["total"])

    def close(self) -> None:
        self.process.communicate()


def cpu_seconds(pids: Sequence[int]) -> float:
    """User and system time, with that of children that have ended."""
    ticks = 0
    for pid in pids:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        ticks += sum(map(int, fields[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")


def database_cpu_seconds(server: Any) -> float:
    while True:
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):  # A backend just ended.
            return cpu_seconds(family(server.pid))


def stolen_seconds() -> float:
    """What the host has withheld from this virtual machine, for each core."""
    ticks = int(Path("/proc/stat").read_text().split()[8])
    return ticks / os.sysconf("SC_CLK_TCK") / (os.cpu_count() or 1)


def resident_mb(pid: int) -> float:
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


def sleep_until(time_ms: int) -> None:
    time.sleep(max(0, time_ms - now_ms()) / 1000)


@dataclass
class Window:
    """Whole periods of a load. Each meter is read at both ends, and gives a cost for each run."""

    work: Work
    seconds: int
    scheduler: Scheduler
    sink: Sink
    meters: Meters = field(default_factory=dict)
    each_second: Callable[[int], None] = lambda _: None

    def measure(self) -> Figures:
        step_ms = max(self.work.period_ms, 1000)
        from_ms = (now_ms() + WARM_UP_MS) // step_ms * step_ms + step_ms
        length_ms = max(self.seconds * 1000 // step_ms, 1) * step_ms
        meters: Meters = {
            "CPU a run (µs)": lambda: cpu_seconds(self.scheduler.pids),
            **self.scheduler.meters,
            **self.meters,
            "sink's CPU a run (µs)": lambda: cpu_seconds([self.sink.process.pid]),
        }

        early_ms = 20  # So that both readings come before the runs of their instant.
        sleep_until(from_ms - early_ms)
        before = {name: read() for name, read in meters.items()}
        total_before = self.sink.total()
        stolen_before = stolen_seconds()
        memory_mb = 0.0
        for second in range(length_ms // 1000):
            sleep_until(from_ms + second * 1000 + 100)
            memory_mb = max(memory_mb, *map(resident_mb, self.scheduler.pids))
            self.each_second(second)
        sleep_until(from_ms + length_ms - early_ms)
        spent = {name: read() - before[name] for name, read in meters.items()}
        arrived = self.sink.total() - total_before
        stolen = stolen_seconds() - stolen_before
        sleep_until(from_ms + length_ms + GRACE_MS)

        seen = self.sink.figures(from_ms, from_ms + length_ms)
        due = self.work.jobs * length_ms // self.work.period_ms
        # A scheduler that has fallen behind spends the window on runs that were due before it.
        done = due if seen["delivered"] >= due else arrived
        return {
            "runs a second": done * 1000 / length_ms,
            **{name: cost * 1e6 / max(done, 1) for name, cost in spent.items()},
            "memory (MB)": memory_mb,
            **{
                f"lateness {rank} (ms)": seen[f"{rank}_ms"] if seen["delivered"] else math.inf
                for rank in ("p50", "p99", "max")
            },
            "missed": max(due - seen["delivered"], 0),
            "doubled": seen["doubled"],
            STOLEN: stolen * 1000 / length_ms * 100,
        }


def under_load(rig: Any, scheduler: Scheduler, work: Work, seconds: int) -> Window:
    sink = rig.own(Sink(scheduler, work))
    scheduler.add_jobs(work)
    return Window(work, seconds, scheduler, sink)


def measure_to_the_end(window: Window) -> Figures:
    return window.measure() | window.scheduler.stop_jobs(window.sink.total)
