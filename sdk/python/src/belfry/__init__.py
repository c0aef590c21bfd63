"""Makes a Python program an executor for the Belfry job scheduler.

An executor calls a node and takes runs from it, so the program needs no open port::

    executor = belfry.Executor("billing")

    @executor.handler("close")
    def close(run: belfry.Run) -> str:
        return f"{close_invoices(run.params)} invoices"

    executor.run()

`belfry.testing` calls a handler with no node. A `Client` triggers jobs and reads their runs.
"""

from ._client import Client, Firing, RunRecord, Triggered
from ._errors import ApiError, Cancelled, ConfigError, Error, Fail
from ._executor import Executor
from ._logging import LogHandler
from ._run import Run, current_run
from ._state import State
from ._version import __version__

__all__ = [
    "ApiError",
    "Cancelled",
    "Client",
    "ConfigError",
    "Error",
    "Executor",
    "Fail",
    "Firing",
    "LogHandler",
    "Run",
    "RunRecord",
    "State",
    "Triggered",
    "__version__",
    "current_run",
]
