"""Resident jobs on real agents."""

from dataclasses import replace

import pytest

from support import wait_until
from support.lives import Lives, together
from support.node import job_path


@pytest.fixture
def lives(rig):
    return rig.own(Lives(rig.new_folder("lives")))


def wait_places(node, job, expected, version=None):
    """Waits until the shards run on these executors, in order."""

    def places():
        runs = sorted(node.runs(job, state="running"), key=lambda run: run["shard"])
        return [run["executor"] for run in runs if version in (None, run["job_version"])]

    wait_until(lambda: places() == expected, lambda: f"shards on {expected}, not {places()}", 60)


def test_shards_move_and_are_replaced_but_never_run_twice(rig, lives):
    node = rig.node()
    app = node.add_app(lost_after="5s")
    first = rig.agent(node, app, name="a")
    job = node.add_job(app, resident=True, script=lives.script(), shards={"count": 2})
    wait_places(node, job, ["a", "a"])
    lives.wait(job, 2)

    second = rig.agent(node, app, name="b")
    wait_places(node, job, ["a", "b"])
    node.kill()
    node.start()
    node.cli("job", "edit", job, "--params", "new")
    wait_places(node, job, ["a", "b"], version=2)
    first.stop()
    wait_places(node, job, ["b", "b"])
    rig.agent(node, app, name="c")
    second.kill()
    wait_places(node, job, ["c", "c"])
    assert "resident" in node.cli("job", "list").stdout

    node.cli("job", "pause", job)
    wait_places(node, job, [])
    assert {run["cause"] for run in node.runs(job)} == {"resident"}
    assert len(lives.all()) >= 5
    assert together(replace(life, firing=0) for life in lives.all()) == []


def test_a_new_secret_waits_for_a_restart_and_a_new_name_replaces_the_run(rig, node, app):
    rig.agent(node, app)
    seen = rig.folder / "seen"
    seen.touch()
    job = {
        "app": app,
        "resident": True,
        "inputs": {"queue": "orders"},
        "env": {"KEY": "{{secret.KEY}}", "QUEUE": "{{inputs.queue}}"},
        "script": {"source": f"echo $BELFRY_RUN_JOB $QUEUE $KEY >>{seen}; exec sleep 600"},
    }
    lines = []

    def expect(line):
        lines.append(line)
        wait_until(lambda: seen.read_text().splitlines() == lines, lambda: seen.read_text())

    node.cli("secret", "set", f"{app}/KEY", stdin="first-value")
    node.apply({"jobs": [job | {"name": "old"}]})
    expect(f"{app}/old orders first-value")
    node.cli("secret", "set", f"{app}/KEY", stdin="second-value")
    node.cli("job", "kill", f"{app}/old")
    expect(f"{app}/old orders second-value")
    node.apply({"jobs": [job | {"name": "new", "renamed_from": "old"}]})
    expect(f"{app}/new orders second-value")

    node.cli("job", "pause", "--app", app)
    wait_places(node, f"{app}/new", [])
    runs = sorted(node.runs(f"{app}/new"), key=lambda run: run["id"])
    assert [run["reason"] for run in runs] == ["requested", "replaced", "paused"]


def test_a_shard_that_exits_starts_again_ever_later(rig, node, app):
    rig.agent(node, app)
    job = node.add_job(app, resident=True, command=["false"], retry_delay="100ms")
    runs = sorted(node.wait_runs(job, 4, "failed"), key=lambda run: run["id"])
    assert [run["attempt"] for run in runs[:4]] == [1, 2, 3, 4]
    assert node.job(job)["status"]["trouble"] == "failed"

    refusal = node.request("POST", "/api/v1" + job_path(job) + "/trigger", {})
    assert refusal.status == 409
    assert "is resident" in refusal.text
    node.cli("job", "pause", job)


@pytest.mark.parametrize(
    "fields",
    [{"every": "1m"}, {"retries": 1}, {"when_cut_off": "continue"}, {"route": "broadcast"}],
)
def test_what_cannot_go_with_it_is_refused_by_name(node, app, fields):
    job = {"resident": True, "handler": "work"} | fields
    refusal = node.request("PUT", f"/api/v1/apps/{app}/jobs/refused", job)
    assert refusal.status == 400
    assert next(iter(fields)) in refusal.text
    assert "'resident'" in refusal.text
