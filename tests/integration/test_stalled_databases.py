"""A database that stalls between the decision to start a run and its start."""

import pytest

from support.by_hand import HandStore
from support.databases import SERVERS
from support.stalls import StallTests


class TestServers(StallTests):
    @pytest.fixture(params=list(SERVERS))
    def store(self, request, rig, database_server):
        return HandStore(rig, database_server, request.param)
