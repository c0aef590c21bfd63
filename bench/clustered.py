"""The scenarios of a cluster, with its database on the same cores."""

import itertools
import sys
import time
from collections.abc import Callable
from typing import Any

from bench.belfry import Belfry
from bench.measure import APP, Figures, Sink, Work, cpu_seconds, measure_to_the_end, under_load
from bench.trial import Columns, Trial, new_rig
from support import instant, now_ms, wait_until
from support.checker import violations
from support.cluster import family, frozen
from support.executor import Delivery
from support.proxy import Proxy

Fault = Callable[[Any], None]


def on_database(kind: str, nodes: int, work: Work, seconds: int) -> Figures:
    with new_rig() as rig:
        belfry = Belfry(rig, database=kind, nodes=nodes)
        window = under_load(rig, belfry, work, seconds)
        window.meters = {"each node's CPU a run (µs)": lambda: cpu_seconds(belfry.pids) / nodes}
        return measure_to_the_end(window)


def one_node(kind: str) -> Callable[[Trial], Columns]:
    return lambda trial: {kind: on_database(kind, 1, Work(trial.size), trial.seconds)}


def scale_out(trial: Trial) -> Columns:
    return {
        f"{nodes} node(s)": on_database("postgres", nodes, Work(trial.size), trial.seconds)
        for nodes in (1, 2, 4)
    }


def kill(cluster: Any) -> None:
    cluster.nodes[-1].kill()
    cluster.wait_balanced(cluster.nodes[:-1])


def freeze(cluster: Any) -> None:
    with frozen(cluster.nodes[-1].pid):
        cluster.wait_balanced(cluster.nodes[:-1])
        time.sleep(3)


def stop(cluster: Any) -> None:
    cluster.nodes[-1].stop()
    cluster.wait_balanced(cluster.nodes[:-1])


def stall(cluster: Any) -> None:
    with frozen(*family(cluster.server.pid)):
        time.sleep(1)


def epochs(cluster: Any) -> int:
    return int(cluster.database.sql("SELECT SUM(epoch) FROM partitions")[0][0])


def gap_after(fault: Fault, work: Work, seconds: int) -> Figures:
    with new_rig() as rig:
        belfry = Belfry(rig, database="postgres", nodes=3)
        sink = under_load(rig, belfry, work, seconds).sink
        time.sleep(3)
        from_ms, epochs_before = now_ms() - 1000, epochs(belfry.cluster)
        fault(belfry.cluster)
        time.sleep(seconds)
        seen, last = sink.figures(from_ms, now_ms()), sink.figures(now_ms() - 1000, now_ms())
        resumed = last["delivered"] >= 0.9 * work.jobs * 1000 / work.period_ms
        return {
            # A job that never came back has no gap to show.
            "longest gap (ms)": seen["longest_gap_ms"] if resumed else float("inf"),
            "partitions moved": epochs(belfry.cluster) - epochs_before,
            "doubled": seen["doubled"],
        }


def failover(wire: str) -> Callable[[Trial], Columns]:
    faults = {"killed": kill, "frozen": freeze, "stopped": stop, "database stalls 1 s": stall}
    return lambda trial: {
        name: gap_after(fault, Work(trial.size, wire, 100, spread=True), trial.seconds)
        for name, fault in faults.items()
    }


def restart_database(cluster: Any) -> None:
    cluster.server.crash()
    cluster.server.start()


def cut(cluster: Any) -> None:
    with cluster.links[cluster.nodes[-1]].cut():
        cluster.wait_balanced(cluster.nodes[:-1])


def lose_commit_replies(cluster: Any) -> None:
    link: Proxy = cluster.links[cluster.nodes[-1]]
    commits = itertools.count()
    link.on_commit = lambda: next(commits) % 10 == 0
    time.sleep(3)
    link.on_commit = None


def long_faults(trial: Trial) -> Columns:
    """Faults follow each other until enough runs have come. Then the tests' checker has its say."""
    work = Work(min(4000, trial.size // 50), spread=True)
    faults = [kill, freeze, lose_commit_replies, stop, cut, stall, restart_database]
    with new_rig() as rig:
        belfry = Belfry(rig, database="postgres", nodes=3, proxied=True)
        cluster, sink = belfry.cluster, rig.own(Sink(belfry, work))
        belfry.add_jobs(work, starts_ms := now_ms() // 1000 * 1000 + 10_000)
        count = 0
        for fault in itertools.cycle(faults):
            time.sleep(trial.seconds)
            if (total := sink.total()) >= trial.size:
                break
            print(f"  {total:,} runs; {fault.__name__}", file=sys.stderr)
            fault(cluster)
            cluster.start_all()
            cluster.nodes.insert(0, cluster.nodes.pop())
            count += 1
        until_ms = now_ms()
        time.sleep(2)
        belfry.stop_jobs(sink.total)
        node = belfry.node
        wait_until(lambda: not node.get("/runs", state="pending,running")["items"], "the end", 300)
        runs = node.runs()
        deliveries = [
            Delivery(run_id, job, "", f"{instant(due_ms)} 0 1", 0, {}, at_ms)
            for run_id, job, due_ms, at_ms in sink.ask("runs")
        ]

    schedules = {
        f"{APP}/job-{index + 1}": (starts_ms + work.offset_ms(index), work.period_ms)
        for index in range(work.jobs)
    }
    results = [(seen.id, "succeeded") for seen in deliveries]  # The sink resends until it is heard.
    found = violations(schedules, {}, until_ms, runs, deliveries, results)
    print(*found[:20], sep="\n", file=sys.stderr)
    figures: Figures = {"faults": count, "delivered": len(deliveries), "violations": len(found)}
    for run in runs:
        if run.get("reason") != "paused":  # By stop_jobs, after the load.
            name = " ".join(["instants", run["state"], run.get("reason") or ""]).strip()
            figures[name] = figures.get(name, 0) + run.get("count", 1)
    return {"postgres": figures}
