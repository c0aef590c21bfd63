"""Stops, crashes and restarts, of the executor and of its nodes."""

import signal
import threading
import time

import pytest

from faulty_proxy import ack
from stage import CLEAN_EXITS
from support import DROP, Reply, wait_until
from support.cluster import Cluster
from support.node import app_token


def test_a_stop_drains_finishes_reports_and_leaves(stage):
    executor = stage.start(grace=60_000)
    run = stage.begin(executor)

    executor.send_signal(signal.SIGTERM)
    wait_until(lambda: stage.proxy.polls[-1].get("draining"), "a draining poll")
    executor.release()

    assert executor.wait() in CLEAN_EXITS
    assert stage.node.run(run)["state"] == "succeeded"
    assert stage.proxy.calls[-1].message.get("leaving")
    stage.node.wait_executors(stage.app, 0)


def test_a_stop_cancels_what_outlasts_the_grace_period(stage):
    executor = stage.start(grace=300)
    run = stage.begin(executor)

    executor.stop()

    assert stage.wait_result(run)["state"] == "lost"


def test_an_offer_that_crosses_the_stop_is_refused_before_leaving(stage):
    executor = stage.start(grace=60_000)
    crossing, draining = [], threading.Event()

    def delay_offers(call):
        if call.reply.get("runs") and not crossing:
            crossing.extend(call.reply["runs"])
            draining.wait(30)

    def let_them_cross(call):
        if call.message.get("draining") and not draining.is_set():
            draining.set()
            time.sleep(1)  # Nothing shows when the executor has read the overtaken reply.

    stage.proxy.before, stage.proxy.after = let_them_cross, delay_offers
    stage.trigger("succeed")
    offer = wait_until(lambda: crossing, "the offer")[0]

    executor.stop()

    assert ack(offer) in stage.proxy.said("poll", "refused") and not executor.starts
    assert stage.node.run(offer["id"])["state"] == "pending"


def test_after_kill_9_a_saved_result_arrives_and_the_open_run_is_lost(stage):
    executor = stage.start(data="data")
    unfinished = stage.begin(executor)
    stage.proxy.before = lambda call: call.name == "report" and Reply({"detail": "away"}, 503)
    finished = stage.begin(executor, "describe", params="kept")
    executor.wait_saved(finished)
    old = stage.proxy.polls[0]["incarnation"]

    executor.kill()
    executor.spawn()
    executor.wait_until(lambda: stage.proxy.polls[-1]["incarnation"] != old, "the new process")
    stage.proxy.wait_polls(2)
    assert not any(poll.get("replaces") for poll in stage.proxy.polls)
    stage.proxy.mend()

    stage.wait_state(finished, "succeeded")
    assert "params=kept\n" in stage.node.run_log(finished)
    stage.wait_state(unfinished, "lost")
    assert old in [poll.get("replaces") for poll in stage.proxy.polls]


def test_a_result_waits_for_a_node_that_was_killed(rig, stage_on):
    stage = stage_on(rig.node())
    executor = stage.start()
    run = stage.begin(executor)

    stage.node.kill()
    executor.release()
    executor.wait_end(run)
    stage.node.start()

    stage.wait_state(run, "succeeded")
    assert stage.node.run_log(run) == "holding\n"


def test_it_turns_to_the_next_address(stage):
    spare = stage.add_proxy(stage.node)
    executor = stage.start(server=f"{stage.proxy.url}/, {spare.url}")
    run = stage.begin(executor)

    stage.proxy.before = spare.before = lambda call: DROP
    executor.release()
    executor.wait_end(run)
    (spare if len(stage.proxy.calls) > len(spare.calls) else stage.proxy).mend()

    stage.wait_state(run, "succeeded")
    assert stage.perform("succeed")["state"] == "succeeded"


@pytest.mark.cluster
def test_its_runs_outlast_a_failover(rig, stage_on):
    doomed, survivor = Cluster(rig, "postgres", size=2, proxied=False).nodes
    stage = stage_on(doomed)
    executor = stage.start(server=f"{stage.proxy.url},{stage.add_proxy(survivor).url}")
    runs = [stage.begin(executor) for _ in range(6)]  # Some belong to each node.

    doomed.kill()
    stage.node = survivor
    executor.release()

    for run in runs:
        assert stage.wait_state(run, "succeeded")["attempt"] == 1
    assert stage.perform("succeed")["state"] == "succeeded"


def test_a_result_outlasts_a_rotation_of_the_token(stage):
    def rotate(token):
        stage.node.api("POST", f"/apps/{stage.app}/rotate-token", {"grace": "1h", "token": token})

    executor = stage.start(data="data")
    newest = app_token("newest")
    rotate(app_token("newer"))
    run = stage.begin(executor)

    rotate(newest)  # Only one old token is kept.
    executor.wait_log("401")
    executor.release()
    executor.wait_saved(run)
    executor.stop()
    executor.env["BELFRY_APP_TOKEN"] = newest
    executor.spawn()

    stage.wait_state(run, "succeeded")

    def is_replaced():
        return any(c.answered and c.message.get("replaces") for c in stage.proxy.named("poll"))

    wait_until(is_replaced, "`replaces`, until which a run may be placed on the old process")
    assert stage.perform("succeed")["state"] == "succeeded"


def test_a_resident_run_starts_again_and_a_stop_does_not_wait_for_it(stage):
    first = stage.start(grace=600_000)
    stage.node.add_job(stage.app, handler="hold", resident=True, retry_delay="100ms")
    [(killed, _, _)] = first.wait_starts()

    stage.kill(killed)
    first.wait_starts(2)
    first.stop()

    assert first.wait_end(killed) == "killed" and len(first.ends) == 2
    stage.spawn().wait_starts()
