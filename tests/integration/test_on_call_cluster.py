"""What the person on call sees and says is the same on every node, and outlives a failover."""

import pytest

from support import Reply, wait_until
from support.cluster import Cluster


@pytest.mark.parametrize("kind", ["postgres", "mariadb"])
def test_marks_metrics_and_retries_hold_across_nodes(rig, kind):
    cluster = Cluster(rig, kind, size=2, proxied=False, flags=["--allow-net", "127.0.0.1"])
    hook, service = rig.server(), rig.server(lambda request: Reply("", 500))
    first, second = cluster.nodes
    first.api("PUT", "/channels/ops", {"type": "webhook", "url": hook.url})
    app = cluster.add_app(alert=["ops"])
    silenced, known = cluster.jobs_of_every_node(app, http={"url": service.url}, metrics=True)
    second.cli("alert", "silence", silenced, "--for", "1h")
    for job in (silenced, known):
        first.cli("job", "trigger", job, "--wait", status=1)
    first.cli("alert", "ack", known)

    def told():
        return [each["job"] for request in hook.requests for each in request.json["jobs"]]

    def seen(node):
        lines = node.request("GET", "/metrics").text.splitlines()
        return node.cli_json("alert", "list"), [line for line in lines if ",name=" in line]

    assert wait_until(told, "the alert") == [known]
    before = seen(first)
    assert before == seen(second)
    assert sum('state="failed"} 1' in line for line in before[1]) == 2
    assert second.cli_json("status", status=1)["nodes"] == {"live": 2, "total": 2}

    state = first.get("/cluster")
    [sender] = [node for node in cluster.nodes if 0 in cluster.member(node, state)["partitions"]]
    [survivor] = cluster.others(sender)
    sender.kill()
    cluster.wait_balanced([survivor])
    assert seen(survivor) == before
    assert silenced not in told()
    survivor.cli("alert", "unsilence", "--app", app)
    wait_until(lambda: silenced in told(), "the alert that was withheld")

    service.answer = lambda request: {}
    assert len(survivor.cli_json("run", "retry", "--since", "1h")["items"]) == 2
    wait_until(lambda: survivor.get("/status")["ok"], lambda: f"{survivor.get('/status')}")
