"""Checks settings, and finds their defaults in the environment."""

from __future__ import annotations

import os
import ssl
from collections.abc import Mapping, Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ._errors import ConfigError
from ._http import describe_error, encode
from ._link.messages import MAX_LABELS, MAX_NAME, repair


def check_name(what: str, name: str) -> str:
    if not isinstance(name, str) or repair(name) != name or not 0 < len(name.encode()) <= MAX_NAME:
        raise ConfigError(f"{what} must be text of 1 to {MAX_NAME} bytes, not {name!r}")
    return name


def check_range(what: str, value: float, low: int, high: int, *, whole: bool = True) -> None:
    if type(value) not in ((int,) if whole else (int, float)) or not low <= value <= high:
        kind = "a whole number" if whole else "a number"
        raise ConfigError(f"{what} must be {kind} from {low:,} to {high:,}, not {value!r}")


def check_labels(labels: Mapping[str, str]) -> dict[str, str]:
    if len(labels) > MAX_LABELS:
        raise ConfigError(f"an executor has at most {MAX_LABELS} labels")
    for key, value in labels.items():
        check_name("a label's key", key)
        if not isinstance(value, str) or repair(value) != value:
            raise ConfigError(f"the value of label '{key}' must be text, not {value!r}")
    return dict(labels)


def find_servers(given: str | Sequence[str] | None) -> list[str]:
    given = given or os.environ.get("BELFRY_SERVER") or "http://127.0.0.1:8080"
    listed = given.split(",") if isinstance(given, str) else given
    if not (servers := [_check_url(url.strip()) for url in listed if url.strip()]):
        raise ConfigError("the list of servers is empty")
    return servers


def _check_url(url: str) -> str:
    if "@" in url:
        raise ConfigError("the server must not hold a user or password")
    try:
        parts = urlsplit(url)
        host = (parts.hostname or "").encode("idna")
        is_plain = url.isprintable() and " " not in url and parts.path.isascii()
        if parts.scheme in ("http", "https") and host and parts.port != 0 and is_plain:
            return url.rstrip("/")
    except ValueError:
        pass
    raise ConfigError(f"the server '{url}' is not a URL such as http://host:8080")


def find_token(given: str | None, variable: str) -> str:
    """Falls back on the variable, and then on the file that VARIABLE_FILE names."""
    token = given or os.environ.get(variable, "")
    if not token and (path := os.environ.get(f"{variable}_FILE")):
        try:
            token = Path(path).read_text("utf-8-sig", "replace")
        except OSError as error:
            raise ConfigError(f"{variable}_FILE: {path}: {describe_error(error)}") from None
    token = token.strip()
    if not (token.isascii() and token.isprintable()):
        raise ConfigError("the token must be one line of ASCII")
    return token


def find_trust(
    ca_file: str | os.PathLike[str] | None, context: ssl.SSLContext | None
) -> ssl.SSLContext | None:
    if ca_file is None:
        return context
    if context is not None:
        raise ConfigError("give ca_file or ssl_context, not both")
    try:
        return ssl.create_default_context(cafile=os.fspath(ca_file))
    except OSError as error:
        raise ConfigError(f"the CA file '{ca_file}': {describe_error(error)}") from None


def to_job(name: str, handler: str, fields: Mapping[str, Any]) -> dict[str, Any]:
    """A job as in a job file."""
    job = {"name": check_name("a job's name", name), "handler": handler}
    for field, value in fields.items():
        if isinstance(value, timedelta):
            value = f"{round(value / timedelta(milliseconds=1))}ms"
        elif field == "shards" and isinstance(value, int):
            value = {"count": value}
        try:
            encode({field: value})
        except (TypeError, ValueError) as error:
            raise ConfigError(f"job '{name}': {field}: {error}") from None
        job[field] = value
    return job
