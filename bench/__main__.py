"""Measures Belfry, beside its peers if asked. docs/testing.md gives the method."""

import argparse
import json
import resource
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from bench import beside, chart, clustered, console, delayed, peers, report, sdks, single, starts
from bench.belfry import Belfry
from bench.single import highest, steady
from bench.trial import Columns, Start, Trial


class Scenario(NamedTuple):
    run: Callable[[Trial], Columns]
    size: int
    seconds: int
    title: str


# fmt: off
SCENARIOS = {
    "keep-up": Scenario(steady(), 5000, 20, "{size} one-second jobs, XXL-JOB wire"),
    "stock": Scenario(steady(), 10_000, 60, "{size} one-second jobs, batched callbacks"),
    "single": Scenario(steady(wire="single"), 10_000, 60, "{size} jobs, one callback a run"),
    "linked": Scenario(steady(wire="linked"), 10_000, 60, "{size} one-second jobs, linked"),
    "stock-max": Scenario(highest("batched"), 20_000, 10, "the highest rate held, XXL-JOB wire"),
    "linked-max": Scenario(highest("linked"), 60_000, 10, "the highest rate held, linked"),
    "even": Scenario(steady(spread=True), 1000, 30, "{size} runs a second, spread evenly"),
    "stock-burst": Scenario(steady(period_ms=5000), 10_000, 30, "{size} jobs due at once"),
    "linked-burst": Scenario(steady(wire="linked", period_ms=5000), 10_000, 30, "the same, linked"),
    "growth": Scenario(single.growth, 100_000, 30, "up to {size} ten-second jobs"),
    "million": Scenario(single.million, 1_000_000, 30, "{size} daily jobs, none of them due"),
    "history": Scenario(single.history, 20_000_000, 60, "{size} runs kept, retention deleting"),
    "silent": Scenario(beside.silent, 200, 30, "a load beside {size} executors that never answer"),
    "overload": Scenario(beside.overload, 100_000, 20, "{size} runs a second, and the recovery"),
    "apply": Scenario(beside.apply, 100_000, 0, "other jobs, while {size} are applied"),
    "triggers": Scenario(single.triggers, 256, 10, "triggers through the API, {size} at a time"),
    "keyed": Scenario(delayed.keyed, 256, 10, "keyed triggers, {size} at a time"),
    "delayed": Scenario(delayed.waiting, 10_000_000, 20, "{size} wait, and 1,000 a second are due"),
    "soak": Scenario(single.soak, 5000, 1800, "{size} runs a second for a long time"),
    "idle": Scenario(single.idle, 0, 20, "a node and an agent with nothing to do"),
    "starts": Scenario(starts.costs, 200, 0, "{size} starts of each kind on an agent, in turns"),
    "console": Scenario(console.at_scale, 10_000_000, 5, "every page, with {size} runs"),
    "cron": Scenario(single.cron, 0, 0, "cron expressions, beside Quartz"),
    "sdk-java": Scenario(sdks.rate("java"), 20_000, 10, "{size} runs a second, one Java process"),
    "sdk-go": Scenario(sdks.rate("go"), 20_000, 10, "{size} runs a second, one Go process"),
    "sdk-python": Scenario(sdks.rate("python"), 3000, 10, "{size} a second, one Python process"),
    "sdk-shards": Scenario(sdks.shards, 8, 2, "{size} shards on one process of each SDK"),
    "postgres": Scenario(clustered.one_node("postgres"), 5000, 30, "{size} runs a second"),
    "mariadb": Scenario(clustered.one_node("mariadb"), 5000, 30, "{size} runs a second"),
    "scale-out": Scenario(clustered.scale_out, 5000, 30, "{size} runs a second on PostgreSQL"),
    "stock-failover": Scenario(clustered.failover("batched"), 128, 6, "100 ms jobs, 3 nodes"),
    "linked-failover": Scenario(clustered.failover("linked"), 128, 6, "the same, linked"),
    "faults": Scenario(clustered.long_faults, 1_000_000, 5, "{size} runs through many faults"),
}
# fmt: on


def title(scenario: Scenario, size: int) -> str:
    return scenario.title.format(size=f"{size:,}")


def parse_arguments() -> argparse.Namespace:
    lines = [f"  {name:17}{title(one, one.size)}" for name, one in SCENARIOS.items()]
    parser = argparse.ArgumentParser(
        prog="./dev bench",
        description=__doc__,
        epilog="\n".join(["scenarios:", *lines]),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("names", nargs="*", metavar="SCENARIO", default=["keep-up"], help="default: keep-up")
    add("--seconds", type=int, help="how long to measure, in place of the scenario's own time")
    add("--size", type=int, help="in place of the number in the scenario's title")
    add("--repeat", type=int, default=1, help="show the median and the spread of this many")
    add("--json", type=Path, metavar="FILE", help="also add every figure to that file")
    add("--chart", type=Path, metavar="FILE", help="draw stock and stock-max there, as SVG")
    add("--page", type=Path, metavar="FILE", help="put each table at its mark in that Markdown")
    add("--ratch-job", type=Path, metavar="PROGRAM", help="measure it too, in turns with Belfry")
    add("--xxl-job-admin", type=Path, nargs=2, metavar=("JAR", "SCHEMA"), help="likewise")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.names if name not in SCENARIOS]:
        parser.error(f"no scenario is called {unknown[0]}; --help lists them")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    schedulers: dict[str, Start] = {"belfry": Belfry}
    if arguments.ratch_job:
        peers.isolate()
        schedulers["ratch-job"] = lambda rig: peers.RatchJob(rig, arguments.ratch_job.resolve())
    if arguments.xxl_job_admin:
        jar, schema = (path.resolve() for path in arguments.xxl_job_admin)
        schedulers["xxl-job-admin"] = lambda rig: peers.XxlJobAdmin(rig, jar, schema)
    descriptors = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (descriptors, descriptors))

    print(report.hardware())
    has_earlier = arguments.json and arguments.json.exists()
    results = json.loads(arguments.json.read_text()) if has_earlier else {}
    headings = {}
    for name in arguments.names:
        scenario = SCENARIOS[name]
        size, seconds = arguments.size or scenario.size, arguments.seconds or scenario.seconds
        length = f"; {seconds} s" if scenario.seconds else ""
        times = f"; median and range of {arguments.repeat}" if arguments.repeat > 1 else ""
        headings[name] = f"`{name}`: {title(scenario, size)}{length}{times}."
        print(f"\n{headings[name]}\n", flush=True)
        trial = Trial(size, seconds, schedulers)
        results[name] = [scenario.run(trial) for _ in range(arguments.repeat)]
        print(report.table(results[name]), flush=True)
        if arguments.json:
            arguments.json.write_text(json.dumps(results, indent=1))
        if arguments.chart:
            arguments.chart.write_text(chart.svg(results))
        if arguments.page:
            report.fill_page(arguments.page, results, headings)


main()
