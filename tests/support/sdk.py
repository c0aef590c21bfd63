"""Executors on libbelfry, and a scripted node for cases that a real one makes only by chance."""

import itertools
import threading

from .basics import unique, wait_until
from .http import DROP, HANG, Reply, Server
from .node import app_token
from .process import BINARY, BelfryProcess, Process, environment

BUILD = BINARY.parent
SDK_EXECUTOR = BUILD / "tests/executor/sdk_executor"


class SdkExecutor(BelfryProcess):
    """tests/executor/main.c, which must survive the test and then stop cleanly."""

    def _lines(self, kind):
        lines = self.log.split("\n")[:-1]
        return [line.split()[1:] for line in lines if line.startswith(kind + " ")]

    @property
    def starts(self):
        """(id, shard, time)"""
        return [tuple(map(int, words)) for words in self._lines("start")]

    @property
    def ends(self):
        """(id, state, time)"""
        return [(int(run), state, int(time)) for run, state, time in self._lines("end")]

    def wait_starts(self, count=1):
        self.wait_until(lambda: len(self.starts) >= count, f"{count} start(s) on {self.name}")
        return self.starts

    def release(self, shard=None):
        (self.folder / ("release" if shard is None else f"release-{shard}")).touch()


def sdk_executor(rig, url, app, name=None, program=SDK_EXECUTOR, env=None, **settings):
    name = name or unique("sdk")
    folder = rig.new_folder("sdk")
    ours = {"SERVER": url, "APP": app, "APP_TOKEN": app_token(app), "NAME": name}
    env = environment(folder, {f"BELFRY_{key}": text for key, text in ours.items()} | (env or {}))
    command = [program, *(f"{key}={value}" for key, value in settings.items())]
    kind = SdkExecutor if program.name == SDK_EXECUTOR.name else Process
    return rig.own(kind(name, folder, command, env)).spawn()


def relay(rig, node):
    """A server that passes calls on to the node until its `cut` is set."""

    def answer(request):
        if server.cut:
            return DROP
        token = {"Authorization": request.headers["Authorization"]}
        response = node.request("POST", request.path, request.body, token)
        return DROP if server.cut else Reply(response.body, response.status)

    server = rig.server(answer)
    server.cut = False
    return server


class ScriptedNode(Server):
    """Says only what the test tells it to, and keeps the polls and reports.

    While `outage` is set, each poll gets that for an answer. `report_outage` is for reports.
    """

    def __init__(self, lease_ms=60_000):
        self.lease_ms = lease_ms
        self.unshared_ms = 0
        self.outage = self.report_outage = None
        self.polls, self.reports = [], []
        self._news, self._next_poll = {}, None
        self._changed = threading.Condition()
        self._ids = itertools.count(1)
        super().__init__(self._answer)

    def _answer(self, request):
        if request.path == "/link/v1/poll":
            return self.outage or self._poll(request.json)
        if not self.report_outage:
            self.reports.append(request.json)
        return self.report_outage or {}

    def _poll(self, poll):
        with self._changed:
            self.polls.append(poll)
            self._changed.notify_all()
            self._changed.wait_for(
                lambda: self._news or self.polls[-1] is not poll, poll["wait_ms"] / 1000
            )
            if self.polls[-1] is not poll:
                return HANG
            if self.outage:
                return self.outage
            news, self._news = self._news, {}
            if news:
                self._next_poll = len(self.polls)
        return {"lease_ms": self.lease_ms, "unshared_ms": self.unshared_ms, **news}

    def send(self, **news):
        """Puts this in one reply. Returns the next poll, which acknowledges it."""
        with self._changed:
            self._news, self._next_poll = news, None
            self._changed.notify_all()
        wait_until(lambda: self._next_poll and len(self.polls) > self._next_poll, "a poll")
        return self.polls[self._next_poll]

    def offer(self, task, **fields):
        """A run, not yet sent. A task that is text names a handler."""
        task = {"handler": task} if isinstance(task, str) else task
        run = {"id": next(self._ids), "offer": 1, "job": "demo/job", "attempt": 1, "shard_count": 1}
        return run | {"task": task} | fields

    def start(self, task, **fields):
        run = self.offer(task, **fields)
        assert self.send(runs=[run]).get("accepted") == [{"id": run["id"], "offer": run["offer"]}]
        return run["id"]

    def reported(self, kind, run_id):
        items = (item for report in list(self.reports) for item in report.get(kind, []))
        return [item for item in items if item["id"] == run_id]

    def wait_result(self, run_id):
        result = wait_until(lambda: self.reported("results", run_id), f"the result of {run_id}")[0]
        return result["state"], result.get("message", "")

    def output(self, run_id):
        """Checks that the chunks leave no gap."""
        text = bytearray()
        for chunk in self.reported("output", run_id):
            piece, offset = chunk["text"].encode(), chunk["offset"]
            assert offset <= len(text)
            text[offset : offset + len(piece)] = piece
        return text.decode()

    def perform(self, task, **fields):
        """Returns the state, the message and the output."""
        run_id = self.start(task, **fields)
        return *self.wait_result(run_id), self.output(run_id)


def shell(source):
    return {"script": {"language": "shell", "source": source}}


def guard(server, refusal):
    """Stands for a proxy: refusal(request) is its own answer, or false to pass the request on."""
    answer = server.answer
    server.answer = lambda request: refusal(request) or answer(request)


def limit(size, refusal=None):
    refusal = refusal or Reply("<html>Request Entity Too Large</html>", 413)
    return lambda request: len(request.body) > size and refusal
