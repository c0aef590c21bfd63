"""Nothing that an earlier release gave its users has gone."""

import json

import pytest

from support import released

MAY_CHANGE = ("/description", "/summary", "/title", "/info/version")


@pytest.mark.parametrize("folder", released.stores("sqlite"), ids=lambda path: path.parent.name)
def test_a_sqlite_store_opens_whole(rig, folder):
    released.assert_opens_whole(rig, folder)


@pytest.mark.parametrize("folder", released.stores("sqlite"), ids=lambda path: path.parent.name)
def test_a_backup_restores_whole(rig, folder):
    released.assert_restores_whole(rig, folder)


def test_the_sdk_exports_every_symbol():
    promised = (released.FOLDER / "sdk-symbols.txt").read_text().split()
    assert promised and not set(promised) - set(released.exported_symbols())


def test_the_api_keeps_every_route_member_and_choice(rig):
    promised = released.facts(json.loads((released.FOLDER / "openapi.json").read_text()))
    present = released.facts(json.loads(rig.belfry("openapi").stdout))
    assert promised and not [
        fact for fact in promised - present if not fact[0].endswith(MAY_CHANGE)
    ]
