"""Tests that hold on every store, for a class that gives the store's `kind`."""

import pytest

from .basics import now_ms, parse_ms, stays
from .by_hand import HandStore
from .checker import PARAMS, Load
from .node import job_path

LATER = {"from_a_later_release": {"depth": 1}}


class OnAStore:
    kind = "sqlite"

    @pytest.fixture
    def store(self, rig, database_server):
        return HandStore(rig, database_server, self.kind)


def start_load(rig, node):
    app = node.add_app()
    load = Load()
    load.executors.append(rig.linked(node, app))
    for number in range(4):
        load.add_job(app, f"job-{number}", 500)
    load.start(node)
    load.wait_resumed(node)
    return app, load


def wait_ready(node):
    node.wait_until(node.ready, f"{node.name} to be ready")


def wait_refusal(node, cause):
    def refusal():
        response = node.request("GET", "/readyz")
        return response.status == 503 and cause in str(response)

    node.wait_until(refusal, f"/readyz to speak of {cause}")


class LostRows(OnAStore):
    """The rows that coordination rests on."""

    def test_a_running_node_mends_each(self, rig, store):
        node = store.node()
        app, load = start_load(rig, node)
        for statement, told in [
            ("DELETE FROM partitions", "64 rows of the table partitions were gone"),
            ("DELETE FROM partitions WHERE id IN (0, 2, 63)", "3 rows of the table partitions"),
            ("UPDATE partitions SET epoch = 0, high_tick = 0", "partitions were set back"),
            ("UPDATE partitions SET owner = 'nobody'", ""),
            ("DELETE FROM nodes", ""),
            ("DELETE FROM commits", ""),
            ("UPDATE commits SET batch = 1000000000", ""),
            ("DELETE FROM belfry", "the revision in the table belfry"),
        ]:
            store.sql(statement)
            node.wait_log(told)
            wait_ready(node)
            load.wait_resumed(node)

        assert store.counter("format") == 1
        node.wait_until(lambda: store.counter("indexed_history_rows") is not None, "the count")
        job = node.add_job(app, params=PARAMS)
        node.trigger(job)
        assert node.wait_run(job)["state"] == "succeeded"
        load.check(node)

    def test_an_edit_after_the_revision_was_set_back_takes_effect(self, rig, store):
        node = store.node()
        app = node.add_app()
        rig.linked(node, app)
        for _ in range(5):
            node.add_job(app)
        store.sql("UPDATE belfry SET number = 0 WHERE name = 'revision'")
        assert node.wait_run(node.add_job(app, every="100ms"), "succeeded")

    def test_a_node_that_starts_mends_them_all(self, rig, store):
        node = store.node()
        app, load = start_load(rig, node)
        once = node.add_job(app, every="1d", initial_delay="100ms", params=PARAMS)
        first = node.wait_run(once, "succeeded")
        node.stop()
        for table in "partitions", "belfry", "job_states":
            store.sql(f"DELETE FROM {table}")
        for table in "nodes", "commits":
            store.sql(f"DROP TABLE {table}")

        node.start()
        load.check(node)
        assert node.runs(once) == [first]
        assert node.wait_run(node.add_job(app, every="100ms"), "succeeded")

    @pytest.mark.parametrize(
        "statement", ["DELETE FROM partitions", "UPDATE partitions SET high_tick = 0"]
    )
    def test_run_ids_that_are_ahead_of_the_clock_are_not_given_again(self, rig, store, statement):
        node = store.node()
        app = node.add_app()
        rig.linked(node, app)
        job = node.add_job(app)
        node.stop()
        store.sql("UPDATE partitions SET high_tick = ?", 2**46)
        node.start().trigger(job)
        first = node.wait_run(job)
        node.stop()
        store.sql(statement)

        node.start().trigger(job)
        assert node.wait_runs(job, 2)[0] == first

    def test_a_node_that_cannot_mend_them_says_why(self, rig, store):
        node = store.node()
        _, load = start_load(rig, node)
        store.sql("ALTER TABLE partitions RENAME TO elsewhere")
        wait_refusal(node, "partitions")
        node.wait_log("cannot settle who owns the partitions")

        store.sql("ALTER TABLE elsewhere RENAME TO partitions")
        wait_ready(node)
        load.check(node)

    def test_a_node_on_a_store_that_has_moved_on_says_so(self, store):
        node = store.node()
        store.sql("UPDATE belfry SET number = 99 WHERE name = 'format'")
        wait_refusal(node, "format 99")


