"""What a node sends to a database server that has no TLS, and asks for the password as it is."""

import contextlib
import socketserver
import struct

import pytest

from support import free_port, wait_until
from support.executor import in_background

PASSWORD = "never-in-the-clear"
NONCE = b"0123456789abcdefghij"
# The protocol of 4.1, with plugins and without CLIENT_SSL.
CAPABILITIES = 0x1 | 0x8 | 0x200 | 0x8000 | 0x10000 | 0x20000 | 0x80000


def mysql_greeting(plugin):
    flags = struct.pack("<HBHHB", CAPABILITIES & 0xFFFF, 45, 2, CAPABILITIES >> 16, len(NONCE) + 1)
    head = b"\x0a8.0.36\0" + struct.pack("<I", 1) + NONCE[:8] + b"\0"
    return head + flags + bytes(10) + NONCE[8:] + b"\0" + plugin + b"\0"


def mysql(greeted_plugin, *requests):
    """The packets of a server, each sent when the client has answered the one before."""
    denial = b"\xff" + struct.pack("<H", 1045) + b"#28000Access denied"
    bodies = enumerate([mysql_greeting(greeted_plugin), *requests, denial])
    return [struct.pack("<I", len(body) | 2 * turn << 24) + body for turn, body in bodies]


def switch_to(plugin):
    return b"\xfe" + plugin + b"\0" + NONCE + b"\0"


FULL_AUTHENTICATION = b"\x01\x04"
SERVERS = {
    "clear at once": ("mysql", mysql(b"mysql_clear_password")),
    "clear": ("mysql", mysql(b"mysql_native_password", switch_to(b"mysql_clear_password"))),
    "caching_sha2": ("mysql", mysql(b"caching_sha2_password", FULL_AUTHENTICATION)),
    "sha256 at once": ("mysql", mysql(b"sha256_password")),
    "sha256": ("mysql", mysql(b"mysql_native_password", switch_to(b"sha256_password"))),
    "postgres": ("postgres", [b"", b"N", b"R" + struct.pack("!II", 8, 3)]),
}


def sign_in(rig, kind, sslmode):
    """Returns all that the server received, and why the node did not start."""
    scheme, packets = SERVERS[kind]
    conversations = []

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            received = b""
            with contextlib.suppress(OSError):
                for packet in packets:
                    self.request.sendall(packet)
                    received += self.request.recv(65536)
            conversations.append(received)

    port = free_port()
    with socketserver.TCPServer(("127.0.0.1", port), Handler) as server:
        in_background(server.serve_forever)
        url = f"{scheme}://belfry:{PASSWORD}@127.0.0.1:{port}/belfry?sslmode={sslmode}"
        flags = ["--listen", f"127.0.0.1:{free_port()}", "--data", rig.new_folder("data")]
        message = rig.belfry("serve", *flags, "--store", url, status=1).stderr
        wait_until(lambda: conversations, "the server to be hung up on")
        server.shutdown()
    return b"".join(conversations), message


@pytest.mark.parametrize("sslmode", ["require", "verify-full"])
@pytest.mark.parametrize("kind", SERVERS)
def test_a_server_without_tls_gets_neither_password_nor_name(rig, kind, sslmode):
    received, message = sign_in(rig, kind, sslmode)
    assert PASSWORD.encode() not in received and b"belfry" not in received
    assert "does not offer" in message or "does not support SSL" in message


@pytest.mark.parametrize("kind", ["clear at once", "clear", "postgres"])
def test_the_same_servers_get_it_when_tls_is_only_preferred(rig, kind):
    assert PASSWORD.encode() in sign_in(rig, kind, "prefer")[0]


@pytest.mark.parametrize("kind", ["caching_sha2", "sha256"])
def test_prefer_uses_a_servers_key_where_there_is_no_tls(rig, kind):
    assert PASSWORD.encode() not in sign_in(rig, kind, "prefer")[0]
