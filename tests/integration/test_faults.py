"""Three nodes under load meet one fault after another, and keep their promises through each."""

import contextlib
import itertools
import threading
import time

import pytest

from support import Rig, instant, now_ms, request, wait_until
from support.checker import PARAMS, Load
from support.cluster import Cluster, FalseClock, frozen
from support.http import NO_ANSWER
from support.keyed import KeyedLoad
from support.lives import Lives
from support.node import ADMIN_TOKEN, job_path
from support.proxy import Proxy


class Editor(threading.Thread):
    """Adds, edits and triggers jobs through the balancer, and keeps what was acknowledged."""

    def __init__(self, url, app):
        super().__init__(daemon=True)
        self.url, self.app = url, app
        self.edits = {}  # Job to the number in its description.
        self.firings = {}  # Id to job.
        self.closed = threading.Event()

    def call(self, method, path, body):
        with contextlib.suppress(*NO_ANSWER):
            headers = {"Authorization": f"Bearer {ADMIN_TOKEN}"}
            response = request(method, f"{self.url}/api/v1{path}", body, headers, timeout=3)
            return response.json if response.status < 300 else None

    def run(self):
        for number in itertools.count():
            if self.closed.wait(0.3):
                return
            job = f"{self.app}/edited-{number // 2}"
            if number % 2 and job not in self.edits:
                continue  # The call that creates it is in doubt, and might land after this one.
            fields = {"handler": "succeed", "params": PARAMS, "description": str(number)}
            if self.call("PUT", job_path(job), fields):
                self.edits[job] = number
                # Two triggers that wait for one takeover can get the same `due`.
                numbered = {"params": f"{PARAMS} #{number}"}
                if started := self.call("POST", job_path(job) + "/trigger", numbered):
                    self.firings[started["firing"]] = job

    def check(self, node):
        edits, firings = self.edits.copy(), self.firings.copy()
        jobs = node.list("/jobs", app=self.app)
        stored = {f"{self.app}/{job['name']}": int(job["description"]) for job in jobs}
        runs = {run["firing"]: run["job"] for run in node.runs(app=self.app)}
        assert edits and firings
        assert {job for job, number in edits.items() if stored.get(job, -1) < number} == set()
        assert firings.items() <= runs.items()

    def close(self):
        self.closed.set()
        self.join()


class Loaded(Cluster):
    def __init__(self, rig, kind):
        super().__init__(rig, kind)
        node = self.nodes[0]
        stock, linked, edited = self.add_app(lost_after="5s"), self.add_app(), self.add_app()
        self.load = load = Load()
        load.executors += [rig.stock(self.balancer, stock, kind) for kind in ("2.4", "3.5", "go")]
        load.executors += [rig.linked(self.balancer, linked) for _ in range(2)]
        load.executors += [rig.linked(self.balancer, edited)]
        for app in (stock, linked):
            for number in range(4):
                # What `all` has missed runs in turns, so it needs slack to catch up.
                for misfire, period_ms in {"once": 1000, "none": 1000, "all": 3000}.items():
                    policy = {"misfire": misfire, "misfire_after": "2s", "queue_limit": 3}
                    load.add_job(app, f"{misfire}-{number}", period_ms, **policy)
            load.add_job(app, "sharded", 1000, shards={"count": 3})
            load.add_job(app, "retried", 1000, retries=1, retry_delay="100ms")
            load.add_workflow(app, "flow", 2000, ["extract", "publish"])
        self.add_scripts(rig)
        load.start(node)
        self.editor = rig.own(Editor(self.balancer.url, edited))
        self.editor.start()
        keyed = self.add_app()
        executor = rig.linked(self.balancer, keyed)
        load.executors.append(executor)
        self.keyed = rig.own(KeyedLoad(node, keyed, [executor], self.balancer.url, pause=0.3))
        load.wait_resumed(node)

    def add_scripts(self, rig):
        """Each node has an agent that knows no other, and scripts there outlast their lease."""
        self.scripted = app = self.add_app(lost_after="10s")
        self.doors = [rig.own(Proxy(lambda node=node: [node.port])) for node in self.nodes]
        self.agents = [rig.agent(door, app, "--grace", "1ms", wait=False) for door in self.doors]
        self.nodes[0].wait_executors(app, 3)
        self.load.lives = lives = Lives(rig.new_folder("lives"))
        for name, reassign in {"retried": False, "moved": True}.items():
            shards = {"count": 3, "reassign": reassign}
            policy = {"retries": 0 if reassign else 2, "overlap": "skip", "shards": shards}
            retry = {} if reassign else {"retry_delay": "100ms"}
            self.load.add_job(
                app, name, 1000, script=lives.script(15, deaf=True), **policy, **retry
            )

    def await_script(self, agent):
        """Waits until a script has just begun there. Returns a wait for its next attempt."""
        node = self.nodes[1]

        def fresh():
            runs = node.runs(app=self.scripted, executor=agent.name, state="running", since=since)
            young = {one.id for one in self.load.lives.all() if one.first_ms > now_ms() - 2000}
            return [run for run in runs if run["id"] in young]

        since = instant(now_ms())
        run = wait_until(fresh, f"a script to begin on {agent.name}", 90)[0]
        work = run["firing"], run["shard"], run["attempt"] + 1

        def is_repeated():
            return work in [(one.firing, one.shard, one.attempt) for one in self.load.lives.all()]

        return lambda: wait_until(is_repeated, f"another attempt after {run}", 90)

    def check(self):
        self.wait_balanced()
        self.load.check(self.nodes[1])
        self.editor.check(self.nodes[2])
        assert self.keyed.check(self.nodes[0])["succeeded"] > 0

    def wait_taken_over(self, node):
        """Waits until the others own everything, and have run every job."""
        others = self.others(node)
        self.wait_balanced(others)
        self.load.wait_resumed(others[0])


