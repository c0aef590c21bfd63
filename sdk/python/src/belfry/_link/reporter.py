from __future__ import annotations

import contextlib
import threading
import time
from collections import deque

from .._http import describe_error
from .._threads import NEVER, Alarm
from .delivery import Abandoned, Delivery
from .folder import Folder
from .ledger import Ledger
from .messages import Result, Sender
from .nodes import Nodes, log
from .outbox import ITEM_WEIGHT, Batch, Outbox, reports_of
from .report import Report

_SAVE_AFTER = 0.25
_AWAY_AFTER = 3.0
_RETRY_ASIDE = 1.0


class Reporter:
    """Sends what the outbox holds, one report at a time, and saves what has to wait."""

    def __init__(self, nodes: Nodes, sender: Sender, ledger: Ledger, folder: Folder | None) -> None:
        self.outbox = Outbox()
        self.is_stalled = False
        self.slowness_alarm = Alarm(self._check_slowness)
        self._nodes = nodes
        self._sender = sender
        self._folder = folder
        self._delivery = Delivery(nodes, ledger, self._note_stall)
        self._lock = threading.RLock()  # held while batches are made, saved or released
        self._current: Batch | None = None
        self._began_at = 0.0  # the current batch
        self._heard_at = 0.0  # the same, or when a part of it last got an answer
        self._cannot_save = False
        # Batches that are inherited, or whose results were refused even by themselves.
        self._aside = deque(
            Batch(report, copies=[copy], is_saved=True)
            for report, copy in (folder.inherit() if folder else ())
        )
        self._aside_at = float("-inf")  # when the next of them may go
        self._is_asides_turn = True
        self.inherited = len(self._aside)  # batches that are not acknowledged

    def work(self) -> None:
        """Returns once the outbox is finished and all is acknowledged, or the nodes are closed."""
        with contextlib.suppress(Abandoned):
            while batch := self._next_batch():
                self._end_batch(batch, self._delivery.deliver(batch.report))

    def give_up(self) -> None:
        """Saves what was not delivered."""
        with self._lock:
            if self._current or self._aside or not self.outbox.is_empty():
                fate = (
                    "the next start will send them" if self._save() else "their runs will be lost"
                )
                log.warning("some results were not delivered; %s", fate)

    def _next_batch(self) -> Batch | None:
        while True:
            pause = max(self._aside_at - time.monotonic(), 0) if self._aside else None
            if pause == 0 and (self._is_asides_turn or self.outbox.is_empty()):
                return self._begin_batch(from_aside=True)
            if self.outbox.wait(pause):
                return self._begin_batch(from_aside=False)
            if self.outbox.is_finished and (pause is None or self._nodes.closed.wait(pause)):
                return None

    def _begin_batch(self, *, from_aside: bool) -> Batch:
        with self._lock:
            self._is_asides_turn = not from_aside
            self._current = self._aside.popleft() if from_aside else self.outbox.take(self._sender)
            self._began_at = self._heard_at = time.monotonic()
            self.slowness_alarm.set(self._began_at + _SAVE_AFTER)
            return self._current

    def _end_batch(self, batch: Batch, stubborn: list[Result]) -> None:
        """Puts a batch with stubborn results aside, so that it holds up no other."""
        with self._lock:
            kept = min(batch.weight, len(stubborn) * ITEM_WEIGHT)
            self.outbox.release(batch.weight - kept)
            if stubborn:
                batch.report, batch.weight = Report(batch.report.sender, results=stubborn), kept
                self._save()
                self._aside.append(batch)
                self._aside_at = time.monotonic() + _RETRY_ASIDE
            else:
                for copy in batch.copies:
                    copy.release()
                self.inherited -= batch.report.sender != self._sender
            self._current = None

    def _note_stall(self, is_stalled: bool) -> None:
        with self._lock:
            self._heard_at = time.monotonic()
            if is_stalled != self.is_stalled:
                self.is_stalled = is_stalled
                self.outbox.set_away(is_stalled)

    def _check_slowness(self) -> float:
        """While a batch is slow, saves results, and in the end lets output be dropped."""
        with self._lock:
            if not self._current:
                return NEVER
            if time.monotonic() < (save_at := self._began_at + _SAVE_AFTER):
                return save_at
            if time.monotonic() - self._heard_at >= _AWAY_AFTER:
                self._note_stall(True)
            self._save()
            return time.monotonic() + _SAVE_AFTER

    def _save(self) -> bool:
        """Gives the current batch and every ended run a copy on disk. Returns whether they have."""
        if not self._folder:
            return False
        try:
            if self._current and not self._current.is_saved:
                self._current.copies.append(self._folder.save([self._current.report], 1))
                self._current.is_saved = True
            if lanes := self.outbox.unsaved():
                copy = self._folder.save(reports_of(self._sender, lanes), len(lanes))
                for lane in lanes:
                    lane.copy = copy
        except OSError as error:
            if not self._cannot_save:
                log.warning("results are held only in memory: %s", describe_error(error))
            self._cannot_save = True
        else:
            self._cannot_save = False
        return not self._cannot_save
