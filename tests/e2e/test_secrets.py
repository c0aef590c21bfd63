"""Named secrets: keeping them, filling them in, and masking them."""

import json
from urllib.parse import parse_qs, urlsplit

import pytest

from support import TOP, Reply, unique, wait_until
from support.by_hand import HandStore
from support.node import job_path

VALUE = 'pa55 "word"&more'
STARS, MASK = "*" * len(VALUE), "********"
USE = "{{secret.DB}}"


@pytest.fixture(scope="module")
def node(module_rig):
    return module_rig.node("--agent", "--allow-net", "127.0.0.1")


def put(node, app, name="DB", value=VALUE):
    return node.api("PUT", f"/apps/{app}/secrets/{name}", {"value": value})


@pytest.fixture
def app(node):
    """A new app with the secret DB."""
    name = node.add_app()
    put(node, name)
    return name


def run_once(node, job, **fields):
    return node.run(wait_ended(node, node.trigger(job, **fields)["firing"]))


def wait_ended(node, run_id):
    node.wait_until(lambda: node.run(run_id)["state"] not in ("pending", "running"), "a run's end")
    return run_id


def add_workflow(node, app, **fields):
    workflow = f"{app}/{unique('flow')}"
    node.api("PUT", job_path(workflow), fields)
    return workflow


class TestKeeping:
    def test_a_secret_is_set_listed_and_removed_but_never_shown(self, node):
        app = node.add_app()
        node.cli("secret", "set", f"{app}/DB", stdin="first-value\n")
        node.cli("secret", "set", f"{app}/DB", "--file", "-", stdin="second-value\n")
        job = node.add_job(app, params=USE)
        node.add_app(app, title="An edit of the app keeps its secrets")
        node.api("POST", f"/apps/{app}/rotate-token", {})

        [listed] = node.cli_json("secret", "list", "--app", app)
        assert (listed["name"], listed["version"], listed["used_by"]) == ("DB", 2, [job])
        assert job in node.cli("secret", "list", "--app", app).stdout
        paths = [
            "/secrets",
            f"/apps/{app}/secrets/DB",
            f"/apps/{app}",
            "/apps",
            "/export",
            "/audit",
        ]
        assert "-value" not in json.dumps([node.get(path) for path in paths]) + node.log

        assert f"still used by {job}" in node.cli("secret", "remove", f"{app}/DB", status=1).stderr
        node.add_job(app, job.split("/")[1], params="no secret")
        node.cli("secret", "remove", f"{app}/DB")
        assert node.list("/secrets", app=app) == []
        trail = [entry for entry in node.list("/audit", app=app) if entry["kind"] == "secret"]
        assert [entry["action"] for entry in trail] == ["remove", "update", "create"]
        assert {entry["name"] for entry in trail} == {f"{app}/DB"}

    @pytest.mark.parametrize(
        ("given", "kept"),
        [("line\n", "line"), ("line\r\n", "line"), ("\ufeffline", "line"), ("a\nb\n", "a\nb\n")],
    )
    def test_only_a_single_line_loses_its_end(self, node, rig, app, given, kept):
        (rig.folder / "value").write_bytes(given.encode())
        node.cli("secret", "set", f"{app}/DB", "--file", rig.folder / "value")
        executor = rig.linked(node, app)
        node.trigger(node.add_job(app, params=USE))
        assert executor.wait_run().params == kept

    @pytest.mark.parametrize(
        ("content", "cause"),
        [
            (b"\n", "is empty"),
            (b"\xff\xfe", "is not UTF-8 text"),
            (b"a\0b", "is not UTF-8 text"),
            (MASK.encode(), "is the mask"),
            (b"x" * 16385, "16384"),
            (b"x" * 20000, "is larger than"),
        ],
        ids=["empty", "not UTF-8", "NUL", "mask", "just too long", "far too long"],
    )
    def test_a_bad_value_is_refused(self, node, rig, app, content, cause):
        (rig.folder / "value").write_bytes(content)
        words = ["secret", "set", f"{app}/DB", "--file", rig.folder / "value"]
        assert cause in node.cli(*words, status=1).stderr
        assert node.get(f"/apps/{app}/secrets/DB")["version"] == 1

    def test_slips_are_told(self, node, app):
        assert "hunter2" not in node.cli("secret", "set", f"{app}/DB=hunter2", status=2).stderr
        assert "hunter2" not in node.cli("secret", "set", f"{app}/DB", "hunter2", status=2).stderr
        assert "did you mean 'DB'" in node.cli("secret", "remove", f"{app}/db", status=1).stderr
        assert "not masked" in node.cli("secret", "set", f"{app}/PIN", stdin="123").stderr
        assert "white space" in put(node, app, "PASTED", "token ")["warnings"][0]
        assert node.request("PUT", f"/api/v1/apps/{app}", {"secrets": []}).status == 400

    def test_an_app_holds_only_so_much(self, node):
        app = node.add_app()
        for number in range(16):
            put(node, app, f"S{number}", "x" * 16384)
        refused = node.request("PUT", f"/api/v1/apps/{app}/secrets/MORE", {"value": "x"})
        assert refused.status == 409 and "256 KiB" in refused.text
        put(node, app, "S0", "y" * 16384)

    def test_pages_leave_out_no_secret(self, node):
        stem = unique("paged")
        wanted = [(app, name) for app in (stem, f"{stem}-b") for name in ("A", "A-1", "B")]
        for app, name in reversed(wanted):
            put(node, node.add_app(app), name)
        found, page = [], {"next": f"{stem}/"}
        while len(found) < len(wanted):
            page = node.get("/secrets", limit=1, cursor=page["next"])
            found += [(item["app"], item["name"]) for item in page["items"]]
        assert found == wanted


