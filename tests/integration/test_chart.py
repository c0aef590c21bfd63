"""The Helm chart on a real API server. test_image.py starts its pods' containers."""

import pytest
import yaml

from support import wait_until
from support.chart import CHART, Release, cluster_with_controllers

STORE = "postgres://belfry@database/belfry"
VARIABLES = ["ADMIN_PASSWORD", "STORE_PASSWORD", "STORE_KEY", "OIDC_CLIENT_SECRET", "LDAP_PASSWORD"]
SECRETS = {f"BELFRY_{name}": {"name": "mine", "key": name.lower()} for name in VARIABLES}
TOKEN = {"name": "mine", "key": "token"}


@pytest.fixture(scope="module")
def cluster(module_rig):
    return cluster_with_controllers(module_rig)


@pytest.fixture
def release(cluster):
    return Release(cluster)


def settings_of(release, name="belfry"):
    return yaml.safe_load(release.all("configmaps")[name]["data"]["belfry.yaml"])


def test_helm_finds_it_sound_and_it_has_the_programs_version(cluster, rig):
    cluster.helm("lint", "--strict", CHART, "--set", "image.repository=belfry")

    chart = yaml.safe_load((CHART / "Chart.yaml").read_text())
    assert rig.belfry("--version").stdout.split() == ["belfry", chart["appVersion"]]


def test_by_default_one_node_keeps_sqlite_on_a_claim_that_outlasts_the_release(release):
    assert "cat data/admin-password" in release.install()

    [pod] = release.wait_pods("node", 1)
    [claim] = release.all("persistentvolumeclaims")
    assert {"name": "data", "persistentVolumeClaim": {"claimName": claim}} in pod["spec"]["volumes"]
    assert pod["spec"]["automountServiceAccountToken"] is False
    assert not release.all("poddisruptionbudgets", "policy")

    release.install(settings={"keep_runs_max": 10_000_000})
    template = release.all("statefulsets", "apps")["belfry"]["spec"]["template"]
    assert template["metadata"]["annotations"] != pod["metadata"]["annotations"]
    assert settings_of(release) == {"keep_runs_max": 10_000_000}

    release.helm("uninstall", release.name)
    assert not release.all("statefulsets", "apps") and not release.all("services")
    assert "deletionTimestamp" not in release.all("persistentvolumeclaims")[claim]["metadata"]


def test_nodes_on_a_database_refer_to_secrets_and_are_evicted_one_at_a_time(cluster, release):
    release.install(store=STORE, replicas=3, secrets=SECRETS, agents={"shop": {"token": TOKEN}})

    pods = release.wait_pods("node", 3)
    env = pods[0]["spec"]["containers"][0]["env"]
    assert {v["name"]: v["valueFrom"]["secretKeyRef"] for v in env if "value" not in v} == SECRETS
    assert {secret["type"] for secret in release.all("secrets").values()} == {"helm.sh/release.v1"}
    names = [pod["metadata"]["name"] for pod in pods]
    release.wait_pods("agent-shop", 1)
    for service in release.all("services").values():
        assert list(release.all("pods", labels=service["spec"]["selector"])) == names

    ready = {"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}}
    for name in names:
        cluster.call("PATCH", release.path(f"pods/{name}/status"), ready)

    def budget():
        return release.all("poddisruptionbudgets", "policy")["belfry"]["status"]

    def evict(name):
        body = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}}
        return cluster.request("POST", release.path(f"pods/{name}/eviction"), body).status

    wait_until(lambda: budget()["disruptionsAllowed"] == 1, budget)
    assert [evict(name) for name in names[:2]] == [201, 429]


def test_each_app_gets_agents_of_its_own_whatever_it_is_called(cluster):
    release = Release(cluster, "r" * 53)
    pod = {"labels": {"team": "a"}, "nodeSelector": {"disk": "fast"}, "env": [{"name": "A"}]}
    full = {"replicas": 2, "volume": {"size": "1Gi"}, "graceSeconds": 600, "pod": pod}
    apps = {"Shop_2": full, "shop.2": {}, "shop-2": {}, "s" * 64: {}}
    release.install(agents={app: {"token": TOKEN} | more for app, more in apps.items()})

    wait_until(lambda: len(release.all("pods")) == 6, lambda: release.all("events"))
    names = {settings_of(release, name).get("app"): name for name in release.all("configmaps")}
    assert names.keys() == {None, *apps}
    assert list(release.all("poddisruptionbudgets", "policy")) == [names["Shop_2"]]
    spec = release.all("pods", labels=pod["labels"])[names["Shop_2"] + "-1"]["spec"]
    assert settings_of(release, names["Shop_2"])["grace"] == "600s"
    assert spec["terminationGracePeriodSeconds"] > 600
    assert spec["nodeSelector"] == {"disk": "fast"} and not spec["automountServiceAccountToken"]


