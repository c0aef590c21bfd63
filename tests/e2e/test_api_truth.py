"""What the API and the CLI say of jobs, firings and logs is so."""

import re
from datetime import UTC, datetime, timedelta

from support import instant, now_ms, parse_ms, wait_until
from support.node import job_path

HOUR_MS = 3_600_000
DAY_MS = 24 * HOUR_MS


def test_a_pause_to_come_and_a_resume_to_come(node, app):
    job = node.add_job(app, every="1h")
    node.cli("job", "pause", job, "--at", "+2d")
    status = node.job(job)["status"]
    assert status["state"] == "active"
    assert parse_ms(status["next"]) < parse_ms(status["pause"]["from"])

    node.cli("job", "pause", job)
    assert "next" not in node.job(job)["status"]
    node.cli("job", "resume", job, "--at", "+2d")
    status = node.job(job)["status"]
    assert status["state"] == "paused"
    assert parse_ms(status["next"]) >= parse_ms(status["pause"]["until"])


def test_a_fixed_delay_fires_after_its_resume_when_it_said(rig, node, app):
    rig.linked(node, app)
    job = node.add_job(app, fixed_delay="700ms", paused=True)
    node.wait_run(job, "skipped")
    said = node.api("POST", job_path(job) + "/resume", {"at": "+3s"})["status"]["next"]
    assert node.wait_run(job, "succeeded")["due"] == said


def test_a_job_past_its_end_has_ended(rig, node, app):
    rig.linked(node, app)
    end = instant(now_ms() + 3000)
    for when in ({"at": end}, {"every": "1s", "ends": end}, {"fixed_delay": "1s", "ends": end}):
        node.add_job(app, **when)

    def states():
        return [job["status"]["state"] for job in node.list("/jobs", app=app)]

    wait_until(lambda: states() == ["ended"] * 3, states)
    assert node.cli("job", "list", "--app", app).stdout.count(" ended ") == 3


def test_due_next_is_in_the_order_of_what_will_fire(node, app):
    days = [f"{datetime.now(UTC) + timedelta(days=n):%F}" for n in range(-1, 3)]
    node.api("PUT", f"/calendars/{app}", {"exclude": days})
    closed = {"app": app, "handler": "h", "cron": "* * * * *", "zone": "UTC", "calendar": app}
    node.apply({"jobs": [closed | {"name": f"closed-{n}"} for n in range(30)]})
    node.add_job(app, "soon", at=instant(now_ms() + HOUR_MS))
    resumed = node.add_job(app, "resumed", every="1m", paused=True)
    node.cli("job", "resume", resumed, "--at", "+2h")

    upcoming = node.get("/overview", app=app)["upcoming"]
    assert [job["name"] for job in upcoming[:2]] == ["soon", "resumed"]
    times = [job["status"]["next"] for job in upcoming]
    assert (len(times), times) == (10, sorted(times))


