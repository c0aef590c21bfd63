"""The main pages in Debian's Firefox."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from support import need
from support.browser import every_page, script


@pytest.fixture(scope="module")
def browser():
    need("firefox-esr")
    with sync_playwright() as playwright:
        # That channel speaks WebDriver BiDi, which an unpatched Firefox understands.
        path = shutil.which("firefox-esr")
        yield playwright.firefox.launch(channel="moz-firefox", executable_path=path)


@pytest.fixture
def console(window, node):
    """Firefox cannot emulate media features, and "null" leaves them alone."""
    features = ("color_scheme", "reduced_motion", "forced_colors", "contrast")
    return window(**dict.fromkeys(features, "null")).sign_in("admin", node.password)


def test_every_page_shows(console, node, agent_app):
    job = node.add_job(agent_app, **script("echo hello"))
    workflow = f"{agent_app}/flow"
    node.apply({"workflows": [{"app": agent_app, "name": "flow", "steps": [{"job": job}]}]})
    workflow_run = node.trigger(workflow)["firing"]
    node.wait_run(workflow, "succeeded")

    for place in every_page(job, workflow, node.wait_run(job)["id"], workflow_run).values():
        console.visit(*place)


def test_a_job_is_edited_and_its_log_is_read(console, node, agent_app):
    job = node.add_job(agent_app, **script("true"))
    page = console.open(f"jobs/{job}/edit")
    console.field("Source").press("Control+a")
    page.keyboard.type("echo from firefox")
    console.save()
    node.trigger(job)

    console.open(f"runs/{node.wait_run(job)['id']}")
    expect(page.locator(".log")).to_contain_text("from firefox")
