"""The machine's zone is the C library's, or there is a request for --zone."""

import shutil
import subprocess

import pytest

SHANGHAI = "/usr/share/zoneinfo/Asia/Shanghai"


def offset_of(rig, setting, day):
    done = rig.belfry("next", "0 12 * * *", "--after", day, "--count", 1, env={"TZ": setting})
    return done.stdout.strip()[-6:]


@pytest.mark.parametrize(
    "setting",
    [
        *["CST-8", "UTC-8", "GMT+8", "<+0545>-5:45", "EST5EDT", "UTC0", "", "Europe/Berlin"],
        *["posix/Asia/Shanghai", ":Asia/Shanghai", f":{SHANGHAI}", SHANGHAI, ":/etc/localtime"],
    ],
)
def test_it_is_the_zone_that_date_shows(rig, setting):
    for day in ("2027-01-15", "2027-07-15"):
        shown = subprocess.check_output(["date", "-d", day, "+%:z"], env={"TZ": setting}, text=True)
        assert offset_of(rig, setting, day) == shown.strip()


def test_a_copy_of_a_zone_file_is_named_by_its_content(rig):
    copy = shutil.copy("/usr/share/zoneinfo/Europe/Berlin", rig.folder / "localtime")
    done = rig.belfry("import", "crontab", "-", "--app", "a", stdin="@daily a", env={"TZ": copy})
    assert "zone: Europe/Berlin" in done.stdout


@pytest.mark.parametrize("setting", ["CET-1CEST,M3.5.0,M10.5.0/3", "Asia/Shangai", "+08:00"])
def test_a_zone_that_cannot_be_named_is_asked_for(rig, setting):
    env = {"TZ": setting}
    for command in (["next", "@daily"], ["import", "crontab", "-", "--app", "a"]):
        assert "give --zone" in rig.belfry(*command, stdin="", env=env, status=2).stderr
        rig.belfry(*command, "--zone", "UTC", stdin="", env=env)
    done = rig.belfry(
        "serve", "--data", rig.folder, "--listen", "127.0.0.1:0", env=env, status=None
    )
    assert done.returncode != 0
    assert "give --zone" in done.stderr


def test_a_new_job_gets_the_nodes_zone(rig):
    node = rig.node(env={"TZ": "CST-8"})
    assert node.job(node.add_job(node.add_app(), cron="@daily"))["zone"] == "+08:00"
