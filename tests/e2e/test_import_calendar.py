"""`belfry import calendar`."""

import json
from datetime import date

import pytest
import yaml

DAYS = [
    {"name": "国庆节", "date": "2037-10-01", "isOffDay": True},
    {"name": "国庆节", "date": "2037-10-02", "isOffDay": True},
    {"name": "国庆节", "date": "2037-10-10", "isOffDay": False},
]
HOLIDAY_CN = json.dumps({"year": 2037, "days": DAYS}, indent=4, ensure_ascii=False)


def ics(*events, head=""):
    """Each event is its lines, with | between."""
    body = "".join(f"BEGIN:VEVENT|{event}|END:VEVENT|" for event in events)
    return f"BEGIN:VCALENDAR|VERSION:2.0|{head}{body}END:VCALENDAR|".replace("|", "\r\n")


ICALENDAR = ics(
    "SUMMARY:国庆节假期|DTSTART;VALUE=DATE:20371001|DTEND;VALUE=DA| TE:20371003",
    "SUMMARY:上班(补国庆节假期)|DTSTART;VALUE=DATE:20371010|DTEND;VALUE=DATE:20371011",
)


def run_import(rig, *texts, flags=(), status=0):
    paths = [rig.folder / f"file{number}" for number in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_bytes(text.encode() if isinstance(text, str) else text)
    return rig.belfry("import", "calendar", *paths, "--name", "cn", *flags, status=status)


def calendar_of(done):
    return yaml.load(done.stdout, yaml.BaseLoader)["calendars"][0]


@pytest.mark.parametrize("text", [HOLIDAY_CN, ICALENDAR], ids=["json", "ics"])
def test_holidays_and_make_up_days_apply(rig, node, text):
    done = run_import(rig, text)
    assert calendar_of(done) == {
        "name": "cn",
        "weekdays": ["mon", "tue", "wed", "thu", "fri"],
        "exclude": ["2037-10-01", "2037-10-02"],
        "include": ["2037-10-10"],
    }
    node.apply(done.stdout)
    asked = {"cron": "@daily", "calendar": "cn", "after": "2037-09-30 12:00", "count": 7}
    instants = node.api("POST", "/schedule/preview", asked)["instants"]
    assert [int(instant[8:10]) for instant in instants] == [5, 6, 7, 8, 9, 10, 12]


@pytest.mark.parametrize("text", [HOLIDAY_CN, ICALENDAR], ids=["json", "ics"])
def test_a_file_as_it_is_saved_or_pasted(rig, text):
    clean = run_import(rig, text).stdout
    text = text.replace("\r\n", "\n")
    for variant in (
        "\ufeff" + text,
        text.replace("\n", "\r"),
        text.replace("\n", "\n\n"),
        text.replace(" ", "\u00a0"),
        text.replace("1\n", "1 \u200b\n"),
        text.lower().replace("isoffday", "isOffDay"),
    ):
        assert run_import(rig, variant).stdout == clean, variant


START = "DTSTART;VALUE=DATE:20370101"


@pytest.mark.parametrize(
    ("events", "days"),
    [
        ([START], "2037-01-01"),
        ([START + "|DTEND;VALUE=DATE:20370101"], "2037-01-01"),
        ([START + "|DURATION:P2D"], "2037-01-01 2037-01-02"),
        (["DTSTART;TZID=Asia/Tokyo:20370101T000000|DTEND:20370101T235959"], "2037-01-01"),
        (["DTSTART:20370101T120000|DTEND:20370103T120000"], "2037-01-02"),
        ([START, "DTSTART:20370102|STATUS:CANCELLED"], "2037-01-01"),
        ([START, "DTSTART:20370214|DESCRIPTION:Festtag\\nIn Google > Tage"], "2037-01-01"),
        ([START + "|X-APPLE-SPECIAL-DAY:WORK-HOLIDAY", "DTSTART:20370203"], "2037-01-01"),
        ([START + "|RDATE;VALUE=DATE:20370105,20370106"], "2037-01-01 2037-01-05 2037-01-06"),
        (
            [
                "DTSTART:20361127|RRULE:FREQ=YEARLY;BYMONTH=11;BYDAY=4TH;UNTIL=20391231|EXDATE:20381125"
            ],
            "2036-11-27 2037-11-26 2039-11-24",
        ),
        (
            [
                f"UID:a|{START}|RRULE:FREQ=YEARLY;COUNT=2",
                "UID:a|RECURRENCE-ID;VALUE=DATE:20380101|DTSTART;VALUE=DATE:20380104",
            ],
            "2037-01-01 2038-01-04",
        ),
        ([START, "SUMMARY:上班|DTSTART:20370105"], "2037-01-01"),
        (["SUMMARY:Non-working day|DTSTART:20370103"], "2037-01-03"),
    ],
)
def test_the_days_of_events(rig, events, days):
    assert calendar_of(run_import(rig, ics(*events)))["exclude"] == days.split()


@pytest.mark.parametrize(
    ("start", "until", "head"),
    [
        ("TZID=Asia/Shanghai:20371001T000000", "20371006T160000Z", ""),
        ("TZID=America/New_York:20371001T000000", "20371008T035959Z", ""),
        ("TZID=China Standard Time:20371001T000000", "20371006T160000Z", "X-WR-TIMEZONE:PRC|"),
        ("VALUE=DATE:20371001", "20371006T160000Z", "X-WR-TIMEZONE:Asia/Shanghai|"),
        ("VALUE=DATE:20371001", "20371007T235959Z", "X-WR-TIMEZONE:Asia/Shanghai|"),
    ],
)
def test_a_rule_ends_on_the_clocks_of_its_event(rig, start, until, head):
    text = ics(f"DTSTART;{start}|RRULE:FREQ=DAILY;UNTIL={until}", head=head)
    assert calendar_of(run_import(rig, text))["exclude"][-1] == "2037-10-07"


WORKING = ["国庆节 班", "国庆节-班", "调休工作日", "国庆节假期 补班", "国庆调休 10月10日上班"]
WORKING += ["补10月7日上班", "10月10日、11日上班"]
WORKING += ["补10月7日上班", "10月10日、11日上班"]
OFF = ["非工作日", "不用上班", "无需上班", "颱風停止上班", "不补班", "国庆节放假(10月9日上班)"]


@pytest.mark.parametrize("name", WORKING + OFF)
def test_a_name_tells_a_make_up_day_from_a_day_off(rig, name):
    done = run_import(rig, ics(START, f"SUMMARY:{name}|DTSTART;VALUE=DATE:20371010"))  # Saturday.
    assert ("include" in calendar_of(done)) == (name in WORKING)
    assert name in done.stderr or name == "非工作日"


def test_what_is_left_out_or_cut_off_is_told(rig):
    early = "SUMMARY:Early close|DTSTART:20270702T130000|DTEND:20270702T160000"
    done = run_import(rig, ics("DTSTART:19701225|RRULE:FREQ=YEARLY", early))
    last_year = date.today().year + 20
    assert calendar_of(done)["exclude"][-1] == f"{last_year}-12-25"
    assert "2027-07-02" not in done.stdout
    assert "only part of a day: 'Early close'" in done.stderr
    assert f"listed up to {last_year}" in done.stderr
    assert "its other events end in 2027" in done.stderr


def test_times_in_utc_need_a_zone(rig):
    event = "DTSTART:20361231T160000Z|DTEND:20370101T160000Z"
    assert "give --zone" in run_import(rig, ics(event), status=1).stderr
    given = run_import(rig, ics(event), flags=["--zone", "Asia/Shanghai"])
    named = run_import(rig, ics(event, head="X-WR-TIMEZONE:Asia/Shanghai|"))
    assert calendar_of(given)["exclude"] == calendar_of(named)["exclude"] == ["2037-01-01"]


def test_a_later_file_overrules_an_earlier_one(rig):
    later = json.dumps({"days": [{"date": "2037-10-10", "isOffDay": True}]})
    done = run_import(rig, HOLIDAY_CN, later, flags=["--weekdays", "sun,mon"])
    assert calendar_of(done) == {
        "name": "cn",
        "weekdays": ["sun", "mon"],
        "exclude": ["2037-10-01", "2037-10-02", "2037-10-10"],
    }
    assert "overrules an earlier file about 2037-10-10" in done.stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is neither iCalendar"),
        ("<!DOCTYPE html>", "a web page"),
        (f"```json\n{HOLIDAY_CN}\n```", "code fence"),
        ('{"days": []}', "may not be published yet"),
        ('{"holidays": []}', "is not holiday-cn's JSON"),
        (HOLIDAY_CN.replace("true", '"true"'), "days[0].isOffDay"),
        (HOLIDAY_CN.replace("10-02", "02-30"), "days[1].date"),
        (HOLIDAY_CN.replace('"year"', "“year”"), "curly quote"),
        (ICALENDAR[:-30], "cut short"),
        (ICALENDAR.encode("gbk"), "save it as UTF-8"),
        (ICALENDAR.encode("utf-16"), "save it as UTF-8"),
        (ics(START, "SUMMARY:Leap|DTSTART;VALUE=DATE:20370230"), "event 2, 'Leap': 2037-02-30"),
        (ics("SUMMARY:Undated"), "no DTSTART"),
        (ics(START + "|DTEND:soon"), "DTEND"),
        (ics(START + "|RRULE:FREQ=SOMETIMES"), "RRULE"),
        (ics(START + "|RRULE:RSCALE=CHINESE;FREQ=YEARLY"), "RSCALE"),
        (ics(START + "|RRULE:FREQ=DAILY;UNTIL=20370106T160000Z"), "give --zone"),
        (ics(START + "|DTEND;VALUE=DATE:20360101"), "ends before it starts"),
        (ics(START + "|DTEND;VALUE=DATE:21360101"), "at most 10000 dates"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_bad_file_is_named_and_nothing_is_printed(rig, text, message):
    done = run_import(rig, text, status=1)
    assert message in done.stderr
    assert done.stdout == ""


def test_a_node_does_not_load_libical(node):
    with open(f"/proc/{node.pid}/maps") as maps:
        libraries = maps.read()
    assert "libjansson" in libraries
    assert "libical" not in libraries
