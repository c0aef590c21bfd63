"""A SQLite node on a disk that is full, read-only or damaged."""

import contextlib
import os
import re
import resource
import sqlite3

import pytest

from support import wait_until
from support.checker import PARAMS, Load
from support.disk import SmallDisk, node_on
from support.node import job_path


class FileLimit:
    """Writes fail with another error than a full disk's, and no namespace is needed."""

    wrapper = ()

    def __init__(self, rig):
        self.folder = rig.new_folder("disk")

    def fill(self, node):
        resource.prlimit(node.pid, resource.RLIMIT_FSIZE, (64 << 10, resource.RLIM_INFINITY))

    def make_room(self, node):
        resource.prlimit(node.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)


class ReadOnlyFiles(FileLimit):
    """As when a file system turns read-only: open files fail, and can be opened only to read."""

    wrapper = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else ()

    def fill(self, node):
        for path in node.data.glob("*.db*"):
            path.chmod(0o400)
        super().fill(node)

    def make_room(self, node):
        super().make_room(node)
        for path in node.data.glob("*.db*"):
            path.chmod(0o600)


def wait_not_ready(node, cause):
    def answer():
        with contextlib.suppress(ConnectionError):
            return node.request("GET", "/readyz")

    def says_so():
        return (response := answer()) and response.status == 503 and cause in response.text

    node.wait_until(says_so, lambda: f"/readyz to say {cause!r}, not {answer()}")


@pytest.mark.parametrize(
    ("kind", "cause"),
    [(SmallDisk, "disk is full"), (FileLimit, "disk I/O"), (ReadOnlyFiles, "readonly database")],
)
def test_work_stops_until_the_disk_takes_writes_again(rig, kind, cause):
    disk = kind(rig)
    node = node_on(rig, disk)
    app = node.add_app(lost_after="3s")
    go = rig.stock(node, app, "go")  # It never sends a result again.
    load = Load()
    for number in range(5):
        load.add_job(app, f"steady-{number}", 200, misfire="once", misfire_after="1s")
    load.start(node)
    other = node.add_app()
    holder = rig.stock(node, other, "go")
    load.executors += [go, holder]
    node.trigger(node.add_job(other, handler="hold", params=PARAMS))
    held = holder.wait_run()
    go.wait_runs(10)

    disk.fill(node)
    wait_not_ready(node, cause)
    assert cause in node.log
    holder.finish(held.id)
    wide = {"script": {"language": "shell", "source": "#" * 500000}}
    refusal = node.request("PUT", "/api/v1" + job_path(f"{other}/refused"), wide)
    assert refusal.status == 503  # A connection that was open before says "disk I/O error".
    assert re.search(f"{cause}|disk I/O", refusal.json["detail"])
    assert node.run(held.id)["state"] == "running" and not holder.acknowledged

    disk.make_room(node)
    wait_until(node.ready, "the node to resume")
    load.wait_resumed(node)
    wait_until(lambda: node.run(held.id)["state"] == "succeeded", "the result that was held")
    node.kill()
    node.start()
    assert node.request("GET", "/api/v1" + job_path(f"{other}/refused")).status == 404
    load.check(node)


def test_a_crash_on_a_full_disk_loses_nothing(rig):
    disk = SmallDisk(rig)
    node = node_on(rig, disk)
    app = node.add_app()
    disk.fill(node)
    acknowledged = []
    while True:
        job = f"{app}/job-{len(acknowledged)}"
        if node.request("PUT", "/api/v1" + job_path(job), {"handler": "h"}).status != 201:
            break
        acknowledged.append(job)
    wait_not_ready(node, "disk is full")
    node.kill()

    disk.make_room(node)
    node.start()
    assert {f"{app}/{job['name']}" for job in node.list("/jobs", app=app)} == set(acknowledged)


def test_a_read_only_data_folder_is_named_and_keeps_its_jobs(rig):
    disk = SmallDisk(rig)
    node = node_on(rig, disk)
    job = node.add_job(node.add_app())
    node.kill()

    disk.remount("ro")
    assert node.spawn().wait() == 1
    assert f"cannot write to the data folder {node.data}: Read-only file system" in node.log

    disk.remount("rw")
    assert node.start().job(job)["handler"] == "succeed"


def damage(path, table):
    with contextlib.closing(sqlite3.connect(path)) as database:
        [(size,)] = database.execute("PRAGMA page_size")
        [(page,)] = database.execute("SELECT rootpage FROM sqlite_schema WHERE name = ?", [table])
    with path.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)


@pytest.fixture
def stopped(rig):
    """A node that ran a job once and has stopped, the job, and its executor."""
    node = rig.node(store=None)
    app = node.add_app()
    executor = rig.stock(node, app)
    job = node.add_job(app)
    node.trigger(job)
    node.wait_run(job)
    node.stop()
    return node, job, executor


@pytest.mark.parametrize("table", ["job_states", "open_runs"])
def test_a_node_that_cannot_load_its_work_says_so_and_starts_nothing(stopped, table):
    node, job, executor = stopped
    damage(node.data / "belfry.db", table)

    node.spawn()
    wait_not_ready(node, "malformed")
    refusal = node.request("POST", f"/api/v1{job_path(job)}/trigger")
    assert refusal.status >= 500 and "malformed" in refusal.json["detail"]
    assert len(executor.runs) == 1
    node.kill()  # An orderly stop would wait for the store.


def test_damaged_history_is_an_error_and_not_an_empty_list(stopped):
    node, job, executor = stopped
    damage(node.data / "belfry.db", "history")

    node.start()
    refusal = node.request("GET", f"/api/v1/runs?job={job}")
    assert refusal.status == 500 and "malformed" in refusal.json["detail"]
    executor.register()
    node.trigger(job)
    run = executor.wait_runs(2)[1]
    wait_not_ready(node, "malformed")
    assert run.id not in executor.acknowledged
    node.kill()


def test_damaged_definitions_are_refused_at_the_start(stopped):
    node, _, _ = stopped
    damage(node.data / "belfry.db", "definitions")
    assert node.spawn().wait() == 1
    assert "malformed" in node.log


def test_a_file_that_is_no_database_is_named_and_left_alone(stopped):
    node, _, _ = stopped
    path = node.data / "belfry.db"
    path.write_bytes(garbage := b"not a database\n" * 1000)
    assert node.spawn().wait() == 1
    assert str(path) in node.log and "not a database" in node.log
    assert path.read_bytes() == garbage


def test_damaged_output_stops_no_job_and_its_file_may_be_removed(rig):
    node = rig.node("--agent", store=None)
    job = node.add_job("local", command=["echo", "hello"])
    node.stop()
    with contextlib.closing(sqlite3.connect(node.data / "output.db")) as database:
        tables = database.execute("SELECT name FROM sqlite_schema WHERE type = 'table'").fetchall()
    for (table,) in tables:
        damage(node.data / "output.db", table)

    node.start().trigger(job)
    run = node.wait_run(job, "succeeded")
    assert "malformed" in node.request("GET", f"/api/v1/runs/{run['id']}/log").text
    node.stop()

    for path in node.data.glob("output.db*"):
        path.unlink()
    node.start().trigger(job)
    assert node.run_log(node.wait_runs(job, 2, "succeeded")[1]["id"]) == "hello\n"


def test_a_start_on_a_full_disk_says_so(rig):
    disk = SmallDisk(rig)
    node = node_on(rig, disk)
    job = node.add_job(node.add_app())
    node.stop()

    disk.fill(node)
    assert node.spawn().wait() == 1
    assert "No space left on device" in node.log

    disk.make_room(node)
    assert node.start().job(job)["handler"] == "succeed"
