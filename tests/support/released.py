"""What users of earlier releases have: tests/data/released. Run as a module, it records them."""

import json
import re
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

from .basics import TOP, wait_until
from .databases import SERVERS
from .process import BINARY
from .rig import Rig

FOLDER = TOP / "tests/data/released"
FLAGS = ["--keep-runs", "3650d", "--zone", "UTC", "--node-name", "node"]
SQLITE_FILES = ["belfry", "output"]
APP_TOKEN = "a-token-for-tests-only"
USER = {"name": "ann", "password": "a-password-for-tests-only"}
# They use a field of each format, so that a recorded store has the latest.
DEFINITIONS = """
channels: [{name: hook, type: webhook, url: "https://hooks.invalid/belfry"}]
calendars: [{name: work, weekdays: [mon, tue], exclude: [2099-01-01]}]
groups: [{name: staff, roles: {shop: viewer}}]
jobs:
  - {app: shop, name: expire, handler: succeed, inputs: {order: ""},
     params: "{{inputs.order}} {{secret.KEY}}", hook: {verify: bearer, secret: for-tests-only}}
  - {app: shop, name: serve, resident: true, paused: true, image: "registry.example.com/shop:1"}
  - {app: shop, name: close, cron: "0 0 2 * * ? 2099", zone: Asia/Shanghai, calendar: work,
     handler: succeed, params: 账单, shards: {count: 2, params: "0=north,1=south"}}
  - {app: shop, name: backup, script: {language: shell, source: "echo 'it'"}, paused: true,
     env: {API_KEY: hidden}, alert: [hook], tags: [nightly]}
  - {app: shop, name: settle, cron: "0 0 2 * * ? 2099", cron_dialect: quartz, calendar: work,
     calendar_roll: next, command: [settle], env: {DATABASE: hidden}, secret_keys: [env.DATABASE],
     when_cut_off: continue}
  - {app: shop, name: flaky, handler: fail, retries: 1, retry_delay: 1ms}
  - {app: shop, name: first, handler: succeed}
  - {app: shop, name: long, handler: hold}
workflows:
  - {app: shop, name: flow, steps: [{job: first}, {job: first, name: again, needs: [first]}]}
  - {app: shop, name: load, steps: [{job: split, command: [split]},
     {job: part, needs: [split], for_each: split.files, max_parallel: 2, command: [load]}]}
"""
DELAYED = {"at": "2099-01-01T00:00:00Z", "key": "order-17", "inputs": {"order": "17"}}


def facts(value, path=""):
    """Each leaf with its path. Items go by their ids or names, so that lists may grow."""
    if isinstance(value, dict):
        return {fact for key, part in value.items() for fact in facts(part, f"{path}/{key}")}
    if not isinstance(value, list):
        return {(path, value)}
    found = set()
    for index, item in enumerate(value):
        key = item.get("id", item.get("name", index)) if isinstance(item, dict) else ""
        found |= facts(item, f"{path}[{key}]")
    return found


def exported_symbols():
    command = ["nm", "--dynamic", "--defined-only", BINARY.parent / "src/sdk/libbelfry.so"]
    listing = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return sorted(re.findall(r" (belfry_\S+)$", listing, re.M))


def stores(kind):
    """The folders, one for each format, that hold such a store."""
    found = sorted(FOLDER.glob(f"store-*/{kind}"))
    assert found, f"no {kind} store is recorded"
    return found


def fill(rig, node):
    """Returns what it takes to go on with the installation."""
    node.add_app("shop", token=APP_TOKEN, lost_after="1d")
    node.api("PUT", "/apps/shop/secrets/KEY", {"value": "a-secret-for-tests-only"})
    node.apply(DEFINITIONS)
    delayed = node.trigger("shop/expire", **DELAYED)["firing"]
    shop = node.api("POST", "/tokens", {"name": "shop", "jobs": ["shop/expire"]})["token"]
    node.add_job("shop", "first", description="The second version")
    node.api("PUT", "/users/ann", {"password": USER["password"], "roles": {"shop": "editor"}})
    token = node.api("POST", "/tokens", {"name": "ci", "roles": {"*": "viewer"}})["token"]
    executor = rig.linked(node, "shop", name="worker", token=APP_TOKEN)
    for job, runs in ("shop/close", 2), ("shop/flaky", 2), ("shop/flow", 1):
        node.trigger(job)
        node.wait_runs(job, runs)
    node.trigger("shop/long")
    run = node.wait_run("shop/long", "running")
    executor.wait_runs(7)
    assert (
        executor.report(output=[{"id": run["id"], "offset": 0, "text": "工作中\n"}]).status == 200
    )
    executor.close()
    known = {"token": token, "open_run": run["id"], "incarnation": executor.incarnation}
    return known | {"delayed": delayed, "trigger_token": shop}


def view(node, open_run):
    """All that the API shows of it and that time does not change."""
    lists = ["apps", "jobs", "channels", "calendars", "users", "groups", "tokens", "audit", "runs"]
    shown = {name: node.list(f"/{name}") for name in lists}
    for definition in shown["apps"] + shown["jobs"] + shown["calendars"]:
        definition.pop("status")
    return shown | {
        "export": node.get("/export", ids="true"),
        "versions": node.list("/apps/shop/jobs/first/versions"),
        "recent": node.job("shop/flaky")["status"]["recent"],
        "searched": [run["id"] for run in node.runs("shop/flaky", state="failed")],
        "delayed": node.runs(state="pending"),
        "output": node.get(f"/runs/{open_run}/log")["text"],
    }


