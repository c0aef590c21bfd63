"""Runs in OCI images, from a real registry."""

import hashlib
import os
import shutil
import tempfile
from pathlib import Path

import pytest

from support import TOP, Reply, wait_until
from support.agents import scripted_agent
from support.archives import Shelf, tar
from support.images import PASSWORD, Registry, need_sandbox
from support.process import BINARY, BelfryProcess, environment
from support.sdk import ScriptedNode, shell
from support.tls import Authority, TlsServer

FILES = {"etc/release": "one", "app/main": 'echo "$GREETING $PWD $*"', "etc/hosts": Path("/gone")}
CONFIG = ["--config.env=GREETING=hello", "--config.env=PATH=/bin", "--config.workingdir=/app"]
CONFIG += ["--config.entrypoint=sh", "--config.entrypoint=main", "--config.cmd=usual"]


@pytest.fixture(scope="module")
def registry(module_rig):
    need_sandbox()
    return Registry(module_rig)


@pytest.fixture(scope="module")
def image(registry):
    return registry.push("team/app:1", FILES, *CONFIG)[0]


@pytest.fixture(scope="module")
def scripted(module_rig, registry):
    flags = ["--allow-user", "nobody", "--allow-write", tempfile.gettempdir()]
    return scripted_agent(module_rig, *registry.agent_flags, *flags)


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


@pytest.mark.parametrize(
    ("folder", "files", "seen"),
    [
        ("/srv/absent", {}, []),
        ("/etc/absent", {"etc/release": "one"}, []),
        ("/linked", {"linked": Path("/app"), "app/main": ""}, ["main"]),
        ("/tmp/absent/too", {}, ["new"]),
        ("/tmp/app", {"tmp/app/main": ""}, ["main"]),
        ("/tmp/linked", {"tmp/linked": Path("/etc")}, ["new"]),
        ("/run/app", {"run/app/main": ""}, ["main"]),
    ],
)
def test_the_images_working_dir_is_always_there(scripted, registry, folder, files, seen):
    image = registry.push(f"dir{folder}", files, f"--config.workingdir={folder}")[0]
    task = shell("(echo > new) 2>/dev/null; pwd -P; ls") | {"image": image}
    for user in [None, "nobody"] if os.geteuid() == 0 else [None]:
        state, message, output = scripted.perform(task | {"user": user})
        assert state == "succeeded", message
        assert output.split() == ["/app" if folder == "/linked" else folder, *seen]


def test_a_cached_digest_does_not_stand_in_for_another_repository(scripted, registry):
    exact = registry.push("first:1", {"first": ""})[1]
    assert scripted.perform(shell("true") | {"image": exact})[0] == "succeeded"
    elsewhere = exact.replace("/first:", "/second:")
    assert scripted.perform(shell("true") | {"image": elsewhere})[0] == "failed"


def test_inputs_body_artifact_and_outputs_work_as_outside(rig, scripted, image):
    source = 'echo "all=$BELFRY_RUN_INPUTS $(cat $BELFRY_RUN_BODY file)" > $BELFRY_RUN_OUTPUTS'
    task = shell(source) | {
        "image": image,
        "artifact": Shelf(rig).put("a.tgz", tar({"file": b"F"})),
    }
    run = scripted.start(task, inputs={"a": "1"}, body="B")
    assert scripted.wait_result(run)[0] == "succeeded"
    assert scripted.reported("results", run)[0]["outputs"] == {"all": '{"a":"1"} BF'}


def test_the_example_runs_the_images_own_command_and_a_script(rig, scripted, registry, image):
    node = rig.node()
    rig.agent(node, node.add_app("reports"), *registry.agent_flags)
    node.cli("apply", TOP / "examples/image.yaml", "--var", f"image={image}")
    for job, message in [("reports/as-built", "hello /app usual"), ("reports/look", "in /app")]:
        node.trigger(job)
        assert node.wait_run(job)["message"] == message
    assert "names no program" in scripted.perform({"image": registry.push("bare", {})[0]})[1]


@pytest.mark.skipif(os.geteuid() != 0, reason="the other tests' agents are not root either")
def test_an_agent_need_not_be_root(rig, registry, image):
    with tempfile.TemporaryDirectory() as home:
        shutil.chown(home, "nobody")
        scripted = rig.own(ScriptedNode())
        command = ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"]
        command += [shutil.copy(BINARY, home), "agent", "--app", "demo", "--server", scripted.url]
        env = environment(Path(home), {"HOME": home, "TMPDIR": home, "XDG_RUNTIME_DIR": None})
        command += ["--data", f"{home}/data", *registry.agent_flags]
        agent = rig.own(BelfryProcess("agent", rig.new_folder("agent"), command, env)).spawn()

        source = f"id -u; ls {home}/data"
        for task in ({"image": image}, {"sandbox": {}}):
            state, _, output = scripted.perform(shell(source) | task)
            assert state == "failed" and output.startswith("65534\n") and "No such" in output
        agent.stop()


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
    assert "see the agent's --allow-net" in cause(scripted_agent(rig), image)
    assert "HTTPS" in cause(scripted_agent(rig, "--allow-net", "127.0.0.1"), image)
    small = scripted_agent(rig, *registry.agent_flags, "--cache-size", "1MB")
    assert "--cache-size" in cause(small, image) and not list(small.cache.iterdir())


def test_an_image_in_use_is_not_evicted(rig, registry, image):
    root = next(registry.rig.folder.glob("image-*/root"))
    size = sum(file.stat().st_size for file in root.rglob("*") if file.is_file())
    scripted = scripted_agent(rig, *registry.agent_flags, "--cache-size", str(size * 3 // 2))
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
    stranger = scripted_agent(
        rig, *registry.agent_flags, "--registry-auth", registry.auth_file("bad")
    )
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


def test_https_needs_a_certificate_that_the_agent_trusts(rig, tmp_path):
    need_sandbox()
    authority = Authority(tmp_path)
    files = authority.issue()
    server = rig.own(TlsServer(files, lambda _: Reply(b"text")))
    artifact = {"url": f"{server.url}/a.txt", "sha256": hashlib.sha256(b"text").hexdigest()}
    image = Registry(rig, tls=files).push("app", {})[0]
    stranger = scripted_agent(rig, "--allow-net", "127.0.0.1")
    trusting = scripted_agent(rig, "--allow-net", "127.0.0.1", "--ca-file", authority.file)

    for fields in ({"artifact": artifact}, {"image": image}):
        assert "certificate" in stranger.perform(shell("true") | fields)[1]
        assert trusting.perform(shell("true") | fields)[0] == "succeeded"
