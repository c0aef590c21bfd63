"""Inputs, outputs, `for_each`, and skipping a step."""

import json
from urllib.parse import quote

import pytest

from support import TOP, stays, wait_until
from support.flows import (
    add_workflow,
    ended,
    giving,
    items_seen,
    player,
    retry,
    run_through,
    split_map_reduce,
    states_of,
    steps_of,
)
from support.node import job_path

AWKWARD = '"; $(x) {{due}} {{inputs.b}} {{outputs.a.text}} {{secret.s}}\r\n\\ 钟&/?'


@pytest.fixture(scope="module")
def node(module_rig):
    return module_rig.node("--agent", "--allow-net", "127.0.0.1")


@pytest.fixture
def executor(rig, node, app):
    return player(rig, node, app)


def echo(name, params, *needs, **fields):
    return {"job": name, "handler": "succeed", "params": params, "needs": needs, **fields}


def test_the_example_splits_maps_and_reduces(node):
    node.cli("apply", TOP / "examples/load.yaml")
    flags = ("--input", "regions=north east", "--due", "2026-03-01 12:00", "--wait")
    node.cli("workflow", "trigger", "local/nightly-load", *flags)
    [run] = node.runs("local/nightly-load")
    assert run["inputs"] == {"day": "2026-02-28", "regions": "north east"}
    assert steps_of(run)["sum-rows"]["message"] == "2026-02-28: 39 rows from 2 files"
    assert [(each["item"], each["outputs"]) for each in node.runs("local/load-file")] == [
        ("2026-02-28/north.csv", {"rows": "20"}),
        ("2026-02-28/east.csv", {"rows": "19"}),
    ]


def test_a_trigger_gives_inputs_and_defaults_fill_the_rest(node, app, executor):
    inputs = {"a": "unused", "b": "try {{attempt}}", "empty": ""}
    job = node.add_job(app, inputs=inputs, params="{{inputs.a}}|{{inputs.b}}|{{inputs.c}}")
    run = run_through(node, job, inputs={"a": AWKWARD})
    assert run["inputs"] == {"a": AWKWARD}
    [sent] = executor.runs
    assert sent.params == AWKWARD + "|try 1|{{inputs.c}}"
    assert sent.body["inputs"] == {"a": AWKWARD, "b": "try 1", "empty": ""}

    for given, cause in (({"c": ""}, "no input 'c'; it has a, b"), ({"a": "x" * 70000}, "bytes")):
        refusal = node.request("POST", f"/api/v1{job_path(job)}/trigger", {"inputs": given})
        assert refusal.status == 400 and cause in refusal.text


def test_values_are_escaped_where_they_land_and_never_expanded(rig, node, app, executor):
    node.api("PUT", f"/apps/{app}/secrets/s", {"value": "hidden-value"})
    service = rig.server(lambda request: {"text": AWKWARD, "count": 3, "no name": 1})
    http = {
        "url": service.url + "/{{outputs.a.text}}",
        "headers": {"Given": "{{inputs.b}}"},
        "body": '{"got": "{{outputs.a.text}}", "again": "{{inputs.again}}", "s": "{{secret.s}}"}',
    }
    workflow = add_workflow(
        node,
        app,
        {"job": "a", "http": {"url": service.url}},
        echo("between", "{{secret.s}} {{outputs.a.text}} {{inputs.b}}", "a"),
        {"job": "c", "http": http, "needs": "between", "inputs": {"again": "{{outputs.a.text}}"}},
        inputs={"b": ""},
    )
    run = run_through(node, workflow, inputs={"b": "1\r\nX: {{secret.s}}"})
    assert run["state"] == "succeeded", run["message"]
    assert node.runs(f"{app}/a")[0]["outputs"] == {"text": AWKWARD, "count": "3"}
    assert executor.runs[0].params == f"hidden-value {AWKWARD} 1\r\nX: {{{{secret.s}}}}"
    request = service.requests[1]
    assert request.path == "/" + quote(AWKWARD, safe="")
    assert request.headers["Given"] == "1  X: {{secret.s}}"
    assert request.json == {"got": AWKWARD, "again": AWKWARD, "s": "hidden-value"}


