"""Moving from the real Elastic-Job, on Debian's ZooKeeper."""

import json
import re
import shlex

import pytest
import yaml
from kazoo.security import OPEN_ACL_UNSAFE, make_digest_acl

from support import instant, now_ms, parse_ms, unique, wait_until
from support.node import app_token
from support.process import BINARY
from support.zookeeper import ZooKeeper, java

pytestmark = pytest.mark.timeout(900)

PERIOD_MS = 6000  # Of the example's job.
REGIONS = ["north", "south", "west"]
NOON = {"cron": "0 0 12 1 1 ? 2099", "shardingTotalCount": 2, "misfire": True}


@pytest.fixture(scope="module")
def zookeeper(module_rig):
    return ZooKeeper(module_rig)


@pytest.fixture(scope="module")
def node(module_rig):
    return module_rig.node("--allow-net", "127.0.0.1")


class Import:
    def __init__(self, rig, zookeeper, namespace, **options):
        url = f"zk://{zookeeper.hosts}/{namespace}"
        flags = ["--app", namespace, "--zone", "Europe/Berlin"]
        done = rig.belfry("import", "elastic-job", url, *flags, **options)
        self.text, self.warnings = done.stdout, done.stderr
        self.jobs = {job["name"]: job for job in (yaml.safe_load(self.text) or {}).get("jobs", [])}


def plant(zookeeper, **jobs):
    """A new namespace, as if each of the jobs had an instance. Returns its name."""
    namespace = unique("space")
    with zookeeper.client() as client:
        for name, settings in jobs.items():
            text = settings if isinstance(settings, str) else yaml.safe_dump(NOON | settings)
            path = f"/{namespace}/{name}"
            client.create(f"{path}/config", text.encode(), makepath=True)
            client.create(f"{path}/instances/10.0.0.1@-@7", makepath=True)
            client.create(f"{path}/servers/10.0.0.1", b"ENABLED", makepath=True)
    return namespace


def last_change(zookeeper, path):
    """Every node below the path, with the transaction that last wrote it."""
    with zookeeper.client() as client:

        def walk(at):
            yield at, client.exists(at).mzxid
            for child in client.get_children(at):
                yield from walk(f"{at}/{child}")

        return dict(walk(path))


def test_the_jobs_of_3_0_are_imported_and_do_the_same(rig, node, zookeeper, tmp_path):
    app, server, seen = unique("shop"), rig.server(), tmp_path / "seen"
    script = tmp_path / "note.sh"
    script.write_text(f'printf "%s\\n" "$@" >> {shlex.quote(str(seen))}\n')
    line = f"/bin/sh  {script} a\\b '#c' $HOME"
    old = java(rig, "3.0", "Jobs", zookeeper.hosts, app, "ann:pw", line, server.url + "/x?y=1")
    old.wait_log("scheduled")
    old.wait_until(lambda: server.requests and seen.exists(), "the one-off jobs")
    with zookeeper.client("ann:pw") as client:
        client.create(f"/{app}/订单同步/sharding/3/disabled", makepath=True)

    assert "no digest" in Import(rig, zookeeper, app, status=1).warnings
    found = Import(rig, zookeeper, app, env={"BELFRY_ZOOKEEPER_DIGEST": "ann:pw"})
    old.kill()
    assert found.jobs["订单同步"] == {
        "app": app,
        "name": "订单同步",
        "description": "Two\nlines\nIn Elastic-Job: example.SweepJob",
        "cron": "0 0 2 ? 1 2-6 2099",
        "cron_dialect": "quartz",
        "zone": "+08:00",
        "handler": "订单同步",
        "params": "010",
        "shards": {
            "count": 4,
            "params": ["north", "", "New York", ""],
            "strategy": "name-hash",
            "reassign": True,
            "disabled": [3],
        },
        "overlap": "skip",
        "misfire": "none",
    }
    flow = {"paused": True, "queue_limit": 1, "zone": "Europe/Berlin"}
    assert found.jobs["flow"].items() >= flow.items()
    assert found.jobs["flow"]["properties"] == {"streaming.process": "true"}
    for words in ("jobErrorHandlerType IGNORE", "tracing is dropped", "script is a one-off job"):
        assert words in found.warnings
    assert "no such setting" not in found.warnings
    assert "database-password" not in found.text + found.warnings

    node.add_app(app)
    node.apply(found.text)
    rig.agent(node, app)
    for name in ("script", "call"):
        node.trigger(f"{app}/{name}")
        node.wait_run(f"{app}/{name}", "succeeded")

    def context(text):
        return json.loads(text) | {"taskId": None}

    lines = seen.read_text().splitlines()
    assert lines[:3] == lines[4:7] == ["a\\b", "#c", "$HOME"]
    assert context(lines[3]) == context(lines[7])
    theirs, ours = (
        (
            call.method,
            call.path,
            call.body,
            call.headers["Content-Type"],
            context(call.headers["shardingContext"]),
        )
        for call in server.requests
    )
    assert theirs == ours


