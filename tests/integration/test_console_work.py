"""Triggers, steps with data, resident jobs, secrets and the on-call page, in the console."""

import re

import pytest
from playwright.sync_api import expect

from support import instant, now_ms, request, unique
from support.browser import script
from support.node import job_path


@pytest.fixture(scope="module")
def app(agent_app):
    return agent_app


def add_workflow(node, app, steps, **fields):
    workflow = f"{app}/{unique('flow')}"
    node.api("PUT", job_path(workflow), {"steps": steps, **fields})
    return workflow


def test_a_hook_is_set_up_and_called_at_the_url_that_is_shown(console, node, app):
    job = node.add_job(app, **script("true"))
    page = console.open(f"jobs/{job}/edit")
    console.unfold("Webhook")
    console.field("Let a webhook trigger it").check()
    console.field("Sender").select_option("bearer")
    console.field("Shared secret").fill("a-long-secret")
    console.save()
    url = page.locator(".snippet pre").inner_text()
    assert request("POST", url, b"{}", {"Authorization": "Bearer a-long-secret"}).status == 200
    assert "a-long-secret" not in page.content()

    console.link("Edit").click()
    console.field("Let a webhook trigger it").uncheck()
    console.save()
    assert "hook" not in node.job(job)


def test_a_sandbox_stays_on_when_it_has_no_settings(console, node, app):
    job = node.add_job(app, **script("true"))
    page = console.open(f"jobs/{job}/edit")
    console.unfold("sandbox")
    page.get_by_label("Run it in a sandbox").check()
    console.save()
    assert node.job(job)["sandbox"] == {"network": True}
    console.link("Edit").click()
    console.field("Let it use the network").uncheck()
    console.save()
    expect(page.locator(".facts")).to_contain_text("No network")


def test_a_scheduled_job_becomes_resident(console, node, app):
    fields = {"cron": "0 0 1 1 *", "timeout": "1h", "retries": 2, "shards": {"count": 2}}
    job = node.add_job(app, **fields, **script("sleep 600"))
    page = console.open(f"jobs/{job}/edit")
    console.button("Resident").click()
    expect(console.field("Timeout")).to_have_count(0)
    console.button("Cron").click()
    expect(console.field("Timeout")).to_have_value("1h")
    console.button("Resident").click()
    console.save()
    expect(page.get_by_text("2 of 2 running")).to_be_visible()
    expect(console.button("Trigger")).to_have_count(0)
    console.button("Pause").click()
    console.confirm("Pause")
    expect(page.get_by_text("0 of 2 running")).to_be_visible()


def test_a_firing_is_delayed_found_by_its_key_and_cancelled(console, node, app):
    job = node.add_job(app, inputs={"order": "", "region": "west"}, **script("true"))
    node.trigger(job, at="+2h", key="order-1")
    page = console.page
    for told in ("It is due at", "Nothing new was triggered"):
        console.open(f"jobs/{job}")
        console.button("Trigger").click()
        expect(console.field("region")).to_have_attribute("placeholder", "west")
        console.field("order").fill("17")
        console.unfold("More options")
        console.field("Delay until").fill("+1h")
        console.field("Key").fill("order-17")
        console.confirm("Trigger")
        expect(page.get_by_role("status")).to_contain_text(told)
        expect(page.locator(".outcome")).to_contain_text("It waits for its time")
        expect(page.locator(".pairs code")).to_have_text(["order=17"])

    console.open(f"jobs/{job}/delayed")
    expect(page.locator("tbody tr")).to_contain_text(["order-17", "order-1"])
    expect(page.get_by_text("2 waiting")).to_be_visible()
    console.field("Find by the whole key").fill("order-17")
    expect(page.locator("tbody tr")).to_have_count(1)
    console.button("Cancel the firing").click()
    console.confirm("Cancel the firing")
    expect(page.get_by_text("No firing has this key")).to_be_visible()
    assert [run["key"] for run in node.list(job_path(job) + "/delayed")] == ["order-1"]


