"""No edit is lost or taken for another: users, app tokens, secrets, versions and renames."""

import pytest

from support import unique, wait_until
from support.access import PASSWORD, Session, new_token, new_user
from support.node import app_token, job_path

MASK = "********"


def refusal(node, method, path, body=None, **options):
    response = node.request(method, "/api/v1" + path, body, **options)
    assert response.status >= 400, response
    return response.status, response.json["detail"]


def if_match(thing):
    return {"If-Match": f'"{thing["version"]}"'}


def test_the_later_of_two_edits_of_a_user_is_a_conflict(node, app):
    path = f"/users/{new_user(node, {})}"
    read = node.request("GET", "/api/v1" + path)
    stale = {"If-Match": read.headers["ETag"]}
    saved = node.api("PUT", path, {"roles": {app: "editor"}}, headers=stale)

    assert refusal(node, "PUT", path, {"roles": {app: "viewer"}}, headers=stale)[0] == 412
    assert refusal(node, "DELETE", path, headers=stale)[0] == 412
    assert node.get(path) == saved

    node.api("DELETE", path, headers=if_match(saved))
    status, detail = refusal(node, "PUT", path, {"roles": {}}, headers=if_match(saved))
    assert (status, "was removed" in detail) == (412, True)
    assert refusal(node, "GET", path)[0] == 404


def test_the_last_admin_is_kept_on_request_and_else_goes_with_a_warning(rig):
    node = rig.node()
    assert node.get("/users/admin")["last_admin"]
    assert refusal(node, "PUT", "/users/admin?keep_admin=true", {"roles": {}})[0] == 409
    assert refusal(node, "DELETE", "/users/admin?keep_admin=true")[0] == 409

    other = new_user(node, {"*": "admin"})
    assert "last_admin" not in node.get("/users/admin")
    assert node.cli("user", "remove", other).stderr == ""
    assert "no user is an admin" in node.cli("user", "edit", "admin", "--role", "viewer").stderr
    node.cli("user", "edit", "admin", "--role", "admin")
    assert "no user is an admin" in node.cli("user", "remove", "admin").stderr

    # The way back in that the warning names: the node's account needs no token.
    command = ("user", "add", "rescuer", "--role", "admin", "--password-file", "-")
    node.cli(*command, stdin=PASSWORD, env={"BELFRY_TOKEN": None})
    assert Session(node, "rescuer").request("GET", "/users").status == 200


def test_a_role_on_a_removed_app_blocks_no_edit(node, app):
    gone = node.add_app()
    path = f"/users/{new_user(node, {gone: 'editor'})}"
    node.api("DELETE", f"/apps/{gone}")

    saved = node.api("PUT", path, {"roles": {gone: "editor", app: "viewer"}})
    assert saved["removed_apps"] == [gone]
    assert f"(removed: {gone})" in node.cli("user", "list").stdout
    assert refusal(node, "PUT", path, {"roles": {"never": "viewer"}})[0] == 404


def test_an_expired_token_is_marked(node):
    name = unique("token")
    made = node.api("POST", "/tokens", {"name": name, "roles": {}, "expires": "+1s"})
    assert "expired" not in made
    wait_until(lambda: any(t.get("expired") for t in node.list("/tokens") if t["name"] == name))
    assert "(expired)" in node.cli("token", "list").stdout


@pytest.mark.parametrize("kind", ["stock", "linked"])
def test_a_second_rotation_names_the_executors_that_it_cuts_off(rig, node, app, kind):
    getattr(rig, kind)(node, app)
    name = node.wait_executors(app)[0]["name"]
    path = f"/apps/{app}/rotate-token"
    assert node.api("POST", path, {"grace": "0s", "dry_run": True})["cut_off"] == [name]
    first = node.api("POST", path, {})
    assert "warnings" not in first
    assert node.executors(app)[0]["old_token"]

    rehearsal = node.api("POST", path, {"dry_run": True})
    assert (rehearsal["cut_off"], "token" in rehearsal) == ([name], False)
    assert node.get(f"/apps/{app}/token")["token"] == first["token"]
    assert name in node.cli("app", "rotate-token", app).stderr


def test_a_token_that_is_simply_replaced_names_them_too(rig, node, app):
    rig.stock(node, app)
    name = node.wait_executors(app)[0]["name"]
    file = {"apps": [{"name": app, "token": app_token(app) + "-new"}]}
    assert name in node.apply(file, "--dry-run").stderr


