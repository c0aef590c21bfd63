from __future__ import annotations

import dataclasses
import threading
from collections import OrderedDict

from .folder import SavedCopy
from .messages import Chunk, Progress, Result, Sender
from .report import Report

# A weight is about the bytes that something takes, in memory or as JSON.
ITEM_WEIGHT = 200
_BATCH_WEIGHT = 512 << 10  # below the 1 MB that proxies take by default
_CHUNK_WEIGHT = 64 << 10
_OUTPUT_LIMIT = 32 << 20  # past which output waits, or is dropped
_LITTLE_WEIGHT = 128 << 10
_LITTLE_LIMIT = _OUTPUT_LIMIT + (8 << 20)  # for runs that hold little
_NOTE_LIMIT = _LITTLE_LIMIT + (1 << 20)  # for saying that output was dropped
_TOTAL_LIMIT = 48 << 20

_GATHER_TIME = 0.1  # Output waits so long for company. A result does not wait.


@dataclasses.dataclass
class Lane:
    """What one run has yet to send."""

    id: int
    output: list[tuple[int, bytearray]] = dataclasses.field(default_factory=list)  # with offsets
    progress: Progress | None = None
    result: Result | None = None
    weight: int = 0
    copy: SavedCopy | None = None


@dataclasses.dataclass
class Batch:
    """One report, and what must be let go once it is acknowledged."""

    report: Report
    weight: int = 0
    copies: list[SavedCopy] = dataclasses.field(default_factory=list)
    is_saved: bool = False

    def take_turn(self, lane: Lane) -> None:
        """Moves one piece of output out of the lane, and with the last piece everything else."""
        taken = 0
        if lane.output:
            offset, text = lane.output.pop(0)
            self.report.output.append(Chunk(id=lane.id, offset=offset, text=text.decode()))
            taken += ITEM_WEIGHT + len(text)
        if lane.progress:
            self.report.progress.append(lane.progress)
            taken += _weigh(lane.progress)
            lane.progress = None
        if lane.result and not lane.output:
            self.report.results.append(lane.result)
            taken += _weigh_result(lane.result)
        lane.weight -= taken
        self.weight += taken


def _weigh(item: Progress | Result | None) -> int:
    return ITEM_WEIGHT + len(item["message"].encode()) if item else 0


def _weigh_result(result: Result) -> int:
    return _weigh(result) + sum(len(f"{k}{v}".encode()) for k, v in result["outputs"].items())


def reports_of(sender: Sender, lanes: list[Lane]) -> list[Report]:
    """What the lanes hold, as reports of the usual size. The lanes stay as they are."""
    batches = [Batch(Report(sender))]
    for lane in lanes:
        rest = dataclasses.replace(lane, output=list(lane.output))
        while rest.weight:
            if batches[-1].weight >= _BATCH_WEIGHT:
                batches.append(Batch(Report(sender)))
            batches[-1].take_turn(rest)
    return [batch.report for batch in batches]


class Outbox:
    """Holds output, progress and results until a node has acknowledged them, in bounded memory.

    Each run's stay in order, runs take turns, and those that have ended go first.
    """

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._filled = threading.Condition(self._lock)
        self._room = threading.Condition(self._lock)
        self._going: OrderedDict[int, Lane] = OrderedDict()
        self._ended: OrderedDict[int, Lane] = OrderedDict()
        self._weight = 0  # of the lanes, and of the batches that are not released
        self._is_away = False
        self.is_finished = False

    def add_output(self, run_id: int, offset: int, text: bytes) -> bool:
        """Waits for room, unless the node is away. False if there was none."""
        with self._lock:
            while not self._has_room_for(run_id):
                if self._is_away:
                    return False
                self._room.wait()
            self._append(run_id, offset, text)
            return True

    def add_note(self, run_id: int, offset: int, text: bytes) -> bool:
        """Adds a few words about output that is missing. They have room of their own."""
        with self._lock:
            if fits := self._weight < _NOTE_LIMIT:
                self._append(run_id, offset, text)
            return fits

    def set_progress(self, run_id: int, percent: int, message: str) -> None:
        """Replaces the run's earlier progress, if that is still here."""
        with self._lock:
            if run_id in self._going or self._has_room_for(run_id):
                lane, progress = (
                    self._lane(run_id),
                    Progress(id=run_id, percent=percent, message=message),
                )
                self._add_weight(lane, _weigh(progress) - _weigh(lane.progress))
                lane.progress = progress

    def add_result(self, result: Result) -> None:
        """Always has room. It is the last thing to be added for its run."""
        with self._lock:
            lane = self._going.pop(result["id"], None) or Lane(result["id"])
            lane.result = result
            self._add_weight(lane, _weigh_result(result))
            self._ended[lane.id] = lane
            self._filled.notify()

    def _has_room_for(self, run_id: int) -> bool:
        lane = self._going.get(run_id)
        holds_much = lane and lane.weight >= _LITTLE_WEIGHT
        return self._weight < (_OUTPUT_LIMIT if holds_much else _LITTLE_LIMIT)

    def _lane(self, run_id: int) -> Lane:
        if run_id not in self._going:
            self._going[run_id] = Lane(run_id)
            self._filled.notify()
        return self._going[run_id]

    def _add_weight(self, lane: Lane, weight: int) -> None:
        lane.weight += weight
        self._weight += weight

    def _append(self, run_id: int, offset: int, text: bytes) -> None:
        lane = self._lane(run_id)
        if not lane.output or len(lane.output[-1][1]) + len(text) > _CHUNK_WEIGHT:
            lane.output.append((offset, bytearray()))
            self._add_weight(lane, ITEM_WEIGHT)
            self._filled.notify()
        lane.output[-1][1].extend(text)
        self._add_weight(lane, len(text))

    def has_room(self) -> bool:
        """Whether even a run that holds much may add output."""
        return self._weight < _OUTPUT_LIMIT

    def is_full(self) -> bool:
        return self._weight >= _TOTAL_LIMIT

    def is_empty(self) -> bool:
        with self._lock:
            return not self._going and not self._ended

    def set_away(self, is_away: bool) -> None:
        with self._lock:
            self._is_away = is_away
            self._room.notify_all()

    def finish(self) -> None:
        """Nothing more will be added."""
        with self._lock:
            self.is_finished = True
            self._filled.notify()

    def wait(self, timeout: float | None) -> bool:
        """Waits until a batch is worth taking. False after the timeout, or once it is finished."""
        with self._lock:
            self._filled.wait_for(lambda: not self.is_empty() or self.is_finished, timeout)
            if self.is_empty():
                return False
            self._filled.wait_for(
                lambda: self._ended or self._weight >= _BATCH_WEIGHT, _GATHER_TIME
            )
            return True

    def take(self, sender: Sender) -> Batch:
        """Fills a batch. Its weight counts against the limits until it is released."""
        batch = Batch(Report(sender))
        with self._lock:
            while batch.weight < _BATCH_WEIGHT and (turns := self._ended or self._going):
                _, lane = turns.popitem(last=False)
                batch.take_turn(lane)
                if lane.weight:
                    turns[lane.id] = lane
                elif lane.copy:
                    batch.copies.append(lane.copy)
        return batch

    def release(self, weight: int) -> None:
        with self._lock:
            self._weight -= weight
            self._room.notify_all()

    def unsaved(self) -> list[Lane]:
        """The ended runs that have no copy on disk. Only `take` changes such lanes."""
        with self._lock:
            return [lane for lane in self._ended.values() if not lane.copy]