class Faults:
    @pytest.fixture(scope="class")
    @classmethod
    def class_rig(cls, tmp_path_factory):
        with Rig(tmp_path_factory.mktemp(cls.kind)) as rig:
            yield rig

    @pytest.fixture(scope="class")
    @classmethod
    def cluster(cls, class_rig):
        return Loaded(class_rig, cls.kind)

    def test_a_node_is_killed(self, cluster):
        node = cluster.nodes[0]
        node.kill()
        cluster.wait_taken_over(node)
        node.start()
        cluster.check()

    def test_a_node_is_frozen_past_its_lease(self, cluster):
        node = cluster.nodes[1]
        with frozen(node.pid):
            cluster.wait_taken_over(node)
        cluster.check()

    def test_a_node_is_frozen_inside_a_transaction(self, cluster):
        node = cluster.nodes[2]
        link = cluster.links[node]
        caught, thawed = threading.Event(), threading.Event()
        one_at_a_time = threading.Lock()

        def idle_writers():
            time.sleep(0.2)  # MariaDB's list is up to 0.1 s old.
            return set(cluster.server.idle_writers())

        def hold_commit():
            with one_at_a_time:
                if not caught.is_set() and idle_writers() & idle_writers():
                    caught.set()
                    thawed.wait()

        link.on_commit = hold_commit
        try:
            wait_until(caught.is_set, "a transaction that holds locks")
            with frozen(node.pid):
                cluster.wait_taken_over(node)
        finally:
            link.on_commit = None
            thawed.set()
        cluster.check()

    def test_a_node_is_cut_off_from_the_database(self, cluster):
        node = cluster.nodes[0]
        wait_repeated = cluster.await_script(cluster.agents[0])
        with cluster.links[node].cut():
            wait_repeated()
            cluster.wait_taken_over(node)
            assert not node.ready()
        cluster.check()

    def test_an_agent_is_cut_off_from_its_node(self, cluster):
        wait_repeated = cluster.await_script(cluster.agents[2])
        with cluster.doors[2].cut():
            wait_repeated()
        cluster.check()

    def test_an_agent_is_killed(self, cluster):
        agent = cluster.agents[1]
        wait_repeated = cluster.await_script(agent)
        agent.kill()
        agent.start()
        wait_repeated()
        cluster.check()

    def test_replies_to_commits_are_lost(self, cluster):
        commits = itertools.count()
        lost = []

        def lose_some():
            if next(commits) % 10 == 0:
                lost.append(now_ms())
                return True
            return False

        for link in cluster.links.values():
            link.on_commit = lose_some
        try:
            wait_until(lambda: len(lost) >= 40, lambda: f"40 lost replies, not {len(lost)}", 90)
        finally:
            for link in cluster.links.values():
                link.on_commit = None
        cluster.check()

    def test_the_database_restarts(self, cluster):
        cluster.server.restart()
        cluster.check()

    def test_the_database_crashes_and_is_away_for_a_minute(self, cluster):
        cluster.server.crash()
        try:
            time.sleep(60)
            assert not any(node.ready() for node in cluster.nodes)
            assert {node.request("GET", "/healthz").status for node in cluster.nodes} == {200}
        finally:
            cluster.server.start()
        cluster.check()

    def test_a_rolling_restart(self, cluster):
        for node in cluster.nodes:
            node.restart()
            cluster.wait_balanced()
        cluster.check()

    def test_all_nodes_come_back_on_new_addresses(self, cluster):
        cluster.move()
        cluster.check()

    def test_clocks_are_off_and_then_step(self, cluster):
        offsets = dict(zip(cluster.nodes, (45, -45), strict=False))
        clocks = {node: FalseClock(node, offset) for node, offset in offsets.items()}
        for node in offsets:
            node.restart()

        for sign in (1, -1):
            for node, offset in offsets.items():
                clocks[node].step_to(sign * offset)
            for node, offset in offsets.items():

                def skew_is_shown(node=node, expected_ms=sign * offset * 1000):
                    member = cluster.member(node, cluster.nodes[2].get("/cluster"))
                    return abs(member.get("skew_ms", 0) - expected_ms) < 5000

                wait_until(skew_is_shown, lambda: cluster.nodes[2].get("/cluster"))
            cluster.check()

        for node in offsets:
            warnings = [event["message"] for event in node.events if event["level"] == "warning"]
            assert any("clock" in warning for warning in warnings)


class TestPostgres(Faults):
    kind = "postgres"


class TestMariaDb(Faults):
    kind = "mariadb"
