"""An app with an agent, and a real executor that runs no scripts."""

import pytest

from support.real import real_executor


@pytest.mark.parametrize("kind", ["go-1.2.0", "python-0.4.8"])
def test_a_script_that_one_refuses_runs_on_the_other_at_no_cost(rig, node, app, kind):
    real_executor(rig, kind, node.url, app)
    node.wait_executors(app)
    job = node.add_job(app, script={"language": "shell", "source": "echo done"})
    node.trigger(job)
    alone = node.wait_run(job)
    assert (alone["state"], alone["reason"]) == ("failed", "refused")

    agent = rig.agent(node, app)
    for _ in range(4):
        node.trigger(job)

    outcomes = [(run["state"], run["attempt"], run["executor"]) for run in node.wait_runs(job, 5)]
    assert outcomes[1:] == [("succeeded", 1, agent.name)] * 4
