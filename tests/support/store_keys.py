"""Tests of BELFRY_STORE_KEY that hold on every kind of store. `store` is a HandStore."""

import atexit
import json
import secrets
import socket
from functools import cache

import pytest

from .node import app_token

KEY, NEXT_KEY = secrets.token_hex(32), secrets.token_hex(32)
CONVERTED = "the store is now encrypted with BELFRY_STORE_KEY alone"
MARK = "s3cr3t"  # In every secret below.
DEFINITIONS = """
apps:
  - name: found
    token: s3cr3t-of-the-app
    discovery: {consul: {url: "http://CLOSED", service: s, token: s3cr3t-of-consul}}
  - name: kept
    discovery: {zookeeper: {hosts: "CLOSED", service: s, digest: "user:s3cr3t-of-zookeeper"}}
  - name: pods
    discovery: {kubernetes: {url: "https://CLOSED", service: s, token: s3cr3t-of-kubernetes}}
channels: [{name: ops, type: webhook, url: "https://CLOSED/s3cr3t", secret: s3cr3t-signs}]
jobs:
  - {app: shop, name: dump, command: [dump], env: {PASSWORD: s3cr3t-in-version-1}}
  - {app: shop, name: deploy, handler: succeed, hook: {verify: bearer, secret: s3cr3t-of-the-hook}}
  - {app: shop, name: plain, script: {language: shell, source: echo s3cr3t-in-a-script}}
  - {app: shop, name: gone, command: [gone], env: {PASSWORD: s3cr3t-of-a-removed-job}}
workflows:
  - app: shop
    name: nightly
    hook: {verify: github, secret: s3cr3t-of-a-workflow}
    steps:
      - {job: split, command: [split], env: {URL: s3cr3t-of-a-step}, secret_keys: [env.URL]}
      - {job: tell, needs: [split], http: {url: /, headers: {Authorization: s3cr3t-in-a-header}}}
"""


def keys(key=None, old=None):
    return {"BELFRY_STORE_KEY": key, "BELFRY_STORE_OLD_KEY": old}


@cache
def _closed_socket():
    """It keeps its port, and refuses every connection."""
    held = socket.socket()
    held.bind(("127.0.0.1", 0))
    atexit.register(held.close)
    return held


def fill(node):
    node.add_app("shop")
    node.api("PUT", "/apps/shop/secrets/NAMED", {"value": "s3cr3t-by-name"})
    node.apply(DEFINITIONS.replace("CLOSED", f"127.0.0.1:{_closed_socket().getsockname()[1]}"))
    env = {"PASSWORD": "s3cr3t-in-version-2", "NAMED": "{{secret.NAMED}}"}
    node.add_job("shop", "dump", command=["dump"], env=env)
    node.api("DELETE", "/apps/shop/jobs/gone")


def assert_whole(rig, node):
    assert node.get("/apps/found/token")["token"] == "s3cr3t-of-the-app"
    assert len(node.list("/apps/shop/jobs/dump/versions")) == 2
    assert "unreadable" not in json.dumps([node.get("/export"), node.list("/channels")])
    assert "s3cr3t-in-a-script" in json.dumps(node.list("/audit", name="shop/plain"))
    executor = rig.linked(node, "shop")
    node.trigger("shop/dump")
    env = executor.wait_run().body["task"]["env"]
    assert env == {"PASSWORD": "s3cr3t-in-version-2", "NAMED": "s3cr3t-by-name"}
    executor.wait_acknowledged(executor.runs[0].id)
    executor.leave()


def all_rows(store):
    listing = {
        "sqlite": "SELECT name FROM sqlite_master WHERE type = 'table'",
        "postgres": "SELECT tablename FROM pg_tables WHERE schemaname = 'public'",
        "mysql": "SHOW TABLES",
    }[store.database.url.split(":")[0] if store.database else "sqlite"]
    tables = sorted(name for (name,) in store.sql(listing))
    return {name: sorted(map(repr, store.sql(f"SELECT * FROM {name}"))) for name in tables}