def test_the_jobs_of_2_1_are_imported(rig, node, zookeeper):
    app = unique("old")
    java(rig, "2.1", "Jobs", zookeeper.hosts, app).wait_log("scheduled")
    found = Import(rig, zookeeper, app)
    flow = {
        "handler": "com.example.Flow",
        "params": "day=<1>",
        "properties": {"streaming.process": "true"},
        "shards": {"count": 2, "params": ["a", "b"], "strategy": "odevity", "reassign": True},
        "queue_limit": 1,
    }
    script = {"command": ["/opt/tidy", "--all"], "overlap": "skip", "paused": True}
    assert flow.items() <= found.jobs["com.example.Flow"].items()
    assert script.items() <= found.jobs["script"].items()
    assert len(found.warnings.splitlines()) == 2, found.warnings
    assert "turn failover off" in found.warnings
    assert "take `apps` out of the file" in found.warnings
    node.apply(found.text, "--dry-run")


ODD = {
    "bad-cron": ({"cron": "0 0 2 * * *"}, "is imported paused: its cron"),
    "past": ({"cron": "0 0 2 * * ? 2001"}, "no instant is left"),
    "misread": ({"cron": "0 0 4h * * ?"}, "as '0 0 4 * * ?'"),
    "zone": ({"timeZone": "GMT+8h"}, "as UTC"),
    "pairs": ({"shardingItemParameters": "0=a;1=b"}, "is imported paused: Elastic-Job fails"),
    "base64": ({"shardingItemParameters": "0=YQ=="}, "loses the '='"),
    "beyond": ({"shardingItemParameters": "2=c"}, "is for no shard"),
    "strategy": ({"jobShardingStrategyType": "MINE"}, "MINE has no equal"),
    "listener": ({"jobListenerTypes": ["audit"]}, "the listener audit"),
    "static": ({"staticSharding": True}, "staticSharding true is dropped"),
    "enabled": ({"disabled": True}, "is not paused"),
    "braces": ({"jobParameter": "{{due}} ${var.x}"}, "expands its placeholders"),
    "misspelled": ({"Failover": True}, "Failover is dropped: Elastic-Job has no such setting"),
    "binary": ({"jobParameter": b"\x01"}, "in base64"),
    "two words": ({}, "is named two-words-"),
    "quote": ({"props": {"script.command.line": "a 'b"}}, "is left out: its command line"),
    "put": (
        {"props": {"http.uri": "http://a/", "http.method": "PUT", "http.data": "a"}},
        "had no Content-Type",
    ),
    "ftp": ({"props": {"http.uri": "ftp://a", "http.method": "GET"}}, "is left out"),
    "no-shards": ({"shardingTotalCount": 0}, "is left out"),
    "broken": ("cron: [", "is left out"),
    "cut": ('{"jobName": ', "is left out"),
    "list": ("- 1", "is left out"),
}


