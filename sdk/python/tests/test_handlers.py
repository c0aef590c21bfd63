"""Handlers, hooks and output, through belfry.testing."""

import asyncio
import functools
import logging
import threading
from datetime import datetime, timezone

import pytest

import belfry
from belfry.testing import call, call_async


def plain(function):
    return function


def as_async(function):
    async def handler(run):
        await asyncio.sleep(0)
        return function(run)

    return handler


either_kind = pytest.mark.parametrize("kind", [plain, as_async])


def raising(error, cause=None):
    def handler(run):
        raise error from cause

    return handler


@either_kind
@pytest.mark.parametrize(
    ("value", "message"),
    [(None, ""), (0, "0"), ("a\0\ud800", "a\ufffd\ufffd"), ("行" * 6000, "行" * 5461)],
    ids=["none", "number", "unfit", "long"],
)
def test_what_a_handler_returns_is_its_message(kind, value, message):
    outcome = call(kind(lambda run: value))

    assert (outcome.state, outcome.message) == (belfry.State.SUCCEEDED, message)


@either_kind
def test_a_handler_sees_the_fields_of_its_run(kind):
    due = datetime(2027, 1, 31, 2, tzinfo=timezone.utc)

    def handler(run):
        assert belfry.current_run() is run
        return run.due.isoformat(), run.shard, run.shard_count, run.properties

    outcome = call(kind(handler), due=due, properties={"a": "b"})

    assert outcome.message == str((due.isoformat(), 0, 1, {"a": "b"}))
    assert belfry.current_run() is None


@either_kind
@pytest.mark.parametrize(
    ("error", "cause", "message"),
    [
        (RuntimeError("wrapper"), ValueError("the root"), "ValueError: the root"),
        (KeyError(), None, "KeyError"),
        (SystemExit(3), None, "SystemExit: 3"),
        (belfry.Fail("no such account"), KeyError(7), "no such account"),
    ],
)
def test_an_exception_fails_the_run(kind, error, cause, message):
    outcome = call(kind(raising(error, cause)))

    assert (outcome.state, outcome.message) == ("failed", message)
    assert ("raise error from cause" in outcome.output) != isinstance(error, belfry.Fail)


def test_work_that_would_never_be_done_does_not_count_as_a_success():
    hidden = as_async(lambda run: "done")

    outcome = call(lambda run: hidden(run))

    assert outcome.state == "failed" and "async def" in outcome.message
    assert call(functools.partial(hidden)).message == "done"
    with pytest.raises(belfry.ConfigError, match="generator"):
        call(lambda run: (yield))


def test_a_kill_ends_a_sleep_and_passes_through_except_exception():
    def handler(run):
        try:
            run.message = "half done"
            run.sleep(600)
        except Exception:
            return "swallowed"

    async def handler_async(run):
        run.message = "half done"
        await asyncio.sleep(600)

    for outcome in call(handler, kill_after=0.3), call(handler_async, kill_after=0.3):
        assert outcome.state == "killed" and outcome.message in ("killed: half done", "killed")
        assert not outcome.output


@pytest.mark.parametrize(("asks", "state"), [(False, "succeeded"), (True, "killed")])
def test_a_cancelled_run_succeeds_only_if_its_handler_never_asked(asks, state):
    def handler(run):
        run._signals.cancel(belfry._link.messages.cancel_for("killed"))
        return asks and run.cancelled

    assert call(handler).state == state


@pytest.mark.parametrize(
    ("veto", "calls"),
    [("", "a b c c:succeeded b:succeeded a:succeeded"), ("b", "a b a:failed")],
)
def test_hooks_nest_and_a_failed_before_skips_the_rest(veto, calls):
    executor, seen = belfry.Executor(), []
    executor.handler("job")(lambda run: None)

    def before(name, run):
        seen.append(name)
        assert name != veto

    def after(name, run, state):
        seen.append(f"{name}:{state}")
        raise RuntimeError("It changes nothing.")

    for name in "abc":
        executor.add_hooks(
            before=functools.partial(before, name), after=functools.partial(after, name)
        )

    call("job", executor=executor)

    assert seen == calls.split()


def test_output_takes_text_and_bytes_and_ends_with_the_run():
    runs = []

    def handler(run):
        print("100%", 2, file=run)
        run.log("5% of %s")
        for byte in "行".encode() + b"\xff\0\xe8":
            run.write(bytes([byte]))
        run.set_progress(140.5, "far")
        runs.append(run)

    outcome = call(handler)
    runs[0].set_progress(1)

    assert outcome.output == "100% 2\n5% of %s\n行\ufffd\ufffd\ufffd"
    assert outcome.progress == [(100, "far")]


def test_logging_reaches_only_its_own_run_and_the_root_is_left_as_it_was(caplog):
    caplog.set_level(logging.INFO)
    handlers, both = list(logging.root.handlers), threading.Barrier(2)

    def handler(run):
        both.wait()
        logging.getLogger("shop").info("counting %s", run.params)
        both.wait()

    async def side_by_side():
        return await asyncio.gather(*(call_async(handler, params=name) for name in "ab"))

    for name, outcome in zip("ab", asyncio.run(side_by_side())):
        [line] = outcome.output.splitlines()
        assert line.endswith(f"INFO shop: counting {name}")
    assert logging.root.handlers == handlers


def test_a_streaming_dataflow_ends_with_its_items():
    executor, batches = belfry.Executor(), [None, [3], (1, 2)]
    executor.dataflow("ship", lambda _: batches.pop(), lambda run, i: run.log(i), streaming=True)

    outcome = call("ship", executor=executor)

    assert (outcome.message, outcome.output) == ("items processed: 3", "(1, 2)\n[3]\n")


@either_kind
def test_a_handler_reads_inputs_and_a_body_and_sets_outputs(kind):
    def handler(run):
        run.set_output("day", run.inputs["day"])
        run.set_output("files", [run.body, 2, None])

    outcome = call(kind(handler), inputs={"day": "31"}, body="行")

    assert outcome.outputs == {"day": "31", "files": '["行",2,null]'}


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("a\n", "", "a name has"),
        (7, "", "a name has"),
        ("a", "\0", "UTF-8"),
        ("a", ["\ud800"], "UTF-8"),
        ("a", b"bytes", "not JSON serializable"),
        ("a", float("nan"), "not JSON compliant"),
    ],
)
def test_an_output_that_breaks_a_rule_fails_the_run_even_if_that_is_caught(name, value, cause):
    def handler(run):
        with pytest.raises(ValueError, match=cause):
            run.set_output(name, value)

    outcome = call(handler)

    assert (outcome.state, outcome.outputs) == ("failed", {})
    assert outcome.message.startswith(f"output '{name}': ")


def test_a_hook_after_the_handler_is_too_late_to_set_an_output():
    executor = belfry.Executor("demo")
    executor.add_hooks(after=lambda run, state: run.set_output("late", "1"))

    outcome = call(lambda run: None, executor=executor)

    assert (outcome.state, outcome.outputs) == ("succeeded", {})
    assert "output 'late': the run has ended" in outcome.output
