"""Any node serves any request, whoever owns the job and wherever its executor is."""

import pytest

from support import Rig, wait_until
from support.cluster import Cluster


@pytest.fixture(scope="module", params=["postgres", "mariadb"])
def cluster(request, tmp_path_factory):
    with Rig(tmp_path_factory.mktemp(request.param)) as rig:
        yield Cluster(rig, request.param, proxied=False)


def test_the_command_shows_every_node(cluster):
    table = cluster.nodes[0].cli("cluster").stdout
    assert all(node.name in table for node in cluster.nodes)


def test_a_live_log_and_a_kill_go_through_other_nodes(cluster, rig):
    first, second, third = cluster.nodes
    app = first.add_app()
    rig.agent(first, app)
    script = {"language": "shell", "source": "echo started; sleep 600"}
    for job in cluster.jobs_of_every_node(app, script=script):
        run_id = second.trigger(job)["firing"]
        path = f"/runs/{run_id}"
        wait_until(lambda path=path: third.get(f"{path}/log")["text"] == "started\n", "the output")
        third.api("POST", f"{path}/kill", {})
        assert first.wait_run(job)["state"] == "killed"
    wait_until(lambda: first.executors(app)[0]["open_runs"] == 0, "the agent to be idle")


def test_a_stock_executor_that_knows_one_node_serves_all(cluster, rig):
    _, second, third = cluster.nodes
    app = cluster.add_app()
    jobs = cluster.jobs_of_every_node(app)
    executor = rig.stock(second, app)
    for job in jobs:
        third.cli("job", "trigger", job, "--wait")
    assert len(executor.runs) == len(jobs)

    executor.deregister()
    third.wait_executors(app, 0)


def test_a_drain_reaches_every_node(cluster, rig):
    first, second, _ = cluster.nodes
    app = first.add_app()
    drained, kept = rig.stock(first, app), rig.stock(first, app)
    for node in cluster.nodes:
        node.wait_executors(app, 2)
    second.api("POST", f"/apps/{app}/executors/drain", {"name": drained.address})
    for node in cluster.nodes:
        node.wait_until(
            lambda node=node: any(one["draining"] for one in node.executors(app)), "the drain"
        )
    for job in cluster.jobs_of_every_node(app) * 2:
        first.cli("job", "trigger", job, "--wait")
    assert (len(drained.runs), len(kept.runs)) == (0, 6)


def test_a_sign_in_is_good_at_every_node(cluster):
    first, *others = cluster.nodes
    credentials = {"name": "admin", "password": first.password}
    signed_in = first.request("POST", "/api/v1/session", credentials, token=None)
    cookie = {"Cookie": signed_in.headers["Set-Cookie"].split(";")[0]}
    for node in others:
        assert node.request("GET", "/api/v1/session", None, cookie, None).json["name"] == "admin"


def test_then_fires_once_across_nodes(cluster, rig):
    node = cluster.nodes[0]
    app = cluster.add_app()
    rig.linked(cluster.balancer, app)
    children = cluster.jobs_of_every_node(app)
    node.cli("job", "trigger", node.add_job(app, then=children), "--wait")
    for child in children:
        assert node.wait_run(child)["state"] == "succeeded"
    assert [len(node.runs(child)) for child in children] == [1, 1, 1]


def test_workers_that_are_their_own_nodes_share_the_shards(cluster, rig):
    app = cluster.add_app()
    workers = [rig.agent(node, app).name for node in cluster.nodes]
    for node in cluster.nodes:
        node.wait_executors(app, 3)
    job = cluster.nodes[0].add_job(app, command=["true"], shards={"count": 6})
    cluster.nodes[1].cli("job", "trigger", job, "--wait")
    assert sorted(run["executor"] for run in cluster.nodes[2].runs(job)) == sorted(workers * 2)
