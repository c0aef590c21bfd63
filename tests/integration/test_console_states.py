"""What the console says of jobs, runs, versions and logs is so."""

import re

from playwright.sync_api import expect

from support import instant, now_ms
from support.browser import script
from support.by_hand import HandStore
from support.node import job_path


def fact(console, name):
    term = console.page.get_by_role("term").get_by_text(name, exact=True)
    return console.page.locator(".facts > div").filter(has=term).locator("dd")


def test_a_pause_or_a_resume_to_come_and_an_end(console, node, app):
    job = node.add_job(app, every="1h")
    node.cli("job", "pause", job, "--at", "+2d")
    page = console.open(f"jobs/{job}")
    expect(console.state).to_have_text("Active")
    expect(page.locator(".page-title")).to_contain_text("pauses in 2d")
    expect(fact(console, "Next")).to_be_visible()

    console.button("Pause").click()
    console.confirm("Pause")
    node.cli("job", "resume", job, "--at", "+2d")
    expect(page.locator(".page-title")).to_contain_text("Paused resumes in")
    console.button("Resume").click()
    console.confirm("Resume")
    expect(console.state).to_have_text("Active")
    expect(console.button("Resume")).to_have_count(0)

    console.open(f"jobs/{node.add_job(app, every='1h', ends=instant(now_ms() + 2000))}")
    expect(console.state).to_have_text("Ended")


def test_due_next_passes_over_instants_that_will_be_skipped(console, node, app):
    closed = [instant(now_ms() + days * 86_400_000)[:10] for days in range(3)]
    node.api("PUT", "/calendars/closed", {"exclude": closed})
    later = node.add_job(app, every="1m", calendar="closed", zone="UTC")
    sooner = node.add_job(app, every="8m", starts=instant(now_ms() + 480_000))
    card = console.open(f"?app={app}").locator(".card").filter(has_text="Due next")
    expect(card.locator(".name")).to_have_text([sooner, later])


def test_an_unreadable_job_is_marked_and_can_only_be_removed(window, rig, database_server):
    store = HandStore(rig, database_server, "sqlite")
    node = store.node()
    job = node.add_job(node.add_app())
    node.stop()
    store.rewrite(job, from_a_later_release=1)
    node.start()
    console = window(node.url).sign_in("admin", node.password)
    page = console.page
    expect(page.locator(".notice.warn")).to_contain_text(f"'{job}' cannot be read")
    expect(console.open("jobs").locator("tbody .badge")).to_have_text("Unreadable")
    expect(console.open(f"jobs/{job}/edit").get_by_role("alert")).to_contain_text("later_release")
    expect(page.locator("form").or_(console.button("Trigger"))).to_have_count(0)
    console.button("Remove").click()
    console.confirm("Remove")
    assert node.list("/jobs") == []


def test_the_shard_map_and_the_last_firing_know_every_shard(console, node, rig, app):
    executor = rig.linked(node, app, capacity=100)
    job = node.add_job(app, handler="hold", shards={"count": 60})
    node.trigger(job)
    runs = node.wait_runs(job, 60, "running")
    executor.wait_runs(60)
    for run in runs:
        executor.finish(run["id"], "failed" if run["shard"] == 3 else "succeeded")
    node.wait_runs(job, 60)
    page = console.open(f"jobs/{job}")
    expect(page.locator("a.badge[data-state=succeeded]")).to_have_count(59)
    expect(page.locator("a.badge[data-state=failed]")).to_have_text("3")

    for place in (f"jobs/{job}", f"jobs?app={app}", f"?app={app}"):
        console.open(place).locator("a[href*=firings]").click()
        expect(fact(console, "Shard")).to_have_text("3 / 60")
        expect(console.state).to_have_text("Failed")


def test_versions_tell_of_secrets_and_not_of_defaults(console, node, app):
    for secret in ("first", "second"):
        job = node.add_job(app, "job", env={"TOKEN": secret}, **script("true"))
    page = console.open(f"jobs/{job}/versions")
    changes = page.locator(".list-and-detail > :last-child tbody tr")
    expect(changes).to_have_text(["env.TOKEN********The secret changed"])
    console.button("Version 1").click()
    console.button("With the current").click()
    expect(changes).to_have_text(["env.TOKEN********The secret changed"])
    console.button("Roll back").click()
    expect(console.dialog.locator(".notice")).to_contain_text("in that version too: env.TOKEN")


