"""A SQLite store that has lost rows, or that holds what this release cannot read."""

from support.damaged import LostRows, UnreadableDefinitions, start_load, wait_ready, wait_refusal


class TestLostRows(LostRows):
    def test_partitions_that_cannot_be_taken_are_told(self, rig, store):
        node = store.node()
        _, load = start_load(rig, node)
        ignore = "WHEN OLD.owner IS NULL BEGIN SELECT RAISE(IGNORE); END"
        store.sql(f"CREATE TRIGGER stuck BEFORE UPDATE ON partitions {ignore}")
        store.sql("UPDATE partitions SET owner = NULL WHERE id > 60")
        wait_refusal(node, "3 partitions have no owner")

        store.sql("DROP TRIGGER stuck")
        wait_ready(node)
        load.check(node)


class TestUnreadableDefinitions(UnreadableDefinitions):
    pass