def test_a_short_app_token_is_a_warning_for_those_who_may_read_it(node):
    app = node.add_app(token="x")
    assert "shorter than 16" in node.get(f"/apps/{app}")["status"]["warnings"][0]
    assert "shorter than 16" in node.apply({"apps": [{"name": app, "token": "y"}]}).stderr
    rotated = node.api("POST", f"/apps/{app}/rotate-token", {"token": "z"})
    assert "shorter than 16" in rotated["warnings"][0]
    viewer = new_token(node, {app: "viewer"})
    assert node.api("GET", f"/apps/{app}", token=viewer)["status"]["warnings"] == []


@pytest.mark.parametrize("typed", [MASK + "x", "Bearer " + MASK, MASK[1:], MASK + "*"])
def test_a_secret_is_not_edited_around_its_mask(node, app, typed):
    fields = {"command": ["true"], "secret_keys": ["env.DB"]}
    env = {"API_KEY": "k", "DB": "d", "BANNER": "b"}
    path = job_path(node.add_job(app, env=env, **fields))
    for key in ("API_KEY", "DB"):
        status, detail = refusal(node, "PUT", path, fields | {"env": env | {key: typed}})
        assert (status, detail.startswith(f"env.{key}: holds stars")) == (400, True)
    assert refusal(node, "PUT", f"/apps/{app}", {"token": typed})[0] == 400

    saved = node.api("PUT", path, fields | {"env": env | {"BANNER": typed}})
    assert saved["env"]["BANNER"] == typed


def test_secret_keys_stay_until_they_are_taken_away_with_their_values(node, app):
    job = node.add_job(app, command=["true"], env={"DB": "hidden"}, secret_keys=["env.DB"])
    path, masked = job_path(job), {"command": ["true"], "env": {"DB": MASK}}
    assert node.api("PUT", path, masked)["version"] == 1
    assert node.api("PUT", path, masked | {"env": {"DB": "other"}})["env"] == {"DB": MASK}

    assert "would be shown" in refusal(node, "PUT", path, masked | {"secret_keys": []})[1]
    slip = masked | {"secret_keys": ["env.DB", "env.BD"]}
    assert "there is no value 'env.BD'" in refusal(node, "PUT", path, slip)[1]
    node.cli("job", "edit", job, "--unset", "secret_keys", "--env", "DB=plain")
    assert node.job(job)["env"] == {"DB": "plain"}


def test_a_pattern_of_stars_is_no_edited_mask_nor_is_what_a_rollback_restores(node, app):
    for value in (MASK + "!", "user:*", "*"):
        job = node.add_job(app, "j", command=["true"], env={"CACHE_KEYS": value})
    assert node.api("POST", job_path(job) + "/rollback", {"version": 1})["version"] == 4


def test_a_rollback_and_its_preview_lay_no_secret_open(node, app):
    def save(suffix, keys):
        env = {"A": f"a-{suffix}", "B": f"b-{suffix}"}
        return node.add_job(app, "j", command=["true"], env=env, secret_keys=keys)

    save("old", ["env.A"])
    path = job_path(save("new", ["env.B"]))
    masks = {"before": MASK, "after": MASK, "secret": True}
    preview = node.get(path + "/diff", to=1, rollback="true")["fields"]
    assert preview == [{"field": "env.A", **masks}, {"field": "env.B", **masks}]
    assert node.get(path + "/diff", to=1)["fields"][-1]["field"] == "secret_keys"
    assert node.api("POST", path + "/rollback", {"version": 1})["env"] == {"A": MASK, "B": MASK}


def test_a_diff_tells_of_a_secret_and_not_of_defaults(node, app):
    job = node.add_job(app, command=["true"], env={"API_KEY": "one"})
    node.api("PUT", job_path(job), {"command": ["true"], "env": {"API_KEY": "two"}})
    node.cli("job", "pause", job)

    change = {"field": "env.API_KEY", "before": MASK, "after": MASK, "secret": True}
    assert node.get(job_path(job) + "/diff", **{"from": 1})["fields"] == [change]
    assert "(another secret)" in node.cli("job", "rollback", job, 1, "--dry-run").stdout
    assert "the secret env.API_KEY is also back" in node.cli("job", "rollback", job, 1).stderr
    assert "no difference" in node.cli("job", "diff", job, 1).stdout


def rename(app, old, new, **fields):
    return "PUT", job_path(f"{app}/{new}"), {"handler": "succeed", "renamed_from": old} | fields


