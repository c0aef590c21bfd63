"""The checker of the crash and fault tests notices each way of breaking a promise."""

from dataclasses import replace

import pytest

from support import instant
from support.checker import violations
from support.executor import Delivery
from support.lives import Life


def record(run_id, due_ms, state, **fields):
    job = {"job": "a/j", "job_id": 1, "cause": "schedule", "shard": 0, "attempt": 1}
    return job | {"id": run_id, "firing": run_id, "due": instant(due_ms), "state": state} | fields


def delivery(run_id, due_ms):
    return Delivery(run_id, 1, "succeed", f"{instant(due_ms)} 0 1", 0, {})


RAN = record(1, 1000, "succeeded")
MISSED = record(2, 2000, "missed", reason="late", count=2, due_until=instant(3000))
SOUND = {
    "schedules": {"a/j": (1000, 1000)},
    "steps": {},
    "until_ms": 3000,
    "runs": [RAN, MISSED],
    "deliveries": [delivery(1, 1000)],
    "acknowledged": [(1, "succeeded")],
}
FIRST, RETRY = Life(1, "a/j", 1, 0, 1, 1000, 1500), Life(4, "a/j", 1, 0, 2, 1501, 2000)
RETRIED = {"runs": [RAN, MISSED, record(4, 1000, "lost", firing=1, attempt=2)]}
BROKEN = {
    "alive together": RETRIED | {"lives": [FIRST, replace(RETRY, first_ms=1400)]},
    "ran, but the store has None": {"lives": [RETRY]},
    "accounted for 0 times": {"runs": [RAN]},
    "accounted for 2 times": {"runs": [RAN, MISSED, record(3, 3000, "lost")]},
    "accounted for 1 times": {"runs": [RAN, MISSED, record(3, 1500, "lost")]},
    "count does not fit": {"runs": [RAN, MISSED | {"count": 3}]},
    "was stored 2 times": {"runs": [RAN, RAN, MISSED]},
    "1 was delivered 2 times": {"deliveries": [delivery(1, 1000)] * 2},
    "but the store has None": {"deliveries": [delivery(1, 1000), delivery(9, 2000)]},
    "came early": {"deliveries": [replace(delivery(1, 1000), at_ms=-44000)]},
    "no executor saw": {"deliveries": []},
    "acknowledged as succeeded": {"runs": [RAN | {"state": "lost"}, MISSED]},
    "a step did not succeed": {"steps": {"a/j": ["a/step"]}},
}


def test_a_sound_history_passes():
    assert violations(**SOUND) == []
    assert violations(**SOUND | RETRIED, lives=[FIRST, RETRY]) == []


@pytest.mark.parametrize("complaint", BROKEN)
def test_a_broken_history_is_caught(complaint):
    assert complaint in "\n".join(violations(**SOUND | BROKEN[complaint]))
