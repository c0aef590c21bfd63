"""Generated crontab lines do the same once imported as under Debian's cron."""

import os
import random
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest
import yaml

from support import instant, need, parse_ms

ZONE = "Europe/Berlin"
NAMESPACE = ["unshare", "--map-root-user", "--mount"]
# The machine's own crontabs are hidden first.
START_CRON = """
for folder in /etc/cron.d /var/spool/cron /run; do mount -t tmpfs -o mode=755 none $folder; done
mkdir /var/spool/cron/crontabs
mount --bind "$1" /etc/crontab
LD_PRELOAD=$2 exec /usr/sbin/cron -f
"""
MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
WEEKDAYS = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"]


@pytest.fixture(scope="module")
def run_cron(tmp_path_factory):
    need("/usr/sbin/cron=cron")
    if subprocess.run([*NAMESPACE, "true"], capture_output=True).returncode:
        pytest.skip("cron is kept from the machine's crontabs by a mount namespace")
    clock = tmp_path_factory.mktemp("cron") / "fast_clock.so"
    source = Path(__file__).with_name("cron") / "fast_clock.c"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", clock, source], check=True)

    def run(crontab, from_s, until_s, **env):
        crontab.chmod(0o644)
        env |= {"PATH": os.environ["PATH"], "TZ": ZONE, "FROM_S": from_s, "UNTIL_S": until_s}
        command = [*NAMESPACE, "sh", "-ec", START_CRON, "sh", crontab, clock]
        env = {name: str(value) for name, value in env.items()}
        done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=600)
        assert done.returncode == 0, done.stderr
        assert "ERROR" not in done.stderr.upper(), done.stderr

    return run


def imported(rig, crontab):
    done = rig.belfry("import", "crontab", crontab, "--system", "--app", "a", "--zone", ZONE)
    return yaml.safe_load(done.stdout)["jobs"], done.stderr


def field(rng, low, high, names=(), stars=0.3, steps=(2, 3, 5, 7, 45, 90)):
    def value():
        number = rng.randint(low, high)
        named = number - low < len(names) and rng.random() < 0.3
        return names[number - low] if named else str(number)

    def item():
        step = rng.choice(steps)
        return rng.choice(
            [value(), f"{value()}-{value()}", f"{value()}-{value()}/{step}", f"*/{step}"]
        )

    return "*" if rng.random() < stars else ",".join(item() for _ in range(rng.choice([1, 1, 2])))


def time_fields(rng):
    minute = rng.choice(["0", "30", "5,35", "*/45", "10-50/40", "*/90", "50-10,20", "7,*/60"])
    hour = field(rng, 0, rng.choice([4, 23]), stars=0.1)
    day = field(rng, 1, 31, stars=0.5)
    return (
        f"{minute} {hour} {day} {field(rng, 1, 12, MONTHS, 0.8)} {field(rng, 0, 7, WEEKDAYS, 0.5)}"
    )


# Each has a change of the clocks, and of the month.
@pytest.mark.parametrize("start", ["2027-03-26T00:00:30Z", "2027-10-28T00:00:30Z"])
def test_instants(rig, run_cron, start):
    rng = random.Random(start)
    times = ["@daily", "@weekly", "@monthly", "@hourly", "30 0-6/2 * * *", "0 1 1 * fri-mon"]
    times += [time_fields(rng) for _ in range(70)]
    crontab, firings = rig.folder / "crontab", rig.folder / "firings"
    crontab.write_text("".join(f"{time} root line{n}\n" for n, time in enumerate(times, 1)))
    from_s = parse_ms(start) // 1000
    until_s = from_s + 7 * 86400 - 30
    run_cron(crontab, from_s, until_s, FIRINGS=firings)
    theirs = defaultdict(set)
    for line in firings.read_text().splitlines():
        time_s, _, name = line.split()
        theirs[name.strip("()")].add(int(time_s) // 60 * 60_000)
    assert len(theirs) > len(times) / 2

    jobs, warnings = imported(rig, crontab)
    for number, (time, job) in enumerate(zip(times, jobs, strict=True), 1):
        said = [line for line in warnings.splitlines() if f"line {number}:" in line]
        if any("Debian's cron matches no day" in line for line in said):
            continue  # The import follows cronie there.
        ours = set()
        if not job.get("paused"):
            flags = ["--zone", ZONE, "--after", start, "--count", 600]
            ours = set(map(parse_ms, rig.belfry("next", job["cron"], *flags).stdout.split()))
        ours = {due_ms for due_ms in ours if due_ms < until_s * 1000}
        assert [instant(ms) for ms in sorted(ours ^ theirs[job["name"]])] == [], (time, job)


def test_commands_and_their_input(rig, run_cron):
    rng = random.Random(1)
    pieces = ["a", " ", "%", "%", "\\%", "\\", "\\n", "'", '"', "$x", "#", "=", "é"]
    texts = ["".join(rng.choices(pieces, k=rng.randint(1, 9))) + "z" for _ in range(150)]
    shell, crontab = rig.folder / "shell", rig.folder / "crontab"
    shell.write_text('#!/bin/sh\n{ printf "%s\\0" "$2"; cat; } >"$OUT/${2%% *}"\n')
    shell.chmod(0o755)
    theirs, ours = rig.new_folder("theirs"), rig.new_folder("ours")
    lines = [f"* * * * * root {number} {text}" for number, text in enumerate(texts, 3)]
    lines = [line.replace("root ", "root n") for line in lines]
    crontab.write_text("\n".join([f"SHELL={shell}", f"OUT={theirs}", *lines, ""]))
    run_cron(crontab, 1_800_000_030, 1_800_000_120)

    jobs, warnings = imported(rig, crontab)
    compared = 0
    for number, (text, job) in enumerate(zip(texts, jobs, strict=True), 3):
        subprocess.run(job["command"], env={"OUT": ours}, stdin=subprocess.DEVNULL, check=True)
        same = (ours / f"n{number}").read_bytes() == (theirs / f"n{number}").read_bytes()
        assert same != (f"line {number}: \\\\ stays two" in warnings), text
        compared += same
    assert compared > len(texts) / 2
