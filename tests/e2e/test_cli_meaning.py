"""A job file or a command is read as its author meant it, or a message names the doubt."""

import json
import re
from datetime import UTC, datetime

import pytest

from support.basics import now_ms, parse_ms

MASK = "********"


def test_an_export_does_not_bring_an_apps_pause_back(node, app):
    job, own = node.add_job(app, every="1h"), node.add_job(app, every="1h", paused=True)
    node.cli("job", "pause", "--app", app)
    exported = node.cli("export", "--app", app)
    assert "leaves out the pause of 1 job" in exported.stderr

    node.apply(exported.stdout, "--check")
    node.cli("job", "resume", "--app", app)
    node.apply(exported.stdout, "--check")
    assert (node.job(job)["paused"], node.job(own)["paused"]) == (False, True)


def test_an_export_does_not_make_a_pause_to_come_begin(node, app):
    job = node.add_job(app, every="1h")
    node.cli("job", "pause", job, "--at", "+2d")
    assert "paused" not in node.cli_json("export", "--app", app)["jobs"][0]


def test_an_export_names_the_one_off_jobs_that_a_second_node_would_refuse(rig, node, app):
    past = f"{app}/过去"
    node.cli("job", "add", past, "--at", "2020-01-01", "--paused", "--handler", "h")
    node.add_job(app, "to-come", at="2060-01-01")
    assert node.cli("export", "--app", app).stderr == ""
    node.cli("job", "resume", past)
    exported = node.cli("export", "--app", app)
    assert past in exported.stderr and "to-come" not in exported.stderr

    second = rig.node()
    assert "`paused: true`" in second.apply(exported.stdout, status=1).stderr
    second.apply(exported.stdout, "--paused")


def test_a_pause_from_a_time_that_has_passed_is_told_as_from_now(node, app):
    done = node.cli("job", "pause", node.add_job(app), "--at", "2020-06-06")
    assert "begins now" in done.stderr
    assert "2020" not in done.stdout


def test_an_export_with_secrets_as_env_applies_to_a_second_node(rig, node, app):
    node.api("PUT", f"/channels/{app}", {"type": "webhook", "url": "https://example.com/hook"})
    fields = {"command": ["printenv", "DB"], "secret_keys": ["env.DB"], "description": MASK}
    for name in ("a-b", "a.b"):
        node.add_job(app, name, env={"DB": name, "PLAIN": "${env.X}"}, alert=[app], **fields)
    assert "--secrets-as-env" in node.cli("export", "--app", app).stderr

    exported = node.cli("export", "--app", app, "--secrets-as-env")
    prefix = app.upper().replace("-", "_")
    values = {
        f"{prefix}_A_B_DB": "a-b",
        f"{prefix}_A_B_DB_2": "a.b",
        f"{prefix}_URL": "https://example.com/hook",
    }
    assert exported.stderr.split(":")[1].split() == list(values)
    node.apply(exported.stdout, "--check", env=values)
    second = rig.node()
    second.apply(exported.stdout, env=values)
    assert second.cli_json("export", "--app", app) == node.cli_json("export", "--app", app)


def test_whatever_comes_from_the_environment_is_a_secret(rig, node, app):
    rig.agent(node, app)
    value = "${env.DB}"
    jobs = [
        {"name": "env", "command": ["printenv", "DATABASE_URL"], "env": {"DATABASE_URL": value}},
        {"name": "properties", "handler": "h", "properties": {"jdbc.url": f"jdbc:{value}"}},
        {"name": "headers", "http": {"url": "https://example.com", "headers": {"X-Id": value}}},
    ]
    file = {"jobs": [job | {"app": app} for job in jobs]}
    env = {"DB": "hunter2"}
    said = node.apply(file, "--dry-run", env=env).stdout + node.apply(file, env=env).stdout
    node.apply(file, "--check", env=env)

    assert node.job(f"{app}/env")["secret_keys"] == ["env.DATABASE_URL"]
    for path in ("/jobs", "/export", "/audit", f"/apps/{app}/jobs/env/versions"):
        said += json.dumps(node.get(path))
    assert "hunter2" not in said
    assert (
        node.run_log(node.cli_json("job", "trigger", f"{app}/env", "--wait")["id"]) == "hunter2\n"
    )


def test_what_apply_makes_secret_adds_to_what_is_secret_already(node, app):
    job = node.add_job(app, "j", command=["true"], env={"A": "first"}, secret_keys=["env.A"])
    env = {"A": "first", "B": "${env.B}"}
    file = {"jobs": [{"app": app, "name": "j", "command": ["true"], "env": env}]}
    assert "first" not in node.apply(file, env={"B": "second"}).stdout
    assert node.job(job)["env"] == {"A": MASK, "B": MASK}
    node.apply(file, "--check", env={"B": "second"})


