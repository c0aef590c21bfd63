"""The drivers for PostgreSQL and MariaDB, against the real servers."""

import contextlib
import os
import shutil
import signal
import subprocess

import pytest

from support import TOP, free_port, moving, need
from support.databases import PASSWORD, SERVERS
from support.process import BINARY

SUITES = sorted(
    path.stem.removeprefix("test_")
    for path in (TOP / "tests/unit/store").rglob("test_*.c")
    if "store_test(" in path.read_text()
)


@pytest.mark.parametrize("suite", SUITES)
def test_conformance(database, suite):
    program = BINARY.parent / "tests/unit" / f"test_store_{suite}"
    env = os.environ | {"BELFRY_TEST_STORE": database.url, "G_DEBUG": "fatal-criticals"}
    done = subprocess.run([program], env=env, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "SKIPPED" not in done.stdout + done.stderr


def test_an_installation_moves_through_all_three_stores(rig, postgres, mariadb):
    node = rig.node(store=None)
    moving.fill(rig, node)
    for store in postgres.url, mariadb.url, None:
        runs = node.runs()
        node = moving.move(rig, node, store)
        moving.check_moved(rig, node, runs)


def refusal(rig, url):
    """Why a node does not start."""
    flags = ["--listen", f"127.0.0.1:{free_port()}", "--data", rig.new_folder("data")]
    message = rig.belfry("serve", *flags, "--store", url, status=1).stderr
    assert PASSWORD not in message
    return message


def test_the_password_may_stay_off_the_command_line(rig, database):
    url = database.url.replace(f":{PASSWORD}", "")
    rig.node(store=url, env={"BELFRY_STORE_PASSWORD": PASSWORD})
    wrong = refusal(rig, database.url.replace(PASSWORD, PASSWORD + "x"))
    assert "authentication failed" in wrong or "Access denied" in wrong


@pytest.fixture(params=list(SERVERS))
def own_database(request):
    """On a server that the test may reconfigure or freeze."""
    with contextlib.closing(SERVERS[request.param]()) as server:
        yield server.create_database()


def test_a_read_only_database_is_refused(own_database, rig):
    if own_database.server.scheme == "postgres":
        setting = f"ALTER DATABASE {own_database.name} SET default_transaction_read_only = on"
    else:
        setting = "SET GLOBAL read_only = 1"
    own_database.sql(setting)
    assert "the database is read-only" in refusal(rig, own_database.url)


def test_a_frozen_server_is_not_waited_for(own_database, rig):
    own_database.server.send_signal(signal.SIGSTOP)
    try:
        message = refusal(rig, own_database.url)
    finally:
        own_database.server.send_signal(signal.SIGCONT)
    assert "timeout expired" in message or "no answer in time" in message


def certificate(folder, name):
    need("openssl")
    public, key = folder / f"{name}.crt", folder / f"{name}.key"
    command = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "1"]
    command += ["-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*command, "-out", public, "-keyout", key], check=True, capture_output=True)
    shutil.chown(key, folder.owner())
    return public, key


def test_tls_is_required_and_verified_as_the_url_says(own_database, rig):
    server, url = own_database.server, own_database.url
    message = refusal(rig, url + "?sslmode=require")
    assert "does not support SSL" in message or "does not offer" in message

    public, key = certificate(server.folder, "server")
    if server.scheme == "postgres":
        server.command += ["-l", f"--ssl-cert-file={public}", f"--ssl-key-file={key}"]
    else:
        server.command += [f"--ssl-cert={public}", f"--ssl-key={key}"]
        server.command += ["--require-secure-transport"]
    server.restart()
    stranger, _ = certificate(server.folder, "stranger")
    assert "certificate" in refusal(rig, f"{url}?sslmode=verify-full&sslrootcert={stranger}")

    node = rig.node(store=f"{url}?sslmode=verify-full&sslrootcert={public}")
    app = node.add_app()
    rig.stock(node, app)
    job = node.add_job(app, params="x" * 50_000)
    node.trigger(job)
    assert node.wait_run(job)["state"] == "succeeded"
    node.stop()
    rig.node(store=f"{url}?sslmode=require").stop()
