"""`belfry check`, and folders of job files."""

from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
BASE = """\
channels:
  - {name: ops, type: slack, url: "${env.OPS_HOOK}"}
  - {name: pager, type: webhook, url: "https://${env.HOST}/x", body: "${env.BODY}"}
apps:
  - {name: shop, token: "${env.SHOP_TOKEN}", alert: [ops]}
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def job(name, fields="", app="shop"):
    return f"jobs:\n  - app: {app}\n    name: {name}\n    handler: work\n    {fields}\n"


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "jobs"


def test_a_folder_is_valid_with_no_node_and_no_secret(rig, folder):
    files = {
        "base.yaml": BASE,
        "deep/er/a.YML": job("a", 'then: [b]\n    params: "${var.stage}"'),
        "b.json": '{"jobs": [{"app": "shop", "name": "b", "handler": "work"}]}',
        "exported.yaml": 'channels: [{name: old, type: slack, url: "********"}]',
        "notes.md": ": no",
        "belfry.schema.json": '{"type": "object"}',
        ".github/ci.yaml": "on: push",
    }
    write(folder, files)
    (folder / "deep/up").symlink_to(folder)
    done = rig.belfry("check", folder, folder / "b.json", "--var", "stage=ci", "--strict")
    assert (done.stdout, done.stderr) == ("valid: 6 definitions in 4 files\n", "")
    assert "a.YML: line 6" in rig.belfry("check", folder, status=1).stderr


def test_every_error_is_told_with_its_file_and_line(rig, folder):
    faults = {
        "cron.yaml": (job("a", 'cron: "61 * * * *"'), "line 5: jobs[0].cron"),
        "field.yaml": (job("b", "retires: 2"), "line 5: jobs[0].retires"),
        "route.yaml": (job("c", "route: nearest"), "line 5: jobs[0].route"),
        "shown.yaml": (job("d", 'params: "${env.KEY}"'), "line 5: jobs[0].params"),
        "syntax.yaml": ("jobs: [", "line"),
        "twice.yaml": (job("a"), "line 3: jobs[0].name: 'shop/a' is defined twice: also in"),
        "cycle.yaml": (job("e", "then: [f]"), "line 2: jobs[0]: jobs would start each other"),
    }
    write(folder, {name: text for name, (text, _) in faults.items()})
    write(folder, {"other.yaml": job("f", "then: [e]")})
    told = rig.belfry("check", folder, status=1).stderr
    for name, (_, start) in faults.items():
        assert f"{folder / name}: {start}" in told
    assert "7 errors" in told
    rig.belfry("check", folder / "route.yaml", "--plugin-name", "nearest")


def test_what_only_a_node_can_know_is_a_warning(rig, folder):
    write(folder, {"a.yaml": job("a", 'alert: [opps]\n    at: "2020-01-01 10:00"')})
    told = rig.belfry("check", folder).stderr
    assert "line 5: jobs[0].alert: no file defines the channel 'opps'" in told
    assert "the app 'shop'" in told
    assert "at: has passed" in told
    rig.belfry("check", folder, "--strict", status=1)
    write(folder, {"a.yaml": ""})
    assert "a.yaml is empty" in rig.belfry("check", folder, "--strict", status=1).stderr


def test_a_step_defines_its_job_and_may_not_take_a_name(rig, folder):
    flow = "workflows: [{app: local, name: flow, steps: [{job: own, command: [date]}]}]"
    write(folder, {"a.yaml": job("a", "then: [own]", "local"), "flow.yaml": flow})
    rig.belfry("check", folder, "--strict")
    write(folder, {"own.yaml": job("own", app="local")})
    told = rig.belfry("check", folder, status=1).stderr
    assert "flow.yaml: line 1: workflows[0].steps[0].job: 'local/own' is taken" in told


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("groups: [{name: ops, roles: {local: boss}}]", "line 1: groups[0].roles"),
        ("groups: [{name: ops, roles: {shpo: viewer}}]", "no file defines the app 'shpo'"),
        (
            "workflows: [{app: local, name: w, steps: [{job: a, inputs: {dya: x}}]}]",
            "line 1: workflows[0].steps[0].inputs: local/a has no input 'dya'; it has day",
        ),
        (
            "workflows: [{app: local, name: w, steps: [{job: b, command: [echo, '{{due}}']}]}]",
            "line 1: workflows[0].steps[0]: command",
        ),
    ],
)
def test_groups_and_steps_are_checked_as_a_node_would(rig, folder, text, told):
    write(folder, {"a.yaml": job("a", "inputs: {day: today}", "local"), "b.yaml": text})
    assert told in rig.belfry("check", folder, "--strict", status=1).stderr


def test_the_examples_are_valid(rig):
    variables = [
        "zookeeper=zk:2181",
        "image=app:1",
        "url=https://example.com/a",
        "sha256=" + "0" * 64,
    ]
    for example in EXAMPLES.glob("*.yaml"):
        rig.belfry("check", example, *(f"--var={variable}" for variable in variables))


def test_apply_takes_a_folder_and_names_the_file_of_the_nodes_refusal(node, app, folder):
    folder.mkdir()
    assert "has no .yaml" in node.cli("apply", folder, "--set", "x", "--prune", status=1).stderr
    write(folder, {"a.yaml": job("a", "then: [b]", app)})
    for fields, start in [
        ("alert: [absent]", "sub/b.yaml: line 5: jobs[0].alert[0]"),
        ("then: [a]", ".yaml: line 2: jobs[0]: jobs would start each other"),
    ]:
        write(folder, {"sub/b.yaml": job("b", fields, app)})
        assert start in node.cli("apply", folder, status=1).stderr
        assert node.list("/jobs", app=app) == []
    write(folder, {"sub/b.yaml": job("b", "", app)})
    node.cli("apply", folder)
    assert [each["name"] for each in node.list("/jobs", app=app)] == ["a", "b"]


@pytest.mark.parametrize(
    ("fields", "place"),
    [
        ("command: [rsync, -a, ~, /b]", "command[2]"),
        ("command: [echo, null]", "command[1]"),
        ("command: [a]\n    env: {HOSTS: a,b}", "env.b"),
        ("command: [a]\n    env: {HOME: ~}", "env.HOME"),
        ("handler: h\n    labels: {zone:east}", "labels.zone:east"),
        ("http: {url: /x, headers: {Cache-Control: no-cache, no-store}}", "http.headers.no-store"),
        ("handler: h\n    shards: {count: 2, params: [a, NULL]}", "shards.params[1]"),
        ("command: [a, '', '~', 1.10]\n    inputs: {day: , to: ''}\n    params: ~", None),
        ("command: [a]\n    env: &env\n      EMPTY:\n    inputs: {<<: *env}", None),
    ],
)
def test_a_null_that_becomes_empty_text_is_warned_of(rig, node, app, folder, fields, place):
    write(folder, {"a.yaml": f"jobs:\n  - app: {app}\n    name: j\n    {fields}\n"})
    for done in (rig.belfry("check", folder), node.cli("apply", folder)):
        told = [line for line in done.stderr.splitlines() if "empty text" in line]
        assert [f"jobs[0].{place}: " in line for line in told] == ([True] if place else [])


def test_a_number_in_json_that_becomes_other_text_is_warned_of(rig, folder):
    step = '{"name": "s", "command": ["a", 1.10, 1.5, 7, null], "params": 1e3}'
    flow = f'{{"app": "shop", "name": "w", "steps": [{step}]}}'
    write(folder, {"a.json": f'{{"apps": [{{"name": "shop"}}],\n"workflows": [{flow}]}}'})
    told = rig.belfry("check", folder, "--strict", status=1).stderr
    for place in ("command[1]: is a number", "command[4]: has no value", "params: is a number"):
        assert f"line 2: workflows[0].steps[0].{place}" in told
    assert "3 warnings" in told
