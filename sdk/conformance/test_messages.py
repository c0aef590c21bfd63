"""Each mistake in the set-up gives one clear message."""

from stage import CLEAN_EXITS
from support import Reply, free_port, wait_until
from support.tls import Authority


def test_a_wrong_token(stage):
    executor = stage.spawn(token="not-the-token-of-this-app")
    stage.proxy.wait_polls(4)

    [line] = executor.lines_with("401")
    assert stage.proxy.url in line and "BELFRY_APP_TOKEN" in line


def test_a_node_that_cannot_be_reached(stage):
    absent = f"http://127.0.0.1:{free_port()}"
    stage.proxy.before = lambda call: Reply({"detail": "away"}, 503)
    executor = stage.spawn(server=f"{absent},{stage.proxy.url}")
    stage.proxy.wait_polls(3)  # It has tried the other as often.

    assert len(executor.lines_with(absent)) == 1


def test_an_offer_for_an_unknown_handler(stage):
    def boast(call):
        if call.name == "poll":
            call.message["handlers"].append("typo")

    stage.proxy.before = boast
    stage.start()

    run = stage.perform("typo")

    assert run["state"] == "failed" and "no handler 'typo'" in run["message"]


def test_a_declared_job_with_an_unknown_handler(stage):
    executor = stage.spawn(unknown="typo")

    assert executor.wait() not in CLEAN_EXITS
    assert "no handler 'typo'" in executor.log and not stage.proxy.calls


def test_a_declared_job_that_the_node_refuses(stage):
    executor = stage.start(keep="0 61 * * * ?")
    [call] = wait_until(lambda: [c for c in stage.proxy.named("declare") if c.reply], "the call")

    executor.wait_log(call.reply["detail"])

    assert stage.perform("succeed")["state"] == "succeeded"
    assert len(stage.proxy.named("declare")) == 1


def test_only_a_trusted_certificate_for_the_right_name_will_do(rig, stage):
    ours, other = Authority(rig.folder), Authority(rig.folder)
    untrusted = stage.add_proxy(stage.node, other.issue())
    misnamed = stage.add_proxy(stage.node, ours.issue("DNS:elsewhere.example"))
    trusted = stage.add_proxy(stage.node, ours.issue())

    executor = stage.start(server=f"{untrusted.url},{misnamed.url},{trusted.url}", ca=ours.file)

    assert stage.perform("succeed")["state"] == "succeeded"
    for proxy in untrusted, misnamed:
        assert not proxy.calls and len(executor.lines_with(proxy.url)) == 1
