"""POST /apply and GET /export."""

import threading

import pytest

from support import unique
from support.access import new_token

DAILY = {"cron": "0 2 * * *", "handler": "succeed"}


def job(app, name, **fields):
    return {"app": app, "name": name, **DAILY, **fields}


def try_apply(node, file, token=..., **options):
    return node.request("POST", "/api/v1/apply", {"file": file, **options}, token=token)


def apply(node, file, **options):
    response = try_apply(node, file, **options)
    assert response.status == 200, response
    return response.json


def actions(result):
    return [(change["action"], change["name"]) for change in result["changes"]]


def names(node, app):
    return [each["name"] for each in node.list("/jobs", app=app)]


def problems(response):
    assert response.status == 400, response
    return {problem["path"]: problem["message"] for problem in response.json["errors"]}


def test_a_second_apply_changes_nothing_and_a_pause_survives_it(node, app):
    file = {"jobs": [job(app, f"job-{number}") for number in range(100)]}
    assert len(apply(node, file)["changes"]) == 100
    node.api("POST", f"/apps/{app}/jobs/job-7/pause", {"reason": "on call"})
    trail = node.list("/audit", app=app)

    assert apply(node, file) == {"changes": [], "unchanged": 100, "warnings": []}
    assert node.list("/audit", app=app) == trail

    file["jobs"][7]["params"] = "new"
    assert actions(apply(node, file)) == [("update", f"{app}/job-7")]
    assert node.job(f"{app}/job-7")["status"]["pause"]["reason"] == "on call"


def test_bad_entries_are_all_named_and_nothing_is_applied(node, app):
    jobs = [job(app, f"job-{number}") for number in range(100)]
    jobs[40]["cron"] = "0 25 * * *"
    jobs[99]["timeout"] = "soon"
    new_app = unique("app")

    response = try_apply(node, {"apps": [{"name": new_app}], "jobs": jobs})

    assert list(problems(response)) == ["jobs[40].cron", "jobs[99].timeout"]
    assert names(node, app) == []
    assert node.request("GET", f"/api/v1/apps/{new_app}").status == 404


@pytest.mark.parametrize("dry_run", [False, True])
def test_an_id_in_use_undoes_all_that_came_before_it(node, app, dry_run):
    taken = node.job(node.add_job(app, "first"))["id"]
    many = [job(app, f"job-{number}") for number in range(200)]
    file = {"calendars": [{"name": app}], "jobs": [*many, job(app, "b", id=taken)]}

    response = try_apply(node, file, dry_run=dry_run)

    assert (response.status, str(taken) in response.json["detail"]) == (409, True)
    assert names(node, app) == ["first"]
    assert node.request("GET", f"/api/v1/calendars/{app}").status == 404


def test_a_dry_run_gives_the_difference_and_stores_nothing(node, app):
    apply(node, {"jobs": [job(app, "a")]})
    result = apply(node, {"jobs": [job(app, "a", cron="0 3 * * *"), job(app, "b")]}, dry_run=True)

    assert actions(result) == [("update", f"{app}/a"), ("create", f"{app}/b")]
    assert result["changes"][0]["fields"] == [
        {"field": "cron", "before": "0 2 * * *", "after": "0 3 * * *"}
    ]
    assert [(each["name"], each["version"]) for each in node.list("/jobs", app=app)] == [("a", 1)]


@pytest.mark.parametrize(
    ("fields", "path"),
    [
        ({"app": "nowhere"}, "jobs[0].app"),
        ({"then": ["nowhere"]}, "jobs[0].then[0]"),
        ({"calendar": "nowhere"}, "jobs[0].calendar"),
        ({"alert": ["nowhere"]}, "jobs[0].alert[0]"),
    ],
)
def test_a_name_that_leads_nowhere_is_refused(node, app, fields, path):
    assert "nowhere" in problems(try_apply(node, {"jobs": [job(app, "a") | fields]}))[path]


def test_entries_may_name_what_comes_later_in_the_file(node):
    name = unique("new")
    file = {
        "workflows": [{"app": name, "name": "flow", "steps": [{"job": "a"}]}],
        "jobs": [job(name, "a", then=["b"], calendar=name), job(name, "b")],
        "apps": [{"name": name, "alert": [name]}],
        "channels": [{"name": name, "type": "webhook", "url": "https://example.com/hook"}],
        "calendars": [{"name": name, "weekdays": ["mon"]}],
    }
    kinds = [change["kind"] for change in apply(node, file, set=name)["changes"]]
    assert kinds == ["channel", "calendar", "app", "job", "job", "workflow"]

    for path in (f"channels/{name}", f"calendars/{name}", f"apps/{name}", f"apps/{name}/jobs/b"):
        assert node.request("DELETE", f"/api/v1/{path}").status == 409
    assert {action for action, _ in actions(apply(node, {}, set=name, prune=True))} == {"remove"}
    assert node.request("GET", f"/api/v1/apps/{name}").status == 404