def test_each_oddity_is_named_and_the_rest_is_imported(rig, node, zookeeper):
    props = {"api.token": "t0ken", "email.password": "w0rd", "size": 7}
    plain = {"good": {"props": props}, "locked": {}, "retired": {}, "off": {}, "unsure": {}}
    app = plant(zookeeper, **plain, **{name: settings for name, (settings, _) in ODD.items()})
    with zookeeper.client() as client:
        client.create(f"/{app}/stray")
        client.set(f"/{app}/unsure/servers/10.0.0.1", b"OFF")
        client.delete(f"/{app}/retired/instances", recursive=True)
        client.set(f"/{app}/off/servers/10.0.0.1", b"DISABLED")
        client.create(f"/{app}/off/servers/10.0.0.2", b"ENABLED")
        before = last_change(zookeeper, f"/{app}")
        Import(rig, zookeeper, app)
        assert last_change(zookeeper, f"/{app}") == before
        client.set_acls(f"/{app}/locked/config", [make_digest_acl("ann", "pw", all=True)])

    found = Import(rig, zookeeper, app)
    expected = {name: words for name, (_, words) in ODD.items()}
    expected |= {"stray": "no such node", "locked": "ACL refuses", "retired": "imported paused"}
    expected |= {"unsure": "neither ENABLED nor DISABLED"}
    for name, words in expected.items():
        assert re.search(rf"job {name}\b.*{re.escape(words)}", found.warnings), name
    paused = {name for name, job in found.jobs.items() if job.get("paused")}
    assert paused == {"bad-cron", "past", "pairs", "binary", "retired", "off"}
    assert found.jobs["base64"]["shards"]["params"] == ["YQ", ""]
    assert "t0ken" not in found.text and "w0rd" not in found.text
    [variable] = re.findall(r"so set (\w+) to", found.warnings)
    node.apply(found.text, "--paused", env={variable: "t0ken"})
    assert node.job(f"{app}/good")["properties"] == {"api.token": "********", "size": "7"}
    assert node.job(f"{app}/braces")["params"] == "{{due}} ${var.x}"


def test_nodes_that_were_saved_by_hand_give_the_same_jobs(rig, zookeeper):
    def imported(word, save):
        call = {"http.uri": "http://a/", "http.method": word("POST"), "http.data": "a=1"}
        choices = {"misfire": word("true"), "jobShardingStrategyType": word("ODEVITY")}
        choices |= {"jobErrorHandlerType": word("LOG")}
        old = {
            "jobType": word("SCRIPT"),
            "scriptCommandLine": "/bin/a b",
            "jobParameter": "\U0001f600",
        }
        app = plant(
            zookeeper,
            call=save(yaml.safe_dump(NOON | choices | {"props": call})),
            old=save(json.dumps(NOON | old, indent="\t")),
        )
        with zookeeper.client() as client:
            client.set(f"/{app}/call", save(word("HTTP")).encode())
            client.set(f"/{app}/old/servers/10.0.0.1", save(word("DISABLED")).encode())
        found = Import(rig, zookeeper, app)
        return found.text.replace(app, "app"), found.warnings.replace(app, "app")

    clean = imported(str, str)
    assert "body: a=1" in clean[0] and "paused: true" in clean[0] and "/bin/a" in clean[0]
    assert imported(str, lambda text: f"\ufeff\n{text}\n\n".replace("\n", "\r\n")) == clean
    assert imported(str.title, str) == clean


@pytest.mark.parametrize("url", ["zk://127.0.0.1", "127.0.0.1:1/a", "zk://ann:w0rd@127.0.0.1:1/a"])
def test_a_bad_url_is_refused(rig, url):
    said = rig.belfry("import", "elastic-job", url, "--app", "a", status=2).stderr
    assert "must be like zk://" in said and "w0rd" not in said


