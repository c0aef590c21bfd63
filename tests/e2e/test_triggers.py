"""Delayed and keyed triggers."""

import re
import shlex
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from support import TOP, instant, now_ms, wait_until
from support.basics import parse_ms
from support.node import job_path


def post(node, job, action, body, **options):
    return node.request("POST", f"/api/v1{job_path(job)}/{action}", body, **options)


def delayed(node, job):
    return node.list(job_path(job) + "/delayed")


def settle(node, app):
    """Returns once a later firing of another job has left the store."""
    marker = node.trigger(node.add_job(app), at="+200ms")["firing"]
    wait_until(lambda: node.run(marker).get("waits_for") != "time")


def test_a_delayed_firing_runs_at_its_time_with_the_definition_of_then(rig, node, app):
    executor = rig.linked(node, app)
    job = node.add_job(app, "first", params="old")
    late = node.trigger(job, at="+1h")
    soon = node.trigger(job, at="+1s", key="k")
    renamed = node.add_job(app, "second", renamed_from="first", params="new {{due}}")

    start = executor.wait_run()
    assert (start.id, start.params) == (soon["firing"], f"new {soon['due']}")
    assert start.at_ms >= parse_ms(soon["due"])
    assert node.wait_run(renamed, "succeeded")["key"] == "k"
    assert node.trigger(renamed, key="k")["existing"]
    [waiting] = delayed(node, renamed)
    assert (waiting["state"], waiting["waits_for"]) == ("pending", "time")
    assert waiting == node.run(late["firing"]) == node.runs(renamed, state="pending")[0]
    assert node.get(f"/firings/{late['firing']}")["runs"] == [waiting]
    assert [run["id"] for run in node.runs(renamed)] == [soon["firing"]]


def test_a_repeat_gets_the_first_firing(node, app):
    job, other = node.add_job(app), node.add_job(app)
    body = {"key": "订单 17", "params": "a", "at": "+1h"}
    with ThreadPoolExecutor(16) as pool:
        replies = list(pool.map(lambda _: node.trigger(job, **body), range(16)))
    assert sorted(reply.pop("existing") for reply in replies) == [False] + [True] * 15
    assert replies == [replies[0]] * 16

    assert node.trigger(job, **body | {"at": "+2h"})["due"] == replies[0]["due"]
    for params in ("b", "", None):
        assert post(node, job, "trigger", body | {"params": params}).status == 409
    assert not node.trigger(other, **body)["existing"]
    assert [run["id"] for run in node.runs(job, key=body["key"])] == [replies[0]["firing"]]
    assert node.runs(job, key="none") == []
    assert [entry["action"] for entry in node.list("/audit", name=job)].count("trigger") == 1


def test_keys_are_compared_byte_for_byte(node, app):
    job = node.add_job(app)
    keys = ["a", "A", "a ", "á", "k" * 255, "k" * 254 + "K", "'\\%_\U0001f514"]
    for is_repeat in False, True:
        assert {node.trigger(job, key=key, at="+1h")["existing"] for key in keys} == {is_repeat}
    assert [run["key"] for run in delayed(node, job)] == keys


def test_the_header_is_a_key_too(node, app):
    job = node.add_job(app)
    first = node.trigger(job, key="k")["firing"]
    for header in ("k", '"k"'):
        reply = post(node, job, "trigger", {}, headers={"Idempotency-Key": header}).json
        assert (reply["firing"], reply["existing"]) == (first, True)


def test_inputs_are_checked_and_compared(rig, node, app):
    job = node.add_job(app, inputs={"a": "1", "b": "2"})
    first = node.cli_json("job", "trigger", job, "--key=k", "--input=a=x", "--input=b=y=z")
    assert node.run(first["firing"])["inputs"] == {"a": "x", "b": "y=z"}
    assert node.trigger(job, key="k", inputs={"b": "y=z", "a": "x"})["existing"]
    assert post(node, job, "trigger", {"key": "k", "inputs": {"a": "x"}}).status == 409
    assert post(node, job, "trigger", {"inputs": {"c": "x"}}).status == 400


