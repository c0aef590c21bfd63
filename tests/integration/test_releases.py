"""This release beside the real programs of the one before."""

import pytest

from support import earlier, wait_until
from support.by_hand import HandStore
from support.checker import Load
from support.cluster import Balancer, frozen, wait_known
from support.node import job_path
from support.process import BINARY
from support.sdk import sdk_executor

NEW_FIELD = {"handler": "succeed", "when_cut_off": "stop"}


def shares(node):
    return {one["name"]: len(one["partitions"]) for one in node.get("/cluster")["nodes"]}


def wait_shares(node, **wanted):
    node.wait_until(lambda: shares(node) == wanted, lambda: f"{wanted}, not {shares(node)}")


def run_on(node, binary):
    if node.running:
        node.stop()
    node.binary = binary
    return node.start()


def assert_is_refused_by_the_earlier(node):
    node.binary = earlier.binary()
    assert node.spawn().wait() == 1
    assert "the store has format 2" in node.log


def test_a_loaded_cluster_is_upgraded_node_by_node_and_can_go_back(rig, database):
    first, second = (earlier.node(rig, store=database.url, name=name) for name in ("a", "b"))
    balancer = rig.own(Balancer([first, second]))
    stock, linked = first.add_app(lost_after="5s"), first.add_app()
    wait_known([first, second], linked)
    load = Load()
    load.executors += [rig.stock(balancer, stock), rig.linked(balancer, linked)]
    for app in stock, linked:
        for number in range(4):
            load.add_job(app, f"plain-{number}", 1000)
        load.add_job(app, "sharded", 1000, shards={"count": 2})
        load.add_job(app, "retried", 1000, retries=1, retry_delay="100ms")
        load.add_workflow(app, "flow", 2000, ["extract", "publish"])
    load.start(first)

    def settle(reader):
        wait_shares(reader, a=32, b=32)
        load.wait_resumed(reader)

    run_on(first, BINARY)
    settle(first)
    for node in first, second:  # Each release takes over from the other, and reads what it wrote.
        node.kill()
        load.wait_resumed(second if node is first else first)
        settle(node.start())
    load.check(second)

    settle(run_on(second, BINARY))
    settle(run_on(first, earlier.binary()))
    load.check(first)
    load.check(second)


def test_a_new_field_is_refused_until_no_node_is_behind(rig, database):
    new = rig.node(store=database.url, name="new")
    old = earlier.node(rig, store=database.url, name="laggard")
    app = new.add_app()
    path = "/api/v1" + job_path(f"{app}/backup")
    nodes = {one["name"]: (one["format"], one["lease_ms"]) for one in new.get("/cluster")["nodes"]}
    assert nodes == {"new": (2, 1500), "laggard": (1, 3000)}
    doctor = rig.belfry("doctor", "--store", database.url, "--data", new.data, status=None)
    assert "node laggard is behind" in doctor.stdout

    refusal = new.request("PUT", path, NEW_FIELD)
    assert refusal.status == 409
    assert "when_cut_off" in str(refusal) and "laggard" in str(refusal)
    file = {"jobs": [{"app": app, "name": "plain", "handler": "succeed"}]}
    file["jobs"].append({"app": app, "name": "backup"} | NEW_FIELD)
    for flags in [], ["--dry-run"]:
        assert "laggard" in new.apply(file, *flags, status=1).stderr
    assert new.list("/jobs") == []
    plain = new.add_job(app, "plain")
    for body in {"at": "+1h"}, {"key": "k"}:
        refusal = new.request("POST", f"/api/v1{job_path(plain)}/trigger", body)
        assert refusal.status == 409 and "laggard" in str(refusal)
    assert "laggard" in new.cli("job", "backfill", plain, "--cancel", status=1).stderr

    old.kill()
    wait_shares(new, new=64)
    new.cli("job", "backfill", plain, "--cancel")
    assert (
        "no firing with the key" in new.cli("job", "cancel", plain, "--key", "k", status=1).stderr
    )
    new.apply(file, "--dry-run")
    assert new.get("/cluster")["format"] == 1
    new.apply(file)
    assert new.get("/cluster")["format"] == 2
    assert_is_refused_by_the_earlier(old)


def test_a_node_that_slept_while_the_format_rose_gets_no_jobs(rig, postgres):
    new = rig.node(store=postgres.url, name="new")
    old = earlier.node(rig, store=postgres.url, name="old")
    app = new.add_app()
    wait_shares(new, new=32, old=32)
    with frozen(old.pid):
        wait_shares(new, new=64)
        new.add_job(app, **NEW_FIELD)
    wait_shares(new, new=64, old=0)

    new.stop()
    wait_shares(old, old=64)
    wait_shares(new.start(), new=64, old=0)
    assert "cannot read the store's format" in new.log


