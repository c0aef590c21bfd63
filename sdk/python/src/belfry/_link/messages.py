"""The link's messages and limits."""

from __future__ import annotations

import dataclasses
import enum
import re
import time
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypedDict

from .._state import State

MAX_LIST = 10_000  # entries
MAX_NAME = 255  # bytes
MAX_LABELS = 64
MAX_CAPACITY = 1_000_000
MAX_MESSAGE = 16 << 10  # bytes of a result's or a progress's message
MAX_OUTPUTS = 64
MAX_OUTPUT_NAME = 64
MAX_OUTPUTS_SIZE = 256 << 10  # bytes of the names and values of one run's outputs
DEFAULT_OUTPUT_LIMIT = 10 << 20
ABILITIES = ("inputs", "body", "outputs")

_UNFIT = re.compile("[\0\ud800-\udfff]")


class Sender(NamedTuple):
    """Names an executor's process in its polls and reports."""

    app: str
    executor: str
    incarnation: str


class Profile(NamedTuple):
    """What every poll says about the executor."""

    app: str
    executor: str
    incarnation: str
    capacity: int
    labels: Mapping[str, str]
    cpu: float
    memory: int
    handlers: Sequence[str]
    types: Sequence[str]

    @property
    def sender(self) -> Sender:
        return Sender(self.app, self.executor, self.incarnation)


class Tether(enum.Enum):
    """What an executor must stay in touch with for a run to go on, by its `when_cut_off`."""

    ANY_NODE = ""
    STORE = "stop"
    NONE = "continue"

    @classmethod
    def _missing_(cls, value: object) -> Tether:
        return cls.STORE  # A rule of a later release is taken for the strictest.


@dataclasses.dataclass(repr=False)  # Its texts may hold secrets.
class Offer:
    """A run that a node wants started."""

    id: int
    offer: int = 0
    job: str = ""
    firing: int = 0
    due_ms: int = 0
    attempt: int = 1
    shard: int = 0
    shard_count: int = 1
    shard_param: str = ""
    params: str = ""
    timeout_ms: int = 0
    needs: Mapping[str, str] = dataclasses.field(default_factory=dict)
    inputs: Mapping[str, str] = dataclasses.field(default_factory=dict)
    body: str = ""
    handler: str = ""
    properties: Mapping[str, str] = dataclasses.field(default_factory=dict)
    output_limit: int = DEFAULT_OUTPUT_LIMIT
    cpu: float = 0
    memory: int = 0
    tether: Tether = Tether.ANY_NODE

    @classmethod
    def parse(cls, run: Mapping[str, Any]) -> Offer:
        task = run.get("task", {})
        given = {**run, **task, **task.get("resources", {})}
        known = {key: value for key, value in given.items() if key in _OFFER_KEYS}
        return cls(**known, tether=Tether(run.get("when_cut_off", "")))


_OFFER_KEYS = {field.name for field in dataclasses.fields(Offer)} - {"tether"}


class Cancel(NamedTuple):
    """Why a run is to stop, and the state that it then ends in."""

    state: State
    reason: str


TIMED_OUT = Cancel(State.TIMED_OUT, "timed out")
_CANCELS = {
    "timed-out": TIMED_OUT,
    "replaced": Cancel(State.KILLED, "replaced by a later firing"),
    "lost": Cancel(State.LOST, "the node gave the run up"),
}


def cancel_for(why: str) -> Cancel:
    return _CANCELS.get(why, Cancel(State.KILLED, "killed"))


class News(NamedTuple):
    """The reply to a poll. Its times are in seconds."""

    lease: float
    unshared: float
    offers: list[Offer]
    cancels: list[tuple[int, Cancel]]
    reshards: list[int]

    @classmethod
    def parse(cls, reply: Mapping[str, Any]) -> News:
        return cls(
            reply["lease_ms"] / 1000,
            reply.get("unshared_ms", 0) / 1000,
            [Offer.parse(run) for run in reply.get("runs", ())],
            [(one["id"], cancel_for(one.get("why"))) for one in reply.get("cancels", ())],
            list(reply.get("reshards", ())),
        )


class Ack(TypedDict):
    id: int
    offer: int


class Chunk(TypedDict):
    id: int
    offset: int
    text: str


class Progress(TypedDict):
    id: int
    percent: int
    message: str


class Result(TypedDict):
    id: int
    state: str
    message: str
    started_ms: int  # 0 if its handler was never called
    ended_ms: int
    outputs: Mapping[str, str]


def now_ms() -> int:
    return time.time_ns() // 1_000_000


def result_of(run_id: int, state: State, message: str, started_ms: int = 0) -> Result:
    return {
        "id": run_id,
        "state": state.value,
        "message": message,
        "started_ms": started_ms,
        "ended_ms": max(now_ms(), started_ms),
        "outputs": {},
    }


def repair(text: str) -> str:
    """Makes text fit for the link, which takes UTF-8 without NUL."""
    return _UNFIT.sub("\ufffd", text)


def cut(text: bytes, size: int) -> bytes:
    """As many whole characters of UTF-8 as fit in that many bytes."""
    while 0 < size < len(text) and text[size] & 0xC0 == 0x80:
        size -= 1
    return text[:size]


def fit_message(text: str) -> str:
    return cut(repair(text[:MAX_MESSAGE]).encode(), MAX_MESSAGE).decode()
