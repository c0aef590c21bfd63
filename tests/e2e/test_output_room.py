"""On a disk that is filling up, output gives way before scheduling does."""

import contextlib
import sqlite3

import pytest

from support import wait_until
from support.disk import SmallDisk, node_on

MB = 1 << 20


@pytest.fixture
def disk(rig):
    return SmallDisk(rig, "40m")


def print_bytes(node, size):
    """Returns the id of the run, once it has succeeded."""
    command = ["sh", "-c", f"yes {'x' * 99} | head -c {size}"]
    node.trigger(job := node.add_job("local", command=command, output_limit="1GB"))
    return node.wait_run(job, "succeeded", timeout=240)["id"]


def has_output(node, run_id):
    return "xxx" in node.request("GET", f"/api/v1/runs/{run_id}/log").text


def check_works(node):
    assert has_output(node, print_bytes(node, 1000))


@pytest.mark.parametrize("keep", ["4MB", "2GB"])
def test_more_output_than_the_disk_holds(rig, disk, keep):
    node = node_on(rig, disk, "--agent", "--keep-output", keep)
    node.add_job("local", command=["true"], every="500ms")
    print_bytes(node, 54 * MB)
    assert "nothing starts" not in node.log and "discarded" not in node.log
    check_works(node)
    check_works(node.restart())


def test_the_oldest_output_makes_room_for_other_files(rig, disk):
    node = node_on(rig, disk, "--agent")
    runs = [print_bytes(node, 2 * MB) for _ in range(6)]
    assert has_output(node, runs[0])
    disk.filler.write_bytes(bytes(disk.free - 8 * MB))
    wait_until(lambda: disk.free >= 15 * MB, "output to leave room")
    assert not has_output(node, runs[0]) and has_output(node, runs[-1])


def test_output_goes_when_something_else_takes_the_last_byte(rig, disk):
    node = node_on(rig, disk, "--agent")
    print_bytes(node, 16 * MB)
    disk.fill(node)
    wait_until(lambda: disk.free >= 10 * MB, "output to leave room")
    node.wait_until(node.ready, "the node to be ready")
    check_works(node)


def test_new_output_is_dropped_rather_than_take_the_last_room(rig, disk):
    node = node_on(rig, disk, "--agent")
    disk.filler.write_bytes(bytes(disk.free - 6 * MB))
    assert not has_output(node, print_bytes(node, 8 * MB))
    assert "output of runs is being dropped" in node.log and "nothing starts" not in node.log
    disk.make_room(node)
    check_works(node)


def stopped_with_old_output(rig, disk):
    """The file is as the first release made it, which cannot shrink. Returns the node and runs."""
    node = node_on(rig, disk, "--agent")
    runs = [print_bytes(node, 2 * MB) for _ in range(7)]
    node.stop()
    path, copy = disk.inside / "data/output.db", rig.folder / "output.db"
    copy.write_bytes(path.read_bytes())
    with contextlib.closing(sqlite3.connect(copy)) as database:
        database.executescript("PRAGMA auto_vacuum = NONE; VACUUM")
    path.write_bytes(copy.read_bytes())
    return node, runs


def test_a_node_starts_on_a_disk_that_is_already_full(rig, disk):
    node, runs = stopped_with_old_output(rig, disk)
    disk.fill(node)
    assert "all output is discarded" in node.start().log
    assert [run["id"] for run in node.runs(state="succeeded")] == runs
    check_works(node)


def test_an_older_file_of_output_shrinks_too(rig, disk):
    node, runs = stopped_with_old_output(rig, disk)
    disk.filler.write_bytes(bytes(disk.free - 9 * MB))
    node.start()
    wait_until(lambda: disk.free >= 15 * MB, "output to leave room")
    assert not has_output(node, runs[0]) and has_output(node, runs[-1])
