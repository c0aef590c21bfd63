"""A real Kubernetes API server and its etcd on loopback, installed at first use."""

import contextlib
import http.client
import json
import subprocess

from .basics import CACHE, PATIENCE, free_port, unique
from .http import NO_ANSWER, Response, encode
from .registries import installed
from .tls import Authority

PACKAGES = ["kubernetes-server=1.34", "kubernetes-helm=4", "etcd=3.4"]
ADMIN_TOKEN = "the-token-of-the-cluster-admin"


def program(name):
    """The path of kube-apiserver, kube-controller-manager, etcd or helm."""
    prefix = CACHE / "kube-apiserver"
    install = ["micromamba", "create", "-y", "-q", "-c", "conda-forge", "-p", prefix, *PACKAGES]
    installed("kube-apiserver", *install)
    return prefix / "bin" / name if prefix.exists() else name


class Kubernetes:
    """It checks tokens and RBAC rules. No kubelet runs, so no pod starts."""

    def __init__(self, rig):
        self.rig = rig
        self.folder = rig.new_folder("kubernetes")
        self.authority = Authority(self.folder)
        self.ca_file = self.authority.file
        self.port = free_port()
        self.url = f"https://127.0.0.1:{self.port}"
        self.kubeconfig = self._write_kubeconfig()
        self._secret_of_token = {}

        certificate, key = self.authority.issue()
        (self.folder / "tokens.csv").write_text(f"{ADMIN_TOKEN},admin,admin,system:masters\n")
        settings = {
            "etcd-servers": self._start_etcd(),
            "bind-address": "127.0.0.1",
            "advertise-address": "127.0.0.1",
            "endpoint-reconciler-type": "none",  # It refuses to advertise loopback.
            "secure-port": self.port,
            "tls-cert-file": certificate,
            "tls-private-key-file": key,
            "token-auth-file": self.folder / "tokens.csv",
            "authorization-mode": "RBAC",
            "service-account-issuer": self.url,
            "service-account-key-file": certificate,
            "service-account-signing-key-file": key,
            "service-cluster-ip-range": "198.51.100.0/24",  # Reserved for examples.
        }
        flags = [f"--{name}={value}" for name, value in settings.items()]
        self.process = rig.process("kube-apiserver", program("kube-apiserver"), *flags)
        rig.callback(self.stop)
        self._wait_until_ready()

    def _start_etcd(self):
        clients, peers = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
        flags = [f"--listen-client-urls={clients}", f"--advertise-client-urls={clients}"]
        flags += [f"--listen-peer-urls={peers}", f"--initial-advertise-peer-urls={peers}"]
        self.rig.process("etcd", program("etcd"), *flags, f"--initial-cluster=default={peers}")
        return clients

    def _write_kubeconfig(self):
        cluster = {"server": self.url, "certificate-authority": str(self.ca_file)}
        config = {
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "admin", "user": {"token": ADMIN_TOKEN}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "admin"}}],
            "current-context": "test",
        }
        path = self.folder / "kubeconfig"
        path.touch(0o600)
        path.write_text(json.dumps(config))
        return path

    def _wait_until_ready(self):
        def ready():
            with contextlib.suppress(*NO_ANSWER):
                return self.request("GET", "/readyz").status == 200

        self.process.wait_until(ready, "the API server to be ready", timeout=4 * PATIENCE)

    def stop(self):
        """Kills the API server, which would wait a minute for open watches. Its objects stay."""
        if self.process.running:
            self.process.kill()

    def start(self):
        self.process.spawn()
        self._wait_until_ready()

    def restart(self):
        self.stop()
        self.start()

    def start_controllers(self, *names):
        """Runs some of the controller manager's controllers, such as `deployment`."""
        flags = [f"--kubeconfig={self.kubeconfig}", f"--controllers={','.join(names)}"]
        flags += ["--secure-port=0", "--leader-elect=false"]
        return self.rig.process("controllers", program("kube-controller-manager"), *flags)

    def request(self, method, path, body=None, token=ADMIN_TOKEN):
        """A PATCH is a merge patch."""
        kind = "merge-patch+json" if method == "PATCH" else "json"
        headers = {"Authorization": f"Bearer {token}", "Content-Type": f"application/{kind}"}
        link = http.client.HTTPSConnection(
            "127.0.0.1", self.port, timeout=PATIENCE, context=self.authority.context()
        )
        with contextlib.closing(link):
            link.request(method, path, encode(body), headers)
            response = link.getresponse()
            return Response(response.status, response.read(), response.headers)

    def call(self, method, path, body=None):
        """The reply to a request of the admin's, which must succeed."""
        __tracebackhide__ = True
        response = self.request(method, path, body)
        assert response.status < 300, response
        return response.json

    def create(self, path, name, **fields):
        """Adds an object to the collection at `path`."""
        metadata = {"name": name, **fields.pop("metadata", {})}
        return self.call("POST", path, {"metadata": metadata, **fields})

    def add_namespace(self, labels=None):
        name = unique("space")
        self.create("/api/v1/namespaces", name, metadata={"labels": labels})
        return name

    def add_account(self, namespace, *rules):
        """The name of a new service account, which may do what the RBAC rules say."""
        name = unique("account")
        rbac = f"/apis/rbac.authorization.k8s.io/v1/namespaces/{namespace}"
        self.create(f"/api/v1/namespaces/{namespace}/serviceaccounts", name)
        self.create(f"{rbac}/roles", name, rules=rules)
        subject = {"kind": "ServiceAccount", "name": name, "namespace": namespace}
        role = {"kind": "Role", "name": name}
        self.create(f"{rbac}/rolebindings", name, roleRef=role, subjects=[subject])
        return name

    def issue_token(self, namespace, account):
        """A new token of a service account, which is good until revoke_token."""
        space, secret = f"/api/v1/namespaces/{namespace}", unique("token")
        self.create(f"{space}/secrets", secret)
        spec = {"boundObjectRef": {"apiVersion": "v1", "kind": "Secret", "name": secret}}
        reply = self.call("POST", f"{space}/serviceaccounts/{account}/token", {"spec": spec})
        self._secret_of_token[reply["status"]["token"]] = f"{space}/secrets/{secret}"
        return reply["status"]["token"]

    def revoke_token(self, token):
        """The server remembers a good token for 10 s more, or until it restarts."""
        self.call("DELETE", self._secret_of_token.pop(token))

    def helm(self, *args, status=0, stdin=""):
        __tracebackhide__ = True
        command = [program("helm"), "--kubeconfig", self.kubeconfig, *args]
        env = {"HOME": str(self.folder)}
        done = subprocess.run(command, env=env, input=stdin, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done
