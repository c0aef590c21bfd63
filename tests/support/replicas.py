"""A database server with a real synchronous replica, which can be stopped and promoted."""

import contextlib

from .databases import Database, MariaDb, Postgres


class PostgresStandby(Postgres):
    def __init__(self, primary):
        self.primary = primary
        super().__init__()

    def set_up(self):
        source = ["-h", self.primary.folder, "-p", str(self.primary.port), "-U", "postgres"]
        options = ["--write-recovery-conf", "--checkpoint=fast", "--no-sync", "-D", self.data]
        self.prepare(self.programs / "pg_basebackup", *source, *options)
        self.serve()
        self.primary.configure(synchronous_standby_names="*")

    def is_synchronous(self):
        return self.primary.sql("SELECT 1 FROM pg_stat_replication WHERE sync_state = 'sync'")

    def promote(self):
        assert self.sql("SELECT pg_promote()") == [(True,)]


class MariaDbReplica(MariaDb):
    """The primary waits a second for it, and then commits alone."""

    def __init__(self, primary):
        self.primary = primary
        super().__init__()

    def set_up(self):
        primary = self.primary
        primary.sql("CREATE USER copier@'127.0.0.1'; GRANT ALL ON *.* TO copier@'127.0.0.1'")
        primary.stop()
        self.prepare("cp", "-a", primary.data, self.data)
        primary.command += ["--log-bin=binlog", "--server-id=1", "--sync-binlog=1"]
        primary.command += ["--rpl-semi-sync-master-enabled", "--rpl-semi-sync-master-timeout=1000"]
        primary.start()
        self.serve("--server-id=2", "--relay-log=relay", "--rpl-semi-sync-slave-enabled")
        source = f"MASTER_HOST = '127.0.0.1', MASTER_PORT = {primary.port}, MASTER_USER = 'copier'"
        self.sql(f"CHANGE MASTER TO {source}, MASTER_USE_GTID = no")
        self.sql("START SLAVE")

    def is_synchronous(self):
        status = dict(self.primary.sql("SHOW GLOBAL STATUS LIKE 'Rpl_semi_sync_master_%'"))
        return (
            status["Rpl_semi_sync_master_status"] == "ON"
            and status["Rpl_semi_sync_master_clients"] == "1"
        )

    def promote(self):
        def has_applied_all():
            states = self.sql("SELECT state FROM information_schema.processlist")
            return any("has read all relay log" in (state or "") for (state,) in states)

        self.wait_until(has_applied_all, "the replica to apply what it has received")
        self.sql("STOP SLAVE")


class Pair(contextlib.ExitStack):
    """`database` is on `primary`. `kind` is a key of SERVERS."""

    def __init__(self, kind):
        super().__init__()
        first, second = {
            "postgres": (Postgres, PostgresStandby),
            "mariadb": (MariaDb, MariaDbReplica),
        }[kind]
        with contextlib.ExitStack() as servers:
            self.primary = servers.enter_context(contextlib.closing(first()))
            self.database = self.primary.create_database()
            self.replica = servers.enter_context(contextlib.closing(second(self.primary)))
            self.wait_synchronous()
            self.push(servers.pop_all())

    def wait_synchronous(self):
        self.replica.wait_until(self.replica.is_synchronous, "the replica to be synchronous")

    def fail_over(self):
        """With the replica stopped. Returns the database as the replica has it."""
        self.primary.crash()
        self.replica.start().promote()
        return Database(self.replica, self.database.name)
