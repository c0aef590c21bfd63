"""The rules of "What an executor must do" in docs/link.md, whatever order the news comes in."""

import pytest

from faulty_proxy import ack, once
from support import DROP, wait_until


def test_a_repeated_offer_is_accepted_and_never_starts_again(stage):
    executor = stage.start()
    offer = stage.proxy.wait_offer(stage.trigger("hold"))

    assert stage.proxy.offer(offer) == "accepted"
    executor.release()
    stage.wait_state(offer["id"], "succeeded")
    stage.proxy.wait_polls(2)
    assert stage.proxy.offer(offer) == "accepted"

    stage.perform("succeed")
    assert len(executor.starts) == 2


@pytest.mark.parametrize("scarce", ["capacity", "cpu"])
def test_a_refusal_holds_until_a_higher_offer(stage, scarce):
    def exaggerate(call):
        if call.name == "poll":
            call.message[scarce] = 8

    stage.proxy.before = exaggerate
    executor = stage.start(**{scarce: 1})
    needs = {"resources": {"cpu": 0.6}} if scarce == "cpu" else {}
    first = stage.begin(executor, **needs)
    stage.proxy.withhold_offers(lambda offer: offer["offer"] > 1)
    offer = stage.proxy.wait_offer(stage.trigger("succeed", **needs))
    wait_until(lambda: ack(offer) in stage.proxy.said("poll", "refused"), "a refusal")

    executor.release()
    stage.wait_state(first, "succeeded")

    assert stage.proxy.offer(offer) == "refused" and not executor.started(offer["id"])
    stage.proxy.mend()
    assert stage.wait_state(offer["id"], "succeeded")["attempt"] == 1


def test_a_cancel_that_overtakes_its_offer_holds(stage):
    executor = stage.start()
    withheld = stage.proxy.withhold_offers()
    stage.trigger("succeed")
    offer = wait_until(lambda: withheld, "the offer")[0]

    stage.kill(offer["id"])

    result = stage.wait_result(offer["id"])
    assert result["state"] == "killed" and not result.get("started_ms")
    stage.proxy.mend()
    stage.proxy.offer(offer)
    stage.perform("succeed")
    assert not executor.started(offer["id"])


def test_a_place_is_free_before_its_run_is_reported(stage):
    stage.start(capacity=1)

    stage.node.wait_runs(stage.trigger("succeed", shards={"count": 30}), 30, "succeeded")

    assert not stage.proxy.said("poll", "refused")


def test_an_offer_whose_reply_was_lost_runs_once(stage):
    executor = stage.start()
    stage.proxy.after = fault = once(lambda call: call.reply.get("runs"), DROP)

    assert stage.perform("succeed")["state"] == "succeeded"

    assert fault.spoiled and len(executor.starts) == 1


def test_the_acknowledgements_of_a_lost_poll_are_sent_again(stage):
    stage.start()
    withheld = stage.proxy.withhold_offers()  # or the node's repeat would be what is acknowledged
    stage.trigger("hold")
    offer = wait_until(lambda: withheld, "the offer")[0]
    stage.proxy.before = once(lambda call: call.message.get("accepted"), DROP)

    stage.proxy.offer(offer)

    wait_until(lambda: ack(offer) in stage.proxy.said("poll", "accepted"), "the acknowledgement")


@pytest.mark.parametrize("side", ["before", "after"], ids=["request", "reply"])
def test_a_lost_report_is_sent_again_and_its_output_counts_once(stage, side):
    stage.start()
    fault = once(lambda call: call.message.get("results"), DROP)
    setattr(stage.proxy, side, fault)

    run = stage.perform("chatter", params="3")

    def answered():
        return any(c.answered and c.message.get("results") for c in stage.proxy.named("report"))

    wait_until(answered, "the report to be sent again")
    assert fault.spoiled and run["state"] == "succeeded"
    assert sorted(stage.node.run_log(run["id"]).splitlines()) == sorted(
        ["行 0", "行 1", "行 2"] * 2
    )
