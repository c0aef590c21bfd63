"""`belfry import xxl-job`, from real MariaDB databases."""

import hashlib
import subprocess
from pathlib import Path

import pytest
import yaml

from support import free_port, need
from support.databases import PASSWORD
from support.old_centre import OLD_TOKEN, OldTables
from support.real import real_executor

SHARED = {"BELFRY_SHARED_TOKEN": OLD_TOKEN}


def imported(rig, tables, *flags):
    done = rig.belfry("import", "xxl-job", tables.url, "--zone", "Asia/Shanghai", *flags)
    done.file = yaml.safe_load(done.stdout)
    done.jobs = {job["id"]: job for job in done.file.get("jobs", [])}
    return done


def digest(kind, password):
    return hashlib.new(kind, password.encode()).hexdigest()


def fill(tables):
    tables.add_group(1, "billing", "账单")
    tables.add_group(5, "reports", addresses=["http://127.0.0.1:2/", "http://127.0.0.1:1"])
    twin = 1 if tables.shape == "3.5" else 7
    if twin == 7:
        tables.add_group(7, "billing", "账单二")
    tables.add_job(
        11,
        1,
        job_desc="每日结算 😀",
        author="张三",
        executor_param="日期=${var.day}",
        alarm_email="ops@example.com, 李四,a.b@example.com",
        executor_route_strategy="ROUND",
        executor_block_strategy="DISCARD_LATER",
        executor_timeout=90,
        executor_fail_retry_count=2,
        child_jobid="12,999,11,",
    )
    source = '#!/bin/bash\r\nif true; then\r\n  echo "脚本 $1"\r\nfi\r\n'
    script = {"glue_type": "GLUE_SHELL", "glue_source": source, "executor_handler": None}
    tables.add_job(12, twin, **script, executor_param="x", trigger_status=0, child_jobid="11")
    nulls = "job_desc executor_route_strategy executor_block_strategy executor_timeout"
    tables.add_job(13, 5, **dict.fromkeys([*nulls.split(), "glue_updatetime"]), trigger_status=0)
    tables.insert("log", id=7654321, job_id=11)
    tables.insert("user", username="admin", password=digest("md5", "123456"), role=1)
    kind = "sha256" if tables.shape >= "3.2" else "md5"
    tables.insert("user", username="li", password=digest(kind, "旧密码"), role=0, permission="5,44")


@pytest.mark.parametrize("shape", ["2.2", "2.3", "3.2", "3.5"])
def test_each_shape_imports_and_runs_on_java(rig, mariadb, shape):
    tables = OldTables(mariadb, shape)
    fill(tables)
    mail = ["--smtp", "127.0.0.1:2525", "--mail-from", "jobs@example.com"]
    done = imported(rig, tables, "--users", *mail)
    sender = {"host": "127.0.0.1", "port": 2525, "from": "jobs@example.com"}
    assert sender.items() <= done.file["channels"][0].items()
    assert [(app["id"], app["name"]) for app in done.file["apps"]] == [
        (1, "billing"),
        (5, "reports"),
    ]
    assert done.file["apps"][1]["addresses"] == ["http://127.0.0.1:2/", "http://127.0.0.1:1"]
    assert [channel["to"] for channel in done.file["channels"]] == [
        ["ops@example.com"],
        ["a.b@example.com"],
    ]
    expected = {
        "name": "succeed-11",
        "description": "每日结算 😀",
        "owner": "张三",
        "zone": "Asia/Shanghai",
        "route": "round-robin",
        "overlap": "skip",
        "overlap_scope": "executor",
        "misfire": "none",
        "timeout": "1m30s",
        "retries": 2,
        "retry_backoff": 1,
        "then": ["billing/shell-12"],
    }
    assert done.jobs[11].items() >= expected.items()
    assert done.jobs[13]["paused"]
    for warning in (
        "child 999 is dropped",
        "child 11 is dropped",
        "'李四' is not an e-mail address",
    ):
        assert warning in done.stderr

    node = rig.node(env=SHARED)
    node.apply(done.stdout)
    node.apply(done.stdout, "--check")
    real_executor(rig, "java-2.4.2", node.url, "billing", OLD_TOKEN)
    node.wait_executors("billing")
    node.trigger("billing/succeed-11")
    parent = node.wait_run("billing/succeed-11")
    assert (parent["state"], parent["message"]) == ("succeeded", "日期=${var.day}")
    assert parent["job_id"] == 11
    assert parent["id"] > 7654321
    child = node.wait_run("billing/shell-12", "succeeded")
    assert "脚本 x" in node.cli("run", "log", child["id"]).stdout

    def sign_in(password):
        form = {"Content-Type": "application/x-www-form-urlencoded"}
        body = f"userName=li&password={password}"
        return node.request("POST", "/login", body, form, token=None).json["code"]

    assert [sign_in(password) for password in ("wrong", "旧密码", "旧密码")] == [500, 200, 200]