def test_a_script_gets_inputs_and_outputs_in_its_variables(rig, node):
    node.api("PUT", "/apps/local/secrets/s", {"value": "hidden-value"})
    service = rig.server(lambda request: {"text": AWKWARD})
    env = {"GIVEN": "{{inputs.b}} {{due}}", "PASSED": "{{outputs.a.text}}"}

    def writing(name):
        return {"env": env, "command": ["sh", "-c", 'printf %s "$GIVEN|$PASSED" >"$0"', name]}

    own, named = rig.folder / "own", rig.folder / "named"
    job = node.add_job("local", inputs={"b": ""}, **writing(str(named)))
    workflow = add_workflow(
        node,
        "local",
        {"job": "a", "http": {"url": service.url}},
        {"job": "own", "needs": "a", **writing(str(own))},
        {"job": job, "needs": "a", "inputs": {"b": "{{inputs.b}}"}},
        {"job": "lacking", "needs": "a", "command": ["true"], "env": {"A": "{{outputs.a.no}}"}},
        inputs={"b": ""},
    )
    run = run_through(node, workflow, inputs={"b": AWKWARD})
    assert own.read_bytes() == named.read_bytes() == f"{AWKWARD} {{{{due}}}}|{AWKWARD}".encode()
    lacking = steps_of(run)["lacking"]
    assert lacking["state"] == "failed" and "'no'" in lacking["message"]


def test_a_handler_gets_inputs_in_its_properties(node, app, executor):
    job = node.add_job(app, inputs={"a": ""}, properties={"day": "{{inputs.a}}"})
    run_through(node, job, inputs={"a": AWKWARD})
    assert executor.runs[0].body["task"]["properties"] == {"day": AWKWARD}


def test_a_step_of_another_app_gets_no_secret_and_no_input_unasked(rig, node, app):
    other = node.add_app()
    for each in (app, other):
        node.api("PUT", f"/apps/{each}/secrets/s", {"value": "hidden-value"})
    executor = player(rig, node, other)
    step = {"job": node.add_job(other, inputs={"day": "own"}), "params": "{{secret.s}}"}
    run_through(node, add_workflow(node, app, step, inputs={"day": ""}), inputs={"day": "given"})
    assert (executor.runs[0].params, executor.runs[0].body["inputs"]) == (
        "{{secret.s}}",
        {"day": "own"},
    )


def test_a_stock_executors_json_result_is_its_outputs(rig, node, app):
    stock = rig.stock(node, app)
    files = [f"{number:0200}" for number in range(100)]  # More than a message keeps.
    node.add_job(app, "split", params=json.dumps({"files": files, "n": 1.5}))
    node.add_job(app, "use", params="{{outputs.split.n}} {{shard_param}}")
    steps = {"job": "split"}, {"job": "use", "needs": "split", "for_each": "split.files"}
    assert run_through(node, add_workflow(node, app, *steps))["state"] == "succeeded"
    assert sorted(run.params for run in stock.runs[1:]) == [f"1.5 {file}" for file in files]


def test_a_sharded_steps_output_is_an_array_in_shard_order(node, app, executor):
    shards = {"count": 3, "disabled": [1]}
    node.add_job(app, "a", handler="give", params='{"n": "s{{shard}}"}', shards=shards)
    run = run_through(
        node, add_workflow(node, app, {"job": "a"}, echo("b", "{{outputs.a.n}}", "a"))
    )
    assert steps_of(run)["b"]["message"] == '["s0","s2"]'


@pytest.mark.parametrize("place", ["params", "inputs", "for_each", "job"])
def test_a_missing_output_fails_the_step_that_needs_it(node, app, executor, place):
    text = "{{outputs.a.absent}}"
    node.add_job(app, "b", inputs={"x": ""}, params=text if place == "job" else "", retries=1)
    fields = {"params": text, "inputs": {"x": text}, "for_each": "a.absent"}
    step = {"job": "b", "needs": "a"} | ({place: fields[place]} if place in fields else {})
    run = run_through(node, add_workflow(node, app, giving("a", present="1"), step))
    assert run["message"] == "step 'b' failed: step 'a' has no output 'absent'"
    assert len(executor.runs) == 1