def test_a_cycle_through_stored_jobs_is_refused_by_name(node, app):
    apply(node, {"jobs": [job(app, "a", then=["b"]), job(app, "b", then=["c"]), job(app, "c")]})
    response = try_apply(node, {"jobs": [job(app, "c", then=["a"])]})
    assert response.status == 400
    assert all(f"{app}/{name}" in response.json["detail"] for name in "abc")


def test_prune_removes_only_what_has_the_mark(node, app):
    node.add_job(app, "by-hand")
    apply(node, {"jobs": [job(app, "other")]}, set=f"{app}-other")
    apply(node, {"jobs": [job(app, "kept"), job(app, "dropped")]}, set=app)
    file = {"jobs": [job(app, "kept")]}

    assert "prune" in problems(try_apply(node, file, prune=True))
    assert actions(apply(node, file, set=app)) == []
    assert actions(apply(node, file, set=app, prune=True)) == [("remove", f"{app}/dropped")]
    assert names(node, app) == ["by-hand", "kept", "other"]


def test_a_renamed_job_keeps_its_id_and_its_history(rig, node, app):
    rig.linked(node, app)
    apply(node, {"jobs": [job(app, "old"), job(app, "before", then=["old"])]}, set=app)
    old_id = node.job(f"{app}/old")["id"]
    node.trigger(f"{app}/old")
    node.wait_run(f"{app}/old")
    renamed = job(app, "new", renamed_from="old")

    left_behind = {"jobs": [renamed, job(app, "before", then=["old"])]}
    assert f"{app}/before" in try_apply(node, left_behind).json["detail"]
    assert try_apply(node, {"jobs": [renamed, job(app, "old")]}).status == 400
    file = {"jobs": [renamed, job(app, "before", then=["new"])]}
    apply(node, file, set=app, prune=True)

    assert names(node, app) == ["before", "new"]
    assert node.job(f"{app}/new")["id"] == old_id
    assert [run["job"] for run in node.runs(f"{app}/new")] == [f"{app}/new"]
    assert actions(apply(node, file, set=app, prune=True)) == []


def test_resuming_an_app_leaves_paused_what_its_file_paused(node, app):
    apply(node, {"jobs": [job(app, "running"), job(app, "stopped", paused=True)]}, paused=True)
    assert [each["paused"] for each in node.list("/jobs", app=app)] == [True, True]

    result = node.api("POST", "/jobs/resume", {"app": app})

    assert (result["changed"], result["left_paused"]) == ([f"{app}/running"], [f"{app}/stopped"])


def test_an_editor_may_repeat_what_only_an_admin_may_change(node, app):
    editor = new_token(node, {app: "editor"})
    channel = {"name": app, "type": "webhook", "url": "https://example.com/hook"}
    apply(node, {"channels": [channel]})
    file = {"apps": [{"name": app}], "channels": [channel], "jobs": [job(app, "a")]}
    assert actions(apply(node, file, token=editor)) == [("create", f"{app}/a")]

    for forbidden in (
        {"apps": [{"name": app, "title": "Mine"}]},
        {"apps": [{"name": unique("app")}]},
        {"channels": [channel | {"url": "https://example.com/other"}]},
        {"calendars": [{"name": app}]},
        {"users": [{"name": "eve", "role": "admin"}]},
        {"run_ids_above": 5},
    ):
        assert try_apply(node, forbidden, editor).status == 403, forbidden


def test_naming_another_apps_job_needs_the_right_to_trigger_it(node, app):
    other = node.add_app()
    target = node.add_job(other, "target")
    apply(node, {"jobs": [job(other, "marked")]}, set=other)
    flow = {"app": app, "name": "flow", "steps": [{"job": target}]}
    onlooker = new_token(node, {app: "editor", other: "viewer"})

    for file in (
        {"jobs": [job(app, "a", then=[target])]},
        {"workflows": [flow]},
    ):
        assert try_apply(node, file, onlooker).status == 403
        apply(node, file, token=new_token(node, {app: "editor", other: "operator"}))
    assert try_apply(node, {}, onlooker, set=other, prune=True).status == 403
    theft = {"jobs": [job(app, "stolen", renamed_from=target)]}
    assert try_apply(node, theft, onlooker).status in (400, 403)
    assert names(node, other) == ["marked", "target"]


