"""A client that gives keyed triggers through faults, and a check of what became of them."""

import contextlib
import itertools
import random
import threading
from collections import Counter, defaultdict

from .basics import wait_until
from .checker import PARAMS
from .http import NO_ANSWER, request
from .node import ADMIN_TOKEN, OPEN_STATES, job_path

DELAYS = [None, "+1ms", "+300ms", "+2s"]


class KeyedLoad:
    """Repeats each call until it is answered, as an application would, and then once more.

    Its executors belong in a `Load` too, which checks that nothing came early or unrecorded.
    """

    def __init__(self, node, app, executors, url, pause):
        self.jobs = [node.add_job(app, overlap=overlap) for overlap in ("allow", "queue", "allow")]
        self.app, self.executors, self.url, self.pause = app, executors, url, pause
        self.firings = {}  # Key to the firing that its trigger was answered with.
        self.cancelled = set()
        self.faults = []
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def _call(self, job, action, body):
        url = f"{self.url}/api/v1{job_path(job)}/{action}"
        while not self._closed.is_set():
            with contextlib.suppress(*NO_ANSWER):
                response = request("POST", url, body, {"Authorization": f"Bearer {ADMIN_TOKEN}"}, 3)
                if response.status != 503:
                    return response
            self._closed.wait(0.05)
        return None

    def _order(self, chance, key):
        job, is_cancelled = chance.choice(self.jobs), chance.random() < 0.25
        at = "+1h" if is_cancelled else chance.choice(DELAYS)
        body = {"key": key, "params": f"{PARAMS} #{key}", "at": at}
        first = self._call(job, "trigger", body)
        again = self._call(job, "trigger", body) if first else None
        if not again:
            return
        if first.status != 200 or again.json != first.json | {"existing": True}:
            self.faults.append((key, first, again))
            return
        if is_cancelled:
            if not self._call(job, "cancel", {"key": key}):
                return
            self.cancelled.add(key)
        self.firings[key] = first.json["firing"]

    def _run(self):
        chance = random.Random(1)
        for number in itertools.count():
            if self._closed.wait(self.pause):
                return
            self._order(chance, f"order-{number}")

    def check(self, node):
        """Each acknowledged trigger ran once, or has a record that says why not."""
        firings = self.firings.copy()
        assert firings and self.faults == []

        def ended():
            runs = {run["id"]: run for run in node.runs(app=self.app)}
            states = [runs.get(firing, {}).get("state", "pending") for firing in firings.values()]
            return not set(states) & set(OPEN_STATES) and runs

        runs = wait_until(ended, "every acknowledged trigger to end", 60)
        starts = defaultdict(list)
        for executor in self.executors:
            for start in list(executor.runs):
                starts[start.params.partition(" #")[2]].append(start.id)
        for key, firing in firings.items():
            run = runs[firing]
            assert run["key"] == key and starts[key] in ([], [firing]), (run, starts[key])
            if key in self.cancelled:
                assert (run["state"], starts[key]) == ("killed", []), run
            elif run["state"] == "succeeded":
                assert starts[key], run
            else:
                assert run["reason"], run
        return Counter(runs[firing]["state"] for firing in firings.values())

    def close(self):
        self._closed.set()
        self._thread.join()
