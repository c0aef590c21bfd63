"""Nacos 3.2, which has only the v3 API, as a mock. Real registries are in the integration tests."""

from urllib.parse import parse_qsl, urlsplit

import pytest

from support import Reply, unique, wait_until


class NacosV3:
    def __init__(self, rig):
        self.hosts = []
        self.token = None
        self.outage = False
        self.v1_status = 404
        self.registered = set()
        self.queries = []
        self.server = rig.server(self.answer)

    def answer(self, request):
        target = urlsplit(request.path)
        query = dict(parse_qsl(target.query))
        if self.outage:
            return Reply("server is DOWN now", 503)
        if target.path == "/nacos/v3/auth/user/login":
            return self.sign_in(request)
        if target.path.startswith("/nacos/v1/ns/"):
            return Reply("no such api", self.v1_status)
        if not target.path.startswith("/nacos/v3/client/ns/instance"):
            return Reply("no such page", 404)
        if request.headers["Authorization"] != f"Bearer {self.token}":
            return Reply("token expired", 403)
        if target.path.endswith("/list"):
            self.queries.append(query)
            return {"code": 0, "message": "success", "data": self.hosts}
        entry = (query["serviceName"], query["ip"], int(query["port"]))
        if request.method == "DELETE":
            self.registered.discard(entry)
        elif "heartBeat" not in query:
            self.registered.add(entry)
        elif entry not in self.registered:
            return {"code": 21003, "message": "no such instance"}
        return {"code": 0, "message": "success", "data": "ok"}

    def sign_in(self, request):
        if dict(parse_qsl(request.text)) != {"username": "me", "password": "p&w"}:
            return Reply("unknown user", 403)
        self.token = unique("token")
        return {"accessToken": self.token, "tokenTtl": 18000}

    def spec(self, **fields):
        account = {"username": "me", "password": "p&w"}
        return {"nacos": {"url": self.server.url, "service": "pay", **account, **fields}}


def host(port, **fields):
    return {"ip": "127.0.0.1", "port": port, "healthy": True, "clusterName": "east", **fields}


@pytest.fixture(scope="module")
def node(module_rig):
    return module_rig.node("--discovery-refresh", "200ms", "--allow-net", "127.0.0.1")


def staleness(node, app):
    return node.get(f"/apps/{app}")["status"].get("stale")


def test_only_instances_that_may_take_work_become_executors(node, rig):
    nacos = NacosV3(rig)
    good, web, other = (rig.server().port for _ in range(3))
    nacos.hosts = [
        host(web, metadata={"zone": "a", "belfry-port": str(good)}),
        host(other, healthy=False),
        host(other, enabled=False),
        host(other, weight=0),
        host(other, clusterName="west"),
        host(other, ip="127.0.0.1/path?"),
        {},
    ]
    app = node.add_app(
        discovery=nacos.spec(namespace="prod", group="G", clusters=["east", "south"])
    )
    [executor] = node.wait_executors(app)
    assert executor["name"] == f"http://127.0.0.1:{good}/"
    assert executor["labels"]["zone"] == "a"
    assert nacos.queries[0] == {
        "serviceName": "pay",
        "namespaceId": "prod",
        "groupName": "G",
        "clusterName": "east,south",
    }

    nacos.token = "expired"
    nacos.hosts = []
    node.wait_executors(app, 0)
    assert not staleness(node, app)


def test_the_last_good_list_outlasts_an_outage(node, rig):
    nacos = NacosV3(rig)
    service = rig.server()
    nacos.hosts = [host(service.port)]
    app = node.add_app(discovery=nacos.spec())
    node.wait_executors(app)
    nacos.outage = True
    assert "503" in wait_until(lambda: staleness(node, app), "the app to be stale")
    assert f'belfry_discovery_stale{{app="{app}"}} 1' in node.request("GET", "/metrics").text
    job = node.add_job(app, http={"url": "/tick"})
    node.trigger(job)
    node.wait_run(job, "succeeded")

    nacos.outage = False
    wait_until(lambda: not staleness(node, app), "the list to be fresh")
    node.add_app(app)
    node.wait_executors(app, 0)


def test_a_node_that_starts_during_an_outage_has_the_stored_list(rig):
    node = rig.node("--discovery-refresh", "200ms", "--allow-net", "127.0.0.1")
    nacos = NacosV3(rig)
    gone, service = rig.server(), rig.server()
    nacos.hosts = [host(gone.port)]
    app, edited = (node.add_app(discovery=nacos.spec()) for _ in range(2))
    node.wait_executors(app)
    nacos.hosts = [host(service.port, metadata={"zone": "甲"})]
    lookups = len(nacos.queries)
    wait_until(lambda: len(nacos.queries) > lookups + 10, "the new list to have been stored")
    nacos.outage = True
    node.add_app(edited, discovery=nacos.spec(port=gone.port))
    node.restart()

    [executor] = node.wait_executors(app)
    assert (executor["name"], executor["labels"]) == (service.url + "/", {"zone": "甲"})
    assert "503" in staleness(node, app)
    job = node.add_job(app, http={"url": "/tick"})
    node.trigger(job)
    node.wait_run(job, "succeeded")
    assert node.executors(edited) == []

    nacos.hosts, nacos.outage = [], False
    node.wait_executors(app, 0)


