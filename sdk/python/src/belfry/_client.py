from __future__ import annotations

import dataclasses
import os
import ssl
import time
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any
from urllib.parse import quote, urlencode

from . import _settings as settings
from ._api import Api, Kind
from ._errors import ApiError, Error
from ._state import State

_PAGE = 1000


@dataclasses.dataclass(frozen=True)
class Triggered:
    """The reply to a trigger."""

    firing: int
    existing: bool  #: An earlier trigger with this key made the firing, or an earlier try of this.
    due: datetime | None  #: if the trigger had `at` or `key`


@dataclasses.dataclass(frozen=True)
class RunRecord:
    """What the node has stored of a run."""

    id: int
    job: str
    state: State
    due: datetime
    firing: int = 0
    cause: str = ""
    params: str = ""
    attempt: int = 0
    shard: int = 0
    shard_count: int = 0
    reason: str = ""  #: why, where the node decided the state
    executor: str = ""
    message: str = ""
    started: datetime | None = None
    ended: datetime | None = None
    outputs: Mapping[str, str] = dataclasses.field(default_factory=dict)


@dataclasses.dataclass(frozen=True)
class Firing:
    """One occasion of a job, with every shard and attempt."""

    id: int
    job: str
    state: State
    due: datetime
    runs: Sequence[RunRecord]


def _to_time(text: str) -> datetime:
    return datetime.fromisoformat(text.replace("Z", "+00:00"))  # Python 3.10 knows no "Z".


def _to_text(when: datetime | timedelta | None) -> str | None:
    if isinstance(when, timedelta):  # The node adds it to its own clock.
        return f"+{max(when // timedelta(milliseconds=1), 0)}ms"
    return when.astimezone().isoformat(timespec="milliseconds") if when else None


def _path_of(job: str) -> str:
    app, _, name = job.partition("/")
    if not app or not name:
        raise ValueError(f"the job '{job}' is not named as APP/NAME")
    return f"/apps/{quote(app, safe='')}/jobs/{quote(name, safe='')}"


def _to_run(stored: Mapping[str, Any]) -> RunRecord:
    names = (field.name for field in dataclasses.fields(RunRecord))
    fields = {name: stored[name] for name in names if stored.get(name) is not None}
    for name in fields.keys() & {"due", "started", "ended"}:
        fields[name] = _to_time(fields[name])
    fields["state"] = State(fields["state"])
    return RunRecord(**fields)


class Client:
    """Triggers jobs and reads their runs, through the REST API. Threads may share one.

    A refusal raises `ApiError`, and a call with no reply `Error`. Their `in_doubt` says whether the
    call may have taken effect. A trigger with no key is never sent twice.

    Args:
        server: As for an `Executor`.
        token: An API token, not an app's. Default: ``$BELFRY_TOKEN``, or the file
            ``$BELFRY_TOKEN_FILE``.
        timeout: Seconds for each try.
        repeat_for: Seconds, from its first failure, for which a call with a key is tried again.
    """

    def __init__(
        self,
        server: str | Sequence[str] | None = None,
        *,
        token: str | None = None,
        timeout: float = 30,
        repeat_for: float = 15,
        ca_file: str | os.PathLike[str] | None = None,
        ssl_context: ssl.SSLContext | None = None,
    ) -> None:
        self._api = Api(
            settings.find_servers(server),
            settings.find_token(token, "BELFRY_TOKEN"),
            settings.find_trust(ca_file, ssl_context),
            timeout,
            repeat_for,
        )

    def trigger(
        self,
        job: str,
        *,
        params: str | None = None,
        inputs: Mapping[str, str] | None = None,
        at: datetime | timedelta | None = None,
        key: str | None = None,
        due: datetime | None = None,
        executor: str | None = None,
    ) -> Triggered:
        """Starts the job APP/NAME.

        Args:
            params: In place of the job's.
            inputs: Values for the inputs that the job declares.
            at: The firing waits until then, or for so long.
            key: A trigger with the same key gets the same firing, so the call is tried again after
                a failure. `cancel` takes it too.
            due: What the run takes for its due instant. It starts at once all the same.
            executor: The name of the one to run on.
        """
        given = {
            "params": params,
            "inputs": dict(inputs) if inputs else None,
            "at": _to_text(at),
            "key": key,
            "due": _to_text(due),
            "executor": executor,
        }
        reply = self._api.call(
            Kind.WRITE if key is None else Kind.KEYED,
            _path_of(job) + "/trigger",
            {name: value for name, value in given.items() if value is not None},
        )
        when = _to_time(reply["due"]) if "due" in reply else None
        return Triggered(reply["firing"], reply.get("existing", False), when)

    def cancel(self, job: str, key: str) -> None:
        """Ends the firing that has that key, and frees the key.

        `ApiError` has the status 409 if the firing has started, and 404 if there is none.
        """
        try:
            self._api.call(Kind.KEYED, _path_of(job) + "/cancel", {"key": key})
        except ApiError as error:
            if not (error.status == 404 and error.in_doubt):  # Else an earlier try has done it.
                raise

    def firing(self, firing_id: int) -> Firing:
        """Reads a firing as it is now."""
        found = self._api.call(Kind.READ, f"/firings/{firing_id:d}")
        runs = [_to_run(run) for run in found["runs"]]
        return Firing(
            found["id"], found["job"], State(found["state"]), _to_time(found["due"]), runs
        )

    def wait(self, firing_id: int, *, timeout: float | None = None) -> Firing:
        """Returns the firing once it has ended, retries included, however it ended.

        Raises `TimeoutError` after `timeout` seconds.
        """
        began, pause = time.monotonic(), 0.02
        while not (firing := self.firing(firing_id)).state.ended:
            left = pause if timeout is None else began + timeout - time.monotonic()
            if left <= 0:
                raise TimeoutError(f"firing {firing_id} is still {firing.state} after {timeout} s")
            time.sleep(min(pause, left))
            pause = min(2 * pause, 1)
        return firing

    def runs(
        self, job: str, *, states: Iterable[State | str] = (), limit: int = 100
    ) -> list[RunRecord]:
        """The job's runs, newest first. With `states`, only such runs."""
        query: dict[str, object] = {"job": job}
        if wanted := ",".join(map(str, [states] if isinstance(states, str) else states)):
            query["state"] = wanted
        runs: list[RunRecord] = []
        while len(runs) < limit:
            query["limit"] = min(limit - len(runs), _PAGE)
            page = self._api.call(Kind.READ, f"/runs?{urlencode(query)}")
            runs += map(_to_run, page["items"])
            if not page.get("next"):
                break
            query["cursor"] = page["next"]
        return runs

    def log(self, run_id: int) -> str:
        """A run's output so far."""
        pieces: list[str] = []
        page: dict[str, Any] = {"more": True, "next": 0}
        while page.get("more"):
            page = self._api.call(Kind.READ, f"/runs/{run_id:d}/log?from={page['next']}")
            if page.get("unavailable"):
                raise Error(f"the log of run {run_id} is unavailable: {page.get('notice')}")
            pieces.append(page["text"])
        return "".join(pieces)

    def kill(self, run_id: int) -> None:
        """Tells a run to stop."""
        self._api.call(Kind.WRITE, f"/runs/{run_id:d}/kill", {})