def test_consistent_hash_jobs_land_where_they_did(rig, mariadb):
    def point(text):
        return int.from_bytes(hashlib.md5(text.encode()).digest()[:4], "little")

    def old_choice(addresses, job_id):
        ring = sorted((point(f"SHARD-{a}-NODE-{i}"), a) for a in addresses for i in range(100))
        return next((address for at, address in ring if at >= point(str(job_id))), ring[0][1])

    known = [f"http://10.0.0.{n}:9999/" for n in (1, 2, 3)]
    assert "".join(old_choice(known, job_id)[14] for job_id in range(1, 13)) == "331313221111"

    node = rig.node(env=SHARED)
    dialects = ("2.4", "2.4", "go")  # Go's address has no trailing slash.
    fleet = [rig.stock(node, "hashed", dialect, OLD_TOKEN, register=False) for dialect in dialects]
    addresses = [executor.address for executor in fleet]
    tables = OldTables(mariadb)
    tables.add_group(3, "hashed", addresses=addresses)
    job_ids = range(1000, 1100, 5)
    for job_id in job_ids:
        tables.add_job(job_id, 3, executor_route_strategy="CONSISTENT_HASH")
    node.apply(imported(rig, tables).stdout)
    for job_id in job_ids:
        node.trigger(f"hashed/succeed-{job_id}")
        run = node.wait_run(f"hashed/succeed-{job_id}", "succeeded")
        assert run["executor"] == old_choice(addresses, job_id)


def test_odd_jobs_never_stop_the_import(rig, mariadb):
    tables = OldTables(mariadb)
    tables.add_group(1, "billing", addresses=["http://127.0.0.1:1/"])
    tables.add_group(2, "billing")
    tables.add_group(3, "订单 服务", addresses=["not an address"])
    tables.add_group(4, "local")
    tables.add_job(1, 1, schedule_conf="0 0/0 4h * * ?")
    tables.add_job(2, 2, schedule_conf="0 0 0 ? * 9#3")
    tables.add_job(3, 3, schedule_type="FIX_RATE", schedule_conf="90", trigger_next_time=2**41)
    tables.add_job(4, 4, executor_route_strategy="HOME_MADE")
    tables.add_job(5, 99)
    tables.add_job(6, 2, executor_handler=" ")
    tables.add_job(7, 2, schedule_type="NONE", trigger_status=0, executor_handler="订单/同步 v2")
    tables.add_job(8, 2, executor_route_strategy="SHARDING_BROADCAST", child_jobid="6,7,7,1")
    tables.add_job(9, 2, executor_fail_retry_count=2**31 - 1, executor_timeout=-1)
    done = imported(rig, tables)
    jobs = done.jobs
    assert (jobs[1]["app"], jobs[1]["cron"]) == ("billing-1", "0 0 4 * * ?")
    assert "9#3" in jobs[2]["description"]
    assert jobs[3]["every"] == "1m30s"
    assert jobs[8]["then"] == ["billing/订单-同步-v2-7", "billing-1/succeed-1"]
    assert "has a child in app billing-1" in done.stderr
    assert [job_id for job_id, job in jobs.items() if job.get("paused")] == [2, 4, 5, 9]
    for warning in ("billing/job-6 is left out", "not per shard", "HOME_MADE", "as XXL-JOB reads"):
        assert warning in done.stderr
    rig.node(env=SHARED).apply(done.stdout)


