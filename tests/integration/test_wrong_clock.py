"""A lone node whose machine's clock is 40 days ahead for a moment."""

import pytest

from support import instant, now_ms, parse_ms
from support.cluster import FalseClock

WRONG_SECONDS = 40 * 86400
HOUR_MS = 3600_000


@pytest.mark.parametrize("put_right", ["while it runs", "while it is down"])
def test_jobs_go_on_by_the_corrected_clock(rig, put_right):
    node = rig.node(store=None, start=False)
    clock = FalseClock(node, 0)
    node.start()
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
    assert "the clock has stepped" in node.log
    assert any("the clock stepped back" in line for line in node.get("/overview")["warnings"])
