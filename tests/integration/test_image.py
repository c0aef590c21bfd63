"""The image, built by buildah on a base of Debian 12. Its root runs as an engine would run it."""

import base64
import json
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from support import TOP, free_port, need, request
from support.chart import Release, cluster_with_controllers
from support.http import status_of
from support.roots import Container, debian, packages, run, unpacked

pytestmark = pytest.mark.timeout(1800, func_only=False)  # With an empty compiler cache.


@dataclass
class Image:
    root: Path
    config: dict

    def start(self, rig, args=None, env=None, **options):
        env = dict(pair.split("=", 1) for pair in self.config["Env"]) | (env or {})
        command = self.config["Entrypoint"] + (args or self.config["Cmd"])
        options = {"user": self.config["User"], "cwd": self.config["WorkingDir"]} | options
        return Container(rig, self.root, command, env=env, **options)

    def new_volumes(self, rig):
        """As an engine fills them: with what the image has there."""
        volumes = {path: rig.new_folder("volume") for path in self.config["Volumes"]}
        for path, folder in volumes.items():
            run("cp", "--archive", f"{self.root}{path}/.", folder)
        return volumes


@pytest.fixture(scope="module")
def image(module_rig):
    """Built from the packages, which saves the stage that compiles them."""
    base = debian(12)
    need("buildah")
    folder = module_rig.new_folder("buildah")
    module_rig.callback(shutil.rmtree, folder)
    buildah = ["buildah", "--root", folder / "images", "--runroot", folder / "run"]
    buildah += ["--storage-driver", "vfs"]
    run(*buildah, "from", "--name", "base", "scratch")
    run(*buildah, "add", "base", base, "/")
    run(*buildah, "commit", "--rm", "base", "localhost/base")
    options = ["--isolation", "chroot", "--file", "packaging/docker/Dockerfile", "--tag", "belfry"]
    options += ["--build-arg", "BASE=localhost/base", f"--output=type=tar,dest={folder}/root.tar"]
    options += ["--build-context", f"packages={packages(module_rig)}"]
    run(*buildah, "build", *options, ".", cwd=TOP)
    config = json.loads(run(*buildah, "inspect", "--type", "image", "belfry"))["OCIv1"]["config"]
    root = unpacked(module_rig, folder / "root.tar")
    (root / "etc/hosts").touch()
    return Image(root, config)


def wait_ready(container, port, path="/readyz"):
    container.wait_until(lambda: status_of(f"http://127.0.0.1:{port}{path}") == 200, path)


def signs_in(port, password):
    account = {"name": "admin", "password": password}
    return request("POST", f"http://127.0.0.1:{port}/api/v1/session", account).status == 200


def test_it_runs_jobs_as_no_root_on_a_read_only_system_and_keeps_them_in_its_volume(rig, image):
    port, volumes = free_port(), image.new_volumes(rig)
    env = {"BELFRY_LISTEN": f"127.0.0.1:{port}", "BELFRY_SERVER": f"http://127.0.0.1:{port}"}
    node = image.start(rig, ["serve", "--agent"], env, mounts=volumes)
    wait_ready(node, port)

    script = "echo $(id -un) $(findmnt -no OPTIONS / | cut -d, -f1)"
    node.exec("belfry", "job", "add", "local/who", "--script", script, "--zone", "Asia/Tokyo")
    node.exec("belfry", "job", "trigger", "local/who", "--wait")
    assert signs_in(port, node.exec("cat", "admin-password").strip())
    assert "0 problems" in node.exec("belfry", "doctor")

    wait_ready(node.restart(), port)
    [record] = json.loads(node.exec("belfry", "run", "list", "--job", "local/who", "--json"))
    assert record["message"] == "belfry ro"


def test_it_has_what_belfry_loads_and_calls(image):
    names = run("grep", "-aoP", r"(?<=\0)lib[-+.\w]+\.so\.\d+(?=\0)", image.root / "usr/bin/belfry",
                env={"LC_ALL": "C", "PATH": os.environ["PATH"]}).split()  # fmt: skip
    known = run("chroot", image.root, "ldconfig", "--print-cache").split()

    assert "libical.so.3" in names and not set(names) - set(known)
    for program in "bwrap", "skopeo", "umoci", "curl":
        run("chroot", image.root, program, "--version")


