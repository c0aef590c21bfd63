"""Where crons differ from Belfry or from each other, `import crontab` follows cron or warns."""

import pytest
import yaml


def imported(rig, text, *flags, app="ops"):
    """The jobs, and the warnings about single lines."""
    flags = ["--app", app, "--zone", "Europe/Berlin", *flags]
    done = rig.belfry("import", "crontab", "-", *flags, stdin=text + "\n")
    warnings = [line for line in done.stderr.splitlines() if ": line " in line]
    return yaml.safe_load(done.stdout)["jobs"], "\n".join(warnings)


NAMES = {
    "if [ -x /opt/purge ]; then /opt/purge; fi": "purge",
    "[ -x /a/clean ] && if [ ! -d /run/systemd ]; then nice -n10 /a/clean; fi": "clean",
    "if [ -x /a/check ] && [ $(date +\\%d) -le 7 ]; then /a/check --all; fi": "check",
    "test -x /a/renew -a \\! -d /b && perl -e 'sleep int(rand(600))' && renew -q": "renew",
    "test -e /run/systemd || MODE=1 /a/scrub": "scrub",
    "test -x /a/anacron || { cd / && run-parts /etc/cron.daily; }": "run-parts",
    "command -v collect >/dev/null 2>&1 && collect 1 1": "collect",
    "if ! grep -q up /run/state; then sudo -u app /a/restart.sh; fi": "restart",
    "for d in a b; do flock -w 5 /tmp/lock sync-one $d; done": "sync-one",
    "true": "true",
}


def test_a_job_is_named_after_its_work_and_not_its_guard(rig):
    jobs, warnings = imported(
        rig, "\n".join(f"5 4 * * * root {text}" for text in NAMES), "--system"
    )
    assert [job["name"] for job in jobs] == list(NAMES.values())
    assert warnings == ""


@pytest.mark.parametrize(
    ("time", "cron", "paused", "warning"),
    [
        ("*/10 * * * * * *", "*/10 * * * * *", False, "supercronic"),
        ("0 30 4 1 * 1 *", "30 4 1 * 1", False, "supercronic"),
        ("30 4 * * * 2031", "0 30 4 * * * 2031", False, "supercronic"),
        ("0 18 L * ?", "0 0 18 L * *", False, "supercronic"),
        ("0 18 * * 5L", "0 0 18 ? * FriL", False, "supercronic"),
        ("5/15 * * * *", "5/15 * * * *", False, "refuse or misread"),
        ("0 9 * * mon#1", "0 9 * * mon#1", False, "refuse or misread"),
        ("0 9 * * Monday", "0 9 * * Monday", False, "refuse or misread"),
        ("@DAILY", "@DAILY", False, "lower case"),
        ("0 0 2 * * ?", "0 0 2 * * ?", True, "six time fields"),
        ("0 0 9 * * MON-FRI", "0 0 9 * * MON-FRI", True, "six time fields"),
        ("0 22-2 * * *", "0 22-2 * * *", True, "cron never ran it"),
        ("0 12,22-2 * * *", "0 12 * * *", False, "'22-2' is left out"),
        ("0 9 1 * fri-mon", "0 9 1 * *", False, "'fri-mon' is left out"),
        ("0 9 * * fri-sun", "0 9 * * fri-sun", False, "Debian's cron matches no day"),
        ("*/90 * * * *", "*/60 * * * *", False, "only its first value"),
        ("0 9 * * 1\u20135", None, True, "typographic dash"),
        ("30 0-6/2 * * *", "30 0,2,4,6 * * *", False, ""),
        ("0-59/15 9-17/2 * * 1-5", "0-59/15 9-17/2 * * 1-5", False, ""),
    ],
)
def test_time_fields(rig, time, cron, paused, warning):
    [job], warnings = imported(rig, f"{time} /opt/poll *")
    assert (job.get("cron"), job.get("paused", False)) == (cron, paused)
    assert job["command"][2] == "/opt/poll *"
    assert warning in warnings if warning else warnings == ""


