from __future__ import annotations

import contextlib
import dataclasses
import http.client
import os
import ssl
import time
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any
from urllib.parse import quote, urlencode

from . import _settings as settings
from ._errors import ApiError, Error
from ._http import NO_REPLY, Connection, Unsent, decode, describe_error, detail_of, encode
from ._state import State

_PAGE = 1000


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


def _to_run(stored: Mapping[str, Any]) -> RunRecord:
    names = (field.name for field in dataclasses.fields(RunRecord))
    fields = {name: stored[name] for name in names if stored.get(name) is not None}
    for name in fields.keys() & {"due", "started", "ended"}:
        fields[name] = _to_time(fields[name])
    fields["state"] = State(fields["state"])
    return RunRecord(**fields)


class Client:
    """Triggers jobs and reads their runs, through the REST API. Threads may share one.

    A refusal raises `ApiError`, and a call with no reply `Error`.

    Args:
        server: As for an `Executor`. A call goes to the next node only if it could not connect, so
            that a trigger is never sent twice.
        token: An API token, not an app's. Default: ``$BELFRY_TOKEN``, or the file
            ``$BELFRY_TOKEN_FILE``.
        timeout: Seconds for each call.
    """

    def __init__(
        self,
        server: str | Sequence[str] | None = None,
        *,
        token: str | None = None,
        timeout: float = 30,
        ca_file: str | os.PathLike[str] | None = None,
        ssl_context: ssl.SSLContext | None = None,
    ) -> None:
        self._servers = settings.find_servers(server)
        self._token = settings.find_token(token, "BELFRY_TOKEN")
        self._tls = settings.find_trust(ca_file, ssl_context)
        self._timeout = timeout

    def trigger(
        self,
        job: str,
        *,
        params: str | None = None,
        due: datetime | None = None,
        executor: str | None = None,
    ) -> int:
        """Starts the job APP/NAME at once, and returns the id of the firing.

        `params` replaces the job's, `due` is what the run takes for its due instant, and `executor`
        names the one to run on.
        """
        app, _, name = job.partition("/")
        if not app or not name:
            raise ValueError(f"the job '{job}' is not named as APP/NAME")
        instant = due and due.astimezone().isoformat(timespec="milliseconds")
        given = {"params": params, "due": instant, "executor": executor}
        path = f"/apps/{quote(app, safe='')}/jobs/{quote(name, safe='')}/trigger"
        return int(self._call(path, {k: v for k, v in given.items() if v is not None})["firing"])

    def firing(self, firing_id: int) -> Firing:
        """Reads a firing as it is now."""
        found = self._call(f"/firings/{firing_id:d}")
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
            page = self._call(f"/runs?{urlencode(query)}")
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
            page = self._call(f"/runs/{run_id:d}/log?from={page['next']}")
            if page.get("unavailable"):
                raise Error(f"the log of run {run_id} is unavailable: {page.get('notice')}")
            pieces.append(page["text"])
        return "".join(pieces)

    def kill(self, run_id: int) -> None:
        """Tells a run to stop."""
        self._call(f"/runs/{run_id:d}/kill", {})

    def _call(self, path: str, request: Mapping[str, Any] | None = None) -> dict[str, Any]:
        body = None if request is None else encode(request)
        troubles = []
        for url in self._servers:
            try:
                with contextlib.closing(Connection(url, self._token, self._tls)) as connection:
                    status, text = connection.call("/api/v1" + path, body, self._timeout)
            except Unsent as error:
                troubles.append(f"{url}: {error}")
                continue
            except NO_REPLY as error:
                raise Error(f"{url}: no reply: {describe_error(error)}") from error
            if status // 100 != 2:
                raise ApiError(status, detail_of(text) or http.client.responses.get(status, ""))
            if (reply := decode(text)) is None:
                raise Error(f"{url}: the reply is not a node's")
            return reply
        raise Error("; ".join(troubles))
