"""Company sign-in, groups, and personal and trigger tokens, in the console."""

import pytest
from playwright.sync_api import expect

from support import unique
from support.access import PASSWORD, new_user
from support.providers import MockProvider, Slapd, oidc_node

PROVIDER = "Sign in with OpenID Connect"


@pytest.fixture(scope="module")
def provider(module_rig):
    return MockProvider(module_rig)


@pytest.fixture(scope="module")
def node(module_rig, provider):
    node = oidc_node(module_rig, provider.issuer)
    node.api("PUT", "/groups/staff", {"roles": {"*": "editor"}})
    return node


@pytest.fixture
def person(provider):
    name = unique("person")
    provider.person = {"sub": name, "preferred_username": name, "groups": ["staff"]}
    return name


def test_a_providers_user_comes_back_to_their_page(window, console, person):
    theirs = window()
    page = theirs.open("runs?state=failed%2Clost")
    theirs.button(PROVIDER).click()
    expect(theirs.field("State")).to_have_value("failed,lost")
    expect(theirs.button("Change password")).to_have_count(0)
    theirs.link(person).click()
    expect(page.locator(".facts")).to_contain_text("Editor · All apps")

    console.open("users")
    expect(console.row(person)).to_contain_text("OpenID Connect staff")
    expect(console.row(person).get_by_role("button")).to_have_text(["Remove"])


def test_a_draft_outlasts_a_visit_to_the_provider(window, node, app, person):
    job = node.add_job(app)
    console = window()
    console.open(f"jobs/{job}/edit")
    console.button(PROVIDER).click()
    console.field("Retries").fill("7")
    console.end_session()
    console.button(PROVIDER).click()
    expect(console.field("Retries")).to_have_value("7")


def test_a_directorys_user_is_told_why_they_are_refused(window, rig):
    directory = Slapd(rig)
    directory.add_group("on call")
    node, name = directory.node(rig), directory.add_person("on call")
    console = window(node.url)
    page = console.open()
    expect(page.get_by_text("the company's directory")).to_be_visible()
    console.field("User").fill(name)
    console.field("Password").fill(PASSWORD)
    console.button("Sign in").click()
    expect(page.get_by_role("alert")).to_contain_text("on call")
    node.apply({"groups": [{"name": "on call", "roles": {"*": "viewer"}}]})
    console.sign_in_here(name, PASSWORD)


def test_two_edits_of_a_group_are_merged(console, node, app):
    def roles():
        return next(group["roles"] for group in node.list("/groups") if group["name"] == name)

    name = "/teams/on call"
    console.open("groups")
    console.button("New group").click()
    console.field("Name").fill("staff")
    console.button("Add a role").click()
    console.field("App").select_option(app)
    console.button("Save").click()
    expect(console.field("Name")).to_have_accessible_description("This name is taken.")
    console.field("Name").fill(name)
    console.confirm("Save")

    console.row(name).get_by_role("button", name="Edit").click()
    console.field("Role").select_option("operator")
    node.apply({"groups": [{"name": name, "roles": {app: "viewer", "*": "viewer"}}]})
    console.button("Save").click()
    console.button("Put my changes on top").click()
    console.confirm("Save")
    assert roles() == {app: "operator", "*": "viewer"}
    console.row(name).get_by_role("button", name="Remove").click()
    console.confirm("Remove")
    expect(console.row(name)).to_have_count(0)


def test_a_personal_token_is_revoked(window, node):
    name = new_user(node, {"*": "viewer"})
    login = {"name": name, "password": PASSWORD, "label": "laptop"}
    token = node.api("POST", "/login", login)["token"]
    console = window().sign_in(name, PASSWORD)
    console.link(name).click()
    console.row("laptop").get_by_role("button", name="Revoke").click()
    console.confirm("Revoke")
    assert node.request("GET", "/api/v1/session", token=token).status == 401


def test_a_trigger_token_gets_no_role_that_was_chosen_before(console, node, app):
    job = node.add_job(app)
    console.open("tokens")
    console.button("New token").click()
    console.field("Name").fill("shop")
    console.button("Add a role").click()
    console.field("App").select_option("*")
    console.button("Trigger only").click()
    console.field("Jobs").fill(job)
    console.button("Save").click()
    console.confirm("Close")
    expect(console.row("shop").locator(".tag")).to_have_text([f"Trigger · {job}"])
