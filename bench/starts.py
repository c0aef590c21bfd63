"""What it costs an agent to start a run: plain, in a sandbox, with an artifact and in an image."""

import random
from statistics import median
from typing import Any

from bench.belfry import PLAIN, Belfry
from bench.measure import APP, Figures
from bench.trial import Columns, Trial, new_rig
from support import parse_ms, wait_until
from support.archives import Shelf, tar
from support.images import Registry, need_sandbox

FILES, FILE_SIZE = 100, 100_000


def time_run(node: Any, job: str) -> tuple[float, float]:
    """Milliseconds from the start's leaving the node: to the program's clock, and to the result."""
    node.trigger(job)

    def ended() -> Any:
        run = node.get("/runs", job=job, limit=1)["items"][0]
        return run if run.get("ended") else None

    run = wait_until(ended, f"a run of {job}")
    assert run["state"] == "succeeded", run
    started_ms = parse_ms(run["started"])
    return int(run["message"]) / 1e6 - started_ms, parse_ms(run["ended"]) - started_ms


def sum_up(times: list[tuple[float, float]]) -> Figures:
    starts = sorted(start for start, _ in times[1:])
    return {
        "first start (ms)": times[0][0],
        "start p50 (ms)": median(starts),
        "start p99 (ms)": starts[len(starts) * 99 // 100],
        "start to result, p50 (ms)": median(whole for _, whole in times[1:]),
    }


def costs(trial: Trial) -> Columns:
    """The first run of each kind fills the cache, and is counted apart."""
    need_sandbox()
    with new_rig() as rig:
        node, registry = Belfry(rig).node, Registry(rig)
        rig.agent(node, APP, *registry.agent_flags, env=PLAIN)
        files = {f"lib/{n}": random.Random(n).randbytes(FILE_SIZE) for n in range(FILES)}
        kinds: dict[str, dict[str, Any]] = {
            "plain": {},
            "sandbox": {"sandbox": {}},
            "artifact": {"artifact": Shelf(rig).put("app.tgz", tar(files))},
            "image": {"image": registry.push("app:1", {})[0]},
        }
        jobs = {
            kind: node.add_job(APP, kind, command=["date", "+%s%N"], **fields)
            for kind, fields in kinds.items()
        }
        turns = [{kind: time_run(node, jobs[kind]) for kind in jobs} for _ in range(trial.size + 1)]
    columns = {kind: sum_up([turn[kind] for turn in turns]) for kind in kinds}
    plain_ms = columns["plain"]["start p50 (ms)"]
    for figures in list(columns.values())[1:]:
        figures["start p50, more than plain (ms)"] = figures["start p50 (ms)"] - plain_ms
    return columns
