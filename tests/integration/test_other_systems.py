"""The archive and `scripts/need`, on systems other than the one that built them."""

import os
import shutil
import subprocess

import pytest

from support import TOP, free_port, request
from support.access import PASSWORD
from support.archives import Shelf, tar
from support.http import status_of
from support.providers import BASE, CLIENT_SECRET, MockProvider, Slapd
from support.roots import PATH, Container, debian, libraries_named_in, packages, run, unpacked
from support.tls import Authority, TlsServer

pytestmark = pytest.mark.timeout(1800, func_only=False)  # With an empty compiler cache.

NOBODY = 65534
FOLDER = "opt/any folder: even $this"
CALENDAR = """BEGIN:VCALENDAR
VERSION:2.0
BEGIN:VEVENT
UID:1
DTSTART;VALUE=DATE:20310501
SUMMARY:Closed
END:VEVENT
END:VCALENDAR
"""


@pytest.fixture(scope="module")
def archive(module_rig):
    [path] = packages(module_rig).glob("*.tar.gz")
    return path


@pytest.fixture(scope="module", params=[11, 13])
def root(request, module_rig, archive):
    """A bare Debian, with the archive unpacked and a link to its program."""
    root = unpacked(module_rig, debian(request.param))
    (root / FOLDER).mkdir()
    run("tar", "--extract", "--strip-components=1", "--file", archive, "-C", root / FOLDER)
    (root / "usr/local/bin/belfry").symlink_to(f"/{FOLDER}/bin/belfry")
    (root / "etc/hosts").write_text("127.0.0.1 localhost\n")
    return root


@pytest.fixture(scope="module")
def directory(module_rig):
    directory = Slapd(module_rig)
    directory.add_group("staff")
    return directory


def serve(rig, root, *flags, env=None):
    home, port = rig.new_folder("home"), free_port()
    os.chown(home, NOBODY, NOBODY)
    url = f"http://localhost:{port}"
    command = ["belfry", "serve", "--listen", f"127.0.0.1:{port}", "--zone", "Asia/Tokyo", *flags]
    env = {"HOME": "/home", "BELFRY_SERVER": url, "BELFRY_URL": url} | (env or {})
    node = Container(rig, root, command, user=f"{NOBODY}:{NOBODY}", env=env, mounts={"/home": home})
    node.wait_until(lambda: status_of(url + "/readyz") == 200, "the node to be ready")
    return node


def test_the_archive_runs_on_its_own_libraries_and_jobs_on_the_systems(rig, root):
    node = serve(rig, root, "--agent")

    assert node.exec("cat", "/proc/1/comm") == "belfry\n"
    libraries = [line for line in node.exec("cat", "/proc/1/maps").splitlines() if ".so" in line]
    assert libraries and all(FOLDER in line for line in libraries)
    its_libc = node.perform(
        "local", command=["grep", "-m1", "-o", "/.*/libc[-.]", "/proc/self/maps"]
    )
    assert its_libc.startswith(("/lib/", "/usr/lib/"))
    calendar = node.exec("belfry", "import", "calendar", "-", "--name", "days", stdin=CALENDAR)
    assert "2031-05-01" in calendar


def test_the_archive_has_all_that_the_program_may_load(root):
    own = f"/{FOLDER}/lib/belfry"
    for name in libraries_named_in(root / FOLDER / "lib/belfry/program"):
        loader = [f"{own}/belfry", "--library-path", "$ORIGIN", "--list", f"{own}/{name}"]
        found = [line for line in run("chroot", root, *loader).splitlines() if "=>" in line]
        assert all(own in line for line in found), found


def test_the_archive_calls_https_by_name_and_trusts_the_systems_certificates(rig, root):
    authority = Authority(rig.folder)
    shutil.copy(authority.file, root / "etc/ssl/certs/ca-certificates.crt")
    server = rig.own(TlsServer(authority.issue("DNS:localhost")))
    node = serve(rig, root, "--agent", "--allow-net", "127.0.0.1")

    node.perform("local", http={"url": f"https://localhost:{server.port}/ping"})

    assert [request.path for request in server.requests] == ["/ping"]


def test_the_archive_unpacks_an_artifact(rig, root):
    artifact = Shelf(rig).put("tools.tar.xz", tar({"南": b"unpacked"}, "xz"))
    node = serve(rig, root, "--agent", "--allow-net", "127.0.0.1")

    assert node.perform("local", command=["cat", "南"], artifact=artifact) == "unpacked"


def test_the_archive_signs_people_in_by_openid_and_ldap(rig, root, directory):
    provider = MockProvider(rig)
    shutil.copy(directory.authority.file, root / "etc/ssl/certs/ca-certificates.crt")
    flags = ["--oidc-issuer", provider.issuer, "--oidc-client-id", "belfry"]
    flags += ["--ldap-url", directory.url, "--ldap-base", BASE, "--ldap-bind-dn", Slapd.MANAGER]
    secrets = {"BELFRY_OIDC_CLIENT_SECRET": CLIENT_SECRET, "BELFRY_LDAP_PASSWORD": PASSWORD}
    node = serve(rig, root, *flags, env=secrets)
    url = node.env["BELFRY_URL"]

    node.assert_signs_in_through(provider, url)
    account = {"name": directory.add_person("staff"), "password": PASSWORD}
    assert request("POST", url + "/api/v1/session", account).json["provider"] == "ldap"


def test_the_archive_works_on_a_database_server(rig, root, database):
    node = serve(rig, root, "--agent", "--store", database.url)

    assert node.perform("local", command=["echo", "stored"]) == "stored"


def test_need_installs_with_any_apt_and_otherwise_names_what_is_lacking(rig):
    root = unpacked(rig, debian(13))
    shutil.copy(TOP / "scripts/need", root / "usr/local/bin")

    def need(*wanted, user=0):
        command = ["chroot", f"--userspec={user}", root, "need", "sh=dash", *wanted]
        done = subprocess.run(command, env={"PATH": PATH}, capture_output=True, text=True)
        return done.returncode, done.stderr.strip().rpartition(". Please install")[::2]

    def asks(why, package):
        return 1, (why, f" these, as Debian 12 calls them: {package}")

    assert need("make", user=NOBODY) == asks(
        "This account is not root, and there is no sudo", "make"
    )
    assert need("make")[0] == 0 and (root / "usr/bin/make").exists()
    (root / "usr/bin/apt-get").unlink()
    assert need("make", "cc=gcc") == asks("This system has no apt", "gcc")
    assert need("make") == (0, ("", ""))


def test_the_builds_needs_are_found_with_no_dpkg(tmp_path):
    """As on a system that has them all under other names."""
    for name in "dpkg-query", "apt-get":
        (tmp_path / name).symlink_to(shutil.which("false"))
    path = f"{tmp_path}:{os.environ['PATH']}"

    script = "source scripts/common.sh && need_compiler"
    assert run("bash", "-c", script, cwd=TOP, env={"PATH": path}) == ""