class TestFillingIn:
    def test_the_example_runs_as_it_says(self, node):
        node.cli("secret", "set", "local/DB_PASSWORD", stdin="correct-horse-battery\n")
        assert not node.cli("apply", TOP / "examples/secrets.yaml").stderr
        log = node.run_log(run_once(node, "local/connect")["id"])
        assert "has 21 characters" in log and f"shop:{'*' * 21}@db" in log
        assert node.job("local/connect")["env"] == {"DB_PASSWORD": "{{secret.DB_PASSWORD}}"}

    def test_a_linked_executor_gets_the_present_value(self, node, rig, app):
        executor = rig.linked(node, app)
        properties = {"url": f"db://{USE}/{{{{shard}}}}"}
        job = node.add_job(app, params=f"{{{{shard}}}} {USE}", properties=properties)
        run_once(node, job)
        put(node, app, value="{{run_id}} {{secret.DB}}")
        run_once(node, job)
        first, second = executor.runs
        assert first.params == f"0 {VALUE}"
        assert first.body["task"]["properties"] == {"url": f"db://{VALUE}/{{{{shard}}}}"}
        assert second.params == "0 {{run_id}} {{secret.DB}}"

    def test_a_stock_executor_gets_it_and_the_run_does_not_keep_it(self, node, rig, app):
        executor = rig.stock(node, app)
        run = run_once(node, node.add_job(app, params=f"use {USE}"))
        assert executor.runs[0].params == f"use {VALUE}"
        assert run["message"] == f"use {MASK}" and "pa55" not in json.dumps(run)

    def test_an_http_job_escapes_it_and_masks_the_echo(self, node, rig, app):
        server = rig.server(lambda call: Reply("." * 290 + VALUE + call.path + call.text, 400))
        http = {
            "url": f"{server.url}/?key={USE}",
            "headers": {"Authorization": f"Bearer {USE}"},
            "body": f'{{"key": "{USE}"}}',
        }
        job = node.add_job(app, http=http)
        run = run_once(node, job)
        [call] = server.requests
        assert parse_qs(urlsplit(call.path).query) == {"key": [VALUE]}
        assert (call.headers["Authorization"], call.json) == (f"Bearer {VALUE}", {"key": VALUE})
        assert STARS in node.run_log(run["id"])
        assert "pa55" not in node.run_log(run["id"]) + run["message"]
        assert node.job(job)["http"]["headers"] == http["headers"]

    def test_nothing_that_a_trigger_or_a_run_gives_is_filled_in(self, node, rig, app):
        executor = rig.linked(node, app, start=False, abilities=["inputs", "outputs"])
        executor.handlers["emit"] = lambda run: executor.report(
            results=[{"id": run.id, "state": "succeeded", "message": USE, "outputs": {"x": USE}}]
        )
        executor.start()
        job = node.add_job(app, params=f"{{{{inputs.x}}}} {USE}", inputs={"x": ""})
        run_once(node, job, params=USE)
        run_once(node, job, inputs={"x": USE})
        steps = [
            {"name": "a", "job": node.add_job(app, handler="emit")},
            {"job": job, "needs": ["a"], "params": f"{{{{needs.a}}}} {{{{outputs.a.x}}}} {USE}"},
        ]
        run_once(node, add_workflow(node, app, steps=steps))
        run_once(node, add_workflow(node, app, steps=[{"job": job}], params=USE), params=USE)
        given = [run.params for run in executor.runs if run.handler != "emit"]
        assert given == [USE, f"{USE} {VALUE}", f"{USE} {USE} {VALUE}", USE]

    def test_only_a_step_of_the_workflows_app_gets_it(self, node, rig, app):
        other = node.add_app()
        put(node, other, value="the other app's")
        ours, theirs = rig.linked(node, app), rig.linked(node, other)
        retried = node.add_job(app, handler="fail", retries=1, retry_delay="1ms")
        steps = [{"job": retried}, {"job": node.add_job(other), "params": USE}]
        workflow = add_workflow(node, app, steps=steps, params=USE)
        run_once(node, workflow)
        assert [run.params for run in ours.runs + theirs.runs] == [VALUE, VALUE, USE]
        assert "pa55" not in json.dumps(node.list("/runs", app=app))
        assert node.get(f"/apps/{app}/secrets/DB")["used_by"] == [workflow]
        assert node.get(f"/apps/{other}/secrets/DB")["used_by"] == []
        assert "another app" in " ".join(node.job(workflow)["status"]["warnings"])

    def test_nor_is_what_a_hook_or_a_delayed_trigger_gives(self, node, rig, app):
        executor = rig.linked(node, app, abilities=["inputs", "body"])
        hook = {"verify": "bearer", "secret": "of-the-hook"}
        job = node.add_job(app, params=USE, hook=hook)
        workflow = add_workflow(node, app, steps=[{"job": job}], params=USE, hook=hook)
        for each in job, workflow:
            sent = node.request("POST", f"/hooks/{each}", USE, token="of-the-hook")
            wait_ended(node, sent.json["firing"])
            run_once(node, each, params=USE, at="+1ms")
            run_once(node, each, at="+1ms")
        assert [run.params for run in executor.runs] == [USE, USE, VALUE] * 2

    def test_a_step_with_its_own_work_uses_it_as_a_job_does(self, node, rig, app):
        executor = rig.linked(node, app)
        env = {"DB": USE, "LATER": "{{secret.LATER}}"}
        flow = {"app": app, "name": "flow", "steps": [{"job": "own", "command": ["x"], "env": env}]}
        assert f"there is no secret '{app}/LATER'" in node.apply({"workflows": [flow]}).stderr
        run_once(node, f"{app}/flow")
        assert executor.runs[0].body["task"]["env"] == env | {"DB": VALUE}
        assert f"used by {app}/own" in node.cli("secret", "remove", f"{app}/DB", status=1).stderr
        node.api("DELETE", job_path(f"{app}/flow"))
        node.cli("secret", "remove", f"{app}/DB")

    def test_a_missing_one_is_named_and_stays_as_it_is(self, node, rig, app):
        executor = rig.linked(node, app)
        job = {"app": app, "name": "j", "handler": "succeed", "params": "{{secret.DBB}}"}
        for flags in ["--dry-run"], []:
            warned = node.apply({"jobs": [job]}, *flags).stderr
            assert f"there is no secret '{app}/DBB'; did you mean 'DB'?" in warned
        run_once(node, f"{app}/j")
        put(node, app, "DBB", "set later")
        run_once(node, f"{app}/j")
        assert [run.params for run in executor.runs] == ["{{secret.DBB}}", "set later"]
        assert node.job(f"{app}/j")["status"]["warnings"] == []

    @pytest.mark.parametrize(
        ("work", "advice"),
        [
            ({"command": ["x"], "env": {"A": "${{ secrets.DB }}"}}, "is written {{secret.NAME}}"),
            ({"command": ["x", USE]}, "only env, params, properties and http"),
            ({"script": {"source": f"echo {USE}"}}, "only env, params, properties and http"),
            ({"command": ["x"], "shards": {"count": 1, "params": [USE]}}, "shards.params: "),
            (
                {"command": ["x"], "artifact": {"url": f"http://a/?{USE}", "sha256": "0" * 64}},
                "artifact.url: ",
            ),
        ],
    )
    def test_one_that_will_not_be_filled_in_is_warned_of(self, node, app, work, advice):
        assert advice in " ".join(node.job(node.add_job(app, **work))["status"]["warnings"])
        assert node.get(f"/apps/{app}/secrets/DB")["used_by"] == []

    def test_a_job_may_not_grow_without_bound(self, node, app):
        job = {"command": ["x"], "env": {f"V{number}": USE for number in range(101)}}
        refused = node.request("PUT", f"/api/v1/apps/{app}/jobs/big", job)
        assert refused.status == 400 and "more than 100" in refused.text

    def test_a_placeholder_cannot_become_the_secret_of_a_hook(self, node, app):
        job = {"handler": "h", "hook": {"verify": "bearer", "secret": USE}}
        refused = node.request("PUT", f"/api/v1/apps/{app}/jobs/hooked", job)
        assert refused.status == 400 and "hook.secret: " in refused.text

    def test_what_the_first_release_stored_stays_until_it_is_edited(self, rig):
        store = HandStore(rig, None, "sqlite")
        node = store.node()
        job = node.add_job(node.add_app("shop"), "old")
        node.stop()
        store.rewrite(job, params=USE)
        node.start()
        put(node, "shop")
        executor = rig.linked(node, "shop")
        node.add_job("shop", "old", params=USE)
        node.cli("job", "pause", job)
        node.cli("job", "resume", job)
        assert "until the job is edited" in " ".join(node.job(job)["status"]["warnings"])
        run_once(node, job)
        node.add_job("shop", "old", params=USE, description="edited")
        run_once(node, job)
        assert [run.params for run in executor.runs] == [USE, VALUE]


