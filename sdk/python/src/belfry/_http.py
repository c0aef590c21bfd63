"""What the link and the client share of HTTP."""

from __future__ import annotations

import contextlib
import http.client
import json
import socket
import ssl
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

MAX_BODY = 16 << 20
NO_REPLY = (OSError, http.client.HTTPException)


class Unsent(OSError):
    """No connection was made, so the request provably never left."""


class Connection:
    """A connection to one node, which is kept between calls. It follows no redirect."""

    def __init__(self, url: str, token: str, tls: ssl.SSLContext | None) -> None:
        parts = urlsplit(url)
        self._prefix = parts.path
        self._headers = {"Content-Type": "application/json"}
        if token:
            self._headers["Authorization"] = f"Bearer {token}"
        self._http = (
            http.client.HTTPSConnection(parts.netloc, context=tls)
            if parts.scheme == "https"
            else http.client.HTTPConnection(parts.netloc)
        )

    @property
    def is_open(self) -> bool:
        return self._http.sock is not None

    def call(self, path: str, body: bytes | None, timeout: float) -> tuple[int, bytes]:
        """A GET if there is no body, and otherwise a POST. Raises one of NO_REPLY."""
        try:
            self._connect(timeout)
            # A proxy may refuse a body before it has all been sent. Its reply is there to read.
            with contextlib.suppress(BrokenPipeError, ConnectionResetError):
                method = "GET" if body is None else "POST"
                self._http.request(method, self._prefix + path, body, self._headers)
            with self._http.getresponse() as response:
                text = response.read(min(response.length or MAX_BODY, MAX_BODY))
                if response.status != 200 or not response.isclosed():
                    self.close()
                return response.status, text
        except NO_REPLY:
            self.close()
            raise

    def _connect(self, timeout: float) -> None:
        if not self.is_open:
            self._http.timeout = timeout
            try:
                self._http.connect()
            except OSError as error:
                raise Unsent(describe_error(error)) from error
        self._http.sock.settimeout(timeout)

    def interrupt(self) -> None:
        """Makes a call fail that another thread is in."""
        if sock := self._http.sock:
            with contextlib.suppress(OSError):
                socket.socket.shutdown(sock, socket.SHUT_RDWR)  # beneath TLS, which is in use

    def close(self) -> None:
        self._http.close()


def describe_error(error: BaseException) -> str:
    return getattr(error, "strerror", None) or str(error) or type(error).__name__


def encode(message: Mapping[str, Any]) -> bytes:
    return json.dumps(message, ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode()


def decode(body: bytes) -> dict[str, Any] | None:
    """None unless the body is a JSON object, as every reply of a node is."""
    with contextlib.suppress(ValueError, RecursionError):
        if isinstance(message := json.loads(body), dict):
            return message
    return None


def detail_of(body: bytes) -> str:
    """What a node's refusal says. Empty if the body is not from a node."""
    return str((decode(body) or {}).get("detail", ""))
