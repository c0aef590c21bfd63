"""SQL on a node's store, as an operator might type it."""

import json
import sqlite3
from contextlib import closing, contextmanager

from .basics import PATIENCE


class HandStore:
    """A new store of a kind: `sqlite`, or a key of SERVERS."""

    def __init__(self, rig, database_server, kind):
        self.rig = rig
        self.data = rig.new_folder("data")
        self.database = None if kind == "sqlite" else database_server(kind).create_database()

    def node(self, *flags, **options):
        if self.database:
            return self.rig.node(*flags, store=self.database.url, **options)
        return self.rig.node(*flags, store=None, data=self.data, **options)

    def sql(self, statement, *parameters):
        """Placeholders are written ?. Returns the rows."""
        if self.database:
            return self.database.sql(statement.replace("?", "%s"), parameters or None)
        with closing(sqlite3.connect(self.data / "belfry.db", timeout=PATIENCE)) as file, file:
            return file.execute(statement, parameters).fetchall()

    @contextmanager
    def stalled(self):
        """No node can commit a batch meanwhile."""
        if self.database:
            with self.database.connect() as holder, holder.cursor() as cursor:
                cursor.execute("BEGIN")
                cursor.execute("SELECT * FROM partitions FOR UPDATE")
                yield
        else:
            with closing(sqlite3.connect(self.data / "belfry.db", timeout=PATIENCE)) as holder:
                holder.execute("BEGIN IMMEDIATE")
                yield

    def counter(self, name):
        rows = self.sql("SELECT number FROM belfry WHERE name = ?", name)
        return rows[0][0] if rows else None

    def spec(self, name):
        """What is stored for a job APP/NAME, or for the app, channel or calendar of that name."""
        return self.sql(f"SELECT spec FROM {table_of(name)} WHERE name = ?", name)[0][0]

    def rewrite(self, name, text=None, **fields):
        """Stores `text` in its place, or adds fields to it, as a later release's edit would."""
        text = json.dumps(json.loads(self.spec(name)) | fields) if text is None else text
        revision = self.counter("revision") + 1
        update = f"UPDATE {table_of(name)} SET spec = ?, revision = ? WHERE name = ?"
        self.sql(update, text, revision, name)
        for counter in "calendars_revision", "revision":
            self.sql("UPDATE belfry SET number = ? WHERE name = ?", revision, counter)


def table_of(name):
    return "jobs" if "/" in name else "definitions"
