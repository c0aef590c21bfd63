"""A resident job on a cluster, with an agent of this release and one of the first."""

from dataclasses import replace

from support import earlier, now_ms, wait_until
from support.cluster import Cluster
from support.lives import Lives, together
from support.proxy import Proxy

SHARDS = 4


def test_no_shard_lives_twice_or_stays_away(rig):
    earlier.build()
    cluster = Cluster(rig, "postgres", size=2, proxied=False)
    app = cluster.add_app(lost_after="10s")
    lives = rig.own(Lives(rig.new_folder("lives")))
    door = rig.own(Proxy(lambda: [cluster.balancer.port]))
    earlier.agent(rig, door, app)
    rig.agent(cluster.balancer, app, wait=False)
    for node in cluster.nodes:
        node.wait_executors(app, 2)
    job = node.add_job(app, resident=True, script=lives.script(), shards={"count": SHARDS})

    def wait_alive(node, executors, version):
        """Waits until each shard has a run that is stored as running, and shows life."""
        since_ms = now_ms()

        def are_alive():
            alive = {life.id for life in lives.all() if life.last_ms > since_ms}
            runs = [run for run in node.runs(job, state="running") if run["id"] in alive]
            return (
                sorted(run["shard"] for run in runs) == list(range(SHARDS))
                and len({run["executor"] for run in runs}) == executors
                and {run["job_version"] for run in runs} == {version}
            )

        wait_until(are_alive, lambda: f"every shard to live, not {node.runs(job)}", 90)

    wait_alive(node, executors=2, version=1)
    partition = node.job(job)["id"] % 64
    state = node.get("/cluster")
    owner = next(n for n in cluster.nodes if partition in cluster.member(n, state)["partitions"])
    [heir] = cluster.others(owner)

    heir.cli("job", "edit", job, "--params", "new")
    lives.wait(job, len(lives.all()) + 1)
    owner.kill()
    wait_alive(heir, executors=2, version=2)

    owner.start()
    with door.cut():
        wait_alive(heir, executors=1, version=2)
    wait_alive(heir, executors=2, version=2)

    heir.cli("job", "pause", job)
    wait_until(lambda: not heir.runs(job, state="running"), "the pause to stop every shard")
    assert together(replace(life, firing=0) for life in lives.all()) == []
