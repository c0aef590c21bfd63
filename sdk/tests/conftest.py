import pytest

pytest.register_assert_rewrite("support")

from support import Rig  # noqa: E402
from support.user import User  # noqa: E402


@pytest.fixture
def user(tmp_path):
    with Rig(tmp_path) as rig:
        yield User(rig, rig.node())
