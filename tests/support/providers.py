"""Servers that know a company's people: Debian's slapd and glewlwyd, and a provider that lies."""

import base64
import hashlib
import hmac
import json
import re
import socket
import sqlite3
import subprocess
import time
from contextlib import closing, suppress
from http.cookies import SimpleCookie
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

from .access import PASSWORD
from .basics import free_port, need, unique
from .http import HANG, Reply, request, status_of
from .tls import Authority

CLIENT_SECRET = "a-secret-of-the-client"
BASE = "dc=example,dc=com"


class Browser:
    """Keeps cookies by port and path, and follows a redirect only when told to."""

    def __init__(self):
        self.cookies = {}

    def open(self, url, method="GET", body=None, headers=None):
        parts = urlsplit(url)
        held = [
            f"{name}={value}"
            for (port, path, name), value in self.cookies.items()
            if port == parts.port and parts.path.startswith(path) and value
        ]
        response = request(method, url, body, {"Cookie": "; ".join(held), **(headers or {})})
        for line in response.headers.get_all("Set-Cookie", []):
            name, cookie = next(iter(SimpleCookie(line).items()))
            self.cookies[parts.port, cookie["path"], name] = cookie.value
        return response

    def caller(self, node):
        return self.open(node.url + "/api/v1/session")


def oidc_node(rig, issuer, *flags, url=None, **options):
    env = {"BELFRY_OIDC_CLIENT_SECRET": CLIENT_SECRET}
    flags = "--oidc-issuer", issuer, "--oidc-client-id", "belfry", *flags
    node = rig.node(*flags, env=env, start=False, **options)
    node.flags += ["--url", url or node.url]
    return node.start()


def _openssl(*arguments, stdin=b""):
    command = ["openssl", *arguments]
    return subprocess.run(command, input=stdin, check=True, capture_output=True).stdout


def _base64(data):
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


class Key:
    def __init__(self, folder):
        need("openssl")
        self.name = unique("key")
        self.file = folder / f"{self.name}.pem"
        _openssl("genrsa", "-out", self.file, "2048")
        modulus = _openssl("rsa", "-in", self.file, "-noout", "-modulus").decode().split("=")[1]
        number = _base64(bytes.fromhex(modulus))
        self.jwk = {"kty": "RSA", "kid": self.name, "n": number, "e": "AQAB"}

    def sign(self, claims, algorithm="RS256", name=None):
        header = {"alg": algorithm, "kid": name or self.name}
        text = ".".join(_base64(json.dumps(part).encode()) for part in (header, claims)).encode()
        signature = b""
        if algorithm == "RS256":
            signature = _openssl("dgst", "-sha256", "-sign", self.file, stdin=text)
        elif algorithm == "HS256":
            signature = hmac.digest(CLIENT_SECRET.encode(), text, "sha256")
        return f"{text.decode()}.{_base64(signature)}"


class MockProvider:
    """Lets anybody in, with whatever token a test wants. Each refresh token works once."""

    def __init__(self, rig):
        self.key = Key(rig.folder)
        self.grants = {}
        self.person = None  # The claims of whoever comes to /authorize in a real browser.
        self.hangs = False
        self.gives_refresh_tokens = True
        self.server = rig.server(self._answer)
        self.issuer = self.server.url

    def authorize(self, url, claims, sign=None):
        """Gives the URL to which the browser comes back. A recheck sees changes to `claims`."""
        query = dict(parse_qsl(urlsplit(url).query))
        code = unique("code")
        self.grants[code] = query, claims, sign
        return f"{query['redirect_uri']}?{urlencode({'code': code, 'state': query['state']})}"

    def _answer(self, asked):
        if self.hangs:
            return HANG
        if asked.path.startswith("/authorize?"):
            return Reply(status=303, headers={"Location": self.authorize(asked.path, self.person)})
        if asked.path == "/keys":
            return {"keys": [self.key.jwk]}
        if asked.path == "/token":
            return self._trade(dict(parse_qsl(asked.text)))
        return {
            "issuer": self.issuer,
            "authorization_endpoint": self.issuer + "/authorize",
            "token_endpoint": self.issuer + "/token",
            "jwks_uri": self.issuer + "/keys",
        }

    def _trade(self, form):
        grant = self.grants.pop(form.get("code") or form["refresh_token"], None)
        if not grant:
            return Reply({"error": "invalid_grant"}, 400)
        query, claims, sign = grant
        usual = {"iss": self.issuer, "aud": "belfry", "exp": int(time.time()) + 300}
        if "code" in form:
            digest = hashlib.sha256(form["code_verifier"].encode()).digest()
            assert _base64(digest) == query["code_challenge"]
            usual["nonce"] = query["nonce"]
        tokens = {"access_token": "unused", "id_token": (sign or self.key.sign)(usual | claims)}
        if self.gives_refresh_tokens:
            tokens["refresh_token"] = unique("refresh-token")
            self.grants[tokens["refresh_token"]] = grant
        return tokens


