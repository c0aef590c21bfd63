"""A fan-out across nodes: through the death of its owner, and with the most data it may have."""

import json

import pytest

from support import stays
from support.cluster import Cluster
from support.flows import (
    add_workflow,
    ended,
    items_seen,
    player,
    run_through,
    split_map_reduce,
    steps_of,
)


@pytest.fixture(scope="module", params=["postgres", "mariadb"])
def cluster(module_rig, request):
    return Cluster(module_rig, request.param, size=2, proxied=False)


@pytest.mark.parametrize(("count", "state"), [(8, "succeeded"), (16, "failed")])
def test_outputs_that_grow_when_escaped_still_fit_the_store(rig, cluster, count, state):
    node, app = cluster.nodes[0], cluster.add_app()
    executor = player(rig, node, app)
    outputs = {"twice": "x", "quotes": '"' * 250_000}
    executor.handlers["double"] = lambda run: executor.finish(run.id, outputs=outputs)
    run = run_through(node, add_workflow(node, app, *split_map_reduce(list(range(count)))))
    assert run["state"] == state
    assert state == "succeeded" or "keeps 4 MiB of outputs" in run["message"]


def test_another_node_goes_on_with_the_items(rig, cluster):
    node, app = cluster.nodes[0], cluster.add_app()
    workflow = add_workflow(
        node, app, *split_map_reduce(list("abcde"), handler="hold", max_parallel=2)
    )
    partition = node.job(f"{app}/map")["id"] % 64
    state = node.get("/cluster")
    [owner] = [
        each for each in cluster.nodes if partition in cluster.member(each, state)["partitions"]
    ]
    [survivor] = cluster.others(owner)
    executor = player(rig, survivor, app)
    run_id = survivor.trigger(workflow)["firing"]
    for place in range(1, 6):
        executor.wait_runs(min(place + 2, 6))
        if place == 2:
            owner.kill()
            cluster.wait_balanced([survivor])
            stays(lambda: len(items_seen(executor)) == 3, 0.5, "two at a time")
        run = executor.runs[place]
        executor.finish(run.id, outputs={"twice": run.body["shard_param"] * 2})
    reduced = steps_of(ended(survivor, run_id))["reduce"]["message"]
    assert json.loads(reduced) == ["aa", "bb", "cc", "dd", "ee"]
    assert sorted(items_seen(executor)) == list("abcde")
