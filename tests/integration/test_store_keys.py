"""BELFRY_STORE_KEY and named secrets on database servers, and in clusters."""

import pytest

from support import released, store_keys, wait_until
from support.by_hand import HandStore
from support.cluster import wait_known
from support.databases import SERVERS
from support.store_keys import CONVERTED, KEY, MARK, NEXT_KEY, content, key_ids, keys


@pytest.fixture(params=list(SERVERS))
def store(request, rig, database_server):
    return HandStore(rig, database_server, request.param)


class TestStoreKeys(store_keys.StoreKeys):
    pass


@pytest.mark.parametrize("kind", SERVERS)
def test_the_store_of_the_first_release_is_converted_whole(rig, database_server, kind):
    store = HandStore(rig, database_server, kind)
    folder = released.FOLDER / "store-1" / kind
    released.assert_opens_whole(rig, folder, store.database, env=keys(KEY))
    wait_until(lambda: None not in key_ids(store), "the store to be converted")
    assert released.APP_TOKEN not in content(store)


def restart(node, env):
    node.stop()
    node.env = {name: value for name, value in (node.env | env).items() if value is not None}
    node.start()


def test_a_cluster_gets_a_key_and_changes_it_one_node_at_a_time(rig, store):
    first, second = store.node(name="first"), store.node(name="second")
    store_keys.fill(first)
    for env in keys(KEY), keys(NEXT_KEY, KEY):
        before = key_ids(store)
        restart(first, env)
        assert "have the same, or have stopped: 'second'" in first.log
        first.add_job("shop", command=["edit"], env={"TOKEN": MARK})
        assert key_ids(store) == before
        store_keys.assert_whole(rig, second)

        restart(second, env)
        assert key_ids(store) == {store.counter("key_id")} != before
        first.add_job("shop", command=["edit"], env={"TOKEN": MARK})
        assert key_ids(store) == {store.counter("key_id")} and MARK not in content(store)
    restart(first, keys(NEXT_KEY))
    store_keys.assert_whole(rig, first)


def test_a_change_of_key_waits_until_a_dead_node_is_given_up(rig, store):
    dead = store.node(name="dead", env=keys(KEY))
    store_keys.fill(dead)
    before = key_ids(store)
    node = store.node(env=keys(NEXT_KEY, KEY))
    assert key_ids(store) == before
    dead.kill()
    node.wait_log(CONVERTED)
    assert key_ids(store) == {store.counter("key_id")} != before
    store_keys.assert_whole(rig, node)


@pytest.mark.parametrize(
    ("key", "value"),
    [(None, "{{secret.NAMED}}"), (KEY, "{{secret.NAMED}}"), (KEY, MARK)],
    ids=["a named secret with no key", "a named secret with a key", "a secret field with a key"],
)
def test_a_forwarded_offer_is_not_stored_in_the_clear(rig, database_server, key, value):
    store = HandStore(rig, database_server, "postgres")
    nodes = [store.node(env=keys(key)) for _ in range(2)]
    store.sql("""
        CREATE TABLE posted (body text);
        GRANT ALL ON posted TO PUBLIC;
        CREATE RULE keep AS ON INSERT TO mail DO ALSO INSERT INTO posted VALUES (NEW.body)""")
    app = nodes[0].add_app()
    if value != MARK:
        nodes[0].api("PUT", f"/apps/{app}/secrets/NAMED", {"value": MARK})
    wait_known(nodes, app)
    executor = rig.linked(nodes[0], app)
    wait_until(lambda: len(store.sql("SELECT DISTINCT owner FROM partitions")) == 2, "two owners")

    def a_run_is_forwarded():
        job = nodes[0].add_job(app, command=["work"], env={"PASSWORD": value})
        nodes[0].trigger(job)
        nodes[0].wait_run(job, "succeeded")
        return store.sql("SELECT 1 FROM posted WHERE STRPOS(body, 'sealed:') > 0")

    wait_until(a_run_is_forwarded, "an offer to go through the mailbox")
    assert {run.body["task"]["env"]["PASSWORD"] for run in executor.runs} == {MARK}
    assert MARK not in repr(store.sql("SELECT body FROM posted"))


def test_a_value_is_masked_though_its_parts_come_to_two_nodes(rig, store):
    nodes = [store.node(), store.node()]
    app = nodes[0].add_app()
    nodes[0].api("PUT", f"/apps/{app}/secrets/NAMED", {"value": "opensesame"})
    nodes[1].api("PUT", f"/apps/{app}/secrets/OTHER", {"value": "the second node is up to date"})
    executor = rig.linked(nodes[0], app)
    nodes[0].trigger(nodes[0].add_job(app, handler="hold"))
    run = executor.wait_run()
    for node, offset, text in (nodes[0], 0, "say open"), (nodes[1], 8, "sesame!\n"):
        executor.url = node.url
        assert (
            executor.report(output=[{"id": run.id, "offset": offset, "text": text}]).status == 200
        )
    chunks = store.sql("SELECT bytes FROM output_chunks ORDER BY first_byte")
    assert [bytes(chunk) for (chunk,) in chunks] == [b"say ****", b"******!\n"]
