"""`discovery.zookeeper`, against Debian's ZooKeeper."""

import contextlib
import json
import shutil
import signal
from pathlib import Path

import pytest
from kazoo.security import make_digest_acl

from support import TOP, free_port, unique, wait_until
from support.zookeeper import ZooKeeper, java

pytestmark = pytest.mark.timeout(600)


@pytest.fixture(scope="module")
def zookeeper(module_rig):
    return ZooKeeper(module_rig)


@pytest.fixture(scope="module")
def node(module_rig):
    return module_rig.node("--discovery-refresh", "200ms", "--allow-net", "127.0.0.1")


def record(port, **fields):
    return json.dumps({"address": "127.0.0.1", "port": port, "sslPort": None} | fields).encode()


def add_app(node, zookeeper, **fields):
    """Returns the app, whose service has the same name."""
    name = unique("shop")
    spec = {"hosts": zookeeper.hosts, "service": name} | fields
    return node.add_app(name, discovery={"zookeeper": spec})


def staleness(node, app):
    return node.get(f"/apps/{app}")["status"].get("stale")


def wait_listed(node, app, *ports):
    """Waits for a list that is fresh, with just these."""
    wanted = {f"http://127.0.0.1:{port}/" for port in ports}

    def seen():
        return {executor["name"] for executor in node.executors(app)}, staleness(node, app)

    node.wait_until(lambda: seen() == (wanted, None), lambda: f"{wanted}, and not {seen()}")


def test_the_example_calls_what_curator_and_spring_cloud_register(rig, zookeeper):
    node = rig.node("--allow-net", "127.0.0.1")
    assert "libzookeeper" not in Path(f"/proc/{node.pid}/maps").read_text()
    spring, plain = rig.server(), rig.server()
    service = java(rig, "3.0", "Register", zookeeper.hosts, "shop", spring.port, plain.port)
    service.wait_log("registered")
    node.cli("apply", TOP / "examples/discovery.yaml", "--var", f"zookeeper={zookeeper.hosts}")
    wait_listed(node, "shop", spring.port, plain.port)
    labels = {executor["name"]: executor.get("labels") for executor in node.executors("shop")}
    assert labels[spring.url + "/"]["zone"] == "甲"
    node.trigger("shop/refresh-cache")
    wait_until(lambda: spring.requests and plain.requests, "both instances to be called")
    assert "runs in no pod" in wait_until(lambda: staleness(node, "search"))


def test_changes_arrive_by_watch(rig, zookeeper):
    node = rig.node("--discovery-refresh", "1h")
    app = add_app(node, zookeeper, root="/a/b")
    node.wait_log(f"app {app} has 0 executors in ZooKeeper")
    path = f"/a/b/{app}"
    with zookeeper.client() as client:
        client.create(f"{path}/1", record(1), makepath=True)
        client.create(f"{path}/junk", b"\xff not JSON")
        with zookeeper.client() as instance:
            instance.create(f"{path}/2", record(2), ephemeral=True)
            wait_listed(node, app, 1, 2)
        wait_listed(node, app, 1)
        assert "the node junk is left out" in node.log
        client.set(f"{path}/1", record(1, enabled=False))
        wait_listed(node, app)
        client.delete(path, recursive=True)
        client.create(f"{path}/3", record(3, sslPort=4), makepath=True)
    assert node.wait_executors(app)[0]["name"] == "https://127.0.0.1:4/"


def test_a_digest_opens_what_an_acl_closes(node, zookeeper):
    app = add_app(node, zookeeper, digest="ann:wrong-word")
    node.wait_log(f"app {app} has 0 executors")
    with zookeeper.client("ann:right-word") as client:
        client.ensure_path("/services")
        acl = [make_digest_acl("ann", "right-word", all=True)]
        client.create(f"/services/{app}", acl=acl)
        client.create(f"/services/{app}/1", record(1), acl=acl)
    assert "ACL refuses this digest" in wait_until(lambda: staleness(node, app))
    spec = {"hosts": zookeeper.hosts, "service": app, "digest": "ann:right-word"}
    node.add_app(app, discovery={"zookeeper": spec})
    wait_listed(node, app, 1)
    assert "-word" not in node.log + json.dumps(node.get(f"/apps/{app}"))


def test_apps_share_a_session_which_ends_with_the_last(rig, zookeeper):
    node = rig.node()

    def threads():
        """libzookeeper's two have the name of the thread that started them."""
        names = []
        for path in Path(f"/proc/{node.pid}/task").glob("*/comm"):
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                names.append(path.read_text())
        return names.count("zookeeper\n")

    def sessions():
        return {
            line.split("sid=")[1].split(",")[0]
            for line in zookeeper.ask("cons").splitlines()
            if "sid=" in line
        }

    before = sessions()
    hosts = f"127.0.0.1:{free_port()}, {zookeeper.hosts}"
    apps = [add_app(node, zookeeper, hosts=hosts) for _ in range(70)]
    for app in apps:
        node.wait_log(f"app {app} has 0 executors")
    [session] = sessions() - before
    assert threads() == 3
    for app in apps:
        node.api("DELETE", f"/apps/{app}")
    wait_until(lambda: session not in sessions() and not threads(), "the session to end")


def test_a_node_stops_while_its_server_is_frozen(rig, zookeeper):
    node = rig.node()
    node.wait_log(f"app {add_app(node, zookeeper)} has 0 executors")
    zookeeper.process.send_signal(signal.SIGSTOP)
    try:
        assert node.stop() == 0
    finally:
        zookeeper.process.send_signal(signal.SIGCONT)


def test_the_list_outlasts_every_kind_of_outage(rig):
    zookeeper = ZooKeeper(rig)
    node = rig.node("--discovery-refresh", "200ms")
    app = add_app(node, zookeeper)

    def register(port):
        with zookeeper.client() as client:
            client.create(f"/services/{app}/{port}", record(port), makepath=True)

    register(1)
    wait_listed(node, app, 1)

    # The node's session expires, and with it its watches.
    node.send_signal(signal.SIGSTOP)
    wait_until(lambda: "sid=" not in zookeeper.ask("cons"), "the session to expire")
    register(2)
    node.send_signal(signal.SIGCONT)
    wait_listed(node, app, 1, 2)

    zookeeper.process.send_signal(signal.SIGSTOP)
    assert "no server answers" in wait_until(lambda: staleness(node, app))
    assert len(node.executors(app)) == 2
    zookeeper.process.kill()
    node.restart()
    node.wait_executors(app, 2)
    assert staleness(node, app)
    zookeeper.start()
    register(3)
    wait_listed(node, app, 1, 2, 3)

    # An ensemble with no data refuses a client that has seen later changes.
    zookeeper.process.kill()
    shutil.rmtree(zookeeper.data)
    zookeeper.start()
    register(4)
    wait_listed(node, app, 4)
