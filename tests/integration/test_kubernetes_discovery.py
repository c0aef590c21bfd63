"""`discovery.kubernetes`, against a real API server. It has no kubelet, so the tests write the
EndpointSlices, and the files that a pod would have."""

import json
import shutil

import pytest

from support import TOP, Rig, unique, wait_until
from support.kubernetes import Kubernetes, program
from support.namespace import own_network
from support.tls import Authority

pytestmark = pytest.mark.timeout(900)

WEB = [{"name": "web", "port": 8080}]


@pytest.fixture(scope="module")
def inside(module_rig):
    """Slices cannot name loopback, and in this network their addresses lead nowhere."""
    program("kube-apiserver")
    Authority(module_rig.new_folder("tools"))
    with own_network(), Rig(module_rig.new_folder("inside")) as rig:
        yield rig


@pytest.fixture(scope="module")
def cluster(inside):
    return Kubernetes(inside)


@pytest.fixture(scope="module")
def node(inside):
    return inside.node("--discovery-refresh", "200ms")


class Service:
    """In a namespace of its own, with an account that has the rights `verbs`."""

    def __init__(self, cluster, verbs=("list", "watch")):
        self.cluster = cluster
        self.namespace = cluster.add_namespace()
        self.slices = f"/apis/discovery.k8s.io/v1/namespaces/{self.namespace}/endpointslices"
        rule = {"apiGroups": ["discovery.k8s.io"], "resources": ["endpointslices"], "verbs": verbs}
        self.account = cluster.add_account(self.namespace, rule)

    def token(self):
        return self.cluster.issue_token(self.namespace, self.account)

    def add_slice(self, *endpoints, ports=WEB, family="IPv4", service="search"):
        name = unique("slice")
        metadata = {"labels": {"kubernetes.io/service-name": service}}
        fields = {"addressType": family, "ports": ports, "endpoints": endpoints}
        self.cluster.create(self.slices, name, metadata=metadata, **fields)
        return f"{self.slices}/{name}"

    def add_app(self, node, name=None, **fields):
        spec = {"service": "search", "namespace": self.namespace, "url": self.cluster.url}
        spec |= {"token": self.token(), "ca": self.cluster.ca_file.read_text()}
        return node.add_app(name, discovery={"kubernetes": spec | fields})


def pod(number, **conditions):
    return {"addresses": [f"198.51.100.{number}"], "conditions": conditions}


def staleness(node, app):
    return node.get(f"/apps/{app}")["status"].get("stale")


def wait_listed(node, app, *numbers, url="http://198.51.100.{}:8080/"):
    """Waits for a list that is fresh, with just these."""
    wanted = {url.format(number) for number in numbers}

    def seen():
        return {executor["name"] for executor in node.executors(app)}, staleness(node, app)

    node.wait_until(lambda: seen() == (wanted, None), lambda: f"{wanted}, and not {seen()}")


def test_changes_arrive_by_watch(inside, cluster):
    service = Service(cluster)
    placed = pod(1) | {"zone": "a", "nodeName": "n1", "targetRef": {"kind": "Pod", "name": "p1"}}
    first = service.add_slice(placed, pod(2, ready=False), pod(3, ready=True, terminating=True))
    service.add_slice(pod(9), service="other")
    node = inside.node("--discovery-refresh", "1h")
    app = service.add_app(node)
    wait_listed(node, app, 1)
    assert node.executors(app)[0]["labels"] == {"zone": "a", "node": "n1", "pod": "p1"}

    service.add_slice(pod(1), *map(pod, range(10, 250)))
    wait_listed(node, app, 1, *range(10, 250))
    cluster.call("PATCH", first, {"endpoints": [pod(2, ready=True)]})
    wait_listed(node, app, 1, 2, *range(10, 250))
    cluster.call("DELETE", service.slices)
    wait_listed(node, app)
    node.stop()


def test_a_pod_with_two_addresses_counts_once(node, cluster):
    service = Service(cluster)
    service.add_slice({"addresses": ["2001:db8::1"]}, family="IPv6")
    app = service.add_app(node)
    wait_listed(node, app, 1, url="http://[2001:db8::{}]:8080/")
    service.add_slice(pod(1))
    wait_listed(node, app, 1)


def test_one_of_several_ports_must_be_chosen(node, cluster):
    service = Service(cluster)
    service.add_slice(pod(1), ports=[*WEB, {"name": "safe", "port": 8443, "appProtocol": "https"}])
    app = service.add_app(node)
    wait_until(lambda: "set `port_name` or `port`" in (staleness(node, app) or ""))
    service.add_app(node, app, port_name="safe")
    wait_listed(node, app, 1, url="https://198.51.100.{}:8443/")
    service.add_app(node, app, port=9999)
    wait_listed(node, app, 1, url="http://198.51.100.{}:9999/")


def test_a_refusal_is_told(node, cluster, inside):
    app = Service(cluster, verbs=["get"]).add_app(node)
    assert 'cannot list resource "endpointslices"' in wait_until(lambda: staleness(node, app))
    stranger = Authority(inside.new_folder("stranger")).file.read_text()
    app = Service(cluster).add_app(node, ca=stranger)
    assert "certificate" in wait_until(lambda: staleness(node, app))


def test_an_account_that_may_not_watch_polls(node, cluster):
    service = Service(cluster, verbs=["list"])
    app = service.add_app(node)
    node.wait_log(f"app {app}: Kubernetes is polled")
    service.add_slice(pod(1))
    wait_listed(node, app, 1)


def test_a_pod_goes_on_through_a_restart_and_a_rotated_token(inside, cluster):
    service = Service(cluster)
    service.add_slice(pod(1))
    account = inside.new_folder("account")
    old, new = service.token(), service.token()
    (account / "token").write_text(old)
    (account / "namespace").write_text(service.namespace)
    shutil.copy(cluster.ca_file, account / "ca.crt")
    env = {"KUBERNETES_SERVICE_HOST": "127.0.0.1", "KUBERNETES_SERVICE_PORT": cluster.port}
    node = inside.node("--discovery-refresh", "200ms", "--kubernetes-account", account, env=env)
    node.cli("apply", TOP / "examples/discovery.yaml", "--var", "zookeeper=127.0.0.1:1", "--paused")
    wait_listed(node, "search", 1)

    other = inside.server()
    node.add_app(discovery={"kubernetes": {"service": "search", "url": other.url}})
    wait_until(lambda: other.requests, "a call to the other server")
    assert "Authorization" not in other.requests[0].headers

    cluster.revoke_token(old)
    cluster.stop()
    wait_until(lambda: staleness(node, "search"), "a stale list")
    node.restart()
    node.wait_executors("search", 1)
    cluster.start()
    service.add_slice(pod(2))
    wait_until(lambda: "401" in staleness(node, "search"), "the old token to be refused")
    assert len(node.executors("search")) == 1
    (account / "token").write_text(new)
    wait_listed(node, "search", 1, 2)
    service.add_slice(pod(3))
    wait_listed(node, "search", 1, 2, 3)
    assert old not in node.log + json.dumps(node.get("/apps")) and new not in node.log
