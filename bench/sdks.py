"""One executor process on each SDK, measured by what the node has stored of its runs."""

import functools
import math
import shlex
import subprocess
from collections.abc import Callable, Iterator
from typing import Any

from bench.belfry import Belfry
from bench.measure import APP, Figures, Work, cpu_seconds, resident_mb, sleep_until
from bench.trial import Columns, Trial, new_rig
from support import TOP, instant, now_ms, parse_ms
from support.node import app_token

LANGUAGES = ("java", "go", "python")
WARM_UP_MS = 8000  # long enough for the JVM to compile what is hot
GRACE_MS = 2000  # A run that has not succeeded this long after the window counts as missed.


@functools.cache
def command(language: str) -> list[str]:
    """Builds the program of sdk/conformance/CONTRACT.md."""
    script = 'source scripts/common.sh && source scripts/sdk-common.sh && sdk_executor "$0"'
    return shlex.split(
        subprocess.check_output(["bash", "-c", script, language], cwd=TOP, text=True)
    )


def start_executor(rig: Any, belfry: Belfry, language: str, *settings: str) -> Any:
    env = {"BELFRY_SERVER": belfry.urls[0], "BELFRY_APP": APP, "BELFRY_APP_TOKEN": app_token(APP)}
    executor = rig.process(language, *command(language), "quiet=1", *settings, env=env)
    executor.wait_until(lambda: belfry.node.executors(APP), "the node to list the executor")
    return executor


def successes(node: Any, from_ms: int, until_ms: int) -> Iterator[tuple[int, int]]:
    """When each run of the window was due, and when it ended."""
    for second_ms in range(from_ms, until_ms, 1000):
        span = {"since": instant(second_ms - 500), "until": instant(second_ms + 500)}
        for run in node.list("/runs", app=APP, state="succeeded", **span):
            yield parse_ms(run["due"]), parse_ms(run["ended"])


def measure_rate(language: str, jobs: int, seconds: int) -> Figures:
    with new_rig() as rig:
        belfry = Belfry(rig)
        executor = start_executor(rig, belfry, language, f"capacity={jobs}", "threads=16")
        belfry.add_jobs(Work(jobs, "linked", executors=1))
        from_ms = (now_ms() + WARM_UP_MS) // 1000 * 1000
        until_ms = from_ms + seconds * 1000
        pids = {"executor": executor.pid, "node": belfry.node.pid}

        early_ms = 20  # So that both readings come before the runs of their instant.
        sleep_until(from_ms - early_ms)
        before = {name: cpu_seconds([pid]) for name, pid in pids.items()}
        sleep_until(until_ms - early_ms)
        spent = {name: cpu_seconds([pid]) - before[name] for name, pid in pids.items()}
        memory_mb = resident_mb(executor.pid)
        sleep_until(until_ms + GRACE_MS)
        executor.stop()
        belfry.node.api("POST", "/jobs/pause", {"app": APP})

        stored = successes(belfry.node, from_ms, until_ms)
        times = sorted(ended - due for due, ended in stored if ended <= until_ms + GRACE_MS)
        return {
            "runs a second": len(times) / seconds,
            **{f"{who}'s CPU a run (µs)": spent[who] * 1e6 / max(len(times), 1) for who in pids},
            "executor's memory (MB)": memory_mb,
            "due to ended, p99 (ms)": times[len(times) * 99 // 100] if times else math.inf,
            "missed": jobs * seconds - len(times),
        }


def rate(language: str) -> Callable[[Trial], Columns]:
    """Empty runs of one-second jobs."""
    return lambda trial: {language: measure_rate(language, trial.size, trial.seconds)}


def measure_shards(language: str, count: int, seconds: int) -> Figures:
    with new_rig() as rig:
        belfry = Belfry(rig)
        start_executor(rig, belfry, language, f"capacity={count}")
        shards = {"count": count}
        job = belfry.node.add_job(APP, handler="sleep", params=str(seconds * 1000), shards=shards)
        triggered_ms = now_ms()
        belfry.node.trigger(job)
        sleep_until(triggered_ms + seconds * 1000)
        runs = belfry.node.wait_runs(job, count, "succeeded")
        ended_ms = max(parse_ms(run["ended"]) for run in runs)
        return {"trigger to last end (ms)": ended_ms - triggered_ms}


def shards(trial: Trial) -> Columns:
    """The first firing that a new process gets."""
    return {language: measure_shards(language, trial.size, trial.seconds) for language in LANGUAGES}
