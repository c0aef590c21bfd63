"""What a run can see and do in a sandbox, with the real bubblewrap."""

import os
import shutil
import signal
import tempfile
from pathlib import Path

import pytest

from support import TOP, wait_until
from support.agents import scripted_agent
from support.archives import Shelf, tar
from support.images import need_sandbox
from support.node import app_token
from support.sdk import shell

ONLY_ROOT = pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")
USERS = pytest.mark.parametrize("how", [{}, pytest.param({"user": "nobody"}, marks=ONLY_ROOT)])


@pytest.fixture(scope="module", autouse=True)
def _bubblewrap():
    need_sandbox()


@pytest.fixture(scope="module")
def shared():
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o777)
        yield Path(name)


@pytest.fixture
def in_sight():
    """A folder that no sandbox hides by its place, as it does temporary ones."""
    if os.geteuid() != 0:
        pytest.skip("only root can write outside the folders that every sandbox hides")
    with tempfile.TemporaryDirectory(dir="/var/lib") as name:
        Path(name).chmod(0o755)
        yield Path(name)


@pytest.fixture(scope="module")
def scripted(module_rig, shared):
    flags = ["--allow-user", "nobody", "--allow-write", shared, "--allow-net", "127.0.0.1"]
    return scripted_agent(module_rig, *flags)


def boxed(source, **sandbox):
    return shell(source) | {"sandbox": sandbox}


def sleepers(seconds):
    def command_of(process):
        try:
            return (process / "cmdline").read_bytes()
        except OSError:
            return b""

    wanted = b"sleep\0%d\0" % seconds
    return [process for process in Path("/proc").glob("[0-9]*") if command_of(process) == wanted]


@USERS
def test_a_run_has_its_own_processes_and_tmp_and_a_read_only_root(scripted, how):
    source = """
        echo /proc/[0-9]*; echo "<$(ls -A /tmp)>" $PWD $HOME; ls /run; echo $(ls /proc/self/fd)
        grep CapEff /proc/self/status; touch /tmp/mine /var/tmp/mine && echo wrote
        touch /etc/new /run/new 2>&1 | grep -c Read-only
    """
    lines = scripted.perform(boxed(source) | how | {"env": {"LC_ALL": "C"}})[2].splitlines()
    assert lines[:2] == ["/proc/1 /proc/2", "<> /tmp /tmp"] and lines[2] == "belfry"
    assert lines[-4:] == ["0 1 2 3", "CapEff:\t0000000000000000", "wrote", "2"]


@USERS
def test_inputs_body_artifact_and_outputs_work_as_outside(rig, scripted, how):
    source = 'echo "all=$BELFRY_RUN_INPUTS $(cat $BELFRY_RUN_BODY file) $1" > $BELFRY_RUN_OUTPUTS'
    task = boxed(source + "; rm file") | {"artifact": Shelf(rig).put("a.tgz", tar({"file": b"F"}))}
    run = scripted.start(task | how, inputs={"a": "1"}, body="B", params="--bind")
    assert scripted.wait_result(run)[0] == "succeeded"
    assert scripted.reported("results", run)[0]["outputs"] == {"all": '{"a":"1"} BF --bind'}


def test_the_jobs_variables_reach_the_program_and_not_bubblewrap(scripted):
    env = {"LD_PRELOAD": "/no/such/library.so", "PATH": "/nowhere", "TEXT": "a=b\nc"}
    task = {"command": ["/usr/bin/printenv", "TEXT"], "sandbox": {}, "env": env}
    output = scripted.perform(task)[2]
    assert output.count("cannot be preloaded") == 1 and output.endswith("a=b\nc\n")


def test_the_network_is_there_unless_it_is_turned_off(rig, scripted):
    source = f"exec 3<>/dev/tcp/127.0.0.1/{rig.server().port}"
    assert scripted.perform(boxed(source))[0] == "succeeded"
    assert "refused" in scripted.perform(boxed(source, network=False))[2]


