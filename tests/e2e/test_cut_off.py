"""Which runs a linked executor stops when it is cut off, and what becomes of the others."""

import pytest

from support import DROP, now_ms, wait_until
from support.cluster import frozen
from support.lives import Lives, together
from support.node import app_token
from support.sdk import ScriptedNode, relay, sdk_executor


@pytest.fixture
def lives(rig):
    return rig.own(Lives(rig.new_folder("lives")))


def test_an_offer_says_what_to_do(rig, node, app):
    executor = rig.linked(node, app, heeds_cut_off=True)
    rules = {
        node.add_job(app): [None],
        node.add_job(app, handler="fail", retries=1, retry_delay="1ms"): ["stop", None],
        node.add_job(app, shards={"count": 1, "reassign": True}): ["stop"],
        node.add_job(app, when_cut_off="stop"): ["stop"],
        node.add_job(app, when_cut_off="continue", retries=1): ["continue"],
    }
    for job, expected in rules.items():
        node.trigger(job)
        node.wait_runs(job, len(expected))
        offers = [run.body for run in executor.runs if run.body["job"] == job]
        assert [offer.get("when_cut_off") for offer in offers] == expected


def test_an_offer_does_not_outlast_its_run(rig, node):
    app = node.add_app(lost_after="1s")
    for _ in range(2):  # A node that has just started waits longer before it gives a run up.
        executor = rig.linked(node, app, start=False)
        job = node.add_job(app, retries=1, retry_delay="1h")
        node.trigger(job)
        assert executor.poll().status == 200
        node.wait_run(job, "lost")

        assert executor.poll(wait_ms=200).json["runs"] == []
        executor.leave()


def test_each_run_goes_on_for_as_long_as_its_offer_allows(rig):
    scripted = rig.own(ScriptedNode(lease_ms=4500))
    executor = sdk_executor(rig, scripted.url, "demo")
    rules = ["stop", "", "continue"]
    stop, plain, lasting = (scripted.start("hold", when_cut_off=rule) for rule in rules)
    assert scripted.polls[0]["heeds_cut_off"]

    scripted.unshared_ms = 60_000
    assert scripted.wait_result(stop) == ("lost", "the executor's node was cut off from the store")
    late = scripted.offer("succeed", when_cut_off="stop")
    assert scripted.send(runs=[late])["refused"]
    assert scripted.perform("succeed")[0] == "succeeded"
    assert not scripted.reported("results", plain)

    scripted.outage = DROP
    assert scripted.wait_result(plain) == ("lost", "the executor was cut off from the node")
    executor.release()
    assert scripted.wait_result(lasting)[0] == "succeeded"


def test_a_backup_outlives_many_leases_with_no_node_and_its_result_counts(rig, lives):
    node = rig.node()
    app = node.add_app(lost_after="2s")
    rig.agent(node, app)
    job = node.add_job(app, script=lives.script(), when_cut_off="continue", retries=1)
    node.trigger(job)
    lives.wait(job)

    node.kill()
    lives.wait_alive_at(job, now_ms() + 12_000)
    node.start()
    lives.wait_alive_at(job, now_ms() + 4000)
    assert [run["state"] for run in node.runs(job)] == ["running"]
    lives.release()

    assert [(run["state"], run["message"]) for run in node.wait_runs(job)] == [
        ("succeeded", "finished")
    ]


class Unheard:
    """A `continue` run whose agent the node has given up, while a second agent stands ready."""

    def __init__(self, rig, node, lives, **fields):
        self.app = app = node.add_app(lost_after="2s")
        self.relay = relay(rig, node)
        self.agent = rig.agent(self.relay, app, wait=False)
        node.wait_executors(app)
        fields = {"when_cut_off": "continue", "retries": 1, "retry_delay": "1ms"} | fields
        self.job = node.add_job(app, script=lives.script(), **fields)
        node.trigger(self.job)
        self.id = lives.wait(self.job)[0].id
        self.relay.cut = True
        node.wait_executors(app, 0)
        rig.agent(node, app)
        lives.wait_alive_at(self.job, now_ms() + 4000)
        assert [run["state"] for run in node.runs(self.job)] == ["running"]


def test_an_unheard_run_is_not_repeated_and_its_result_counts(rig, node, lives):
    unheard = Unheard(rig, node, lives)
    lives.release()
    unheard.relay.cut = False

    assert [run["state"] for run in node.wait_runs(unheard.job)] == ["succeeded"]
    assert len(lives.all()) == 1


def test_an_unheard_run_is_lost_once_its_agent_has_restarted(rig, node, lives):
    unheard = Unheard(rig, node, lives)
    unheard.agent.kill()
    unheard.relay.cut = False
    unheard.agent.start()

    assert node.wait_run(unheard.job)["state"] == "lost"
    assert together(lives.wait(unheard.job, 2)) == []


def test_a_kill_reaches_an_unheard_run_when_its_agent_returns(rig, node, lives):
    unheard = Unheard(rig, node, lives)
    node.cli("run", "kill", unheard.id)
    lives.wait_alive_at(unheard.job, now_ms() + 4000)
    unheard.relay.cut = False

    wait_until(lambda: now_ms() - lives.all()[0].last_ms > 3000, "the script to end")
    assert [run["state"] for run in node.runs(unheard.job)] == ["killed"]


def test_the_check_for_overlapping_attempts_can_fail(rig, node, lives):
    """An agent that is frozen cannot stop its run, as the docs admit."""
    app = node.add_app(lost_after="2s")
    first = rig.agent(node, app)
    job = node.add_job(app, script=lives.script(), retries=1, retry_delay="1ms")
    node.trigger(job)
    lives.wait(job)
    with frozen(first.pid):
        rig.agent(node, app)
        lives.wait_alive_at(job, lives.wait(job, 2)[1].first_ms)

    assert "alive together" in together(lives.all())[0]


def test_an_agent_that_uses_a_replaced_token_is_marked(rig, node, app):
    rig.agent(node, app, name="old")
    assert not node.executors(app)[0]["old_token"]

    node.cli("app", "rotate-token", app)
    token = node.cli("app", "show-token", app).stdout.strip()
    assert token != app_token(app)
    rig.agent(node, app, name="new", env={"BELFRY_APP_TOKEN": token})

    marks = {executor["name"]: executor["old_token"] for executor in node.executors(app)}
    assert marks == {"old": True, "new": False}
