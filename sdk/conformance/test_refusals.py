"""A result gets through a proxy that refuses some messages: docs/link.md says how."""

from collections import Counter

import pytest

from support import DROP, Reply, wait_until

TOO_LARGE = Reply("<html>Request Entity Too Large</html>", 413, "text/html")


def limit(stage, size, refusal=TOO_LARGE):
    stage.proxy.before = lambda call: len(call.body) > size and refusal


@pytest.mark.parametrize("refusal", [TOO_LARGE, DROP], ids=["413", "drop"])
def test_output_that_is_too_large_goes_in_parts(stage, refusal):
    stage.start()
    limit(stage, 20_000, refusal)

    run = stage.perform("chatter", params="4000")

    assert run["state"] == "succeeded"
    lines = stage.node.run_log(run["id"]).splitlines()
    assert Counter(lines) == {f"行 {number}": 2 for number in range(4000)}


def test_a_message_that_is_too_large_by_itself_is_cut(stage):
    stage.start()
    limit(stage, 4096)

    run = stage.perform("succeed", params="é" * 8000)

    assert (run["state"], run["message"].lstrip("é")) == ("succeeded", " [cut]")
    assert len(run["message"]) > 200


def test_acknowledgements_that_are_too_many_go_in_several_polls(stage):
    executor = stage.start(capacity=40)
    stage.proxy.before = lambda call: len(call.message.get("accepted", [])) > 5 and TOO_LARGE

    job = stage.trigger("hold", shards={"count": 40})

    def accepted():
        return {one["id"] for one in stage.proxy.said("poll", "accepted")}

    wait_until(lambda: len(accepted()) == 40, "every acknowledgement")
    executor.release()
    stage.node.wait_runs(job, 40, "succeeded")


def test_output_that_a_firewall_dislikes_is_given_up_before_the_result(stage):
    def firewall(call):
        texts = (chunk["text"] for chunk in call.message.get("output", []))
        return any("DROP TABLE" in text for text in texts) and Reply("", 403)

    stage.start()
    stage.proxy.before = firewall

    run = stage.perform("describe", params="DROP TABLE")

    assert run["state"] == "succeeded" and "DROP TABLE" not in stage.node.run_log(run["id"])


def test_a_result_that_is_refused_is_kept_and_holds_up_no_other(stage):
    executor = stage.start()
    run = stage.begin(executor, "deaf")

    def firewall(call):
        return any(one["id"] == run for one in call.message.get("results", [])) and Reply("", 403)

    stage.proxy.before = firewall
    executor.release()
    executor.wait_end(run)

    assert stage.perform("succeed")["state"] == "succeeded"
    stage.proxy.mend()
    stage.wait_state(run, "succeeded")


def test_nothing_is_given_up_while_a_proxy_refuses_every_report(stage):
    stage.start()
    stage.proxy.before = lambda call: call.name == "report" and Reply("", 403)
    job = stage.trigger("describe", params="precious")
    wait_until(lambda: len(stage.proxy.named("report")) > 5, "several tries")

    stage.proxy.mend()

    assert "params=precious\n" in stage.node.run_log(stage.node.wait_run(job, "succeeded")["id"])