def test_a_flag_says_that_it_fills_in_no_variable(node, app):
    added = node.cli("job", "add", f"{app}/j", "--env", "DB=${env.DB}", "--", "true")
    assert "--env: only `belfry apply` fills in" in added.stderr


def test_jobs_that_share_a_calendar_each_get_their_own_warnings(node, app):
    year = datetime.now(UTC).year + 1
    crons = {"daily": "0 0 18 * * ?", "yearly": "0 0 18 1 3 ?"}
    jobs = [
        {"app": app, "name": f"{name}-{n}", "handler": "h", "cron": cron, "calendar": app}
        | {"params": "{{dew}}" if n else ""}
        for name, cron in crons.items()
        for n in range(2)
    ]
    calendar = {"name": app, "exclude": [f"{year}-03-01", f"{year + 1}-12-30"]}
    said = node.apply({"calendars": [calendar], "jobs": jobs}, "--dry-run").stderr
    assert re.findall(r"/(\S+): calendar", said) == ["yearly-0", "yearly-1"]
    assert re.findall(r"/(\S+): params", said) == ["daily-1", "yearly-1"]


def test_each_of_many_steps_is_held_against_its_own_workflow(node, app):
    jobs, workflows = [{"app": app, "name": "first", "handler": "h"}], []
    for n in range(300):
        jobs.append({"app": app, "name": f"j{n}", "handler": "h", "params": "{{needs.first}}"})
        steps = [{"job": "first"}, {"job": f"j{n}", "needs": [] if n == 7 else ["first"]}]
        workflows.append({"app": app, "name": f"w{n}", "steps": steps})
    for _ in ("new", "stored"):
        said = node.apply({"jobs": jobs, "workflows": workflows}).stderr
        assert re.findall(r"/(\S+): params", said) == ["j7"]


def test_a_channels_header_from_the_environment_is_a_secret(node, app):
    channel = {"name": app, "type": "webhook", "url": "https://example.com"}
    node.apply({"channels": [channel | {"headers": {"X-Id": "${env.ID}"}}]}, env={"ID": "hunter2"})
    assert node.get(f"/channels/{app}")["headers"] == {"X-Id": MASK}


def test_a_trigger_for_a_time_to_come_says_that_it_runs_at_once(node, app):
    job = node.add_job(app)
    assert "runs at once" in node.cli("job", "trigger", job, "--due", "+1d").stderr
    assert node.cli("job", "trigger", job, "--due", "now-1d").stderr == ""


def test_a_jobs_times_may_be_relative_on_the_command_line(node, app):
    earliest = now_ms() + 30 * 60_000 - 1000
    job = node.cli_json("job", "add", f"{app}/once", "--at", "+30m", "--handler", "h")
    assert earliest <= parse_ms(job["status"]["next"]) <= now_ms() + 30 * 60_000 + 1000

    node.cli("job", "edit", f"{app}/once", "--every", "1h", "--starts", "now", "--ends", "now+2d")
    edited = node.job(f"{app}/once")
    assert parse_ms(edited["ends"]) - parse_ms(edited["starts"]) >= 2 * 86_400_000


def test_an_end_that_is_a_date_says_that_it_leaves_that_day_out(node, app):
    job = {"app": app, "name": "j", "handler": "h", "cron": "0 2 * * *", "ends": "2037-12-22"}
    assert "2037-12-22T02:00" in node.apply({"jobs": [job]}).stderr
    assert node.apply({"jobs": [job | {"cron": "0 0 * * *"}]}).stderr == ""


def test_apply_warns_by_the_workflows_and_calendars_that_the_file_leaves(node, app):
    report = {"app": app, "name": "report", "handler": "h", "params": "{{needs.load}}"}
    steps = [{"job": "load"}, {"job": "report", "needs": ["load"]}]
    file = {"jobs": [report, {"app": app, "name": "load", "handler": "h"}]}
    assert "{{needs.load}}" in node.apply(file, "--dry-run").stderr
    file["workflows"] = [{"app": app, "name": "flow", "steps": steps}]
    assert node.apply(file, "--dry-run").stderr == node.apply(file).stderr == ""
    assert not [each for each in node.job(f"{app}/report")["status"]["warnings"] if "needs" in each]

    year = datetime.now(UTC).year + 1
    node.api("PUT", f"/calendars/{app}", {"exclude": [f"{year + 1}-12-30"]})
    yearly = node.add_job(app, cron="0 0 18 1 3 ?", calendar=app)
    holidays = {"calendars": [{"name": app, "exclude": [f"{year}-03-01", f"{year + 1}-12-30"]}]}
    assert f"{yearly}: calendar" in node.apply(holidays, "--dry-run").stderr


def test_a_list_until_a_date_says_that_it_leaves_that_day_out(node):
    assert "that day is left out" in node.cli("run", "list", "--until", "2024-03-03").stderr


