"""The ways to start and stop an executor, and the client, with a real node."""

import asyncio
import contextlib
import os
import queue
import subprocess
import sys
import threading
import time
from datetime import datetime, timedelta, timezone

import pytest

import belfry

ADMIN_TOKEN = "the-admin-token-of-this-test"
PATIENCE = 40


def eventually(attempt, *errors):
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        with contextlib.suppress(*errors):
            return attempt()
        time.sleep(0.02)
    return attempt()


@pytest.fixture(scope="module")
def node(tmp_path_factory, new_url):
    """The settings of an executor of the app demo."""
    if not (binary := os.environ.get("BELFRY_TEST_BINARY")):
        pytest.skip("BELFRY_TEST_BINARY names no belfry")
    url, home = new_url(), tmp_path_factory.mktemp("node")
    serve = [binary, "serve", "--listen", url.removeprefix("http://"), "--data", home]

    def cli(*words):
        env = {"HOME": home, "BELFRY_SERVER": url, "BELFRY_TOKEN": ADMIN_TOKEN}
        return subprocess.check_output([binary, *words], env=env, text=True).strip()

    with subprocess.Popen(serve, env={"HOME": home, "BELFRY_ADMIN_TOKEN": ADMIN_TOKEN}) as process:
        try:
            eventually(lambda: cli("app", "add", "demo"), subprocess.CalledProcessError)
            yield {"app": "demo", "server": url, "token": cli("app", "show-token", "demo")}
        finally:
            process.kill()


@pytest.fixture
def client(node, closed_url):
    return belfry.Client([closed_url, node["server"]], token=ADMIN_TOKEN)


def trigger(client, job, **options):
    """Waits for the job to have been declared."""
    return eventually(lambda: client.trigger(job, **options).firing, belfry.ApiError)


def test_a_client_drives_the_jobs_that_an_executor_declared(node, client):
    executor, started = belfry.Executor(**node), queue.SimpleQueue()
    due = datetime(2026, 1, 31, 2, tzinfo=timezone(timedelta(hours=8)))

    @executor.job("work", every=timedelta(days=40), shards=1, properties={"mark": "!"})
    def work(run):
        if run.params == "wait":
            started.put(run.id)
            run.sleep(600)
        run.log("行" * 500_000)
        return run.params + run.properties["mark"]

    with executor:
        [run] = client.wait(trigger(client, "demo/work", params="hello", due=due)).runs
        waiting = client.trigger("demo/work", params="wait").firing
        with pytest.raises(TimeoutError):
            client.wait(waiting, timeout=0.05)
        client.kill(started.get(timeout=PATIENCE))

    assert (run.state, run.message, run.due) == ("succeeded", "hello!", due)
    assert run.started <= run.ended and client.log(run.id) == "行" * 500_000 + "\n"
    assert client.runs("demo/work", states=["killed", "lost"]) == client.wait(waiting).runs
    eventually(assert_no_threads_are_left, AssertionError)


def test_a_keyed_trigger_gives_inputs_and_its_firing_has_the_outputs(node, client):
    executor, at = belfry.Executor(**node), datetime(2099, 1, 31, 2, tzinfo=timezone.utc)

    @executor.job("split", inputs={"day": "today"})
    def split(run):
        run.set_output("files", [run.inputs["day"], "行"])

    with executor:
        [run] = client.wait(trigger(client, "demo/split", inputs={"day": "31"}, key="now")).runs
    first = client.trigger("demo/split", at=at, key="later")
    repeat = client.trigger("demo/split", at=timedelta(0), key="later")

    assert run.outputs == {"files": '["31","行"]'}
    assert first == belfry.Triggered(repeat.firing, False, at) and repeat.existing


def assert_no_threads_are_left():
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("belfry")]


def test_a_client_says_what_went_wrong(node, closed_url):
    with pytest.raises(belfry.ApiError, match=r"status 401: .*BELFRY_TOKEN"):
        belfry.Client(node["server"], token=node["token"]).trigger("demo/work")
    with pytest.raises(belfry.Error, match=f"{closed_url}: Connection refused"):
        belfry.Client(closed_url).trigger("demo/work")


