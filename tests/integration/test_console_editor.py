"""The job editor: steps, secrets, schedules, copies and names."""

import re

import pytest
from playwright.sync_api import expect

from support import parse_ms, unique
from support.browser import script
from support.node import job_path


def printed(node, job):
    run = node.trigger(job)["firing"]
    node.wait_until(lambda: node.run(run)["state"] == "succeeded", "the run to succeed")
    return node.run_log(run).strip()


def test_a_steps_name_may_pass_through_anothers(console, node, app):
    for name in ("load", "other", "last"):
        node.add_job(app, name)
    steps = [{"job": "load"}, {"job": "other"}, {"job": "last", "needs": ["other"]}]
    node.api("PUT", job_path(f"{app}/flow"), {"steps": steps})
    page = console.open(f"workflows/{app}/flow/edit")
    name = console.field("Step name").nth(1)
    name.fill("")
    name.press_sequentially("load-more")
    expect(page.locator(".needs .tag")).to_have_text(["load-more"])
    console.save()
    assert node.job(f"{app}/flow")["steps"][2]["needs"] == ["load-more"]

    console.link("Edit").click()
    page.locator(".rows-row > .button").nth(1).click()
    expect(page.locator(".needs .tag")).to_have_count(0)
    console.save()
    assert not node.job(f"{app}/flow")["steps"][1].get("needs")


def test_a_secret_is_kept_replaced_or_removed(console, node, agent_app):
    env = {f"{key}_TOKEN": "old" for key in "ABCD"}
    job = node.add_job(agent_app, env=env, **script("echo $A_TOKEN,$B_TOKEN,$C_TOKEN,$D_TOKEN"))
    page = console.open(f"jobs/{job}/edit")
    values = console.field("Value")
    values.nth(1).press("End")
    page.keyboard.type("new")
    values.nth(2).press_sequentially("x")
    page.keyboard.press("Backspace")
    console.field("Environment").get_by_role("button", name="Remove").last.click()
    console.save()
    assert printed(node, job) == "old,new,old,"


def test_a_channels_secret_is_replaced_and_removed(console, node):
    path = f"/channels/{(name := unique('channel'))}"
    node.api("PUT", path, {"type": "webhook", "url": "https://example.com/a", "secret": "old"})
    edit = console.open("channels").get_by_role("row").filter(has_text=name).get_by_text("Edit")
    edit.click()
    for label in ("URL", "Signing secret"):
        expect(console.field(label)).to_have_value("")
        expect(console.field(label)).to_have_attribute("placeholder", re.compile("Stored secret"))
    console.field("Signing secret").press_sequentially("new")
    with console.page.expect_request(lambda request: request.method == "PUT") as sent:
        console.confirm("Save")
    assert [sent.value.post_data_json[key] for key in ("url", "secret")] == ["********", "new"]

    edit.click()
    console.button("Remove the secret").click()
    expect(console.button("Keep the secret")).to_be_visible()
    console.confirm("Save")
    assert "secret" not in node.get(path)


def test_further_secrets_are_named_and_cleared(console, node, app):
    job = node.add_job(app, env={"DATABASE_URL": "x"}, **script("true"))
    page = console.open(f"jobs/{job}/edit")
    page.get_by_text("Secrets", exact=True).click()
    console.field("Further secrets").fill("env.DATABASE_URL")
    console.save()
    assert node.job(job)["env"] == {"DATABASE_URL": "********"}
    console.link("Edit").click()
    console.field("Further secrets").fill("")
    console.field("Value").fill("y")
    console.save()
    assert node.job(job)["env"] == {"DATABASE_URL": "y"}


@pytest.mark.parametrize(
    ("fields", "label", "value", "built"),
    [
        ({"cron": "0 30 9 ? * 2-4"}, "At", "10:15", "0 15 10 ? * MON,TUE,WED"),
        ({"cron": "30 9 * * 5-7"}, "At", "10:15", "15 10 * * FRI,SAT,SUN"),
        ({"cron": "0 30 9 ? * 1", "cron_dialect": "spring"}, "At", "10:15", "0 15 10 * * MON"),
        ({"cron": "0 0 4 L * ?"}, "At", "05:00", "0 0 5 L * ?"),
        ({"cron": "0 7 0/6 * * ?"}, "Interval", "12", "0 7 */12 * * ?"),
    ],
)
def test_the_builder_starts_from_the_expression(console, node, app, fields, label, value, built):
    page = console.open(f"jobs/{node.add_job(app, **fields)}/edit")
    page.get_by_text("Build the expression").click()
    control = console.field(label)
    control.fill(value) if label == "At" else control.select_option(value)
    expect(console.field("Cron expression")).to_have_value(built)