def content(store):
    """All rows; of SQLite, all bytes of its files, with their free pages and logs."""
    if store.database:
        return repr(all_rows(store))
    return repr([path.read_bytes() for path in store.data.glob("*.db*")])


def key_ids(store):
    """Those that definitions are sealed with, and None if any is in the clear."""
    tables = ("definitions", "jobs", "job_versions")
    specs = [spec for table in tables for (spec,) in store.sql(f"SELECT spec FROM {table}")]
    return {int(spec.split(":")[1], 16) if spec.startswith("sealed:") else None for spec in specs}


def refusal(store, env):
    node = store.node(env=env, start=False).spawn()
    assert node.wait() == 1
    return node.log


def filled(store, env=None):
    node = store.node(env=env)
    fill(node)
    node.stop()


class StoreKeys:
    def test_a_store_is_converted_and_then_needs_its_key(self, rig, store):
        node = store.node()
        fill(node)
        node.stop() if store.database else node.kill()  # That leaves SQLite's log full.
        assert MARK in content(store)

        node = store.node(env=keys(KEY))
        assert CONVERTED in node.log
        assert MARK not in content(store) and app_token("shop") not in content(store)
        assert_whole(rig, node)
        node.add_job("shop", "later", command=["later"], env={"TOKEN": MARK})
        node.stop()
        assert MARK not in content(store)

        before = all_rows(store)
        assert "is encrypted, and BELFRY_STORE_KEY is not set" in refusal(store, keys())
        assert "is not the key that the store is encrypted with" in refusal(store, keys(NEXT_KEY))
        assert all_rows(store) == before

    def test_the_key_is_changed_and_taken_off(self, rig, store):
        filled(store, keys(KEY))
        [first] = key_ids(store)
        store.node(env=keys(NEXT_KEY, KEY)).stop()
        [second] = key_ids(store)
        assert first and second and first != second
        assert store.database or f"{first:x}" not in content(store)
        assert "is not the key" in refusal(store, keys(KEY))
        node = store.node(env=keys(NEXT_KEY))
        assert_whole(rig, node)
        node.stop()

        store.node(env=keys("none", NEXT_KEY)).stop()
        assert key_ids(store) == {None}
        assert_whole(rig, store.node())

    def test_a_change_that_was_cut_off_goes_on(self, rig, store):
        node = store.node(env=keys(KEY))
        fill(node)
        node.apply({"jobs": [{"app": "shop", "name": f"j{n}", "handler": "h"} for n in range(600)]})
        node.stop()
        old_id, old_spec = store.counter("key_id"), store.spec("shop/dump")
        store.node(env=keys(NEXT_KEY, KEY)).stop()
        store.sql("UPDATE jobs SET spec = ? WHERE name = 'shop/dump'", old_spec)
        store.sql("INSERT INTO belfry VALUES ('old_key_id', ?)", old_id)

        assert "still encrypted with the key before this one" in refusal(store, keys(NEXT_KEY))
        node = store.node(env=keys(NEXT_KEY, KEY))
        assert key_ids(store) == {store.counter("key_id")} and not store.counter("old_key_id")
        assert_whole(rig, node)

    @pytest.mark.parametrize("source_key", [None, KEY], ids=["clear", "encrypted"])
    def test_a_backup_is_restored_under_a_new_key(self, rig, store, source_key):
        source = rig.node(store=None, env=keys(source_key))
        fill(source)
        backup = rig.folder / "belfry.backup"
        source.cli("backup", backup)
        source.stop()
        assert (MARK in backup.read_text()) == (source_key is None)

        place = ["--store", store.database.url] if store.database else ["--data", store.data]
        if source_key:
            for env, cause in (keys(), "is not set"), (keys(NEXT_KEY), "is not the key"):
                refused = rig.belfry("restore", backup, *place, env=env, status=1).stderr
                assert cause in refused and "the backup" in refused
            assert not key_ids(store) and not store.counter("key_id")
        rig.belfry("restore", backup, *place, env=keys(NEXT_KEY, source_key))
        assert MARK not in content(store)
        assert_whole(rig, store.node(env=keys(NEXT_KEY)))
