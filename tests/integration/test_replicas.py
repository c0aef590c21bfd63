"""A commit that the synchronous replica lacks is in doubt: nothing is acknowledged or sent."""

import contextlib
import re
import threading
from collections import Counter

import pytest

from support import stays, wait_until
from support.databases import MariaDb
from support.executor import in_background
from support.node import job_path
from support.replicas import Pair

# Long enough for a node that takes such a commit for done to show it.
WATCH_SECONDS = 5


def pair_of(kind, rig):
    if kind == "mariadb" and MariaDb.mysqld:
        pytest.skip("the replica is set up in MariaDB's way")
    return rig.enter_context(Pair(kind))


@pytest.fixture(params=["postgres", "mariadb"])
def pair(request, rig):
    return pair_of(request.param, rig)


@contextlib.contextmanager
def committing_alone(pair, end="pg_cancel_backend"):
    """Stops the replica. MariaDB soon gives up waiting; on PostgreSQL somebody ends each wait."""
    pair.replica.stop()
    done = threading.Event()

    def end_waits():
        with pair.primary.connect() as connection:
            while not done.wait(0.05):
                connection.execute(
                    f"SELECT {end}(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'"
                )

    thread = threading.Thread(target=end_waits if pair.primary.scheme == "postgres" else None)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def held_run(rig, node):
    app = node.add_app()
    executor = rig.stock(node, app)
    node.trigger(node.add_job(app, handler="hold"))
    return executor, executor.wait_run().id


def report(executor, run_id):
    """Posts a result once, however long the answer takes. Returns a list that gets its code."""
    codes = []

    def post():
        body = executor.callback_body([{"id": run_id, "state": "succeeded", "message": ""}])
        with contextlib.suppress(OSError):
            codes.append(executor.post("callback", body, timeout=120)["code"])

    in_background(post)
    return codes


def check_result_waits(pair, node, run_id, codes):
    """From when the primary shows the result, until the replica is back."""
    stored = f"SELECT 1 FROM history WHERE id = {run_id}"
    wait_until(lambda: pair.database.sql(stored), "the primary to commit alone")
    stays(lambda: not codes, WATCH_SECONDS, "the result being unacknowledged")
    assert not node.ready()
    pair.replica.start()
    assert wait_until(lambda: codes, "the acknowledgement") == [200]
    wait_until(lambda: pair.replica.sql(stored, database=pair.database.name), "the replica")


def test_a_result_waits_for_the_replica(pair, rig):
    node = rig.node(store=pair.database.url)
    executor, run_id = held_run(rig, node)
    with committing_alone(pair):
        check_result_waits(pair, node, run_id, report(executor, run_id))


def test_a_repeated_batch_that_finds_itself_committed_still_waits(rig):
    """Nobody helps: the node gives up after 15 s, ends its backend, and sends the batch again."""
    pair = pair_of("postgres", rig)
    node = rig.node(store=pair.database.url)
    executor, run_id = held_run(rig, node)
    pair.replica.stop()
    check_result_waits(pair, node, run_id, report(executor, run_id))


def test_no_instant_fires_twice_across_a_failover(pair, rig):
    node = rig.node(store=pair.database.url)
    app = node.add_app()
    executor = rig.stock(node, app)
    node.add_job(app, every="200ms", params="{{due}}", misfire="all", overlap="allow")
    executor.wait_runs(3)
    with committing_alone(pair):
        stays(lambda: node.running, WATCH_SECONDS)
        node.kill()
    sent = len(executor.runs)
    last = max(run.params for run in executor.runs)

    node.store = pair.fail_over().url
    node.start()
    executor.register()
    wait_until(lambda: any(run.params > last for run in executor.runs[sent:]), "later instants")
    node.stop()
    assert [due for due, n in Counter(run.params for run in executor.runs).items() if n > 1] == []


def test_an_edit_is_not_acknowledged_even_when_it_is_repeated(pair, rig):
    node = rig.node(store=pair.database.url)
    path = "/api/v1" + job_path(f"{node.add_app()}/edited")
    with committing_alone(pair):
        for _ in range(2):  # The second finds the job there, and nothing to change.
            refusal = node.request("PUT", path, {"handler": "h"})
            assert refusal.status == 503 and "a failover could undo" in refusal.json["detail"]
        report = rig.belfry("doctor", "--store", node.store, status=1).stdout
        assert re.search("problem +store +.*synchronous (standby|replica)", report)
        pair.replica.start()
        pair.wait_synchronous()
    node.wait_until(lambda: node.request("PUT", path, {"handler": "h"}).status == 200, "the edit")


def test_a_takeover_waits_until_the_standby_has_what_it_read(rig):
    """Partitions that were taken in a commit that is only local are not the node's yet."""
    pair = pair_of("postgres", rig)
    node = rig.node(store=pair.database.url)
    app = node.add_app()
    executor = rig.linked(node, app)
    node.trigger(node.add_job(app, handler="hold"))
    executor.wait_run()
    takeovers = node.log.count("took over")
    [(node_id,)] = pair.database.sql("SELECT id FROM nodes")
    with committing_alone(pair, "pg_terminate_backend"):
        pair.database.sql(
            "SET synchronous_commit = local;"
            f"UPDATE partitions SET owner = '{node_id}', epoch = epoch + 1"
        )
        stays(lambda: node.log.count("took over") == takeovers, WATCH_SECONDS, "no takeover")
        pair.replica.start()
        pair.wait_synchronous()
    node.wait_until(lambda: node.log.count("took over") > takeovers, "the takeover")
    node.wait_until(node.ready, "the node to be ready")


def test_semisync_prefer_goes_on_without_the_replica(rig):
    pair = pair_of("mariadb", rig)
    node = rig.node(store=pair.database.url + "?semisync=prefer")
    executor, run_id = held_run(rig, node)
    pair.replica.stop()
    executor.finish(run_id)
    executor.wait_acknowledged(run_id)
