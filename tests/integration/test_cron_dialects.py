"""`cron_dialect` against the real Quartz and Spring libraries, on generated expressions."""

import random
import subprocess
from pathlib import Path

import pytest

from support import need

SOURCES = Path(__file__).with_name("cron")
AFTER = "2027-01-31T00:00:00Z"
MONTHS = ["JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"]
WEEKDAYS = ["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"]


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """Gives each expression's instants, or ["refused"]."""
    need(
        "/usr/share/java/quartz2.jar=libquartz2-java", "javac=openjdk-17-jdk-headless", "mvn=maven"
    )
    jars = tmp_path_factory.mktemp("jars")
    fetch = ["dependency:copy-dependencies", f"-DoutputDirectory={jars}"]
    (jars / "pom.xml").write_bytes((SOURCES / "pom.xml").read_bytes())
    subprocess.run(["mvn", "--batch-mode", "--quiet", *fetch], cwd=jars, check=True)

    def ask(dialect, expressions):
        command = [
            "java",
            "-XX:TieredStopAtLevel=1",
            "-cp",
            f"/usr/share/java/quartz2.jar:{jars}/*",
        ]
        command += [SOURCES / "Instants.java", dialect, AFTER]
        answers = subprocess.check_output(command, input="\n".join(expressions), text=True)
        return [answer.split() for answer in answers.splitlines()]

    return ask


def field(rng, low, high, names=()):
    def item():
        a, b = rng.randint(low, high), rng.randint(low, high)
        step = rng.randint(1, min(high, 9))
        forms = [a, f"{a}-{b}", f"{min(a, b)}-{max(a, b)}/{step}", f"{a}/{step}", f"*/{step}"]
        if names:
            forms += [rng.choice(names), f"{rng.choice(names)}-{rng.choice(names).lower()}"]
        return str(rng.choice(forms))

    return "*" if rng.random() < 0.2 else ",".join(item() for _ in range(rng.choice([1, 1, 2])))


def expression(rng, dialect):
    low = 1 if dialect == "quartz" else 0
    one = rng.choice([rng.randint(low, 7), rng.choice(WEEKDAYS)])
    weekday = rng.choice(
        [*[field(rng, low, 7, WEEKDAYS)] * 4, f"{one}L", f"{one}#{rng.randint(1, 4)}"]
    )
    last = ["L", "LW", f"L-{rng.randint(1, 27)}", f"{rng.randint(1, 27)}W"]
    day = rng.choice([*[field(rng, 1, 31)] * 2, rng.choice(last)])
    days = [("?", weekday), ("?", weekday), (day, "?")]
    if dialect == "spring":
        days += [("*", weekday), (day, "*"), (field(rng, 1, 28), field(rng, 0, 7)), ("?", "?")]
    day, weekday = rng.choice(days)
    time = f"{rng.randint(0, 59)} {rng.randint(0, 59)} {rng.randint(0, 23)}"
    if rng.random() < 0.2 and not {"L", "W", "#"} & set(day + weekday):
        time = f"{field(rng, 0, 59)} {field(rng, 0, 59)} {field(rng, 0, 23)}"
    return f"{time} {day} {rng.choice(['*', field(rng, 1, 12, MONTHS)])} {weekday}"


def preview(node, **fields):
    reply = node.api(
        "POST", "/schedule/preview", {"zone": "UTC", "after": AFTER, "count": 8} | fields
    )
    return [instant.replace("+00:00", "Z") for instant in reply["instants"]], reply["warnings"]


@pytest.mark.parametrize("dialect", ["quartz", "spring"])
def test_a_dialect_fires_when_its_library_does(node, library, dialect):
    rng = random.Random(dialect)
    expressions = [expression(rng, dialect) for _ in range(600)]
    answers = dict(zip(expressions, library(dialect, expressions), strict=True))
    taken = {cron: answer for cron, answer in answers.items() if answer != ["refused"]}
    assert len(taken) > 300
    ours = {cron: preview(node, cron=cron, cron_dialect=dialect)[0] for cron in taken}
    assert {cron: (ours[cron], taken[cron]) for cron in taken if ours[cron] != taken[cron]} == {}


def test_with_no_dialect_there_is_a_warning_just_where_spring_would_differ(node, library):
    rng = random.Random(1)
    weekdays = {field(rng, 1, 7, WEEKDAYS) for _ in range(150)} | {"6L", "FRIL", "2#1", "MON#1"}
    expressions = [f"0 0 9 {day} * {weekday}" for weekday in sorted(weekdays) for day in "?*"]
    expressions = [cron for cron in expressions if not (" * * " in cron and cron.endswith("L"))]
    for cron, springs in zip(expressions, library("spring", expressions), strict=True):
        if springs != ["refused"]:
            ours, warnings = preview(node, cron=cron)
            assert (ours != springs) == any("Spring reads it" in text for text in warnings), cron