def test_a_cut_over_moves_only_what_belfry_will_run(rig, node, zookeeper):
    app = plant(zookeeper, moved={}, held={}, late={}, off={}, manual={"cron": None})
    with zookeeper.client() as client:
        client.set(f"/{app}/off/servers/10.0.0.1", b"DISABLED")
        client.create(f"/{app}/moved/sharding/1/disabled", makepath=True)
    node.add_app(app)
    node.apply(Import(rig, zookeeper, app).text, "--paused")
    node.cli("job", "pause", f"{app}/held")
    node.api("DELETE", f"/apps/{app}/jobs/late")

    def cut(at, *flags, **options):
        url = f"zk://{zookeeper.hosts}/{app}"
        return node.cli("cut-over", "elastic-job", url, "--app", app, "--at", at, *flags, **options)

    def disabled():
        nodes = last_change(zookeeper, f"/{app}")
        return {path.split("/", 2)[2] for path in nodes if path.endswith("/disabled")}

    before = last_change(zookeeper, f"/{app}")
    assert "no executor" in cut("+1h", status=1).stderr
    rig.linked(node, app, handlers=["moved"])
    node.wait_executors(app)
    near = cut("2099-01-01T11:00:01Z", status=1, env={"TZ": "UTC"}).stderr
    assert "the next quiet moment is 2099-01-01T11:00:02+00:00" in near
    assert "has passed" in cut("-1s", status=2).stderr
    tried = cut("+1h", "--dry-run", "--json")
    assert json.loads(tried.stdout)["moved"] == ["moved"]
    assert "held is left as it is" in tried.stderr and "late is left as it is" in tried.stderr
    assert last_change(zookeeper, f"/{app}") == before

    cut("+3s", "--margin", "1m")
    assert disabled() == {"moved/sharding/0/disabled", "moved/sharding/1/disabled"}
    paused = {name for name in ("moved", "held", "off") if node.job(f"{app}/{name}")["paused"]}
    assert paused == {"held", "off"}
    assert Import(rig, zookeeper, app).jobs["moved"]["shards"]["disabled"] == [1]
    cut("+3s", "--back")
    assert disabled() == {"moved/sharding/1/disabled"}
    assert node.job(f"{app}/moved")["paused"]


def test_a_cut_over_warns_of_what_changed_since_the_import(rig, node, zookeeper):
    call = {"props": {"http.uri": rig.server().url, "http.method": "GET"}}
    edits = {
        "hour": ({"cron": "0 0 13 1 1 ? 2099"}, "has another cron"),
        "wider": ({"shardingTotalCount": 3}, "has 3 shards"),
        "rescued": ({"failover": True}, "has failover"),
        "off": ({}, "is disabled in Elastic-Job"),
        "half": ({}, "has shard 1 disabled"),
    }
    app = plant(zookeeper, same=call, **dict.fromkeys(edits, call))
    node.apply(Import(rig, zookeeper, app).text, "--paused")
    with zookeeper.client() as client:
        for name, (edit, _) in edits.items():
            client.set(f"/{app}/{name}/config", yaml.safe_dump(NOON | call | edit).encode())
        client.set(f"/{app}/off/servers/10.0.0.1", b"DISABLED")
        client.create(f"/{app}/half/sharding/1/disabled", makepath=True)
    command = ["cut-over", "elastic-job", f"zk://{zookeeper.hosts}/{app}", "--app", app]
    said = node.cli(*command, "--at", "+1h", "--dry-run").stderr
    for name, (_, words) in edits.items():
        assert f"{name} {words}" in said
    assert len(said.splitlines()) == len(edits)


def test_a_cut_over_looks_again_shortly_before_its_moment(rig, node, zookeeper):
    call = {"props": {"http.uri": rig.server().url, "http.method": "GET"}, "failover": True}
    app = plant(zookeeper, call=call)
    node.apply(Import(rig, zookeeper, app).text, "--paused")
    command = ["cut-over", "elastic-job", f"zk://{zookeeper.hosts}/{app}", "--app", app]
    env = {"BELFRY_SERVER": node.url, "BELFRY_TOKEN": node.token}
    with zookeeper.client() as client:
        waiting = rig.process("cut-over", BINARY, *command, "--at", "+25s", env=env)
        waiting.wait_log("waiting until")
        client.set(f"/{app}/call/servers/10.0.0.1", b"DISABLED")
    waiting.wait_log("call is disabled in Elastic-Job")
    waiting.kill()
    assert waiting.log.count("call has failover") == 1


