import asyncio
import email
import email.policy
import ssl
import subprocess

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from support import free_port, need, unique, wait_until

ACCOUNT = {"username": "belfry", "password": "p@ss word"}


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    need("openssl")
    path = tmp_path_factory.mktemp("tls") / "both.pem"
    subject = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
    command = ["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", *subject]
    path.write_bytes(subprocess.check_output([*command, "-keyout", "-"]))
    return path


@pytest.fixture(scope="module")
def node(module_rig, certificate):
    return module_rig.node("--ca-file", certificate)


class MailServer:
    def __init__(self, tls, certificate):
        self.letters = []
        self.answers = []  # To the next messages, before it takes any.
        self.objections = {}  # Recipient to the answer that it gets.
        self.acceptance_seconds = 0
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate)
        options = {
            "starttls": {"tls_context": context, "require_starttls": True, "auth_required": True},
            "implicit": {"ssl_context": context, "auth_require_tls": False},
            "none": {},
        }[tls]
        self.port = free_port()
        self.controller = Controller(
            self, "127.0.0.1", self.port, authenticator=self.check, ready_timeout=40, **options
        )
        self.controller.start()

    def check(self, server, session, envelope, mechanism, given):
        good = [given.login.decode(), given.password.decode()] == list(ACCOUNT.values())
        return AuthResult(success=good, handled=False)

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address not in self.objections:
            envelope.rcpt_tos.append(address)
        return self.objections.get(address, "250 OK")

    def subjects(self, recipient):
        return [letter["Subject"] for to, letter in self.letters if recipient in to]

    async def handle_DATA(self, server, session, envelope):
        if self.answers:
            return self.answers.pop()
        letter = email.message_from_bytes(envelope.content, policy=email.policy.default)
        self.letters.append((envelope.rcpt_tos, letter))
        await asyncio.sleep(self.acceptance_seconds)
        return "250 queued as 42"

    def close(self):
        self.controller.stop()


def add_channel(node, server, **fields):
    name = unique("mail")
    channel = {
        "type": "email",
        "host": "127.0.0.1",
        "port": server.port,
        "to": ["a@example.com", "b@example.com"],
    }
    node.api("PUT", f"/channels/{name}", channel | fields)
    return name


def try_channel(node, server, **fields):
    return node.api("POST", f"/channels/{add_channel(node, server, **fields)}/test", {})


@pytest.mark.parametrize("tls", ["starttls", "implicit"])
def test_it_signs_in_over_tls(node, rig, certificate, tls):
    server = rig.own(MailServer(tls, certificate))
    assert try_channel(node, server, tls=tls, **ACCOUNT) == {
        "delivered": True,
        "answer": "250 queued as 42",
    }
    refused = try_channel(node, server, tls=tls, **ACCOUNT | {"password": "wrong"})
    assert not refused["delivered"] and refused["answer"].startswith("535")
    assert "certificate" in try_channel(rig.node(), server, tls=tls, **ACCOUNT)["answer"]
    assert len(server.letters) == 1


def test_a_server_without_starttls_gets_nothing(node, rig, certificate):
    server = rig.own(MailServer("none", certificate))
    assert "STARTTLS" in try_channel(node, server, **ACCOUNT)["answer"]
    assert server.letters == []


def test_an_alert_is_plain_text_and_outlasts_a_deferral(node, rig, certificate):
    server = rig.own(MailServer("none", certificate))
    server.answers = ["451 try later"]
    app = node.add_app(alert=[add_channel(node, server, tls="none")])
    rig.agent(node, app)
    source = r"printf '<b>@all</b>\r\n.\r\nBcc: c@example.com\r\n\377'; exit 1"
    name = "月末结算" * 4
    node.apply(
        {"jobs": [{"app": app, "name": name, "script": {"language": "shell", "source": source}}]}
    )
    node.cli("job", "trigger", f"{app}/{name}")

    [(recipients, letter)] = wait_until(lambda: server.letters, "the letter")
    assert recipients == ["a@example.com", "b@example.com"]
    assert letter["Subject"] == f"[Belfry] {app}/{name} failed"
    assert letter["Date"].datetime and not letter.defects
    assert letter.get_content_type() == "text/plain"
    assert letter.get_content().splitlines()[-4:] == [
        "| <b>@all</b>",
        "| .",
        "| Bcc: c@example.com",
        "| \ufffd",
    ]


def fail(node, app):
    job = node.add_job(app, handler="fail")
    node.trigger(job)
    return f"[Belfry] {job} failed"


def add_app(node, rig, server):
    channel = add_channel(node, server, tls="none")
    app = node.add_app(alert=[channel])
    rig.stock(node, app)
    return app, channel


def wait_empty(node, channel):
    series = f'belfry_alert_outbox{{channel="{channel}"}} 0'
    wait_until(lambda: series in node.request("GET", "/metrics").text, series)


def test_a_recipient_who_is_put_off_gets_it_later_and_holds_nobody_up(rig, certificate):
    node = rig.node()
    server = rig.own(MailServer("none", certificate))
    server.objections = {"a@example.com": "451-greylisted\r\n451 try later"}
    app, channel = add_app(node, rig, server)
    first = fail(node, app)
    wait_until(lambda: server.subjects("b@example.com") == [first], "the first letter")
    second = fail(node, app)
    wait_until(lambda: server.subjects("b@example.com") == [first, second], "the second letter")
    assert "not for a@example.com: 451 try later" in node.log

    node.stop()
    server.objections = {}
    node.start()
    wait_until(lambda: server.subjects("a@example.com"), "the late letter")
    wait_empty(node, channel)
    assert server.subjects("a@example.com") == [f"[Belfry] 2 jobs of {app} failed"]
    assert server.subjects("b@example.com") == [first, second]


def test_a_closed_mailbox_does_not_cost_one_that_is_put_off_its_letter(node, rig, certificate):
    server = rig.own(MailServer("none", certificate))
    server.objections = {"a@example.com": "451 try later", "b@example.com": "550 no such user"}
    app, channel = add_app(node, rig, server)
    subject = fail(node, app)
    node.wait_log(f"channel {channel} ")
    del server.objections["a@example.com"]
    wait_until(lambda: server.subjects("a@example.com") == [subject], "the letter")
    node.wait_log("not for b@example.com: 550 no such user")


def test_a_server_that_is_slow_to_accept_gets_the_letter_once(node, rig, certificate):
    server = rig.own(MailServer("none", certificate))
    server.acceptance_seconds = 12
    app, channel = add_app(node, rig, server)
    fail(node, app)
    wait_until(lambda: server.letters, "the letter")
    wait_empty(node, channel)
    assert len(server.letters) == 1


def test_a_letter_that_a_filter_refuses_is_sent_with_less(node, rig, certificate):
    server = rig.own(MailServer("none", certificate))
    server.answers = ["554 looks like spam"]
    subject = fail(node, add_app(node, rig, server)[0])
    [(_, letter)] = wait_until(lambda: server.letters, "the letter")
    assert letter["Subject"] == subject and "://" not in letter.get_content()
