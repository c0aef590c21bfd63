"""Retention under a clock that is wrong, and after a long downtime."""

import contextlib
import sqlite3
from types import SimpleNamespace

import pytest

from support import now_ms, stays
from support.cluster import FalseClock
from support.databases import SERVERS

DAY = 86400
FLAGS = ["--agent", "--keep-audit", "30d"]


class Installation:
    """A node with one run, on a store whose clock is `clock`: the machine's or the database's."""

    def __init__(self, rig, kind):
        if kind == "sqlite":
            self.node, self.database = rig.node(*FLAGS, store=None, start=False), None
            self.clock = FalseClock(self.node, 0)
        else:
            server = rig.own(SERVERS[kind]())
            self.clock = FalseClock(server, 0)
            self.database = server.restart().create_database()
            self.node = rig.node(*FLAGS, store=self.database.url, start=False)
        job = self.node.start().add_job("local", command=["echo", "hello"])
        self.node.trigger(job)
        self.run = self.node.wait_run(job, "succeeded")["id"]
        self.audit = self.sql("SELECT MIN(id) FROM audit")[0][0]

    def sql(self, statement):
        if self.database:
            return self.database.sql(statement)
        with contextlib.closing(sqlite3.connect(self.node.data / "belfry.db", 30)) as link, link:
            return link.execute(statement).fetchall()

    def kept(self):
        def has(rows):
            return bool(self.sql(f"SELECT 1 FROM {rows}"))

        log = self.node.request("GET", f"/api/v1/runs/{self.run}/log")
        return SimpleNamespace(
            run=has(f"history WHERE id = {self.run}"),
            output="hello" in log.text,
            audit=has(f"audit WHERE id = {self.audit}"),
            hourly_counts=has(f"run_counts WHERE node <> '' AND start_ms <= {now_ms()}"),
        )

    def check_keeps_all(self):
        stays(lambda: all(vars(self.kept()).values()), 4, "all being kept")


@pytest.fixture(params=["sqlite", *SERVERS])
def installation(request, rig):
    return Installation(rig, request.param)


def test_a_clock_that_is_40_days_ahead_deletes_nothing(installation):
    node, clock = installation.node, installation.clock
    clock.step_to(40 * DAY)
    installation.check_keeps_all()
    node.wait_log("retention catches up")
    node.restart()  # Now it starts with that clock, and does its rarer chores at once.
    installation.check_keeps_all()
    clock.step_to(0)
    installation.check_keeps_all()


def test_nor_does_it_in_a_store_of_the_first_release(rig):
    installation = Installation(rig, "sqlite")
    installation.node.stop()
    installation.sql("DELETE FROM belfry WHERE name LIKE 'retention%'")
    installation.clock.step_to(40 * DAY)
    for _ in range(2):  # By the second start, the newest edit bears the false time.
        installation.node.restart().add_app()
        installation.check_keeps_all()


def test_a_long_downtime_is_caught_up_with_once_a_week_has_passed(installation):
    node = installation.node
    node.stop()
    installation.clock.step_to(40 * DAY)
    node.start().wait_log("retention catches up")
    node.stop()
    week = f"number - {7 * DAY * 1000}"
    installation.sql(f"UPDATE belfry SET number = {week} WHERE name = 'retention_leap_since_ms'")
    node.start()
    node.wait_until(lambda: not any(vars(installation.kept()).values()), installation.kept)
