"""Runs that find no executor."""

import pytest

from support import now_ms, parse_ms, wait_until


@pytest.mark.parametrize("overlap", ["queue", "allow"])
def test_an_executor_that_comes_late_gets_no_burst_of_stale_runs(node, rig, app, overlap):
    job = node.add_job(app, every="500ms", start_within="2s", overlap=overlap)
    first = node.wait_run(job, "failed")
    wait_until(lambda: now_ms() > parse_ms(first["due"]) + 7000, "firings to pile up")
    waiting = node.wait_run(job, "pending")

    before_ms = now_ms()
    executor = rig.linked(node, app)

    assert executor.wait_run().body["due_ms"] > before_ms - 3000
    assert waiting["waits_for"] == "executor"


def test_an_executor_that_runs_scripts_but_no_commands_is_offered_none(node, rig, app):
    executor = rig.linked(node, app, commands=False)
    job = node.add_job(app, command=["true"], start_within="1s")
    node.trigger(job)

    run = node.wait_run(job)
    assert (run["state"], run.get("reason")) == ("failed", "no-executor")
    assert not executor.runs


def test_a_workflow_that_skips_keeps_no_stale_firings_for_a_late_executor(node, app):
    node.add_job(app, "step", start_within="2s")
    flow = {"app": app, "name": "flow", "every": "1s", "overlap": "skip"}
    node.apply({"workflows": [flow | {"steps": [{"job": "step"}]}]})
    node.wait_until(
        lambda: sum(run["state"] == "failed" for run in node.runs(f"{app}/flow")) >= 2,
        "two firings to fail",
    )
    assert sum(run["state"] in ("pending", "running") for run in node.runs(f"{app}/flow")) <= 1
