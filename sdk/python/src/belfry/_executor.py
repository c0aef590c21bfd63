from __future__ import annotations

import asyncio
import contextlib
import logging
import os
import secrets
import socket
import ssl
import threading
from collections.abc import Awaitable, Callable, Mapping, Sequence, Sized
from concurrent.futures import Future
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from . import _settings as settings
from ._dataflow import dataflow_handler
from ._errors import ConfigError
from ._handlers import Handler, Hooks, is_async
from ._link import FAREWELL, Link
from ._link.folder import Folder
from ._link.messages import MAX_CAPACITY, MAX_LIST, Cancel, Profile
from ._link.nodes import Nodes, log
from ._logging import capturing_logs
from ._loop import loop_in_thread
from ._run import Run
from ._runner import Runner
from ._signals import on_signals
from ._state import State
from ._threads import spawn

_Function = TypeVar("_Function", bound=Callable[[Run], Any])
_Items = TypeVar("_Items", bound=Sized)

_MAX_THREADS = 1024
_STOPPED = Cancel(State.LOST, "the executor stopped before the run ended")


class Executor:
    """Takes an app's runs from a node, and calls handlers for them.

    Add handlers, and then call `run`. Beside other work, use it in ``with`` or ``async with``.
    Trouble with a node goes to the logger ``belfry``, and the call is tried again.

    Args:
        app: The app whose work it does. Default: ``$BELFRY_APP``.
        server: URLs of nodes, as a list or with commas between them. Default: ``$BELFRY_SERVER``,
            or ``http://127.0.0.1:8080``.
        token: The app's. Default: ``$BELFRY_APP_TOKEN``, or the file ``$BELFRY_APP_TOKEN_FILE``.
        name: Unique within the app, and stable across restarts. Default: ``$BELFRY_NAME``, or the
            host name.
        labels: For a job's ``labels`` to match.
        capacity: How many runs it holds at a time.
        threads: The most threads that call plain handlers. Default: the capacity, up to 1,024.
        cpu: Cores that jobs with ``resources`` may reserve. They are not enforced.
        memory: The same, in bytes.
        grace: Seconds that a stop waits before it cancels runs.
        data_dir: A folder of its own, in which unreported results outlast the process.
        ca_file: PEM certificates to trust in place of the system's.
        ssl_context: For what `ca_file` cannot say, such as a client certificate.
    """

    def __init__(
        self,
        app: str | None = None,
        *,
        server: str | Sequence[str] | None = None,
        token: str | None = None,
        name: str | None = None,
        labels: Mapping[str, str] | None = None,
        capacity: int = 16,
        threads: int | None = None,
        cpu: float = 0,
        memory: int = 0,
        grace: float = 30,
        data_dir: str | os.PathLike[str] | None = None,
        ca_file: str | os.PathLike[str] | None = None,
        ssl_context: ssl.SSLContext | None = None,
    ) -> None:
        settings.check_range("capacity", capacity, 1, MAX_CAPACITY)
        self._threads = min(capacity, _MAX_THREADS) if threads is None else threads
        settings.check_range("threads", self._threads, 1, MAX_CAPACITY)
        settings.check_range("cpu", cpu, 0, MAX_CAPACITY, whole=False)
        settings.check_range("memory", memory, 0, 1 << 50)
        settings.check_range("grace", grace, 0, 365 * 86400, whole=False)
        self._labels = settings.check_labels(labels or {})
        self._capacity, self._cpu, self._memory, self._grace = capacity, cpu, memory, grace
        # These are resolved at the start, so that a test can import a module with an executor.
        self._app, self._name, self._server, self._token = app, name, server, token
        self._data_dir, self._ca_file, self._ssl_context = data_dir, ca_file, ssl_context

        self._handlers: dict[str, Handler] = {}
        self._hooks: list[Hooks] = []
        self._jobs: dict[bool, list[dict[str, Any]]] = {True: [], False: []}  # by `overwrite`
        self._wakes: SimpleQueue[None] = SimpleQueue()  # Unlike an Event, safe in a signal handler.
        self._is_stopping = False
        self._supervisor: threading.Thread | None = None
        self._stopped: Future[None] = Future()

    def handler(self, name: str) -> Callable[[_Function], _Function]:
        """Decorates a function, plain or async, that does the work of one run.

        What it returns is the run's message. If it raises, the run fails.
        """
        return self._adding(name, None)

    def job_type(
        self, name: str, *, required: Sequence[str] = ()
    ) -> Callable[[_Function], _Function]:
        """Decorates a handler that many jobs share, each with its own `Run.properties`.

        A run fails if it lacks one of those that are required.
        """
        return self._adding(name, [required] if isinstance(required, str) else list(required))

    def job(
        self, name: str, *, overwrite: bool = False, **fields: Any
    ) -> Callable[[_Function], _Function]:
        """Decorates a handler, and declares a job of the same name for it. See `declare`."""
        add = self.handler(name)
        self.declare(name, overwrite=overwrite, **fields)
        return add

    def dataflow(
        self,
        name: str,
        fetch: Callable[[Run], _Items | Awaitable[_Items | None] | None],
        process: Callable[[Run, _Items], object],
        *,
        streaming: bool = False,
    ) -> None:
        """Adds a handler that calls `fetch`, and then `process` if there were items.

        With `streaming`, it repeats that until a fetch is empty, the run is cancelled or its job
        wants resharding.
        """
        self.handler(name)(dataflow_handler(name, fetch, process, streaming))

    def add_hooks(
        self,
        *,
        before: Callable[[Run], object] | None = None,
        after: Callable[[Run, State], object] | None = None,
    ) -> None:
        """Adds plain functions that surround every handler, in its thread or task.

        Each `before` is called in the order of adding, and each `after` in reverse. A `before` that
        raises fails the run, and only the pairs ahead of it get their `after`.
        """
        self._check_not_started()
        if is_async(before) or is_async(after):
            raise ConfigError("a hook must be a plain function, since it surrounds plain handlers")
        self._hooks.append(Hooks(before, after))

    def declare(
        self, name: str, *, handler: str | None = None, overwrite: bool = False, **fields: Any
    ) -> None:
        """Has the job created on the node after the start. `handler` is by default its name.

        The fields are those of a job file. A duration may be a `timedelta`, and `shards` a count.
        With `overwrite`, each start replaces the stored job. Otherwise one that exists stays as it
        is, so that edits in the console win.
        """
        self._check_not_started()
        if len(self._jobs[bool(overwrite)]) >= MAX_LIST:
            raise ConfigError(f"an executor declares at most {MAX_LIST:,} jobs")
        self._jobs[bool(overwrite)].append(settings.to_job(name, handler or name, fields))

    def run(self) -> None:
        """Works until `stop`, SIGTERM or SIGINT. A second signal ends the grace period.

        If `logging` has not been configured, it is made to print INFO and above.
        """
        logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
        with on_signals(self.stop):
            self.start()
            self.wait()

    async def serve(self) -> None:
        """Works until `stop`, with async handlers on this loop. If cancelled, it stops in order."""
        async with self:
            await self._wait_async()

    def start(self) -> None:
        """Returns at once, and connects in the background. Takes over no signal."""
        self._start(None)

    def stop(self) -> None:
        """Asks it to take no more runs, finish the rest within the grace period, and leave.

        A second call ends the grace period. It does not wait, and is safe in a signal handler.
        """
        self._is_stopping = True
        self._wakes.put(None)

    def wait(self) -> None:
        """Blocks until it has stopped and every handler has returned. Not for use in a handler."""
        if self._supervisor:
            self._supervisor.join()

    def __enter__(self) -> Executor:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop_once()
        self.wait()

    async def __aenter__(self) -> Executor:
        self._start(asyncio.get_running_loop())
        return self

    async def __aexit__(self, *_: object) -> None:
        self._stop_once()
        try:
            await self._wait_async()
        except asyncio.CancelledError:
            self.stop()
            await self._wait_async()
            raise

    def _stop_once(self) -> None:
        if not self._is_stopping:
            self.stop()

    async def _wait_async(self) -> None:
        await asyncio.shield(asyncio.wrap_future(self._stopped))

    def _check_not_started(self) -> None:
        if self._supervisor:
            raise ConfigError("the executor was started already")

    def _adding(self, name: str, required: list[str] | None) -> Callable[[_Function], _Function]:
        if callable(name):
            raise ConfigError('the decorator needs a name, as in @executor.handler("close")')
        settings.check_name("a handler's name", name)

        def add(function: _Function) -> _Function:
            self._check_not_started()
            if name in self._handlers:
                raise ConfigError(f"handler '{name}' is added twice")
            if len(self._handlers) >= MAX_LIST:
                raise ConfigError(f"an executor has at most {MAX_LIST:,} handlers")
            self._handlers[name] = Handler.of(name, function, required)
            return function

        return add

    def _profile(self) -> Profile:
        if not (app := self._app or os.environ.get("BELFRY_APP")):
            raise ConfigError("no app is named: give one to Executor(), or set BELFRY_APP")
        name = self._name or os.environ.get("BELFRY_NAME") or socket.gethostname()
        return Profile(
            app=settings.check_name("the app's name", app),
            executor=settings.check_name("the executor's name", name),
            incarnation=secrets.token_hex(12),
            capacity=self._capacity,
            labels=self._labels,
            cpu=self._cpu,
            memory=self._memory,
            handlers=sorted(self._handlers),
            types=[name for name, one in self._handlers.items() if one.required is not None],
        )

    def _start(self, loop: asyncio.AbstractEventLoop | None) -> None:
        self._check_not_started()
        for job in self._jobs[True] + self._jobs[False]:
            if job["handler"] not in self._handlers:
                raise ConfigError(f"job '{job['name']}': no handler '{job['handler']}' was added")
        profile = self._profile()
        nodes = Nodes(
            settings.find_servers(self._server),
            settings.find_token(self._token, "BELFRY_APP_TOKEN"),
            settings.find_trust(self._ca_file, self._ssl_context),
        )
        with contextlib.ExitStack() as stack:
            folder = None
            if self._data_dir is not None:
                folder = stack.enter_context(Folder(Path(self._data_dir), profile.sender))
            if not loop and any(handler.is_async for handler in self._handlers.values()):
                loop = stack.enter_context(loop_in_thread())
            stack.enter_context(capturing_logs())
            link = Link(nodes, profile, folder)
            runner = Runner(profile, self._handlers, self._hooks, link.outbox, self._threads, loop)
            stack.callback(runner.close)
            link.start(runner, self._jobs)
            resources = contextlib.ExitStack()
            resources.callback(self._stopped.set_result, None)
            resources.enter_context(stack.pop_all())
        self._supervisor = spawn("executor", lambda: self._supervise(link, runner, resources))

    def _supervise(self, link: Link, runner: Runner, resources: contextlib.ExitStack) -> None:
        idle = threading.Event()

        def on_idle() -> None:
            idle.set()
            self._wakes.put(None)

        with resources:
            self._wakes.get()
            link.drain()
            log.info("stopping; runs to finish first: %d", runner.when_idle(on_idle))
            with contextlib.suppress(Empty):
                self._wakes.get(timeout=self._grace)
            runner.cancel_all(_STOPPED)
            idle.wait()
            # Results that cannot be left in a folder are worth a longer wait.
            link.leave(FAREWELL if self._data_dir is not None else max(FAREWELL, self._grace))
