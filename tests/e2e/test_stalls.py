"""The store stalls, or the node dies, between the decision to start a run and its start."""

import signal
import threading
import time

import pytest

from support import instant, now_ms
from support.by_hand import HandStore
from support.stalls import StallTests

WIRE = 32  # Starts that one stock executor is sent at a time.


class TestSqlite(StallTests):
    @pytest.fixture
    def store(self, rig):
        return HandStore(rig, None, "sqlite")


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
