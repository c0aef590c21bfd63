"""The executor's end of the protocol in docs/link.md. It knows nothing of handlers."""

from __future__ import annotations

import functools
import itertools
import time
from collections.abc import Mapping, Sequence
from typing import Any

from .._http import encode
from .._threads import spawn
from .folder import Folder
from .ledger import Ledger
from .messages import Profile
from .nodes import Failure, Nodes, backoff, log
from .poller import Phase, Poller, Runner
from .reporter import Reporter

FAREWELL = 3.0  # seconds that a stop waits for a node to take its last poll
_CROSSING = 1.0  # and for the reply to the poll that it overtook, which may hold offers


class Link:
    """One incarnation's dealings with the nodes. Call `start`, `drain` and `leave`, once each."""

    def __init__(self, nodes: Nodes, profile: Profile, folder: Folder | None) -> None:
        self._nodes = nodes
        self._profile = profile
        self._predecessor = folder.predecessor if folder else ""
        self._ledger = Ledger()
        self._reporter = Reporter(nodes, profile.sender, self._ledger, folder)
        self.outbox = self._reporter.outbox

    def start(self, runner: Runner, jobs: Mapping[bool, Sequence[Mapping[str, Any]]]) -> None:
        """`jobs` are to be declared, and their keys say whether they overwrite."""
        self._poller = Poller(
            self._nodes, self._profile, runner, self._reporter, self._ledger, self._predecessor
        )
        self._poller.lease_alarm.start("lease")
        self._reporter.slowness_alarm.start("saver")
        self._reporting = spawn("reporter", self._reporter.work)
        self._working = spawn("poller", lambda: self._poller.work(stopping=False))
        for overwrite, group in jobs.items():
            if group:
                spawn("declarer", functools.partial(self._declare, overwrite, group))

    def _declare(self, overwrite: bool, jobs: Sequence[Mapping[str, Any]]) -> None:
        """Halves a call that is refused, since the node stores all of its jobs or none."""
        body = encode({"app": self._profile.app, "overwrite": overwrite, "jobs": jobs})
        if not (refusal := self._send_until_decided(body)):
            return
        if middle := len(jobs) // 2:
            self._declare(overwrite, jobs[:middle])
            self._declare(overwrite, jobs[middle:])
        else:
            log.warning("the node refused the declared job '%s': %s", jobs[0]["name"], refusal)

    def _send_until_decided(self, body: bytes) -> Failure | None:
        """Returns the node's refusal, or None once the jobs are stored or the link has left."""
        for failures in itertools.count():
            try:
                self._nodes.post("declare", body)
                break
            except Failure as failure:
                if failure.status in (400, 413, 422):
                    return failure
                self._nodes.turn_from(failure)
            if self._nodes.closed.wait(backoff(failures)):
                break
        return None

    def drain(self) -> None:
        """Tells the node at once, with a poll that overtakes the parked one."""
        self._poller.enter(Phase.DRAINING)
        self._drained_at = time.monotonic()
        self._stopping = spawn("poller", lambda: self._poller.work(stopping=True))

    def leave(self, patience: float) -> None:
        """Follows the last result. Says goodbye if all is acknowledged in time, or saves it."""
        self.outbox.finish()
        self._reporting.join(patience)
        if not self._reporting.is_alive():
            self._working.join(max(self._drained_at + _CROSSING - time.monotonic(), 0))
            self._poller.enter(Phase.LEAVING)
            self._stopping.join(FAREWELL)
        self._nodes.close()
        self._reporting.join(FAREWELL)  # Nothing can interrupt a thread that is connecting.
        self._poller.lease_alarm.close()
        self._reporter.slowness_alarm.close()
        self._reporter.give_up()
