import pytest

from support.browser import Console, chromium


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def window(browser, node):
    """Opens windows, and fails the test if a script or the page's policy failed in any."""
    opened = []

    def open_window(url=node.url, **options):
        opened.append(Console(browser, url, **options))
        return opened[-1]

    yield open_window
    for console in opened:
        console.close()
    assert [fault for console in opened for fault in console.faults] == []


@pytest.fixture
def console(window, node):
    """A window in which `admin` has signed in."""
    return window().sign_in("admin", node.password)


@pytest.fixture(scope="module")
def agent_app(module_rig, node):
    """One app for the whole file, with an agent."""
    name = node.add_app()
    module_rig.agent(node, name)
    return name
