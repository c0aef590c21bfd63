"""Calls of the REST API, and when one is sent again: "Triggering jobs" in docs/sdk.md."""

from __future__ import annotations

import contextlib
import enum
import http.client
import itertools
import ssl
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ._errors import ApiError, Error
from ._http import NO_REPLY, Connection, Unsent, decode, describe_error, detail_of, encode
from ._link.nodes import NOT_A_NODES, backoff


class Kind(enum.Enum):
    READ = enum.auto()  # Each node is tried once.
    WRITE = enum.auto()  # It goes on to the next node only if it provably never left.
    KEYED = enum.auto()  # The nodes are tried in turn, for a while.


class Api:
    def __init__(
        self,
        servers: Sequence[str],
        token: str,
        tls: ssl.SSLContext | None,
        timeout: float,
        repeat_for: float,
    ) -> None:
        self._servers, self._token, self._tls = servers, token, tls
        self._timeout, self._repeat_for = timeout, repeat_for
        self._current = 0  # A node is kept until it fails.

    def call(
        self, kind: Kind, path: str, request: Mapping[str, Any] | None = None
    ) -> dict[str, Any]:
        body = None if request is None else encode(request)
        in_doubt = False
        for node in self._turns(self._repeat_for if kind is Kind.KEYED else 0):
            try:
                return self._try(self._servers[node], path, body)
            except Error as error:
                failure = error
            is_refused = isinstance(failure, ApiError) and failure.status < 500
            failure.in_doubt = in_doubt = in_doubt or (failure.in_doubt and kind is not Kind.READ)
            self._current = node if is_refused else (node + 1) % len(self._servers)
            if is_refused or (in_doubt and kind is Kind.WRITE):
                break
        raise failure

    def _turns(self, repeat_for: float) -> Iterator[int]:
        """Each node once, and then further rounds until that long after the first failure."""
        first, count = self._current, len(self._servers)
        yield first
        deadline = time.monotonic() + repeat_for
        for turn in itertools.count(1):
            if turn >= count and (left := deadline - time.monotonic()) <= 0:
                return
            if turn % count == 0:
                time.sleep(min(backoff(turn // count - 1), left))
            yield (first + turn) % count

    def _try(self, url: str, path: str, body: bytes | None) -> dict[str, Any]:
        try:
            with contextlib.closing(Connection(url, self._token, self._tls)) as connection:
                status, text = connection.call("/api/v1" + path, body, self._timeout)
        except Unsent as error:
            raise Error(f"{url}: {error}") from None
        except NO_REPLY as error:
            raise _doubted(Error(f"{url}: no reply: {describe_error(error)}")) from None
        if status // 100 != 2:
            refusal = ApiError(status, detail_of(text) or http.client.responses.get(status, ""))
            raise _doubted(refusal) if status >= 500 else refusal
        if (reply := decode(text)) is None:
            raise _doubted(Error(f"{url}: {NOT_A_NODES}"))
        return reply


def _doubted(error: Error) -> Error:
    error.in_doubt = True
    return error
