"""A database that has lost rows, or that holds what this release cannot read."""

from support import stays, wait_until
from support.cluster import Cluster, frozen
from support.damaged import LostRows, UnreadableDefinitions, start_load, wait_refusal


def wait_rounds(database, count):
    """Waits until both nodes have a row, and each has then begun so many rounds of its lease."""

    def pulses():
        return dict(database.sql("SELECT id, pulses FROM nodes"))

    wait_until(lambda: len(pulses()) == 2, "both nodes to write their rows")
    first = pulses()
    wait_until(lambda: all(now >= first[id] + count for id, now in pulses().items()), "more rounds")


class InACluster(LostRows):
    def test_a_frozen_owner_stays_fenced_after_the_rows_are_put_back(self, rig):
        cluster = Cluster(rig, self.kind, size=2, proxied=False)
        awake, sleeper = cluster.nodes
        _, load = start_load(rig, awake)
        [(highest,)] = cluster.database.sql("SELECT MAX(epoch) FROM partitions")
        with frozen(sleeper.pid):
            awake.wait_log("has fallen silent")
            cluster.database.sql("DELETE FROM partitions")
            awake.wait_log("have been put back")
            cluster.wait_balanced([awake])
            assert cluster.database.sql("SELECT MIN(epoch) FROM partitions")[0][0] > highest
        cluster.wait_balanced()
        load.check(awake)

    def test_a_node_whose_row_is_deleted_keeps_its_partitions(self, rig):
        cluster = Cluster(rig, self.kind, size=2, proxied=False)
        before = cluster.database.sql("SELECT * FROM partitions ORDER BY id")
        for _ in range(10):
            cluster.database.sql("DELETE FROM nodes")
            # Each must see the other between deletions: a node unseen for its lease is dead.
            wait_rounds(cluster.database, 2)
            cluster.wait_balanced()
        assert cluster.database.sql("SELECT * FROM partitions ORDER BY id") == before


class TestPostgres(InACluster, UnreadableDefinitions):
    kind = "postgres"

    def test_a_node_that_cannot_share_partitions_leaves_its_jobs_to_the_others(self, rig, store):
        healthy = store.node(name="healthy")
        store.sql("DROP ROLE IF EXISTS hampered")
        store.sql("CREATE USER hampered PASSWORD 'database-secret'")
        store.sql("GRANT ALL ON ALL TABLES IN SCHEMA public TO hampered")
        store.sql("GRANT ALL ON ALL SEQUENCES IN SCHEMA public TO hampered")
        url = store.database.url.replace("//belfry:", "//hampered:")
        hampered = rig.node(store=url, name="hampered")
        _, load = start_load(rig, healthy)

        store.sql("REVOKE SELECT ON partitions FROM hampered")
        wait_refusal(hampered, "partitions")
        healthy.wait_log("node hampered has fallen silent")
        load.check(healthy)
        stays(lambda: healthy.ready() and not hampered.ready(), 1)

        store.sql("GRANT SELECT ON partitions TO hampered")
        hampered.wait_until(hampered.ready, "the node to join again")


class TestMariaDb(InACluster, UnreadableDefinitions):
    kind = "mariadb"
