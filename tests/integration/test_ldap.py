"""Signing in with the passwords of Debian's slapd."""

import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import wait_until
from support.access import PASSWORD, Session, try_sign_in
from support.providers import Slapd
from support.tls import Authority

GROUPS = [
    {"name": "staff", "roles": {"*": "viewer"}},
    {"name": "on call", "roles": {"*": "operator"}},
]


@pytest.fixture(scope="module")
def directory(module_rig):
    directory = Slapd(module_rig)
    for name in ("staff", "on call", "choir"):
        directory.add_group(name)
    return directory


def with_groups(node):
    node.apply({"groups": GROUPS})
    return node


@pytest.fixture(scope="module")
def node(module_rig, directory):
    return with_groups(directory.node(module_rig, "--group-expiry", "9s"))


def roles_of(node, token):
    return node.request("GET", "/api/v1/session", token=token).json.get("roles")


def test_groups_give_roles_and_take_them_away(node, directory):
    name = directory.add_person("staff", "on call", "choir")
    session = Session(node, name.upper())
    token = node.api("POST", "/login", {"name": name, "password": PASSWORD})["token"]
    caller = session.request("GET", "/session").json
    assert (caller["name"], caller["provider"]) == (name, "ldap")
    assert caller["roles"] == roles_of(node, token) == {"*": "operator"}
    assert sorted(node.get(f"/users/{name}")["groups"]) == ["choir", "on call", "staff"]

    directory.change_member("delete", "on call", name)
    wait_until(lambda: roles_of(node, token) == {"*": "viewer"})
    directory.remove_person(name)
    wait_until(lambda: node.list("/audit", name=name)[0]["action"] == "sign-out")
    assert (session.request("GET", "/session").status, roles_of(node, token)) == (401, None)
    trail = [(each["action"], each["by"]) for each in node.list("/audit", name=name)]
    assert trail[1:4] == [("update", "node:ldap"), ("login", name), ("sign-in", name)]


def test_only_the_very_name_and_its_password_get_in(node, directory):
    directory.add_person("staff", name="ann")
    for password in ("", "wrong"):
        assert try_sign_in(node, "ann", password).status == 401
    for name in ("", "*", "an*", "ann)(sn=*", "ann)", "\\61nn", " ann", "\uff41nn", "absent"):
        assert try_sign_in(node, name).status == 401, name
    assert try_sign_in(node, "ann").status == 200


def test_a_posix_group_names_its_members_in_their_own_letter_case(node, directory):
    directory.add_posix_group("unix", directory.add_person(name="McCoy"))
    node.api("PUT", "/groups/unix", {"roles": {"*": "editor"}})
    assert try_sign_in(node, "mccoy").json["roles"] == {"*": "editor"}


def test_guessing_is_throttled(node, directory):
    name = directory.add_person("staff")
    wait_until(lambda: try_sign_in(node, name, "wrong").status == 429)


def test_a_person_with_no_role_is_told_their_groups(node, directory):
    refused = try_sign_in(node, directory.add_person("choir"))
    assert refused.status == 403 and '["choir"]' in refused.json["detail"]


def test_a_local_account_is_not_taken_over(node, directory):
    directory.add_person("staff", name="admin")
    assert [try_sign_in(node, name).status for name in ("admin", "Admin")] == [401, 401]
    assert try_sign_in(node, "admin", node.password).json["roles"] == {"*": "admin"}


@pytest.mark.parametrize("scheme", ["url", "plain_url"])
def test_tls_is_used_and_the_certificate_checked(rig, directory, scheme):
    name, url = directory.add_person("staff"), getattr(directory, scheme)
    assert try_sign_in(with_groups(directory.node(rig, url=url)), name).status == 200
    for wary in (
        directory.node(rig, url=url, authority=Authority(rig.folder)),
        directory.node(rig, url=url.replace("127.0.0.1", "localhost")),
    ):
        assert try_sign_in(wary, name).status == 503
        wary.wait_log("certificate is not trusted")


def test_filters_say_who_may_sign_in_and_what_a_group_is(rig, directory):
    directory.add_person("staff", name="gone")
    name = directory.add_person("staff", "on call")
    flags = "--ldap-user-filter", "(!(uid=gone))", "--ldap-group-filter", "(&(cn=s*)(member={dn}))"
    node = with_groups(directory.node(rig, *flags))
    assert try_sign_in(node, "gone").status == 401
    assert try_sign_in(node, name).json["roles"] == {"*": "viewer"}


def test_a_local_admin_gets_in_while_the_directory_hangs(node, directory):
    name = directory.add_person("staff")
    session = Session(node, name)
    directory.process.send_signal(signal.SIGSTOP)
    try:
        with ThreadPoolExecutor(4) as pool:
            waiting = [pool.submit(try_sign_in, node, f"person{i}") for i in range(4)]
            assert Session(node, "admin", node.password).request("GET", "/backup").status == 200
            assert not any(each.done() for each in waiting)
            wait_until(lambda: session.request("GET", "/session").status == 401)
            assert {each.result().status for each in waiting} == {503}
    finally:
        directory.process.send_signal(signal.SIGCONT)
    wait_until(lambda: session.request("GET", "/session").status == 200)
