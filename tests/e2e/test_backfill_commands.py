"""A backfill says what it leaves out and what it cannot know, and what waits can be cancelled."""

from support import wait_until
from support.node import job_path

DAYS = ("--from", "2024-03-01", "--to", "2024-03-04 23:59")


def daily(node, app, **fields):
    return node.add_job(app, cron="0 2 * * *", zone="UTC", **fields)


def days(reply):
    return [int(instant[8:10]) for instant in reply["instants"]]


def test_what_succeeded_is_open_or_waits_is_left_out_and_counted(rig, node, app):
    executor = rig.linked(node, app)
    job = daily(node, app, handler="hold")
    node.cli("job", "backfill", job, *DAYS)
    executor.finish(executor.wait_run().id)
    executor.wait_runs(2)

    wider = ("--from", "2024-03-01", "--to", "2024-03-05 23:59")
    for flags in (["--dry-run"], []):
        reply = node.cli_json("job", "backfill", job, *wider, *flags)
        assert (days(reply), reply["succeeded"], reply["open"], reply["waiting"]) == ([5], 1, 1, 2)
    assert "1 left out, which are open, and 3, which wait" in (
        node.cli("job", "backfill", job, *wider).stdout
    )
    assert days(node.cli_json("job", "backfill", job, *DAYS, "--force")) == [1, 2, 3, 4]
    assert days(node.get(job_path(job) + "/backfill")) == [3, 4, 5, 1, 2, 3, 4]


def test_waiting_instants_are_shown_and_cancelled(rig, node, app):
    executor = rig.linked(node, app)
    job = daily(node, app, handler="hold")
    node.cli("job", "backfill", job, *DAYS)
    first = executor.wait_run()
    assert "Backfill:      3 waiting" in node.cli("job", "show", job).stdout

    assert (
        "2 cancelled" in node.cli("job", "backfill", job, "--cancel", "--from", "2024-03-03").stdout
    )
    assert days(node.cli_json("job", "backfill", job, "--list")) == [2]
    assert "1 cancelled" in node.cli("job", "backfill", job, "--cancel").stdout
    assert "backfill" not in node.job(job)["status"]

    executor.finish(first.id)
    node.wait_run(job, "succeeded")
    assert days(node.cli_json("job", "backfill", job, *DAYS, "--dry-run")) == [2, 3, 4]
    assert len(executor.runs) == 1


def test_a_last_date_says_that_its_day_is_left_out(node, app):
    job = daily(node, app)
    done = node.cli(
        "job", "backfill", job, "--from", "2024-03-01", "--to", "2024-03-03", "--dry-run"
    )
    assert "2024-03-03T02:00:00+00:00 is left out" in done.stderr
    assert node.cli("job", "backfill", job, *DAYS, "--dry-run").stderr == ""


def test_a_range_that_retention_has_trimmed_is_a_warning(rig):
    node = rig.node("--keep-runs-max", "1")
    app = node.add_app()
    executor = rig.linked(node, app)
    job = daily(node, app)
    assert node.cli("job", "backfill", job, *DAYS).stderr == ""
    executor.wait_runs(4)
    wait_until(lambda: [run["state"] for run in node.runs(job)] == ["succeeded"])

    warning = node.cli("job", "backfill", job, *DAYS, "--dry-run").stderr
    assert "cannot be known whether the first 3" in warning
    assert node.cli("job", "backfill", daily(node, app), *DAYS, "--dry-run").stderr == ""
