"""An executor that is cut off: docs/link.md says which runs go on, and for how long."""

import pytest

from support import DROP, HANG, Reply, wait_until

CUTS = {"drop": DROP, "hang": HANG, "html": Reply("<html>Sign in</html>", 200, "text/html")}


def cut_from_store(call):
    """Makes a reply look like that of a node that has long been unable to reach the store."""
    if call.name == "poll":
        call.reply["unshared_ms"] = call.reply["lease_ms"]


@pytest.mark.parametrize("cut", CUTS)
def test_past_the_lease_it_cancels_its_runs_and_reports_them_later(stage, cut):
    stage.shorten_lease()
    executor = stage.start()
    plain = stage.begin(executor)
    stopping = stage.begin(executor, when_cut_off="stop")
    continuing = stage.begin(executor, when_cut_off="continue")

    stage.proxy.before = lambda call: CUTS[cut]

    assert executor.wait_end(plain) == executor.wait_end(stopping) == "lost"
    stage.wait_state(plain, "lost")
    stage.proxy.mend()
    assert stage.wait_result(plain)["state"] == stage.wait_result(stopping)["state"] == "lost"
    wait_until(lambda: continuing in stage.proxy.said("poll", "continuing"), "`continuing`")
    executor.release()
    stage.wait_state(continuing, "succeeded")


def test_a_shard_stops_before_it_starts_elsewhere(stage):
    stage.shorten_lease()
    first = stage.start()
    stage.begin(first, shards={"count": 1, "reassign": True})
    second = stage.start(server=stage.node.url)

    stage.proxy.before = lambda call: HANG

    [(_, _, moved_ms)] = second.wait_starts()
    [(_, state, stopped_ms)] = first.ends
    assert state == "lost" and stopped_ms <= moved_ms
    stage.proxy.mend()


def test_with_a_node_that_lacks_the_store_only_stop_runs_end_or_are_refused(stage):
    stage.shorten_lease()
    executor = stage.start()
    plain = stage.begin(executor)
    stopping = stage.begin(executor, when_cut_off="stop")

    stage.proxy.after = cut_from_store

    assert executor.wait_end(stopping) == "lost"
    late = stage.trigger("succeed", when_cut_off="stop")
    wait_until(lambda: stage.proxy.said("poll", "refused"), "a refusal")
    assert len(executor.starts) == 2
    stage.proxy.mend()
    executor.release()
    stage.wait_state(plain, "succeeded")
    stage.node.wait_run(late, "succeeded")


def test_a_continuing_run_that_was_killed_meanwhile_stops_after_the_return(stage):
    stage.shorten_lease()
    executor = stage.start()
    run = stage.begin(executor, when_cut_off="continue")
    witness = stage.begin(executor)
    stage.proxy.before = lambda call: DROP
    stage.wait_state(witness, "lost")

    stage.kill(run)
    stage.wait_state(run, "killed")
    stage.proxy.mend()

    assert executor.wait_end(run) in ("killed", "lost")
