"""Two people edit one thing, and neither's change is lost."""

import pytest
from playwright.sync_api import expect

from support import unique
from support.access import new_user
from support.browser import script
from support.node import job_path

LINES = ["one", "two", "three", "four", "five"]


def source(**changes):
    """LINES, with some replaced. None leaves a line out."""
    return "\n".join(filter(None, (changes.get(line, line) for line in LINES)))


def refuse_and_merge(console, *sides):
    """Saves, is refused, answers each clash with a side, and merges."""
    console.button("Save").click()
    expect(console.page.get_by_text("Not saved")).to_be_visible()
    expect(console.page.locator(".conflict")).to_be_focused()
    clashes = console.page.locator(".clash")
    expect(clashes).to_have_count(len(sides))
    for index, side in enumerate(sides):
        clashes.nth(index).get_by_role("radio", name=side).check()
    console.button("Put my changes on top").click()
    expect(console.page.locator(".conflict")).to_have_count(0)


@pytest.mark.parametrize(
    ("mine", "theirs"),
    [
        ({"one": "1"}, {"five": "5"}),
        ({"two": "2"}, {"three": "3"}),
        ({"two": "2", "four": "4"}, {"three": None}),
        ({"two": "2\n2b"}, {"three": "3", "five": "five\nsix"}),
    ],
    ids=["apart", "neighbours", "around-a-removal", "insertions"],
)
def test_different_lines_are_merged(console, node, app, mine, theirs):
    job = node.add_job(app, "job", **script(source()))
    console.open(f"jobs/{job}/edit")
    console.write_source(source(**mine))
    node.add_job(app, "job", **script(source(**theirs)))
    refuse_and_merge(console)
    console.save()
    assert node.job(job)["script"]["source"] == source(**mine, **theirs)


def test_a_true_conflict_shows_both_sides_and_asks(console, node, app):
    job = node.add_job(app, "job", **script(source()))
    page = console.open(f"jobs/{job}/edit")
    console.write_source(source(one="my first", three="my third"))
    console.field("Timeout").fill("5m")
    node.add_job(app, "job", timeout="7m", **script(source(three="their third", five="5")))
    console.refresh()
    console.button("Put my changes on top").click()
    expect(page.get_by_text("Choose a side")).to_be_visible()
    sides = ["Theirstheir third", "Minemy third", "Theirs7m", "Mine5m"]
    expect(page.locator(".clash > label")).to_have_text(sides)
    refuse_and_merge(console, "Theirs", "Mine")
    console.save()
    saved = node.job(job)
    assert saved["script"]["source"] == source(one="my first", three="their third", five="5")
    assert saved["timeout"] == "5m"


def test_different_keys_and_items_are_merged(console, node, app):
    def put(env, strategy, tags):
        shards = {"count": 2, "strategy": strategy}
        return node.add_job(app, "job", env=env, shards=shards, tags=tags, **script("true"))

    job = put({"A": "1", "B": "1", "C": "1"}, "average", ["x", "y"])
    console.open(f"jobs/{job}/edit")
    console.field("Value").first.fill("mine")
    console.field("Shards").fill("3")
    console.field("Tags").fill("x, y, mine")
    put({"A": "1", "B": "theirs", "constructor": "new"}, "sticky", ["y", "theirs"])
    refuse_and_merge(console)
    expect(console.field("Value").nth(1)).to_have_value("theirs")
    console.save()
    saved = node.job(job)
    assert saved["env"] == {"A": "mine", "B": "theirs", "constructor": "new"}
    assert (saved["shards"]["count"], saved["shards"]["strategy"]) == (3, "sticky")
    assert sorted(saved["tags"]) == ["mine", "theirs", "y"]


def test_parts_of_a_call_are_merged(console, node, app):
    job = node.add_job(app, "job", http={"url": "/a"})
    console.open(f"jobs/{job}/edit")
    console.field("URL").fill("/mine")
    node.add_job(app, "job", http={"url": "/a", "headers": {"X-A": "theirs"}})
    refuse_and_merge(console)
    console.save()
    saved = node.job(job)["http"]
    assert (saved["url"], saved["headers"]) == ("/mine", {"X-A": "theirs"})


def test_two_kinds_of_schedule_are_a_conflict(console, node, app):
    job = node.add_job(app, "job")
    console.open(f"jobs/{job}/edit")
    console.button("Fixed rate").click()
    console.field("Every").fill("1h")
    node.add_job(app, "job", cron="0 0 1 1 *")
    refuse_and_merge(console, "Mine")
    console.save()
    assert (node.job(job)["every"], node.job(job).get("cron")) == ("1h", None)


