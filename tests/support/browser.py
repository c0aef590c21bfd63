"""Debian's Chromium, on a node's console."""

import contextlib
import shutil

from playwright.sync_api import expect, sync_playwright

from .basics import PATIENCE, need

DESKTOP = {"width": 1360, "height": 860}
PHONE = {"width": 375, "height": 800}

expect.set_options(timeout=PATIENCE * 1000)


@contextlib.contextmanager
def chromium():
    need("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


class Console:
    """One person's window. `faults` gathers script errors and breaches of the page's policy."""

    def __init__(self, browser, url, **options):
        defaults = {"viewport": DESKTOP, "locale": "en-US", "timezone_id": "UTC"}
        self.url = url
        self.context = browser.new_context(**(defaults | options))
        self.context.set_default_timeout(PATIENCE * 1000)
        self.page = self.context.new_page()
        self.dialog = self.page.get_by_role("dialog")
        self.state = self.page.locator(".page-title .badge")
        self.faults = []
        self.page.on("pageerror", lambda error: self.faults.append(error.stack or error.message))
        self.page.on("console", self._note)

    def _note(self, message):
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            self.faults.append(f"{message.text} {message.location}")

    def close(self):
        self.context.close()

    def open(self, place=""):
        self.page.goto(f"{self.url}/#/{place}")
        return self.page

    def sign_in(self, name, password):
        self.open()
        return self.sign_in_here(name, password)

    def sign_in_here(self, name, password):
        """Without leaving the address, as after a session has ended."""
        page = self.page
        page.locator("[autocomplete=username]").fill(name)
        page.locator("[type=password]").fill(password)
        page.keyboard.press("Enter")
        expect(page.locator(".frame")).to_be_visible()
        return self

    def end_session(self):
        self.context.clear_cookies()
        self.refresh()
        expect(self.page.locator(".sign-in")).to_be_visible()

    def refresh(self):
        """As when the tab comes into sight: everything on the page is read again."""
        self.page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")

    def visit(self, place, shown):
        """Opens a page, and waits for it to be whole. `shown` selects a part that comes late."""
        self.open("nowhere")
        expect(self.page.locator("main .card")).to_have_count(0)
        expect(self.open(place).locator(shown).first).to_be_visible()
        expect(self.page.locator(".loading")).to_have_count(0)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def link(self, name):
        return self.page.get_by_role("link", name=name, exact=True)

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def row(self, text):
        return self.page.get_by_role("row").filter(has_text=text)

    def unfold(self, title):
        self.page.locator("details:not([open]) > summary", has_text=title).last.click()

    def confirm(self, action):
        self.dialog.get_by_role("button", name=action, exact=True).click()
        expect(self.dialog).to_have_count(0)

    def save(self, action="Save"):
        self.button(action).click()
        expect(self.button(action)).to_have_count(0)

    def write_source(self, source):
        self.field("Source").press("Control+a")
        self.page.keyboard.insert_text(source)

    def tab_to(self, target, key="Tab"):
        expect(target).to_be_visible()
        for _ in range(60):
            self.page.keyboard.press(key)
            if target.evaluate("element => element === element.getRootNode().activeElement"):
                return
        raise AssertionError(f"{key} does not reach {target}")


def script(source):
    return {"script": {"source": source}}


def every_page(job, workflow, run, workflow_run):
    """Name: the arguments of Console.visit. `job` is a script job that has run."""
    app = job.split("/")[0]
    return {
        "overview": ("", "canvas"),
        "on-call": ("on-call", ".facts"),
        "jobs": ("jobs", "tbody"),
        "job": (f"jobs/{job}", "canvas"),
        "job-delayed": (f"jobs/{job}/delayed", ".card"),
        "job-edit": (f"jobs/{job}/edit", ".cm-line"),
        "job-versions": (f"jobs/{job}/versions", ".list-and-detail h2"),
        "job-yaml": (f"jobs/{job}/yaml", "pre"),
        "job-new": ("jobs/new", "form"),
        "workflows": ("workflows", "tbody"),
        "workflow": (f"workflows/{workflow}", ".graph [data-state]"),
        "workflow-edit": (f"workflows/{workflow}/edit", ".graph"),
        "workflow-run": (f"runs/{workflow_run}", ".graph"),
        "runs": ("runs", "tbody"),
        "run": (f"runs/{run}", ".cm-line:not(:has(br))"),
        "apps": ("apps", "tbody"),
        "app": (f"apps/{app}", "tbody"),
        "app-connect": (f"apps/{app}/connect", "pre"),
        "app-secrets": (f"apps/{app}/secrets", ".card"),
        "app-settings": (f"apps/{app}/settings", "form"),
        "channels": ("channels", ".card"),
        "calendars": ("calendars", ".card"),
        "users": ("users", "tbody"),
        "groups": ("groups", ".card"),
        "tokens": ("tokens", ".card"),
        "audit": ("audit", "tbody"),
        "cluster": ("cluster", "tbody"),
        "account": ("account", "pre"),
    }