class TestMasking:
    @pytest.fixture
    def held(self, node, rig, app):
        """An executor, and the id of a run that it holds."""
        executor = rig.linked(node, app)
        node.trigger(node.add_job(app, handler="hold"))
        return executor, executor.wait_run().id

    def test_a_follower_sees_no_part_of_a_value_that_comes_byte_by_byte(self, node, held):
        executor, run = held
        seen, cursor = "", 0
        for offset, letter in enumerate(f"<{VALUE}> pa"):
            executor.report(output=[{"id": run, "offset": offset, "text": letter}])
            page = node.get(f"/runs/{run}/log", **{"from": cursor})
            seen, cursor = seen + page["text"], page["next"]
            assert not page["more"]
        assert seen == f"<{STARS}> "
        executor.finish(run)
        wait_ended(node, run)
        assert node.get(f"/runs/{run}/log", **{"from": cursor})["text"] == "pa"

    def test_messages_progress_and_outputs_are_masked_also_after_a_change(self, node, app, held):
        executor, run = held
        put(node, app, value="the next value")
        executor.report(progress=[{"id": run, "percent": 5, "message": f"at {VALUE}"}])
        assert node.get(f"/runs/{run}/log")["progress"]["message"] == f"at {MASK}"
        outputs = {"old": VALUE, "list": json.dumps([VALUE, "the next value"])}
        result = {"id": run, "state": "succeeded", "message": f"was {VALUE}", "outputs": outputs}
        assert executor.report(results=[result]).status == 200
        assert node.run(run)["message"] == f"was {MASK}"
        assert node.run(run)["outputs"] == {"old": MASK, "list": json.dumps([MASK, MASK])}

    @pytest.mark.parametrize("work", ["http", "stock"])
    def test_a_json_result_gives_masked_outputs_however_it_is_written(self, node, rig, app, work):
        put(node, app, "PIN", "4711")
        as_go_writes = json.dumps(VALUE).replace("&", "\\u0026")
        items = json.dumps(f"[{as_go_writes}]")
        result = f'{{"text": {as_go_writes}, "items": {items}, "pin": 4711, "rows": 7}}'
        if work == "http":
            job = node.add_job(app, http={"url": rig.server(lambda call: Reply(result)).url})
        else:
            executor = rig.stock(node, app)
            executor.handlers["work"] = lambda run: executor.finish(run.id, "succeeded", result)
            job = node.add_job(app, handler="work")
        run = run_once(node, job)
        assert run["outputs"] == {"text": MASK, "items": f'["{MASK}"]', "pin": MASK, "rows": "7"}
        assert "pa55" not in run["message"] + node.run_log(run["id"])

    def test_a_stock_executors_log_and_refusal_are_masked_also_in_alerts(self, node, rig):
        hook = rig.server()
        channel = unique("channel")
        node.api("PUT", f"/channels/{channel}", {"type": "webhook", "url": hook.url})
        app = node.add_app(alert=[channel])
        put(node, app)
        executor = rig.stock(node, app)

        def fail(run):
            executor.logs[run.id] = [f"signing in with {VALUE}"]
            executor.finish(run.id, "failed", f"{VALUE} is wrong")

        executor.handlers["work"] = fail
        job = node.add_job(app, handler="work")
        assert node.run_log(run_once(node, job)["id"]) == f"signing in with {MASK}\n"
        alert = wait_until(lambda: hook.requests)[0].text
        assert f"signing in with {MASK}" in alert and f"{MASK} is wrong" in alert

        executor.script["run"] = lambda call: executor.envelope(500, f"cannot use {VALUE}")
        assert f"cannot use {MASK}" in run_once(node, job)["message"]