@pytest.mark.parametrize(
    "fields",
    [
        {"addresses": ["http://executor.invalid:9999"]},
        {"auth": "none"},
        {"discovery": {"consul": {"url": "http://consul.invalid", "service": "a"}}},
    ],
)
def test_only_an_admin_of_all_apps_says_where_a_token_goes(node, app, fields):
    token = new_token(node, {app: "admin"})
    assert node.request("PUT", f"/api/v1/apps/{app}", fields, token=token).status == 403


def test_the_local_app_is_for_admins_and_for_the_nodes_own_agent(rig):
    node = rig.node("--agent")
    node.add_job("local", "job", command=["true"])
    editor = new_token(node, {"*": "editor"})
    path = "/api/v1/apps/local"

    assert node.request("GET", f"{path}/jobs/job", token=editor).status == 200
    assert node.request("POST", f"{path}/jobs/job/trigger", token=editor).status == 403
    assert try_apply(node, {"jobs": [job("local", "new")]}, editor).status == 403
    chained = job(node.add_app(), "a", then=["local/job"])
    assert try_apply(node, {"jobs": [chained]}, editor).status == 403
    assert node.request("GET", f"{path}/token").status == 409
    for fields in ({"auth": "none"}, {"token": "a-token-that-somebody-knows"}):
        assert node.request("PUT", path, fields).status == 400


def test_warnings_name_what_will_probably_go_wrong(rig, node, app):
    rig.linked(node, app, handlers=["succeed"])
    node.wait_executors(app)
    file = {
        "apps": [{"name": f"{app}-open", "auth": "none"}],
        "calendars": [{"name": app, "exclude": ["2024-01-01"]}],
        "jobs": [job(app, "typo", handler="suceed"), job(app, "fine")],
    }
    open_app, handler, calendar = apply(node, file)["warnings"]
    assert "auth: none" in open_app
    assert "'suceed'; did you mean 'succeed'?" in handler
    assert "no dates after 2024-12-31" in calendar


def test_an_export_has_no_secret_and_applies_without_a_change(node, app):
    channel = {"name": app, "type": "slack", "url": "https://example.com/T0P-SECRET"}
    script = {"language": "shell", "source": "echo ${HOME}\n"}
    jobs = [job(app, "a", alert=[app]), {"app": app, "name": "b", "script": script}]
    apply(node, {"channels": [channel], "jobs": jobs})

    exported = node.request("GET", f"/api/v1/export?app={app}")

    assert "T0P-SECRET" not in exported.text
    assert "token-of" not in exported.text
    assert apply(node, exported.json)["unchanged"] == 4


def test_an_export_applies_where_its_ids_are_taken(rig, node, app):
    other = rig.node("--agent")
    taken = node.job(node.add_job(app, "a"))["id"]
    apply(other, {"apps": [{"name": "new"}, {"name": "old", "id": 1}]})
    other.add_job("old", id=taken)

    assert try_apply(other, node.get("/export", app=app, ids="true")).status == 409
    assert len(apply(other, node.get("/export", app=app))["changes"]) == 2


def test_an_import_goes_on_without_app_ids_that_cannot_be_had(node, app):
    taken = node.get(f"/apps/{app}")["id"]
    apps = [{"name": app, "id": 9001}, {"name": f"{app}-b", "id": taken}]
    file = {"apps": [*apps, {"name": f"{app}-c", "id": 9002}]}
    assert try_apply(node, file).status == 400

    assert len(apply(node, file | {"run_ids_above": 7})["warnings"]) == 2
    assert node.get(f"/apps/{app}-c")["id"] == 9002
    assert apply(node, file | {"run_ids_above": 7})["changes"] == []


def test_edits_at_once_cannot_make_a_cycle_between_them(node, app):
    for _ in range(10):
        apply(node, {"jobs": [job(app, "a"), job(app, "b")]})
        statuses = []

        def chain(first, second, statuses=statuses):
            statuses.append(try_apply(node, {"jobs": [job(app, first, then=[second])]}).status)

        threads = [threading.Thread(target=chain, args=pair) for pair in ("ab", "ba")]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        assert sorted(statuses) == [200, 400]