@pytest.mark.parametrize("reader", [{"for_each": "a.l"}, {"params": "{{outputs.a.l}}"}])
def test_a_step_that_is_read_goes_only_to_an_executor_that_gives_outputs(rig, node, app, reader):
    old = rig.linked(node, app, start=False)
    old.handlers["give"] = old.handlers["succeed"]
    old.start()
    steps = giving("a", l=[1]), {"job": "b", "handler": "succeed", "needs": "a"} | reader
    node.add_job(app, "a", handler="give", start_within="100ms")
    workflow = add_workflow(node, app, {"job": "a", "params": steps[0]["params"]}, steps[1])
    assert "is too old to give outputs" in run_through(node, workflow)["message"]

    player(rig, node, app)
    node.wait_executors(app, 2)
    assert [run_through(node, workflow)["state"] for _ in range(2)] == ["succeeded"] * 2


def test_an_empty_list_succeeds(node, app, executor):
    run = run_through(node, add_workflow(node, app, *split_map_reduce([])))
    assert states_of(run) == "succeeded succeeded succeeded"
    assert steps_of(run)["reduce"]["message"] == "[]"
    assert node.runs(f"{app}/map") == []


@pytest.mark.parametrize(
    ("items", "cause"),
    [("a,b", "split.items is not a JSON array"), ([0] * 10001, "10001 items; the most is 10000")],
)
def test_what_is_no_list_fails_the_step(node, app, executor, items, cause):
    run = run_through(node, add_workflow(node, app, *split_map_reduce(items)))
    assert states_of(run) == "succeeded failed skipped" and cause in run["message"]


def test_a_retry_repeats_only_the_items_that_failed(node, app, executor):
    executor.failing = {"b", "7", '{"k":1}'}
    run = run_through(node, add_workflow(node, app, *split_map_reduce(["a", "b", 7, {"k": 1}])))
    assert (steps_of(run)["map"]["items"], steps_of(run)["map"]["items_succeeded"]) == (4, 1)

    executor.failing = {"7"}
    executor.runs.clear()
    assert retry(node, node.runs(f"{app}/map")[1])["state"] == "succeeded"
    wait_until(lambda: steps_of(node.run(run["id"]))["map"]["items_succeeded"] == 2, "the news")
    run = retry(node, run)
    assert items_seen(executor) == ["b", "7", '{"k":1}']

    executor.failing = set()
    executor.runs.clear()
    run = retry(node, run)
    assert [(each.shard, each.body["shard_count"]) for each in executor.runs[:-1]] == [(2, 4)]
    assert json.loads(steps_of(run)["reduce"]["message"]) == ["aa", "bb", "77", '{"k":1}' * 2]

    executor.runs.clear()
    retry(node, run, step="map")
    assert len(items_seen(executor)) == 4


def test_max_parallel_bounds_the_items_and_a_kill_ends_them_all(node, app, executor):
    steps = split_map_reduce(list("abcde"), handler="hold", max_parallel=2)
    run_id = node.trigger(add_workflow(node, app, *steps))["firing"]
    executor.wait_runs(3)
    executor.finish(executor.runs[1].id, "failed")
    executor.wait_runs(4)
    stays(lambda: items_seen(executor) == ["a", "b", "c"], 0.3, "two at a time")
    assert [run.get("waits_for") for run in node.runs(f"{app}/map")][3:] == ["turn", "turn"]
    node.cli("workflow", "kill", run_id)
    assert [run["state"] for run in node.wait_runs(f"{app}/map", 5)] == ["failed"] + ["killed"] * 4
    assert len(items_seen(executor)) == 3


def test_a_fan_out_goes_on_after_a_crash(rig):
    node = rig.node()
    app = node.add_app()
    executor = player(rig, node, app)
    steps = split_map_reduce(list("abcde"), handler="hold", max_parallel=2)
    run_id = node.trigger(add_workflow(node, app, *steps))["firing"]
    for place in range(1, 6):
        executor.wait_runs(min(place + 2, 6))
        if place == 2:
            node.kill()
            node.start()
            stays(lambda: items_seen(executor) == ["a", "b", "c"], 0.5, "two at a time")
        executor.finish(executor.runs[place].id, outputs={"twice": str(place)})
    assert steps_of(ended(node, run_id))["reduce"]["message"] == '["1","2","3","4","5"]'
    assert items_seen(executor) == list("abcde")


