"""Debian's PostgreSQL and MariaDB, each in a folder and on a loopback port of its own."""

import contextlib
import os
import shutil
import signal
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import psycopg
import pymysql
from pymysql.constants import CLIENT

from .basics import free_port, need, unique
from .process import Process

PASSWORD = "database-secret"
MARIADBD = "/usr/sbin/mariadbd"


@dataclass
class Database:
    server: "DatabaseServer"
    name: str

    @property
    def url(self):
        return self.url_through(self.server.port)

    def url_through(self, port):
        return f"{self.server.scheme}://belfry:{PASSWORD}@127.0.0.1:{port}/{self.name}"

    def connect(self):
        return self.server.connect(self.name)

    def sql(self, statements, parameters=None):
        return self.server.sql(statements, parameters, self.name)


class DatabaseServer(Process):
    """Belfry gets the plain account `belfry`; connect() and sql() use the administrator's."""

    def __init__(self):
        # Neither server will run as root, and another user cannot enter pytest's folders.
        folder = Path(tempfile.mkdtemp(prefix=f"belfry-{self.scheme}-"))
        self.port = free_port()
        self.data = folder / "data"
        self._account = {"user": "nobody"} if os.geteuid() == 0 else {}
        if self._account:
            shutil.chown(folder, "nobody")
        super().__init__(self.scheme, folder, [], {"PATH": os.environ["PATH"]}, **self._account)
        try:
            self.set_up()
        except BaseException:
            self.close()
            raise

    def prepare(self, *command):
        options = {"cwd": self.folder, "env": self.env, "capture_output": True, "text": True}
        done = subprocess.run(command, **options, **self._account)
        assert done.returncode == 0, done.stdout + done.stderr

    def ready(self):
        with contextlib.suppress(psycopg.OperationalError, pymysql.OperationalError):
            return self.sql("SELECT 1")

    def sql(self, statements, parameters=None, database=None):
        """Returns the rows of the first statement."""
        with self.connect(database) as connection, connection.cursor() as cursor:
            cursor.execute(statements, parameters)
            return list(cursor.fetchall()) if cursor.description else []

    def create_database(self):
        name = unique("belfry").replace("-", "_")
        self.sql(self.create_statement.format(name=name))
        return Database(self, name)

    def close(self):
        super().close()
        shutil.rmtree(self.folder)


class Postgres(DatabaseServer):
    """BELFRY_TEST_POSTGRES names the bin folder of another version."""

    scheme = "postgres"
    create_statement = "CREATE DATABASE {name} OWNER belfry"
    programs = Path(os.environ.get("BELFRY_TEST_POSTGRES", "/usr/lib/postgresql/15/bin"))

    def set_up(self):
        need(f"{self.programs}/postgres=postgresql-15")
        options = ["--username=postgres", "--encoding=UTF8", "--no-locale", "--no-sync"]
        self.prepare(self.programs / "initdb", *options, "--auth-host=scram-sha-256", self.data)
        self.serve()
        self.sql(f"CREATE USER belfry PASSWORD '{PASSWORD}'")

    def serve(self):
        self.command = [self.programs / "postgres", "-D", self.data, "-p", self.port]
        self.command += ["-h", "127.0.0.1", "-k", self.folder, "-N", 300]
        self.start()

    def configure(self, **settings):
        for name, value in settings.items():
            self.sql(f"ALTER SYSTEM SET {name} = '{value}'")
        self.sql("SELECT pg_reload_conf()")
        for name, value in settings.items():
            self.wait_until(lambda n=name, v=value: self.sql(f"SHOW {n}") == [(v,)], name)

    def connect(self, database=None):
        place = {"host": str(self.folder), "port": self.port, "dbname": database or "postgres"}
        return psycopg.connect(**place, user="postgres", autocommit=True)

    def stop(self, number=signal.SIGINT):  # On SIGTERM it would wait for its clients to leave.
        return super().stop(number)

    def crash(self):
        self.stop(signal.SIGQUIT)  # Unlike SIGKILL, it also ends the backends.

    def idle_writers(self):
        """The transactions that have written, and are waiting for their clients."""
        waiting = "backend_xid IS NOT NULL AND wait_event = 'ClientRead'"
        return self.sql(f"SELECT backend_xid FROM pg_stat_activity WHERE {waiting}")


class MariaDb(DatabaseServer):
    """BELFRY_TEST_MYSQLD names the mysqld of MySQL itself, to test that in its place."""

    scheme = "mysql"
    create_statement = (
        "CREATE DATABASE {name} CHARACTER SET utf8mb4; GRANT ALL ON {name}.* TO belfry@'127.0.0.1'"
    )
    mysqld = os.environ.get("BELFRY_TEST_MYSQLD")

    @property
    def options(self):
        options = ["--no-defaults", f"--datadir={self.data}", f"--tmpdir={self.folder}"]
        return [*options, "--mysqlx=OFF"] if self.mysqld else options

    def set_up(self):
        if self.mysqld:
            self.prepare(self.mysqld, *self.options, "--initialize-insecure")
            # Without TLS, as MariaDB starts. The RSA keys stay, since signing in needs them.
            for name in ("ca.pem", "server-cert.pem", "server-key.pem"):
                (self.data / name).unlink()
            self.serve("--auto-generate-certs=OFF")
        else:
            need(f"{MARIADBD}=mariadb-server-core", "my_print_defaults=mariadb-client-core")
            passwordless = "--auth-root-authentication-method=normal"
            self.prepare("mariadb-install-db", *self.options, passwordless, "--skip-test-db")
            self.serve()
        self.sql(f"CREATE USER belfry@'127.0.0.1' IDENTIFIED BY '{PASSWORD}'")

    def serve(self, *flags):
        self.command = [self.mysqld or MARIADBD, *self.options, "--bind-address=127.0.0.1"]
        self.command += [f"--port={self.port}", f"--socket={self.folder}/socket"]
        self.command += ["--skip-name-resolve", "--max-connections=300", *flags]
        self.start()

    def connect(self, database=None):
        place = {"unix_socket": f"{self.folder}/socket", "database": database}
        options = {"autocommit": True, "client_flag": CLIENT.MULTI_STATEMENTS}
        return pymysql.connect(**place, **options, user="root")

    def crash(self):
        self.kill()

    def idle_writers(self):
        waiting = "trx_rows_modified > 0 AND trx_query IS NULL"
        return self.sql(f"SELECT trx_id FROM information_schema.innodb_trx WHERE {waiting}")


SERVERS = {"postgres": Postgres, "mariadb": MariaDb}
