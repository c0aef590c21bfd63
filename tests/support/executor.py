"""What the fake stock and linked executors share: the runs they saw, and how each behaves."""

import threading
from dataclasses import dataclass, field

from .basics import PATIENCE, now_ms, wait_until


@dataclass
class Delivery:
    """One start of a run. `body` is the run request or the offer."""

    id: int
    job_id: int
    handler: str
    params: str
    shard: int
    body: dict = field(repr=False)
    at_ms: int = field(default_factory=now_ms)


class FakeExecutor:
    """`handlers` maps a name to a function of the Delivery; other work succeeds at once.

    succeed  ends at once, with its params as the message
    fail     fails at once
    hold     stays busy until finish() or a kill
    vanish   becomes idle, with no result
    """

    def __init__(self, url, app, token):
        self.url = url  # The node's. A test may point it elsewhere.
        self.app = app
        self.token = token
        self.runs = []  # Every Delivery, repeats included.
        self.busy = {}  # Run id to Delivery.
        self.acknowledged = {}  # Run id to the state that the node said it had stored.
        self.handlers = {
            "succeed": lambda run: self.finish(run.id, message=run.params),
            "fail": lambda run: self.finish(run.id, "failed", "failed on purpose"),
            "hold": lambda run: None,
            "vanish": lambda run: self.busy.pop(run.id),
        }
        self._results = []
        self._has_results = threading.Event()
        self._closed = threading.Event()

    def finish(self, run_id, state="succeeded", message="", **more):
        """Ends a run, and reports it in the background."""
        self.busy.pop(run_id, None)
        self._results.append({"id": run_id, "state": state, "message": message, **more})
        self._has_results.set()

    def wait_runs(self, count=1, timeout=PATIENCE):
        __tracebackhide__ = True
        wait_until(lambda: len(self.runs) >= count, lambda: f"{count} of {self.runs}", timeout)
        return list(self.runs)

    def wait_run(self):
        __tracebackhide__ = True
        return self.wait_runs()[0]

    def wait_acknowledged(self, run_id):
        __tracebackhide__ = True
        wait_until(lambda: run_id in self.acknowledged, f"the node to take the result of {run_id}")

    def close(self):
        """Disappears without a word, as in a crash."""
        self._closed.set()
        self._has_results.set()

    def _start_run(self, run):
        self.busy[run.id] = run
        self.runs.append(run)
        self.handlers.get(run.handler, self.handlers["succeed"])(run)

    def _report_for_ever(self, send, batch_size, resend=True):
        """send(results) says whether the node acknowledged them."""
        while self._has_results.wait() and not self._closed.is_set():
            self._has_results.clear()
            while (batch := self._results[:batch_size]) and not self._closed.is_set():
                if not resend:
                    in_background(self._report, send, batch)
                elif not self._report(send, batch):
                    self._closed.wait(0.2)
                    continue
                del self._results[: len(batch)]

    def _report(self, send, batch):
        if taken := send(batch):
            for result in batch:
                self.acknowledged.setdefault(result["id"], result["state"])
        return taken


def in_background(function, *args):
    threading.Thread(target=function, args=args, daemon=True).start()