def test_each_item_may_be_a_workflow(node, app, executor):
    inner = add_workflow(node, app, echo("leaf", "{{inputs.file}}!"), inputs={"file": ""})
    step = {"job": inner, "needs": "a", "for_each": "a.l", "inputs": {"file": "{{shard_param}}"}}
    run = run_through(node, add_workflow(node, app, giving("a", l=["x", "y"]), step))
    assert run["state"] == "succeeded"
    assert sorted(each.params for each in executor.runs[1:]) == ["x!", "y!"]


def test_params_keep_their_meaning_inside_the_workflow_that_they_are_given_to(node, app, executor):
    leaf = node.add_job(app, inputs={"x": ""})
    step = {"job": leaf, "inputs": {"x": "{{inputs.day}}"}}
    inner = add_workflow(node, app, step, inputs={"day": "inner"})
    middle = add_workflow(node, app, {"job": inner}, inputs={"day": "middle"})
    params = "{{inputs.day}} {{needs.said}} {{shard}}/{{shard_count}} {{shard_param}}"
    each = {"job": middle, "needs": ["a", "said"], "for_each": "a.l", "params": params}
    steps = giving("a", l=["x", "y"]), echo("said", "hello"), each
    run = run_through(
        node, add_workflow(node, app, *steps, inputs={"day": ""}), inputs={"day": "{{due}}"}
    )
    assert run["state"] == "succeeded"
    assert [(sent.params, sent.body["inputs"]) for sent in executor.runs[2:]] == [
        ("{{due}} hello 0/2 x", {"x": "inner"}),
        ("{{due}} hello 1/2 y", {"x": "inner"}),
    ]


def test_an_output_in_a_text_that_the_step_replaces_is_not_needed(node, app, executor):
    job = node.add_job(app, params="{{outputs.a.absent}}", inputs={"x": "{{outputs.a.absent}}"})
    step = {"job": job, "needs": "a", "params": "{{outputs.a.l}}", "inputs": {"x": "given"}}
    assert (
        run_through(node, add_workflow(node, app, giving("a", l="1"), step))["state"] == "succeeded"
    )
    assert (executor.runs[1].params, executor.runs[1].body["inputs"]) == ("1", {"x": "given"})


def test_items_that_are_numbers_keep_their_value(node, app, executor):
    items = '[1700000000.123456, 0.1, 18446744073709551615, "\\ud83d"]'
    run_through(node, add_workflow(node, app, *split_map_reduce(items, max_parallel=1)))
    assert items_seen(executor) == ["1700000000.123456", "0.1", "18446744073709551615", "\ufffd"]


@pytest.mark.parametrize(
    ("start", "odd", "read"),
    [("", "18446744073709551615", "18446744073709551615"), ("\ufeff", '"\\u0000"', "\ufffd")],
)
def test_an_odd_member_of_a_reply_costs_no_output(rig, node, app, start, odd, read):
    service = rig.server(lambda request: f'{start}{{"name": "x", "odd": {odd}}}'.encode())
    job = node.add_job(app, http={"url": service.url})
    assert run_through(node, job)["outputs"] == {"name": "x", "odd": read}


def test_a_json_value_outside_quotes_is_sent_as_json(rig, node, app):
    service = rig.server(lambda request: {})
    body = '{"\\"": {{inputs.list}}, "text": "{{inputs.list}}", "ids": [{{inputs.ids}}]}'
    job = node.add_job(
        app, http={"url": service.url, "body": body}, inputs={"list": "", "ids": "1,2"}
    )
    run_through(node, job, inputs={"list": '["a"]'})
    run_through(node, job, inputs={"list": '1, "admin": true'})
    assert service.requests[0].json == {'"': ["a"], "text": '["a"]', "ids": [1, 2]}
    assert '"admin"' not in service.requests[1].text


