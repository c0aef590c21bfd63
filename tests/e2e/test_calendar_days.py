"""`cron_dialect`, `calendar_roll`, `open_day` and the shifts, from a job file to a run."""

from datetime import UTC, datetime, timedelta

import pytest

from support import now_ms, parse_ms, unique

WEEKDAYS = ["mon", "tue", "wed", "thu", "fri"]
WORKDAYS = {"name": "workdays", "weekdays": WEEKDAYS, "exclude": ["2037-12-31"]}
LAST_WORKING_DAY = [
    {"cron": "0 0 18 LW * ?", "calendar_roll": "previous"},
    {"cron": "0 0 18 * * ?", "open_day": [-1]},
]


def apply_job(node, app, *flags, status=0, **fields):
    job = {"app": app, "name": "j", "handler": "succeed", "zone": "UTC"} | fields
    return node.apply({"calendars": [WORKDAYS], "jobs": [job]}, *flags, status=status).stderr


def preview(node, **fields):
    return node.api("POST", "/schedule/preview", {"zone": "UTC", "count": 2} | fields)


def test_weekday_numbers_that_can_be_read_both_ways_are_spelled_out(rig, node, app):
    cron = "0 0 9 ? * 1-5"
    for said in (
        apply_job(node, app, cron=cron),
        rig.belfry("next", cron).stderr,
        preview(node, cron=cron)["warnings"][0],
    ):
        assert "taken as Sunday to Thursday" in said
        assert "Spring reads it as Monday to Friday" in said
    assert "Spring" not in apply_job(node, app, cron=cron, cron_dialect="quartz")
    assert "Spring" not in apply_job(node, app, cron="0 0 9 ? * MON-FRI")

    flags = ["--after", "2027-01-01", "--zone", "UTC", "--count", 2]
    done = rig.belfry("next", cron, "--dialect", "spring", *flags)
    assert done.stdout.split() == ["2027-01-01T09:00:00+00:00", "2027-01-04T09:00:00+00:00"]
    assert done.stderr == ""


def test_a_pasted_expression(rig, node, app):
    apply_job(node, app, cron="\u200b0\u00a00\u30002 * * ?")
    assert node.job(f"{app}/j")["cron"] == "0 0 2 * * ?"
    for cron, cause in [("0 9 * * 1\u20135", "dash (U+2013)"), ("0 9 \uff0a * *", "plain '*'")]:
        assert cause in rig.belfry("next", cron, status=2).stderr


@pytest.mark.parametrize("fields", LAST_WORKING_DAY)
def test_the_last_working_day_of_the_month(node, app, fields):
    said = apply_job(node, app, calendar="workdays", starts="2037-12-01", **fields)
    assert "calendar:" not in said
    assert "open_day:" not in said
    assert node.job(f"{app}/j")["status"]["next"] == "2037-12-30T18:00:00.000Z"
    shown = preview(node, calendar="workdays", after="2037-12-01", **fields)
    assert shown["instants"] == ["2037-12-30T18:00:00+00:00", "2038-01-29T18:00:00+00:00"]


def test_next_takes_a_calendar_from_a_file(rig):
    path = rig.folder / "calendar.yaml"
    path.write_text(f"calendars: [{WORKDAYS}]")
    flags = ["--file", path, "--after", "2037-12-01", "--zone", "UTC", "--count", 1]
    for given in (
        ["0 0 18 LW * ?", "--calendar-roll", "previous"],
        ["0 18 * * *", "--open-day=-1"],
    ):
        assert rig.belfry("next", *given, *flags).stdout == "2037-12-30T18:00:00+00:00\n"
    assert "closed on 2037-12-31" in rig.belfry("next", "0 0 18 LW * ?", *flags).stderr
    assert "--file" in rig.belfry("next", "@daily", "--open-day", 1, status=2).stderr


def test_a_calendar_that_removes_a_months_only_instant_is_warned_of(node, app):
    for flags in (["--dry-run"], []):
        said = apply_job(node, app, *flags, cron="0 0 18 LW * ?", calendar="workdays")
        assert "closed on 2037-12-31" in said
        assert "calendar_roll" in said
    assert "closed on" in apply_job(node, app, cron="0 0 18 31 12 ?", calendar="workdays")
    assert "closed on" not in apply_job(node, app, cron="0 0 18 * * ?", calendar="workdays")
    said = apply_job(node, app, cron="0 0 18 L * ?", calendar="workdays", open_day=-1)
    assert "nothing fires in" in said


def test_a_calendar_that_removes_all_of_a_months_few_days_is_warned_of(node, app):
    for days in ("1,15", "1,8,15,22", "1-2"):
        assert "month is skipped" in apply_job(
            node, app, cron=f"0 9 {days} * *", calendar="workdays"
        )
    for fields in (
        {"cron": "0 9 1,4 * *"},
        {"cron": "0 9 1,15 * *", "calendar_roll": "next"},
        {"every": "1h", "starts": "2038-01-30"},  # A Saturday.
    ):
        assert "closed on" not in apply_job(node, app, calendar="workdays", **fields)


