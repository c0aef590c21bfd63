"""`belfry doctor` on PostgreSQL and MariaDB."""

import re

from support.databases import MariaDb, Postgres


def doctor(rig, database):
    done = rig.belfry("doctor", "--store", database.url, "--listen", "127.0.0.1:0", status=None)
    return re.sub(" +", " ", done.stdout)


def test_it_makes_no_tables_and_then_follows_a_node_through_its_life(rig, database):
    for _ in range(2):
        assert "`belfry serve` will make one" in doctor(rig, database)

    node = rig.node(store=database.url, name="first")
    report = doctor(rig, database)
    assert "ok clock this machine keeps the database's time" in report
    assert "ok cluster node first keeps the database's time" in report

    node.kill()
    database.sql("UPDATE nodes SET skew_ms = -5000, version = '0.0.1'")
    report = doctor(rig, database)
    assert "warning cluster node first is 5.0 s behind the database" in report
    assert "warning cluster node first runs 0.0.1" in report

    database.sql("UPDATE nodes SET seen_ms = seen_ms - 60000")
    report = doctor(rig, database)
    assert "node first has been silent" in report and "no node is running, so no job is" in report


def test_a_database_that_can_lose_commits_is_a_problem(rig, mariadb):
    rig.node(store=mariadb.url).stop()
    setting = "innodb_flush_log_at_trx_commit"
    [(before,)] = mariadb.sql(f"SELECT @@{setting}")
    rig.callback(mariadb.sql, f"SET GLOBAL {setting} = {before}")

    mariadb.sql(f"SET GLOBAL {setting} = 2")
    assert re.search(f"problem store .*{setting}", doctor(rig, mariadb))
    mariadb.sql(f"SET GLOBAL {setting} = 1")
    assert "ok store" in doctor(rig, mariadb)


def test_each_setting_of_mariadb_that_the_promises_rest_on(rig):
    server = rig.own(MariaDb())
    server.command += ["--log-bin=binlog", "--sync-binlog=1"]
    server.restart()
    database = server.create_database()
    server.sql("SET GLOBAL sync_binlog = 0")
    assert re.search("problem store .*sync_binlog", doctor(rig, database))  # Before any node, too.
    node = rig.node(store=database.url)
    assert "sync_binlog is not 1" in node.log
    node.stop()
    server.sql("SET GLOBAL sync_binlog = 1")

    for setting, value, verdict in [
        ("sync_binlog", 100, "problem"),
        ("binlog_format", "STATEMENT", "problem"),
        ("max_allowed_packet", 512 << 10, "problem"),
        ("max_allowed_packet", 1 << 20, "warning"),
        ("max_connections", 20, "warning"),
    ]:
        [(before,)] = server.sql(f"SELECT @@GLOBAL.{setting}")
        server.sql(f"SET GLOBAL {setting} = %s", [value])
        report = doctor(rig, database)
        assert re.findall(f"(\\w+) store .*{setting}", report) == [verdict]
        assert ("ok store" in report) == (verdict == "warning")
        server.sql(f"SET GLOBAL {setting} = %s", [before])
    assert re.findall(r"^(\w+) store ", doctor(rig, database), re.M) == ["ok"]

    database.sql("ALTER TABLE job_states ENGINE = MyISAM")
    assert re.search("problem store .*not InnoDB", doctor(rig, database))


def test_each_setting_of_postgres_that_the_promises_rest_on(rig):
    server = rig.own(Postgres())
    database = server.create_database()
    rig.node(store=database.url).stop()
    assert re.findall(r"^(\w+) store ", doctor(rig, database), re.M) == ["ok"]

    database.sql("ALTER TABLE job_states SET UNLOGGED")
    server.configure(fsync="off", full_page_writes="off")
    server.configure(synchronous_commit="local", synchronous_standby_names="other")
    report = doctor(rig, database)
    assert "ok store" not in report and re.search("warning store .*full_page_writes", report)
    for flaw in "fsync is off", "UNLOGGED", "synchronous_commit is local":
        assert re.search(f"problem store .*{flaw}", report)