@pytest.mark.parametrize(
    ("text", "command", "warning"),
    [
        ("-n /opt/backup", "/opt/backup", "cronie's option"),
        ("a >/dev/null 2>&1 &", "a >/dev/null 2>&1", "the last & is dropped"),
        ("a & b", "trap wait EXIT; a & b", "waits for what it puts in the background"),
        ("a &>/dev/null", "trap wait EXIT; a &>/dev/null", "Debian's sh"),
        ("a \\\\n", "a \\\\n", "Debian's cron makes it one"),
        ("a \u2013v", "a \u2013v", "typographic dash"),
        ("a \u201cb c\u201d", "a \u201cb c\u201d", "curly quote"),
        ("a &gt; b", None, "HTML entity"),
        ("mysqldump -uroot -phunter2 db", None, "seems to hold a password"),
        ("a && curl 'http://h/?a&b' 2>&1 | b \\& '好，'", None, ""),
        ("setsid a >/dev/null &", "setsid a >/dev/null &", ""),
    ],
)
def test_commands(rig, text, command, warning):
    [job], warnings = imported(rig, f"15 4 * * * {text}")
    assert job["command"][2] == (command or job["command"][2])
    assert warning in warnings if warning else warnings == ""
    assert "hunter2" not in warnings


KILLED = [
    'bash -c "cd /a; ./slow&"',
    "bash -lc './slow &'",
    "su app -c 'nohup ./slow >/dev/null 2>&1 & echo started'",
    "nohup ./slow & disown",
    "(./slow &)",
    "ls | while read f; do ./slow $f & done",
    "./slow & exec ./other",
]
NOT_KILLED = [
    "(a & b & wait)",
    "sh -c 'a & b & wait'",
    "sh -c 'a 2>&1 && curl \"h?a&b\"'",
    "sh -c 'setsid a &'",
    "setsid sh -c 'a &'",
    "(setsid a &)",
    "ssh host 'a &'",
    "docker exec box sh -c 'a &'",
    "(a; b) &",
    "a & setsid b",
]


@pytest.mark.parametrize("text", KILLED + NOT_KILLED)
def test_background_work_that_no_wait_reaches_is_told_as_killed(rig, text):
    [job], warnings = imported(rig, f"SHELL=/bin/bash\n@daily {text}")
    assert ("is killed" in warnings) == (text in KILLED)
    assert not (text in KILLED and "the run waits" in warnings)
    assert text != "a & setsid b" or job["command"][2].startswith("trap wait")


@pytest.mark.parametrize("ending", ["&", "& true"])
def test_a_command_in_the_background_runs_to_its_end(rig, node, app, ending):
    text = f"@yearly sh -c 'sleep 2; echo the end' {ending}"
    node.apply(rig.belfry("import", "crontab", "-", "--app", app, stdin=text).stdout)
    rig.agent(node, app)
    [job] = node.list("/jobs", app=app)
    node.trigger(f"{app}/{job['name']}")
    assert node.run_log(node.wait_run(f"{app}/{job['name']}", "succeeded")["id"]) == "the end\n"


SECRET_COMMANDS = [
    "curl -s -u app:hunter2 http://h",
    "curl --user 'app:hunter2' http://h",
    'curl -H "Authorization: Bearer hunter2" http://h',
    "curl -H 'X-Api-Key: hunter2' http://h",
    "curl 'http://h/send?key=hunter2'",
    "curl -d x https://hooks.slack.com/services/T0/B0/hunter2",
    "mongodump --password hunter2",
    "redis-cli -h db -a hunter2 save",
    "sshpass -p hunter2 ssh h a",
]
PLAIN_COMMANDS = [
    'curl -u "app:$PASS" -H "Authorization: Bearer $TOKEN" http://h',
    "docker run -u 1000:1000 image",
    "a --password-file /etc/a --token $T --password --verbose",
    "redis-cli save && ls -a b",
    "sshpass -f /etc/a ssh -p 22 h a",
]