def test_serve_uses_the_callers_loop_and_a_cancel_stops_it_in_order(node, client):
    async def main():
        executor, loop = belfry.Executor(**node), asyncio.get_running_loop()
        started, released = asyncio.Event(), asyncio.Event()

        @executor.job("on-loop")
        async def on_loop(run):
            started.set()
            await released.wait()
            return asyncio.get_running_loop() is loop

        serving = asyncio.create_task(executor.serve())
        firing = await asyncio.to_thread(trigger, client, "demo/on-loop")
        await started.wait()
        serving.cancel()
        loop.call_later(0.2, released.set)
        with pytest.raises(asyncio.CancelledError):
            await serving
        return firing

    [run] = client.firing(asyncio.run(main())).runs

    assert (run.state, run.message) == ("succeeded", "True")


def test_a_second_stop_ends_the_grace_period_and_frees_the_folder(node, client, tmp_path):
    executor, started = belfry.Executor(**node, grace=600, data_dir=tmp_path), threading.Event()

    @executor.job("long")
    async def long(run):
        started.set()
        await asyncio.sleep(600)

    with executor:
        firing = trigger(client, "demo/long")
        assert started.wait(PATIENCE)
        with pytest.raises(belfry.ConfigError, match="in use by another executor"):
            belfry.Executor(**node, data_dir=tmp_path).start()
        executor.stop()
        executor.stop()

    assert client.firing(firing).state == "lost"
    with belfry.Executor(**node, data_dir=tmp_path):
        pass


def test_a_refused_job_is_named_and_keeps_no_other_from_being_declared(node, client, caplog):
    executor = belfry.Executor(**node)
    executor.job("first")(lambda run: None)
    executor.job("bad", cron="0 0 25 * * ?")(lambda run: None)
    executor.job("last")(lambda run: None)

    with executor:
        for job in ("demo/first", "demo/last"):
            assert client.wait(trigger(client, job), timeout=PATIENCE).state == "succeeded"

    [warning] = [line for line in caplog.messages if "refused the declared" in line]
    assert "job 'bad'" in warning and "cron" in warning


def test_an_exit_in_a_task_fails_one_run_and_the_loop_goes_on(node, client):
    executor = belfry.Executor(**node)

    async def part(params):
        if params == "exit":
            sys.exit("bad config")
        asyncio.get_running_loop().stop()

    @executor.job("parts")
    async def parts(run):
        await asyncio.gather(part(run.params))

    with executor:
        [failed], [later] = (
            client.wait(trigger(client, "demo/parts", params=params), timeout=PATIENCE).runs
            for params in ("exit", "stop")
        )

    assert (failed.state, failed.message) == ("failed", "SystemExit: bad config")
    assert later.state == "succeeded"


def test_an_async_run_fails_once_the_callers_loop_is_closed(node, client):
    executor = belfry.Executor(**node)

    @executor.job("no-loop")
    async def no_loop(run):
        pass

    asyncio.run(executor.__aenter__())
    try:
        [run] = client.wait(trigger(client, "demo/no-loop"), timeout=PATIENCE).runs
    finally:
        executor.stop()
        executor.wait()

    assert run.state == "failed" and "event loop is closed" in run.message


FORKING = """
import multiprocessing, sys, time
import belfry

executor = belfry.Executor(sys.argv[1], server=sys.argv[2])
forking = multiprocessing.get_context("fork")

@executor.job("fork")
def fork(run):
    child = forking.Process(target=time.sleep, args=(30,))
    child.start()
    child.terminate()  # At once, so that it may come before the child runs any Python.
    child.join()
    other = forking.Process(target=lambda: sys.exit(belfry.current_run() is not None))
    other.start()
    other.join()
    return child.exitcode, other.exitcode

executor.run()
"""


def test_a_forked_child_has_neither_the_signal_handlers_nor_the_run(node, client):
    command = [sys.executable, "-c", FORKING, node["app"], node["server"]]
    env = {"PYTHONPATH": os.pathsep.join(sys.path), "BELFRY_APP_TOKEN": node["token"]}

    with subprocess.Popen(command, env=env) as process:
        try:
            [run] = client.wait(trigger(client, "demo/fork"), timeout=PATIENCE).runs
            process.terminate()
            assert process.wait(PATIENCE) == 0
        finally:
            process.kill()

    assert run.message == "(-15, 0)"