@pytest.mark.parametrize(
    ("body", "headers", "words"),
    [
        ({"at": "+1h", "due": "2027-01-01"}, {}, "at: cannot go with `due`"),
        ({"at": "soon"}, {}, "at: "),
        ({"key": ""}, {}, "key: "),
        ({"key": "k" * 256}, {}, "key: "),
        ({"key": "two\nlines"}, {}, "key: must be one line"),
        ({}, {"Idempotency-Key": "k" * 256}, "key: "),
        ({}, {"Idempotency-Key": "\xff"}, "key: "),
        ({"key": "a"}, {"Idempotency-Key": "b"}, "key: differs"),
    ],
)
def test_a_bad_trigger_is_refused(node, app, body, headers, words):
    job = node.add_job(app)
    refusal = post(node, job, "trigger", body, headers=headers)
    assert refusal.status == 400 and words in refusal.json["detail"]
    assert node.runs(job, state="pending") == []


def test_a_cancel_frees_the_key_unless_the_firing_has_started(rig, node, app):
    executor = rig.linked(node, app)
    job = node.add_job(app, handler="hold")
    running = node.trigger(job, key="running")["firing"]
    executor.wait_run()
    for body in ({"key": "queued"}, {"key": "delayed", "at": "+1h"}):
        firing = node.trigger(job, **body)["firing"]
        assert node.cli_json("job", "cancel", job, "--key", body["key"])["firing"] == firing
        run = node.run(firing)
        assert (run["state"], run["reason"], run["key"]) == ("killed", "requested", body["key"])
        assert post(node, job, "cancel", {"key": body["key"]}).status == 404
        assert not node.trigger(job, key=body["key"], params="other", at="+1h")["existing"]

    assert post(node, job, "cancel", {"key": "running"}).status == 409
    executor.finish(running)
    node.wait_run(job, "succeeded")
    assert post(node, job, "cancel", {"key": "running"}).status == 409
    assert [start.id for start in executor.runs] == [running]


def test_it_outlasts_job_kill_and_not_run_kill(node, app):
    job = node.add_job(app)
    firing = node.trigger(job, at="+1h", key="k")["firing"]
    assert post(node, job, "kill", {}).json["killed"] == []
    assert node.request("POST", f"/api/v1/runs/{firing}/retry", {}).status == 409
    assert node.api("POST", f"/runs/{firing}/kill")["state"] == "killed"
    assert delayed(node, job) == [] and node.trigger(job, key="k")["existing"]


def test_firings_wait_through_a_pause_and_then_run_in_the_order_of_their_times(rig, node, app):
    executor = rig.linked(node, app)
    job = node.add_job(app, paused=True, misfire="none", misfire_after="1s")
    times = [instant(now_ms() - 60_000 - index) for index in range(300)]
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(lambda at: node.trigger(job, at=at, params=at), times))
    settle(node, node.add_app())
    page = node.get(job_path(job) + "/delayed", limit=7)
    assert (page["count"], len(page["items"]), executor.runs) == (300, 7, [])
    assert "Delayed:       300 waiting" in node.cli("job", "show", job).stdout
    listed = node.cli_json("job", "delayed", job, "--limit", "0")
    assert [run["due"] for run in listed] == sorted(times)
    second = node.get(job_path(job) + "/delayed", limit=7, cursor=page["next"])
    assert second["items"] == listed[7:14]

    node.api("POST", job_path(job) + "/resume", {})
    assert [start.params for start in executor.wait_runs(300)] == sorted(times)


@pytest.mark.parametrize("crashes", [False, True])
def test_the_firings_of_a_removed_job_get_records(rig, crashes):
    node = rig.node()
    app = node.add_app()
    job = node.add_job(app)
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(lambda _: node.trigger(job, at="+1h"), range(300)))
    node.api("DELETE", job_path(job))
    if crashes:
        node.kill()
        node.start()
    wait_until(lambda: len(node.runs(app=app)) == 300)
    ends = {(run["state"], run["reason"]) for run in node.runs(app=app)}
    assert ends == {("skipped", "job-removed")}


