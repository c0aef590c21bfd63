"""A store whose clock is 40 days ahead for a moment."""

import pytest

from support import instant, now_ms, parse_ms
from support.cluster import FalseClock
from support.databases import SERVERS

WRONG_SECONDS = 40 * 86400
HOUR_MS = 3600_000


@pytest.fixture(params=["sqlite", *SERVERS])
def node_and_clock(request, rig):
    """The clock that schedules follow is the machine's, or the database's."""
    if request.param == "sqlite":
        node = rig.node(store=None, start=False)
        clock = FalseClock(node, 0)
        return node.start(), clock
    server = rig.own(SERVERS[request.param]())
    clock = FalseClock(server, 0)
    return rig.node(store=server.restart().create_database().url), clock


@pytest.mark.parametrize("put_right", ["while it runs", "while it is down"])
def test_jobs_go_on_by_the_corrected_clock(rig, node_and_clock, put_right):
    node, clock = node_and_clock
    app = node.add_app()
    executor = rig.linked(node, app)
    often = node.add_job(app, every="1s")
    hourly = node.add_job(app, every="1h", starts=instant(now_ms() + HOUR_MS))
    planned = node.job(hourly)["status"]["next"]
    early = node.wait_run(often, "succeeded")

    clock.step_to(WRONG_SECONDS)
    node.wait_run(hourly, "succeeded")
    if put_right == "while it is down":
        node.stop()
        clock.step_to(0)
        node.start()
    else:
        clock.step_to(0)
    node.wait_until(lambda: node.job(hourly)["status"]["next"] == planned, "the true next instant")
    since_ms = now_ms()
    node.wait_until(
        lambda: any(since_ms < run.body["due_ms"] <= now_ms() for run in executor.runs),
        "the job to fire by the right clock",
    )

    assert node.run(early["id"])["state"] == "succeeded"
    for record in node.runs(app=app, state="missed"):
        assert parse_ms(record.get("due_until", record["due"])) <= now_ms()
    instants = [(run.job_id, run.body["due_ms"]) for run in executor.runs]
    assert len(set(instants)) == len(instants)
    node.wait_log("the clock has stepped")
    assert any("the clock stepped back" in line for line in node.get("/overview")["warnings"])
