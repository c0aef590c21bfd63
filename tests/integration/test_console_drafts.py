"""What is typed into the console is kept, or given up only after a question."""

import pytest
from playwright.sync_api import expect

from support import unique
from support.access import PASSWORD, new_user
from support.browser import script
from support.node import job_path


def answer(console, action, accept):
    """Does what must raise the browser's question, and answers it."""
    asked = []

    def reply(question):
        asked.append(question.type)
        question.accept() if accept else question.dismiss()

    console.page.once("dialog", reply)
    with console.page.expect_event("dialog"):
        action()
    assert asked


def job_editor(console, node):
    console.open(f"jobs/{node.add_job(node.add_app())}/edit")
    return "Timeout"


def new_job(console, node):
    console.open(f"jobs/new?app={node.add_app()}")
    return "Name"


def app_settings(console, node):
    console.open(f"apps/{node.add_app()}/settings")
    return "Title"


def dialog(place, button, label):
    def open_dialog(console, node):
        console.open(place or f"jobs/{node.add_job(node.add_app(), every='1h')}")
        console.button(button).click()
        return label

    return pytest.param(open_dialog, id=button)


PAGES = [job_editor, new_job, app_settings]
DIALOGS = [
    dialog("channels", "New channel", "Description"),
    dialog("calendars", "New calendar", "Holidays"),
    dialog("users", "New user", "Name"),
    dialog("tokens", "New token", "Name"),
    dialog("apps", "New app", "Title"),
    dialog(None, "Trigger", "Parameters"),
    dialog(None, "Pause", "Reason"),
]


@pytest.mark.parametrize("form", PAGES + DIALOGS)
def test_a_draft_outlasts_the_session_and_leaving_asks(console, node, form):
    field = console.field(form(console, node))
    field.fill("5m")
    console.end_session()
    expect(console.page.get_by_text("your unsaved changes will be there")).to_be_visible()
    console.sign_in_here("admin", node.password)
    expect(field).to_have_value("5m")

    def leave():
        console.page.evaluate("location.hash = '#/cluster'")

    address = console.page.url
    answer(console, leave, accept=False)
    expect(console.page).to_have_url(address)
    expect(field).to_have_value("5m")
    answer(console, leave, accept=True)
    expect(console.page.locator("h1")).to_have_text("Cluster")
    expect(console.dialog).to_have_count(0)


def test_a_script_and_its_kind_outlast_the_session(console, node, app):
    job = node.add_job(app)
    console.open(f"jobs/{job}/edit")
    console.button("Script").click()
    console.write_source("echo kept")
    console.context.clear_cookies()
    console.button("Save").click()
    console.sign_in_here("admin", node.password)
    expect(console.field("Source")).to_have_text("echo kept")
    console.save()
    assert node.job(job)["script"]["source"] == "echo kept"


def test_escape_signing_out_and_reloading_ask_first(console, node):
    console.open("calendars")
    console.button("New calendar").click()
    console.field("Name").fill("typed")
    for _ in range(3):
        answer(console, lambda: console.page.keyboard.press("Escape"), accept=False)
        expect(console.field("Name")).to_be_visible()
    answer(console, lambda: console.page.keyboard.press("Escape"), accept=True)
    expect(console.dialog).to_have_count(0)

    field = console.field(app_settings(console, node))
    field.fill("typed")
    for button in ("Sign out", "中文"):
        answer(console, console.button(button).click, accept=False)
        expect(field).to_have_value("typed")


def test_the_next_user_gets_no_draft(console, node):
    field = console.field(job_editor(console, node))
    field.fill("5m")
    console.button("Trigger").click()
    console.dialog.get_by_label("Parameters").fill("private")
    console.end_session()
    console.sign_in_here(new_user(node, {"*": "admin"}), PASSWORD)
    expect(field).to_have_value("")
    expect(console.dialog).to_have_count(0)


def test_a_trigger_leaves_the_editor_as_it_is(console, node, app):
    job = node.add_job(app)
    console.open(f"jobs/{job}/edit")
    console.field("Timeout").fill("5m")
    console.button("Trigger").click()
    expect(console.dialog).to_contain_text("as it was last saved")
    console.confirm("Trigger")
    expect(console.page.get_by_role("status")).to_contain_text("Triggered 1 job")
    console.save()
    assert (node.job(job)["timeout"], len(node.runs(job))) == ("5m", 1)


def test_the_editor_follows_a_rename_even_if_the_name_is_used_again(console, node, app):
    job = node.add_job(app, "old")
    console.open(f"jobs/{job}/edit")
    console.field("Timeout").fill("5m")
    node.add_job(app, "new", renamed_from="old")
    node.add_job(app, "old", handler="other")
    console.refresh()
    console.button("Put my changes on top").click()
    expect(console.field("Name")).to_have_value("new")
    console.save()
    assert node.job(f"{app}/new")["timeout"] == "5m"
    assert "timeout" not in node.job(job)


def test_a_removed_job_is_made_again_only_on_request(console, node, app):
    job = node.add_job(app, **script("true"))
    page = console.open(f"jobs/{job}/edit")
    console.write_source("echo kept")
    node.api("DELETE", job_path(job))
    console.button("Save").click()
    expect(page.get_by_text("Somebody removed this")).to_be_visible()
    assert node.list("/jobs", app=app) == []
    console.button("Make it a new one").click()
    console.save("Create")
    expect(console.state).to_have_text("Active")
    assert node.job(job)["script"]["source"] == "echo kept"


def test_a_draft_outlasts_its_authors_role(window, node, app):
    user, job = new_user(node, {app: "editor"}), node.add_job(app, unique("job"))
    console = window().sign_in(user, PASSWORD)
    console.open(f"jobs/{job}/edit")
    console.field("Timeout").fill("5m")
    node.api("PUT", f"/users/{user}", {"roles": {app: "viewer"}})
    console.refresh()
    expect(console.button("Trigger")).to_have_count(0)
    expect(console.field("Timeout")).to_have_value("5m")