def test_the_builder_leaves_alone_what_it_cannot_express(console, node, app):
    cron = "0 0 9 ? * MON#1"
    page = console.open(f"jobs/{node.add_job(app, cron=cron)}/edit")
    page.get_by_text("Build the expression").click()
    expect(page.get_by_text("cannot express this schedule")).to_be_visible()
    console.button("Build another in its place").click()
    expect(console.field("Cron expression")).to_have_value(cron)
    console.field("Repeat").select_option("daily")
    expect(console.field("Cron expression")).to_have_value("0 0 2 * * ?")


def test_the_preview_is_that_of_the_stored_job(console, node, app):
    job = node.add_job(app, every="7h", zone="Asia/Tokyo")
    page = console.open(f"jobs/{job}/edit")
    console.field("Time zone").fill("Europe/Paris")
    expect(page.get_by_text("Next, in Europe/Paris")).to_be_visible()
    console.field("Time zone").fill("")
    expect(page.get_by_text("Next, in Asia/Tokyo")).to_be_visible()
    shown = page.locator(".instants time").first.get_attribute("datetime")
    assert parse_ms(shown) == parse_ms(node.job(job)["status"]["next"])


def test_the_preview_says_which_weekdays_were_taken(console, app):
    page = console.open(f"jobs/new?app={app}")
    console.button("Cron").click()
    console.field("Cron expression").fill("0 0 9 ? * 1")
    expect(page.locator(".notice.warn")).to_contain_text("Sunday")
    console.field("Cron dialect").select_option("spring")
    expect(page.get_by_text("At 09:00, only on Monday")).to_be_visible()
    expect(page.locator(".instants li").first).to_contain_text("Mon")
    expect(page.locator(".notice.warn")).to_have_count(0)


def test_a_copy_needs_its_secrets_again(console, node, agent_app):
    job = node.add_job(agent_app, env={"TOKEN": "old"}, retries=2, **script("echo $TOKEN"))
    page = console.open(f"jobs/{job}")
    console.link("Make a copy").click()
    expect(page.get_by_text("Secrets are not copied")).to_be_visible()
    page.get_by_text("Account, environment and resources").click()
    console.button("Create").click()
    expect(console.field("Value")).to_be_focused()
    page.keyboard.type("new")
    console.save("Create")
    assert node.job(f"{job}-copy")["retries"] == 2
    assert [printed(node, name) for name in (job, f"{job}-copy")] == ["old", "new"]


def test_a_job_is_made_from_pasted_yaml(console, node, app):
    original = node.add_job(app, "original", every="1h", **script("echo a\necho b\n"))
    yaml = node.get(job_path(original) + "/yaml")["yaml"]
    page = console.open(f"jobs/new?app={app}")
    page.get_by_text("Paste YAML").click()
    wrongs = {
        "name: [a": "line",
        "- {app: APP, name: a}\n- {app: APP, name: b}": "Paste one job",
        "{app: APP, name: a, handler: h, retrys: 2}": "retrys",
        "{app: APP, name: a, handler: h, every: 1h, cron: '0 0 * * *'}": "every",
    }
    for wrong, why in wrongs.items():
        console.field("YAML").fill(wrong.replace("APP", app))
        console.button("Fill in the form").click()
        expect(console.field("YAML")).to_have_accessible_description(re.compile(why))
    console.field("YAML").fill(yaml)
    console.button("Fill in the form").click()
    expect(console.field("Every")).to_have_value("1h")
    console.button("Create").click()
    expect(console.field("Name")).to_have_accessible_description("This name is taken.")
    console.field("Name").fill("pasted")
    console.save("Create")
    assert node.job(f"{app}/pasted")["script"]["source"] == "echo a\necho b\n"


def test_pasted_yaml_may_be_as_brief_as_a_job_file(console, node, app):
    page = console.open(f"jobs/new?app={app}")
    page.get_by_text("Paste YAML").click()
    lines = ["name: 2024", "command: [sleep, 5]", "shards: {count: 1, params: a}", "owner:", ""]
    console.field("YAML").fill("\r\n".join([f"app: {app}", *lines]))
    console.button("Fill in the form").click()
    expect(console.field("Name")).to_have_value("2024")
    console.save("Create")
    job = node.job(f"{app}/2024")
    assert (job["command"], job["shards"]["params"]) == (["sleep", "5"], ["a"])


def test_a_rename_says_what_is_wrong_and_carries_its_users_along(console, node, app):
    job, taken = node.add_job(app, "first"), node.add_job(app, "second", then=["first"])
    page = console.open(f"jobs/{job}/edit")
    for name, why in [("second", "taken|exists"), ("a/b c", "name"), ("..", "start with a dot")]:
        console.field("Name").fill(name)
        console.button("Save").click()
        expect(page.locator("form > footer .notice")).to_contain_text(re.compile(why))
    console.field("Name").fill("third")
    console.save()
    expect(page.locator(".facts > div").filter(has_text="Used by")).to_contain_text(taken)
    assert node.job(taken)["then"] == [f"{app}/third"]
