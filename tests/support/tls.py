"""A certificate authority of the test's own, and HTTPS servers and nodes that it vouches for."""

import contextlib
import socket
import ssl
import subprocess
import urllib.request

from .basics import PATIENCE, need, unique
from .http import NO_ANSWER, Server


def _certify(folder, name, *options):
    files = folder / f"{name}.pem", folder / f"{name}.key"
    command = ["openssl", "req", "-x509", "-noenc", "-subj", f"/CN={name}", *options]
    command += ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"]
    subprocess.run(
        [*command, "-out", files[0], "-keyout", files[1]], check=True, capture_output=True
    )
    return files


class Authority:
    def __init__(self, folder):
        need("openssl")
        self.folder = folder
        usage = "keyUsage=keyCertSign"  # Python 3.13 trusts no authority without it.
        self.file, self.key = _certify(folder, unique("authority"), "-addext", usage)

    def issue(self, names="IP:127.0.0.1", days=90):
        """Returns the files of a certificate and of its key."""
        options = ["-CA", self.file, "-CAkey", self.key, "-days", str(days)]
        options += ["-addext", f"subjectAltName={names}", "-addext", "basicConstraints=CA:FALSE"]
        return _certify(self.folder, unique("server"), *options)

    def context(self):
        """Trusts this authority alone, under any name."""
        context = ssl.create_default_context(cafile=self.file)
        context.check_hostname = False
        return context

    def certificate_at(self, port):
        with (
            socket.create_connection(("127.0.0.1", port), PATIENCE) as plain,
            self.context().wrap_socket(plain) as link,
        ):
            return ssl.DER_cert_to_PEM_cert(link.getpeercert(binary_form=True))

    def start_node(self, rig, files, *flags):
        """Gives the node and its URL. Only that URL works, so not the node's own methods."""
        node = rig.node("--tls-cert", files[0], "--tls-key", files[1], *flags, start=False)
        url = f"https://127.0.0.1:{node.port}"

        def ready():
            with contextlib.suppress(*NO_ANSWER):
                return urllib.request.urlopen(url + "/readyz", context=self.context()).read()

        node.spawn().wait_until(ready, "the node to be ready")
        return node, url


class TlsServer(Server):
    def __init__(self, files, answer=lambda request: {}):
        self.context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.context.load_cert_chain(*files)
        super().__init__(answer)
        self.url = f"https://127.0.0.1:{self.port}"

    def get_request(self):
        plain, peer = super().get_request()
        return self.context.wrap_socket(plain, server_side=True), peer
