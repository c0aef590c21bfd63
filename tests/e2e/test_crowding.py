"""Hosts that never answer and clients that never read take only their share of a node."""

import contextlib
import http.client
import json
import os
import re
import resource
import select
import signal
import socket
import sqlite3
import threading

import pytest

from support import HANG, wait_until
from support.basics import PATIENCE
from support.caps import CAPPED, KIB, capped
from support.node import app_token

DESCRIPTORS = 1024
ALLOW = {"overlap": "allow"}


@pytest.fixture(scope="module", autouse=True)
def many_descriptors():
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))


@pytest.fixture
def small_node(rig):
    node = rig.node("--allow-net", "127.0.0.1", start=False)
    node.wrapper = ["prlimit", f"--nofile={DESCRIPTORS}"]
    return node.start()


def metric(node, name):
    found = re.search(rf"^{name} (\S+)", node.request("GET", "/metrics").text, re.M)
    return float(found[1]) if found else 0


def descriptors_of(node):
    return len(os.listdir(f"/proc/{node.pid}/fd"))


def silent_hosts(rig, count):
    """The kernel accepts their connections, and nobody reads them."""
    ports = [rig.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
    return [f"http://127.0.0.1:{port.getsockname()[1]}" for port in ports]


def wait_for_shortage(node):
    def is_short():
        return descriptors_of(node) > DESCRIPTORS - 8 or metric(node, "belfry_calls_withheld_total")

    node.wait_until(is_short, "descriptors to run short")
    assert descriptors_of(node) < DESCRIPTORS / 2


def assert_every_run_succeeds(node, job):
    assert {run["state"] for run in node.wait_runs(job, 5)} == {"succeeded"}
    assert descriptors_of(node) < DESCRIPTORS / 2


def test_a_silent_host_holds_up_no_other_of_its_app(rig):
    node = rig.node("--allow-net", "127.0.0.1")
    app = node.add_app()
    silent, healthy = rig.server(lambda request: HANG), rig.server()
    hanging = node.add_job(app, every="10ms", http={"url": silent.url}, **ALLOW)
    wait_until(lambda: len(silent.requests) >= 256, "the silent host's calls")
    node.wait_run(hanging, "pending")

    node.wait_runs(node.add_job(app, every="100ms", http={"url": healthy.url}), 5, "succeeded")
    assert len(silent.requests) == 256
    node.kill()  # A stop would wait for the calls.


@pytest.mark.parametrize(("hosts", "jobs"), [(75, 20), (1100, 1)], ids=["many jobs", "many hosts"])
def test_silent_executors_leave_descriptors_for_a_healthy_app(rig, small_node, hosts, jobs):
    node = small_node
    silent = node.add_app(addresses=silent_hosts(rig, hosts))
    for _ in range(jobs):
        node.add_job(silent, every="1s", route="broadcast", **ALLOW)
    wait_for_shortage(node)

    healthy = node.add_app()
    rig.stock(node, healthy)
    assert_every_run_succeeds(node, node.add_job(healthy, fixed_delay="10ms"))
    assert "Too many open files" not in node.log
    node.kill()


def test_silent_executors_leave_descriptors_for_a_kill_in_their_own_app(rig, small_node):
    node = small_node
    app = node.add_app()
    executor = rig.stock(node, app)
    node.trigger(node.add_job(app, handler="hold"))
    held = executor.wait_run()
    node.add_app(app, addresses=[executor.address, *silent_hosts(rig, 1100)])
    node.add_job(app, every="1s", route="broadcast", **ALLOW)
    wait_for_shortage(node)

    node.api("POST", f"/runs/{held.id}/kill", {})
    wait_until(lambda: held.id not in executor.busy, "the kill to arrive")
    node.kill()


def test_silent_http_hosts_leave_descriptors_for_healthy_ones(rig, small_node):
    node = small_node
    for url in silent_hosts(rig, 6):
        app = node.add_app()
        node.trigger(node.add_job(app, http={"url": url}, shards={"count": 200}))
    wait_for_shortage(node)

    rig.stock(node, app)
    for work in ({"http": {"url": rig.server().url}}, {}):
        assert_every_run_succeeds(node, node.add_job(app, fixed_delay="10ms", **work))
    node.kill()


def test_calls_that_were_put_off_are_each_made_once(rig, small_node):
    node, released = small_node, threading.Event()
    service = rig.server(lambda request: released.wait() and {})
    rig.callback(released.set)
    job = node.add_job(node.add_app(), http={"url": service.url}, shards={"count": 200})
    node.trigger(job)
    wait_until(lambda: metric(node, "belfry_calls_withheld_total"), "calls to be put off")
    released.set()

    runs = node.wait_runs(job, 200, "succeeded")
    called = [int(request.headers["Belfry-Run-Id"]) for request in service.requests]
    assert sorted(called) == [run["id"] for run in runs]


def send(rig, node, method, path, body=None, headers=None):
    link = rig.own(http.client.HTTPConnection("127.0.0.1", node.port))
    headers = headers or {"Authorization": f"Bearer {node.token}"}
    with contextlib.suppress(ConnectionError):
        link.request(method, path, body, {"Content-Type": "application/json"} | headers)
    return link


def has_news(link):
    poll = select.poll()
    poll.register(link.sock, select.POLLIN)
    return bool(poll.poll(0))


def assert_takes_a_result(node, executor, run):
    result = executor.callback_body([{"id": run.id, "state": "succeeded", "message": ""}])
    assert executor.post("callback", result)["code"] == 200
    assert node.run(run.id)["state"] == "succeeded"


def held_run(rig, node):
    app = node.add_app()
    executor = rig.stock(node, app)
    node.trigger(node.add_job(app, handler="hold"))
    return executor, executor.wait_run()


def test_a_burst_of_connections_leaves_descriptors_for_the_rest(rig, small_node):
    node = small_node
    executor, run = held_run(rig, node)
    node.send_signal(signal.SIGSTOP)
    for _ in range(DESCRIPTORS + 100):
        rig.enter_context(socket.create_connection(("127.0.0.1", node.port)))
    node.send_signal(signal.SIGCONT)

    assert_takes_a_result(node, executor, run)
    assert "Too many open files" not in node.log
    assert metric(node, "belfry_connections_dropped_total") > DESCRIPTORS / 2


def test_polls_leave_connections_for_results(rig, small_node):
    node = small_node
    executor, run = held_run(rig, node)
    app = node.add_app()
    headers = {"Authorization": f"Bearer {app_token(app)}"}
    links = []
    for number in range(DESCRIPTORS // 2 + 50):
        poll = {
            "app": app,
            "executor": f"agent-{number}",
            "incarnation": f"{number:016x}",
            "capacity": 1,
        }
        poll |= {"sequence": 1, "wait_ms": 30000}
        links.append(send(rig, node, "POST", "/link/v1/poll", json.dumps(poll), headers))
    wait_until(lambda: len(node.executors(app)) >= DESCRIPTORS // 2, "the polls to be taken")
    assert sum(not has_news(link) for link in links) > DESCRIPTORS // 4

    assert_takes_a_result(node, executor, run)


def test_requests_that_wait_for_the_store_leave_connections_for_others(rig):
    node = rig.node(start=False, store=None)
    node.wrapper = ["prlimit", f"--nofile={DESCRIPTORS}"]
    app = node.start().add_app()
    with contextlib.closing(sqlite3.connect(node.data / "belfry.db", timeout=30)) as database:
        database.execute("BEGIN IMMEDIATE")
        path = f"/api/v1/apps/{app}/jobs/a"
        links = [
            send(rig, node, "PUT", path, '{"handler":"h"}') for _ in range(DESCRIPTORS // 2 + 50)
        ]
        wait_until(lambda: has_news(links[-1]), "the last to be refused")
        assert links[-1].getresponse().status == 503
        assert node.request("GET", "/healthz").status == 200


@pytest.fixture
def large_node(rig):
    """Its export is 20 MB."""
    node = rig.node(env=CAPPED)
    app = node.add_app("large")
    for first in range(0, 400, 50):
        names = [f"job-{number}" for number in range(first, first + 50)]
        fields = {"app": app, "handler": "succeed", "params": "x" * 50 * KIB}
        node.apply({"jobs": [{"name": name, **fields} for name in names]})
    yield from capped(node)


@pytest.mark.timeout(900)  # It has the node write 500 MB of JSON.
def test_unread_replies_share_one_bound(rig, large_node):
    node = large_node
    executor, run = held_run(rig, node)
    app = node.add_app()
    rig.linked(node, app)

    paths = ["/api/v1/export"] * 20 + ["/api/v1/jobs?limit=400"] * 4
    for link in [send(rig, node, "GET", path) for path in paths]:
        node.wait_until(lambda link=link: has_news(link), "a reply to begin", 3 * PATIENCE)

    assert_takes_a_result(node, executor, run)
    job = node.add_job(app)
    node.trigger(job)
    node.wait_run(job, "succeeded")
    assert len(node.get("/export", app="large")["jobs"]) == 400
    assert metric(node, "belfry_replies_dropped_total") > 0
