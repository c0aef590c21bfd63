"""What each case starts from: an app of its own on a real node, a proxy, and executors."""

import signal
from collections import Counter

import pytest

from faulty_proxy import FaultyProxy
from support import unique, wait_until
from support.node import app_token
from support.process import Process, environment
from support.sdk import SdkExecutor

CLEAN_EXITS = 0, 128 + signal.SIGTERM, -signal.SIGTERM
HOOK_SECRET = "the-secret-of-this-hook"


class Executor(SdkExecutor):
    """The program of CONTRACT.md."""

    def stop(self, number=signal.SIGTERM):
        status = Process.stop(self, number)
        assert number == signal.SIGKILL or status in CLEAN_EXITS, f"it exited with {status}"
        return status

    def started(self, run_id):
        return any(start[0] == run_id for start in self.starts)

    def wait_end(self, run_id):
        """The state that its hook saw."""

        def states():
            return [state for run, state, _ in self.ends if run == run_id]

        return self.wait_until(states, f"the end of run {run_id}")[0]

    def wait_saved(self, run_id):
        """Waits until a finished file in the folder `data` has the run's id, and its success."""

        def is_saved():
            try:
                texts = [path.read_bytes() for path in (self.folder / "data").rglob("*.json")]
            except FileNotFoundError:
                return False
            return any(b"%d" % run_id in text and b"succeeded" in text for text in texts)

        self.wait_until(is_saved, "the result to be saved")

    def lines_with(self, text):
        return [line for line in self.log.splitlines() if text in line]


class Stage:
    def __init__(self, rig, node, command):
        self.rig, self.node, self.command = rig, node, command
        self.app = node.add_app()
        self.proxies, self.executors = [], []
        self.proxy = self.add_proxy(node)

    def add_proxy(self, node, certificate=None):
        self.proxies.append(self.rig.own(FaultyProxy(node, certificate)))
        return self.proxies[-1]

    def shorten_lease(self):
        self.node.add_app(self.app, lost_after="6s")

    def spawn(self, server=None, token=None, name=None, **settings):
        """Starts the program, with the settings as its arguments."""
        folder = self.rig.new_folder("executor")
        name = name or unique("executor")
        variables = {
            "BELFRY_SERVER": server or self.proxy.url,
            "BELFRY_APP": self.app,
            "BELFRY_APP_TOKEN": token or app_token(self.app),
            "BELFRY_NAME": name,
        }
        command = [*self.command, *(f"{key}={value}" for key, value in settings.items())]
        self.executors.append(Executor(name, folder, command, environment(folder, variables)))
        return self.rig.own(self.executors[-1]).spawn()

    def start(self, **options):
        """The same, and waits until the node lists it."""
        executor = self.spawn(**options)
        executor.wait_until(lambda: self.listed(executor), "the node to list the executor")
        return executor

    def listed(self, executor):
        found = [one for one in self.node.executors(self.app) if one["name"] == executor.name]
        return found[0] if found else None

    def require(self, handler):
        if handler not in self.proxy.polls[0]["handlers"]:
            pytest.skip(f"the executor has no handler '{handler}', which is optional")

    def trigger(self, handler, **fields):
        """Makes a job and triggers it. Returns its APP/NAME."""
        job = self.node.add_job(self.app, handler=handler, **fields)
        self.node.trigger(job)
        return job

    def begin(self, executor, handler="hold", **fields):
        """Returns a run's id once its handler has been called, and the node knows that."""
        run_id = self.node.wait_run(self.trigger(handler, **fields), "running")["id"]
        executor.wait_until(lambda: executor.started(run_id), f"the start of run {run_id}")

        def accepted():
            return [one["id"] for proxy in self.proxies for one in proxy.said("poll", "accepted")]

        wait_until(lambda: run_id in accepted(), f"run {run_id} to be accepted")
        return run_id

    def deliver(self, handler, body):
        """Makes a job with a hook, and posts the body to that. Returns its APP/NAME."""
        hook = {"verify": "bearer", "secret": HOOK_SECRET}
        job = self.node.add_job(self.app, handler=handler, hook=hook)
        response = self.node.request("POST", f"/hooks/{job}", body, token=HOOK_SECRET)
        assert response.status == 200, response
        return job

    def perform(self, handler, **fields):
        """Returns the run, once it has ended."""
        return self.node.wait_run(self.trigger(handler, **fields))

    def wait_state(self, run_id, state):
        def what():
            return f"the state {state} in {self.node.run(run_id)}"

        wait_until(lambda: self.node.run(run_id)["state"] == state, what)
        return self.node.run(run_id)

    def wait_result(self, run_id):
        """What the executor itself reported, which the node may have overruled."""

        def results():
            said = (one for proxy in self.proxies for one in proxy.said("report", "results"))
            return [result for result in said if result["id"] == run_id]

        return wait_until(results, f"the result of run {run_id}")[0]

    def kill(self, run_id):
        self.node.api("POST", f"/runs/{run_id}/kill", {})

    def check(self):
        """What must hold in every case."""
        starts = Counter(start[0] for executor in self.executors for start in executor.starts)
        assert not [run for run, count in starts.items() if count > 1], "runs started twice"
        calls = [call for proxy in self.proxies for call in proxy.calls]
        wrong = [call for call in calls if call.status in (400, 422) and call.name != "declare"]
        assert not wrong, "the node found messages wrong"
        for executor in self.executors:
            assert executor.env["BELFRY_APP_TOKEN"] not in executor.log, "it printed its token"
