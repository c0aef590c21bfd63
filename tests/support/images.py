"""Debian's docker-registry, and small images that are made of this machine's own programs."""

import base64
import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from .basics import free_port, need
from .http import status_of

USER, PASSWORD = "reader", "open-sesame"
PASSWORD_BCRYPT = "$2b$04$belfrybelfrybelfrybeluFsRLQERS8Czh4eSbhucQ4LdCKrfbnkC"
PROGRAMS = ("sh", "cat", "date", "id", "ls", "sleep", "true")


def need_sandbox():
    """Skips the test on a machine that permits no user namespace."""
    need("bwrap=bubblewrap")
    command = ["bwrap", "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "true"]
    tried = subprocess.run(command, capture_output=True, text=True, check=False)
    if tried.returncode:
        pytest.skip(f"this machine permits no sandbox: {tried.stderr.strip()}")


def _run(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def _copy_programs(root):
    (root / "bin").mkdir(parents=True)
    for name in PROGRAMS:
        program = shutil.which(name)
        shutil.copy(program, root / "bin" / name)
        for library in re.findall(r"/\S+", _run("ldd", program)):
            copy = root / Path(library).relative_to("/")
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(library, copy)


class Registry:
    def __init__(self, rig, with_password=False, tls=None):
        """`tls` is the files of a certificate and of its key."""
        need("docker-registry", "skopeo", "umoci")
        self.rig = rig
        self.folder = rig.new_folder("images")
        self.host = f"127.0.0.1:{free_port()}"
        config = {
            "version": "0.1",
            "storage": {"filesystem": {"rootdirectory": str(self.folder / "store")}},
            "http": {"addr": self.host},
        }
        if tls:
            config["http"]["tls"] = {"certificate": str(tls[0]), "key": str(tls[1])}
        if with_password:
            passwords = self.folder / "passwords"
            passwords.write_text(f"{USER}:{PASSWORD_BCRYPT}\n")
            config["auth"] = {"htpasswd": {"realm": "test", "path": str(passwords)}}
        (self.folder / "config.yml").write_text(json.dumps(config))
        self.process = rig.process(
            "registry", "docker-registry", "serve", self.folder / "config.yml"
        )
        self.process.wait_until(lambda: status_of(f"http://{self.host}/v2/"), "the registry")
        self.agent_flags = ["--allow-net", "127.0.0.1", "--insecure-registry", self.host]

    def auth_file(self, password=PASSWORD):
        path = self.rig.new_folder("login") / "auth.json"
        secret = base64.b64encode(f"{USER}:{password}".encode()).decode()
        path.write_text(json.dumps({"auths": {self.host: {"auth": secret}}}))
        return path

    def push(self, name, files, *config):
        """`files` maps a path to text, or to a Path for a link. `config` is for `umoci config`.
        Returns the image's name by its tag, and by its digest."""
        work = self.rig.new_folder("image")
        _copy_programs(work / "root")
        for path, content in files.items():
            file = work / "root" / path
            file.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, Path):
                file.symlink_to(content)
            else:
                file.write_text(content)
        image = f"{work}/layout:new"
        _run("umoci", "init", "--layout", work / "layout")
        _run("umoci", "new", "--image", image)
        _run("tar", "-C", work / "root", "-cf", work / "layer.tar", ".")
        _run("umoci", "raw", "add-layer", "--image", image, work / "layer.tar")
        _run("umoci", "config", "--image", image, *config)
        tagged = f"{self.host}/{name}"
        flags = ["--dest-tls-verify=false", "--authfile", self.auth_file()]
        flags += ["--digestfile", work / "digest"]
        _run("skopeo", "copy", *flags, f"oci:{image}", f"docker://{tagged}")
        return tagged, f"{tagged}@{(work / 'digest').read_text()}"
