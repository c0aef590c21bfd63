"""Nodes that share a database of their own, and the faults that can befall them."""

import contextlib
import glob
import os
import signal
import threading
from pathlib import Path

from .basics import free_port, need, wait_until
from .databases import SERVERS
from .executor import in_background
from .http import status_of
from .node import app_token
from .proxy import Proxy


class Balancer(Proxy):
    """Round-robin. As usual, it notices within a second or two that a node is not ready."""

    def __init__(self, nodes):
        self._nodes = nodes
        self._unready = []
        self._closed = threading.Event()
        super().__init__(self._targets)
        in_background(self._check_for_ever)

    def _targets(self):
        ready = [node for node in self._nodes if node not in self._unready]
        return [node.port for node in ready or self._nodes]

    def _check_for_ever(self):
        while not self._closed.wait(1):
            statuses = {node: status_of(node.url + "/readyz", timeout=1) for node in self._nodes}
            self._unready = [node for node, status in statuses.items() if status != 200]

    def close(self):
        self._closed.set()
        super().close()


def wait_known(nodes, app):
    """Waits until each node takes the app's token."""
    nothing = {"app": app, "executor": "probe", "incarnation": "probe"}

    def knows(node):
        return node.request("POST", "/link/v1/report", nothing, token=app_token(app)).status == 200

    wait_until(lambda: all(map(knows, nodes)), f"every node to know {app}")


class Cluster:
    """`balancer` stands before the nodes. With `proxied`, links[node] leads to the database."""

    def __init__(self, rig, kind, size=3, proxied=True, flags=(), env=None):
        self.server = rig.own(SERVERS[kind]())
        self.database = self.server.create_database()
        self.nodes = []
        self.links = {}
        for number in range(1, size + 1):
            link = rig.own(Proxy(lambda: [self.server.port])) if proxied else self.server
            store = self.database.url_through(link.port)
            node = rig.node(*flags, store=store, name=f"node-{number}", env=env, start=False)
            self.nodes.append(node)
            self.links[node] = link
        self.balancer = rig.own(Balancer(self.nodes))
        self.start_all()

    def start_all(self):
        """All at once, so that they race to migrate the database and to take partitions."""
        for node in self.nodes:
            if not node.running:
                node.spawn()
        self.wait_balanced()

    def wait_balanced(self, nodes=None):
        """Waits until these nodes are ready, and share all partitions evenly."""
        nodes = nodes or self.nodes
        for node in nodes:
            node.wait_until(node.ready, f"{node.name} to be ready", timeout=90)

        def shares():
            response = nodes[0].request("GET", "/api/v1/cluster")
            return response.json if response.status == 200 else {"nodes": [], "partitions": 1}

        def balanced():
            state = shares()
            counts = [len(self.member(node, state).get("partitions", [])) for node in nodes]
            return sum(counts) == state["partitions"] and max(counts) - min(counts) <= 1

        wait_until(balanced, lambda: f"an even share, not {shares()}", timeout=60)

    @staticmethod
    def member(node, state):
        """The node's entry in a reply of /cluster. One from an earlier start may linger there."""
        entries = [entry for entry in state["nodes"] if entry["name"] == node.name]
        return max(entries, key=lambda entry: len(entry["partitions"]), default={})

    def add_app(self, **fields):
        """Returns its name once every node takes its token, which the others do a moment late."""
        app = self.nodes[0].add_app(**fields)
        wait_known(self.nodes, app)
        return app

    def jobs_of_every_node(self, app, **fields):
        """A job's partition is its id modulo 64."""
        state = self.nodes[0].get("/cluster")
        owners = {number: node["name"] for node in state["nodes"] for number in node["partitions"]}
        jobs = {}
        while len(jobs) < len(self.nodes):
            job = self.nodes[0].add_job(app, **fields)
            jobs[owners[self.nodes[0].job(job)["id"] % 64]] = job
        return list(jobs.values())

    def others(self, node):
        return [other for other in self.nodes if other is not node]

    def move(self):
        """Kills every node, and starts it on a new port with an empty data folder."""
        for node in self.nodes:
            node.kill()
        for node in self.nodes:
            node.port = free_port()
            node.data = node.folder / f"data-{node.port}"
        self.start_all()


@contextlib.contextmanager
def frozen(*pids):
    for pid in pids:
        os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        for pid in pids:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGCONT)


def family(pid):
    """A process and its children, such as PostgreSQL and its backends."""
    return [pid, *map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split())]


class FalseClock:
    """Sets a node's wall clock off from its next start, through libfaketime."""

    def __init__(self, node, offset_seconds):
        need("libfaketime")
        self.path = node.folder / "clock"
        self.step_to(offset_seconds)
        node.env |= {
            "LD_PRELOAD": glob.glob("/usr/lib/*/faketime/libfaketimeMT.so.1")[0],
            "FAKETIME_TIMESTAMP_FILE": str(self.path),
            "FAKETIME_CACHE_DURATION": "1",
            "FAKETIME_DONT_FAKE_MONOTONIC": "1",
        }

    def step_to(self, offset_seconds):
        new = self.path.with_suffix(".new")
        new.write_text(f"{offset_seconds:+}\n")
        new.replace(self.path)