def assert_opens_whole(rig, folder, database=None, data=None, env=None):
    """Also that its secrets still work, and that it can be worked on."""
    data = data or rig.new_folder("data")
    if database:
        database.sql((folder / "store.sql").read_text())
    else:
        for name in SQLITE_FILES:
            with closing(sqlite3.connect(data / f"{name}.db")) as file:
                file.executescript((folder / f"{name}.sql").read_text())
    node = rig.node(*FLAGS, store=database and database.url, data=data, env=env)
    known = json.loads((folder / "known.json").read_text())

    assert not facts(known["view"]) - facts(view(node, known["open_run"]))
    assert node.api("GET", "/session", token=known["token"])["name"].endswith("ci")
    assert node.api("POST", "/session", USER, token=None)["roles"] == {"shop": "editor"}

    executor = rig.linked(
        node, "shop", name="worker", token=APP_TOKEN, start=False, abilities=["inputs", "body"]
    )
    executor.incarnation = known["incarnation"]
    executor.start().finish(known["open_run"])
    assert node.wait_run("shop/long")["state"] == "succeeded"
    node.trigger("shop/backup")
    # The open run is offered again if its result takes more than half a second.
    [run] = wait_until(lambda: [run for run in executor.runs if run.id != known["open_run"]])
    assert run.id > known["open_run"] and run.body["task"]["env"] == {"API_KEY": "hidden"}

    if "delayed" in known:  # From format 2 on.
        path = "/apps/shop/jobs/expire/trigger"
        repeat = node.api("POST", path, DELAYED, token=known["trigger_token"])
        assert (repeat["firing"], repeat["existing"]) == (known["delayed"], True)
        node.trigger("shop/expire", inputs={"order": "18"})
        wait_until(lambda: "18 a-secret-for-tests-only" in [run.params for run in executor.runs])


def assert_restores_whole(rig, folder):
    data = rig.new_folder("data")
    rig.belfry("restore", folder / "belfry.backup", "--data", data)
    node = rig.node(*FLAGS, store=None, data=data)
    node.cli("job", "resume", "--app", "shop")
    known = json.loads((folder / "known.json").read_text())

    lost = facts(known["view"]) - facts(view(node, known["open_run"]))
    assert lost == {(f"/runs[{known['open_run']}]/state", "running")}
    assert node.run(known["open_run"])["reason"] == "restored"
    assert f"store-{node.get('/cluster')['format']}" == folder.parent.name


def record_store(rig, folder, database=None):
    node = rig.node(*FLAGS, store=database and database.url)
    known = fill(rig, node)
    known["view"] = view(node, known["open_run"])
    assert f"store-{node.get('/cluster')['format']}" == folder.parent.name
    folder.mkdir(parents=True, exist_ok=True)
    if not database:
        (folder / "belfry.backup").write_bytes(node.request("GET", "/api/v1/backup").body)
    node.stop()
    (folder / "known.json").write_text(json.dumps(known, indent=1, ensure_ascii=False) + "\n")
    if database:
        (folder / "store.sql").write_text(DUMPERS[folder.name](database))
        return
    for name in SQLITE_FILES:
        with closing(sqlite3.connect(node.data / f"{name}.db")) as file:
            (folder / f"{name}.sql").write_text("\n".join(file.iterdump()) + "\n")


def dump_postgres(database):
    program = Path(database.server.command[0]).with_name("pg_dump")
    command = [program, "--rows-per-insert=100", "--no-owner", database.url]
    text = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return "SET ROLE belfry;\n" + re.sub(r"^(--.*|\\\w+ .*)?\n", "", text, flags=re.M)


def dump_mariadb(database):
    def literal(value):
        return f"X'{value.hex()}'" if isinstance(value, bytes) else connection.escape(value)

    statements = []
    with database.connect() as connection:
        for (table,) in database.sql("SHOW TABLES"):
            statements.append(database.sql(f"SHOW CREATE TABLE {table}")[0][1])
            for row in database.sql(f"SELECT * FROM {table}"):
                statements.append(f"INSERT INTO {table} VALUES ({', '.join(map(literal, row))})")
    return ";\n".join(statements) + ";\n"


DUMPERS = {"postgres": dump_postgres, "mariadb": dump_mariadb}


def record():
    header = (TOP / "src/store/format.h").read_text()
    folder = FOLDER / ("store-" + re.search(r"#define STORE_FORMAT (\d+)", header)[1])
    with tempfile.TemporaryDirectory() as temporary, Rig(Path(temporary)) as rig:
        record_store(rig, folder / "sqlite")
        for kind, server in SERVERS.items():
            record_store(rig, folder / kind, rig.own(server()).create_database())
        document = json.loads(rig.belfry("openapi").stdout)
    (FOLDER / "openapi.json").write_text(json.dumps(document, indent=1, ensure_ascii=False) + "\n")
    (FOLDER / "sdk-symbols.txt").write_text("\n".join(exported_symbols()) + "\n")
    marks = [BINARY.parent / "tests/unit/test_model_formats", "--list"]
    (FOLDER / "fields.txt").write_bytes(subprocess.check_output(marks))


if __name__ == "__main__":
    record()
