from ._state import State


class Error(Exception):
    """The base of this package's errors. By itself, a call that got no reply from a node."""

    #: The call may have taken effect all the same.
    in_doubt = False


class ConfigError(Error, ValueError):
    """A setting, a handler or a declared job is wrong."""


class ApiError(Error):
    """A node's refusal."""

    def __init__(self, status: int, detail: str) -> None:
        super().__init__(status, detail)
        self.status = status
        self.detail = detail

    def __str__(self) -> str:
        hint = " (check BELFRY_TOKEN)" if self.status == 401 else ""
        return f"status {self.status}: {self.detail}{hint}"


class Fail(Exception):
    """Raise it in a handler to fail the run with just this message, and no traceback."""


class Cancelled(BaseException):
    """The run is to stop. Like `asyncio.CancelledError`, it passes through `except Exception`."""

    def __init__(self, state: State, reason: str) -> None:
        super().__init__(state, reason)
        self.state = state  #: KILLED, TIMED_OUT or LOST
        self.reason = reason

    def __str__(self) -> str:
        return self.reason
