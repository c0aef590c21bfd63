"""Real XXL-JOB executors: the programs of tests/integration/executors, on unmodified libraries.

Each has the handlers succeed, fail and hold. When stopped, hold prints "released PARAMS".
"""

import fcntl
import functools
import hashlib
import shutil
import socket
import subprocess
import sys

from .basics import CACHE, TOP, free_port, need
from .node import app_token

SOURCES = TOP / "tests/integration/executors"
JAVA = ["java-2.2.0", "java-2.4.2", "java-3.3.2"]
KINDS = [*JAVA, "go-1.2.0", "python-0.4.8"]


def run(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def fetch_jars(version, source, out):
    fetch = ["dependency:copy-dependencies", f"-Dxxl.version={version}"]
    run("mvn", "--batch-mode", "--quiet", *fetch, f"-DoutputDirectory={out}", cwd=source)


def build_java(version, source, out):
    fetch_jars(version, source, out)
    handler = source / ("2.2" if version.startswith("2.2") else "2.3") / "Handler.java"
    run("javac", "-proc:none", "-cp", f"{out}/*", "-d", out, source / "Main.java", handler)


def build_go(_, source, out):
    run("go", "build", "-buildvcs=false", "-o", out / "executor", cwd=source)


def build_python(version, _, out):
    run(sys.executable, "-m", "pip", "install", "--quiet", "--target", out, f"pyxxl=={version}")


LANGUAGES = {
    "java": (["javac=openjdk-17-jdk-headless", "mvn=maven"], build_java),
    "spring": (["javac=openjdk-17-jdk-headless", "mvn=maven"], fetch_jars),
    "go": (["go=golang-go"], build_go),
    "python": ([], build_python),
}


@functools.cache
def built(kind):
    """The folder of a kind's build, which is kept until its sources change."""
    language, version = kind.split("-")
    packages, build = LANGUAGES[language]
    need(*packages)
    source = SOURCES / language
    files = sorted(path for path in source.rglob("*") if path.is_file())
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()
    out = CACHE / "executors" / f"{kind}-{digest[:12]}"
    out.parent.mkdir(parents=True, exist_ok=True)
    with (out.parent / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (out / "complete").exists():
            shutil.rmtree(out, ignore_errors=True)
            build(version, source, out)
            (out / "complete").touch()
    return out


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def real_executor(rig, kind, centre_url, app, token=None):
    """Returns its Process, once it listens."""
    out = built(kind)
    jvm = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx256m", "-Dfile.encoding=UTF-8"]
    command = {
        "java": ["java", *jvm, "-cp", f"{out}:{out}/*", "Main"],
        "go": [out / "executor"],
        "python": [sys.executable, SOURCES / "python/main.py"],
    }[kind.split("-")[0]]
    port = free_port()
    env = {"TOKEN": app_token(app) if token is None else token, "PYTHONPATH": out}
    process = rig.process(kind, *command, centre_url, app, port, env=env)
    process.wait_until(lambda: listens(port), f"{kind} to listen")
    return process