class Glewlwyd:
    SCHEMA = Path("/usr/share/dbconfig-common/data/glewlwyd/install/sqlite3")

    def __init__(self, rig):
        need("glewlwyd", "openssl")
        self.folder = rig.new_folder("provider")
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        self.issuer = self.url + "/api/oidc"
        self._make_database()
        config = self.folder / "glewlwyd.conf"
        config.write_text(f"""
            port={port}
            bind_address="127.0.0.1"
            external_url="{self.url}"
            login_url="login.html"
            api_prefix="api"
            log_mode="console"
            log_level="INFO"
            cookie_secure=0
            session_expiration=3600
            session_key="provider_session"
            admin_scope="g_admin"
            profile_scope="g_profile"
            user_module_path="/usr/lib/glewlwyd/user"
            user_middleware_module_path="{rig.new_folder("none")}"
            client_module_path="/usr/lib/glewlwyd/client"
            user_auth_scheme_module_path="/usr/lib/glewlwyd/scheme"
            plugin_module_path="/usr/lib/glewlwyd/plugin"
            hash_algorithm="SHA512"
            database={{type="sqlite3"; path="{self.folder}/glewlwyd.db";}};
        """)
        self.process = rig.process("glewlwyd", "glewlwyd", f"--config-file={config}")
        self.process.wait_until(lambda: status_of(self.url + "/config"), "glewlwyd to listen")
        self.admin = Browser()
        self._call(self.admin, "POST", "/auth", {"username": "admin", "password": "password"})
        self._call(self.admin, "POST", "/mod/plugin", self._plugin())

    def _make_database(self):
        """Its users get the property `groups`."""
        with closing(sqlite3.connect(self.folder / "glewlwyd.db")) as database, database:
            database.executescript(self.SCHEMA.read_text())
            database.execute(
                "UPDATE g_user_module_instance SET gumi_parameters = "
                "json_set(gumi_parameters, '$.data-format.groups', json(?))",
                [json.dumps({"multiple": True, "read": True, "write": True})],
            )

    def _plugin(self, kind="rsa"):
        curve = "-algorithm", "EC", "-pkeyopt", "ec_paramgen_curve:P-256"
        key = _openssl("genpkey", *(curve if kind == "ecdsa" else ("-algorithm", "RSA")))
        claims = {"preferred_username": "username", "groups": "groups"}
        parameters = {
            "iss": self.issuer,
            "jwt-type": kind,
            "jwt-key-size": "256",
            "key": key.decode(),
            "cert": _openssl("pkey", "-pubout", stdin=key).decode(),
            "jwks-show": True,
            "access-token-duration": 300,
            "refresh-token-duration": 3600,
            "code-duration": 300,
            "refresh-token-rolling": True,
            "refresh-token-one-use": "always",
            "auth-type-code-enabled": True,
            "auth-type-refresh-enabled": True,
            "pkce-allowed": True,
            "pkce-required": True,
            "claims": [
                {"name": name, "user-property": source, "type": "string", "mandatory": True}
                for name, source in claims.items()
            ],
        }
        return {"module": "oidc", "name": "oidc", "display_name": "oidc", "parameters": parameters}

    def _call(self, browser, method, path, body=None):
        response = browser.open(f"{self.url}/api{path}", method, body)
        assert response.status == 200, (path, response, self.process.log[-2000:])

    def rotate_key(self, kind):
        """`kind` is rsa, rsa-pss or ecdsa."""
        self._call(self.admin, "PUT", "/mod/plugin/oidc", self._plugin(kind))
        self._call(self.admin, "PUT", "/mod/plugin/oidc/reset")

    def add_client(self, node):
        client = {
            "client_id": "belfry",
            "confidential": True,
            "client_secret": CLIENT_SECRET,
            "token_endpoint_auth_method": ["client_secret_basic"],
            "authorization_type": ["code", "refresh_token"],
            "redirect_uri": [node.url + "/sign-in/oidc/callback"],
            "scope": [],
            "enabled": True,
        }
        self._call(self.admin, "POST", "/client", client)

    def add_person(self, *groups, name=None):
        name = name or unique("person")
        person = {"username": name, "password": PASSWORD, "scope": ["openid"], "groups": groups}
        self._call(self.admin, "POST", "/user", person | {"enabled": True})
        return name

    def set_groups(self, name, *groups):
        person = {"scope": ["openid"], "groups": groups, "enabled": True}
        self._call(self.admin, "PUT", f"/user/{name}", person)

    def remove_person(self, name):
        self._call(self.admin, "DELETE", f"/user/{name}")

    def authorize(self, url, name):
        """Does what its login page would. Gives the URL to which the browser comes back."""
        browser = Browser()
        self._call(browser, "POST", "/auth", {"username": name, "password": PASSWORD})
        self._call(browser, "PUT", "/auth/grant/belfry", {"scope": "openid"})
        return browser.open(url + "&g_continue").headers["Location"]


