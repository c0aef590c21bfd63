"""The store stalls, or the node dies, between the decision to start a run and its start."""

import contextlib
import signal
import sqlite3
import threading
import time

from support import instant, now_ms, parse_ms, stays, wait_until

WIRE = 32  # Starts that one stock executor is sent at a time.


@contextlib.contextmanager
def write_lock(node):
    with contextlib.closing(sqlite3.connect(node.data / "belfry.db", timeout=40)) as holder:
        holder.execute("BEGIN IMMEDIATE")
        yield


def wait_past(time_ms):
    wait_until(lambda: now_ms() > time_ms, "the time to come")


def test_a_timeout_counts_from_the_start_that_a_stall_held_up(rig):
    node = rig.node(store=None)
    app = node.add_app()
    executor = rig.linked(node, app)
    due_ms = now_ms() + 3000
    job = node.add_job(app, handler="hold", at=instant(due_ms), timeout="9s", misfire_after="1m")

    with write_lock(node):
        assert now_ms() < due_ms
        wait_past(due_ms + 10000)
        released_ms = now_ms()
    run = executor.wait_run()
    stays(lambda: not executor.cancels, 6, "no cancel")
    executor.finish(run.id)

    stored = node.wait_run(job)
    assert stored["state"] == "succeeded"
    assert parse_ms(stored["started"]) >= released_ms


def test_misfire_decides_about_a_start_that_a_stall_held_up(rig):
    node = rig.node(store=None)
    app = node.add_app()
    executor = rig.stock(node, app)
    due_ms = now_ms() + 3000
    job = node.add_job(app, at=instant(due_ms), misfire="none", misfire_after="2s")

    with write_lock(node):
        assert now_ms() < due_ms
        wait_past(due_ms + 4000)

    assert node.wait_run(job)["state"] == "missed"
    assert not executor.runs


def test_a_stop_during_a_stall_leaves_no_run_open(rig):
    node = rig.node("--agent", store=None)
    node.wait_executors("local")
    job = node.add_job("local", every="300ms", command=["true"])
    node.wait_run(job)

    with write_lock(node):
        wait_past(now_ms() + 700)
        node.send_signal(signal.SIGTERM)
        wait_past(now_ms() + 1000)
    assert node.wait() == 0
    node.start()

    restarted = instant(now_ms())
    node.wait_until(
        lambda: any(run["due"] > restarted for run in node.runs(job, state="succeeded")),
        "the job to go on",
    )
    assert not node.runs(job, state="lost")


def test_a_crash_leaves_in_doubt_little_more_than_was_on_the_wire(rig):
    node = rig.node()
    app = node.add_app()
    executor = rig.stock(node, app)
    jobs = [{"app": app, "name": f"j{n}", "handler": "succeed"} for n in range(400)]
    node.apply({"jobs": [job | {"at": instant(now_ms() + 5000)} for job in jobs]})
    executor.wait_runs(400, timeout=120)

    def answer_slowly(call):
        if len(executor.calls("run")) >= 400 + WIRE and armed.acquire(blocking=False):
            node.send_signal(signal.SIGKILL)
        time.sleep(0.1)

    armed = threading.Lock()
    executor.script["run"] = answer_slowly
    node.apply({"jobs": [job | {"at": instant(now_ms() + 5000)} for job in jobs]})
    node.wait()
    arrived = {call.json["logId"] for call in executor.calls("run")}
    restarted = instant(now_ms())
    node.start()

    stored_as_sent = [run for run in node.runs(app=app) if run.get("started", "x") < restarted]
    assert len([run for run in stored_as_sent if run["id"] not in arrived]) <= 2 * WIRE
