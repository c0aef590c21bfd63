from __future__ import annotations

import dataclasses

from .._http import encode
from .messages import Chunk, Progress, Result, Sender, cut

_LEAST_CHUNK = 256  # bytes of output that are not worth dividing
_LEAST_MESSAGE = 64  # nor of a message
_CUT_MARK = " [cut]"


@dataclasses.dataclass
class Report:
    sender: Sender
    output: list[Chunk] = dataclasses.field(default_factory=list)
    progress: list[Progress] = dataclasses.field(default_factory=list)
    results: list[Result] = dataclasses.field(default_factory=list)

    def encode(self) -> bytes:
        lists = {"output": self.output, "progress": self.progress, "results": self.results}
        return encode({**self.sender._asdict(), **{k: v for k, v in lists.items() if v}})

    def halves(self) -> list[Report]:
        """Two reports, with output ahead of results; or none, if this is too small to divide."""
        if a := (len(self.output) + len(self.progress) + len(self.results)) // 2:
            b = max(a - len(self.output), 0)
            c = max(b - len(self.progress), 0)
            return [
                Report(self.sender, self.output[:a], self.progress[:b], self.results[:c]),
                Report(self.sender, self.output[a:], self.progress[b:], self.results[c:]),
            ]
        if not self.output or len(text := self.output[0]["text"].encode()) <= _LEAST_CHUNK:
            return []
        run_id, offset = self.output[0]["id"], self.output[0]["offset"]
        middle = len(cut(text, len(text) // 2))
        return [
            Report(self.sender, [Chunk(id=run_id, offset=offset + start, text=part.decode())])
            for start, part in ((0, text[:middle]), (middle, text[middle:]))
        ]


def is_bare(result: Result) -> bool:
    """Whether it has nothing left to give up."""
    return not result["message"] and not result["outputs"]


def shortened(result: Result) -> Result:
    """The result with half of its message; with none, if that is short; or else with no outputs."""
    if not result["message"]:
        return {**result, "outputs": {}}
    text = result["message"].encode()
    half = cut(text, len(text) // 2).decode() + _CUT_MARK
    return {**result, "message": half if len(text) > _LEAST_MESSAGE else ""}
