"""`run retry --since` repeats what needs it, once."""

from collections import Counter

from support import instant, now_ms, parse_ms, wait_until

HOUR_MS = 3_600_000


def settle(node, app):
    wait_until(lambda: not node.runs(app=app, state="pending,running"), "the runs to end")


def retry(node, *flags, **options):
    return node.cli_json("run", "retry", "--since", "12h", *flags, **options)


def broken_executor(rig, node, app):
    """Its handler `work` fails until mend(), which gives the list of the runs that it then does."""
    executor = rig.stock(node, app)
    executor.handlers["work"] = executor.handlers["fail"]
    done = []

    def work(run):
        done.append(run.id)
        executor.finish(run.id)

    def mend():
        executor.handlers["work"] = work
        return done

    return executor, mend


def test_each_failure_is_retried_once_and_nothing_that_has_since_succeeded(node, app, rig):
    _, mend = broken_executor(rig, node, app)
    job = node.add_job(app, handler="work", cron="0 0 1 1 *", retries=1, retry_delay="1ms")
    dues = [instant(now_ms() - hours * HOUR_MS) for hours in (5, 4, 3, 2)]
    for due in dues:
        node.trigger(job, due=due)
    settle(node, app)
    node.trigger(job, due=dues[2])  # It fails again, and only one of the two may be retried.
    settle(node, app)
    done = mend()
    node.trigger(job, due=dues[0])
    settle(node, app)
    node.cli("run", "retry", node.runs(job, since=dues[1], until=dues[2])[-1]["id"])
    settle(node, app)
    done.clear()

    before = node.runs(job)
    planned = retry(node, "--job", job, "--dry-run")
    assert sorted(parse_ms(item["due"]) for item in planned["items"]) == [*map(parse_ms, dues[2:])]
    assert {"succeeded", "repeated"} == set(planned["left_out"])
    assert node.runs(job) == before

    made = [item["new_run"] for item in retry(node, "--app", app)["items"]]
    settle(node, app)
    assert sorted(done) == sorted(made)
    assert len(made) == 2
    assert "runs retried: 0" in node.cli("run", "retry", "--app", app, "--since", "12h").stdout
    assert [entry["action"] for entry in node.list("/audit", app=app)].count("retry") == 3


def test_a_period_takes_what_was_due_in_it_or_failed_in_it(node, app, rig):
    rig.stock(node, app)
    job = node.add_job(app, handler="fail")
    early, due, ahead = (
        node.trigger(job, due=instant(now_ms() + hours * HOUR_MS))["firing"]
        for hours in (-20, -2, 5)
    )
    settle(node, app)

    def taken(*flags):
        return [item["run"] for item in retry(node, "--job", job, "--dry-run", *flags)["items"]]

    assert taken() == taken("--until", "now+1h") == [early, due, ahead]
    assert taken("--until", "1h") == [due]


def test_retries_take_turns_oldest_first_and_a_repeat_adds_none(node, app, rig):
    executor, mend = broken_executor(rig, node, app)
    job = node.add_job(app, handler="work")
    due = instant(now_ms() - HOUR_MS)
    for params in "abcd":  # They share a due time, and are different work.
        node.trigger(job, due=due, params=params)
    settle(node, app)
    executor.handlers["work"] = executor.handlers["hold"]
    made = [item["new_run"] for item in retry(node, "--job", job)["items"]]
    wait_until(lambda: made[0] in executor.busy, "the first retry")
    assert retry(node, "--job", job) == {"items": [], "left_out": {"open": 4}}
    done = mend()
    executor.finish(made[0])
    settle(node, app)
    assert done == made[1:]


def test_a_workflow_is_retried_and_its_step_is_not(node, app, rig):
    _, mend = broken_executor(rig, node, app)
    first, second = node.add_job(app, "first"), node.add_job(app, "second", handler="work")
    steps = [{"job": "first"}, {"job": "second", "needs": ["first"]}]
    node.api("PUT", f"/apps/{app}/jobs/flow", {"steps": steps})
    node.cli("workflow", "trigger", f"{app}/flow", "--wait", status=1)
    done = mend()
    assert [item["job"] for item in retry(node, "--app", app)["items"]] == [f"{app}/flow"]
    node.wait_run(f"{app}/flow", "succeeded")
    assert retry(node, "--app", app)["items"] == []
    assert [node.run(run)["job"] for run in done] == [second]
    assert len(node.runs(first)) == 1