@pytest.mark.parametrize(
    "acl", [OPEN_ACL_UNSAFE, [make_digest_acl("ann", "pw", all=True)]], ids=["open", "closed"]
)
def test_the_nodes_of_a_cut_over_get_the_acl_of_their_job(rig, node, zookeeper, acl):
    app = plant(zookeeper, call={"props": {"http.uri": rig.server().url, "http.method": "GET"}})
    node.apply(Import(rig, zookeeper, app).text, "--paused")
    with zookeeper.client() as client:
        client.set_acls(f"/{app}/call", acl)
    command = ["cut-over", "elastic-job", f"zk://{zookeeper.hosts}/{app}", "--app", app]
    node.cli(*command, "--at", "+3s", "--margin", "1m", env={"BELFRY_ZOOKEEPER_DIGEST": "ann:pw"})
    with zookeeper.client("ann:pw") as client:
        for path in ("sharding", "sharding/0", "sharding/0/disabled"):
            assert client.get_acls(f"/{app}/call/{path}")[0] == acl


def test_a_cut_over_that_zookeeper_refuses_resumes_nothing(rig, node, zookeeper):
    props = {"http.uri": rig.server().url, "http.method": "GET"}
    app = plant(zookeeper, first={"props": props}, second={"props": props})
    with zookeeper.client() as client:
        readers = [make_digest_acl("ann", "pw", read=True)]
        client.ensure_path(f"/{app}/second/sharding")
        client.create(f"/{app}/second/sharding/1", acl=readers)
    env = {"BELFRY_ZOOKEEPER_DIGEST": "ann:pw"}
    node.apply(Import(rig, zookeeper, app, env=env).text, "--paused")
    command = ["cut-over", "elastic-job", f"zk://{zookeeper.hosts}/{app}", "--app", app]
    said = node.cli(*command, "--at", "+3s", "--margin", "1m", env=env, status=1).stderr
    assert "second/sharding/1/disabled: its ACL refuses" in said
    assert node.job(f"{app}/first")["paused"]
    with zookeeper.client("ann:pw") as client:
        assert not client.exists(f"/{app}/first/sharding/0/disabled")


def test_each_shard_of_each_instant_runs_once_across_the_cut_and_back(rig, node, zookeeper):
    node.add_app("billing")
    env = {"BELFRY_SERVER": node.url, "BELFRY_APP_TOKEN": app_token("billing")}
    instances = [
        java(rig, "3.0", "example.Main", zookeeper.hosts, env=env | {"BELFRY_NAME": name})
        for name in "ab"
    ]
    node.wait_executors("billing", 2)
    node.apply(Import(rig, zookeeper, "billing").text, "--paused")

    def sweeps():
        """(instant, region, whether Belfry ran it), by what the job's class printed."""
        text = "".join(instance.log for instance in instances)
        return sorted(
            (int(time) // PERIOD_MS * PERIOD_MS, region, "@-@belfry@-@" in task)
            for region, time, task in re.findall(r"^swept (\w+) (\d+) (\S+)\n", text, re.M)
        )

    def wait_past(due):
        wait_until(lambda: any(sweep[0] > due for sweep in sweeps()), "a later firing")

    def cut(*flags):
        at = (now_ms() // PERIOD_MS + 1) * PERIOD_MS + PERIOD_MS // 2
        url = f"zk://{zookeeper.hosts}/billing"
        node.cli("cut-over", "elastic-job", url, "--app", "billing", "--at", instant(at), *flags)
        return at

    first = (now_ms() // PERIOD_MS + 1) * PERIOD_MS
    there = cut()
    wait_past(there)
    # A restart enables the instance's server and reshards, and must not start the job again.
    instances[0].stop()
    node.wait_executors("billing", 1)
    instances[0].spawn()
    node.wait_executors("billing", 2)
    wait_past(now_ms())
    back = cut("--back")
    last = back + PERIOD_MS // 2
    wait_past(last)

    instants = range(first, last + 1, PERIOD_MS)
    assert [sweep for sweep in sweeps() if sweep[0] in instants] == [
        (due, region, there < due < back) for due in instants for region in REGIONS
    ]
    stored = node.runs("billing/sweep", state="succeeded")
    assert sorted((parse_ms(run["due"]), run["shard"]) for run in stored) == [
        (due, shard) for due in instants if there < due < back for shard in range(3)
    ]
