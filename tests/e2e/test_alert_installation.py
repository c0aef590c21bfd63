"""Alerts on the clock, on definitions that cannot be read, and on runs that are unheard."""

import pytest

from support import stays, wait_until
from support.by_hand import HandStore
from support.cluster import FalseClock, frozen

FLAGS = ["--allow-net", "127.0.0.1"]
FORTY_DAYS = 40 * 86400


def add_hook(rig, node, name):
    hook = rig.server()
    node.api("PUT", f"/channels/{name}", {"type": "webhook", "url": hook.url})
    return hook


def told(hook, event):
    return [request.json for request in hook.requests if request.json["event"] == event]


def test_each_channel_is_told_once_of_each_step_of_the_clock(rig):
    node = rig.node(*FLAGS, store=None, start=False)
    clock = FalseClock(node, 0)
    node.start()
    used, unused = add_hook(rig, node, "used"), add_hook(rig, node, "unused")
    app = node.add_app(alert=["used"])
    rig.stock(node, app)
    for _ in range(5):
        node.add_job(app, every="1s", remind_every="1s")

    clock.step_to(FORTY_DAYS)
    node.wait_log("the clock")
    clock.step_to(0)

    def titles(hook):
        return [message["title"] for message in told(hook, "clock-stepped")]

    expected = ["The clock stepped forward by 40d", "The clock stepped back by 40d"]
    wait_until(lambda: titles(used) == titles(unused) == expected, lambda: used.requests)
    assert told(unused, "clock-stepped")[1]["step_ms"] == pytest.approx(-FORTY_DAYS * 1000, abs=999)
    stays(lambda: titles(used) == expected and len(unused.requests) == 2, 4, "the silence")


def test_reminders_go_on_after_the_clock_is_put_back(rig):
    node = rig.node(*FLAGS, store=None, start=False)
    clock = FalseClock(node, 0)
    node.start()
    hook = add_hook(rig, node, "ops")
    app = node.add_app(alert=["ops"])
    rig.stock(node, app)
    job = node.add_job(app, handler="fail", remind_every="3s")
    node.trigger(job)
    wait_until(lambda: told(hook, "failed"), "the alert")

    clock.step_to(-3600)
    count = len(told(hook, "failed"))
    wait_until(lambda: len(told(hook, "failed")) > count + 2, "more reminders")


@pytest.mark.parametrize("damaged", ["shop/report", "shop"])
def test_an_unreadable_definition_is_told_to_the_apps_channels_until_it_is_mended(rig, damaged):
    store = HandStore(rig, None, "sqlite")
    node = store.node(*FLAGS)
    of_app, of_job = add_hook(rig, node, "of-app"), add_hook(rig, node, "of-job")
    node.add_app("shop", alert=["of-app"])
    job = node.add_job("shop", "report", every="1d", alert=["of-job"], alert_on=["lost"])
    sound = store.spec(damaged)
    node.stop()
    store.rewrite(damaged, from_a_later_release=1)
    node.start()

    for hook in of_app, of_job:
        [message] = wait_until(lambda hook=hook: told(hook, "unreadable"), "the alert")
        assert message["title"] == f"{job} cannot be read by its node"
        assert "from_a_later_release" in message["message"]

    store.rewrite(damaged, sound)
    node.restart()
    [recovery] = wait_until(lambda: told(of_app, "recovered"), "the recovery")
    assert "Trouble: unreadable" in recovery["text"]


def test_a_run_on_an_unheard_executor_is_told_and_recovers_by_its_result(rig):
    node = rig.node(*FLAGS)
    hook = add_hook(rig, node, "ops")
    app = node.add_app(alert=["ops"], lost_after="2s")
    agent = rig.agent(node, app)
    gate = rig.new_folder("gate") / "open"
    source = f"echo started; until [ -e {gate} ]; do sleep 0.1; done"
    job = node.add_job(app, script={"language": "shell", "source": source}, when_cut_off="continue")
    node.trigger(job)
    run = node.wait_run(job, "running")
    wait_until(lambda: "started" in node.run_log(run["id"]), "the script to start")

    with frozen(agent.pid):
        [message] = wait_until(lambda: told(hook, "unheard"), "the alert")
    assert (message["job"], message["run_id"]) == (job, run["id"])
    gate.touch()
    node.wait_run(job, "succeeded")
    wait_until(lambda: told(hook, "recovered"), "the recovery")
