"""The private port that a node with TLS gives its own agent."""

from support import wait_until
from support.http import status_of
from support.tls import Authority


def test_its_own_agent_finds_it_again_after_a_kill(rig):
    authority = Authority(rig.new_folder("authority"))
    began, go = rig.folder / "began", rig.folder / "go"
    plain = rig.node("--agent")
    source = f"touch {began}; until [ -e {go} ]; do sleep 0.05; done"
    job = plain.add_job("local", command=["timeout", "120", "sh", "-c", source])
    plain.stop()
    certificate, key = authority.issue()
    flags = "--agent", "--tls-cert", certificate, "--tls-key", key
    node = rig.node(*flags, data=plain.data, store=plain.store, start=False).spawn()
    trusting = {"BELFRY_SERVER": f"https://127.0.0.1:{node.port}", "BELFRY_CA_FILE": authority.file}
    node.wait_log("linked to")
    node.cli("job", "trigger", job, env=trusting)
    wait_until(began.exists, "the run")
    port = (node.data / "agent-port").read_text().strip()

    node.kill()
    node.spawn()

    try:
        wait_until(lambda: status_of(f"http://127.0.0.1:{port}/"), "the same port")
        node.wait_until(lambda: node.log.count("linked to") == 2, "the second agent")
    finally:
        go.touch()
    wait_until(lambda: "succeeded" in node.cli("run", "list", env=trusting).stdout, "the result")