def test_a_migration_that_must_wait_for_a_dump_holds_up_no_other_node(rig, database):
    earlier.node(rig, store=database.url, name="old")
    new = rig.node(store=database.url, name="new", start=False)

    def pulses():
        return database.sql("SELECT pulses FROM nodes")[0][0]

    with database.connect() as dump, dump.cursor() as cursor:
        cursor.execute("BEGIN")
        cursor.execute("SELECT * FROM nodes")
        new.spawn().wait_log("adding the column nodes.format")
        before = pulses()
        wait_until(lambda: pulses() > before + 8, "the old node to go on")
    new.wait_until(new.ready, "the migration to end")
    wait_shares(new, new=32, old=32)


def test_a_lone_node_can_go_back_until_something_new_is_stored(rig):
    node = earlier.node(rig, store=None)
    app = node.add_app()
    rig.linked(node, app)
    job = node.add_job(app, every="200ms")
    node.stop()
    doctor = rig.belfry("doctor", "--data", node.data, "--listen", f"127.0.0.1:{node.port}")
    assert "lacks tables or columns" in doctor.stdout
    for binary in BINARY, earlier.binary(), BINARY:
        done = len(run_on(node, binary).runs(job, state="succeeded"))
        node.wait_runs(job, done + 2, "succeeded")
    node.add_job(app, **NEW_FIELD)
    node.stop()
    assert_is_refused_by_the_earlier(node)


def fill(rig, node):
    node.add_app("shop")
    executor = rig.linked(node, "shop")
    node.trigger(node.add_job("shop", "close", params="账单"))
    run = node.wait_run("shop/close")
    executor.close()
    return run


def assert_is_restored(rig, node, run):
    assert node.runs("shop/close") == [run]
    assert node.job("shop/close")["params"] == "账单"
    rig.linked(node, "shop")
    node.trigger("shop/close")
    assert node.wait_runs("shop/close", 2, "succeeded")[0] == run


@pytest.mark.parametrize("kind", ["sqlite", "postgres", "mariadb"])
def test_its_backup_restores(rig, database_server, kind):
    old = earlier.node(rig, store=None)
    run = fill(rig, old)
    old.cli("backup", rig.folder / "backup")
    store = HandStore(rig, database_server, kind)
    where = ["--store", store.database.url] if store.database else ["--data", store.data]
    rig.belfry("restore", rig.folder / "backup", *where)
    assert store.counter("format") == 1
    assert_is_restored(rig, store.node(), run)


def test_a_backup_has_the_format_of_what_it_holds(rig):
    new = rig.node(store=None)
    run = fill(rig, new)
    new.cli("backup", rig.folder / "first")
    new.add_job("shop", **NEW_FIELD)
    new.cli("backup", rig.folder / "second")

    earlier.belfry(rig, "restore", rig.folder / "first", "--data", rig.folder / "back")
    assert_is_restored(rig, earlier.node(rig, store=None, data=rig.folder / "back"), run)
    rig.belfry("restore", rig.folder / "second", "--data", rig.folder / "on")
    assert_is_refused_by_the_earlier(rig.node(store=None, data=rig.folder / "on", start=False))


def test_its_command_agent_and_sdk_work_with_this_node(rig):
    node = rig.node()
    scripts, handlers = node.add_app(), node.add_app()
    earlier.agent(rig, node, scripts)
    sdk_executor(rig, node.url, handlers, program=earlier.sdk_executor())
    jobs = [
        {"app": scripts, "name": "script", "script": {"language": "shell", "source": "echo 好"}},
        {
            "app": scripts,
            "name": "command",
            "command": ["false"],
            "retries": 1,
            "retry_delay": "1ms",
        },
        {"app": scripts, "name": "slow", "command": ["sleep", "600"], "timeout": "1s"},
        {"app": handlers, "name": "sharded", "handler": "succeed", "shards": {"count": 2}},
    ]
    node.apply({"jobs": jobs})
    for app in scripts, handlers:
        node.wait_executors(app)
    signed_in = {"BELFRY_SERVER": node.url, "BELFRY_TOKEN": node.token}
    for job in jobs:
        earlier.belfry(rig, "job", "trigger", f"{job['app']}/{job['name']}", env=signed_in)

    run = node.wait_run(f"{scripts}/script", "succeeded")
    assert "好" in earlier.belfry(rig, "run", "log", run["id"], env=signed_in).stdout
    assert "sharded" in earlier.belfry(rig, "job", "list", env=signed_in).stdout
    node.wait_runs(f"{scripts}/command", 2, "failed")
    node.wait_run(f"{scripts}/slow", "timed-out")
    node.wait_runs(f"{handlers}/sharded", 2, "succeeded")