class Slapd:
    """It wants TLS, hides its entries from strangers, and lets a bind with no password succeed."""

    MANAGER = f"cn=manager,{BASE}"

    def __init__(self, rig):
        need("/usr/sbin/slapd=slapd", "ldapmodify=ldap-utils")
        folder = rig.new_folder("directory")
        self.authority = Authority(folder)
        certificate, key = self.authority.issue()
        port = free_port()
        self.url, self.plain_url = f"ldaps://127.0.0.1:{port}", f"ldap://127.0.0.1:{free_port()}"
        config = f"""
            include /etc/ldap/schema/core.schema
            include /etc/ldap/schema/cosine.schema
            include /etc/ldap/schema/inetorgperson.schema
            include /etc/ldap/schema/nis.schema
            modulepath /usr/lib/ldap
            moduleload back_mdb
            TLSCertificateFile {certificate}
            TLSCertificateKeyFile {key}
            security tls=1
            allow bind_anon_dn
            database mdb
            dbnosync
            directory {folder}
            suffix {BASE}
            rootdn {self.MANAGER}
            rootpw "{PASSWORD}"
            access to * by anonymous auth
        """
        (folder / "slapd.conf").write_text(re.sub(r"^ +", "", config, flags=re.M))
        options = "-d", "0", "-f", folder / "slapd.conf", "-h", f"{self.url} {self.plain_url}"
        self.process = rig.process("slapd", "/usr/sbin/slapd", *options)

        def listens():
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                return True

        self.process.wait_until(listens, "slapd to listen")
        self._change(BASE, "add", "objectClass: domain")

    def _change(self, dn, kind, *lines):
        command = ["ldapmodify", "-x", "-H", self.url, "-D", self.MANAGER, "-w", PASSWORD]
        text = "\n".join([f"dn: {dn}", f"changetype: {kind}", *lines, ""])
        env = {"LDAPTLS_CACERT": str(self.authority.file)}
        done = subprocess.run(command, input=text, text=True, env=env, capture_output=True)
        assert done.returncode == 0, done.stderr

    @staticmethod
    def _dn(name):
        return f"cn=Doe\\, J. ({name}),{BASE}"  # A filter must escape this.

    def add_group(self, group):
        self._change(f"cn={group},{BASE}", "add", "objectClass: groupOfNames", f"member: {BASE}")

    def add_posix_group(self, group, member):
        lines = "objectClass: posixGroup", "gidNumber: 100", f"memberUid: {member}"
        self._change(f"cn={group},{BASE}", "add", *lines)

    def add_person(self, *groups, name=None):
        name = name or unique("person")
        lines = "objectClass: inetOrgPerson", "sn: Doe", f"uid: {name}", f"userPassword: {PASSWORD}"
        self._change(self._dn(name), "add", *lines)
        for group in groups:
            self.change_member("add", group, name)
        return name

    def change_member(self, how, group, name):
        self._change(f"cn={group},{BASE}", "modify", f"{how}: member", f"member: {self._dn(name)}")

    def remove_person(self, name):
        self._change(self._dn(name), "delete")

    def node(self, rig, *flags, url=None, authority=None, **options):
        env = {"BELFRY_LDAP_BIND_DN": self.MANAGER, "BELFRY_LDAP_PASSWORD": PASSWORD}
        flags = "--ldap-url", url or self.url, "--ldap-base", BASE, *flags
        return rig.node(*flags, "--ca-file", (authority or self.authority).file, env=env, **options)
