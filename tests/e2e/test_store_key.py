"""BELFRY_STORE_KEY on SQLite. tests/integration/test_store_keys.py has servers and clusters."""

import pytest

from support import released, store_keys
from support.by_hand import HandStore
from support.store_keys import KEY, MARK, content, filled, key_ids, keys, refusal


@pytest.fixture
def store(rig):
    return HandStore(rig, None, "sqlite")


class TestStoreKeys(store_keys.StoreKeys):
    pass


@pytest.mark.parametrize("folder", released.stores("sqlite"), ids=lambda path: path.parent.name)
def test_a_released_store_is_converted_whole(rig, store, folder):
    released.assert_opens_whole(rig, folder, data=store.data, env=keys(KEY))
    assert None not in key_ids(store) and released.APP_TOKEN not in content(store)


@pytest.mark.parametrize(
    ("env", "cause"),
    [
        (keys("hunter2"), "must have at least 32 random characters"),
        (keys(old=KEY), "BELFRY_STORE_OLD_KEY needs BELFRY_STORE_KEY"),
    ],
)
def test_a_useless_key_is_refused_before_anything_is_made(store, env, cause):
    log = refusal(store, env)
    assert cause in log and "hunter2" not in log and KEY not in log
    assert not list(store.data.iterdir())


def test_the_key_comes_from_a_file_and_no_script_sees_it(rig, store):
    (rig.folder / "key").write_text(KEY + "\n")
    store.node(env={"BELFRY_STORE_KEY_FILE": rig.folder / "key"}).stop()
    node = store.node("--agent", env=keys(KEY))
    job = node.add_job("local", command=["sh", "-c", "env; tr '\\0' '\\n' < /proc/$PPID/environ"])
    node.trigger(job)
    log = node.run_log(node.wait_run(job)["id"])
    assert "BELFRY_RUN_ID" in log and KEY not in log


def test_no_secret_field_is_shown_or_is_stored_with_a_run(rig, store):
    node = store.node(env=keys(KEY))
    store_keys.fill(node)
    executor = rig.linked(node, "shop")
    run = node.trigger("shop/nightly")["firing"]
    assert MARK in executor.wait_run().body["task"]["env"]["URL"]
    node.trigger("shop/nightly", at="+1h")
    paths = ["/apps", "/jobs", "/export", "/audit", f"/runs/{run}"]
    paths += [f"/apps/shop/jobs/{job}" for job in ("split", "tell", "nightly", "nightly/versions")]
    shown = repr([node.get(path) for path in paths]).replace("s3cr3t-in-a-script", "")
    assert MARK not in shown + node.log + content(store)
    exported = node.cli("export", "--secrets-as-env").stdout
    assert "********" not in exported and "${env.SHOP_NIGHTLY_URL}" in exported


def test_a_store_that_lost_the_name_of_its_key_still_asks_for_it(rig, store):
    filled(store, keys(KEY))
    store.sql("DELETE FROM belfry WHERE name = 'key_id'")
    assert "BELFRY_STORE_KEY is not set" in refusal(store, keys())
    store_keys.assert_whole(rig, store.node(env=keys(KEY)))
    assert key_ids(store) == {store.counter("key_id")}


def test_text_that_was_tampered_with_is_a_stand_in(store):
    filled(store, keys(KEY))
    spec = store.spec("shop/dump")
    store.rewrite("shop/dump", spec[:60] + ("A" if spec[60] != "A" else "B") + spec[61:])
    job = store.node(env=keys(KEY)).job("shop/dump")
    assert job["unreadable"] == "its encrypted text is damaged"


def test_doctor_tells_of_a_missing_key(rig, store):
    filled(store, keys(KEY))
    told = rig.belfry("doctor", "--data", store.data, status=1)
    assert "BELFRY_STORE_KEY is not set" in told.stdout + told.stderr