def test_steps_with_their_own_work_fan_out(console, node, app):
    page = console.open(f"workflows/new?app={app}")
    console.field("Name").fill("load-all")
    console.field("Job").fill("split")
    console.field("Work").select_option("script")
    console.write_source("""echo 'files=["a.csv","b.csv"]' >> "$BELFRY_RUN_OUTPUTS\"""")
    console.button("Add a step").click()
    console.field("Job").last.fill("load")
    console.field("Work").last.select_option("command")
    console.field("Program and arguments").get_by_role("button", name="Add").click()
    console.field("Item 1").fill("true")
    console.field("Needs").last.select_option("split")
    console.unfold("fan-out")
    console.field("For each item of").last.fill("nowhere.files")
    console.field("Items at a time").last.fill("1")
    console.button("Create").click()
    expect(console.field("For each item of").last).to_be_focused()
    console.field("For each item of").last.fill("split.files")
    console.save("Create")
    assert node.job(f"{app}/load-all")["steps"][1]["max_parallel"] == 1

    console.button("Trigger").click()
    console.confirm("Trigger")
    expect(page.locator(".graph li")).to_have_text(["splitSucceeded", "loadSucceeded · 2 items"])
    console.link("load").click()
    expect(page.locator("tbody tr")).to_contain_text(["a.csv", "b.csv"])
    page.go_back()
    console.link("split").click()
    expect(page.locator(".pairs")).to_contain_text('files=["a.csv","b.csv"]')

    console.open(f"jobs/{app}/split")
    expect(console.link("Edit its workflow")).to_be_visible()
    expect(console.link("Edit")).to_have_count(0)


def test_an_edit_keeps_the_work_and_the_secrets_of_other_steps(console, node, app):
    steps = [
        {"job": "gone", "env": {"MODE": "old"}, **script("echo gone")},
        {"job": "kept", "env": {"API_KEY": "hidden"}, **script('test "$API_KEY" = hidden')},
    ]
    workflow = add_workflow(node, app, steps)
    before = node.job(workflow)["steps"][1]
    page = console.open(f"workflows/{workflow}/edit")
    page.locator(".step + button").first.click()
    expect(console.field("Source")).to_have_text('test "$API_KEY" = hidden')
    expect(console.field("Key")).to_have_value("API_KEY")
    console.button("Save").click()
    console.confirm("Save and remove")
    assert node.job(workflow)["steps"] == [before]
    node.trigger(workflow)
    assert node.wait_run(workflow)["state"] == "succeeded"


def test_two_changes_of_a_steps_secret_are_asked_about(console, node, app):
    def steps(secret):
        return [{"job": "call", "env": {"API_KEY": secret}, "command": ["true"]}]

    workflow = add_workflow(node, app, steps("first"))
    page = console.open(f"workflows/{workflow}/edit")
    console.field("Value").fill("mine")
    node.api("PUT", job_path(workflow), {"steps": steps("theirs")})
    console.button("Save").click()
    expect(page.locator(".clash legend")).to_contain_text("steps.call.env.API_KEY")


def test_a_failed_step_is_skipped(console, node, app):
    steps = [{"job": "check", **script("false")}, {"job": "send", "needs": "check", **script(":")}]
    run = node.trigger(add_workflow(node, app, steps))["firing"]
    page = console.open(f"runs/{run}")
    expect(console.state).to_have_text("Failed")
    expect(console.button("Skip send")).to_have_count(0)
    console.button("Skip check").click()
    console.confirm("Skip")
    expect(page.locator(".graph li")).to_have_text(["checkSkipped", "sendSucceeded"])
    expect(page.get_by_text("Skipped by admin")).to_be_visible()


def test_a_secret_is_set_used_replaced_and_removed(console, node, app):
    env = {"GIVEN": "{{secret.DB}}"}
    job = node.add_job(app, env=env, **script('test "$GIVEN" = second-value'))
    page = console.open(f"apps/{app}/secrets")

    def add():
        console.button("New secret").click()
        console.field("Name").fill("DB")
        console.field("Value").fill("first-value")
        console.button("Save").click()

    add()
    expect(console.row("DB")).to_contain_text(job)
    add()
    expect(console.field("Name")).to_have_accessible_description("This name is taken.")
    console.confirm("Cancel")
    console.button("Replace").click()
    expect(console.field("Value")).to_have_value("")
    console.field("Value").fill("second-value")
    console.confirm("Save")
    assert "-value" not in page.content()
    node.trigger(job)
    assert node.wait_run(job)["state"] == "succeeded"

    console.button("Remove").click()
    console.dialog.get_by_role("button", name="Remove").click()
    expect(console.dialog.get_by_role("alert")).to_contain_text(job.split("/")[1])
    node.api("DELETE", job_path(job))
    console.confirm("Remove")
    expect(page.get_by_text("No secrets yet")).to_be_visible()


