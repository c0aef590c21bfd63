"""A `belfry serve` process, and the two ways to talk to it: the CLI and REST."""

import json
import secrets
from urllib.parse import urlencode

from .basics import PATIENCE, free_port, unique
from .http import request, status_of
from .process import BINARY, BelfryProcess, belfry

ADMIN_TOKEN = "test-admin-" + secrets.token_hex(16)
ADMIN_PASSWORD = "test-password-" + secrets.token_hex(8)
_SECRET = secrets.token_hex(12)
OPEN_STATES = ("pending", "running")


def app_token(app):
    """The token that Node.add_app gives, and that agents and fake executors send."""
    return f"{app}-{_SECRET}"


def job_path(job):
    app, name = job.split("/")
    return f"/apps/{app}/jobs/{name}"


class Node(BelfryProcess):
    token = ADMIN_TOKEN
    password = ADMIN_PASSWORD

    def __init__(self, name, folder, flags, env, store=None, data=None):
        super().__init__(name, folder, [], env)
        self.flags = list(flags)
        self.binary = BINARY
        self.wrapper = ()  # A command that becomes the node, such as prlimit.
        self.store = store
        self.data = data or folder / "data"
        self.port = free_port()

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def spawn(self):
        self.command = [self.binary, "serve", "--listen", f"127.0.0.1:{self.port}"]
        self.command += ["--data", self.data]
        if self.store:
            self.command += ["--store", self.store, "--node-name", self.name]
        self.command = [*self.wrapper, *self.command, *self.flags]
        return super().spawn()

    def ready(self):
        return status_of(self.url + "/readyz") == 200

    def cli(self, *args, env=None, **options):
        """Runs `belfry ARGS` as an admin. Options: status (0), stdin, cwd, timeout."""
        __tracebackhide__ = True
        merged = self.env | {"BELFRY_SERVER": self.url, "BELFRY_TOKEN": self.token} | (env or {})
        merged = {name: str(value) for name, value in merged.items() if value is not None}
        return belfry(*args, env=merged, **options)

    def cli_json(self, *args, **options):
        return json.loads(self.cli(*args, "--json", **options).stdout)

    def apply(self, document, *flags, **options):
        """`belfry apply` of a job file, given as text, bytes or a dict."""
        __tracebackhide__ = True
        text = json.dumps(document) if isinstance(document, dict) else document
        path = self.folder / f"{unique('jobs')}.yaml"
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return self.cli("apply", path, *flags, **options)

    def request(self, method, path, body=None, headers=None, token=...):
        """Any path, and any status. Sends the admin token, unless given another or None."""
        token = self.token if token is ... else token
        headers = {"Authorization": token and f"Bearer {token}", **(headers or {})}
        return request(method, self.url + path, body, headers)

    def api(self, method, path, body=None, **options):
        """A call under /api/v1 that must succeed. Returns its JSON."""
        __tracebackhide__ = True
        response = self.request(method, "/api/v1" + path, body, **options)
        assert 200 <= response.status < 300, f"{method} {path}: {response}"
        return response.json if response.body else None

    def get(self, path, **query):
        return self.api("GET", f"{path}?{urlencode(query)}" if query else path)

    def list(self, path, **query):
        """The items of every page."""
        page = self.get(path, limit=1000, **query)
        items = page["items"]
        while page.get("next"):
            page = self.get(path, limit=1000, cursor=page["next"], **query)
            items += page["items"]
        return items

    def add_app(self, name=None, **fields):
        """Creates or replaces an app, and returns its name."""
        name = name or unique("app")
        token = {"token": app_token(name)} if fields.get("auth", "token") == "token" else {}
        self.api("PUT", f"/apps/{name}", token | fields)
        return name

    def add_job(self, app, name=None, **fields):
        """Creates or replaces a job, by default with the handler `succeed`. Returns APP/NAME."""
        job = f"{app}/{name or unique('job')}"
        if not fields.keys() & {"handler", "script", "command", "http", "image"}:
            fields["handler"] = "succeed"
        self.api("PUT", job_path(job), fields)
        return job

    def job(self, job):
        return self.get(job_path(job))

    def trigger(self, job, **fields):
        return self.api("POST", job_path(job) + "/trigger", fields)

    def run(self, run_id):
        return self.get(f"/runs/{run_id}")

    def runs(self, job=None, **filters):
        """In the order of their ids."""
        found = self.list("/runs", **({"job": job} if job else {}), **filters)
        return sorted(found, key=lambda run: run["id"])

    def run_log(self, run_id):
        return self.cli("run", "log", run_id).stdout

    def wait_runs(self, job, count=1, state=None, timeout=PATIENCE):
        """Waits for at least `count` runs in `state`, or else ended, and returns all such."""
        __tracebackhide__ = True

        def wanted(run):
            return run["state"] == state if state else run["state"] not in OPEN_STATES

        def enough():
            found = list(filter(wanted, self.runs(job)))
            return len(found) >= count and found

        def what():
            return f"{count} {state or 'ended'} run(s) of {job}, which has {self.runs(job)[-10:]}"

        return self.wait_until(enough, what, timeout)

    def wait_run(self, job, state=None, timeout=PATIENCE):
        __tracebackhide__ = True
        return self.wait_runs(job, 1, state, timeout)[0]

    def executors(self, app):
        return self.list("/executors", app=app)

    def wait_executors(self, app, count=1):
        __tracebackhide__ = True
        self.wait_until(
            lambda: len(self.executors(app)) == count,
            lambda: f"{count} executor(s) of {app}, which has {self.executors(app)}",
        )
        return self.executors(app)
