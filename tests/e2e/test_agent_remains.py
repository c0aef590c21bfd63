"""What a killed agent or node leaves behind is ended, or finished, and holds nothing up."""

import os
import signal
from pathlib import Path

import pytest

from support import free_port, wait_until
from support.cluster import family, frozen
from support.sdk import ScriptedNode, shell

# A child in the group, one in a session of its own, and an orphan that has shed all it could.
TREE = """
sleep 600 & echo $!
setsid sleep 600 & echo $!
(setsid env -i sleep 600 >/dev/null 2>&1 & echo $!)
echo $PPID $0 ready; wait
"""


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


@pytest.fixture
def strays():
    """A list of process ids, which are killed after the test."""
    pids = []
    yield pids
    for pid in filter(is_alive, pids):
        os.kill(pid, signal.SIGKILL)


def start_tree(scripted, strays):
    run = scripted.start(shell(TREE))
    wait_until(lambda: "ready" in scripted.output(run), "the tree to be ready")
    *children, keeper, script, _ = scripted.output(run).split()
    strays += map(int, children)
    return run, children, int(keeper), Path(script)


def test_the_next_agent_ends_what_outlived_the_keepers_before_it_reports(rig, strays):
    scripted = rig.own(ScriptedNode())
    agent = rig.agent(scripted, "demo", wait=False)
    daemon = int(scripted.perform(shell("setsid sleep 600 >/dev/null 2>&1 & echo $!"))[1])
    strays.append(daemon)
    _, children, keeper, script = start_tree(scripted, strays)
    with frozen(agent.pid):
        os.kill(keeper, signal.SIGKILL)
        agent.kill()
    assert all(map(is_alive, children))
    alive_at_the_news = []
    answer = scripted.answer

    def look_first(request):
        if "replaces" in request.json:
            alive_at_the_news.append(list(filter(is_alive, children)))
        return answer(request)

    scripted.answer = look_first
    agent.start()

    assert wait_until(lambda: alive_at_the_news, "replaces")[0] == []
    assert is_alive(daemon) and not script.parent.exists()


def test_a_keeper_that_is_killed_alone_leaves_nothing_either(rig, strays):
    scripted = rig.own(ScriptedNode())
    rig.agent(scripted, "demo", wait=False)
    run, children, keeper, _ = start_tree(scripted, strays)

    os.kill(keeper, signal.SIGKILL)

    assert "keeper process was killed" in scripted.wait_result(run)[1]
    assert not any(map(is_alive, children))


def start_held_run(rig, tmp_path, strays):
    """A node whose own agent runs a script until the file `go` is there."""
    node = rig.node("--agent")
    node.wait_executors("local")
    source = f"touch {tmp_path}/began; until [ -e {tmp_path}/go ]; do sleep 0.05; done; echo done"
    job = node.add_job("local", **shell(source))
    node.trigger(job)
    wait_until((tmp_path / "began").exists, "the script")
    strays += family(node.pid)[1:]
    return node, job


def test_after_a_kill_of_the_node_new_runs_start_while_the_old_one_goes_on(rig, tmp_path, strays):
    node, held = start_held_run(rig, tmp_path, strays)
    node.kill()
    node.start()

    quick = node.add_job("local", command=["true"])
    node.trigger(quick)

    assert node.wait_run(quick, timeout=60)["state"] == "succeeded"
    assert node.runs(held)[0]["state"] == "running"
    (tmp_path / "go").touch()
    assert node.wait_run(held)["state"] == "succeeded"
    wait_until(lambda: not any(map(is_alive, strays)), "the earlier agent to exit")
    node.wait_executors("local", 1)


def test_a_result_that_the_earlier_agent_cannot_deliver_is_brought_by_the_next(
    rig, tmp_path, strays
):
    node, held = start_held_run(rig, tmp_path, strays)
    node.kill()
    node.port = free_port()
    node.start()
    node.wait_log(f"linked to {node.url}")

    (tmp_path / "go").touch()

    assert node.wait_run(held, "succeeded")["message"] == "done"
    assert "in use by another executor" not in node.log
