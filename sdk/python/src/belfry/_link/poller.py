from __future__ import annotations

import enum
import threading
import time
from typing import Any, NamedTuple, Protocol

from .._http import encode
from .._state import State
from .._threads import NEVER, Alarm
from .._version import __version__
from .lease import Lease
from .ledger import Ledger
from .messages import ABILITIES, MAX_LIST, Ack, Cancel, News, Offer, Profile, Tether, result_of
from .nodes import CALL_TIMEOUT, NOT_A_NODES, Failure, Nodes, backoff, log
from .reporter import Reporter

_LONGEST_WAIT = 5.0
_SHORT_WAIT = 0.15
_NO_NEWS_PAUSE = 0.025  # keeps a node that repeats itself from spinning us
_TURNS_AWAY_FROM = 4.0  # A node that is cut off for longer refuses every other poll.
_MAX_CONTINUING = 1024
_FROM_NODE = "the executor was cut off from the node"
_FROM_STORE = "the executor's node was cut off from the store"


class Runner(Protocol):
    """Performs runs, and adds one result to the outbox for each. No method may block."""

    def start(self, offer: Offer) -> bool:
        """False if there is no room for the run."""

    def cancel(self, run_id: int, why: Cancel) -> None: ...

    def cancel_all(self, why: Cancel, tether: Tether) -> int:
        """Returns how many runs with that tether were not cancelled already."""

    def reshard(self, run_id: int) -> None: ...

    def continuing(self) -> list[int]:
        """The untethered runs that are not cancelled."""


class Phase(enum.Enum):
    WORKING = enum.auto()
    DRAINING = enum.auto()
    LEAVING = enum.auto()


class _Poll(NamedTuple):
    message: dict[str, Any]
    phase: Phase
    sent: float
    timeout: float
    says_all: bool  # No acknowledgement was left for a later poll.


