from __future__ import annotations

import threading
from collections.abc import Iterable

_MEMORY = 15.0  # seconds that an entry outlasts the node's hearing of it: longer than any offer


class Ledger:
    """The runs that must not start, since they were taken already or refused. It reads no clock."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._open: set[int] = set()  # taken, and the node has not acknowledged a result
        # Each of these is a young generation, and then an old one.
        self._settled: tuple[set[int], set[int]] = set(), set()
        self._refused: tuple[dict[int, int], dict[int, int]] = {}, {}  # the highest offer of each
        self._age_at = float("-inf")

    def take(self, run_id: int) -> bool:
        """False if it was taken already."""
        with self._lock:
            if run_id in self._open or run_id in self._settled[0] or run_id in self._settled[1]:
                return False
            self._open.add(run_id)
            return True

    def release(self, run_id: int) -> None:
        with self._lock:
            self._open.remove(run_id)

    def settle(self, run_ids: Iterable[int]) -> None:
        """Notes that the node has acknowledged their results."""
        with self._lock:
            for run_id in run_ids:
                self._open.discard(run_id)
                self._settled[0].add(run_id)

    def refuse(self, run_id: int, offer: int) -> None:
        with self._lock:
            self._refused[0][run_id] = max(offer, self._highest_refused(run_id))

    def has_refused(self, run_id: int, offer: int) -> bool:
        """Also true if a later offer of the run was refused."""
        with self._lock:
            return offer <= self._highest_refused(run_id)

    def _highest_refused(self, run_id: int) -> int:
        return max(self._refused[0].get(run_id, -1), self._refused[1].get(run_id, -1))

    def age(self, now: float) -> None:
        """Forgets some of what was settled or refused over 15 s ago."""
        with self._lock:
            if now >= self._age_at:
                self._settled = set(), self._settled[0]
                self._refused = {}, self._refused[0]
                self._age_at = now + _MEMORY