def test_a_value_cannot_lead_a_call_up_its_path(rig, node, app):
    service = rig.server(lambda request: {})
    url = service.url + "/old/../users/{{inputs.a}}{{inputs.b}}/file?in=/{{inputs.a}}"
    job = node.add_job(app, http={"url": url}, inputs={"a": "", "b": ""})
    for a, b in ("..", ""), (".", ""), (".", "."):
        run = run_through(node, job, inputs={"a": a, "b": b})
        assert run["state"] == "failed" and "'.' or '..'" in run["message"]
    assert run_through(node, job, inputs={"a": "..", "b": "x"})["state"] == "succeeded"
    assert [request.path for request in service.requests] == ["/users/..x/file?in=/.."]


def test_a_skipped_step_lets_the_rest_go_on(node, app, executor):
    workflow = add_workflow(
        node,
        app,
        {"job": "bad", "handler": "fail"},
        {"job": "worse", "handler": "fail"},
        echo("after", "after", "bad"),
        echo("page", "page", "bad", when="failure"),
        echo("tidy", "tidy", "after", when="always"),
    )
    first = run_through(node, workflow)
    refusal = node.cli("workflow", "skip", first["id"], "--step", "after", status=1)
    assert "'after' never started" in refusal.stderr

    executor.runs.clear()
    second = ended(node, node.cli_json("workflow", "skip", workflow, "--step", "bad")["id"])
    assert states_of(second) == "skipped failed succeeded succeeded succeeded"
    assert second["state"] == "failed" and steps_of(second)["bad"]["skipped_by"]
    assert [run.params for run in executor.runs] == ["after", "tidy"]
    assert node.get(f"/runs/{second['id']}/retry")["steps"] == ["worse"]
    assert node.request("POST", f"/api/v1/runs/{first['id']}/skip", {"step": "worse"}).status == 409

    third = ended(node, node.api("POST", f"/runs/{second['id']}/skip", {"step": "worse"})["id"])
    assert (third["state"], third["attempt"], len(executor.runs)) == ("succeeded", 3, 2)
    assert "skip" in [entry["action"] for entry in node.get("/audit")["items"]]


def test_skipping_items_in_a_running_workflow_reduces_the_others(node, app, executor):
    executor.failing = {"b"}
    steps = *split_map_reduce(list("abc")), {"job": "long", "handler": "hold"}
    run_id = node.trigger(add_workflow(node, app, *steps))["firing"]
    wait_until(lambda: "failed" in states_of(node.run(run_id)), "the failure")
    assert node.api("POST", f"/runs/{run_id}/skip", {"step": "map"})["id"] == run_id
    assert node.wait_run(f"{app}/reduce")["message"] == '["aa","cc"]'
    executor.finish(node.wait_run(f"{app}/long", "running")["id"])
    assert ended(node, run_id)["state"] == "succeeded"


@pytest.mark.parametrize(
    ("step", "warning"),
    [
        ({"params": "{{inputs.dya}}"}, "steps[1].params: {{inputs.dya}} stays as it is"),
        ({"params": "{{outputs.a.x}}", "needs": []}, "no step of that name comes before"),
        ({"params": "{{outputs.x}}"}, "is named as {{outputs.STEP.NAME}}"),
        ({"inputs": {"x": "{{secret.s}}"}}, "inputs take no secrets"),
        ({"command": ["echo", "{{inputs.day}}"]}, "put it in env"),
        ({"command": ["true"], "env": {"A": "{{inputs.no}}"}}, "`inputs` has no such name"),
        ({"command": ["true"], "env": {"A": "{{outputs.no.x}}"}}, "after a step of that name"),
        ({"command": ["echo", "{{outputs.a.x}}"]}, "put it in env"),
    ],
)
def test_apply_warns_of_what_stays_as_it_is(node, app, step, warning):
    steps = [giving("a"), {"job": "b", "needs": ["a"], "command": ["true"]} | step]
    workflow = {"app": app, "name": "w", "inputs": {"day": ""}, "steps": steps}
    assert warning in node.apply({"workflows": [workflow]}).stderr
