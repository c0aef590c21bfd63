"""The Helm chart, installed on a real API server whose controllers make its pods."""

import json

from .basics import TOP, wait_until
from .kubernetes import Kubernetes

CHART = TOP / "packaging/helm/belfry"
CONTROLLERS = ["deployment", "replicaset", "statefulset", "serviceaccount", "disruption"]


def cluster_with_controllers(rig):
    cluster = Kubernetes(rig)
    cluster.start_controllers(*CONTROLLERS)
    return cluster


class Release:
    """In a namespace of its own, which admits only pods of that Pod Security Standard."""

    def __init__(self, cluster, name="belfry", standard="restricted"):
        self.cluster, self.name = cluster, name
        self.namespace = cluster.add_namespace({"pod-security.kubernetes.io/enforce": standard})

    def helm(self, *args, **options):
        __tracebackhide__ = True
        return self.cluster.helm("--namespace", self.namespace, *args, **options)

    def install(self, status=0, **values):
        """Or upgrades. Returns what Helm printed."""
        __tracebackhide__ = True
        text = json.dumps({"image": {"repository": "belfry"}} | values)
        command = ["upgrade", "--install", self.name, CHART, "--values", "-"]
        done = self.helm(*command, stdin=text, status=status)
        return done.stdout + done.stderr

    def path(self, kind, group=None):
        api = f"/apis/{group}/v1" if group else "/api/v1"
        return f"{api}/namespaces/{self.namespace}/{kind}"

    def all(self, kind, group=None, labels=None):
        """The objects of a kind, by name."""
        selector = ",".join(f"{key}={value}" for key, value in (labels or {}).items())
        found = self.cluster.call("GET", f"{self.path(kind, group)}?labelSelector={selector}")
        return {item["metadata"]["name"]: item for item in found["items"]}

    def wait_pods(self, component, count):
        def pods():
            found = self.all("pods", labels={"app.kubernetes.io/component": component})
            return len(found) == count and list(found.values())

        def what():
            events = [event["message"] for event in self.all("events").values()]
            return f"{count} pod(s) of {component}, after {events}"

        return wait_until(pods, what)
