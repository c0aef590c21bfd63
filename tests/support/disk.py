"""A small disk for a node's data folder."""

import errno
import shutil
import subprocess
from pathlib import Path

import pytest

NAMESPACE = ["unshare", "--map-root-user", "--mount"]


class SmallDisk:
    """A tmpfs that only the programs started with `wrapper` can see."""

    def __init__(self, rig, size="64m"):
        self.folder = rig.new_folder("disk")
        mount = ["mount", "-t", "tmpfs", "-o", f"size={size}", "tmpfs", self.folder]
        if subprocess.run([*NAMESPACE, *mount], capture_output=True, check=False).returncode:
            pytest.skip("this account may not mount a tmpfs in a namespace of its own")
        script = '"$@" && echo mounted && exec sleep infinity'
        holder = rig.process("disk", *NAMESPACE, "sh", "-c", script, "sh", *mount)
        holder.wait_log("mounted")
        self.wrapper = ["nsenter", f"--target={holder.pid}", "-U", "-m", "--preserve-credentials"]
        self.inside = Path(f"/proc/{holder.pid}/root{self.folder}")  # As the test can see it.
        self.filler = self.inside / "filler"

    @property
    def free(self):
        return shutil.disk_usage(self.inside).free

    def fill(self, node):
        with self.filler.open("ab", buffering=0) as filler, pytest.raises(OSError) as full:
            while True:
                filler.write(bytes(1 << 20))
        assert full.value.errno == errno.ENOSPC

    def make_room(self, node):
        self.filler.unlink()

    def remount(self, mode):
        command = ["mount", "-o", f"remount,bind,{mode}", self.folder]
        subprocess.run([*self.wrapper, *command], check=True)


def node_on(rig, disk, *flags):
    node = rig.node(*flags, store=None, data=disk.folder / "data", start=False)
    node.wrapper = disk.wrapper
    return node.start()
