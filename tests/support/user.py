"""A user who has a clone of Belfry, a node, and an empty folder of their own."""

import os
import re
import shlex
import shutil
import subprocess

from .basics import TOP
from .node import job_path
from .process import BINARY


class User:
    def __init__(self, rig, node, app="demo"):
        self.rig, self.node, self.app = rig, node, app
        self.folder = rig.new_folder("project")
        self.clone = rig.new_folder("clone")
        listing = ["git", "ls-files", "-z", "-co", "--exclude-standard", "sdk", "examples"]
        for name in subprocess.check_output(listing, cwd=TOP, text=True).split("\0")[:-1]:
            (self.clone / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(TOP / name, self.clone / name)
        self.env = os.environ | {"BELFRY_SERVER": self.node.url, "BELFRY_TOKEN": self.node.token}
        self.add_to_path(BINARY.parent)

    def add_to_path(self, folder):
        self.env["PATH"] = f"{folder}:{self.env['PATH']}"

    def blocks(self, page, language):
        """The fenced blocks of a page in docs/."""
        fence = re.compile(rf"^```{language}\n(.*?)^```$", re.M | re.S)
        return fence.findall((TOP / "docs" / page).read_text())

    def type(self, lines):
        """Runs lines in a shell, and returns what they print. Those that end in & keep running."""
        lines = re.sub(r"(~|\$HOME)/belfry\b", str(self.clone), lines)
        printed = ""
        for line in lines.replace("\\\n", "").splitlines():
            if line.startswith("export "):
                self.env |= dict(word.split("=", 1) for word in shlex.split(line)[1:])
                continue
            if line.endswith("&"):
                self._start(line.removesuffix("&"))
                continue
            options = {"capture_output": True, "text": True, "cwd": self.folder, "env": self.env}
            done = subprocess.run(["bash", "-ec", line], **options)
            assert done.returncode == 0, f"{line}\n{done.stdout}{done.stderr}"
            printed += done.stdout
        return printed

    def _start(self, line):
        self.executor = self.rig.process(
            "executor", "bash", "-c", line, env=self.env, cwd=self.folder
        )
        self.executor.wait_until(lambda: self.node.executors(self.app), "the node to list it", 180)

    def stop_executor(self):
        assert self.executor.stop() in (0, 143), self.executor.log
        self.node.wait_executors(self.app, 0)

    def check_example(self):
        """The SDKs' examples all do the same."""
        self.executor.wait_until(lambda: self.node.list("/jobs", q="count-orders"), "its job")
        self.type("belfry job trigger demo/count-orders --wait")
        runs = sorted(self.node.runs("demo/count-orders")[-3:], key=lambda run: run["shard"])
        regions = "north", "south", "west"
        assert [run["message"] for run in runs] == [f"{region}: 5 pages" for region in regions]
        assert self.node.run_log(runs[0]["id"]).count("counted") == 5
        self.stop_executor()
        self.node.api("DELETE", job_path("demo/count-orders"))
