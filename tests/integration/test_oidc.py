"""Signing in at Debian's glewlwyd, which demands PKCE, and takes each refresh token once."""

import hashlib
import re
import subprocess

import pytest

from support import wait_until
from support.access import try_sign_in
from support.process import BINARY
from support.providers import Browser, Glewlwyd, oidc_node

EXPIRY = "--group-expiry", "9s"
GROUPS = [{"name": "staff", "roles": {"*": "viewer"}}, {"name": "ops", "roles": {"*": "operator"}}]


def start(rig, **options):
    provider = Glewlwyd(rig)
    node = oidc_node(rig, provider.issuer, *EXPIRY, **options)
    provider.add_client(node)
    node.apply({"groups": GROUPS})
    return provider, node


@pytest.fixture(scope="module")
def company(module_rig):
    return start(module_rig)


def visit(provider, url, name):
    browser = Browser()
    back = provider.authorize(browser.open(url).headers["Location"], name)
    return browser, browser.open(back)


def test_groups_give_roles_through_a_new_key_until_the_person_goes(company):
    provider, node = company
    name = provider.add_person("staff", "ops")
    url = node.get("/sign-in-methods")["items"][-1]["url"]
    browser, response = visit(provider, url, name)
    assert response.status == 303, response
    caller = browser.caller(node).json
    assert (caller["name"], caller["roles"]) == (name, {"*": "operator"})

    for kind in "rsa", "rsa-pss", "ecdsa":
        provider.rotate_key(kind)
        assert visit(provider, url, name)[1].status == 303, kind
    provider.set_groups(name, "staff")
    wait_until(lambda: browser.caller(node).json.get("roles") == {"*": "viewer"})
    provider.remove_person(name)
    wait_until(lambda: browser.caller(node).status == 401)


def test_a_wrong_issuer_is_told_and_a_local_admin_still_gets_in(rig, company):
    provider, _ = company
    misnamed = oidc_node(rig, provider.issuer + "/")
    refused = Browser().open(misnamed.url + "/sign-in/oidc")
    assert refused.status == 503 and f"calls itself '{provider.issuer}'" in refused.text
    misnamed.wait_log("calls itself")
    assert try_sign_in(misnamed, "admin", misnamed.password).status == 200


def test_the_cli_logs_in_through_a_browser(company, tmp_path):
    provider, node = company
    name, job = provider.add_person("ops"), node.add_job(node.add_app())
    laptop = {"BELFRY_SERVER": node.url, "XDG_STATE_HOME": str(tmp_path)}
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([BINARY, "login"], env=node.env | laptop, text=True, **streams) as login:
        link = next(line.strip() for line in login.stderr if "?cli=" in line)
        browser, page = visit(provider, link, name)
        code = re.search(r"^\w{20}$", page.text, re.M)[0]
        assert node.request("POST", "/api/v1/login", {"code": code, "verifier": "a"}).status == 401
        assert f"logged in as {name}" in login.communicate(code + "\n")[0]

    assert browser.caller(node).status == 401
    node.cli("job", "pause", job, env=laptop | {"BELFRY_TOKEN": None})
    assert node.list("/audit", name=job)[0]["by"] == name


def test_a_code_buys_one_token(company):
    provider, node = company
    link = f"{node.url}/sign-in/oidc?cli={hashlib.sha256(b'verifier').hexdigest()}"
    _, page = visit(provider, link, provider.add_person("ops"))
    body = {"code": re.search(r"^\w{20}$", page.text, re.M)[0], "verifier": "verifier"}
    assert [node.request("POST", "/api/v1/login", body).status for _ in range(2)] == [200, 401]


def test_any_node_of_a_cluster_does_any_part(rig, database):
    provider, first = start(rig, store=database.url)
    second = oidc_node(rig, provider.issuer, *EXPIRY, url=first.url, store=database.url)
    name = provider.add_person("ops")

    def move_to(node):
        browser.cookies = {(node.port, *key[1:]): value for key, value in browser.cookies.items()}

    browser = Browser()
    there = browser.open(second.url + "/sign-in/oidc").headers["Location"]
    move_to(first)
    assert browser.open(provider.authorize(there, name)).status == 303
    move_to(second)

    checks = set()
    wait_until(lambda: checks.add(first.get(f"/users/{name}")["checked"]) or len(checks) == 3)
    assert browser.caller(second).json["roles"] == {"*": "operator"}
    first.stop()
    provider.set_groups(name, "staff")
    wait_until(lambda: browser.caller(second).json.get("roles") == {"*": "viewer"})
