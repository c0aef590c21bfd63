"""`belfry import crontab`."""

import pytest
import yaml

CRONTAB = r"""# Edit this file to introduce tasks.
#
# m h  dom mon dow   command
*/5 * * * *  /usr/local/bin/poll.sh >/dev/null 2>&1

MAILTO = "ops@example.com"
PATH=/opt/bin:/usr/bin:/bin
CRON_TZ=Asia/Shanghai
# 0 0 * * * switched-off
# 每晚备份
# to the vault
30	2 * * mon-fri cd /srv && flock -n /tmp/lock python3 -u tools/backup.py $(date +\%F)
MAILTO=""
@weekly bash /usr/local/bin/poll.sh ${var.all}
@reboot start-things
0~30 1 * * * shuffle
"""


def imported(rig, text, *flags, app="ops", status=0):
    path = rig.folder / "crontab"
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    flags = ["--app", app, "--zone", "Europe/Berlin", *flags]
    return rig.belfry("import", "crontab", path, *flags, status=status)


def jobs_of(done):
    return yaml.safe_load(done.stdout)["jobs"]


def test_a_users_crontab(rig, node):
    done = imported(rig, CRONTAB, "--executor", "db1")
    poll, backup, weekly, shuffle = jobs_of(done)
    assert poll == {
        "app": "ops",
        "name": "poll",
        "cron": "*/5 * * * *",
        "zone": "Europe/Berlin",
        "command": ["/bin/sh", "-c", "/usr/local/bin/poll.sh >/dev/null 2>&1"],
        "executor": "db1",
        "overlap": "allow",
        "misfire": "none",
        "when_cut_off": "continue",
    }
    assert (backup["name"], backup["description"]) == ("backup", "每晚备份\nto the vault")
    assert (backup["cron"], backup["zone"]) == ("30 2 * * mon-fri", "Asia/Shanghai")
    assert backup["command"][2].endswith("$(date +%F)")
    assert backup["env"] == {"PATH": "/opt/bin:/usr/bin:/bin"}
    [channel] = yaml.safe_load(done.stdout)["channels"]
    assert (backup["alert"], channel["to"]) == ([channel["name"]], ["ops@example.com"])
    assert (weekly["name"], weekly["cron"], weekly.get("alert")) == ("poll-2", "@weekly", None)
    assert shuffle["paused"]
    assert "line 15 is left out: @reboot" in done.stderr
    assert "line 16 is imported paused" in done.stderr

    node.apply(done.stdout, "--paused")
    assert node.job("ops/poll-2")["command"][2].endswith(" ${var.all}")


def test_a_system_crontab_names_users(rig):
    text = "17 * * * * root cd / && run-parts /etc/cron.hourly\n@daily\twww-data  php cron.php"
    jobs = jobs_of(imported(rig, text, "--system"))
    assert [(job["name"], job["user"]) for job in jobs] == [
        ("run-parts", "root"),
        ("cron", "www-data"),
    ]
    assert jobs[1]["command"][2] == "php cron.php"
    assert "--system" in imported(rig, text).stderr


def test_a_forgotten_system_flag_is_noticed(rig):
    for command in ("www-data php cron.php", "mysql /opt/dump", "alice cd /srv && make"):
        assert "is --system missing?" in imported(rig, f"@daily {command}").stderr
    for command in ("mysql -e 'select 1'", "php /srv/cron.php", "rooted a"):
        assert "--system" not in imported(rig, f"@daily {command}").stderr
    for name in ("etc/crontab", "cron.d/app"):
        path = rig.folder / name
        path.parent.mkdir()
        path.write_text("@daily alice report")
        command = ("import", "crontab", path, "--app", "ops")
        assert "is --system missing?" in rig.belfry(*command).stderr
        assert "--system" not in rig.belfry(*command, "--system").stderr


def test_an_import_into_an_app_that_exists_says_what_it_replaces(rig, node):
    app = node.add_app(title="Operations")
    done = imported(rig, "@daily a", app=app)
    assert "take `apps` out of the file" in done.stderr
    assert "jobs of the same names" in done.stderr
    assert "has only its name" in node.apply(done.stdout, "--dry-run").stderr
    node.apply({"jobs": jobs_of(done)})
    assert node.get(f"/apps/{app}")["title"] == "Operations"
    assert "has only its name" not in node.apply({"apps": [{"name": node.add_app()}]}).stderr


def test_a_file_as_editors_save_it(rig):
    clean = imported(rig, CRONTAB).stdout
    for text in (CRONTAB.replace("\n", "\r\n"), CRONTAB.replace("\n", "\r"), "\ufeff" + CRONTAB):
        assert imported(rig, text).stdout == clean


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n* * * * *\n", "line 2: expected"),
        ("this is not a crontab at all", "line 1: expected"),
        ("```\n@daily a\n```", "line 1: this is a code fence"),
        ("CRON_TZ=Mars/Olympus", "line 1: unknown zone"),
        ("@daily echo 备份".encode("gbk"), "line 1: it is not UTF-8"),
        ("@daily true".encode("utf-16"), "save it as UTF-8"),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_printed(rig, text, message):
    done = imported(rig, text, status=1)
    assert message in done.stderr
    assert done.stdout == ""


def test_a_command_runs_as_under_cron(rig, node, app):
    line = r"""@yearly echo "$WORD in $PWD, 100\%"; cat%it's $WORD%5\% more"""
    done = imported(rig, f"WORD=' hello '\nHOME={rig.folder}\n{line}\n", app=app)
    node.apply(done.stdout)
    rig.agent(node, app)
    node.trigger(f"{app}/echo")
    run = node.wait_run(f"{app}/echo", "succeeded")
    log = node.cli("run", "log", run["id"]).stdout
    assert log == f" hello  in {rig.folder}, 100%\nit's $WORD\n5% more\n"