def test_include_without_weekdays_is_warned_of(rig, node):
    calendar = {"name": unique("calendar"), "include": ["2037-10-10"]}
    path = rig.folder / "calendar.yaml"
    path.write_text(f"calendars: [{calendar}]")
    for done in (node.cli("apply", path), rig.belfry("check", path)):
        assert "include: has no effect" in done.stderr and "`weekdays: []`" in done.stderr
    assert node.apply({"calendars": [calendar | {"weekdays": []}]}).stderr == ""


def test_a_fixed_delay_jobs_next_firing_is_on_an_open_day(node, app):
    zone, today = noon_zone()
    calendar, day = unique("calendar"), today + timedelta(3)
    node.apply({"calendars": [{"name": calendar, "weekdays": [], "include": [str(day)]}]})
    job = node.add_job(app, fixed_delay="1h", initial_delay="1h", zone=zone, calendar=calendar)
    shown = node.wait_until(lambda: node.job(job)["status"].get("next"), "the next firing")
    assert 0 <= parse_ms(shown) - parse_ms(f"{day}T00:00:00{zone}") < 3600_000


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"cron": "@daily", "open_day": 1}, "open_day: needs 'calendar'"),
        ({"cron": "@daily", "calendar_roll": "next"}, "calendar_roll: needs 'calendar'"),
        ({"cron": "@daily", "calendar": "workdays", "open_day": [0]}, "0 is no day"),
        ({"fixed_delay": "1h", "calendar": "workdays", "open_day": 1}, "needs 'cron'"),
        ({"every": "7m", "calendar": "workdays", "calendar_roll": "next"}, "at least 1h"),
        ({"every": "1h", "cron_dialect": "unix"}, "cron_dialect: needs 'cron'"),
        ({"cron": "0 9 * * 1", "cron_dialect": "spring"}, "the spring dialect takes 6"),
        ({"cron": "0 0 9 ? * 0"}, "if it is Spring's"),
        ({"params": "{{due-1001b}}"}, "the longest shift is 1000b"),
    ],
)
def test_fields_that_cannot_work_are_refused(node, app, fields, message):
    assert message in apply_job(node, app, status=1, **fields)


def noon_zone():
    """An offset at which it is about noon, so that no day ends during a test, and its date."""
    now = datetime.now(UTC)
    hours = 12 - now.hour
    return f"{hours:+03}:00", (now + timedelta(hours=hours)).date()


def test_an_instant_of_a_closed_day_fires_on_the_open_one(rig, node, app):
    zone, today = noon_zone()
    yesterday, tomorrow = today - timedelta(1), today + timedelta(1)
    calendar = unique("calendar")
    node.apply({"calendars": [{"name": calendar, "exclude": [str(yesterday), str(tomorrow)]}]})
    executor = rig.stock(node, app)
    common = {"zone": zone, "calendar": calendar}
    job = node.add_job(
        app,
        cron=f"* * * {tomorrow.day} * ?",
        calendar_roll="previous",
        params="{{due-1b:%F}} {{due+1b:%F}}",
        **common,
    )
    assert executor.wait_run().params == f"{today - timedelta(2)} {today + timedelta(2)}"
    assert abs(parse_ms(node.wait_run(job, "succeeded")["due"]) - now_ms()) < 3600_000


def test_open_day_follows_an_edit_of_its_calendar(rig, node, app):
    zone, today = noon_zone()
    calendar = {"name": unique("calendar"), "weekdays": []}
    node.apply({"calendars": [calendar | {"include": [str(today + timedelta(40))]}]})
    rig.stock(node, app)
    job = node.add_job(app, every="1s", zone=zone, calendar=calendar["name"], open_day=[1])
    control = node.add_job(app, every="1s")
    node.wait_runs(control, 2)
    assert node.runs(job) == []
    node.apply({"calendars": [calendar | {"include": [str(today)]}]})
    node.wait_run(job, "succeeded")


def test_a_step_counts_open_days_by_its_workflows_calendar(rig, node, app):
    executor = rig.stock(node, app)
    node.add_job(app, "step", zone="UTC")
    step = {"job": "step", "params": "{{due-1b:%F}} {{due-1M:%F}}"}
    flow = {"app": app, "name": "flow", "zone": "UTC", "calendar": "old", "steps": [step]}
    old = {"name": "old", "weekdays": WEEKDAYS, "exclude": ["2026-03-30"]}
    node.apply({"calendars": [old], "workflows": [flow]})
    node.trigger(f"{app}/flow", due="2026-03-31T12:00:00Z")
    assert executor.wait_run().params == "2026-03-27 2026-02-28"
