"""A node that has lost the database keeps alive only the runs that no other node would repeat."""

from types import SimpleNamespace

import pytest

from support import Rig, earlier, now_ms, stays, wait_until
from support.cluster import Cluster
from support.lives import Lives, together
from support.proxy import Proxy

LEASE_MS = 10_000
RETRIED = {"retries": 1, "retry_delay": "1ms"}


@pytest.fixture(scope="module", params=["postgres", "mariadb"])
def module_cluster(request, tmp_path_factory):
    with Rig(tmp_path_factory.mktemp(request.param)) as rig:
        yield Cluster(rig, request.param, size=2)


@pytest.fixture
def cluster(module_cluster):
    module_cluster.wait_balanced()
    return module_cluster


@pytest.fixture(params=["this release", "earlier release"])
def start_agent(request, rig):
    if request.param == "earlier release":
        earlier.build()
        return lambda server, app: earlier.agent(rig, server, app)
    return lambda server, app: rig.agent(server, app, wait=False)


def start_runs(rig, cluster, app, jobs):
    """On the app's only agent. Gives the lives, and each job's full name."""
    lives = Lives(rig.new_folder("lives"))
    rig.callback(lives.release)
    for node in cluster.nodes:
        node.wait_executors(app)
    node = cluster.nodes[0]
    script = lives.script(deaf=True)
    names = {name: node.add_job(app, name, script=script, **jobs[name]) for name in jobs}
    for job in names.values():
        node.trigger(job)
    for job in names.values():
        lives.wait(job)
    return lives, SimpleNamespace(**names)


def test_a_run_is_stopped_before_another_node_repeats_it(rig, cluster, start_agent):
    near, far = cluster.nodes
    app = cluster.add_app(lost_after=f"{LEASE_MS}ms")
    start_agent(near, app)
    kinds = {"retried": RETRIED, "moved": {"shards": {"count": 1, "reassign": True}}, "plain": {}}
    lives, jobs = start_runs(rig, cluster, app, kinds)
    rig.agent(far, app)

    with cluster.links[near].cut():
        lives.wait(jobs.retried, 2)
        lives.wait(jobs.moved, 2)
        lives.wait_alive_at(jobs.plain, now_ms() + 2000)
        assert together(lives.all()) == []

    lives.release()
    assert far.wait_run(jobs.plain, "succeeded")["attempt"] == 1
    assert far.wait_run(jobs.retried, "succeeded")["attempt"] == 2


def test_so_is_one_that_came_through_another_node(rig, cluster, start_agent):
    near, far = cluster.nodes
    app = cluster.add_app(lost_after=f"{LEASE_MS}ms")
    route = [far]
    proxy = rig.own(Proxy(lambda: [route[0].port]))
    start_agent(proxy, app)
    lives, jobs = start_runs(rig, cluster, app, {"retried": RETRIED})
    rig.agent(far, app)
    lives.wait_alive_at(jobs.retried, now_ms() + 3000)  # Nodes read such runs once a second.

    with cluster.links[near].cut():
        route[0] = near
        proxy.reset()
        retry = lives.wait(jobs.retried, 2)[1]
        wait_until(lambda: lives.all()[1].last_ms > retry.first_ms + 1000, "the retry to go on")
        assert together(lives.all()) == []


def test_so_is_one_that_began_elsewhere_after_the_cut(rig, cluster, start_agent):
    near, far = cluster.nodes
    app = cluster.add_app(lost_after=f"{LEASE_MS}ms")
    route = [far]
    proxy = rig.own(Proxy(lambda: [route[0].port]))
    start_agent(proxy, app)
    near.wait_executors(app)
    lives = rig.own(Lives(rig.new_folder("lives")))
    job = far.add_job(app, script=lives.script(), **RETRIED)

    with cluster.links[near].cut():
        cut_ms = now_ms()
        cluster.wait_balanced([far])
        far.trigger(job)
        lives.wait_alive_at(job, cut_ms + 6000 + LEASE_MS // 2)
        rig.agent(far, app)
        route[0] = near
        proxy.reset()
        retry = lives.wait(job, 2)[1]
        wait_until(lambda: lives.all()[1].last_ms > retry.first_ms + 1000, "the retry to go on")
        assert together(lives.all()) == []


def test_a_script_with_no_retries_outlives_an_outage_of_the_database(rig, cluster, start_agent):
    app = cluster.add_app(lost_after=f"{LEASE_MS}ms")
    start_agent(SimpleNamespace(url=",".join(node.url for node in cluster.nodes)), app)
    kinds = {"plain": {}, "told": {"when_cut_off": "stop"}}
    lives, jobs = start_runs(rig, cluster, app, kinds)

    cluster.server.crash()
    crashed_ms = now_ms()
    try:
        lives.wait_alive_at(jobs.plain, crashed_ms + 2 * LEASE_MS)
    finally:
        cluster.server.start()
    cluster.wait_balanced()

    node = cluster.nodes[0]
    assert node.wait_run(jobs.told)["state"] == "lost"
    assert lives.all(jobs.told)[0].last_ms < crashed_ms + 2 * LEASE_MS - 1000
    lives.release()
    assert node.wait_run(jobs.plain)["state"] == "succeeded"


def test_every_node_knows_an_executors_abilities(rig, cluster):
    app = cluster.add_app()
    near, far = cluster.nodes
    executor = rig.linked(near, app, commands=False, heeds_cut_off=True)
    far.wait_executors(app)
    script = {"language": "shell", "source": ":"}
    lasting = cluster.jobs_of_every_node(app, script=script, when_cut_off="continue")
    commands = cluster.jobs_of_every_node(app, command=["true"])

    for job in commands + lasting:
        far.trigger(job)

    assert [far.wait_run(job)["state"] for job in lasting] == ["succeeded"] * 2
    stays(lambda: len(executor.runs) == 2, 2, "that no command is offered")