def test_the_nodes_may_watch_the_endpoints_of_the_named_namespaces_and_no_more(cluster, release):
    named, other = cluster.add_namespace(), cluster.add_namespace()
    release.install(discovery={"namespaces": [named]})

    [pod] = release.wait_pods("node", 1)
    assert pod["spec"]["automountServiceAccountToken"]
    token = cluster.issue_token(release.namespace, pod["spec"]["serviceAccountName"])

    def status(path, method="GET"):
        return cluster.request(method, path, token=token).status

    slices = "/apis/discovery.k8s.io/v1/namespaces/{}/endpointslices"
    assert status(slices.format(named)) == 200
    assert status(slices.format(named) + "?watch=true&timeoutSeconds=1") == 200
    assert status(slices.format(named), "DELETE") == status(slices.format(other)) == 403
    assert status(f"/api/v1/namespaces/{named}/secrets") == 403


def add_service_monitors(cluster):
    """The kind that the Prometheus Operator would add, but with no check of its fields."""
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    spec = {
        "group": "monitoring.coreos.com",
        "scope": "Namespaced",
        "names": {"kind": "ServiceMonitor", "plural": "servicemonitors"},
        "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
    }
    kinds = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
    cluster.create(kinds, "servicemonitors.monitoring.coreos.com", spec=spec)
    wait_until(lambda: cluster.request("GET", "/apis/monitoring.coreos.com/v1").status == 200)


def test_the_ingress_and_the_monitor_each_lead_to_one_service(cluster, release):
    add_service_monitors(cluster)
    ingress = {"host": "jobs.example.com", "className": "nginx", "tlsSecret": "certificate"}
    said = release.install(ingress=ingress, serviceMonitor={"enabled": True, "token": TOKEN})

    assert "settings.trusted_proxy" in said
    assert settings_of(release)["url"] == "https://jobs.example.com"
    [rule] = release.all("ingresses", "networking.k8s.io")["belfry"]["spec"]["rules"]
    backend = rule["http"]["paths"][0]["backend"]["service"]
    [port] = release.all("services")[backend["name"]]["spec"]["ports"]
    assert port["name"] == backend["port"]["name"]

    monitor = release.all("servicemonitors", "monitoring.coreos.com")["belfry"]["spec"]
    [service] = release.all("services", labels=monitor["selector"]["matchLabels"]).values()
    assert service["spec"]["ports"][0]["name"] == monitor["endpoints"][0]["port"]
    assert service["metadata"]["labels"][monitor["jobLabel"]] == "belfry"
    assert monitor["endpoints"][0]["authorization"]["credentials"] == TOKEN


@pytest.mark.parametrize(
    ("values", "complaint"),
    [
        ({"image": {}}, "image.repository"),
        ({"replicas": 2}, "several nodes need a database"),
        ({"store": STORE}, "secrets.BELFRY_ADMIN_PASSWORD"),
        ({"store": "mysql://me:hunter2@database/belfry"}, "leave the password out"),
        ({"store": STORE + "?password=hunter2"}, "leave the password out"),
        ({"settings": {"store_key": "hunter2"}}, "settings.store_key"),
        ({"settings": {"store_old_key": "hunter2"}}, "settings.store_old_key"),
        ({"settings": {"listen": ":9000"}}, "settings.listen: the chart sets this"),
        ({"secrets": {"BELFRY_STORE_KEY": "hunter2"}}, "BELFRY_STORE_KEY"),
        ({"agents": {"shop": {}}}, "token"),
        ({"agents": {"a": {"token": TOKEN, "settings": {"app_token": "hunter2"}}}}, "app_token"),
        ({"serviceMonitor": {"enabled": True}}, "token"),
        ({"replica": 3}, "replica"),
    ],
)
def test_wrong_values_are_named_and_install_nothing(release, values, complaint):
    said = release.install(status=1, **values)

    assert complaint in said and "hunter2" not in said
    assert not release.all("services")
