"""HTTPS on the node's port, and certificates checked by everything that calls out."""

import shutil
import signal
import subprocess

import pytest

from support import wait_until
from support.http import status_of
from support.node import app_token
from support.process import BINARY, BelfryProcess, environment
from support.tls import Authority, TlsServer

CLEAR_WARNING = "listening beyond loopback without TLS"


@pytest.fixture(scope="module")
def authority(module_rig):
    return Authority(module_rig.new_folder("authority"))


def test_the_cli_and_agents_reach_a_node_only_if_they_trust_it(rig, authority):
    node, url = authority.start_node(rig, authority.issue())
    trusting = {"BELFRY_SERVER": url, "BELFRY_CA_FILE": authority.file}
    assert status_of(node.url + "/healthz") is None
    assert "certificate" in node.cli("app", "list", "--server", url, status=1).stderr
    node.cli(
        "app", "list", "--server", url, "--ca-file", authority.file, env={"BELFRY_TOKEN": None}
    )
    job = {"app": "safe", "name": "hi", "command": ["true"]}
    node.apply(
        {"apps": [{"name": "safe", "token": app_token("safe")}], "jobs": [job]}, env=trusting
    )

    def start_agent(name, *flags):
        command = [BINARY, "agent", "--app", "safe", "--server", url, "--name", name, *flags]
        return rig.process(name, *command, env={"BELFRY_APP_TOKEN": app_token("safe")})

    start_agent("wary").wait_log("certificate")
    start_agent("trusting", "--ca-file", authority.file)
    node.cli("job", "trigger", "safe/hi", "--wait", env=trusting)
    assert [found["name"] for found in node.cli_json("executor", "list", env=trusting)] == [
        "trusting"
    ]


def test_its_own_agent_works_whatever_name_the_certificate_bears(rig, authority):
    certificate, key = authority.issue("DNS:belfry.example.com")
    plain = rig.node("--agent")
    plain.add_job("local", "hi", every="200ms", command=["touch", str(rig.folder / "ran")])
    plain.stop()
    (rig.folder / "ran").unlink(missing_ok=True)

    flags = "--agent", "--tls-cert", certificate, "--tls-key", key
    node = rig.node(*flags, data=plain.data, store=plain.store, start=False).spawn()
    node.wait_until((rig.folder / "ran").exists, "a run")
    refusal = node.cli(
        "app",
        "list",
        "--server",
        f"https://127.0.0.1:{node.port}",
        "--ca-file",
        authority.file,
        status=1,
    )
    assert "127.0.0.1" in refusal.stderr and "subject name" in refusal.stderr


def test_sighup_takes_a_new_certificate_and_keeps_the_old_over_a_bad_one(rig, authority):
    served, renewed = authority.issue(), authority.issue()
    first = served[0].read_text()
    node, _ = authority.start_node(rig, served)
    assert authority.certificate_at(node.port) == first

    shutil.copy(renewed[0], served[0])  # Its key is yet to come.
    node.send_signal(signal.SIGHUP)
    node.wait_log("the old certificate stays in use")
    assert authority.certificate_at(node.port) == first

    shutil.copy(renewed[1], served[1])
    node.send_signal(signal.SIGHUP)
    node.wait_log("the certificate was read again")
    assert authority.certificate_at(node.port) == renewed[0].read_text()


def test_a_node_does_not_start_on_half_or_mismatched_files(rig, authority):
    (certificate, key), (_, other_key) = authority.issue(), authority.issue()
    serve = "serve", "--listen", "127.0.0.1:0"
    for flags, cause in [
        (["--tls-cert", certificate], "both a certificate and a key"),
        (["--tls-key", key], "both a certificate and a key"),
        (["--tls-cert", certificate, "--tls-key", other_key], str(other_key)),
    ]:
        assert cause in rig.belfry(*serve, *flags, status=1).stderr


@pytest.mark.parametrize(
    ("host", "has_tls", "warns"),
    [("0.0.0.0", False, True), ("0.0.0.0", True, False), ("127.0.0.1", False, False)],
)
def test_it_warns_only_in_the_clear_beyond_loopback(rig, authority, host, has_tls, warns):
    # No other machine can reach a namespace that has only a loopback device.
    apart = ["unshare", "--map-root-user", "--net"]
    if subprocess.run([*apart, "true"], capture_output=True, check=False).returncode:
        pytest.skip("this account may not make a network namespace")
    certificate, key = authority.issue()
    flags = ["--tls-cert", certificate, "--tls-key", key] if has_tls else []
    command = [*apart, BINARY, "serve", "--listen", f"{host}:0", *flags]
    node = rig.own(BelfryProcess("node", rig.folder, command, environment(rig.folder))).spawn()
    node.wait_log('"listening"')
    assert (CLEAR_WARNING in node.log) == warns


@pytest.mark.parametrize("is_trusted", [True, False])
def test_outbound_calls_check_the_certificate(rig, authority, is_trusted):
    node = rig.node("--allow-net", "127.0.0.1", *(["--ca-file", authority.file] * is_trusted))
    peer = rig.own(TlsServer(authority.issue(), lambda request: {"code": 200, "hosts": []}))
    misnamed = rig.own(TlsServer(authority.issue("DNS:other.example.com")))
    node.apply({"channels": [{"name": "hook", "type": "webhook", "url": peer.url + "/hook"}]})
    app = node.add_app(addresses=[peer.url])
    node.add_app(discovery={"nacos": {"url": peer.url, "service": "workers"}})
    jobs = [node.add_job(app, http={"url": server.url + "/job"}) for server in (peer, misnamed)]
    jobs.append(node.add_job(app, start_within="2s"))
    for job in jobs:
        node.trigger(job)
    tested = node.cli("channel", "test", "hook", status=0 if is_trusted else 1)

    assert "subject name" in node.wait_run(jobs[1], "failed")["message"] or not is_trusted
    assert not misnamed.requests
    if is_trusted:
        node.wait_run(jobs[0], "succeeded")
        wanted = {"job", "hook", "run", "nacos"}
        wait_until(lambda: wanted <= {call.path.split("/")[1] for call in peer.requests}, "calls")
    else:
        assert "certificate" in tested.stdout
        for job in jobs:
            assert "certificate" in node.wait_run(job, "failed")["message"]
        assert not peer.requests