def test_a_secret_in_a_command_is_warned_of(rig):
    commands = SECRET_COMMANDS + PLAIN_COMMANDS
    _, warnings = imported(rig, "\n".join(f"@daily {text}" for text in commands))
    told = [
        text for n, text in enumerate(commands, 1) if f"line {n}: the command seems" in warnings
    ]
    assert told == SECRET_COMMANDS
    assert "hunter2" not in warnings


def test_a_variable_is_secret_by_its_value_too(rig):
    text = """API_URL=https://x/?token=hunter2
        SLACK=https://hooks.slack.com/services/T0/B0/hunter2
        ROBOT=https://open.feishu.cn/open-apis/bot/v2/hook/hunter2
        SITE=https://x/?page=2
        @daily a"""
    [job], _ = imported(rig, text)
    assert "hunter2" not in str(job)
    assert job["env"]["SITE"] == "https://x/?page=2"


def test_secrets_stay_out_of_the_file(rig, node, app):
    text = """# PGPASSWORD=hunter0
        PGPASSWORD=hunter1
        DATABASE_URL=postgres://app:hunter2@db/app
        PGPASSFILE=/etc/pgpass
        @daily a ${env.TEXT}
        PGPASSWORD=hunter3
        @daily b
    """
    done = rig.belfry("import", "crontab", "-", "--app", app, stdin=text)
    assert "hunter" not in done.stdout + done.stderr
    a, b = yaml.safe_load(done.stdout)["jobs"]
    assert a["env"] == {
        "PGPASSWORD": "${env.PGPASSWORD}",
        "DATABASE_URL": "${env.DATABASE_URL}",
        "PGPASSFILE": "/etc/pgpass",
    }
    assert b["env"]["PGPASSWORD"] == "${env.PGPASSWORD__2}"
    assert "line 2: PGPASSWORD looks secret" in done.stderr

    node.apply(
        done.stdout, env={"PGPASSWORD": "x", "PGPASSWORD__2": "y", "DATABASE_URL": "hunter4"}
    )
    stored = node.job(f"{app}/a")
    assert stored["command"][2] == "a ${env.TEXT}"
    assert "hunter4" not in str(stored)


@pytest.mark.parametrize(
    ("line", "zone", "warning"),
    [
        ("CRON_TZ=Asia/Tokyo", "Asia/Tokyo", "Debian's cron ignores it"),
        ("CRON_TZ=UTC-8", "+08:00", "in +08:00"),
        ("CRON_TZ=:posix/Asia/Tokyo", "Asia/Tokyo", "in Asia/Tokyo"),
        ("RANDOM_DELAY=5", "Europe/Berlin", "Debian's cron ignores it"),
        ("PATH=$PATH:/opt/bin", "Europe/Berlin", "expands neither"),
        ("MODE=fast # or slow", "Europe/Berlin", "takes no comment"),
        ("MODE=\u201cfast\u201d", "Europe/Berlin", "curly quote"),
    ],
)
def test_variables(rig, line, zone, warning):
    [job], warnings = imported(rig, f"{line}\n@daily a")
    assert job["zone"] == zone
    assert warning in warnings


def test_cron_never_stops_a_command(rig):
    done = rig.belfry("import", "crontab", "-", "--app", "a", stdin="@daily a")
    assert yaml.safe_load(done.stdout)["jobs"][0]["when_cut_off"] == "continue"
    assert "needs a new agent" in done.stderr


def test_lines_from_a_web_page(rig):
    text = "# Nightly\n \nMODE = fast\n  30 2 * * 1 /opt/a --all"
    jobs, warnings = imported(rig, "\u200b" + text.replace(" ", "\u00a0"))
    assert jobs == imported(rig, text)[0]
    assert "line 4: its no-break or full-width spaces" in warnings
    done = rig.belfry("import", "crontab", "-", "--app", "a", stdin="\uff0a * * * * a", status=1)
    assert "type a plain '*'" in done.stderr
