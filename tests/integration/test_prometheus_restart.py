"""Every alert rule across a restart, which stops the scrapes and starts the counters anew."""

import json
import re
import subprocess

import pytest

from support import TOP, need, now_ms, wait_until

RULES = TOP / "packaging/monitoring/prometheus-rules.yaml"

# A scrape a minute. The node is away from minute 30, and is next scraped at minute 45.
AWAY = "stale _x14"
UPTIME = f"90000+60x29 {AWAY} 30+60x120"
MISSED = 'belfry_runs_total{app="a",state="missed"}'
FAILED, SUCCEEDED = (MISSED.replace("missed", state) for state in ("failed", "succeeded"))
REFUSED = 'belfry_alert_deliveries_total{channel="ops",result="refused"}'
READY = 'belfry_executors{app="a",state="ready"}'
FAST, SLOW, ANY = (f'belfry_commit_seconds_bucket{{le="{le}"}}' for le in ("1", "2.5", "+Inf"))


def around(before, after):
    return f"{before}x29 {AWAY} {after}x120"


def lasting(series, bad, good, fires_by):
    """A trouble that a restart does not end, and one that shows only while the node starts."""
    return {
        "goes on": ({series: around(bad, bad)}, [29, fires_by], []),
        "only at the start": ({series: around(good, f"{bad} {good}")}, [], range(70)),
    }


def counted(series, minutes):
    """Whatever the counter was before, what it has at the start is new, and is told for a time."""
    quiet = [29, 44, 47 + minutes]
    return {
        "first": ({series: around(0, 7)}, [45, 50], quiet),
        "as many as before": ({series: around(7, 7)}, [45, 50], quiet[2:]),
        "fewer than before": ({series: around(9, 7)}, [45, 50], quiet[2:]),
        "none": ({series: around(0, 0)}, [], range(70)),
        "only before": ({series: around(7, 0)}, [], range(44, 70)),
        "on an older node": ({series: around(0, 7), "belfry_uptime_seconds": "_"}, [45], quiet),
        "none while only Prometheus was away": (
            {
                series: f"7x80 {AWAY} 7x60",
                "belfry_uptime_seconds": f"90000+60x80 {AWAY} 99000+60x60",
            },
            [],
            range(70, 120),
        ),
    }


# For each rule and case: the series, minutes at which it fires, and minutes at which it must not.
CASES = {
    "BelfryNodeDown": {
        "long": ({"up": "1x29 0x14 1x30"}, [33, 44], [29, 45]),
        "brief": ({"up": "1x29 0 1x30"}, [], range(60)),
    },
    "BelfryNodeRestarting": {
        "once": ({}, [], range(70)),
        "again and again": ({"belfry_uptime_seconds": "900x29 20 80 20 80 20+60x40"}, [35], [60]),
    },
    "BelfryNodeNotReady": lasting("belfry_ready", 0, 1, 48),
    "BelfryFallingBehind": lasting("belfry_behind_seconds", 900, 0, 48),
    "BelfryExecutorsGone": {
        "not back": ({READY: around(2, 0)}, [51], [29, 46]),
        "back soon": ({READY: around(2, "0 0 2")}, [], range(70)),
    },
    "BelfryDiscoveryStale": lasting('belfry_discovery_stale{app="a"}', 1, 0, 51),
    "BelfryAlertsHeldUp": lasting('belfry_alert_outbox{channel="ops"}', 3, 0, 61),
    "BelfrySlowCommits": {
        "slow": (
            {FAST: around(0, 0), SLOW: around("0+9", "0+9"), ANY: around("0+9", "0+9")},
            [29, 57],
            [],
        ),
        "fast": (dict.fromkeys([FAST, SLOW, ANY], around("0+9", "0+9")), [], range(70)),
    },
    "BelfryShortOfDescriptors": {
        "goes on": ({"belfry_calls_withheld_total": around("0+9", "0+9")}, [29, 57], []),
        "ends": ({"belfry_calls_withheld_total": around("0+9", 0)}, [29], range(45, 70)),
    },
    "BelfryRunsFailing": {
        "goes on": ({FAILED: around("0+9", "0+9"), SUCCEEDED: around("0+1", "0+1")}, [29, 62], []),
        "only at the start": (
            {FAILED: around(0, 500), SUCCEEDED: around("0+9", "0+9")},
            [],
            range(90),
        ),
    },
    "BelfryRunsMissed": counted(MISSED, 10),
    "BelfryAlertsRefused": counted(REFUSED, 60),
}


def of_node(series):
    name, _, labels = series.removesuffix("}").partition("{")
    return f'{name}{{job="belfry",instance="node-1",{labels}}}'


def check(folder, rule, cases):
    def firing(minute, expected):
        return {
            "expr": f'count(ALERTS{{alertname="{rule}",alertstate="firing"}})',
            "eval_time": f"{minute}m",
            "exp_samples": [{"labels": "{}", "value": 1}] * expected,
        }

    tests = [
        {
            "name": name,
            "interval": "1m",
            "input_series": [
                {"series": of_node(series), "values": values}
                for series, values in ({"belfry_uptime_seconds": UPTIME} | inputs).items()
            ],
            "promql_expr_test": [firing(minute, minute in fires) for minute in [*fires, *quiet]],
        }
        for name, (inputs, fires, quiet) in cases.items()
    ]
    (folder / "test.yaml").write_text(json.dumps({"rule_files": [str(RULES)], "tests": tests}))
    need("promtool=prometheus")
    done = subprocess.run(
        ["promtool", "test", "rules", folder / "test.yaml"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("rule", re.findall(r"- alert: (\w+)", RULES.read_text()))
def test_a_rule_across_a_restart(tmp_path, rule):
    check(tmp_path, rule, CASES[rule])


def test_what_a_real_node_missed_shows_as_an_increase(rig, tmp_path):
    node = rig.node()
    rig.stock(node, node.add_app("a"))
    job = node.add_job("a", every="1s", misfire="none", misfire_after="1s")
    node.wait_run(job, "succeeded")
    node.stop()
    stopped_ms = now_ms()
    wait_until(lambda: now_ms() > stopped_ms + 3000, "instants to pass")
    node.start().wait_run(job, "missed")

    def scrape():
        text = node.request("GET", "/metrics").text
        return int(re.search(re.escape(MISSED) + r" (\d+)", text)[1])

    first, later = scrape(), wait_until(scrape, "the misses to be counted")
    assert first < later
    check(
        tmp_path,
        "BelfryRunsMissed",
        {"real": ({MISSED: around(0, f"{first} {later}")}, [46], [60])},
    )