class UnreadableDefinitions(OnAStore):
    @pytest.fixture
    def shop(self, rig, store):
        node = store.node("--allow-net", "127.0.0.1")
        node.pager = rig.server()
        node.api("PUT", "/channels/pager", {"type": "webhook", "url": node.pager.url})
        node.api("PUT", "/calendars/work", {"exclude": ["2001-01-01"]})
        node.executor = rig.linked(node, node.add_app("shop", alert=["pager"]))
        node.add_job("shop", "close", every="200ms", calendar="work")
        rig.linked(node, node.add_app("other"))
        node.add_job("other", "bystander", every="200ms")
        node.wait_run("shop/close", "succeeded")
        return node

    @staticmethod
    def doctor(node):
        where = ["--store", node.store] if node.store else []
        flags = ["--listen", f"127.0.0.1:{node.port}", "--data", node.data, *where]
        return node.cli("doctor", *flags, status=1).stdout

    @pytest.mark.parametrize(
        ("name", "listing"), [("shop/close", "/jobs"), ("shop", "/apps"), ("work", "/calendars")]
    )
    def test_its_instants_are_missed_and_it_is_told(self, store, shop, name, listing):
        shop.stop()
        sound = store.spec(name)
        store.rewrite(name, **LATER)
        sent = {run.id for run in shop.executor.runs}
        since_ms = now_ms()
        shop.start()

        def missed():
            return [
                run
                for run in shop.runs("shop/close", state="missed")
                if parse_ms(run.get("due_until", run["due"])) > since_ms + 1000
            ]

        assert "read" in shop.wait_until(missed, "missed instants")[0]["message"]
        shown = [item for item in shop.list(listing) if "unreadable" in item]
        assert [item["name"] for item in shown] == [name.split("/")[-1]]
        assert "from_a_later_release" in shown[0]["unreadable"]
        assert f"'{name}' cannot be read" in str(shop.get("/overview")["warnings"])
        assert f"'{name}' cannot be read" in self.doctor(shop)
        shop.wait_until(lambda: "cannot be read" in str(shop.pager.requests), "an alert")
        assert shop.request("POST", "/api/v1" + job_path("shop/close") + "/trigger").status == 409
        shop.wait_runs("other/bystander", len(shop.runs("other/bystander")) + 2, "succeeded")
        late = [run for run in shop.executor.runs if run.id not in sent]
        assert all(parse_ms(shop.run(run.id)["due"]) < since_ms for run in late)

        shop.stop()
        store.rewrite(name, sound)
        before = len(shop.start().runs("shop/close", state="succeeded"))
        shop.wait_runs("shop/close", before + 2, "succeeded")
        assert "cannot be read" not in str(shop.get("/overview")["warnings"])

    def test_a_channel_is_told_and_sends_nothing(self, store, shop):
        store.rewrite("pager", **LATER)
        assert "from_a_later_release" in shop.list("/channels")[0]["unreadable"]
        assert "'pager' cannot be read" in str(shop.get("/overview")["warnings"])
        assert "'pager' cannot be read" in self.doctor(shop)
        assert "cannot be read" in str(shop.request("POST", "/api/v1/channels/pager/test"))
        shop.trigger(shop.add_job("shop", "bad", handler="fail"))
        shop.wait_run("shop/bad", "failed")
        stays(lambda: shop.running and not shop.pager.requests, 2)

    def test_no_edit_loses_the_part_that_is_unknown(self, store, shop):
        shop.add_job("shop", "dump", command=["true"], env={"DATABASE": "only-secret-later"})
        store.rewrite("shop/dump", **LATER)
        store.rewrite("shop", **LATER)
        stored = store.spec("shop/dump"), store.spec("shop")
        path = "/api/v1" + job_path("shop/dump")
        shown = shop.job("shop/dump")
        assert "only-secret-later" not in str(shown)

        assert shop.request("POST", path + "/pause", {}).status == 409
        for refused in (
            shop.cli("job", "edit", "shop/dump", "--retries", "1", status=1),
            shop.apply(shop.cli("export", "--app", "shop").stdout, status=1),
            shop.cli("app", "rotate-token", "shop", status=1),
        ):
            assert "read" in refused.stderr
        assert (store.spec("shop/dump"), store.spec("shop")) == stored

        shop.add_app("shop")
        shop.trigger(shop.add_job("shop", "dump"))
        assert shop.wait_run("shop/dump")["job_id"] == shown["id"]
        assert "cannot be read" not in str(shop.get("/overview")["warnings"])

    @pytest.mark.parametrize("text", ["", "{", "[]", "{}", '{"app":"shop","name":"close"}'])
    def test_whatever_is_stored_a_node_starts_and_it_can_be_removed(self, store, shop, text):
        shop.apply({"workflows": [{"app": "shop", "name": "flow", "steps": [{"job": "close"}]}]})
        shop.stop()
        for name in "shop/close", "shop/flow", "shop", "work", "pager":
            store.rewrite(name, text)
        shop.start()

        shop.wait_until(lambda: str(shop.get("/overview")).count("' cannot be read") == 5, "five")
        shop.wait_runs("other/bystander", len(shop.runs("other/bystander")) + 2, "succeeded")
        for path in job_path("shop/flow"), job_path("shop/close"), "/apps/shop":
            shop.api("DELETE", path)
        for path in "/calendars/work", "/channels/pager":
            shop.api("DELETE", path)
        assert "cannot be read" not in str(shop.get("/overview"))
