"""The parts of the link whose bounds the conformance suite would take too long to reach."""

import random

from belfry._link.lease import Lease
from belfry._link.ledger import Ledger
from belfry._link.messages import News, Sender, result_of
from belfry._link.outbox import Outbox
from belfry._link.report import Report
from belfry._output import Output
from belfry._state import State

SENDER = Sender("demo", "web-1", "1")
MIB = 1 << 20


def test_the_ledger_forgets_only_what_was_acknowledged_over_15_seconds_ago():
    ledger = Ledger()
    ledger.age(0)
    assert ledger.take(1) and ledger.take(2)
    ledger.settle([1])
    ledger.refuse(3, 2)

    ledger.age(15)
    ledger.age(29.9)
    assert not ledger.take(1)
    assert [ledger.has_refused(3, offer) for offer in (1, 2, 3)] == [True, True, False]
    ledger.age(30)
    assert ledger.take(1) and not ledger.has_refused(3, 2) and not ledger.take(2)


def test_a_node_that_lacks_the_store_does_not_shorten_what_another_granted():
    lease = Lease()

    lease.renew(0, News.parse({"lease_ms": 30_000}))
    lease.renew(5, News.parse({"lease_ms": 30_000, "unshared_ms": 60_000}))

    assert (lease.store_until, lease.until) == (20, 25)


def test_a_full_outbox_drops_output_with_a_note_while_the_node_is_away_but_no_result():
    outbox = Outbox()
    outbox.set_away(True)
    output = Output(outbox, 1, limit=100 * MIB)
    output.write("x" * 40 * MIB)
    output.end()
    assert outbox.add_output(2, 0, b"a run that holds little")
    added = 0
    while not outbox.is_full():
        outbox.add_result(result_of(10 + added, State.SUCCEEDED, "x" * 16_000))
        added += 1

    results, pieces = 0, []
    while not outbox.is_empty():
        batch = outbox.take(SENDER)
        results += len(batch.report.results)
        assert results == added or not batch.report.output
        pieces += [chunk["text"] for chunk in batch.report.output if chunk["id"] == 1]
        outbox.release(batch.weight)

    kept, note = "".join(pieces).splitlines()
    assert 31 * MIB < len(kept) <= 32 * MIB and results == added and outbox.has_room()
    assert note == f"[belfry: {40 * MIB - len(kept)} bytes of output could not be kept]"


def test_outputs_count_against_the_outbox():
    outbox = Outbox()
    for run_id in range(48 * 4):
        assert not outbox.is_full()
        result = result_of(run_id, State.SUCCEEDED, "")
        outbox.add_result({**result, "outputs": {"a": "x" * (MIB // 4)}})

    assert outbox.is_full() and len(outbox.take(SENDER).report.results) == 2


def test_halving_keeps_every_byte_in_order_and_results_last():
    def pieces(report):
        return [leaf for half in report.halves() for leaf in pieces(half)] or [report]

    seeded = random.Random(1)
    for _ in range(50):
        text = "a行😀" * seeded.randint(1, 500)
        results = [result_of(n, State.FAILED, "") for n in range(seeded.randrange(4))]
        got_text, got_results = "", []
        for part in pieces(Report(SENDER, [{"id": 1, "offset": 0, "text": text}], [], results)):
            for chunk in part.output:
                assert chunk["offset"] == len(got_text.encode()) and not got_results
                got_text += chunk["text"]
            got_results += part.results
        assert (got_text, got_results) == (text, results)
