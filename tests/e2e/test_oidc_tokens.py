"""OpenID Connect, with tokens and faults that no real provider gives on request."""

import hashlib
import re
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pytest

from support import unique, wait_until
from support.access import Session, new_user, try_sign_in
from support.providers import Browser, Key, MockProvider, oidc_node
from support.store_keys import KEY

EXPIRY = "--group-expiry", "6s"


def start_node(rig, provider, *flags):
    node = oidc_node(rig, provider.issuer, *flags)
    node.api("PUT", "/groups/staff", {"roles": {"*": "viewer"}})
    return node


@pytest.fixture(scope="module")
def provider(module_rig):
    return MockProvider(module_rig)


@pytest.fixture(scope="module")
def node(module_rig, provider):
    return start_node(module_rig, provider)


def person(**claims):
    name = unique("person")
    return {"sub": f"id-of-{name}", "preferred_username": name, "groups": ["staff"]} | claims


def begin(node, browser, query=""):
    return browser.open(f"{node.url}/sign-in/oidc{query}").headers["Location"]


def sign_in(node, provider, claims, sign=None, query=""):
    browser = Browser()
    return browser, browser.open(provider.authorize(begin(node, browser, query), claims, sign))


def assert_refused(node, attempt, words):
    browser, response = attempt
    assert (response.status, browser.caller(node).status) == (403, 401)
    assert words in response.text


@pytest.mark.parametrize(
    ("claims", "words"),
    [
        ({"iss": "https://id.example.com"}, "another issuer"),
        ({"aud": "wiki"}, "another audience"),
        ({"aud": ["belfry", "wiki"]}, "another audience"),
        ({"aud": ["belfry", "wiki"], "azp": "wiki"}, "another audience"),
        ({"nonce": "old"}, "nonce"),
        ({"nonce": None}, "nonce"),
        ({"exp": int(time.time()) - 120}, "has expired"),
        ({"exp": None}, "has expired"),
        ({"nbf": int(time.time()) + 86400}, "not valid yet"),
        ({"sub": ""}, "no subject"),
        ({"preferred_username": None}, "--oidc-name-claim"),
        ({"preferred_username": "token:ci"}, "name: must"),
        ({"preferred_username": ""}, "name: must"),
        ({"preferred_username": ".."}, "name: must"),
        ({"preferred_username": "admin "}, "name: must"),
        ({"preferred_username": "ad\u200bmin"}, "name: must"),
        ({"preferred_username": "ann\nadmin"}, "name: must"),
        ({"preferred_username": "a" * 201}, "name: must"),
        ({"groups": ["Staff", 7]}, 'they are ["Staff"]'),
    ],
)
def test_a_wrong_claim_is_refused(node, provider, claims, words):
    assert_refused(node, sign_in(node, provider, person(**claims)), words)


def test_a_wrong_signature_is_refused(node, provider, tmp_path):
    for sign, words in [
        (lambda claims: provider.key.sign(claims, "none"), "RSA or ECDSA"),
        (lambda claims: provider.key.sign(claims, "HS256"), "algorithm is 'HS256'"),
        (lambda claims: Key(tmp_path).sign(claims, name=provider.key.name), "none of the"),
        (lambda claims: "no token", "not a JWT"),
    ]:
        assert_refused(node, sign_in(node, provider, person(), sign), words)


def test_a_new_key_counts_at_once_and_the_old_no_longer(node, provider, module_rig):
    assert sign_in(node, provider, person())[1].status == 303
    old, provider.key = provider.key, Key(module_rig.folder)
    assert sign_in(node, provider, person())[1].status == 303
    assert_refused(node, sign_in(node, provider, person(), old.sign), "none of the")


def test_only_the_browser_that_began_can_finish(node, provider):
    own, other = Browser(), Browser()
    back = provider.authorize(begin(node, own), person())
    assert_refused(node, (other, other.open(back)), "another window")
    begin(node, other)
    assert_refused(node, (other, other.open(back)), "another window")
    assert own.open(back).status == 303


@pytest.mark.parametrize("page", ["/jobs?app=a", "//example.com", "@example.com"])
def test_the_browser_comes_back_to_a_page_of_the_console(node, provider, page):
    _, response = sign_in(node, provider, person(), query=f"?to={page}")
    assert response.headers["Location"] == f"{node.url}/#{page}"


def test_a_name_stays_with_its_first_holder(node, provider):
    local, first = new_user(node, {"*": "admin"}), person()
    name = first["preferred_username"]
    sign_in(node, provider, first)
    node.api("PUT", "/users/Capital", {"roles": {}})
    for taken in (local, local.upper(), "capital", name):
        attempt = sign_in(node, provider, person(preferred_username=taken))
        assert_refused(node, attempt, "is another user's")

    renamed, _ = sign_in(node, provider, first | {"preferred_username": local})
    caller = renamed.caller(node).json
    assert (caller["name"], caller["roles"]) == (name, {"*": "viewer"})
    assert Session(node, local).request("GET", "/users").status == 200
    assert node.request("PUT", f"/api/v1/users/{name}", {"password": "a password"}).status == 409
    assert try_sign_in(node, name, "").status == 401


