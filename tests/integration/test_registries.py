import json

import pytest

from support import stays, wait_until
from support.http import request
from support.registries import Consul, Nacos

pytestmark = pytest.mark.timeout(2400)  # The first run compiles r-nacos.


@pytest.fixture(scope="module")
def node(module_rig):
    return module_rig.node("--discovery-refresh", "200ms", "--allow-net", "127.0.0.1")


def check_offline_and_outage(node, app, services, take_offline, registry):
    """Both services are listed. The first is taken offline, and then the registry fails."""
    job = node.add_job(app, http={"url": "/tick"}, route="broadcast")
    node.trigger(job)
    node.wait_runs(job, 2, "succeeded")

    take_offline()
    node.wait_executors(app, 1)
    registry.process.kill()
    wait_until(lambda: node.get(f"/apps/{app}")["status"].get("stale"), "the app to be stale")
    node.trigger(job)
    node.wait_runs(job, 3, "succeeded")
    assert [len(service.requests) for service in services] == [1, 2]


def test_nacos(node, rig):
    nacos = Nacos(rig)
    first, second, other = rig.server(), rig.server(), rig.server()
    place = {"namespaceId": "prod", "groupName": "shop"}
    east = place | {"clusterName": "east"}
    nacos.register("pay", first.port, **east, metadata=json.dumps({"zone": "甲"}))
    nacos.register("pay", second.port, **east, weight=3)
    nacos.register("pay", other.port, **place, clusterName="west")
    nacos.register("pay", other.port, clusterName="east")
    app = node.add_app(
        discovery=nacos.spec("pay", namespace="prod", group="shop", clusters=["east"])
    )
    found = {executor["name"]: executor for executor in node.wait_executors(app, 2)}
    assert found.keys() == {first.url + "/", second.url + "/"}
    assert found[first.url + "/"]["labels"] == {"zone": "甲"}

    def take_offline():
        nacos.register("pay", first.port, "PUT", **east, enabled="false")

    check_offline_and_outage(node, app, [first, second], take_offline, nacos)


def test_a_node_registers_itself_in_nacos(rig):
    nacos = Nacos(rig)
    flags = ["--nacos-url", nacos.url + "/nacos", "--nacos-username", nacos.username]
    node = rig.node(*flags, "--nacos-group", "ops", env={"BELFRY_NACOS_PASSWORD": nacos.password})
    wait_until(lambda: nacos.ports("belfry", groupName="ops") == [node.port], "its entry")
    stays(lambda: node.log.count("in Nacos") <= 1, 6, "its beat being heard")
    node.stop()
    assert nacos.ports("belfry", groupName="ops") == []


def test_consul(node, rig):
    consul = Consul(rig)
    first, second, untagged, failing = (rig.server() for _ in range(4))
    for name, service, fields in [
        ("first", first, {"Tags": ["jobs"], "Meta": {"zone": "a"}}),
        ("second", second, {"Tags": ["jobs"], "Address": "127.0.0.1"}),
        ("untagged", untagged, {}),
        ("failing", failing, {"Tags": ["jobs"], "Check": {"TTL": "10m"}}),
    ]:
        consul.put("service/register", {"ID": name, "Name": "pay", "Port": service.port, **fields})
    app = node.add_app(
        discovery={"consul": {"url": consul.url, "service": "pay", "tags": ["jobs"]}}
    )
    found = {executor["name"]: executor for executor in node.wait_executors(app, 2)}
    assert found.keys() == {first.url + "/", second.url + "/"}
    assert found[first.url + "/"]["labels"] == {"zone": "a"}

    def take_offline():
        consul.put("service/maintenance/first?enable=true")

    check_offline_and_outage(node, app, [first, second], take_offline, consul)


SERVICES = 'service_prefix "" { policy = "read" }'
NODES = 'node_prefix "" { policy = "read" }'


def watch_with_a_token(node, rig, consul):
    """Returns the app, which has found its one instance, and its token and that token's policy."""
    service = {"Service": "pay", "Port": rig.server().port}
    entry = {"Node": "web-1", "Address": "127.0.0.1", "Service": service}
    consul.put("register", entry, api="catalog")
    policy = consul.put("policy", {"Name": "jobs", "Rules": f"{SERVICES}\n{NODES}"}, api="acl").json
    token = consul.put("token", {"Policies": [{"ID": policy["ID"]}]}, api="acl").json
    spec = {"url": consul.url, "service": "pay", "token": token["SecretID"]}
    app = node.add_app(discovery={"consul": spec})
    node.wait_executors(app)
    return app, token, policy


def wait_stale(node, app):
    return wait_until(lambda: node.get(f"/apps/{app}")["status"].get("stale"), "a stale list")


def test_a_consul_token_that_is_revoked_keeps_the_list(node, rig):
    consul = Consul(rig, acls=True)
    app, token, _ = watch_with_a_token(node, rig, consul)
    request("DELETE", f"{consul.url}/v1/acl/token/{token['AccessorID']}", headers=consul.headers)
    assert "403" in wait_stale(node, app)
    assert len(node.executors(app)) == 1 and token["SecretID"] not in node.log


def test_a_consul_token_that_loses_a_right_keeps_the_list(node, rig):
    consul = Consul(rig, acls=True)
    if consul.version < (1, 11):
        pytest.skip(f"Consul says what ACLs hide from 1.11 on, and this is {consul.version}")
    app, _, policy = watch_with_a_token(node, rig, consul)
    consul.put(f"policy/{policy['ID']}", {"Name": "jobs", "Rules": SERVICES}, api="acl")
    assert "ACLs hide" in wait_stale(node, app)
    assert len(node.executors(app)) == 1