@USERS
def test_it_writes_only_where_the_job_asks_and_the_agent_allows(scripted, shared, how, tmp_path):
    folder = Path(tempfile.mkdtemp(dir=shared))
    folder.chmod(0o777)
    (folder / "link").symlink_to(tmp_path)
    task = boxed("echo made > file; echo $(ls /proc/self/fd)", write=[str(folder)])
    assert scripted.perform(task | how | {"dir": str(folder)})[1] == "0 1 2 3"
    assert (folder / "file").read_text() == "made\n"

    for path in (tmp_path, folder / "link", folder / "../.."):
        assert "--allow-write does not" in scripted.perform(boxed("", write=[str(path)]))[1]
    assert "it is hidden" in scripted.perform(boxed("") | {"dir": str(folder)})[1]


@USERS
def test_the_agents_secrets_and_other_runs_are_hidden(rig, in_sight, how):
    for name in ("token", "extra", "plain"):
        (in_sight / name).write_text(app_token("demo") if name == "token" else name)
    (in_sight / "config").write_text("kill_after: 1s")
    (in_sight / "temporary").mkdir()
    flags = ["--data", in_sight / "private/data", "--config", in_sight / "config"]
    flags += ["--hide", in_sight / "extra", "--allow-user", "nobody", "--allow-write", in_sight]
    flags += ["--hide", in_sight / "typo"]
    env = {"BELFRY_APP_TOKEN": None, "BELFRY_APP_TOKEN_FILE": in_sight / "token"}
    scripted = scripted_agent(rig, *flags, env=env | {"TMPDIR": in_sight / "temporary"})
    other = scripted.start(shell("echo ready; sleep 600"))
    wait_until(lambda: scripted.output(other), "the other run")
    look = f"cd {in_sight}; grep -rls . | sort"

    assert "typo' does not exist" in scripted.agent.log
    assert "token" in scripted.perform(shell(look))[2].split()
    assert scripted.perform(boxed(look) | how)[2].split() == ["plain"]
    for folder, cause in [
        ("", "other runs"),
        ("private", "hidden"),
        ("private/data/runs", "hidden"),
    ]:
        assert cause in scripted.perform(boxed("", write=[str(in_sight / folder)]))[1]
    scripted.send(cancels=[{"id": other, "why": "killed"}])
    scripted.agent.stop()


def test_the_agent_of_a_node_hides_the_nodes_files(rig, in_sight):
    (in_sight / "plain").write_text("plain")
    (in_sight / "password").write_text("a password of some length")
    env = {"BELFRY_ADMIN_PASSWORD": None, "BELFRY_ADMIN_PASSWORD_FILE": in_sight / "password"}
    node = rig.node("--agent", data=in_sight / "data", env=env)
    job = node.add_job("local", command=["grep", "-rls", "."], dir=str(in_sight), sandbox={})
    node.trigger(job)
    assert node.run_log(node.wait_run(job)["id"]).split() == ["plain"]
    node.stop()


def test_a_killed_run_gets_its_time_and_then_nothing_is_left(scripted):
    source = """
        trap 'sleep 0.3; echo tidied; exit 1' TERM
        (trap '' TERM; setsid sleep 6011 &); sleep 6011 & echo ready; wait
    """
    run = scripted.start(boxed(source))
    wait_until(lambda: len(sleepers(6011)) == 2, "the run's children")
    scripted.send(cancels=[{"id": run, "why": "killed"}])
    assert scripted.wait_result(run)[0] == "killed"
    assert "tidied" in scripted.output(run) and not sleepers(6011)


def test_no_daemon_outlives_a_run_or_its_agent(rig):
    scripted = scripted_agent(rig)
    assert scripted.perform(boxed("setsid sleep 6012 & exit 3"))[1] == "exit status 3"
    assert not sleepers(6012)
    scripted.start(boxed("setsid sleep 6012 & wait"))
    wait_until(lambda: sleepers(6012), "the run's child")
    scripted.agent.stop(signal.SIGKILL)
    wait_until(lambda: not sleepers(6012), "the child to be killed")


def test_resources_bound_memory_and_tmp(scripted):
    task = boxed("ulimit -d; head -c 70M /dev/zero > /tmp/big") | {
        "resources": {"memory": 64 << 20}
    }
    state, _, output = scripted.perform(task)
    assert state == "failed"
    assert scripted.polls[0]["limits"] == "cgroup" or output.startswith("65536\n")


