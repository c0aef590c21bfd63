"""Nothing that a node or an agent writes about itself can hold it up."""

import contextlib
import json
import os
import re
import select
import socket
import subprocess

import pytest

from support import TOP, need, wait_until
from support.node import app_token
from support.process import BINARY, BelfryProcess, environment

CHATTY_LINES = 3000  # Of 1,000 bytes, to each stream.
CHATTY_PLUGIN = f"""
#include <belfry_plugin.h>
#include <stdio.h>
const BelfryPlugin belfry_plugin = {{ .version = BELFRY_PLUGIN_VERSION }};
__attribute__((constructor)) static void chat(void) {{
    for (int i = 0; i < {CHATTY_LINES}; i++) {{
        printf("%0999d\\n", i);
        fprintf(stderr, "%0999d\\n", i);
    }}
}}
"""


class FullPipe:
    """A named pipe with no room in it. `wrapper` sends a command's output there."""

    def __init__(self, folder):
        self.path = folder / "pipe"
        os.mkfifo(self.path)
        self.fd = os.open(self.path, os.O_RDWR | os.O_NONBLOCK)
        self.wrapper = ["sh", "-c", 'exec "$@" >"$0" 2>&1', self.path]
        self.text = ""
        with contextlib.suppress(BlockingIOError):
            while True:
                os.write(self.fd, b"\n")

    def read(self):
        """All that has been read so far."""
        while select.select([self.fd], [], [], 0.05)[0]:
            self.text += os.read(self.fd, 1 << 16).decode()
        return self.text

    def close(self):
        os.close(self.fd)


@pytest.fixture
def pipe(rig):
    return rig.own(FullPipe(rig.new_folder("pipe")))


def node_on(rig, pipe, *flags):
    node = rig.node(*flags, start=False)
    node.wrapper = pipe.wrapper
    return node


def test_a_node_and_its_agent_work_and_stop_with_their_log_unread(rig, pipe):
    node = node_on(rig, pipe, "--agent").start()
    node.wait_runs(node.add_job("local", every="200ms", command=["true"]), 3, "succeeded")
    assert node.stop() == 0


def test_an_agent_works_and_stops_with_its_log_unread(rig, pipe, node, app):
    folder = rig.new_folder("agent")
    command = [*pipe.wrapper, BINARY, "agent", "--app", app, "--server", node.url]
    env = environment(folder, {"BELFRY_APP_TOKEN": app_token(app)})
    agent = rig.own(BelfryProcess("agent", folder, command, env)).spawn()
    node.wait_runs(node.add_job(app, every="200ms", command=["true"]), 3, "succeeded")
    assert agent.stop() == 0


def test_a_start_that_fails_ends_with_its_log_unread(rig, pipe):
    assert node_on(rig, pipe, "--zone", "Nowhere").spawn().wait() == 1


def test_a_late_reader_gets_every_line(rig, pipe):
    node = node_on(rig, pipe).start()
    wait_until(lambda: "listening" in pipe.read(), "the line that waited")
    node.stop()
    assert json.loads(pipe.read().splitlines()[-1])["message"] == "stopped"


def test_dropped_lines_are_counted_and_told(rig, pipe):
    need("cc=gcc")
    plugin = rig.folder / "chatty.so"
    build = ["cc", "-shared", "-fPIC", "-I", TOP / "include", "-o", plugin, "-x", "c", "-"]
    subprocess.run(build, input=CHATTY_PLUGIN, text=True, check=True)
    node = node_on(rig, pipe, "--plugin", plugin).start()

    def counted():
        metrics = node.request("GET", "/metrics").text
        return int(re.search(r"^belfry_log_lines_dropped_total (\d+)", metrics, re.M)[1])

    def told():
        return sum(map(int, re.findall(r'"(\d+) lines were dropped', pipe.read())))

    dropped = counted()
    assert CHATTY_LINES < dropped < 2 * CHATTY_LINES
    wait_until(lambda: told() == counted(), lambda: f"{counted()} to be told, not {told()}")

    def chatter():
        return len(re.findall(r"^\d{999}$", pipe.read(), re.M))

    wait_until(lambda: chatter() + dropped >= 2 * CHATTY_LINES, "the lines that were held")


def test_a_supervisor_that_reads_no_notices_holds_nothing_up(rig):
    supervisor = rig.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
    supervisor.bind("")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as filler:
        filler.setblocking(False)
        with contextlib.suppress(BlockingIOError):
            while True:
                filler.sendto(b"x", supervisor.getsockname())
        name = "@" + supervisor.getsockname()[1:].decode()
        node = rig.node(env={"NOTIFY_SOCKET": name, "WATCHDOG_USEC": 4000})
        app = node.add_app()
        rig.stock(node, app)
        node.wait_runs(node.add_job(app, every="200ms"), 3, "succeeded")
        assert node.stop() == 0