def test_every_list_takes_a_limit(rig, node, app):
    for name in ("one", "two"):
        node.add_app()
        node.add_job(app, "job", params=name)
        node.api("PUT", f"/users/{name}", {})
        node.api("POST", "/tokens", {"name": name, "roles": {}})
        node.api("PUT", f"/channels/{name}", {"type": "webhook", "url": "https://example.com"})
        node.api("PUT", f"/calendars/{name}", {"weekdays": ["mon"]})
        rig.linked(node, app)
    node.wait_executors(app, 2)
    lists = [(kind, "list") for kind in ("app", "user", "token", "channel", "calendar", "executor")]
    for command in (*lists, ("job", "versions", f"{app}/job")):
        assert len(node.cli_json(*command, "--limit", 1)) == 1
        assert len(node.cli_json(*command, "--limit", 0)) > 1


@pytest.mark.parametrize(
    "text",
    [
        '{\n// nightly\n"jobs": []}',
        '\n// nightly\n{"jobs": []}',
        '{\n"jobs": [], // nightly\n"apps": []}',
        '{\n/* nightly */ "jobs": []}',
    ],
)
def test_a_comment_in_json_is_told_as_that(node, text):
    assert "line 2: JSON has no comments" in node.apply(text, status=1).stderr


def job_file(app, line):
    return f"jobs:\n  - app: {app}\n    name: pasted\n    {line}\n"


@pytest.mark.parametrize(
    ("line", "place", "words"),
    [
        ("handler: \u201cclose\u201d", "handler", "curly quote"),
        ("handler: close\u200b", "handler", "invisible character (U+200B)"),
        ("handler: close\u00a0", "handler", "no-break space"),
        ("handler: \u3000close", "handler", "full-width space"),
        ("command: [rm, \u2013f, x]", "command[1]", "long dash"),
        ("command: [echo\uff0chi]", "command[0]", "full-width comma"),
        ("script: {source: 'echo \u2018hi\u2019'}", "script.source", "curly quote"),
        ("script: {source: 'a &amp;&amp; b'}", "script.source", "HTML"),
    ],
)
def test_what_a_web_page_or_a_chat_did_to_a_value_is_a_warning(node, app, line, place, words):
    warning = node.apply(job_file(app, line)).stderr
    assert f"{app}/pasted: {place}: " in warning
    assert words in warning


def test_an_odd_key_of_a_free_map_is_kept_with_a_warning(node, app):
    lines = "handler: h\n    labels: {a\uff0cb: x}\n    properties: {\u201c\u5317\u201d: x}"
    assert node.apply(job_file(app, lines)).stderr.count("the key has a") == 2
    assert node.job(f"{app}/pasted")["labels"] == {"a\uff0cb": "x"}


def test_chinese_and_prose_are_no_cause_for_a_warning(node, app):
    lines = (
        "command: [echo, '\u4ed6\u8bf4\u201c\u597d\u201d\uff0c\u3000\u5b8c', "
        "'it\u2019s 9\u201310']\n"
        "    description: The \u201cnightly\u201d run \u2013see\u00a0the wiki"
    )
    assert node.apply(job_file(app, lines)).stderr == ""


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("jobs:\n  \u2013 app: a\n    name: b\n", "line 2: starts with a long dash or a bullet"),
        ("jobs:\n  \u2022 app: a\n", "must be a list; start each entry with '-'"),
        ("jobs:\n\u00a0\u00a0- app: a\n", "the key has a no-break space"),
        ("jobs:\n- app: a\n\u00a0 name: b\n", "the key has a no-break space"),
        ("jobs:\n- app: a\n  name\u200b: b\n", "the key has an invisible character"),
        ("jobs:\n- \u201capp\u201d: a\n", "the key has a curly quote"),
        ("jobs\uff1a []\n", "line 1: has a full-width colon"),
        ('{"jobs": []\uff0c"apps": []}', "line 1: has a full-width comma"),
        ("> jobs:\n>   - app: a\n", "line 1: starts with >"),
        ("Copy code\njobs: []\n", "line 1: is the label of a web page's code block"),
        ("```yaml\njobs: []\n```\n", "line 1: is Markdown's fence"),
    ],
)
def test_what_it_did_to_the_structure_is_an_error_that_names_it(node, text, words):
    assert words in node.apply(text, status=1).stderr


@pytest.mark.parametrize(
    ("line", "words"),
    [("timeout: 30m\u00a0", "no-break space"), ("overlap: skip\u200b", "invisible character")],
)
def test_a_value_that_looks_right_is_refused_with_what_cannot_be_seen(node, app, line, words):
    assert words in node.apply(job_file(app, f"handler: h\n    {line}"), status=1).stderr


def test_a_flag_with_a_long_dash_is_told_as_that(node):
    assert "long dash" in node.cli("job", "list", "\u2013app", "billing", status=2).stderr


def test_a_config_file_is_warned_of_too(rig):
    config = rig.folder / "pasted.yaml"
    config.write_text("node_name: \u201cfirst\u201d\n")
    assert "node_name: has a curly quote" in rig.node("--config", config).log
