"""The image, built by buildah on a base of Debian 12. Its root runs as an engine would run it."""

import base64
import json
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from support import TOP, free_port, need, request
from support.archives import Shelf, tar
from support.chart import Release, cluster_with_controllers
from support.databases import PASSWORD
from support.http import status_of
from support.images import Registry, need_sandbox
from support.providers import CLIENT_SECRET, MockProvider
from support.roots import Container, debian, libraries_named_in, packages, run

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
    buildah += ["--storage-driver", "overlay", "--storage-opt", "overlay.skip_mount_home=true"]
    module_rig.callback(run, *buildah, "rm", "--all")
    run(*buildah, "from", "--name", "base", "scratch")
    run(*buildah, "add", "base", base, "/")
    run(*buildah, "commit", "--rm", "base", "localhost/base")
    options = ["--isolation", "chroot", "--file", "packaging/docker/Dockerfile", "--tag", "belfry"]
    options += ["--build-arg", "BASE=localhost/base"]
    options += ["--build-context", f"packages={packages(module_rig)}"]
    run(*buildah, "build", *options, ".", cwd=TOP)
    config = json.loads(run(*buildah, "inspect", "--type", "image", "belfry"))["OCIv1"]["config"]
    run(*buildah, "from", "--name", "belfry", "--pull-never", "belfry")
    root = Path(run(*buildah, "mount", "belfry").splitlines()[0])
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
    job = {"script": {"language": "shell", "source": script}, "zone": "Asia/Tokyo"}
    assert node.perform("local", **job) == "belfry ro"
    assert "cannot make a sandbox" in node.log
    assert signs_in(port, node.exec("cat", "admin-password").strip())
    assert "0 problems" in node.exec("belfry", "doctor")

    wait_ready(node.restart(), port)
    [record] = json.loads(node.exec("belfry", "run", "list", "--json"))
    assert record["message"] == "belfry ro"


def test_it_has_every_library_that_belfry_may_load(image):
    known = run("chroot", image.root, "ldconfig", "--print-cache").split()

    assert not libraries_named_in(image.root / "usr/bin/belfry") - set(known)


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
            "unmasked": container["securityContext"].get("procMount") == "Unmasked",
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


SECRETS = {
    "BELFRY_ADMIN_PASSWORD": "the-password-of-admin",
    "BELFRY_STORE_PASSWORD": PASSWORD,
    "BELFRY_STORE_KEY": "0123456789abcdef" * 4,
    "BELFRY_OIDC_CLIENT_SECRET": CLIENT_SECRET,
    "token": "the-token-of-the-shop-app",
}


def deploy(rig, image, release, ports, variables, agent=None, **values):
    """Starts a node with SECRETS on each port, and an agent of `shop`. Gives the nodes."""
    release.cluster.create(release.path("secrets"), "mine", stringData=SECRETS)
    release.install(
        replicas=len(ports),
        service={"port": ports[0]},
        secrets={name: {"name": "mine", "key": name} for name in variables},
        agents={"shop": {"token": {"name": "mine", "key": "token"}} | (agent or {})},
        **values,
    )
    kubelet = Kubelet(rig, image, release)
    nodes = list(map(kubelet.start, release.wait_pods("node", len(ports)), ports))
    apps = {"apps": [{"name": "shop", "token": SECRETS["token"]}]}
    nodes[0].exec("belfry", "apply", "-", stdin=json.dumps(apps))
    kubelet.start(*release.wait_pods("agent-shop", 1))
    return nodes


def test_the_charts_nodes_make_a_cluster_with_a_key_and_sign_in(rig, image, cluster, postgres):
    ports, provider = [free_port(), free_port()], MockProvider(rig)
    url = f"http://127.0.0.1:{ports[1]}"
    settings = {"url": url, "oidc_issuer": provider.issuer, "oidc_client_id": "belfry"}
    settings |= {"trusted_proxy": ["127.0.0.1"], "keep_runs_max": 10_000_000}
    variables = SECRETS.keys() - {"token"}
    store = postgres.url.replace(f":{PASSWORD}@", "@")
    nodes = deploy(rig, image, Release(cluster), ports, variables, store=store, settings=settings)

    assert nodes[1].perform("shop", command=["uname", "-n"]) == "belfry-agent-shop-0"
    assert len(json.loads(nodes[0].exec("belfry", "cluster", "--json"))["nodes"]) == 2
    assert signs_in(ports[1], SECRETS["BELFRY_ADMIN_PASSWORD"])
    nodes[1].assert_signs_in_through(provider, url)
    assert (
        "BELFRY_STORE_KEY"
        in rig.belfry("serve", "--store", postgres.url, "--listen", "127.0.0.1:0", status=1).stderr
    )


def test_the_charts_one_node_has_an_agent_for_artifacts_and_images(rig, image, cluster):
    need_sandbox()
    registry, port = Registry(rig), free_port()
    settings = {"allow_net": ["127.0.0.1"], "insecure_registry": [registry.host]}
    agent = {"sandbox": True, "settings": settings | {"cache_size": "1GB"}}
    [node] = deploy(rig, image, Release(cluster, standard="privileged"), [port], [], agent)

    assert signs_in(port, node.exec("cat", "data/admin-password").strip())
    artifact = Shelf(rig).put("tools.tgz", tar({"file": b"unpacked"}))
    assert (
        node.perform("shop", command=["cat", "file"], artifact=artifact, sandbox={}) == "unpacked"
    )
    name, _ = registry.push("tools", {"etc/release": "pulled"}, "--config.env=PATH=/bin")
    assert node.perform("shop", command=["cat", "/etc/release"], image=name) == "pulled"
