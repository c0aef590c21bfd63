"""Real executors on libbelfry, the examples and the agent, with a real node."""

import resource
from collections import Counter

import pytest

from support import TOP, parse_ms, stays, wait_until
from support.sdk import BUILD, relay, sdk_executor, shell

EXAMPLES = TOP / "examples"


@pytest.fixture(scope="module")
def node(module_rig):
    return module_rig.node("--agent", "--plugin", BUILD / "examples/example_strategy.so")


def example(rig, node, program, name=None):
    return sdk_executor(rig, node.url, "demo", name, BUILD / f"examples/example_{program}")


def fleet(rig, node, app, names):
    executors = [sdk_executor(rig, node.url, app, name) for name in names]
    node.wait_executors(app, len(names))
    return executors


def test_the_first_jobs_and_the_workflow_run_on_the_nodes_own_agent(node):
    node.cli("apply", EXAMPLES / "first-jobs.yaml", EXAMPLES / "workflow.yaml")

    for job in "hello", "disk-space", "regions":
        node.cli("job", "trigger", f"local/{job}", "--wait")
    node.cli("job", "trigger", "local/countdown", "--params", "1", "--wait")
    node.cli("workflow", "trigger", "local/daily-report")

    assert node.wait_run("local/write-report")["message"].endswith(": 113 orders kept")


def test_the_example_executors(rig):
    node = rig.node()
    node.add_app("demo")
    node.cli("apply", EXAMPLES / "demo.yaml")
    example(rig, node, "simple")
    checker = example(rig, node, "custom_type")
    (checker.folder / "backup.tar").touch()
    pair = [example(rig, node, "dataflow", name) for name in ("a", "b")]
    node.wait_executors("demo", 4)
    wait_until(lambda: len(node.list("/jobs", app="demo")) == 3, "the declared job")
    lacking = node.add_job("demo", handler="freshness")

    for job in "demo/greet", "demo/backup-is-fresh", "demo/ship-orders", lacking:
        node.trigger(job)

    assert node.wait_run("demo/greet")["message"] == "Hello, world"
    assert node.wait_run("demo/backup-is-fresh")["message"] == "backup.tar is fresh"
    assert "needs the property 'path'" in node.wait_run(lacking, "failed")["message"]
    runs = {run["shard"]: run for run in node.wait_runs("demo/ship-orders", 7, "succeeded")}
    assert "".join(runs[shard]["executor"] for shard in range(7)) == "aaabbba"
    assert node.run_log(runs[6]["id"]).splitlines()[-1] == "武汉: orders 21 to 25"
    assert [executor.stop() for executor in pair] == [0, 0]


def test_the_example_plugin(rig, node, app):
    sdk_executor(rig, node.url, app, "a")
    sdk_executor(rig, node.url, app, "b", label="primary")
    node.wait_executors(app, 2)
    striped = node.add_job(app, shards={"count": 5, "strategy": "stripe"})
    routed = node.add_job(app, route="primary")

    for job in striped, routed, routed:
        node.trigger(job)

    runs = sorted(node.wait_runs(striped, 5, "succeeded"), key=lambda run: run["shard"])
    assert "".join(run["executor"] for run in runs) == "ababa"
    assert [run["executor"] for run in node.wait_runs(routed, 2, "succeeded")] == ["b", "b"]


def test_overwrite_decides_between_code_and_a_stored_edit(rig, node, app):
    for name in "keep", "overwrite":
        node.add_job(app, name, cron="0 0 1 1 1 ?")
    sdk_executor(rig, node.url, app, keep="0 0 2 2 2 ?", overwrite="0 0 3 3 3 ?")

    wait_until(lambda: node.job(f"{app}/overwrite")["cron"] == "0 0 3 3 3 ?", "the overwrite")
    stays(lambda: node.job(f"{app}/keep")["cron"] == "0 0 1 1 1 ?", 0.5)


def test_a_declared_job_that_is_refused_is_named_and_keeps_no_other_out(rig, node, app):
    executor = sdk_executor(rig, node.url, app, keep="0 61 * * * ?", unknown="succeed")
    executor.wait_log("refused the declared job 'keep'")
    assert "cron" in executor.log
    wait_until(
        lambda: [job["name"] for job in node.list("/jobs", app=app)] == ["unknown"], "the other"
    )


def test_killing_one_of_three_reruns_only_its_unfinished_shards_once(rig, node):
    app = node.add_app(lost_after="6s")
    a, b, c = fleet(rig, node, app, "abc")
    job = node.add_job(app, handler="hold", shards={"count": 8, "reassign": True})
    b.release(2)
    node.trigger(job)
    node.wait_run(job, "succeeded")
    b.wait_starts(3)
    wait_until(lambda: len(node.runs(job, state="running")) == 7, "the other shards")

    b.kill()
    a.release()
    c.release()

    assert sorted(run["shard"] for run in node.wait_runs(job, 8, "succeeded")) == list(range(8))
    assert sorted(run["shard"] for run in node.runs(job, state="lost")) == [3, 7]
    assert sorted(shard for _, shard, _ in a.starts + c.starts) == [0, 1, 3, 4, 5, 6, 7]


