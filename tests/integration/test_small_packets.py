"""MariaDB with max_allowed_packet = 1M: what can be split is, and the rest is refused at once."""

import contextlib
import os
import subprocess

import pytest

from support import wait_until
from support.databases import MariaDb
from support.node import job_path
from support.process import BINARY


@pytest.fixture(scope="module")
def server():
    with contextlib.closing(MariaDb()) as server:
        server.sql("SET GLOBAL max_allowed_packet = 1 << 20")
        yield server


@pytest.fixture
def node(server, rig):
    return rig.node(store=server.create_database().url)


def hold_runs(rig, node, count):
    app = node.add_app()
    executor = rig.stock(node, app)
    jobs = [{"app": app, "name": f"job-{n}", "handler": "hold"} for n in range(count)]
    node.apply({"jobs": jobs})
    for job in jobs:
        node.trigger(f"{app}/{job['name']}")
    return executor, executor.wait_runs(count)


def post_results(executor, runs, message):
    results = [{"id": run.id, "state": "failed", "message": message} for run in runs]
    assert executor.post("callback", executor.callback_body(results))["code"] == 200


@pytest.mark.parametrize("character", ["x", "'"])
def test_one_callback_of_many_long_results(rig, node, character):
    executor, runs = hold_runs(rig, node, 100)
    post_results(executor, runs, character * 14000)
    assert {node.run(run.id)["message"] for run in runs} == {character * 14000}


def test_long_results_reach_another_node_by_mail(rig, node):
    other = rig.node(store=node.store)
    executor, [run] = hold_runs(rig, node, 1)
    for target in node, other:  # One of them does not own the job.
        executor.url = target.url
        post_results(executor, [run] * 40, "\x01" * 14000)  # In a mail, each is seven bytes.
    node.wait_until(lambda: node.run(run.id)["state"] == "failed", "the result")
    assert "refused a row" not in node.log + other.log


def test_large_offers_reach_an_executor_at_another_node(rig, node):
    other = rig.node(store=node.store)
    for target in node, other:  # Each owns about half of the jobs.
        app = target.add_app()
        executor = rig.linked(target, app, scripts=True, capacity=100)
        for _ in range(4):
            target.trigger(target.add_job(app, shards={"count": 12}, **script_of(100_000)))
        wait_until(lambda e=executor: len(e.acknowledged) == 48, "every shard")
    assert "refused a row" not in node.log + other.log


def test_output_of_any_bytes(rig, node):
    app = node.add_app()
    rig.agent(node, app)
    script = "head -c 3000000 /dev/zero | tr '\\0' \"'\""
    node.trigger(job := node.add_job(app, command=["sh", "-c", script], output_limit="4MB"))
    run = node.wait_run(job, "succeeded")
    wait_until(lambda: node.run_log(run["id"]).count("'") == 3000000, "all the output")


def script_of(size):
    return {"script": {"language": "shell", "source": "#" * size}}


def test_an_edit_is_split_and_a_job_that_cannot_fit_is_refused(node):
    app = node.add_app()
    node.apply({"jobs": [{"app": app, "name": f"j{n}", **script_of(300_000)} for n in range(8)]})
    assert len(node.list("/jobs", app=app)) == 8

    refusal = node.request("PUT", "/api/v1" + job_path(f"{app}/huge"), script_of(1 << 20))
    assert 400 <= refusal.status < 500 and "max_allowed_packet is 1MB" in refusal.json["detail"]
    assert len(node.list("/jobs", app=app)) == 8 and node.ready()


def test_a_restore_is_split_or_refused_whole(server, rig):
    old = rig.node(store=None)
    app = old.add_app()
    for _ in range(8):
        old.add_job(app, **script_of(300_000))
    old.cli("backup", fitting := rig.folder / "fitting")
    old.add_job(app, **script_of(1 << 20))
    old.cli("backup", too_large := rig.folder / "too-large")

    url = server.create_database().url
    assert "max_allowed_packet" in rig.belfry("restore", too_large, "--store", url, status=1).stderr
    assert "Restored 8 jobs" in rig.belfry("restore", fitting, "--store", url).stdout


def test_large_batches_and_their_index(server):
    program = BINARY.parent / "tests/unit/test_store_large_batches"
    env = os.environ | {"BELFRY_TEST_STORE": server.create_database().url}
    done = subprocess.run([program], env=env, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
