"""What people do to the files of a running SQLite node."""

import os
import re

import pytest

from support import free_port
from support.node import job_path


def put_job(node, job):
    return node.request("PUT", "/api/v1" + job_path(job), {"handler": "h"})


@pytest.mark.parametrize("name", ["belfry.db", "belfry.db-wal", "belfry.db-shm"])
def test_nothing_is_acknowledged_while_a_file_is_away(rig, name):
    node = rig.node(store=None)
    job = f"{node.add_app()}/job"
    away = (node.data / name).rename(node.folder / name)
    refusal = put_job(node, job)
    assert refusal.status == 503 and f"{name} was removed" in refusal.json["detail"]
    node.wait_until(lambda: not node.ready(), "the node to stop being ready")

    away.rename(node.data / name)
    node.wait_until(node.ready, "the node to resume")
    assert put_job(node, job).status in (200, 201)
    assert node.restart().job(job)["handler"] == "h"


def test_the_commits_of_a_deleted_log_are_saved(rig):
    node = rig.node(store=None)
    job = node.add_job(node.add_app(), "kept-in-the-log")
    (node.data / "belfry.db-wal").unlink()
    node.wait_until(lambda: b"kept-in-the-log" in (node.data / "belfry.db").read_bytes(), "a copy")
    node.wait_until(lambda: not node.ready(), "the node to stop being ready")
    node.stop()
    assert node.start().job(job)


def test_the_file_of_output_may_be_deleted_at_any_time(rig):
    node = rig.node("--agent", store=None)
    node.trigger(job := node.add_job("local", command=["echo", "hello"]))
    node.wait_run(job)
    (node.data / "output.db").unlink()
    node.wait_log("an empty one takes its place")
    node.trigger(job)
    run = node.wait_runs(job, 2, "succeeded")[1]
    node.wait_until(
        lambda: "hello" in node.request("GET", f"/api/v1/runs/{run['id']}/log").text, ""
    )
    assert node.restart().run_log(run["id"]) == "hello\n"


def test_deleting_the_lock_file_lets_no_second_node_in(rig):
    node = rig.node(store=None)
    (node.data / "belfry.lock").unlink()
    flags = ["--data", node.data, "--listen", f"127.0.0.1:{free_port()}"]
    assert "is in use" in rig.belfry("serve", *flags, status=1).stderr


def test_a_hard_link_is_warned_of(rig):
    node = rig.node(store=None)
    os.link(node.data / "belfry.db", node.folder / "copy.db")
    report = rig.belfry("doctor", "--data", node.data, "--listen", "127.0.0.1:0", status=None)
    assert re.search("warning +store +belfry.db has a second name", report.stdout)