def test_a_periods_figure_and_its_list_of_runs_agree(rig, node, app):
    rig.linked(node, app)
    job = node.add_job(app, overlap="allow")
    node.trigger(job)
    node.trigger(job, due="now-3d")
    node.wait_runs(job, 2)
    node.trigger(node.add_job(app, handler="hold"))

    since = instant((now_ms() // HOUR_MS - 23) * HOUR_MS)
    counts = node.get("/counts", app=app, since=since)["items"]
    assert sum(hour["states"]["succeeded"] for hour in counts) == 2
    assert len(node.runs(app=app, ended_since=since)) == 2
    assert node.runs(app=app, ended_until=since) == []


def test_a_firing_names_the_run_that_explains_it_and_holds_every_shard(rig, node, app):
    executor = rig.linked(node, app)
    tried = set()

    def work(run):
        fails = run.shard == 41 or (run.shard == 0 and 0 not in tried)
        tried.add(run.shard)
        executor.finish(run.id, "failed" if fails else "succeeded")

    executor.handlers["work"] = work
    job = node.add_job(app, handler="work", shards={"count": 60}, retries=1, retry_delay="10ms")
    path = f"/firings/{node.trigger(job)['firing']}"
    wait_until(lambda: node.get(path)["state"] == "failed")

    firing = node.get(path)
    deciding = node.run(firing["deciding_run"])
    assert (deciding["shard"], deciding["attempt"], deciding["state"]) == (41, 2, "failed")
    assert {run["shard"] for run in firing["runs"]} == set(range(60))


def test_a_retry_runs_just_the_steps_that_its_dry_run_lists(rig, node, app):
    executor = rig.linked(node, app)
    for name in ("a", "c", "d", "cleanup", "report"):
        node.add_job(app, name)
    node.add_job(app, "other", handler="fail")
    steps = [
        {"job": "a"},
        {"job": "c", "needs": ["a"]},
        {"job": "d", "needs": ["c"]},
        {"job": "other"},
        {"job": "report", "needs": ["cleanup"]},
        {"job": "cleanup", "needs": ["other"], "when": "failure"},
    ]
    flow = f"{app}/flow"
    node.api("PUT", job_path(flow), {"steps": steps})
    node.trigger(flow)
    run = node.wait_run(flow, "failed")

    listed = node.get(f"/runs/{run['id']}/retry", step="c")
    assert listed == {"steps": ["c", "d", "other"], "on_failure": ["report", "cleanup"]}
    assert "c,d,other" in node.cli("workflow", "retry", flow, "--step", "c", "--dry-run").stdout

    node.add_job(app, "other")
    earlier = len(executor.runs)
    node.cli("workflow", "retry", flow, "--step", "c")
    node.wait_run(flow, "succeeded")
    ran = sorted(each.body["job"].split("/")[1] for each in executor.runs[earlier:])
    assert ran == listed["steps"]


def test_a_killed_scripts_log_ends_only_after_its_last_line(rig, node, app):
    rig.agent(node, app, "--kill-after", "5m")
    gate = rig.folder / "gate"
    source = f"""trap 'until [ -e {gate} ]; do sleep 0.05; done; echo last; exit' TERM
        echo first; while :; do sleep 0.05; done"""
    job = node.add_job(app, script={"language": "shell", "source": source})
    run = node.trigger(job)["firing"]
    log = f"/runs/{run}/log"
    wait_until(lambda: "first" in node.get(log)["text"])

    assert node.api("POST", f"/runs/{run}/kill")["state"] == "killed"
    page = node.get(log)
    assert (page["ended"], page["stopping"]) == (False, True)
    gate.touch()
    assert node.cli("run", "log", run, "-f", timeout=30).stdout.endswith("last\n")


def test_a_stock_executors_log_is_followed_for_a_while_after_a_kill(rig, node, app):
    executor = rig.stock(node, app)
    run = node.trigger(node.add_job(app, handler="hold"))["firing"]
    executor.wait_run()
    killed_ms = parse_ms(node.api("POST", f"/runs/{run}/kill")["ended"])

    wait_until(lambda: node.get(f"/runs/{run}/log", **{"from": 1000})["ended"])
    assert now_ms() - killed_ms >= 4000


def test_executors_are_found_by_a_part_of_their_name(rig, node, app):
    for name in ("Web-1", "web-2", "db-1"):
        rig.linked(node, app, name=name)
    node.wait_executors(app, 3)
    assert {each["name"] for each in node.list("/executors", app=app, q="EB-")} == {
        "Web-1",
        "web-2",
    }


def test_a_pending_run_says_what_it_waits_for(node, app):
    job = node.add_job(app)
    node.trigger(job)
    wait_until(lambda: "waits for executor" in node.cli("run", "list", "--job", job).stdout)


def test_a_backup_has_a_name(node):
    disposition = node.request("GET", "/api/v1/backup").headers["Content-Disposition"]
    assert re.fullmatch(r'attachment; filename="belfry-[\d-]+\.backup"', disposition)
