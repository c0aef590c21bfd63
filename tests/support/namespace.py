"""A network of a test's own, for programs that choose their port and address themselves."""

import contextlib
import ctypes
import os
import socket
import subprocess

import pytest

from .basics import need

CLONE_NEWNET = 0x40000000
ADDRESS = "192.0.2.1"  # Reserved for examples.


@contextlib.contextmanager
def own_network():
    """Inside, this thread and the processes that it starts see loopback and one more interface."""
    need("ip=iproute2")
    libc = ctypes.CDLL(None, use_errno=True)
    named = socket.gethostbyname(socket.gethostname())
    with open("/proc/thread-self/ns/net") as usual:
        if libc.unshare(CLONE_NEWNET) != 0:
            pytest.skip(f"no network namespace: {os.strerror(ctypes.get_errno())}")
        try:
            commands = ["link add eth0 type veth peer name eth1"]
            commands += [f"link set {name} up" for name in ("lo", "eth0", "eth1")]
            commands += [f"address add {ADDRESS}/24 dev eth0", f"address replace {named}/32 dev lo"]
            subprocess.run(["ip", "-batch", "-"], input="\n".join(commands), text=True, check=True)
            yield
        finally:
            assert libc.setns(usual.fileno(), CLONE_NEWNET) == 0
