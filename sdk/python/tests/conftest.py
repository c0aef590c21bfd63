import socket

import pytest


def _closed_url():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"http://127.0.0.1:{listener.getsockname()[1]}"


@pytest.fixture(scope="session")
def new_url():
    """A function that gives a loopback URL on which nothing listens."""
    return _closed_url


@pytest.fixture
def closed_url():
    return _closed_url()
