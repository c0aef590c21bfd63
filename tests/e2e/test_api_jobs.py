"""Operating jobs through the API: status, versions, pauses, backfills, logs and the overview."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import now_ms, parse_ms, wait_until
from support.access import new_token
from support.basics import PATIENCE
from support.http import DROP
from support.node import app_token, job_path


def post(node, job, action, **body):
    return node.api("POST", f"{job_path(job)}/{action}", body)


def test_the_next_instant_steps_over_closed_days_and_pauses(node, app):
    node.api("PUT", f"/calendars/{app}", {"exclude": ["2060-01-01"]})
    job = node.add_job(
        app, cron="0 2 * * *", zone="Asia/Shanghai", starts="2060-01-01", calendar=app
    )
    assert node.job(job)["status"]["next"] == "2060-01-01T18:00:00.000Z"
    assert "next" not in post(node, job, "pause")["status"]
    resumed = post(node, job, "resume", at="2060-03-01")
    assert resumed["status"]["next"] == "2060-02-29T18:00:00.000Z"


def test_a_preview_is_in_the_jobs_zone_and_names_a_bad_field(node):
    asked = {"cron": "30 2 * * *", "zone": "Europe/Berlin", "after": "2027-06-01", "count": 2}
    assert node.api("POST", "/schedule/preview", asked)["instants"] == [
        "2027-06-01T02:30:00+02:00",
        "2027-06-02T02:30:00+02:00",
    ]
    refused = node.request("POST", "/api/v1/schedule/preview", asked | {"cron": "61 * * * *"})
    assert refused.json["errors"][0]["path"] == "cron"


def test_a_rollback_restores_script_source_and_keeps_a_pause(node, app):
    for source in ("echo one", "echo two"):
        job = node.add_job(app, "job", script={"language": "shell", "source": source})
    post(node, job, "pause")

    restored = post(node, job, "rollback", version=1)

    assert (restored["script"]["source"], restored["paused"]) == ("echo one", True)
    versions = node.list(f"{job_path(job)}/versions")
    assert [each["job"]["script"]["source"][5:] for each in versions] == ["one", "two", "one"]
    assert node.request("POST", f"/api/v1{job_path(job)}/rollback", {"version": 9}).status == 404


@pytest.mark.parametrize("action", ["pause", "trigger"])
def test_one_wrong_name_stops_a_bulk_action(node, app, action):
    job, foreign = node.add_job(app), node.add_job(node.add_app())
    token = new_token(node, {app: "operator"})
    for other, status in ((f"{app}/absent", 404), (foreign, 403)):
        body = {"jobs": [job, other]}
        assert node.request("POST", f"/api/v1/jobs/{action}", body, token=token).status == status
    assert (node.job(job)["paused"], node.runs(job)) == (False, [])


def test_a_bare_time_is_in_the_jobs_zone_and_refused_where_zones_differ(node, app):
    east, west = node.add_job(app, zone="Asia/Shanghai"), node.add_job(app, zone="UTC")
    at = {"at": "2060-01-01 08:00"}
    refused = node.request("POST", "/api/v1/jobs/pause", {"jobs": [east, west], **at})
    assert "different zones" in refused.json["detail"]
    assert node.api("POST", "/jobs/pause", {"jobs": [east], **at})["at"][:16] == "2060-01-01T00:00"


def test_a_trigger_goes_to_the_executor_that_it_names_and_refuses_a_slip(rig, node, app):
    for name in ("north", "south"):
        rig.linked(node, app, name)
    stock = rig.stock(node, app)
    node.wait_executors(app, 3)
    job = node.add_job(app)

    refusal = node.cli("job", "trigger", job, "--executor", "suoth", status=1).stderr
    assert f"app '{app}' has no executor 'suoth'; did you mean 'south'?" in refusal
    for name in ("south", "south", stock.address.rstrip("/")):
        node.cli("job", "trigger", job, "--executor", name, "--wait")
    assert [run["executor"] for run in node.runs(job)] == ["south", "south", stock.address]


def test_triggers_at_once_each_get_their_own_firing_and_audit_entry_before_the_reply(node, app):
    job = node.add_job(app)
    # The long ones are too large to wait without a worker.
    sent = [f"{number} {'x' * (9000 if number % 10 == 0 else 1)}" for number in range(100)]
    with ThreadPoolExecutor(32) as pool:
        firings = list(pool.map(lambda params: node.trigger(job, params=params)["firing"], sent))

    entries = [entry for entry in node.list("/audit", name=job) if entry["action"] == "trigger"]
    recorded = [{field["field"]: field["after"] for field in entry["fields"]} for entry in entries]
    expected = dict(zip(firings, sent, strict=True))
    assert len(expected) == len(recorded) == len(sent)
    assert {entry["run"]: entry["params"] for entry in recorded} == expected
    assert {run["firing"]: run["params"] for run in node.runs(job)} == expected


def test_a_backfill_leaves_out_what_succeeded_unless_forced(rig, node, app):
    rig.linked(node, app)
    job = node.add_job(app, cron="0 0 1 1 *", zone="UTC")
    post(node, job, "trigger", due="2022-01-01")
    node.wait_run(job, "succeeded")
    years = {"from": "2021-01-01", "to": "2023-01-01"}

    assert len(post(node, job, "backfill", **years, force=True, dry_run=True)["instants"]) == 3
    queued = post(node, job, "backfill", **years)

    assert ([due[:4] for due in queued["instants"]], queued["succeeded"]) == (["2021", "2023"], 1)
    runs = node.wait_runs(job, 3, "succeeded")
    assert [run["due"] for run in runs if run["cause"] == "backfill"] == queued["instants"]


@pytest.mark.parametrize(
    ("span", "detail"),
    [
        (("2024-02-01", "2024-01-01"), "is before"),
        (("2020-01-01", "2024-01-01"), "at most 10000"),
        (("now-2h", "now+2h"), "not due yet"),
    ],
)
def test_a_backfill_refuses_a_range_that_cannot_be_meant(node, app, span, detail):
    job = node.add_job(app, cron="0 * * * *", paused=True)
    body = {"from": span[0], "to": span[1]}
    assert detail in node.request("POST", f"/api/v1{job_path(job)}/backfill", body).json["detail"]


def test_killing_a_job_ends_its_queue_without_starting_it(rig, node, app):
    executor = rig.linked(node, app)
    job = node.add_job(app, handler="hold")
    firings = [node.trigger(job)["firing"] for _ in range(3)]
    wait_until(lambda: executor.runs, "the first run")

    assert sorted(post(node, job, "kill")["killed"]) == firings
    node.wait_runs(job, 3, "killed")
    assert len(executor.runs) == 1


def test_a_long_log_is_read_in_parts_that_join_up(rig, node, app):
    rig.agent(node, app)
    job = node.add_job(app, script={"language": "shell", "source": "yes 钟楼 | head -n 400000"})
    run_id = node.trigger(job)["firing"]
    node.wait_run(job, "succeeded")

    parts = [node.get(f"/runs/{run_id}/log")]
    while not parts[-1]["ended"]:
        parts.append(node.get(f"/runs/{run_id}/log", **{"from": parts[-1]["next"]}))

    assert [part["more"] for part in parts] == [True, True, False]
    assert "".join(part["text"] for part in parts) == "钟楼\n" * 400000


def test_an_executor_that_hangs_on_logs_holds_up_no_other(rig, node, app):
    def finished_run(executor):
        job = node.add_job(app, executor=executor.address)
        node.trigger(job)
        return f"/api/v1/runs/{node.wait_run(job, 'succeeded')['id']}/log"

    def hang(call):
        release.wait(PATIENCE)
        return DROP

    release = threading.Event()
    hanging, healthy = rig.stock(node, app), rig.stock(node, app)
    slow_log, quick_log = finished_run(hanging), finished_run(healthy)
    hanging.script["log"] = hang

    with ThreadPoolExecutor(12) as pool:
        asked = [pool.submit(node.request, "GET", slow_log) for _ in range(12)]
        wait_until(lambda: sum(each.done() for each in asked) >= 9, "the surplus to be refused")
        assert "unavailable" not in node.request("GET", quick_log).json
        release.set()
    answered = [each.result() for each in asked if each.result().status != 503]
    assert answered
    assert all(response.json["unavailable"] for response in answered)
    assert "did not give" in node.cli("run", "log", slow_log.split("/")[-2], status=1).stderr


def test_the_overview_shows_what_needs_attention(rig, node, app):
    executor = rig.linked(node, app)
    failing, yearly = node.add_job(app, handler="fail"), node.add_job(app, cron="0 0 1 1 *")
    node.add_job(app, paused=True)
    node.trigger(failing)
    node.wait_run(failing, "failed")
    executor.leave()
    node.wait_executors(app, 0)

    overview = node.get("/overview", app=app)

    assert overview["jobs"] == {"total": 3, "paused": 1, "failing": 1}
    assert [job["status"]["recent"] for job in overview["attention"]] == [["failed"]]
    assert [f"{app}/{job['name']}" for job in overview["upcoming"]] == [yearly]
    assert overview["idle_apps"] == [app]
    (hour,) = wait_until(lambda: node.get("/counts", app=app)["items"], "the counts")
    assert hour["states"] == {"failed": 1}
    assert parse_ms(hour["at"]) <= now_ms()


def test_an_apps_token_declares_only_that_apps_handler_jobs(node, app):
    def declare(*jobs, token_of=app, **fields):
        body = {"app": app, "jobs": jobs, **fields}
        return node.request("POST", "/link/v1/declare", body, token=app_token(token_of)).status

    other = node.add_job(node.add_app(), "job")
    node.add_job(app, "scripted", command=["true"])
    job = {"name": "job", "handler": "one"}
    assert declare(job, token_of=other.split("/")[0]) == 401
    assert declare(job, {"name": "bad", "command": ["true"]}) == 400
    assert declare(job | {"then": [other]}) == 400
    assert declare(job | {"name": "scripted"}, overwrite=True) == 400
    assert [each["name"] for each in node.list("/jobs", app=app)] == ["scripted"]

    assert (declare(job), declare(job | {"handler": "two"})) == (200, 200)
    assert node.job(f"{app}/job")["handler"] == "one"
    assert declare(job | {"handler": "two"}, overwrite=True) == 200
    assert node.job(f"{app}/job")["handler"] == "two"