def test_an_executor_that_is_cut_off_cancels_its_shard_before_it_moves(rig, node):
    app = node.add_app(lost_after="6s")
    wire = relay(rig, node)
    a, b = sdk_executor(rig, wire.url, app, "a"), sdk_executor(rig, node.url, app, "b")
    node.wait_executors(app, 2)
    job = node.add_job(app, handler="hold", shards={"count": 1, "reassign": True})
    node.trigger(job)
    a.wait_starts()
    node.wait_run(job, "running")

    wire.cut = True
    [(_, _, moved_ms)] = b.wait_starts()

    [(_, state, cancelled_ms)] = a.ends
    assert state == "lost" and cancelled_ms <= moved_ms
    wire.cut = False
    b.release()
    node.wait_run(job, "succeeded")
    assert [run["state"] for run in node.runs(job)] == ["lost", "succeeded"]


def test_a_thousand_shards_settle_on_150_executors_in_one_firing(rig, node, app):
    descriptors = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (descriptors, descriptors))
    process = sdk_executor(rig, node.url, app, env={"FLEET": 150})
    node.wait_executors(app, 150)
    job = node.add_job(app, shards={"count": 1000})
    node.trigger(job)

    runs = node.wait_runs(job, 1000)

    assert {(run["state"], run["attempt"]) for run in runs} == {("succeeded", 1)}
    assert sorted(shard for _, shard, _ in process.starts) == list(range(1000))
    shares = Counter(run["executor"] for run in runs)
    assert Counter(shares.values()) == {7: 100, 6: 50}


def test_executors_that_stop_in_order_under_load_lose_no_run(rig, node, app):
    sdk_executor(rig, node.url, app, capacity=500)
    node.wait_executors(app)
    job = node.add_job(app, every="100ms", overlap="allow", shards={"count": 10})

    for _ in range(3):
        executor = sdk_executor(rig, node.url, app, capacity=500, grace=30_000)
        executor.wait_starts(10)
        executor.stop()
    node.cli("job", "pause", job)

    wait_until(lambda: not node.runs(job, state="pending,running"), "the last runs")
    assert {run["state"] for run in node.runs(job)} - {"skipped", "missed"} == {"succeeded"}


def test_a_streaming_job_stops_when_an_executor_joins(rig, node, app):
    [first] = fleet(rig, node, app, "a")
    job = node.add_job(app, handler="stream", shards={"count": 2})
    node.trigger(job)
    first.wait_starts(2)

    sdk_executor(rig, node.url, app, "b")

    for run in node.wait_runs(job, 2, "succeeded"):
        assert run["message"].endswith("stopped for resharding")


def test_a_run_waits_until_its_resources_fit(rig, node, app):
    rig.agent(node, app, "--cpu", "1", "--memory", "1GB")
    job = node.add_job(app, command=["sleep", "0.2"], resources={"cpu": 0.6}, shards={"count": 3})
    node.trigger(job)

    runs = sorted(node.wait_runs(job, 3, "succeeded"), key=lambda run: run["started"])

    assert [run["attempt"] for run in runs] == [1, 1, 1]
    assert all(parse_ms(runs[i]["ended"]) <= parse_ms(runs[i + 1]["started"]) for i in (0, 1))


def test_output_streams_and_a_kill_reaches_the_agent(rig, node, app):
    agent = rig.agent(node, app)
    job = node.add_job(app, env={"WORD": "waiting"}, **shell("echo $WORD $$; sleep 600"))
    node.trigger(job)
    run = node.wait_run(job, "running")
    wait_until(lambda: node.run_log(run["id"]).startswith("waiting"), "output")

    node.cli("run", "kill", run["id"])

    node.wait_run(job, "killed")
    agent.stop()
    assert node.run_log(run["id"]).startswith("waiting") and not node.executors(app)


def test_a_result_survives_an_outage_and_a_restart_of_the_agent(rig):
    node = rig.node()
    app = node.add_app()
    agent = rig.agent(node, app)
    source = "touch $1.began; until [ -e $1 ]; do sleep 0.05; done; echo done"
    ends, hangs = (node.add_job(app, params=name, **shell(source)) for name in ("go", "never"))
    for job in ends, hangs:
        node.trigger(job)
    wait_until(lambda: len(list(agent.folder.glob("*.began"))) == 2, "both scripts to begin")

    node.kill()
    (agent.folder / "go").touch()
    saved = agent.folder / "data/reports"
    wait_until(lambda: any("results" in f.read_text() for f in saved.glob("*.json")), "the result")
    agent.kill()
    node.start()
    agent.start()

    run = node.wait_run(ends)
    assert (run["state"], node.run_log(run["id"])) == ("succeeded", "done\n")
    assert node.wait_run(hangs)["state"] == "lost"
