"""Programs that a test starts, and the sanitizers' word on them."""

import contextlib
import json
import os
import re
import signal
import subprocess
from pathlib import Path

from .basics import PATIENCE, TOP, wait_until

BINARY = Path(os.environ.get("BELFRY_TEST_BINARY", TOP / "build/sanitized/belfry")).resolve()
SANITIZER_REPORT = re.compile(
    r"^.*((ERROR|WARNING): \w+Sanitizer|\.[ch]:\d+:\d+: runtime error: )", re.M
)


def environment(home, extra=None):
    """Nothing of the developer's Belfry, cluster or proxy gets in. None unsets a variable."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("BELFRY_", "KUBERNETES_")) and not name.lower().endswith("_proxy")
    }
    ours = {
        **{f"XDG_{kind.upper()}_HOME": home / kind for kind in ("state", "data", "config")},
        "G_SLICE": "always-malloc",
        "G_DEBUG": "fatal-criticals",
        "ASAN_OPTIONS": "exitcode=99:verify_asan_link_order=0",
        "UBSAN_OPTIONS": "exitcode=99:print_stacktrace=1",
    }
    merged = inherited | ours | (extra or {})
    return {name: str(value) for name, value in merged.items() if value is not None}


def check_sanitizers(name, output):
    __tracebackhide__ = True
    if report := SANITIZER_REPORT.search(output):
        raise AssertionError(f"{name}:\n{output[report.start() :][:8000]}")


def belfry(*args, env, status=0, stdin="", cwd=None, timeout=PATIENCE):
    """Runs the command to its end. It must exit with `status`, unless that is None."""
    __tracebackhide__ = True
    command = [BINARY, *map(str, args)]
    options = {"capture_output": True, "encoding": "utf-8", "errors": "replace"}
    done = subprocess.run(command, env=env, input=stdin, cwd=cwd, timeout=timeout, **options)
    name = " ".join(["belfry", *command[1:]])
    check_sanitizers(name, done.stderr)
    assert done.returncode >= 0 and status in (None, done.returncode), (
        f"{name} exited with {done.returncode}, not {status}:\n{done.stdout}{done.stderr}"
    )
    return done


class Process:
    """A program whose output goes to one log, across restarts. `command` and `env` may change."""

    def __init__(self, name, folder, command, env, **popen_options):
        self.name = name
        self.folder = folder
        self.command = command
        self.env = env
        self.log_path = folder / "output.log"
        self.popen = None
        self._guards = []
        self._popen_options = {"cwd": folder} | popen_options

    def spawn(self):
        assert not self.running, f"{self.name} is already running"
        with self.log_path.open("ab") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            command = [str(word) for word in self.command]
            self.popen = subprocess.Popen(
                command, env=self.env, start_new_session=True, **streams, **self._popen_options
            )
        # If pytest is killed, this pipe closes, and the group does not outlive it.
        guard = ["bash", "-c", f"read -r || kill -KILL -- -{self.pid}"]
        self._guards.append(subprocess.Popen(guard, stdin=subprocess.PIPE, start_new_session=True))
        return self

    def start(self):
        self.spawn()
        self.wait_until(self.ready, f"{self.name} to be ready", timeout=2 * PATIENCE)
        return self

    def ready(self):
        return True

    def wait_until(self, condition, what, timeout=PATIENCE):
        """Gives up at once if the process ends."""
        __tracebackhide__ = True

        def check():
            running = self.running
            value = condition()
            assert value or running, (
                f"{self.name} exited with {self.popen.returncode}:\n{self.log[-4000:]}"
            )
            return value

        return wait_until(check, what, timeout)

    @property
    def pid(self):
        return self.popen.pid

    @property
    def running(self):
        return self.popen is not None and self.popen.poll() is None

    @property
    def log(self):
        return self.log_path.read_text(errors="replace") if self.log_path.exists() else ""

    @property
    def events(self):
        """The log's JSON lines."""
        lines = self.log.split("\n")[:-1]
        return [json.loads(line) for line in lines if line.startswith("{")]

    def wait_log(self, text):
        self.wait_until(lambda: text in self.log, f"{self.name} to log {text!r}")

    def send_signal(self, number):
        self.popen.send_signal(number)

    def wait(self, timeout=PATIENCE):
        """Waits for the exit, and returns its status."""
        status = self.popen.wait(timeout)
        self.popen = None
        self._dismiss_guards()
        check_sanitizers(self.name, self.log)
        return status

    def stop(self, number=signal.SIGTERM):
        self.send_signal(number)
        self.send_signal(signal.SIGCONT)
        return self.wait()

    def kill(self):
        assert self.running, f"{self.name} had already exited with {self.popen.returncode}"
        self.stop(signal.SIGKILL)

    def restart(self):
        if self.running:
            self.stop()
        return self.start()

    def close(self):
        """Leaves nothing of the process's group behind, even if stopping it fails."""
        if not self.popen:
            check_sanitizers(self.name, self.log)
            return
        popen = self.popen
        try:
            self.stop()
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(popen.pid, signal.SIGKILL)
            popen.wait()
            self._dismiss_guards()

    def _dismiss_guards(self):
        while self._guards:
            self._guards.pop().communicate(b"\n")


class BelfryProcess(Process):
    """A node or an agent, which must survive the test and then stop cleanly."""

    def stop(self, number=signal.SIGTERM):
        status = super().stop(number)
        assert number == signal.SIGKILL or status == 0, (
            f"{self.name} exited with {status}:\n{self.log[-4000:]}"
        )
        return status