def test_an_import_fits_beside_apps_that_already_exist(rig, mariadb):
    node = rig.node("--agent", env=SHARED)
    executor = rig.stock(node, "billing", token=OLD_TOKEN)
    tables = OldTables(mariadb)
    tables.add_group(1, "reports")
    tables.add_group(9, "billing")
    tables.add_job(1, 9)
    node.apply(imported(rig, tables).stdout)
    node.trigger("billing/succeed-1")
    assert executor.wait_run().job_id == 1


QUIRKS = [
    "0 0/0 1 * * ?",
    "*/0 5 1 * * ?",
    "0 5-30/0 1 * * ?",
    "0 7-59/73 1 * * ?",
    "0 0 1 ? * MON-FRI/2",
    "0 0 1 ? * MONDAY-FRIDAY",
    "0 0 1 1 feb/3 ?",
    "0 0 1 ? * FRILAST",
    "0 33 1h * * ?",
    "0 0/15m 1-9/4h * * ?",
    "0 33 4，22 * * ?",
    "0 6,,26, * * * ?",
    "0 *19 * * * ?",
    "0 0 1 4-13W * ?",
    "0 0 1 * * ?*",
    "0 0 1 1 1 ? 2030-2999",
    "0 0 1 * * ? * backup",
]


def test_rewritten_cron_fires_when_quartz_does(rig, mariadb):
    need("/usr/share/java/quartz2.jar=libquartz2-java", "javac=openjdk-17-jdk-headless")
    after = "2027-01-31T00:00:00Z"
    oracle = ["java", "-Dfile.encoding=UTF-8", "-cp", "/usr/share/java/quartz2.jar"]
    oracle += [Path(__file__).with_name("QuartzInstants.java"), after]
    answers = subprocess.check_output(oracle, input="\n".join(QUIRKS), encoding="utf-8")
    tables = OldTables(mariadb)
    tables.add_group(1, "billing")
    for job_id, cron in enumerate(QUIRKS, 1):
        tables.add_job(job_id, 1, schedule_conf=cron)
    jobs = imported(rig, tables).jobs.values()
    for cron, job, answer in zip(QUIRKS, jobs, answers.splitlines(), strict=True):
        ours = rig.belfry("next", job["cron"], "--zone", "UTC", "--after", after, "--count", 8)
        assert ours.stdout.replace("+00:00", "Z").split() == answer.split(), cron


def test_weekday_numbers_stay_quartzs_and_raise_no_doubt(rig, mariadb):
    tables = OldTables(mariadb)
    tables.add_group(1, "billing")
    tables.add_job(1, 1, schedule_conf="0 0 9 ? * 1-5")
    tables.add_job(2, 1, schedule_conf="0 0 9 ? * MON-FRI", executor_handler="pay\u200b")
    done = imported(rig, tables)
    assert [job.get("cron_dialect") for job in done.jobs.values()] == ["quartz", None]
    assert "an invisible character (U+200B)" in done.stderr
    node = rig.node()
    assert "Spring" not in node.apply(done.stdout).stderr
    asked = {name: done.jobs[1][name] for name in ("cron", "cron_dialect")} | {
        "after": "2027-01-01"
    }
    assert node.api("POST", "/schedule/preview", asked)["instants"][0].startswith("2027-01-03T09")


def test_a_database_that_cannot_be_read(rig, mariadb):
    def failure(url, **env):
        done = rig.belfry("import", "xxl-job", url, "--zone", "UTC", env=env, status=None)
        assert done.returncode != 0
        assert done.stdout == ""
        assert PASSWORD not in done.stderr
        return done.stderr

    bare = mariadb.url.replace(f":{PASSWORD}", "")
    assert "Access denied" in failure(bare)
    assert "xxl_job_group" in failure(
        f"jdbc:{bare}?useUnicode=true", BELFRY_XXL_JOB_PASSWORD=PASSWORD
    )
    assert "connect" in failure(mariadb.url_through(free_port()))
    assert "mysql://USER" in failure(mariadb.url.replace("mysql", "postgres"))
