"""Gets a report past whatever refuses it: "A message that is refused" in docs/link.md."""

from __future__ import annotations

import time
from collections.abc import Callable

from .ledger import Ledger
from .messages import Result
from .nodes import Failure, Nodes, backoff, log
from .report import Report, is_bare, shortened

_LEAST_LIMIT = 2 << 10
_LEAST_GUESS = 16 << 10  # when nothing has said that size is the cause
_LIMIT_LASTS = 60.0
_WARNING_GAP = 60.0
_MAY_BLAME_TEXT = {400, 403, 406, 422}  # 403 comes from a firewall that dislikes some output.
_SAYS_NOTHING_OF_SIZE = {401, 429, 503}


class Abandoned(Exception):
    """The executor stopped before the report had been delivered."""


class Delivery:
    def __init__(self, nodes: Nodes, ledger: Ledger, note_stall: Callable[[bool], None]) -> None:
        self._nodes = nodes
        self._ledger = ledger
        self._note_stall = note_stall
        self._failures = 0  # in a row
        self._size_limit = 0  # of a report, as refusals have shown it
        self._limit_until = self._silent_until = float("-inf")

    def deliver(self, whole: Report) -> list[Result]:
        """Sends it, in parts if it must. Returns the results that are refused even when bare."""
        stubborn, parts = [], [whole]  # The last part goes first.
        while parts:
            part = parts.pop()
            body = part.encode()
            is_too_large = len(body) > self._size_limit and time.monotonic() < self._limit_until
            if is_too_large and (halves := part.halves()):
                parts += reversed(halves)
                continue
            try:
                is_taken = self._send(part, body)
            except Failure as failure:
                self._put_off(failure)
                parts.append(part)
                continue
            self._failures = 0
            self._note_stall(False)
            if is_taken:
                self._ledger.settle(result["id"] for result in part.results)
            elif halves := part.halves():
                parts += reversed(halves)
            elif part.results and is_bare(part.results[0]):
                stubborn += part.results
            else:
                self._warn_of_loss()
                parts += [Report(part.sender, results=[shortened(one)]) for one in part.results]
        return stubborn

    def _send(self, part: Report, body: bytes) -> bool:
        """False if it is refused for its size or its text. Raises Failure for other trouble."""
        failure = self._try(body)
        if failure and self._blames_text(failure):
            # A proxy may have begun to refuse everything, which a parked poll does not show.
            self._nodes.post("report", Report(part.sender).encode())
            failure = self._try(body)
        if not failure:
            return True
        if failure.status == 413:
            self._limit_size(max(len(body) // 2, _LEAST_LIMIT))
        elif not self._blames_text(failure):
            may_be_size = not failure.unsent and failure.status not in _SAYS_NOTHING_OF_SIZE
            if may_be_size and self._nodes.in_touch and self._failures:
                self._limit_size(max(len(body) // 2, _LEAST_GUESS))
            raise failure
        self._nodes.warn_once(failure, "a report was refused: ")
        return False

    def _try(self, body: bytes) -> Failure | None:
        try:
            self._nodes.post("report", body)
        except Failure as failure:
            return failure
        return None

    def _blames_text(self, failure: Failure) -> bool:
        return failure.status in _MAY_BLAME_TEXT and self._nodes.in_touch

    def _put_off(self, failure: Failure) -> None:
        self._nodes.turn_from(failure)
        self._note_stall(True)
        if self._nodes.closed.wait(backoff(self._failures)):
            raise Abandoned
        self._failures += 1

    def _limit_size(self, size: int) -> None:
        self._size_limit, self._limit_until = size, time.monotonic() + _LIMIT_LASTS

    def _warn_of_loss(self) -> None:
        if time.monotonic() >= self._silent_until:
            self._silent_until = time.monotonic() + _WARNING_GAP
            log.warning(
                "some output, or part of a result, is left out, since it is refused even by itself"
            )