class Kubelet:
    """Starts a pod's container from what the API server has of it.

    Pods share this machine's loopback, so each node gets a port of its own, and the names of the
    services lead to loopback.
    """

    def __init__(self, rig, image, release):
        self.rig, self.image, self.release = rig, image, release
        self.hosts = rig.new_folder("hosts") / "hosts"
        self.hosts.write_text(f"127.0.0.1 localhost {' '.join(release.all('services'))}\n")

    def _value(self, variable):
        if "value" in variable:
            return variable["value"]
        reference = variable["valueFrom"]["secretKeyRef"]
        stored = self.release.all("secrets")[reference["name"]]["data"][reference["key"]]
        return base64.b64decode(stored).decode()

    def _volume(self, volume, group):
        folder = self.rig.new_folder(volume["name"])
        os.chown(folder, 0, group)
        folder.chmod(0o2777)
        if source := volume.get("configMap"):
            for name, text in self.release.all("configmaps")[source["name"]]["data"].items():
                (folder / name).write_text(text)
        return folder

    def start(self, pod, port=None):
        [container], security = pod["spec"]["containers"], pod["spec"]["securityContext"]
        assert container["securityContext"]["readOnlyRootFilesystem"]
        volumes = {v["name"]: self._volume(v, security["fsGroup"]) for v in pod["spec"]["volumes"]}
        mounts = {m["mountPath"]: volumes[m["name"]] for m in container["volumeMounts"]}
        env = {variable["name"]: self._value(variable) for variable in container["env"]}
        if port:
            listen = f"BELFRY_LISTEN=0.0.0.0:{container['ports'][0]['containerPort']}"
            assert listen in self.image.config["Env"]
            env |= {
                "BELFRY_LISTEN": f"127.0.0.1:{port}",
                "BELFRY_SERVER": f"http://127.0.0.1:{port}",
            }
        options = {
            "user": f"{security['runAsUser']}:{security['runAsGroup']}",
            "mounts": mounts | {"/etc/hosts": self.hosts},
            "hostname": pod["metadata"]["name"],
        }
        started = self.image.start(self.rig, container["args"], env, **options)
        for probe in ("startupProbe", "livenessProbe", "readinessProbe") if port else ():
            wait_ready(started, port, container[probe]["httpGet"]["path"])
        if hook := container.get("lifecycle"):
            started.exec("which", hook["preStop"]["exec"]["command"][0])
        return started


@pytest.fixture(scope="module")
def cluster(module_rig):
    return cluster_with_controllers(module_rig)


@pytest.mark.parametrize("count", [1, 2], ids=["sqlite", "postgres"])
def test_the_charts_pods_run_a_job(request, rig, image, cluster, count):
    release, ports = Release(cluster), [free_port() for _ in range(count)]
    secrets = {
        "password": "the-password-of-admin",
        "token": "the-token-of-the-shop-app",
    }
    cluster.create(release.path("secrets"), "mine", stringData=secrets)
    release.install(
        store=request.getfixturevalue("postgres").url if count > 1 else "",
        replicas=count,
        service={"port": ports[0]},
        settings={"zone": "Europe/Berlin"},
        secrets={"BELFRY_ADMIN_PASSWORD": {"name": "mine", "key": "password"}},
        agents={"shop": {"token": {"name": "mine", "key": "token"}, "settings": {"capacity": 3}}},
    )
    kubelet = Kubelet(rig, image, release)
    nodes = list(map(kubelet.start, release.wait_pods("node", count), ports))
    job = {"app": "shop", "name": "who", "script": "echo $HOSTNAME"}
    definitions = {"apps": [{"name": "shop", "token": secrets["token"]}], "jobs": [job]}
    nodes[0].exec("belfry", "apply", "-", stdin=json.dumps(definitions))
    kubelet.start(*release.wait_pods("agent-shop", 1))

    nodes[-1].exec("belfry", "job", "trigger", "shop/who", "--wait")

    [record] = json.loads(nodes[0].exec("belfry", "run", "list", "--json"))
    assert record["message"] == record["executor"] == "belfry-agent-shop-0"
    assert "Europe/Berlin" in nodes[0].exec("belfry", "job", "show", "shop/who")
    assert len(json.loads(nodes[0].exec("belfry", "cluster", "--json"))["nodes"]) == count
    assert signs_in(ports[-1], secrets["password"])