def test_a_retry_lists_the_steps_that_will_run(console, node, agent_app):
    good, bad = (node.add_job(agent_app, **script(source)) for source in ("true", "false"))
    steps = [
        {"name": "a", "job": good},
        {"name": "b", "job": bad},
        {"name": "c", "job": good, "needs": ["a"]},
    ]
    node.api("PUT", job_path(flow := f"{agent_app}/flow"), {"steps": steps})
    node.trigger(flow)
    console.open(f"runs/{node.wait_run(flow)['id']}")
    console.button("Retry from c").click()
    expect(console.dialog.locator(".tag")).to_have_text(["b", "c"])


def test_a_pending_run_says_what_it_waits_for(console, node, rig, app):
    job = node.add_job(app, handler="hold", start_within="1h")
    first, second = (node.trigger(job)["firing"] for _ in range(2))
    expect(console.open(f"runs/{first}").locator(".outcome")).to_contain_text("for an executor")
    rig.linked(node, app)
    expect(console.state).to_have_text("Running")
    expect(console.open(f"runs/{second}").locator(".outcome")).to_contain_text("for its turn")


def test_a_backfill_that_waits_is_shown_and_cancelled(console, node, app):
    job = node.add_job(app, cron="0 0 1 * *", start_within="1h")
    node.api("POST", job_path(job) + "/backfill", {"from": "2020-01-01", "to": "2021-12-31"})
    waiting = console.open(f"jobs/{job}").get_by_text(re.compile(r"\d+ instants waiting"))
    expect(waiting).to_be_visible()
    console.button("Cancel the backfill").click()
    console.confirm("Cancel the backfill")
    expect(waiting).to_have_count(0)
    assert node.get(job_path(job) + "/backfill")["instants"] == []


def test_a_killed_scripts_last_lines_are_shown(console, node, agent_app, tmp_path):
    last = f"until [ -e {tmp_path}/gate ]; do sleep 0.1; done; echo last words; exit"
    source = f"trap '{last}' TERM; echo ready; while :; do sleep 0.1; done"
    run = node.trigger(node.add_job(agent_app, **script(source)))["firing"]
    page = console.open(f"runs/{run}")
    expect(console.field("Log")).to_contain_text("ready")
    console.button("Kill").click()
    console.confirm("Kill")
    expect(page.get_by_text("may still print")).to_be_visible()
    (tmp_path / "gate").touch()
    expect(console.field("Log")).to_contain_text("last words")
    expect(page.get_by_text("may still print")).to_have_count(0)


def test_a_log_that_cannot_be_read_is_not_called_empty(console, node, rig, app):
    executor = rig.stock(node, app)
    node.trigger(job := node.add_job(app))
    run = node.wait_run(job, "succeeded")
    executor.close()
    page = console.open(f"runs/{run['id']}")
    expect(page.locator(".card > .notice.warn")).to_be_visible()
    expect(page.get_by_text(re.compile("printed nothing|Nothing printed"))).to_have_count(0)


def test_a_search_in_a_live_log_counts_and_stops_following(console, node, agent_app, tmp_path):
    wait = f"until [ -e {tmp_path}/gate ]; do sleep 0.1; done"
    source = f"seq -f 'line %g hit' 30000; printf hi; {wait}; echo t; seq 500; echo hit the end"
    run = node.trigger(node.add_job(agent_app, **script(source)))["firing"]
    page = console.open(f"runs/{run}")
    expect(console.field("Log").get_by_text("line 30000")).to_be_in_viewport()
    console.button("Search").click()
    page.keyboard.type("hit")
    expect(page.get_by_text("30,000 matches", exact=True)).to_be_visible()
    expect(console.field("Follow")).not_to_be_checked()
    (tmp_path / "gate").touch()
    expect(page.get_by_text("30,002 matches", exact=True)).to_be_visible()
    expect(console.field("Log").get_by_text("the end")).not_to_be_in_viewport()


def test_a_schedule_in_words_tells_of_its_calendar(console, node, app):
    node.api("PUT", f"/calendars/{app}", {"weekdays": ["mon", "tue", "wed", "thu", "fri"]})
    cases = {
        "on open days": {},
        "on the last open day of the month": {"open_day": [-1]},
        "on the 1st, 12th, and 2nd-to-last open days of the month": {"open_day": [-2, 12, 1]},
        "moved from a closed day to the previous open one": {"calendar_roll": "previous"},
        "moved from a closed day to the next open one, on the 3rd open day of the month": {
            "calendar_roll": "next",
            "open_day": [3],
        },
    }
    for words, fields in cases.items():
        job = node.add_job(app, cron="0 0 2 * * ?", zone="UTC", calendar=app, **fields)
        console.open(f"jobs/{job}")
        expect(fact(console, "Schedule")).to_have_text(f"At 02:00, {words} (calendar {app})")