def test_a_key_is_free_a_day_after_its_firing_has_ended(rig):
    node = rig.node(store=None)
    app = node.add_app()
    rig.linked(node, app)
    job = node.add_job(app)
    hours = {node.trigger(job, key=str(age))["firing"]: age for age in (23, 25)}
    node.wait_runs(job, 2, "succeeded")
    node.stop()
    with closing(sqlite3.connect(node.data / "belfry.db", isolation_level=None)) as store:
        for firing, age in hours.items():
            older = "UPDATE firing_keys SET ended_ms = ended_ms - ? WHERE firing = ?"
            store.execute(older, [age * 3_600_000, firing])
        node.start()
        assert [node.trigger(job, key=key)["existing"] for key in ("23", "25")] == [True, False]
        assert node.trigger(job, key="25")["existing"]
        wait_until(lambda: len(store.execute("SELECT * FROM firing_keys").fetchall()) == 2)


def test_a_key_outlasts_the_run_that_retention_deletes(rig):
    node = rig.node("--keep-runs-max", "1")
    app = node.add_app()
    rig.linked(node, app)
    job = node.add_job(app)
    first, second = (node.trigger(job, key=key)["firing"] for key in ("first", "second"))
    wait_until(lambda: [run["id"] for run in node.runs(job)] == [second])
    assert node.trigger(job, key="first")["firing"] == first
    assert post(node, job, "cancel", {"key": "first"}).status == 409


def test_a_backup_has_the_delayed_firings_and_the_keys(rig):
    node = rig.node()
    app = node.add_app()
    job = node.add_job(app, paused=True)
    waiting = node.trigger(job, at="+1ms", key="waiting", params="p")["firing"]
    queued = node.trigger(job, key="queued")["firing"]
    backup = rig.folder / "backup"
    node.cli("backup", backup)

    restored = rig.node(start=False)
    target = ["--store", restored.store] if restored.store else ["--data", restored.data]
    rig.belfry("restore", backup, *target)
    executor = rig.linked(restored.start(), app)
    assert restored.trigger(job, key="queued")["firing"] == queued
    assert [run["id"] for run in delayed(restored, job)] == [waiting]
    restored.api("POST", job_path(job) + "/resume", {})
    assert [(start.id, start.params) for start in executor.wait_runs()] == [(waiting, "p")]


def test_a_delayed_firing_does_not_run_without_an_input_that_it_was_given(rig, node, app):
    executor = rig.linked(node, app, abilities=["inputs"])
    job = node.add_job(app, "expire", inputs={"order": ""}, paused=True)
    firing = node.trigger(job, at="+1s", inputs={"order": "17"})["firing"]
    renamed = {"app": app, "name": "expire", "handler": "succeed", "inputs": {"id": ""}}
    applied = node.api("POST", "/apply", {"file": {"jobs": [renamed | {"retries": 1}]}})
    assert "'order'" in applied["warnings"][0] and "delayed" in applied["warnings"][0]
    node.api("POST", job_path(job) + "/resume", {})

    run = node.wait_run(job, "failed")
    assert (run["id"], run["reason"]) == (firing, "refused")
    assert "has no input 'order'" in run["message"]
    assert len(node.runs(job)) == 1 and not executor.runs
    node.api("POST", f"/runs/{firing}/retry", {})
    assert executor.wait_run().body["inputs"] == {"id": ""}


def test_the_order_timeout_example(rig):
    node = rig.node("--agent")
    example = (TOP / "examples/order-timeout.yaml").read_text()
    node.apply(example)
    add_token, place, pay = map(shlex.split, re.findall(r"^#   belfry (.*)", example, re.M))
    shop = {"BELFRY_TOKEN": node.cli_json(*add_token)["token"]}
    job = place[2]

    assert node.cli(*place, env=shop).stdout.startswith("triggered")
    assert node.cli(*place, env=shop).stdout.startswith("already triggered")
    assert "order-17" in node.cli("job", "delayed", job, env=shop).stdout
    node.cli(*pay, env=shop)
    unpaid = [word.replace("17", "18").replace("30m", "200ms") for word in place]
    node.cli(*unpaid, "--wait", env=shop)
    ends = [(run["key"], run["state"]) for run in node.runs(job)]
    assert ends == [("order-17", "killed"), ("order-18", "succeeded")]
    assert node.runs(job)[1]["message"] == "Order 18 has expired"