def test_a_rename_to_a_taken_name_says_so_and_overwrites_nothing(node, app):
    old, taken = node.add_job(app, "old"), node.add_job(app, "taken", params="mine")
    for fields in ({}, {"id": node.job(old)["id"]}):
        status, detail = refusal(node, *rename(app, "old", "taken", **fields))
        assert (status, "that name is taken" in detail) == (409, True)
    assert node.job(taken)["params"] == "mine"

    file = {"jobs": [{"app": app, "name": "taken", "handler": "h", "renamed_from": "old"}]}
    assert f"{old} was not renamed" in node.apply(file, "--dry-run").stderr


def test_a_rename_carries_then_and_steps_along(rig, node, app):
    rig.linked(node, app)
    node.add_job(app, "last")
    old = node.add_job(app, "old")
    before = node.add_job(app, "before", then=["old", "last"])
    flow = f"{app}/flow"
    steps = [{"job": "old"}, {"job": "last", "needs": ["old"], "params": "{{needs.old}}"}]
    node.api("PUT", job_path(flow), {"steps": steps})
    assert node.job(old)["status"]["used_by"] == [before, flow]
    assert f"Used by:       {before},{flow}" in node.cli("job", "show", old).stdout

    renamed = node.api(*rename(app, "old", "new", params="passed on"))
    assert renamed["status"]["used_by"] == [before, flow]
    assert node.job(before)["then"] == [f"{app}/new", f"{app}/last"]
    node.cli("workflow", "trigger", flow, "--wait")
    assert node.wait_run(f"{app}/last")["message"] == "passed on"


def test_a_rename_changes_no_job_that_its_caller_may_not_edit(node, app):
    old = node.add_job(app, "old")
    theirs = node.add_job(node.add_app(), then=[old])
    token = new_token(node, {app: "editor"})

    status, detail = refusal(node, *rename(app, "old", "new"), token=token)
    assert (status, detail.endswith("is named by another app's job")) == (409, True)
    status = node.api("GET", job_path(old), token=token)["status"]
    assert ("used_by" in status, status["used_by_hidden"]) == (False, 1)
    assert node.job(theirs)["version"] == 1


def test_an_edit_of_a_job_that_has_moved_is_stale_and_can_follow_it(node, app):
    fields = {"command": ["true"], "env": {"API_KEY": MASK}}
    old = node.add_job(app, "old", command=["true"], env={"API_KEY": "k"})
    read = node.job(old)
    node.api("PUT", job_path(f"{app}/new"), fields | {"renamed_from": "old"})

    assert refusal(node, "PUT", job_path(old), fields, headers=if_match(read))[0] == 412
    assert [job["name"] for job in node.list("/jobs", id=read["id"])] == ["new"]
    node.add_job(app)
    node.api("DELETE", job_path(f"{app}/new"))
    assert node.list("/jobs", id=read["id"]) == []


@pytest.mark.parametrize(
    ("method", "path", "words"),
    [
        ("PUT", "/users/a%2Fb%20c", "name: must start with a letter"),
        ("GET", "/runs/abc", "'abc' is not the id of a run"),
        ("GET", "/firings/-1", "'-1' is not the id of a run"),
        ("GET", "/apps/a%2Fb/jobs/c", "'a/b' is not the name of an app"),
        ("GET", "/channels/%FF", "not percent-encoded UTF-8"),
        ("GET", "/calendars/a%2Fb", "there is no calendar 'a/b'"),
    ],
)
def test_an_odd_name_or_id_in_a_path_is_told_as_that(node, method, path, words):
    assert words in refusal(node, method, path, {} if method == "PUT" else None)[1]


@pytest.mark.parametrize(
    "text",
    [
        "jobs:\n  - {app: a, name: b, handler: c}",
        "- app: a\r\n  name: b\r\n  handler: c\r\n",
        "\ufeffapp: a\nname: b\nhandler: c",
        '{"app": "a", "name": "b", "handler": "c"}',
    ],
)
def test_pasted_text_is_read_as_a_job_file(node, text):
    parsed = node.api("POST", "/job-file/parse", {"text": text})
    assert parsed == {"jobs": [{"app": "a", "name": "b", "handler": "c"}]}


def test_a_pasted_job_need_not_name_its_app(node):
    parsed = node.api("POST", "/job-file/parse", {"text": "name: b\nhandler: c"})
    assert parsed == {"jobs": [{"name": "b", "handler": "c"}]}


def test_pasted_text_reads_nothing_of_the_nodes_environment(node):
    text = "{app: a, name: b, command: [x], env: {TOKEN: '${env.BELFRY_ADMIN_TOKEN}'}}"
    assert "only `belfry apply`" in refusal(node, "POST", "/job-file/parse", {"text": text})[1]
    assert "line 2" in refusal(node, "POST", "/job-file/parse", {"text": "a: b\n\tc: d"})[1]
