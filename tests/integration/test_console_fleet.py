"""The console beside real executors, a rotation under load, and a cluster that loses a node."""

import pytest
from playwright.sync_api import expect

from support import wait_until
from support.browser import script
from support.cluster import Cluster
from support.real import real_executor


@pytest.mark.parametrize("kind", ["java-2.4.2", "go-1.2.0", "python-0.4.8"])
def test_the_log_of_a_stock_executor_and_its_absence(console, rig, node, app, kind):
    executor = real_executor(rig, kind, node.url, app)
    job = node.add_job(app, params="the ledger")
    node.trigger(job)
    run = node.wait_run(job, "succeeded")
    page = console.open(f"runs/{run['id']}")
    expect(page.locator(".log")).to_contain_text("working on the ledger")
    expect(page.locator(".log")).not_to_contain_text("<br>")

    executor.kill()
    page.reload()
    expect(page.locator("main .notice")).to_contain_text("log")
    expect(page.get_by_text("It printed nothing")).to_have_count(0)


def test_a_rotation_under_load_loses_no_run_and_marks_the_old_token(console, rig, node, app):
    rig.agent(node, app, name="old-agent")
    stock = rig.stock(node, app)
    jobs = [node.add_job(app, every="200ms", **script("true")) for _ in range(4)]
    node.wait_runs(jobs[0], 3, "succeeded")

    page = console.open(f"apps/{app}/connect")
    console.button("Rotate").click()
    console.confirm("Rotate")
    token = node.get(f"/apps/{app}/token")["token"]
    expect(page.locator("pre").first).to_have_text(token)
    rig.agent(node, app, name="new-agent", env={"BELFRY_APP_TOKEN": token})
    before = {run["id"] for run in node.runs(app=app)}

    def working():
        runs = node.runs(app=app, state="succeeded")
        return {run["executor"] for run in runs if run["id"] not in before}

    wait_until(lambda: len(working()) == 3, "all three executors to go on working")
    rows = console.open(f"apps/{app}").locator("tbody tr")
    expect(rows.filter(has_text="new-agent")).to_contain_text("Healthy")
    for old in "old-agent", stock.server.url:
        expect(rows.filter(has_text=old)).to_contain_text("Old token")
    assert not {run["state"] for run in node.runs(app=app)} & {"failed", "lost"}


@pytest.fixture(scope="module")
def cluster(module_rig):
    return Cluster(module_rig, "postgres", size=2, proxied=False)


def test_edits_at_two_nodes_at_once_are_both_kept(window, cluster):
    first = cluster.nodes[0]
    job = first.add_job(cluster.add_app(), **script("true"))
    one, other = (window(node.url).sign_in("admin", node.password) for node in cluster.nodes)
    for console, label, value in (one, "Timeout", "5m"), (other, "Retries", "2"):
        console.open(f"jobs/{job}/edit")
        console.field(label).fill(value)

    one.save()
    other.button("Save").click()
    expect(other.page.get_by_text("Not saved")).to_be_visible()
    other.button("Put my changes on top").click()
    other.save()

    assert (first.job(job)["timeout"], first.job(job)["retries"]) == ("5m", 2)


def test_a_session_and_a_draft_outlast_a_failover(window, cluster):
    doomed, survivor = cluster.nodes
    job = survivor.add_job(cluster.add_app(), **script("true"))
    console = window(cluster.balancer.url).sign_in("admin", survivor.password)
    console.open(f"jobs/{job}/edit")
    console.field("Timeout").fill("5m")

    doomed.kill()
    cluster.wait_balanced([survivor])
    console.refresh()
    expect(console.field("Timeout")).to_have_value("5m")
    console.save()

    assert survivor.job(job)["timeout"] == "5m"
    expect(console.open("cluster").locator("tr", has_text=survivor.name)).to_contain_text("64")