@pytest.mark.parametrize(
    "given",
    [
        "sean.o'brien@example.com",
        "John Smith",
        "राम",
        "علی\u200cرضا",
        "bob_x.com#EXT#@t.onmicrosoft.com",
        "CORP\\_svc/a?b=100%",
    ],
)
def test_a_name_need_not_suit_a_local_user(node, provider, given):
    name = given.lower()
    path = f"/api/v1/users/{quote(name, safe='')}"
    browser, _ = sign_in(node, provider, person(preferred_username=given))
    assert browser.caller(node).json.get("name") == name
    assert node.request("GET", path).json["provider"] == "oidc"
    assert name in node.cli("user", "list").stdout
    assert "sign-in" in node.cli("audit", "--by", name).stdout
    assert "signs in through" in node.cli("user", "edit", name, "--role", "admin", status=1).stderr

    node.cli("user", "remove", name)
    assert browser.caller(node).status == 401
    assert node.request("PUT", path, {"roles": {}}).status == 400


def test_claims_may_have_other_names(rig, provider):
    flags = "--oidc-name-claim", "email", "--oidc-groups-claim", "realm.roles"
    node = start_node(rig, provider, *flags)
    claims = person(email="Ann@example.com", realm={"roles": ["staff"]}, groups=[])
    assert sign_in(node, provider, claims)[0].caller(node).json["name"] == "ann@example.com"


def test_a_hanging_provider_lets_roles_lapse_and_holds_up_nothing_else(rig):
    provider = MockProvider(rig)
    node = start_node(rig, provider, *EXPIRY)
    browser, _ = sign_in(node, provider, person())
    leaver, _ = sign_in(node, provider, person())
    csrf = {"X-CSRF-Token": leaver.caller(node).json["csrf_token"]}
    cookies = dict(leaver.cookies)
    provider.gives_refresh_tokens = False
    unrenewed, _ = sign_in(node, provider, person())
    provider.gives_refresh_tokens = True
    provider.hangs = True

    with ThreadPoolExecutor(12) as pool:
        waiting = [pool.submit(Browser().open, node.url + "/sign-in/oidc") for _ in range(12)]
        wait_until(lambda: len(provider.server.connections) >= 4)
        assert Session(node, "admin", node.password).request("GET", "/backup").status == 200
        assert not any(each.done() for each in waiting)
        wait_until(lambda: browser.caller(node).status == leaver.caller(node).status == 401)
        assert leaver.open(node.url + "/api/v1/session", "DELETE", headers=csrf).status == 204
        provider.hangs = False
        assert 503 in [each.result().status for each in waiting]

    wait_until(lambda: browser.caller(node).status == 200)
    assert unrenewed.caller(node).status == 401
    leaver.cookies = cookies
    assert "the session has ended" in leaver.caller(node).text


def log_in(node, provider, claims):
    query = f"?cli={hashlib.sha256(b'verifier').hexdigest()}"
    page = sign_in(node, provider, claims, query=query)[1]
    body = {"code": re.search(r"^\w{20}$", page.text, re.M)[0], "verifier": "verifier"}
    return node.request("POST", "/api/v1/login", body)


def test_a_sign_in_with_no_refresh_token_keeps_the_last_or_else_warns(rig):
    provider = MockProvider(rig)
    node = start_node(rig, provider, *EXPIRY)
    claims = person()
    first = log_in(node, provider, claims)
    provider.gives_refresh_tokens = False
    second, stranger = log_in(node, provider, claims), log_in(node, provider, person())
    assert "no refresh token" in stranger.headers.get("Belfry-Warning", "")
    assert "Belfry-Warning" not in {*first.headers, *second.headers}

    def caller():
        return node.request("GET", "/api/v1/session", token=first.json["token"]).json

    node.api("PUT", "/groups/ops", {"roles": {"*": "operator"}})
    claims["groups"] = ["ops"]
    wait_until(lambda: caller().get("roles") == {"*": "operator"}, "a check")


def test_a_refresh_token_is_encrypted_and_outlasts_a_change_of_the_store_key(rig, provider):
    node = start_node(rig, provider, *EXPIRY)
    claims = person()
    browser, _ = sign_in(node, provider, claims)
    node.stop()
    node.env |= {"BELFRY_STORE_KEY": KEY}
    node.start()
    node.api("PUT", "/groups/ops", {"roles": {"*": "operator"}})
    claims["groups"] = ["ops"]
    wait_until(lambda: browser.caller(node).json.get("roles") == {"*": "operator"})

    node.cli("backup", rig.folder / "backup")
    files = [rig.folder / "backup", *node.data.glob("*.db*")]
    assert "refresh-token" not in repr([file.read_bytes() for file in files]) + node.log
    assert '"memberships"' not in files[0].read_text() and '"principals"' in files[0].read_text()


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--oidc-issuer https://id.example.com", "needs --oidc-client-id"),
        ("--oidc-issuer http://id.example.com --oidc-client-id a --url http://b", "https://"),
        ("--ldap-url ldap.example.com --ldap-base dc=a", "must be ldaps://"),
        ("--ldap-url ldaps://ldap.example.com", "needs --ldap-base"),
        ("--ldap-url ldaps://a --ldap-base dc=a --ldap-bind-dn cn=a", "need each other"),
        ("--ldap-url ldaps://a --ldap-base dc=a --ldap-group-filter (cn=*)", "needs {dn}"),
        ("--ldap-url ldaps://a --ldap-base dc=a --ldap-user-filter sn=a", "in parentheses"),
        ("--group-expiry 0", "from 3s to 7d"),
        ("--trusted-proxy proxy", "--trusted-proxy: 'proxy' is not"),
    ],
)
def test_a_wrong_setting_stops_the_node(rig, flags, words):
    env = {"BELFRY_OIDC_CLIENT_SECRET": "secret"}
    done = rig.belfry("serve", "--listen", "127.0.0.1:0", *flags.split(), env=env, status=1)
    assert words in done.stderr
