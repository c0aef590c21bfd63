from __future__ import annotations

import codecs
import threading
from typing import Protocol

from ._link.messages import cut, repair

_PIECE = 16 << 10  # characters, which stay below a chunk's limit whatever their size in bytes


class Sink(Protocol):
    """The outbox, or what stands for it in `belfry.testing`."""

    def add_output(self, run_id: int, offset: int, text: bytes) -> bool: ...

    def add_note(self, run_id: int, offset: int, text: bytes) -> bool: ...

    def has_room(self) -> bool: ...

    def set_progress(self, run_id: int, percent: int, message: str) -> None: ...


class Output:
    """Repairs and limits a run's output. What comes after the run's end is discarded."""

    def __init__(self, sink: Sink, run_id: int, limit: int) -> None:
        self._sink = sink
        self._id = run_id
        self._limit = limit
        self._lock = threading.RLock()  # A finalizer may log in the middle of a write.
        self._decoder: codecs.IncrementalDecoder | None = None
        self._size = 0
        self._dropped = 0  # bytes that there was no room for, and that no note has told of
        self._is_cut = self._has_ended = False

    def write(self, text: str | bytes) -> None:
        with self._lock:
            if not isinstance(text, str):
                self._decoder = self._decoder or codecs.getincrementaldecoder("utf-8")("replace")
                text = self._decoder.decode(text)
            for start in range(0, len(text), _PIECE):
                if self._is_cut or self._has_ended:
                    return
                self._emit(repair(text[start : start + _PIECE]).encode())

    def set_progress(self, percent: int, message: str) -> None:
        with self._lock:
            if not self._has_ended:
                self._sink.set_progress(self._id, percent, message)

    def end(self) -> None:
        with self._lock:
            if self._decoder:
                self.write(self._decoder.decode(b"", final=True))
            self._admit_to_dropping()
            self._has_ended = True

    def _emit(self, text: bytes) -> None:
        fitting = cut(text, max(self._limit - self._size, 0))
        # The note is held back with the text, or each dropped piece would leave a note behind.
        may_go_on = not self._dropped or (self._sink.has_room() and self._admit_to_dropping())
        if not may_go_on or (fitting and not self._sink.add_output(self._id, self._size, fitting)):
            self._dropped += len(fitting)
            return
        self._size += len(fitting)
        if len(fitting) < len(text):
            self._note(f"output cut at the limit of {self._limit} bytes")
            self._is_cut = True

    def _admit_to_dropping(self) -> bool:
        if self._dropped and self._note(f"{self._dropped} bytes of output could not be kept"):
            self._dropped = 0
        return not self._dropped

    def _note(self, words: str) -> bool:
        text = f"\n[belfry: {words}]\n".encode()
        if added := self._sink.add_note(self._id, self._size, text):
            self._size += len(text)
        return added
