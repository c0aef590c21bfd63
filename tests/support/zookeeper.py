"""Debian's ZooKeeper on loopback, and Java programs that use it with the real libraries."""

import contextlib
import fcntl
import functools
import hashlib
import shutil
import socket

from kazoo.client import KazooClient

from .basics import CACHE, PATIENCE, TOP, free_port, need
from .real import run

JVM = ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx256m", "-Dfile.encoding=UTF-8"]
PROGRAMS = TOP / "tests/integration/zookeeper"
SOURCES = [
    TOP / "examples/elastic-job/src/main/java",
    TOP / "sdk/java/belfry-executor/src/main/java",
    TOP / "sdk/java/belfry-elasticjob/src/main/java",
]


class ZooKeeper:
    def __init__(self, rig):
        need("zookeeper", "libzookeeper-mt2")
        self.rig = rig
        self.port = free_port()
        self.hosts = f"127.0.0.1:{self.port}"
        folder = rig.new_folder("zookeeper-data")
        self.data = folder / "data"
        settings = {
            "clientPortAddress": "127.0.0.1",
            "clientPort": self.port,
            "dataDir": self.data,
            "tickTime": 1000,
            "preAllocSize": 1024,
            "forceSync": "no",
            "admin.enableServer": "false",
            "4lw.commands.whitelist": "srvr,cons",
        }
        (folder / "zoo.cfg").write_text("".join(f"{k}={v}\n" for k, v in settings.items()))
        main = [
            "-cp",
            "/usr/share/java/zookeeper.jar",
            "org.apache.zookeeper.server.ZooKeeperServerMain",
        ]
        self.process = rig.process("zookeeper", *JVM, *main, folder / "zoo.cfg")
        self._wait_until_ready()

    def ask(self, word):
        """The answer to a four-letter command, or "" while it is down."""
        with (
            contextlib.suppress(OSError),
            socket.create_connection(("127.0.0.1", self.port), 2) as link,
        ):
            link.sendall(word.encode())
            with link.makefile() as answer:
                return answer.read()
        return ""

    def _wait_until_ready(self):
        self.process.wait_until(lambda: "Mode:" in self.ask("srvr"), "ZooKeeper", 2 * PATIENCE)

    def start(self):
        self.process.spawn()
        self._wait_until_ready()

    @contextlib.contextmanager
    def client(self, digest=None):
        client = KazooClient(self.hosts, auth_data=[("digest", digest)] if digest else None)
        client.start(PATIENCE)
        try:
            yield client
        finally:
            client.stop()
            client.close()


@functools.cache
def built(version):
    """The folder with the jars and classes of PROGRAMS/version, kept until a source changes."""
    need("javac=openjdk-17-jdk-headless", "mvn=maven")
    source = PROGRAMS / version
    files = sorted(path for top in (source, *SOURCES) for path in top.rglob("*.*"))
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()
    out = CACHE / "elasticjob" / f"{version}-{digest[:12]}"
    out.parent.mkdir(parents=True, exist_ok=True)
    with (out.parent / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (out / "complete").exists():
            shutil.rmtree(out, ignore_errors=True)
            fetch = ["dependency:copy-dependencies", f"-DoutputDirectory={out}"]
            run("mvn", "--batch-mode", "--quiet", *fetch, cwd=source)
            mains = [
                *source.glob("*.java"),
                *(SOURCES[0].rglob("*.java") if version == "3.0" else []),
            ]
            paths = ["-cp", f"{out}/*", "-sourcepath", ":".join(map(str, SOURCES))]
            strict = ["-Xlint:all,-classfile,-path", "-Werror", "-proc:none", "-encoding", "UTF-8"]
            run("javac", *strict, *paths, "-d", out, *mains)
            (out / "complete").touch()
    return out


def java(rig, version, main, *args, env=None):
    """Starts a program on ElasticJob 3.0 or Elastic-Job 2.1, and returns its Process."""
    out = built(version)
    quiet = f"-Dlogback.configurationFile={PROGRAMS}/logback.xml"
    return rig.process(main, *JVM, quiet, "-cp", f"{out}:{out}/*", main, *args, env=env)
