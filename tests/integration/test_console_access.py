"""Users, tokens and secrets in the console."""

import re

from playwright.sync_api import expect

from support import parse_ms, unique
from support.access import PASSWORD, new_user
from support.node import app_token


def test_a_shown_secret_ends_with_the_session(console, node):
    console.open("tokens")
    console.button("New token").click()
    console.field("Name").fill(unique("token"))
    console.button("Add a role").click()
    console.field("App").select_option("*")
    console.button("Save").click()
    token = console.dialog.locator("pre").inner_text()
    console.end_session()
    console.sign_in_here(new_user(node, {"*": "viewer"}), PASSWORD)
    expect(console.dialog).to_have_count(0)
    assert token not in console.page.content()


def test_the_only_admin_stays_one(window, rig):
    node = rig.node()
    console = window(node.url).sign_in("admin", node.password)
    console.open("users")
    console.button("Edit").click()
    console.field("Role").select_option("viewer")
    console.button("Save").click()
    expect(console.dialog).to_contain_text("the only admin")
    console.confirm("Cancel")
    console.button("Remove").click()
    console.dialog.get_by_role("button", name="Remove").click()
    expect(console.dialog).to_contain_text("the only admin")
    assert node.get("/users/admin")["roles"] == {"*": "admin"}


def test_a_new_user_has_no_role_and_a_wrong_name_is_explained(console, node):
    console.open("users")
    console.button("New user").click()
    console.field("Name").fill("a/b c")
    console.button("Save").click()
    expect(console.dialog.get_by_role("alert")).to_contain_text("name")
    console.field("Name").fill(name := unique("user"))
    console.field("Password").fill(PASSWORD)
    console.confirm("Save")
    expect(console.row(name)).to_contain_text("No role")
    assert node.get(f"/users/{name}")["roles"] == {}


def test_a_role_on_a_removed_app_blocks_nothing(console, node, app):
    user = new_user(node, {app: "editor"})
    node.api("DELETE", f"/apps/{app}")
    console.open("users")
    expect(console.row(user)).to_contain_text(f"{app} (removed)")
    console.row(user).get_by_text("Edit", exact=True).click()
    console.button("Add a role").click()
    console.field("App").last.select_option("*")
    console.confirm("Save")
    assert node.get(f"/users/{user}")["roles"]["*"] == "viewer"


def test_a_tokens_expiry_is_in_the_pages_zone_and_is_marked(window, node):
    old, new = unique("old"), unique("new")
    node.api("POST", "/tokens", {"name": old, "roles": {"*": "viewer"}, "expires": "+1s"})
    node.wait_until(lambda: any(token.get("expired") for token in node.list("/tokens")), "expiry")
    console = window(timezone_id="America/St_Johns").sign_in("admin", node.password)
    console.open("tokens")
    console.button("New token").click()
    console.field("Name").fill(new)
    console.button("Add a role").click()
    console.field("App").select_option("*")
    console.field("Expires").fill("2099-01-31 18:00")
    console.button("Save").click()
    console.confirm("Close")
    expect(console.row(old)).to_contain_text("Expired")
    expect(console.row(new)).not_to_contain_text("Expired")
    [made] = [token for token in node.list("/tokens") if token["name"] == new]
    assert parse_ms(made["expires"]) == parse_ms("2099-01-31T21:30:00Z")


def test_a_short_app_token_must_be_confirmed(console, node, app):
    console.open(f"apps/{app}/connect")
    console.button("Rotate").click()
    console.field("New token").fill("x")
    console.dialog.get_by_role("button", name="Rotate").click()
    expect(console.dialog.locator(".notice")).to_contain_text(re.compile("short|characters"))
    assert node.get(f"/apps/{app}/token")["token"] == app_token(app)
    console.confirm("Rotate anyway")
    assert node.get(f"/apps/{app}/token")["token"] == "x"


def test_a_second_rotation_names_the_agent_that_it_would_cut_off(console, node, app, rig):
    rig.agent(node, app, name="web-1")
    console.open(f"apps/{app}/connect")
    console.button("Rotate").click()
    console.confirm("Rotate")
    console.link("Executors").click()
    expect(console.row("web-1")).to_contain_text("Old token")
    console.link("Connect").click()
    token = node.get(f"/apps/{app}/token")
    console.button("Rotate").click()
    console.dialog.get_by_role("button", name="Rotate").click()
    expect(console.dialog.get_by_role("alert")).to_contain_text("web-1")
    console.confirm("Cancel")
    assert node.get(f"/apps/{app}/token") == token


def test_a_backup_has_a_name(console):
    with console.open("cluster").expect_download() as download:
        console.link("Download a backup").click()
    assert re.fullmatch(r"belfry-[\d-]+\.backup", download.value.suggested_filename)
