"""Lists, their addresses, the links that lead to them, and how they fit."""

import pytest
from playwright.sync_api import expect

from support import unique
from support.browser import DESKTOP, PHONE
from support.node import job_path


def test_a_figure_and_its_list_agree(console, node, rig, app):
    rig.stock(node, app)
    good, bad = node.add_job(app), node.add_job(app, handler="fail")
    node.api("PUT", job_path(flow := f"{app}/flow"), {"steps": [{"job": bad}]})
    node.trigger(good, due="2020-01-01")
    node.trigger(flow)
    node.wait_run(flow), node.wait_run(good)
    node.trigger(node.add_job(app, handler="hold"))
    figures = {"Jobs": 4, "In trouble": 2, "Runs ended": 3, "Success rate": 2}
    for name, count in figures.items():
        page = console.open(f"?app={app}")
        figure = page.locator(".figure").filter(has=page.get_by_text(name, exact=True))
        expect(page.locator(".figure b")).to_have_text(["4", "2", "3", "33.3%", "–"])
        figure.click()
        expect(page.locator(".figure")).to_have_count(0)
        expect(page.locator("tbody tr")).to_have_count(count)
    console.field("Ended before").fill("2021-01-01T00:00")
    expect(page.get_by_text("Nothing matches")).to_be_visible()


def test_the_page_of_a_list_is_part_of_its_address(console, window, node, app):
    node.apply({"jobs": [{"app": app, "name": f"j{n:03}", "handler": "h"} for n in range(120)]})
    page = console.open(f"jobs?app={app}")
    first = page.locator("tbody .name").first
    for name in ("j050", "j100"):
        console.button("Next").click()
        expect(first).to_contain_text(name)
    shared = page.url
    page.reload()
    console.button("Previous").click()
    expect(first).to_contain_text("j050")
    first.click()
    expect(page.locator("h1")).to_have_text("j050")
    page.go_back()
    expect(first).to_contain_text("j050")
    console.field("Search").fill("j00")
    expect(first).to_contain_text("j000")

    other = window().sign_in("admin", node.password)
    other.page.goto(shared)
    expect(other.page.locator("tbody tr")).to_have_count(20)
    other.button("First page").click()
    expect(other.page.locator("tbody tr")).to_have_count(50)


@pytest.mark.parametrize("label", ["Job: app/name", "Executor"])
def test_a_filter_offers_the_names_that_hold_what_was_typed(console, node, rig, app, label):
    name = unique("nightly-report")
    rig.linked(node, app, name)
    node.trigger(job := node.add_job(app, name))
    node.wait_run(job)
    page = console.open("runs")
    console.field(label).fill(name[4:].upper())
    console.link(name if label == "Executor" else job).filter(has_not=page.locator("span")).click()
    expect(page.locator("tbody .name")).to_have_text([job])


def test_a_wrong_address_says_what_is_wrong(console):
    expect(console.open("runs/abc").get_by_role("alert")).to_contain_text("not the id of a run")


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_a_chain_of_steps_fits_its_card(window, node, app, viewport):
    job = node.add_job(app)
    steps = [{"name": f"s{n}", "job": job, "needs": [f"s{n - 1}"][:n]} for n in range(8)]
    node.api("PUT", job_path(f"{app}/flow"), {"steps": steps})
    console = window(viewport=viewport).sign_in("admin", node.password)
    graph = console.open(f"workflows/{app}/flow").locator(".graph")
    expect(graph.locator("li")).to_have_count(8)
    card = graph.bounding_box()
    for box in (step.bounding_box() for step in graph.locator("li").all()):
        for start, size in (("x", "width"), ("y", "height")):
            assert card[start] <= box[start] <= card[start] + card[size] - box[size]
        assert box["width"] > 150


@pytest.mark.parametrize("locale", ["en-US", "zh-CN"])
def test_every_rows_buttons_are_in_view_on_a_phone(window, node, rig, app, locale):
    name = unique("a_long_name_with_no_place_at_which_to_break_it_in_two")
    node.api("PUT", f"/channels/{name}", {"type": "email", "to": "a@example.com"})
    node.api("PUT", f"/calendars/{name}", {})
    node.api("PUT", f"/users/{name}", {"roles": {"*": "viewer", app: "editor"}})
    node.api("POST", "/tokens", {"name": name, "roles": {app: "editor"}})
    rig.linked(node, app, name)
    console = window(viewport=PHONE, locale=locale).sign_in("admin", node.password)
    for place in ("channels", "calendars", "users", "tokens", "audit", f"apps/{app}"):
        console.visit(place, "tbody .button")
        buttons = console.page.locator("tbody .button")
        edges = buttons.evaluate_all("all => all.map(one => one.getBoundingClientRect().right)")
        assert max(edges) <= PHONE["width"], place


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_all_the_jobs_of_a_token_are_in_view(window, node, app, viewport):
    jobs = [node.add_job(app) for _ in range(8)]
    node.api("POST", "/tokens", {"name": (name := unique("token")), "jobs": jobs})
    console = window(viewport=viewport).sign_in("admin", node.password)
    console.open("tokens")
    tags = console.row(name).locator(".tag")
    expect(tags).to_have_count(len(jobs))
    for tag in tags.all():
        tag.evaluate("tag => tag.closest('tr').scrollIntoView({block: 'center'})")
        expect(tag).to_be_in_viewport(ratio=0.99)


def test_an_alerts_state_is_whole_on_a_phone(window, node, rig, app):
    rig.stock(node, app)
    node.trigger(job := node.add_job(app, handler="fail"))
    node.wait_until(lambda: node.list("/alerts", app=app), "an alert")
    console = window(viewport=PHONE).sign_in("admin", node.password)
    console.open(f"on-call?app={app}")
    for action in ("Acknowledge", "Silence"):
        console.button(action).click()
        console.field("Reason").fill("the disk is full")
        console.confirm(action)
    expect(console.button("End the silence")).to_be_visible()
    state = console.row(job).get_by_text("Acknowledged").locator("visible=true")
    lines = state.evaluate("""state => {
        const word = new Range();
        word.selectNode(state.firstChild);
        return [...word.getClientRects()].map(line => line.right);
    }""")
    assert len(lines) == 1
    assert lines[0] <= console.row(job).locator(".actions").bounding_box()["x"]
