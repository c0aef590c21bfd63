"""Belfry's packages, the roots of Debian systems, and programs that run inside a root."""

import contextlib
import fcntl
import json
import os
import re
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from .basics import CACHE, PATIENCE, TOP, need, unique
from .process import BelfryProcess
from .providers import Browser

SUITES = {11: "bullseye", 12: "bookworm", 13: "trixie"}
ROOT_LASTS = 30 * 24 * 3600  # Seconds, after which a cached root is made anew.
PATH = "/usr/local/bin:/usr/bin:/usr/sbin:/bin:/sbin"


def run(*command, cwd="/", env=None, stdin="", timeout=None):
    """Its output. It must succeed."""
    __tracebackhide__ = True
    words = list(map(str, command))
    options = {"capture_output": True, "text": True, "timeout": timeout}
    done = subprocess.run(words, cwd=cwd, env=env, input=stdin, **options)
    assert done.returncode == 0, f"{words}:\n{done.stdout}{done.stderr}"
    return done.stdout + done.stderr


@contextlib.contextmanager
def _alone(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def need_root():
    if subprocess.run(["unshare", "--mount", "true"], capture_output=True).returncode:
        pytest.skip("a mount namespace needs root")


def packages(rig):
    """A folder with a copy of what `./dev package` makes. One run of the tests makes it once."""
    stamp = TOP / "build/packaged-for-tests"
    this_run = os.environ.get("PYTEST_XDIST_TESTRUNUID", str(os.getpid()))
    with _alone(stamp.with_suffix(".lock")):
        if not stamp.exists() or stamp.read_text() != this_run:
            run(TOP / "dev", "package")
            stamp.write_text(this_run)
        return shutil.copytree(TOP / "build/packages", rig.new_folder("packages") / "all")


def debian(release):
    """A tar file of that release's smallest system, with certificates and zones."""
    need_root()
    need("mmdebstrap", "debian-archive-keyring")
    path = CACHE / "roots" / f"debian-{release}.tar"
    with _alone(path.with_suffix(".lock")):
        if not path.exists() or time.time() - path.stat().st_mtime > ROOT_LASTS:
            mirrors = run("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian")
            partial = path.with_suffix(".partial.tar")
            options = ["--quiet", "--variant=apt", "--include=ca-certificates,tzdata"]
            options += [f"--dpkgopt=path-exclude=/usr/share/{part}/*" for part in ("doc", "locale")]
            run("mmdebstrap", *options, SUITES[release], partial, *mirrors.split()[:1])
            partial.rename(path)
    return path


def unpacked(rig, archive):
    """The folder, which is removed at the end even after a failure, since it is large."""
    folder = rig.new_folder("root")
    rig.callback(shutil.rmtree, folder)
    run("tar", "--extract", "--numeric-owner", "--file", archive, "--directory", folder)
    return folder


def libraries_named_in(program):
    """Those that it is linked to, and those that it loads on first use."""
    names = re.findall(rb"(?<=\0)lib[-+.\w]+\.so\.\d+(?=\0)", program.read_bytes())
    assert b"libical.so.3" in names
    return {name.decode() for name in names}


class Container(BelfryProcess):
    """Belfry as the first process of a read-only root, with no privilege, on this network.

    `mounts` has a writable folder or file of this machine for each path inside. `user` is UID:GID.
    Parts of /proc are covered, as by an engine, unless `unmasked`.
    """

    def __init__(
        self, rig, root, command, *, user, env, mounts, cwd="/", hostname="box", unmasked=False
    ):
        need("bwrap=bubblewrap")
        uid, gid = user.split(":")
        self._as_user = ["setpriv", "--reuid", uid, "--regid", gid, "--clear-groups"]
        self._as_user += ["--no-new-privs", "--bounding-set", "-all", "--inh-caps", "-all"]
        bwrap = ["bwrap", "--ro-bind", root, "/", "--dev", "/dev", "--proc", "/proc"]
        bwrap += ["--unshare-pid", "--as-pid-1", "--unshare-uts", "--hostname", hostname]
        bwrap += ["--perms", "1777", "--tmpfs", "/tmp", "--chdir", cwd]
        for inside, outside in mounts.items():
            bwrap += ["--bind", outside, inside]
        if unmasked:
            bwrap += ["unshare", "--mount-proc"]
        folder = rig.new_folder(hostname)
        command = [*bwrap, *self._as_user, *command]
        super().__init__(folder.name, folder, command, {"PATH": PATH} | env)
        rig.own(self).spawn()

    @property
    def first_pid(self):
        children = Path(f"/proc/{self.pid}/task/{self.pid}/children")
        return int(self.wait_until(children.read_text, "the container's first process"))

    def send_signal(self, number):
        """bwrap passes no signal on."""
        with contextlib.suppress(AssertionError, OSError):  # It has ended.
            os.kill(self.first_pid, number)

    def exec(self, *command, stdin="", env=None):
        """As `docker exec` does. Returns the output."""
        __tracebackhide__ = True
        enter = ["nsenter", "--target", self.first_pid, "--mount", "--pid", "--uts", "--wd"]
        env = self.env | (env or {})
        return run(*enter, *self._as_user, *command, stdin=stdin, env=env, timeout=PATIENCE)

    def perform(self, app, **job):
        """The message of a run of a new job, which must succeed."""
        name = unique("job")
        definitions = json.dumps({"jobs": [{"app": app, "name": name, **job}]})
        self.exec("belfry", "apply", "-", stdin=definitions)
        self.exec("belfry", "job", "trigger", f"{app}/{name}", "--wait")
        [record] = json.loads(
            self.exec("belfry", "run", "list", "--job", f"{app}/{name}", "--json")
        )
        return record["message"]

    def assert_signs_in_through(self, provider, url):
        """`provider` is a MockProvider."""
        self.exec("belfry", "group", "set", "staff", "--role", "viewer")
        browser, claims = Browser(), {"sub": "1", "preferred_username": "ann", "groups": ["staff"]}
        begun = browser.open(url + "/sign-in/oidc")
        browser.open(provider.authorize(begun.headers["Location"], claims))
        assert browser.open(url + "/api/v1/session").json["name"] == "ann"
