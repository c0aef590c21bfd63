"""Plants known faults in the shipped code, one at a time. The simulation must find each.

usage: planted.py BUILD_FOLDER SEEDS [NAME...]
"""

import json
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

TOP = Path(__file__).resolve().parents[2]


class Fault(NamedTuple):
    name: str
    source: str
    right: str
    wrong: str
    verdict: str  # What the simulation must say.


FAULTS = [
    Fault(
        "a clock that was ahead stops all jobs",
        "engine/time/rewind.c",
        "bool rewind_check(Engine *engine, LiveJob *job) {",
        "bool rewind_check(Engine *engine, LiveJob *job) { if (job) return false;",
        "has not run since the faults stopped",
    ),
    Fault(
        "a node without the store renews an executor's lease",
        "roster/lease.c",
        "MAX(lease->heard_ms - lease->shared_ms, 0);",
        "0;",
        "twins:",
    ),
    Fault(
        "a resident run goes on while its node cannot reach the store",
        "model/job/cut_off.c",
        "job->spec->resident ||",
        "",
        "twins:",
    ),
    Fault(
        "a quiet executor counts as draining",
        "roster/member.c",
        "placeable->quiet = member->quiet;",
        "placeable->draining |= member->quiet;",
        "a drain that never was",
    ),
    Fault(
        "backfills run an instant twice",
        "engine/time/backfills.c",
        "if (command->force || ",
        "if (true || ",
        "two backfills have fired the same instant",
    ),
    Fault(
        "a stop leaves a run open on an agent that has left",
        "engine/entry/confirm.c",
        " || !executor_still_suits(run)",
        "",
        "the run is left running",
    ),
    Fault(
        "a refused report is dropped",
        "sdk/core/reporter.c",
        "    take_refusal(reporter, now);",
        "    g_free(g_queue_pop_head(&reporter->parts));",
        "BROKEN",  # Promise 4, or promise 2 if the run is offered again.
    ),
    Fault(
        "a stall of the store counts against a timeout",
        "engine/run/deadlines.c",
        "> HELD_UP_MS",
        "> INT32_MAX",
        "the run times out",
    ),
    Fault(
        "a window outgrows what is on the wire",
        "engine/place/windows.c",
        "bool windows_have_room(const Engine *engine, const LiveExecutor *executor, bool for_call) {",  # noqa: E501
        "bool windows_have_room(const Engine *engine, const LiveExecutor *executor, bool for_call)"
        " { if (!for_call) return executor->window.starts < 1024;",
        "starts in doubt",
    ),
    Fault(
        "mail is delivered twice",
        "cluster/core/mailbox.c",
        "    g_hash_table_add(core->mailbox.taken_in, as_key(mail_key));",
        "",
        "delivers a mail twice",
    ),
    Fault(
        "a batch is not fenced for its partitions",
        "cluster/core/commits.c",
        "    mailbox_fill(core, cycle->batch);",
        "    mailbox_fill(core, cycle->batch); cycle->batch->partitions = 0;",
        "a write is not fenced",
    ),
    Fault(
        "a result is acknowledged before its commit",
        "cluster/core/mailbox.c",
        "        hold(core, results, count, done, data, now_us);",
        "        hold(core, results, count, NULL, NULL, now_us), acknowledge(core, done, data, 1);",
        "BROKEN",  # Promise 4, or promise 2 if the executor has forgotten the run.
    ),
    Fault(
        "a start in doubt is sent again",
        "cluster/core/mailbox.c",
        "        route(core, event, core_wall_ms(core, now_us));",
        "        route(core, event->kind != EVENT_IN_DOUBT ? event : &(Event){ EVENT_UNREACHABLE,"
        " event->run_id, event->serial }, core_wall_ms(core, now_us));",
        "the run starts twice",
    ),
    Fault(
        "a repeat overlooks a key that is not yet committed",
        "engine/entry/triggers.c",
        "batch_key_now(engine->batch, command->holder)",
        "command->holder",
        "has two firings",
    ),
    Fault(
        "a cancel is granted after the start",
        "engine/entry/triggers.c",
        "if (run->run.started_ms)",
        "if (false)",
        "is cancelled, but has run",
    ),
    Fault(
        "a draw takes the firing that is due next",
        "engine/time/delays.c",
        "run->due_ms > delayed->until_ms || ",
        "",
        "fires before its time",
    ),
    Fault(
        "a takeover overlooks delayed firings",
        "engine/entry/engine.c",
        "delays_take_over(engine, takeover);",
        "",
        "is pending for ever",
    ),
    Fault(
        "a draw forgets the delayed firings that it leaves",
        "engine/time/delays.c",
        "delayed->next_ms = MIN(delayed->next_ms, run->due_ms);",
        "",
        "is pending for ever",
    ),
    Fault(
        "a takeover forgets how many items run",
        "engine/run/lifecycle.c",
        "        seats_seize(run);",
        "        ;",
        "against `max_parallel`",
    ),
    Fault(
        "a workflow's retry forgets which items have succeeded",
        "engine/flow/results.c",
        " && !keeps_items)",
        ")",
        "repeats an item that had succeeded",
    ),
]


def build_with(fault: Fault, build: Path, scratch: Path) -> Path:
    """Links the faulty object ahead of the libraries, so that it stands in for the right one."""
    source = TOP / "src" / fault.source
    text = source.read_text()
    if text.count(fault.right) != 1:
        sys.exit(f"{source} no longer has this once, so plant the fault anew: {fault.right}")
    (scratch / "faulty.c").write_text(text.replace(fault.right, fault.wrong))
    commands = json.loads((build / "compile_commands.json").read_text())
    compiler = shlex.split(next(c["command"] for c in commands if Path(c["file"]) == source))
    compiler[compiler.index("-o") :] = ["-w", "-c", "faulty.c"]
    subprocess.run(compiler, cwd=scratch, check=True)
    steps = subprocess.check_output(["ninja", "-t", "commands", "-s", "simulation"], cwd=build)
    program = scratch / "simulation"
    linker = steps.decode().replace(" -o simulation ", f" {scratch}/faulty.o -o {program} ")
    subprocess.run(linker, shell=True, cwd=build, check=True)
    return program


def is_found(fault: Fault, build: Path, seeds: str) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        program = build_with(fault, build, Path(scratch))
        story = subprocess.run([program, "--seeds", seeds], capture_output=True, text=True).stdout
    found = any(fault.verdict in line for line in story.splitlines() if "BROKEN" in line)
    seed = story.split(",")[0].lower()
    print(f"Found, by {seed}: {fault.name}" if found else f"NOT FOUND: {fault.name}\n{story}")
    return found


def main() -> int:
    build, seeds, *names = sys.argv[1:]
    chosen = [fault for fault in FAULTS if all(name in fault.name for name in names)]
    found = [is_found(fault, Path(build).resolve(), seeds) for fault in chosen]
    return 0 if found and all(found) else 1


if __name__ == "__main__":
    sys.exit(main())
