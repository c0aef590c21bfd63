"""The values that a run sets for later steps, within the link's rules."""

from __future__ import annotations

import json
import re
import threading

from ._link.messages import MAX_OUTPUT_NAME, MAX_OUTPUTS, MAX_OUTPUTS_SIZE, repair

_NAME = re.compile(f"[A-Za-z0-9_-]{{1,{MAX_OUTPUT_NAME}}}")


class Outputs:
    def __init__(self) -> None:
        self.values: dict[str, str] = {}
        self.refusal = ""  # Why the first that was refused was. It fails the run.
        self._sizes: dict[str, int] = {}
        self._is_closed = False
        self._lock = threading.Lock()

    def set(self, name: str, value: object) -> None:
        with self._lock:
            try:
                self._keep(name, value)
            except ValueError as error:
                refusal = f"output '{str(name)[:MAX_OUTPUT_NAME]}': {error}"
                if not self._is_closed:
                    self.refusal = self.refusal or refusal
                raise ValueError(refusal) from None

    def close(self) -> None:
        """From now on, nothing here changes."""
        with self._lock:
            self._is_closed = True

    def _keep(self, name: str, value: object) -> None:
        if self._is_closed:
            raise ValueError("the run has ended")
        if not isinstance(name, str) or not _NAME.fullmatch(name):
            raise ValueError(f"a name has 1 to {MAX_OUTPUT_NAME} letters, digits, '_' and '-'")
        text = value if isinstance(value, str) else _to_json(value)
        if repair(text) != text:
            raise ValueError("its value must be UTF-8 text")
        sizes = {**self._sizes, name: len(name) + len(text.encode())}
        if len(sizes) > MAX_OUTPUTS:
            raise ValueError(f"a run has at most {MAX_OUTPUTS} outputs")
        if sum(sizes.values()) > MAX_OUTPUTS_SIZE:
            raise ValueError(f"a run's outputs have at most {MAX_OUTPUTS_SIZE >> 10} KiB in all")
        self.values[name], self._sizes = text, sizes


def _to_json(value: object) -> str:
    try:
        return json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    except TypeError as error:
        raise ValueError(error) from None
