"""The main pages in Debian's Firefox, which Playwright cannot drive, through Marionette."""

import pytest
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

from support import free_port, need, wait_until
from support.browser import DESKTOP, every_page, script
from support.real import listens

NOTE_FAULTS = """
window.faults = [];
for (const kind of ["error", "unhandledrejection", "securitypolicyviolation"])
  addEventListener(kind, (event) => faults.push(`${kind}: ${event.message ?? event.reason}`));
"""

# The code editor lies in a shadow root.
FIND_ALL = """
const [selector] = arguments;
const roots = [...document.querySelectorAll("*")].map((element) => element.shadowRoot);
const all = [document, ...roots].flatMap((root) => [...(root?.querySelectorAll(selector) ?? [])]);
"""


class Firefox:
    def __init__(self, driver, url):
        self.driver = driver
        self.url = url

    def texts(self, selector):
        """Not the elements: Marionette fails if one leaves the page while it is handed over."""
        return self.driver.execute_script(
            f"{FIND_ALL} return all.map((element) => element.textContent);", [selector]
        )

    def wait_for(self, selector):
        wait_until(lambda: self.texts(selector), selector)

    def find(self, selector):
        """A control, which stays until it is used."""
        self.wait_for(selector)
        return self.driver.execute_script(f"{FIND_ALL} return all[0];", [selector])

    def evaluate(self, source):
        return self.driver.execute_script(source, sandbox=None)

    def visit(self, place, shown):
        self.driver.navigate(f"{self.url}/#/nowhere")
        wait_until(lambda: not self.texts("main .card"), "the last page to go")
        self.driver.navigate(f"{self.url}/#/{place}")
        self.wait_for(shown)
        wait_until(lambda: not self.texts(".loading"), f"{place} to load")


@pytest.fixture(scope="module")
def firefox(module_rig, node):
    """Signed in. Its proxy is a closed port, so it reaches nothing but loopback."""
    need("firefox-esr")
    port, profile = free_port(), module_rig.new_folder("profile")
    preferences = {"marionette.port": port, "network.proxy.type": 1}
    for scheme in "http", "ssl":
        preferences |= {f"network.proxy.{scheme}": "127.0.0.1"}
        preferences |= {f"network.proxy.{scheme}_port": free_port()}
    lines = [f"user_pref({name!r}, {value!r});" for name, value in preferences.items()]
    (profile / "user.js").write_text("\n".join(lines))
    flags = ["--headless", "--marionette", "--profile", profile]
    module_rig.process("firefox", "firefox-esr", *flags).wait_until(
        lambda: listens(port), "Firefox to listen"
    )
    driver = Marionette(port=port)
    driver.start_session()
    driver.set_window_rect(**DESKTOP)
    driver.navigate(node.url)
    firefox = Firefox(driver, node.url)
    firefox.evaluate(NOTE_FAULTS)
    firefox.find("[autocomplete=username]").send_keys("admin")
    firefox.find("[type=password]").send_keys(node.password)
    firefox.find("[type=submit]").click()
    firefox.wait_for(".frame")
    yield firefox
    driver.delete_session()


def test_every_page_shows_and_fits(firefox, node, agent_app):
    job = node.add_job(agent_app, **script("echo hello"))
    workflow = f"{agent_app}/flow"
    node.apply({"workflows": [{"app": agent_app, "name": "flow", "steps": [{"job": job}]}]})
    workflow_run = node.trigger(workflow)["firing"]
    node.wait_run(workflow, "succeeded")

    for name, place in every_page(job, workflow, node.wait_run(job)["id"], workflow_run).items():
        firefox.visit(*place)
        assert firefox.evaluate("return document.documentElement.scrollWidth <= innerWidth"), name
    assert firefox.evaluate("return faults") == []


def test_a_job_is_edited_and_its_log_is_read(firefox, node, agent_app):
    job = node.add_job(agent_app, **script("echo from"))
    firefox.visit(f"jobs/{job}/edit", ".cm-content")
    firefox.find(".cm-content").send_keys(Keys.END, " firefox")
    firefox.find("form [type=submit]").click()
    wait_until(lambda: node.job(job)["script"]["source"] == "echo from firefox", "the save")
    node.trigger(job)

    firefox.visit(f"runs/{node.wait_run(job)['id']}", ".cm-content")
    wait_until(lambda: "from firefox" in firefox.texts(".cm-line"), "the log")
    assert firefox.evaluate("return faults") == []