@USERS
def test_dev_holds_no_files_but_in_a_bounded_shm(scripted, how):
    source = """
        echo > /dev/null; echo shared > /dev/shm/file; cat /dev/shm/file
        touch /dev/new || echo read-only
    """
    task = boxed(f"exec 2>/dev/null; {source}") | how
    assert scripted.perform(task)[2].split() == ["shared", "read-only"]
    task = boxed("echo $(( $(stat -f -c '%b * %S' /dev/shm) ))") | how
    assert scripted.perform(task | {"resources": {"memory": 64 << 20}})[1] == str(64 << 20)


def test_an_agent_can_require_a_sandbox(rig, node, app):
    rig.agent(node, app, "--require-sandbox")
    plain = node.add_job(app, command=["true"], start_within="1s")
    confined = node.add_job(app, command=["true"], sandbox={})
    node.trigger(plain)
    node.trigger(confined)
    assert node.wait_run(confined)["state"] == "succeeded"
    assert "only jobs with a sandbox" in node.wait_run(plain)["message"]

    state, message, output = scripted_agent(rig, "--require-sandbox").perform(shell("echo started"))
    assert (state, output) == ("failed", "") and "takes only jobs with" in message


def test_an_agent_that_can_make_none_says_so_and_runs_nothing_unconfined(rig, tmp_path):
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho 'bwrap: No permissions' >&2; exit 1")
    (tmp_path / "bwrap").chmod(0o755)
    env = {"PATH": f"{tmp_path}:{Path(shutil.which('bash')).parent}"}
    node = rig.node()
    app = node.add_app()
    agent = rig.agent(node, app, env=env)
    job = node.add_job(app, command=["true"], sandbox={}, start_within="1s")
    node.trigger(job)

    assert "cannot make a sandbox" in agent.log and "No permissions" in agent.log
    assert "sandbox" not in node.executors(app)[0]["abilities"]
    assert "cannot make a sandbox" in node.wait_run(job)["message"]
    doctor = ["doctor", "--data", node.data, *(["--store", node.store] if node.store else [])]
    found = f"{agent.name} cannot make a sandbox"
    wait_until(lambda: found in rig.belfry(*doctor, status=None).stdout, "the doctor to say so")
    assert scripted_agent(rig, env=env).perform(boxed("echo started"))[::2] == ("failed", "")
    command = ["agent", "--app", app, "--server", node.url, "--require-sandbox"]
    refusal = rig.belfry(*command, env=env, status=1)
    assert "No permissions" in refusal.stderr


def test_a_timeout_ends_a_run_whose_sandbox_flags_set(rig, node, app):
    rig.agent(node, app)
    job = f"{app}/slow"
    node.cli("job", "add", job, "--sandbox", "--timeout", "1s", "--", "sleep", "6013")
    assert node.job(job)["sandbox"] == {"network": True}
    node.cli("job", "edit", job, "--sandbox-network", "false")
    assert node.job(job)["sandbox"] == {"network": False}
    node.trigger(job)
    assert node.wait_run(job)["state"] == "timed-out"
    wait_until(lambda: not sleepers(6013), "the run to be gone")


def test_resident_shards_in_sandboxes_move_on_to_the_next_artifact(rig, node, app):
    shelf = Shelf(rig)
    rig.agent(node, app, "--allow-net", "127.0.0.1")

    def release(seconds):
        artifact = shelf.put(f"{seconds}.tgz", tar({"serve": b"exec sleep %d" % seconds}))
        job = {"app": app, "name": "serve", "resident": True, "shards": {"count": 2}}
        job["start_within"] = "2s"  # How long the second shard waits for the first one's fetch.
        node.apply(
            {"jobs": [job | {"command": ["sh", "serve"], "artifact": artifact, "sandbox": {}}]}
        )
        wait_until(lambda: len(sleepers(seconds)) == 2, "both shards")

    release(6014)
    release(6015)
    assert not sleepers(6014) and shelf.downloads("6015.tgz") == 1
    node.cli("job", "pause", f"{app}/serve")
    wait_until(lambda: not sleepers(6015), "the pause to stop both")


def test_the_example_shows_what_a_run_may_do(rig):
    node = rig.node("--agent")
    node.cli("apply", TOP / "examples/sandbox.yaml")
    node.trigger("local/confined")
    run = node.wait_run("local/confined", "succeeded")
    assert node.run_log(run["id"]).splitlines() == [
        "processes: /proc/1 /proc/2",
        "routes: 0",
        "/tmp is writable",
        "/etc is read-only",
    ]
