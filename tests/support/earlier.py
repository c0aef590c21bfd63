"""The real programs of the earlier release, built from this repository's history."""

import fcntl
import functools
import subprocess

import pytest

from .basics import CACHE, TOP, need
from .node import app_token
from .process import BelfryProcess, check_sanitizers, environment

COMMIT = "dbf48ea"


@functools.cache
def build():
    """The folder of its sanitized build, so that it shows when it misreads what it is given."""
    tree = CACHE / "releases" / COMMIT
    tree.mkdir(parents=True, exist_ok=True)
    with (tree.parent / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (tree / "built").exists():
            need("git")
            sources = subprocess.run(["git", "-C", TOP, "archive", COMMIT], capture_output=True)
            if sources.returncode:
                pytest.skip(f"the git history lacks {COMMIT}: {sources.stderr.decode().strip()}")
            subprocess.run(["tar", "-x", "-C", tree], input=sources.stdout, check=True)
            script = "source scripts/common.sh && build_sanitized belfry sdk_executor"
            done = subprocess.run(["bash", "-ec", script], cwd=tree, capture_output=True, text=True)
            assert done.returncode == 0, done.stdout + done.stderr
            (tree / "built").touch()
    return tree / "build/sanitized"


def binary():
    return build() / "belfry"


def sdk_executor():
    return build() / "tests/executor/sdk_executor"


def belfry(rig, *args, env=None):
    """Runs its command to the end, which must be a success."""
    command = [binary(), *map(str, args)]
    done = subprocess.run(command, env=environment(rig.folder, env), capture_output=True, text=True)
    check_sanitizers(COMMIT, done.stderr)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def node(rig, *flags, start=True, **options):
    made = rig.node(*flags, start=False, **options)
    made.binary = binary()
    return made.start() if start else made


def agent(rig, node, app):
    folder = rig.new_folder("agent")
    command = [binary(), "agent", "--app", app, "--server", node.url, "--data", folder / "data"]
    env = environment(folder, {"BELFRY_APP_TOKEN": app_token(app)})
    return rig.own(BelfryProcess(folder.name, folder, command, env)).spawn()
