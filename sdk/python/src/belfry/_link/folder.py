from __future__ import annotations

import contextlib
import os
import shutil
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from .._errors import ConfigError
from .._http import decode, describe_error
from .messages import Sender
from .nodes import log
from .report import Report

_DISK_RESERVE = 96 << 20  # bytes that saved output leaves free for results


class SavedCopy:
    """Some files, which are removed once all the runs or batches in them are acknowledged."""

    def __init__(self, paths: list[Path], holders: int) -> None:
        self.paths = paths
        self._holders = holders

    def release(self) -> None:
        self._holders -= 1
        if not self._holders:
            self.remove()

    def remove(self) -> None:
        for path in self.paths:
            with contextlib.suppress(OSError):  # The next start sends it again, which is harmless.
                path.unlink()


class Folder:
    """Where reports outlast the process. Its layout is that of libbelfry. `with` locks it."""

    def __init__(self, path: Path, sender: Sender) -> None:
        self.predecessor = ""  # the incarnation that last held the lock, and so is dead
        self._path = path.absolute()  # A handler may change the working folder.
        self._reports = self._path / "reports"
        self._sender = sender
        self._last_number = 0

    def __enter__(self) -> Folder:
        try:
            with contextlib.ExitStack() as stack:
                self._path.mkdir(0o700, parents=True, exist_ok=True)
                self._reports.mkdir(0o700, exist_ok=True)
                self._lock = stack.enter_context((self._path / "executor.lock").open("ab"))
                _lock(self._lock.fileno())
                self._succeed()
                stack.pop_all()
        except OSError as error:
            cause = describe_error(error)
            raise ConfigError(f"the data folder '{self._path}' cannot be used: {cause}") from None
        return self

    def __exit__(self, *_: object) -> None:
        self._lock.close()

    def _succeed(self) -> None:
        """Checks the names, since a folder that was copied from a live executor proves nothing."""
        path, names = self._path / "incarnation", f"{self._sender.app}/{self._sender.executor} "
        with contextlib.suppress(FileNotFoundError):
            if (text := path.read_text("utf-8", "replace")).startswith(names):
                last = text.removeprefix(names).strip()
                self.predecessor = last if last.isalnum() else ""
        _write_durably(path, f"{names}{self._sender.incarnation}\n".encode())

    def inherit(self) -> Iterator[tuple[Report, SavedCopy]]:
        """The app's reports that earlier processes left, oldest first."""
        for path in sorted(self._reports.glob("[0-9]" * 12 + ".json")):
            self._last_number = int(path.stem)
            try:
                saved = decode(path.read_bytes()) or {}
                report = Report(
                    Sender(saved["app"], saved["executor"], saved["incarnation"]),
                    saved.get("output", []),
                    saved.get("progress", []),
                    saved.get("results", []),
                )
                for result in report.results:
                    result.setdefault("message", "")
                    result.setdefault("outputs", {})
            except (OSError, AttributeError, KeyError, TypeError):
                log.warning("ignoring %s, which cannot be read as a report", path)
                continue
            if report.sender.app == self._sender.app:
                yield report, SavedCopy([path], 1)

    def save(self, reports: Sequence[Report], holders: int) -> SavedCopy:
        """Writes all of them, or raises OSError. A disk that is nearly full gets only results."""
        copy = SavedCopy([], holders)
        try:
            for report in reports:
                text, disk = report.encode(), shutil.disk_usage(self._path)
                if disk.free < min(disk.total * 3 // 8, _DISK_RESERVE) + len(text):
                    if not report.results:
                        continue
                    text = Report(report.sender, results=report.results).encode()
                self._last_number += 1
                copy.paths.append(self._reports / f"{self._last_number:012}.json")
                _write_durably(copy.paths[-1], text)
        except OSError:
            copy.remove()
            raise
        return copy


def _lock(descriptor: int) -> None:
    if sys.platform == "win32":
        raise OSError("a data folder needs Unix")
    import fcntl

    for _ in range(100):  # A process that was just killed may hold the lock for a moment.
        with contextlib.suppress(BlockingIOError):
            return fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        time.sleep(0.02)
    raise OSError("it is in use by another executor")


def _write_durably(path: Path, text: bytes) -> None:
    new = path.with_name(path.name + ".new")
    try:
        with open(new, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        new.replace(path)
    finally:
        new.unlink(missing_ok=True)
    parent = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(parent)
    finally:
        os.close(parent)
