"""Runs in OCI images, from a real registry."""

import os
import tempfile
from pathlib import Path

import pytest

from support import wait_until
from support.images import PASSWORD, Registry, need_sandbox
from support.sdk import ScriptedNode, shell

FILES = {"etc/release": "one", "app/main": 'echo "$GREETING $PWD $*"', "etc/hosts": Path("/gone")}
CONFIG = ["--config.env=GREETING=hello", "--config.env=PATH=/bin", "--config.workingdir=/app"]
CONFIG += ["--config.entrypoint=sh", "--config.entrypoint=main"]


@pytest.fixture(scope="module")
def registry(module_rig):
    need_sandbox()
    return Registry(module_rig)


@pytest.fixture(scope="module")
def image(registry):
    return registry.push("team/app:1", FILES, *CONFIG)[0]


def start_agent(rig, *flags):
    scripted = rig.own(ScriptedNode())
    scripted.agent = rig.agent(scripted, "demo", *flags, wait=False)
    scripted.cache = scripted.agent.folder / "data/cache"
    return scripted


@pytest.fixture(scope="module")
def scripted(module_rig, registry):
    flags = ["--allow-user", "nobody", "--allow-write", tempfile.gettempdir()]
    return start_agent(module_rig, *registry.agent_flags, *flags)


def test_a_command_follows_the_entry_point_and_runs_share_one_pull(scripted, registry, image):
    runs = [scripted.offer({"command": ["a", "b"], "image": image}) for _ in range(4)]
    scripted.send(runs=runs)
    assert {scripted.wait_result(run["id"]) for run in runs} == {("succeeded", "hello /app a b")}
    assert registry.process.log.count('"GET /v2/team/app/manifests/') == 2

    task = {"command": ["c"], "image": image, "env": {"GREETING": "hi"}}
    assert scripted.perform(task)[1] == "hi /app c"


@pytest.mark.parametrize("user", [None, "nobody"])
def test_a_script_sees_the_image_and_not_the_machine(scripted, image, user):
    if user and os.geteuid() != 0:
        pytest.skip("only root can become another user")
    source = """
        cat /etc/release; echo; id -u; ls /usr; echo > /etc/new || echo > /new || echo read-only
        cat /etc/hosts > /tmp/hosts && echo out=1 > $BELFRY_RUN_OUTPUTS
    """
    run = scripted.start(shell(f"exec 2>/dev/null; {source}") | {"image": image, "user": user})
    assert scripted.wait_result(run)[0] == "succeeded"
    assert scripted.output(run).split() == [
        "one",
        str(65534 if user else os.geteuid()),
        "read-only",
    ]
    assert scripted.reported("results", run)[0]["outputs"] == {"out": "1"}


def test_a_folder_to_write_in_is_mounted_even_within_the_images_own(scripted, registry, tmp_path):
    machine = tmp_path / "out"
    machine.mkdir()
    with tempfile.TemporaryDirectory(dir="/var/tmp") as outer:
        path = Path(outer, "out")
        path.symlink_to(machine)
        task = shell(f"cat /var/kept > {path}/file") | {"sandbox": {"write": [str(path)]}}
        plain = registry.push("plain", {"var/kept": "kept"})[0]
        linked = registry.push("linked", {"var": Path("/etc")})[0]

        assert scripted.perform(task | {"image": plain})[0] == "succeeded"
        assert "the image's /var is a link" in scripted.perform(task | {"image": linked})[1]
    assert (machine / "file").read_text() == "kept"


def test_what_cannot_be_had_fails_the_run_with_the_cause(rig, scripted, registry, image):
    def cause(agent, name):
        state, message, _ = agent.perform({"command": ["true"], "image": name})
        assert state == "failed" and not list(agent.cache.glob("scrap*"))
        return message

    assert "manifest unknown" in cause(scripted, f"{registry.host}/team/app:2")
    assert "must be a name such as" in cause(scripted, "dir:/etc")
    assert "see the agent's --allow-net" in cause(start_agent(rig), image)
    assert "HTTPS" in cause(start_agent(rig, "--allow-net", "127.0.0.1"), image)
    small = start_agent(rig, *registry.agent_flags, "--cache-size", "1MB")
    assert "--cache-size" in cause(small, image) and not list(small.cache.iterdir())


def test_an_image_in_use_is_not_evicted(rig, registry, image):
    size = sum(
        file.stat().st_size
        for file in next(registry.rig.folder.glob("image-*/root")).rglob("*")
        if file.is_file()
    )
    scripted = start_agent(rig, *registry.agent_flags, "--cache-size", str(size * 3 // 2))
    other = {"command": ["true"], "image": registry.push("other", {})[0]}
    run = scripted.start(shell("echo ready; sleep 600") | {"image": image})
    wait_until(lambda: scripted.output(run), "the run to start")
    assert "beside what other runs use" in scripted.perform(other)[1]
    scripted.send(cancels=[{"id": run, "why": "killed"}])
    assert scripted.wait_result(run)[0] == "killed"
    assert scripted.perform(other)[0] == "succeeded" and len(list(scripted.cache.iterdir())) == 1


def test_a_registry_with_a_password_and_a_digest_without_it(rig, node, app):
    need_sandbox()
    registry = Registry(rig, with_password=True)
    tagged, exact = registry.push("private:1", FILES)
    task = {"command": ["cat", "/etc/release"], "image": tagged}
    stranger = start_agent(rig, *registry.agent_flags, "--registry-auth", registry.auth_file("bad"))
    assert "unauthorized" in stranger.perform(task)[1]

    agent = rig.agent(node, app, *registry.agent_flags, "--registry-auth", registry.auth_file())
    job = node.add_job(app, **task)
    node.trigger(job)
    assert node.wait_run(job)["message"] == "one" and PASSWORD not in agent.log

    registry.process.stop()
    agent.restart()
    job = node.add_job(app, **task | {"image": exact})
    node.trigger(job)
    assert node.wait_run(job)["message"] == "one"
