"""Inputs, a hook's body, outputs and secrets."""

import json

import pytest

from faulty_proxy import once
from support import Reply

KIB = 1024
TEXT = '行 "\\ 😀 <a> %s {{due}} {{secret.x}}'


def lines(outputs):
    return "\n".join(f"{name}={value}" for name, value in outputs)


def emit(stage, outputs):
    """Returns the result as the executor reported it. A hook's body may be longer than params."""
    return stage.wait_result(stage.node.wait_run(stage.deliver("emit", lines(outputs)))["id"])


def test_a_handler_is_told_its_inputs_and_a_hooks_body(stage):
    stage.start()
    job = stage.node.add_job(stage.app, handler="describe", inputs={"day": "today"})
    body = (TEXT.encode() * (1024 * KIB // len(TEXT.encode()))).ljust(1024 * KIB, b".")

    stage.node.trigger(job, inputs={"day": TEXT})
    hooked = stage.deliver("describe", body)

    for name, line in (job, f"input={TEXT}"), (hooked, f"body={body.decode()}"):
        told = stage.node.run_log(stage.node.wait_run(name, "succeeded")["id"]).splitlines()
        assert line in told and len(told) == 10


def test_outputs_reach_later_steps_and_each_item_is_a_shard(stage):
    stage.start()
    items = ["北", "长" * 20_000, ""]
    listed = json.dumps(items, ensure_ascii=False)
    stage.node.add_job(stage.app, "split", handler="emit", params=f"files={listed}\nnote=é=😀")
    load = stage.node.add_job(stage.app, "load", handler="describe")
    last = stage.node.add_job(stage.app, "last")
    steps = [
        {"job": "split"},
        {"job": "load", "needs": ["split"], "for_each": "split.files"},
        {"job": "last", "needs": ["load"], "params": "{{outputs.split.note}}"},
    ]
    stage.node.apply({"workflows": [{"app": stage.app, "name": "all", "steps": steps}]})

    stage.node.trigger(f"{stage.app}/all")

    assert stage.node.wait_run(last, "succeeded")["message"] == "é=😀"
    for run in stage.node.wait_runs(load, 3, "succeeded"):
        assert f"\nshard_param={items[run['shard']]}\n" in stage.node.run_log(run["id"])


def test_outputs_are_taken_up_to_their_limits_and_a_later_value_replaces_an_earlier(stage):
    stage.start()
    many = [(f"Az09_-{number}".ljust(64, "n"), "") for number in range(64)]
    largest = [("ab", "é" * (128 * KIB - 1))]

    for outputs in many + [(many[0][0], TEXT)], [("ab", "x" * 200 * KIB), *largest]:
        result = emit(stage, outputs)

        assert (result["state"], result["outputs"]) == ("succeeded", dict(outputs))
        assert stage.node.run(result["id"])["outputs"] == dict(outputs)


def test_an_output_that_breaks_a_rule_fails_the_run_and_is_named(stage):
    stage.start()
    bad_name = "a name has 1 to 64 letters, digits, '_' and '-'"
    cases = [
        *(([(name, "1")], bad_name) for name in ("a.b", "", "é", "n" * 65)),
        ([(f"n{number}", "") for number in range(65)], "a run has at most 64 outputs"),
        ([("a", "é" * (128 * KIB - 1)), ("bc", "")], "a run's outputs have at most 256 KiB in all"),
    ]

    for outputs, rule in cases:
        result = emit(stage, [*outputs, ("a later mistake", "")])

        assert result["state"] == "failed"
        assert result["message"] == f"output '{outputs[-1][0][:64]}': {rule}"
        assert result.get("outputs", {}) == dict(outputs[:-1])


def test_outputs_that_a_proxy_refuses_are_given_up_last(stage):
    stage.start()
    stage.proxy.before = lambda call: len(call.body) > 4 * KIB and Reply("", 413)

    result = emit(stage, [("large", "x" * 8 * KIB)])

    assert (result["state"], result.get("outputs", {})) == ("succeeded", {})


def test_outputs_outlast_the_process(stage):
    executor = stage.start(data="data")
    stage.proxy.before = lambda call: call.name == "report" and Reply("", 503)
    run = stage.begin(executor, "emit", params="rows=行-120")
    executor.wait_saved(run)

    executor.kill()
    stage.proxy.mend()
    executor.spawn()

    assert stage.wait_state(run, "succeeded")["outputs"] == {"rows": "行-120"}


@pytest.mark.parametrize("fault", ["broken offer", "mistyped offer", "echoed report"])
def test_a_secret_stays_out_of_the_executors_own_messages(stage, fault):
    secret = "hunter2xyz"
    stage.node.cli("secret", "set", f"{stage.app}/PASSWORD", stdin=secret)
    executor = stage.start()

    def has_secret(message):
        return secret in json.dumps(message)

    if fault == "echoed report":
        page = Reply(f"<html>Refused: {secret}</html>", 403, "text/html")
        spoil = stage.proxy.before = once(lambda call: has_secret(call.message), page)
    else:
        offer = json.dumps({"lease_ms": 30_000, "runs": [{"id": 1, "task": secret}]})
        text = offer.partition(secret)[0] + secret if fault == "broken offer" else offer
        spoil = stage.proxy.after = once(lambda call: has_secret(call.reply), Reply(text))
    run = stage.perform("succeed", params="{{secret.PASSWORD}}")

    assert stage.wait_result(run["id"])["message"] == secret and spoil.spoiled
    assert secret not in run["message"] and secret not in executor.log
