"""Editing and comparing the steps of a workflow."""

import re

import pytest
from playwright.sync_api import expect

from support.browser import script
from support.node import job_path


@pytest.fixture
def put(node, app):
    """Stores the workflow `flow` with these steps."""
    return lambda *steps, **fields: node.api(
        "PUT", job_path(f"{app}/flow"), {"steps": steps, **fields}
    )


def own(job, **fields):
    return {"job": job, "command": ["true"], **fields}


def names_of_jobs(node, app):
    return {job["name"] for job in node.list("/jobs", app=app)} - {"flow"}


def test_a_save_that_removes_a_steps_job_asks_first(console, node, app, put):
    node.add_job(app, "shared")
    put(own("renamed"), own("kept"), own("dropped"), {"job": "shared"})
    page = console.open(f"workflows/{app}/flow/edit")
    console.field("Job").first.fill("other")
    console.field("Step name").nth(1).fill("still-kept")
    for left in (3, 2):
        page.locator(".step + button").last.click()
        expect(page.locator(".step")).to_have_count(left)
    console.button("Save").click()
    expect(console.dialog.locator(".tag")).to_have_text([f"{app}/renamed", f"{app}/dropped"])
    expect(console.dialog).to_contain_text("history")
    console.confirm("Cancel")
    assert names_of_jobs(node, app) == {"renamed", "kept", "dropped", "shared"}

    console.field("Job").first.fill("shared")
    console.button("Save").click()
    console.confirm("Save and remove")
    expect(page.locator("form > footer .notice")).to_contain_text("shared")
    console.field("Job").first.fill("other")
    console.button("Save").click()
    console.confirm("Save and remove")
    expect(console.button("Save")).to_have_count(0)
    assert names_of_jobs(node, app) == {"other", "kept", "shared"}


def test_a_rollback_and_a_removal_name_the_jobs_that_go(console, app, put):
    put(own("first"))
    put(own("first"), own("second"))
    console.open(f"workflows/{app}/flow/versions?version=1")
    console.button("Roll back").click()
    expect(console.dialog.locator(".tag")).to_have_text([f"{app}/second"])
    expect(console.dialog).not_to_contain_text("nothing is lost")
    console.confirm("Cancel")
    console.link("Edit").click()
    console.page.locator("form > footer").get_by_role("button", name="Remove").click()
    expect(console.dialog.locator(".tag")).to_have_text([f"{app}/first", f"{app}/second"])


def test_a_steps_further_secrets_are_cleared(console, node, app, put):
    put(own("call", env={"DATABASE_URL": "x"}, secret_keys=["env.DATABASE_URL"]))
    console.open(f"workflows/{app}/flow/edit")
    console.field("Further secrets").fill("")
    console.field("Value").fill("y")
    console.save()
    [step] = node.job(f"{app}/flow")["steps"]
    assert (step["env"], step.get("secret_keys")) == ({"DATABASE_URL": "y"}, None)


def test_what_names_a_step_follows_its_rename(console, node, app, put):
    def fields(name):
        text = "{{outputs.NAME.x}} {{ needs.NAME }} {{outputs.a.b.x}} {{needs.a.b}} old"
        text = text.replace("NAME", name)
        needs = [name, "a.b"]
        http = {"url": "/{{outputs." + name + ".x}}", "headers": {"X-Of": text}, "body": text}
        steps = [
            own("old", **({} if name == "old" else {"name": name})),
            own("a.b"),
            own("each", needs=needs, for_each=f"{name}.x", params=text, env={"OF": text}),
            {"job": "call", "needs": needs, "inputs": {"of": text}, "http": http},
            {"job": "source", "needs": needs, **script("echo {{needs.old}}")},
        ]
        return steps, text

    def stored():
        return {key: node.job(f"{app}/flow")[key] for key in ("steps", "params")}

    steps, text = fields("a.b.c")
    put(*steps, params=text)
    wanted = stored()
    steps, text = fields("old")
    put(*steps, params=text)
    page = console.open(f"workflows/{app}/flow/edit")
    name = console.field("Step name").first
    name.fill("a.b")
    name.blur()
    name.press("End")
    name.press_sequentially(".x")
    name.blur()
    expect(console.field("For each item of").nth(2)).to_have_value("a.b.x.x")
    variable = page.locator(".step").nth(2).get_by_label("Value", exact=True)
    expect(variable).to_have_value(fields("a.b.x")[1])
    name.fill("a.b.c")
    name.press("Enter")
    expect(console.button("Save")).to_have_count(0)
    assert stored() == wanted


def test_two_steps_swap_their_names(console, node, app, put):
    for job in "ab":
        node.add_job(app, job)
    put({"job": "a"}, {"job": "b"}, own("c", needs=["a", "b"], params="{{needs.a}}>{{needs.b}}"))
    console.open(f"workflows/{app}/flow/edit")
    console.field("Step name").nth(0).fill("b")
    console.field("Step name").nth(1).fill("a")
    console.save()
    assert node.job(f"{app}/flow")["steps"][2]["params"] == "{{needs.b}}>{{needs.a}}"


def test_steps_are_compared_by_name(console, node, app, put):
    def call(secret):
        return own("call", env={"API_KEY": secret})

    def say(word):
        return {"job": "say", **script(f"cd /\necho {word}\nexit")}

    put(say("a"), call("first"))
    console.open(f"workflows/{app}/flow/edit")
    console.field("Step name").first.fill("mine")
    put(say("b"), call("second"))
    console.refresh()
    source = "steps.say.script.sourceecho aecho b"
    perhaps = "steps.call.env.API_KEY********The secret may have changed"
    expect(console.page.locator(".conflict tbody tr")).to_have_text([source, perhaps])
    console.button("Discard my changes").click()
    expect(console.page.locator(".conflict")).to_have_count(0)

    put(say("b"), call("third"))
    put(call("third"), say("b"))
    put(say("b"))
    changes = {
        2: [source, perhaps],
        3: ["steps.call.env.API_KEY********The secret changed"],
        4: ["stepssay, callcall, say", perhaps],
    }
    rows = console.page.locator(".list-and-detail > :last-child tbody tr")
    for version, wanted in changes.items():
        console.open(f"workflows/{app}/flow/versions?version={version}")
        expect(rows).to_have_text(wanted)
    console.open(f"workflows/{app}/flow/versions?version=5")
    expect(rows.filter(has_text="steps.call.job")).to_have_text(re.compile(f"{app}/call–$"))
    expect(rows.filter(has_text=re.compile("say|secret"))).to_have_count(0)
