from enum import Enum


class State(str, Enum):
    """The state of a run or a firing. A handler's run ends in one of the first five."""

    SUCCEEDED = "succeeded"
    FAILED = "failed"
    TIMED_OUT = "timed-out"
    KILLED = "killed"
    LOST = "lost"
    SKIPPED = "skipped"
    MISSED = "missed"
    PENDING = "pending"
    RUNNING = "running"

    def __str__(self) -> str:
        return self.value

    @property
    def ended(self) -> bool:
        return self not in (State.PENDING, State.RUNNING)