def test_v3_is_found_after_a_501_and_is_asked_for_a_service_and_its_group_apart(node, rig):
    nacos = NacosV3(rig)
    nacos.v1_status = 501
    node.add_app(discovery=nacos.spec(service="shop@@pay"))
    query = wait_until(lambda: nacos.queries, "a lookup")[0]
    assert query == {"serviceName": "pay", "groupName": "shop"}


def test_belfry_secure_overrides_the_mark_of_the_web_port(node, rig):
    nacos = NacosV3(rig)
    web, plain, secure, mistyped = (rig.server().port for _ in range(4))
    nacos.hosts = [
        host(web, metadata={"secure": "true", "belfry-port": str(plain), "belfry-secure": "False"}),
        host(secure, metadata={"belfry-secure": "true"}),
        host(mistyped, metadata={"belfry-secure": "maybe"}),
        host(web, metadata={"secure": "true"}),
    ]
    app = node.add_app(discovery=nacos.spec())
    assert {executor["name"] for executor in node.wait_executors(app, 3)} == {
        f"http://127.0.0.1:{plain}/",
        f"https://127.0.0.1:{secure}/",
        f"https://127.0.0.1:{web}/",
    }
    node.wait_log("its belfry-secure is not true or false")


@pytest.mark.parametrize("work", [{"handler": "succeed"}, {"http": {"url": "/tick"}}])
def test_the_mark_of_the_web_port_is_named_when_another_port_fails(node, rig, work):
    nacos = NacosV3(rig)
    nacos.hosts = [host(rig.server().port, metadata={"secure": "true"})]
    app = node.add_app(discovery=nacos.spec(port=rig.server().port))
    node.wait_executors(app)
    node.wait_log(f"app {app}: the instance at 127.0.0.1: its metadata")
    job = node.add_job(app, start_within="4s", **work)
    node.trigger(job)
    assert "belfry-secure" in node.wait_run(job, "failed")["message"]
    assert "belfry-secure" in node.cli("doctor", *node.command[2:], status=1).stdout


class Consul:
    """Its answer to a health query, with the headers that it has had since 1.11."""

    def __init__(self, rig):
        self.ports, self.hidden = [], False
        self.server = rig.server(self.answer)

    def answer(self, request):
        headers = {"X-Consul-Default-Acl-Policy": "deny"}
        if self.hidden and request.headers["X-Consul-Token"]:
            headers["X-Consul-Results-Filtered-By-Acls"] = "true"
        entries = [{"Service": {"Address": "127.0.0.1", "Port": port}} for port in self.ports]
        return Reply(entries, headers=headers)

    def spec(self, **fields):
        return {"consul": {"url": self.server.url, "service": "pay", **fields}}


def test_instances_that_acls_hide_are_not_taken_for_gone(node, rig):
    consul = Consul(rig)
    consul.ports = [rig.server().port, rig.server().port]
    app = node.add_app(discovery=consul.spec(token="weak"))
    node.wait_executors(app, 2)

    ports, consul.hidden, consul.ports = consul.ports, True, []
    assert "service:read and node:read" in wait_until(lambda: staleness(node, app), "the report")
    assert len(node.executors(app)) == 2
    consul.ports = ports[:1]
    node.wait_executors(app, 1)
    assert "ACLs hide" in staleness(node, app)

    consul.hidden, consul.ports = False, []
    node.wait_executors(app, 0)
    wait_until(lambda: not staleness(node, app), "the list to be whole")
    node.add_app(app, discovery=consul.spec())
    assert "`token` is not set" in wait_until(lambda: staleness(node, app), "the doubt")


def test_a_wrong_password_is_named_and_not_shown(node, rig):
    app = node.add_app(discovery=NacosV3(rig).spec(password="wrong-secret"))
    assert "cannot sign in: HTTP 403" in wait_until(lambda: staleness(node, app), "staleness")
    assert "wrong-secret" not in node.log


def test_a_node_registers_under_the_name_and_address_that_it_is_given(rig):
    nacos = NacosV3(rig)
    flags = ["--nacos-url", nacos.server.url, "--nacos-username", "me", "--nacos-service", "jobs"]
    flags += ["--nacos-advertise", "http://127.0.0.2:81"]
    rig.node(*flags, env={"BELFRY_NACOS_PASSWORD": "p&w"})
    wait_until(lambda: nacos.registered == {("jobs", "127.0.0.2", 81)}, "its entry")


def test_a_node_registers_again_when_forgotten_and_leaves_at_its_stop(rig):
    nacos = NacosV3(rig)
    flags = ["--nacos-url", nacos.server.url, "--nacos-username", "me"]
    node = rig.node(*flags, env={"BELFRY_NACOS_PASSWORD": "p&w"})
    for _ in range(2):
        wait_until(lambda: nacos.registered == {("belfry", "127.0.0.1", node.port)}, "its entry")
        nacos.registered.clear()
    nacos.registered.add(("belfry", "127.0.0.1", node.port))
    node.stop()
    assert nacos.registered == set()