class Poller:
    """Keeps a poll open, hands its news to the runner, and keeps the lease."""

    def __init__(
        self,
        nodes: Nodes,
        profile: Profile,
        runner: Runner,
        reporter: Reporter,
        ledger: Ledger,
        predecessor: str,
    ) -> None:
        self._nodes = nodes
        self._profile = profile
        self._runner = runner
        self._reporter = reporter
        self._ledger = ledger
        self._predecessor = predecessor  # until the node has heard that it is dead
        self._lock = threading.RLock()
        self._phase = Phase.WORKING
        self._lease = Lease()
        self._sequence = self._failures = 0
        self._asked_at = float("-inf")  # about the untethered runs
        self._is_quiet = False  # The node knows of the stop, and has brought no offer since.
        # The acknowledgements that no answered poll has carried.
        self._acks: dict[str, list[Any]] = {"accepted": [], "refused": [], "cancelled": []}
        self._ack_limit = MAX_LIST  # of each kind, in one poll
        self.lease_alarm = Alarm(self._enforce_lease)

    def enter(self, phase: Phase) -> None:
        with self._lock:
            self._phase = phase

    def work(self, *, stopping: bool) -> None:
        """Polls until the executor has left. If it began before the stop, it ends with the stop."""
        while poll := self._prepare(stopping):
            try:
                node, news = self._send(poll)
            except Failure as failure:
                pause = self._take_failure(poll, failure)
            else:
                pause = self._take_reply(poll, node, news)
            if pause is None or self._nodes.closed.wait(pause):
                return

    def _prepare(self, stopping: bool) -> _Poll | None:
        with self._lock:
            if stopping == (self._phase is Phase.WORKING):
                return None
            self._sequence += 1
            now, lease = time.monotonic(), self._lease.length
            says_all = all(len(acks) <= self._ack_limit for acks in self._acks.values())
            may_leave = self._is_quiet and says_all and not self._acks["refused"]
            leaving = self._phase is Phase.LEAVING and may_leave
            # After a failure the lease is running out, so the answer is wanted at once.
            wait = 0 if self._failures or leaving or not says_all else self._choose_wait(now)
            message = {
                **self._profile._asdict(),
                **{kind: acks[: self._ack_limit] for kind, acks in self._acks.items()},
                "version": __version__,
                "heeds_cut_off": True,
                "abilities": ABILITIES,
                "sequence": self._sequence,
                "draining": self._is_draining(),
                "leaving": leaving,
                "wait_ms": int(wait * 1000),
            }
            if self._predecessor and not self._reporter.inherited:
                message["replaces"] = self._predecessor
            if now - self._asked_at >= lease / 2:
                limit = min(self._ack_limit, _MAX_CONTINUING)
                message["continuing"] = self._runner.continuing()[:limit]
            timeout = wait + min(lease / 4, CALL_TIMEOUT / 2) if lease else CALL_TIMEOUT
            return _Poll(message, self._phase, now, timeout, says_all)

    def _is_draining(self) -> bool:
        return self._phase is not Phase.WORKING or self._reporter.outbox.is_full()

    def _choose_wait(self, now: float) -> float:
        is_pressed = (
            self._phase is not Phase.WORKING
            or self._reporter.inherited
            or 0 < self._lease.store_until - now < self._lease.length / 3
        )
        return min(self._lease.length / 10, _SHORT_WAIT if is_pressed else _LONGEST_WAIT)

    def _send(self, poll: _Poll) -> tuple[int, News]:
        message = {key: value for key, value in poll.message.items() if value}
        node, reply = self._nodes.post("poll", encode(message), poll.timeout)
        try:
            return node, News.parse(reply)
        except (AttributeError, KeyError, TypeError):
            raise Failure(node, 200, NOT_A_NODES) from None

    def _is_overtaken(self, poll: _Poll) -> bool:
        return poll.phase is Phase.WORKING and self._phase is not Phase.WORKING

    def _take_failure(self, poll: _Poll, failure: Failure) -> float | None:
        """Returns the pause before the next poll, or None if there is to be none."""
        with self._lock:
            if self._is_overtaken(poll):
                return None
            longest = max(len(poll.message.get(kind, ())) for kind in [*self._acks, "continuing"])
            if failure.status == 413 and longest >= 2:
                self._ack_limit = longest // 2
                return 0
            if self._phase is Phase.LEAVING:
                return None
            self._nodes.in_touch = False
            pause = min(backoff(self._failures), self._lease.length / 10 or NEVER)
            self._failures += 1
        self._nodes.turn_from(failure)
        return pause

    def _take_reply(self, poll: _Poll, node: int, news: News) -> float | None:
        """Returns the same as _take_failure."""
        with self._lock:
            if poll.message["leaving"] or self._nodes.closed.is_set():
                return None
            if self._is_overtaken(poll):
                self._take_news(news)  # Its offers must still be refused.
                return None
            is_first = not self._lease.length
            self._note_heard(poll)
            self._enforce_lease()  # A renewal that comes after a lapse must not save the runs.
            self._lease.renew(poll.sent, news)
            self.lease_alarm.set(self._enforce_lease())
            started = self._take_news(news)
            self._is_quiet = poll.phase is not Phase.WORKING
            if poll.says_all:
                self._ledger.age(time.monotonic())
        if is_first:
            app, name, _ = self._profile.sender
            log.info("linked to %s as '%s' of app '%s'", self._nodes.urls[node], name, app)
        if not self._reporter.is_stalled and news.unshared < _TURNS_AWAY_FROM:
            self._nodes.note_recovery(node)
        if started or not poll.says_all:
            return 0
        return max(poll.sent + _NO_NEWS_PAUSE - time.monotonic(), 0)

    def _note_heard(self, poll: _Poll) -> None:
        self._failures = 0
        self._nodes.in_touch = True
        for kind, acks in self._acks.items():
            del acks[: len(poll.message[kind])]
        for ack in poll.message["refused"]:
            self._ledger.refuse(ack["id"], ack["offer"])  # It is remembered from now.
        if "replaces" in poll.message:
            self._predecessor = ""
        if "continuing" in poll.message:
            self._asked_at = poll.sent

    def _take_news(self, news: News) -> bool:
        """Returns whether a run started."""
        for run_id, why in news.cancels:
            self._acks["cancelled"].append(run_id)
            if self._ledger.take(run_id):
                self._reporter.outbox.add_result(result_of(run_id, *why))
            else:
                self._runner.cancel(run_id, why)
        willing = not self._is_draining()
        started = [self._take_offer(offer, willing) for offer in news.offers]
        for run_id in news.reshards:
            self._runner.reshard(run_id)
        return any(started)

    def _take_offer(self, offer: Offer, willing: bool) -> bool:
        ack = Ack(id=offer.id, offer=offer.offer)
        is_new = self._ledger.take(offer.id)  # first, since the run may end and be settled at once
        if not is_new or (willing and self._may_start(offer) and self._runner.start(offer)):
            self._acks["accepted"].append(ack)
            return is_new
        self._ledger.release(offer.id)
        self._ledger.refuse(offer.id, offer.offer)
        self._acks["refused"].append(ack)
        return False

    def _may_start(self, offer: Offer) -> bool:
        is_in_time = self._lease.admits(offer.tether, time.monotonic())
        return is_in_time and not self._ledger.has_refused(offer.id, offer.offer)

    def _enforce_lease(self) -> float:
        """Cancels the runs whose time is up. Returns when that of others will be."""
        with self._lock:
            now, lease = time.monotonic(), self._lease
            if now < lease.store_until:
                return lease.store_until
            self._cut_off(Tether.STORE, _FROM_STORE if lease.is_node_cut_off else _FROM_NODE)
            if now < lease.until:
                return lease.until
            self._cut_off(Tether.ANY_NODE, _FROM_NODE)
            return NEVER

    def _cut_off(self, tether: Tether, reason: str) -> None:
        if count := self._runner.cancel_all(Cancel(State.LOST, reason), tether):
            log.warning("%s for too long; runs to cancel: %d", reason, count)
