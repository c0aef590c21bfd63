import re
import shlex
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support", "stage")

from stage import Stage  # noqa: E402
from support import Rig  # noqa: E402

LOG_LINES_SHOWN = 40


def pytest_addoption(parser):
    parser.addoption(
        "--executor",
        action="append",
        default=[],
        metavar="[NAME=]COMMAND",
        help="starts the program of CONTRACT.md; may be repeated",
    )


def parse_executor(text):
    """Paths become absolute, since the program starts in a folder of its own."""
    name, command = re.fullmatch(r"(?:(\w+)=)?(.*)", text).groups()
    words = [
        Path(word).absolute() if "/" in word and Path(word).exists() else word
        for word in shlex.split(command)
    ]
    return pytest.param(words, id=name or Path(words[0]).name)


def pytest_generate_tests(metafunc):
    if not (executors := metafunc.config.getoption("executor")):
        raise pytest.UsageError("name the program to check with --executor=COMMAND")
    metafunc.parametrize("command", list(map(parse_executor, executors)))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.failed and (rig := (item.funcargs or {}).get("rig")):
        for process in rig.processes:
            tail = process.log.splitlines()[-LOG_LINES_SHOWN:]
            report.sections.append((str(process.log_path), "\n".join(tail)))
    return report


@pytest.fixture
def rig(tmp_path):
    with Rig(tmp_path) as rig:
        yield rig


@pytest.fixture(scope="session")
def node(tmp_path_factory):
    with Rig(tmp_path_factory.mktemp("shared")) as rig:
        yield rig.node()


@pytest.fixture
def stage_on(rig, command):
    """Makes a Stage on a node of the case's own, which it may stop."""
    stages = []

    def make(node):
        stages.append(Stage(rig, node, command))
        return stages[-1]

    yield make
    for stage in stages:
        stage.check()


@pytest.fixture
def stage(stage_on, node):
    return stage_on(node)
