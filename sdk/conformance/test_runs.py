"""What a handler is told and can say, with nothing going wrong on the way."""

from collections import Counter

from support import parse_ms, wait_until


def outcome(run):
    return run["state"], run.get("message", "")


def test_it_announces_itself(stage):
    stage.start(name="web-1", capacity=5, cpu=2, label="main")
    stage.proxy.wait_polls(2)

    first = stage.proxy.polls[0]
    assert (first["executor"], first["capacity"], first["cpu"]) == ("web-1", 5, 2)
    assert first["labels"] == {"role": "main"} and first["heeds_cut_off"] and first["version"]
    assert {"succeed", "stream", "paint"} <= set(first["handlers"]) and first["types"] == ["paint"]
    assert {"inputs", "body", "outputs"} <= set(first["abilities"])
    sequences = [poll["sequence"] for poll in stage.proxy.polls]
    assert sequences == sorted(set(sequences))


def test_a_run_passes_through_the_hooks_and_its_handler(stage):
    executor = stage.start()
    text = '你好 "\\ 😀 <a>\u2028%s {0}'

    assert outcome(stage.perform("succeed", params=text)) == ("succeeded", text)
    assert stage.perform("fail")["state"] == "failed"
    state, message = outcome(stage.perform("succeed", params="veto"))

    assert state == "failed" and "vetoed" in message
    assert [state for _, state, _ in executor.ends] == ["succeeded", "failed", "failed"]