def test_an_app_is_given_a_registry(console, node, rig):
    app, server = node.add_app(), rig.server()
    page = console.open(f"apps/{app}/settings")
    console.unfold("Kubernetes")
    console.field("Kubernetes service").fill("shop")
    console.field("API server URL").fill(server.url)
    page.locator("[data-path='discovery.kubernetes.token'] input").fill("a-long-token")
    console.button("Save").click()
    expect(page.get_by_role("status")).to_contain_text("Saved")
    assert node.get(f"/apps/{app}")["discovery"] == {
        "kubernetes": {"service": "shop", "url": server.url, "token": "********"}
    }


def test_an_outage_is_acknowledged_silenced_and_retried(console, node, rig, tmp_path):
    app, mended = node.add_app(), tmp_path / "mended"
    rig.agent(node, app)
    page = console.open(f"on-call?app={app}")
    expect(page.get_by_text("Nothing is wrong")).to_be_visible()
    job = node.add_job(app, **script(f"test -e {mended}"))
    for due in ("now-2h", "now-1h", "now-1d"):
        node.trigger(job, due=due)
    node.wait_runs(job, 3, "failed")
    console.refresh()
    expect(page.get_by_role("alert")).to_contain_text("1 job is in trouble")

    for action, reason in [("Acknowledge", "the disk is full"), ("Silence", "until it is mended")]:
        console.button(action).click()
        console.field("Reason").fill(reason)
        console.confirm(action)
        expect(console.row(job)).to_contain_text(f"{action}d · admin · {reason}")
    console.button("Reopen").click()
    expect(console.row(job)).not_to_contain_text("Acknowledged")
    console.link("Silences").click()
    expect(page.get_by_role("columnheader", name="Until")).to_be_visible()
    console.button("End the silence").click()
    expect(page.get_by_text("No job is silenced")).to_be_visible()

    mended.touch()
    console.button("Retry what failed").click()
    expect(console.dialog).to_contain_text("3 runs will be retried")
    assert len(node.runs(job)) == 3
    console.button("Retry").click()
    expect(console.dialog).to_contain_text("Retried 3 runs")
    console.confirm("Close")
    node.wait_runs(job, 3, "succeeded")
    console.button("Retry what failed").click()
    expect(console.dialog).to_contain_text(re.compile("0 runs will be retried.*3 left out"))


def test_the_trigger_dialog_names_the_zones_of_its_times(console, node, app):
    page = console.open(f"jobs/{node.add_job(app, zone='Asia/Shanghai')}")
    console.button("Trigger").click()
    console.unfold("More options")
    for label in ("Delay until", "Due"):
        expect(console.field(label)).to_have_accessible_description(re.compile("Asia/Shanghai"))
    day = instant(now_ms() + 2 * 86_400_000)[:10]
    console.field("Delay until").fill(f"{day} 09:00")
    console.confirm("Trigger")
    expect(page.get_by_role("status")).to_contain_text(f"It is due at {day} 01:00:00 (UTC)")


def test_a_secret_of_one_line_loses_its_line_end(console, node):
    page = console.open(f"apps/{node.add_app()}/secrets")
    values = {"one line \n": "one line ", "two\nlines\n": "two\nlines\n", "gap\n\n": "gap\n\n"}
    for typed, stored in values.items():
        console.button("New secret").click()
        console.field("Name").fill(f"OF_{len(typed)}_{typed[:3]}")
        console.field("Value").fill(typed)
        with page.expect_request(lambda request: request.method == "PUT") as sent:
            console.confirm("Save")
        assert sent.value.post_data_json == {"value": stored}
