"""Real service registries on loopback, installed at first use."""

import fcntl
import re
import shutil
import subprocess
from urllib.parse import urlencode

import pytest

from .basics import CACHE, free_port, wait_until
from .http import request, status_of

RNACOS_VERSION = "0.8.8"


def installed(name, *command):
    """The program's path. `command` installs it under CACHE/name."""
    path = shutil.which(name) or CACHE / name / "bin" / name
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not shutil.which(path):
            if not shutil.which(command[0]):
                pytest.skip(f"needs {name} on PATH, or {command[0]} to install it")
            subprocess.run(command, check=True)
    return path


class Nacos:
    """r-nacos, which serves Nacos's v1 API. It demands a sign-in."""

    username = "admin"
    password = "p&ss=word"

    def __init__(self, rig):
        build = ["--locked", "--debug", "--config", "profile.dev.debug=false"]
        install = ["cargo", "install", f"rnacos@{RNACOS_VERSION}", *build]
        program = installed("rnacos", *install, "--root", CACHE / "rnacos")
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        settings = {
            "SDK_HOST": "127.0.0.1",
            "CONSOLE_HOST": "127.0.0.1",
            "HTTP_PORT": port,
            "GRPC_PORT": free_port(),
            "HTTP_CONSOLE_PORT": 0,
            "DATA_DIR": "data",
            "ENABLE_OPEN_API_AUTH": "true",
            "INIT_ADMIN_USERNAME": self.username,
            "INIT_ADMIN_PASSWORD": self.password,
            "API_ONE_MINUTE_LIMIT": 100000,
            "NAMING_HEALTH_TIMEOUT_SECOND": 600,
            "NAMING_INSTANCE_TIMEOUT_SECOND": 600,
        }
        env = {f"RNACOS_{name}": value for name, value in settings.items()}
        self._spawn = lambda: rig.process("rnacos", program, env=env)
        self.process = self._spawn()
        self.token = wait_until(self._sign_in, "r-nacos to let us in")

    def _sign_in(self):
        # On a busy machine r-nacos can start its Raft before its own parts, and never recovers.
        if "panicked" in self.process.log:
            self.process.kill()
            self.process = self._spawn()
        if status_of(self.url + "/health") != 200:
            return None
        form = urlencode({"username": self.username, "password": self.password})
        headers = {"Content-Type": "application/x-www-form-urlencoded"}
        response = request("POST", self.url + "/nacos/v1/auth/login", form, headers)
        return response.status == 200 and response.json["accessToken"]

    def call(self, method, path, **query):
        target = f"{self.url}/nacos/v1/ns/instance{path}?{urlencode(query)}"
        response = request(method, target, headers={"accessToken": self.token})
        assert response.status == 200, response
        return response

    def register(self, service, port, method="POST", **fields):
        self.call(method, "", serviceName=service, ip="127.0.0.1", port=port, **fields)

    def ports(self, service, **query):
        hosts = self.call("GET", "/list", serviceName=service, **query).json["hosts"]
        return [host["port"] for host in hosts]

    def spec(self, service, **fields):
        account = {"username": self.username, "password": self.password}
        return {"nacos": {"url": self.url, "service": service, **account, **fields}}


class Consul:
    """With `acls`, it denies all that no token allows."""

    def __init__(self, rig, acls=False):
        install = ["micromamba", "create", "-y", "-q", "-c", "conda-forge", "consul"]
        program = installed("consul", *install, "-p", CACHE / "consul")
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        ports = {"http": port, "server": free_port(), "serf-lan": free_port()}
        ports |= {"serf-wan": -1, "dns": -1, "grpc": -1}
        flags = [f"-{name}-port={number}" for name, number in ports.items()]
        flags += ["-bind=127.0.0.1", "-client=127.0.0.1", "-hcl=disable_update_check=true"]
        banner = subprocess.check_output([program, "version"], text=True)
        self.version = tuple(map(int, re.search(r"v(\d+)\.(\d+)", banner).groups()))
        self.headers = {}
        if acls:
            flags += ['-hcl=acl { enabled = true default_policy = "deny" }']
        self.process = rig.process("consul", program, "agent", "-dev", *flags)
        self.process.wait_until(
            lambda: status_of(self.url + "/v1/health/service/consul") == 200, "Consul to answer"
        )
        if acls:
            self.headers = {"X-Consul-Token": self.process.wait_until(self._bootstrap, "its ACLs")}

    def _bootstrap(self):
        response = request("PUT", self.url + "/v1/acl/bootstrap")
        return response.status == 200 and response.json["SecretID"]

    def put(self, path, body=None, api="agent"):
        response = request("PUT", f"{self.url}/v1/{api}/{path}", body, self.headers)
        assert response.status == 200, response
        return response