def test_only_failed_shards_are_retried_and_a_cursor_passes_over_new_failures(node, app, rig):
    linked = rig.linked(node, app)
    linked.handlers["work"] = lambda run: linked.finish(
        run.id, "failed" if run.shard else "succeeded"
    )
    job = node.add_job(app, handler="work", shards={"count": 3})
    node.trigger(job)
    settle(node, app)
    failed = [run["id"] for run in node.runs(job, state="failed")]
    request = {"job": job, "since": "now-1h"}
    first_page_only = request | {"cursor": f"1-{failed[0] + 1}"}
    assert len(node.api("POST", "/runs/retry", first_page_only)["items"]) == 1
    settle(node, app)
    rest = node.api("POST", "/runs/retry", request | {"cursor": f"{failed[0]}-{failed[1] + 1}"})
    assert [item["run"] for item in rest["items"]] == failed[1:]
    settle(node, app)
    assert Counter(run["shard"] for run in node.runs(job)) == {0: 1, 1: 2, 2: 2}


def test_paused_and_removed_jobs_are_left_out(node, app, rig):
    rig.stock(node, app)
    paused, removed = (node.add_job(app, handler="fail") for _ in range(2))
    node.cli("job", "pause", paused)
    node.trigger(paused)
    node.trigger(removed)
    settle(node, app)
    node.cli("job", "remove", removed)
    assert retry(node, "--app", app) == {"items": [], "left_out": {"paused": 1, "removed": 1}}
    assert len(retry(node, "--job", paused)["items"]) == 1


def test_missed_instants_of_the_period_are_backfilled_once(rig):
    node = rig.node()
    app = node.add_app()
    rig.stock(node, app)
    job = node.add_job(app, every="1s", misfire="none", misfire_after="1s")
    node.wait_run(job, "succeeded")
    node.stop()
    back_ms = now_ms() + 6000
    wait_until(lambda: now_ms() > back_ms, "some instants to pass")
    node.start()
    record = node.wait_run(job, "missed")
    node.cli("job", "pause", job)
    record = node.run(record["id"])
    missed = list(range(parse_ms(record["due"]), parse_ms(record["due_until"]) + 1, 1000))
    node.cli("job", "trigger", job, "--due", instant(missed[2]), "--wait")

    flags = ["--job", job, "--state", "missed", "--since", instant(missed[1])]
    flags += ["--until", instant(missed[-1] + 1)]
    planned = node.cli_json("run", "retry", *flags, "--dry-run")
    assert [item["count"] for item in planned["items"]] == [len(missed) - 2]
    assert planned["left_out"] == {"succeeded": 1}
    assert node.cli_json("run", "retry", *flags) == planned
    assert node.cli_json("run", "retry", *flags)["items"] == []

    def backfilled():
        return [parse_ms(run["due"]) for run in node.runs(job) if run["cause"] == "backfill"]

    wait_until(lambda: backfilled() == [missed[1], *missed[3:]], lambda: f"{backfilled()}")
    node.cli("job", "edit", job, "--every", "7s")
    assert "schedule has changed" in node.cli("run", "retry", *flags, status=1).stdout


def test_wrong_requests_are_refused(node, app):
    node.cli("run", "retry", status=2)
    node.cli("run", "retry", "--app", app, "--state", "failed", status=2)
    node.cli("run", "retry", "901", "--dry-run", status=2)
    for flags, cause in [
        (["--state", "succeeded"], "none of"),
        (["--until", "13h"], "before"),
        (["--job", f"{app}/absent"], "absent"),
    ]:
        assert cause in node.cli("run", "retry", "--since", "12h", *flags, status=1).stderr


def test_more_runs_than_one_reply_takes_are_each_retried_once(node, app, rig):
    rig.linked(node, app)
    jobs = [node.add_job(app, handler="fail", shards={"count": 10}) for _ in range(102)]
    for job in jobs:
        node.trigger(job)
    settle(node, app)
    failed = [run["id"] for run in node.runs(app=app)]
    assert [item["run"] for item in retry(node, "--app", app, timeout=180)["items"]] == failed
    settle(node, app)
    assert Counter(run["attempt"] for run in node.runs(app=app)) == {1: 1020, 2: 1020}