def test_different_steps_are_merged(console, node, app):
    def put(*steps):
        node.api("PUT", job_path(f"{app}/flow"), {"steps": steps})

    for name in "abc":
        node.add_job(app, name)
    put({"job": "a"}, {"job": "b"})
    console.open(f"workflows/{app}/flow/edit")
    console.field("Needs").last.select_option("a")
    put({"job": "a", "params": "theirs"}, {"job": "b"}, {"job": "c"})
    refuse_and_merge(console)
    console.save()
    a, b, c = node.job(f"{app}/flow")["steps"]
    assert (a["params"], b["needs"], c["job"]) == ("theirs", ["a"], f"{app}/c")


@pytest.mark.parametrize(("changed", "sides"), [("A_TOKEN", ["Theirs"]), ("B_TOKEN", [])])
def test_a_secret_is_a_conflict_only_if_both_changed_it(console, node, app, changed, sides):
    env = {"A_TOKEN": "old", "B_TOKEN": "old"}
    job = node.add_job(app, "job", env=env, **script("true"))
    page = console.open(f"jobs/{job}/edit")
    console.field("Value").first.fill("mine")
    node.add_job(app, "job", env=env | {changed: "theirs"}, **script("true"))
    console.refresh()
    expect(page.locator(".conflict tbody")).to_have_text(f"env.{changed}********The secret changed")
    refuse_and_merge(console, *sides)
    console.save()
    assert node.job(job)["version"] == (2 if sides else 3)


def test_an_untouched_form_shows_the_latest(console, node, app):
    job = node.add_job(app, "job")
    page = console.open(f"jobs/{job}/edit")
    expect(console.field("Retries")).to_have_value("0")
    node.add_job(app, "job", retries=4)
    expect(console.field("Retries")).to_have_value("4")
    expect(page.locator(".conflict")).to_have_count(0)


def test_an_apps_settings_are_merged_and_saved_again(console, node, app):
    console.open(f"apps/{app}/settings")
    console.field("Title").fill("mine")
    node.add_app(app, lost_after="5m")
    refuse_and_merge(console)
    for title in ("mine", "again"):
        console.field("Title").fill(title)
        with console.page.expect_response(lambda reply: reply.request.method == "PUT"):
            console.button("Save").click()
        expect(console.page.locator("form")).to_have_attribute("aria-busy", "false")
        saved = node.get(f"/apps/{app}")
        assert (saved["title"], saved["lost_after"]) == (title, "5m")


def edit_row(console, place, name):
    row = console.open(place).get_by_role("row").filter(has_text=name)
    row.get_by_role("button", name="Edit").click()


def test_a_calendars_dates_are_merged(console, node):
    path = f"/calendars/{(name := unique('calendar'))}"
    node.api("PUT", path, {"exclude": ["2099-01-01"]})
    edit_row(console, "calendars", name)
    console.field("Holidays").fill("2099-01-01, 2099-02-02")
    node.api("PUT", path, {"exclude": ["2099-01-01", "2099-03-03"]})
    refuse_and_merge(console)
    console.confirm("Save")
    assert sorted(node.get(path)["exclude"]) == ["2099-01-01", "2099-02-02", "2099-03-03"]


def test_a_channel_is_merged(console, node):
    path = f"/channels/{(name := unique('channel'))}"
    node.api("PUT", path, {"type": "email", "to": "a@example.com"})
    edit_row(console, "channels", name)
    console.field("Description").fill("mine")
    node.api("PUT", path, {"type": "email", "to": "b@example.com"})
    refuse_and_merge(console)
    console.confirm("Save")
    assert (node.get(path)["description"], node.get(path)["to"]) == ("mine", ["b@example.com"])


def test_a_users_roles_are_merged(console, node, app):
    user = new_user(node, {"*": "viewer"})
    edit_row(console, "users", user)
    console.field("Role").select_option("operator")
    node.api("PUT", f"/users/{user}", {"roles": {"*": "viewer", app: "editor"}})
    refuse_and_merge(console)
    console.confirm("Save")
    assert node.get(f"/users/{user}")["roles"] == {"*": "operator", app: "editor"}


def test_a_removed_user_does_not_come_back(console, node):
    user = new_user(node, {"*": "viewer"})
    edit_row(console, "users", user)
    console.field("Role").select_option("admin")
    node.api("DELETE", f"/users/{user}")
    console.button("Save").click()
    expect(console.dialog).to_contain_text("Not saved")
    expect(console.dialog).to_contain_text("Somebody removed this")
    assert user not in [other["name"] for other in node.list("/users")]
