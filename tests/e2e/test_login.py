"""`belfry login`, personal tokens, groups as definitions, and trusted proxies."""

import http.client
import json
from contextlib import closing

import pytest

from support import unique, wait_until
from support.access import PASSWORD, Session, new_token, new_user, try_sign_in


@pytest.fixture
def laptop(node, tmp_path):
    """Runs the CLI with no token but that of its login."""
    env = {"BELFRY_TOKEN": None, "XDG_STATE_HOME": tmp_path}
    return lambda *args, **options: node.cli(*args, env=env, **options)


def log_in(node, name, **more):
    return node.api("POST", "/login", {"name": name, "password": PASSWORD, **more})["token"]


def works(node, token):
    return node.request("GET", "/api/v1/session", token=token).status == 200


def test_a_login_acts_as_the_person_until_the_logout(node, app, laptop, tmp_path):
    name, job = new_user(node, {app: "operator"}), node.add_job(app)
    assert "belfry login" in laptop("job", "list", status=1).stderr
    refused = laptop("login", name, "--password-file", "-", stdin="wrong", status=1)
    assert "password is wrong" in refused.stderr
    done = laptop("login", name, "--password-file", "-", "--json", stdin=PASSWORD)
    [file] = (tmp_path / "belfry/logins").iterdir()
    token = file.read_text()
    assert file.stat().st_mode & 0o777 == 0o600 and token not in done.stdout

    laptop("job", "pause", job)
    assert node.list("/audit", name=job)[0]["by"] == name
    laptop("job", "remove", job, status=1)
    node.api("PUT", f"/users/{name}", {"roles": {app: "viewer"}})
    assert "needs the role operator" in laptop("job", "resume", job, status=1).stderr

    elsewhere = log_in(node, name)
    laptop("logout")
    assert node.list("/audit", name=name)[0]["action"] == "logout"
    assert (file.exists(), works(node, token), works(node, elsewhere)) == (False, False, True)
    laptop("login", name, "--password-file", "-", stdin=PASSWORD)
    laptop("logout", "--all")
    assert not works(node, elsewhere)


def test_a_personal_token_ends_with_its_time_its_password_or_its_owner(node, laptop):
    name = new_user(node, {"*": "viewer"})
    brief, token = log_in(node, name, expires="now+1s"), log_in(node, name)
    wait_until(lambda: not works(node, brief))
    change = {"old_password": PASSWORD, "password": PASSWORD}
    assert node.request("POST", "/api/v1/session/password", change, token=token).status == 409
    node.api("PUT", f"/users/{name}", {"password": PASSWORD})
    assert not works(node, token)

    laptop("login", name, "--password-file", "-", stdin=PASSWORD)
    node.api("DELETE", f"/users/{name}")
    node.api("PUT", f"/users/{name}", {"roles": {"*": "admin"}, "password": PASSWORD})
    assert "has ended" in laptop("job", "list", status=1).stderr
    laptop("logout")


def test_people_see_and_revoke_only_their_own_tokens(node):
    name, other = new_user(node, {}), Session(node, new_user(node, {"*": "admin"}))
    token, own = log_in(node, name, label="laptop"), Session(node, name)
    [listed] = own.request("GET", "/session/tokens").json["items"]
    path = f"/session/tokens/{listed['name']}"

    assert listed["label"] == "laptop" and "token" not in listed
    assert other.request("DELETE", path).status == 404
    assert node.request("GET", "/api/v1/session/tokens").status == 409
    assert own.request("DELETE", path).status == 204
    assert not works(node, token)


@pytest.mark.parametrize(
    ("body", "status"),
    [({}, 400), ({"code": "a", "verifier": "b"}, 401), ({"expires": "now+400d"}, 400)],
)
def test_a_bad_login_is_refused(node, body, status):
    assert node.request("POST", "/api/v1/login", body, token=None).status == status


def test_groups_are_applied_exported_and_pruned(node):
    app = unique("app")
    team = {"name": "/staff/billing team", "roles": {app: "editor"}}
    everyone = {"name": "everyone", "roles": {"*": "viewer"}}
    file = {"apps": [{"name": app}], "groups": [team, everyone]}
    node.apply(file, "--dry-run")
    assert node.list("/groups") == []
    node.apply(file, "--set", "people")
    node.cli("group", "set", "by/hand", "--role", "operator")
    assert node.api("POST", "/apply", {"file": file})["unchanged"] == 3
    assert node.get("/export")["groups"][::2] == [team, everyone]
    assert "groups" not in node.api("GET", "/export", token=new_token(node, {"*": "editor"}))

    node.apply(file | {"groups": [everyone]}, "--set", "people", "--prune")
    node.cli("group", "remove", "by/hand")
    assert node.cli_json("group", "list") == [everyone]
    assert [each["action"] for each in node.list("/audit", name=team["name"])] == [
        "remove",
        "create",
    ]


@pytest.mark.parametrize(
    ("roles", "words"),
    [
        ({"*": "editer"}, "groups[0].roles.*"),
        ({"absent": "viewer"}, "there is no app 'absent'"),
        (["admin"], "must be a map"),
        (None, "roles: is required"),
    ],
)
def test_a_wrong_group_is_refused(node, roles, words):
    assert words in node.apply({"groups": [{"name": "a", "roles": roles}]}, status=1).stderr


def test_only_an_admin_of_all_apps_changes_groups(node, app):
    body = {"file": {"groups": [{"name": "mine", "roles": {app: "viewer"}}]}}
    token = new_token(node, {"*": "editor", app: "admin"})
    assert node.request("POST", "/api/v1/apply", body, token=token).status == 403


def address_of_last_sign_in(node):
    return node.list("/audit", by="admin")[0]["fields"][0]["after"]


def test_a_trusted_proxy_names_the_client(rig, node):
    behind = rig.node("--trusted-proxy", "127.0.0.1")
    client = {"X-Forwarded-For": "192.0.2.1"}
    for each, address in ((node, "127.0.0.1"), (behind, "192.0.2.1")):
        try_sign_in(each, "admin", node.password, client)
        assert address_of_last_sign_in(each) == address

    wait_until(lambda: try_sign_in(behind, "admin", "wrong", client).status == 429)
    body = json.dumps({"name": "admin", "password": node.password}).encode()
    with closing(http.client.HTTPConnection("127.0.0.1", behind.port)) as link:
        link.putrequest("POST", "/api/v1/session")
        for address in ("192.0.2.1", "192.0.2.2"):  # HAProxy adds a line to the client's own.
            link.putheader("X-Forwarded-For", address)
        link.putheader("Content-Length", len(body))
        link.endheaders(body)
        assert link.getresponse().status == 200
    assert address_of_last_sign_in(behind) == "192.0.2.2"

    behind.request("POST", "/api/callback", [], headers=client)
    behind.wait_log("/api/callback from 192.0.2.1")