def test_a_long_message_is_cut_between_characters(stage):
    stage.start()

    run = stage.perform("succeed", params="行" * 6000)

    assert outcome(stage.wait_result(run["id"])) == ("succeeded", "行" * (16 * 1024 // 3))


def test_a_handler_is_told_about_its_run(stage):
    stage.start()
    job = stage.trigger("describe", params="day=1", shards={"count": 2, "params": ["北", "南"]})

    for run in stage.node.wait_runs(job, 2, "succeeded"):
        told = dict(line.split("=", 1) for line in stage.node.run_log(run["id"]).splitlines())
        assert told == {
            **{key: str(run[key]) for key in ("id", "firing", "job", "attempt", "shard")},
            "due_ms": str(parse_ms(run["due"])),
            "params": "day=1",
            "shard_count": "2",
            "shard_param": "北南"[run["shard"]],
        }


def test_a_step_is_told_the_results_that_it_needs(stage):
    stage.start()
    stage.node.add_job(stage.app, "first", params="120")
    second = stage.node.add_job(stage.app, "second", handler="describe")
    steps = [{"job": "first"}, {"job": "second", "needs": ["first"]}]
    stage.node.apply({"workflows": [{"app": stage.app, "name": "both", "steps": steps}]})

    stage.node.trigger(f"{stage.app}/both")

    assert "need=120\n" in stage.node.run_log(stage.node.wait_run(second, "succeeded")["id"])


def test_a_job_type_requires_its_properties(stage):
    stage.start()

    assert outcome(stage.perform("paint", properties={"colour": "red"})) == ("succeeded", "red")
    state, message = outcome(stage.perform("paint"))
    assert state == "failed" and "colour" in message


def test_a_dataflow_job_takes_one_batch_or_streams_until_resharding(stage):
    first = stage.start()
    assert outcome(stage.perform("once")) == ("succeeded", "items processed: 3")
    assert stage.perform("stream", params="broken")["state"] == "failed"
    job = stage.trigger("stream", shards={"count": 2})
    first.wait_starts(4)

    stage.spawn(server=stage.node.url)

    for run in stage.node.wait_runs(job, 2, "succeeded"):
        assert run["message"].endswith("stopped for resharding")


def test_shards_run_side_by_side(stage):
    executor = stage.start()
    job = stage.trigger("hold", shards={"count": 8})

    assert sorted(shard for _, shard, _ in executor.wait_starts(8)) == list(range(8))
    executor.release()
    stage.node.wait_runs(job, 8, "succeeded")


def test_output_and_progress_stream_while_the_run_goes_on(stage):
    run = stage.begin(stage.start())

    def seen():
        page = stage.node.get(f"/runs/{run}/log")
        return page["text"], page.get("progress")

    wait_until(lambda: seen() == ("holding\n", {"percent": 40, "message": "holding"}), seen)


def test_the_output_of_two_threads_arrives_whole_up_to_its_limit(stage):
    stage.start()

    whole = stage.node.run_log(stage.perform("chatter", params="5000")["id"])
    limited = stage.perform("chatter", params="5000", output_limit="10KB")

    assert Counter(whole.splitlines()) == {f"行 {number}": 2 for number in range(5000)}
    kept = stage.node.run_log(limited["id"])
    assert limited["state"] == "succeeded" and 9900 < len(kept.encode()) < 10_400
    assert "limit" in kept.splitlines()[-1]


def test_a_kill_a_timeout_and_a_replacement_reach_the_handler(stage):
    executor = stage.start()
    killed = stage.begin(executor)
    streaming = stage.begin(executor, "stream")
    replaced = stage.begin(executor, overlap="replace")

    stage.kill(killed)
    stage.kill(streaming)
    stage.node.trigger(stage.node.run(replaced)["job"])
    timed_out = stage.perform("sleep", params="600000", timeout="1s")["id"]

    states = {killed: "killed", streaming: "killed", replaced: "killed", timed_out: "timed-out"}
    for run, state in states.items():
        assert executor.wait_end(run) == stage.wait_result(run)["state"] == state
    assert killed in stage.proxy.said("poll", "cancelled")


def test_it_enforces_a_timeout_by_itself(stage):
    stage.start()

    def withhold_cancels(call):
        call.reply.pop("cancels", None)

    stage.proxy.after = withhold_cancels

    assert stage.wait_result(stage.perform("hold", timeout="1s")["id"])["state"] == "timed-out"


def test_a_handler_that_ignores_a_cancel_is_reported_only_when_it_returns(stage):
    executor = stage.start()
    run = stage.begin(executor, "deaf")

    stage.kill(run)
    wait_until(lambda: run in stage.proxy.said("poll", "cancelled"), "the cancel to arrive")
    stage.proxy.wait_polls(2)

    assert not stage.proxy.said("report", "results")
    executor.release()
    assert stage.wait_result(run)["state"] in ("succeeded", "killed")


def test_an_exception_fails_the_run_with_its_root_cause_and_its_trace(stage):
    stage.start()
    stage.require("throw")

    run = stage.perform("throw")

    assert run["state"] == "failed" and "the root cause" in run["message"]
    trace = stage.node.run_log(run["id"])
    assert "wrapper" in trace and trace.count("\n") > 3
    assert stage.perform("succeed")["state"] == "succeeded"


def test_the_usual_logging_library_reaches_the_runs_own_log(stage):
    stage.start()
    stage.require("logging")

    jobs = {word: stage.trigger("logging", params=word) for word in ("apples", "pears")}

    for word, job in jobs.items():
        [line] = stage.node.run_log(stage.node.wait_run(job, "succeeded")["id"]).splitlines()
        assert word in line


def test_declared_jobs_are_created_and_only_overwrite_replaces_an_edit(stage):
    def crons():
        return {job["name"]: job["cron"] for job in stage.node.list("/jobs", app=stage.app)}

    def declare(cron):
        declared = len(stage.proxy.said("declare", "jobs"))
        stage.spawn(keep=cron, overwrite=cron)
        wait_until(lambda: len(stage.proxy.said("declare", "jobs")) >= declared + 2, "both jobs")

    declare("0 0 1 1 1 ?")
    declare("0 0 2 2 2 ?")

    assert crons() == {"keep": "0 0 1 1 1 ?", "overwrite": "0 0 2 2 2 ?"}
