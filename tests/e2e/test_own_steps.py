"""Steps that define their jobs, which their workflow owns."""

import pytest

from support.flows import add_workflow
from support.node import job_path

MASK = "********"


def own(job, **fields):
    return {"job": job, "handler": "succeed", **fields}


def names(node, app):
    return [job["name"] for job in node.list("/jobs", app=app)]


def put(node, job, body):
    return node.request("PUT", f"/api/v1{job_path(job)}", body)


def test_the_jobs_come_change_and_go_with_their_workflow(node, app):
    workflow = add_workflow(node, app, own("a"), own("b", retries=2), name="w", zone="Asia/Tokyo")
    before = node.job(f"{app}/b")
    assert (before["retries"], before["zone"]) == (2, "Asia/Tokyo")
    assert before["status"]["workflow"] == workflow

    add_workflow(node, app, own("b", timeout="1m"), own("c"), name="w")
    after = node.job(f"{app}/b")
    assert (after["id"], after["retries"], after["timeout"]) == (before["id"], 0, "1m")
    assert names(node, app) == ["b", "c", "w"]

    node.cli("job", "rollback", workflow, 1)
    assert names(node, app) == ["a", "b", "w"]
    renamed = add_workflow(node, app, own("a"), name="v", renamed_from="w")
    assert node.job(f"{app}/a")["status"]["workflow"] == renamed
    node.api("DELETE", job_path(renamed))
    assert names(node, app) == []


def test_such_a_job_is_paused_but_not_changed_on_its_own(node, app):
    workflow = add_workflow(node, app, own("a"))
    for response in (
        put(node, f"{app}/a", {"handler": "succeed"}),
        put(node, f"{app}/b", {"handler": "succeed", "renamed_from": "a"}),
        node.request("DELETE", f"/api/v1{job_path(f'{app}/a')}"),
    ):
        assert response.status == 409 and workflow in response.text
    node.cli("job", "pause", f"{app}/a")
    node.api("PUT", job_path(workflow), {"steps": [own("a", retries=1)]})
    status = node.job(f"{app}/a")["status"]
    assert (status["state"], status["workflow"]) == ("paused", workflow)

    node.add_job(app, "user", then=["a"])
    assert node.request("DELETE", f"/api/v1{job_path(workflow)}").status == 409


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        ([own("plain")], "steps[0].job: the name 'APP/plain' is taken"),
        ([own("theirs")], "is taken"),
        ([own("w")], "is taken"),
        ([own("a"), own("a", name="again")], "another step defines"),
        ([own("elsewhere/a")], "must be of the app"),
        ([own("a", command=["true"])], "steps[0].command: cannot go with 'handler'"),
        ([own("a", env={"A": "1"})], "steps[0].env"),
        ([{"job": "plain", "retries": 1}], "set it in the job APP/plain"),
        ([{"job": "plain", "inputs": {"x": "1"}}], "steps[0].inputs: APP/plain has no input 'x'"),
        ([own("a", inputs={"x.y": "1"})], "'x.y' is not a name"),
        ([own("a", inputs={"x": "{{due-1x}}"})], "steps[0].inputs.x"),
        ([own("a"), own("b", for_each="a.files")], "follows no step 'a'"),
        ([own("a"), own("b", needs="a", for_each="files")], "as STEP.NAME"),
        ([own("a", max_parallel=2)], "needs 'for_each'"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(node, app, steps, cause):
    node.add_job(app, "plain")
    add_workflow(node, app, own("theirs"), name="other")
    refusal = node.apply({"workflows": [{"app": app, "name": "w", "steps": steps}]}, status=1)
    assert cause.replace("APP", app) in refusal.stderr
    assert names(node, app) == ["other", "plain", "theirs"]


def test_a_job_moves_into_a_step_and_back_with_its_history(node, app):
    apart = {
        "jobs": [{"app": app, "name": "a", "handler": "succeed"}],
        "workflows": [{"app": app, "name": "w", "steps": [{"job": "a"}]}],
    }
    joined = {"workflows": [{"app": app, "name": "w", "steps": [own("a")]}]}
    seen = []
    for file in (apart, joined, joined, apart):
        node.apply(file, "--set", app, "--prune")
        job = node.job(f"{app}/a")
        seen.append((job["id"], job["version"], "workflow" in job["status"]))
    first = seen[0][0]
    assert seen == [(first, 1, False), (first, 2, True), (first, 2, True), (first, 3, False)]


def test_a_steps_secrets_are_masked_and_an_export_applies_unchanged(rig):
    node = rig.node("--allow-net", "127.0.0.1")
    app = node.add_app()
    service = rig.server()
    http = {"url": service.url, "headers": {"Authorization": "first-secret"}}
    steps = [
        {"job": "a", "command": ["true"], "env": {"URL": "${env.URL}"}, "when": "always"},
        {"job": "b", "http": http},
    ]
    file = {"workflows": [{"app": app, "name": "w", "steps": steps}]}
    applied = node.apply(file, env={"URL": "second-secret"}).stdout
    exported = node.cli("export").stdout
    shown = applied + exported + str(node.list("/jobs")) + str(node.list("/audit"))
    assert "first-secret" not in shown and "second-secret" not in shown
    assert "jobs:" not in exported
    assert '"changes": []' in node.apply(exported, "--json").stdout

    masked = node.job(f"{app}/w")["steps"][::-1]
    assert masked[1]["env"] == {"URL": MASK}
    node.api("PUT", job_path(f"{app}/w"), {"steps": masked})
    node.trigger(f"{app}/b")
    node.wait_run(f"{app}/b")
    assert service.requests[0].headers["Authorization"] == "first-secret"

    masked[0]["http"]["url"] = rig.server().url
    assert "now calls another server" in put(node, f"{app}/w", {"steps": masked}).text
