"""Status, alerts that are acknowledged or silenced, and a job's newest log."""

import pytest

from support import stays, unique, wait_until

QUIET = 4  # Seconds: longer than news is gathered for, and than two of these tests' reminders.


@pytest.fixture(scope="module")
def node(module_rig):
    return module_rig.node("--allow-net", "127.0.0.1")


def add_watched_app(rig, node):
    hook, channel = rig.server(), unique("channel")
    node.api("PUT", f"/channels/{channel}", {"type": "webhook", "url": hook.url})
    app = node.add_app(alert=[channel])
    return app, hook, rig.stock(node, app)


def heard(hook, job):
    messages = [request.json for request in hook.requests]
    return [each["status"] for each in messages if job in [one["job"] for one in each["jobs"]]]


def fire(node, job, state):
    firing = node.trigger(job)["firing"]
    wait_until(lambda: node.run(firing)["state"] == state, f"run {firing} to be {state}")
    return firing


def alerts(node, app):
    return {alert["job"]: alert for alert in node.cli_json("alert", "list", "--app", app)}


def test_status_finds_the_one_job_that_needs_an_executor_among_many(rig):
    node = rig.node()
    app = node.add_app()
    call = {"app": app, "http": {"url": rig.server().url}}
    node.apply({"jobs": [call | {"name": f"call{i}"} for i in range(1100)]})
    assert node.cli_json("status")["ok"]
    node.add_job(app, "work", handler="work")
    assert f"no executor: {app}" in node.cli("status", status=1).stdout


def test_status_tells_each_problem_and_exits_by_them(rig):
    node = rig.node()
    assert node.cli("status").stdout.startswith("OK")
    app = node.add_app()
    bad = node.add_job(app, "bad", handler="fail")
    assert f"no executor: {app}" in node.cli("status", status=1).stdout
    rig.stock(node, app)
    node.wait_executors(app)
    assert node.cli_json("status")["ok"]

    jobs = [bad] + [node.add_job(app, f"more{i}", handler="fail") for i in range(14)]
    runs = [fire(node, job, "failed") for job in jobs]
    screen = node.cli("status", status=1).stdout
    assert "15 jobs are in trouble" in screen
    assert "and 5 more" in screen
    assert str(runs[0]) in screen
    assert len(screen.splitlines()) <= 24
    assert node.cli_json("status", status=1)["runs"]["failed"] == 15
    node.cli("status", "--app", node.add_app())
    node.cli("alert", "ack", "--app", app)
    assert "acknowledged by" in node.cli("status", status=1).stdout
    node.cli("job", "pause", "--app", app)
    node.cli("status")

    quiet = node.add_job(app, "quiet", handler="fail", alert_on=["lost"])
    fire(node, quiet, "failed")
    assert quiet in node.cli("status", status=1).stdout
    node.stop()
    node.cli("status", status=1)


def test_an_acknowledgement_stops_reminders_and_ends_with_a_success(node, rig):
    app, hook, executor = add_watched_app(rig, node)
    executor.handlers["work"] = executor.handlers["fail"]
    job = node.add_job(app, handler="work", remind_every="2s")
    assert "no open alert" in node.cli("alert", "ack", job, status=1).stderr
    run = fire(node, job, "failed")
    node.cli("alert", "ack", job, "--reason", "looking")
    wait_until(lambda: heard(hook, job), "the alert")
    stays(lambda: heard(hook, job) == ["firing"], QUIET)
    alert = alerts(node, app)[job]
    assert (alert["event"], alert["run"], len(alert["channels"])) == ("failed", run, 1)
    assert alert["acknowledged"]["reason"] == "looking"

    node.cli("alert", "unack", job)
    wait_until(lambda: "reminder" in heard(hook, job), "a reminder")
    node.cli("alert", "ack", job)
    executor.handlers["work"] = executor.handlers["succeed"]
    fire(node, job, "succeeded")
    assert alerts(node, app) == {}
    executor.handlers["work"] = executor.handlers["fail"]
    fire(node, job, "failed")
    assert "acknowledged" not in alerts(node, app)[job]
    actions = [entry["action"] for entry in node.list("/audit", app=app)]
    assert (actions.count("acknowledge"), actions.count("unacknowledge")) == (2, 1)


def test_trouble_that_gets_worse_is_open_again(node, app, rig):
    executor = rig.stock(node, app)
    job = node.add_job(app, handler="hold", warn_after="1s")
    run = node.trigger(job)["firing"]
    wait_until(lambda: job in alerts(node, app), "the warning")
    node.cli("alert", "ack", job)
    assert "acknowledged" in alerts(node, app)[job]
    executor.finish(run, "failed", "gave up")
    wait_until(lambda: alerts(node, app)[job]["event"] == "failed", "the failure")
    assert "acknowledged" not in alerts(node, app)[job]


def test_a_silence_outlives_a_restart_and_what_outlasts_it_is_told(rig):
    node = rig.node("--allow-net", "127.0.0.1")
    app, hook, _ = add_watched_app(rig, node)
    ended, expiring, loud = (node.add_job(app, handler="fail") for _ in range(3))
    node.cli("alert", "silence", ended, expiring, "--for", "1h", "--reason", "moving")
    for job in (ended, expiring, loud):
        fire(node, job, "failed")
    wait_until(lambda: heard(hook, loud), "the alert that is not silenced")
    node.restart()
    stays(lambda: not heard(hook, ended) + heard(hook, expiring), QUIET)
    assert alerts(node, app)[ended]["silenced"]["reason"] == "moving"
    assert {each["job"] for each in node.cli_json("alert", "silences")} == {ended, expiring}

    node.cli("alert", "unsilence", ended)
    wait_until(lambda: heard(hook, ended) == ["firing"], "the alert whose silence was ended")
    assert not heard(hook, expiring)
    node.cli("alert", "silence", expiring, "--for", "1s")
    wait_until(lambda: heard(hook, expiring) == ["firing"], "the alert whose silence ran out")
    assert node.cli_json("alert", "silences") == []


def test_a_silence_with_any_fault_silences_nothing(node, app):
    job = node.add_job(app)
    node.cli("alert", "silence", job, status=2)
    node.cli("alert", "silence", "--for", "1h", status=2)
    node.cli("alert", "silence", job, "--app", app, "--for", "1h", status=2)
    assert "30d" in node.cli("alert", "silence", job, "--for", "31d", status=1).stderr
    assert "for" in node.cli("alert", "silence", job, "--for", "soon", status=1).stderr
    node.cli("alert", "silence", job, f"{app}/absent", "--for", "1h", status=1)
    assert node.cli_json("alert", "silences", "--app", app) == []
    assert "nothing was silenced" in node.cli("alert", "unsilence", job).stdout


def test_the_log_of_a_job_is_that_of_its_newest_run(node, app, rig):
    rig.agent(node, app)
    job = node.add_job(app, script={"language": "shell", "source": 'echo "said $1"'})
    assert "has not run" in node.cli("run", "log", job, status=1).stderr
    for word in ("first", "second"):
        node.cli("job", "trigger", job, "--params", word, "--wait")
    shown = node.cli("run", "log", job)
    assert shown.stdout == "said second\n"
    assert f"run {node.runs(job)[-1]['id']}" in shown.stderr
    node.cli("run", "log", f"{app}/absent", status=1)


def test_the_log_of_a_sharded_job_is_that_of_the_shard_that_failed(node, app, rig):
    rig.agent(node, app)
    source = 'echo "shard $BELFRY_RUN_SHARD"; [ "$BELFRY_RUN_SHARD" != 1 ]'
    job = node.add_job(app, script={"source": source}, shards={"count": 3})
    node.cli("job", "trigger", job, "--wait", status=1)
    assert node.cli("run", "log", job).stdout == "shard 1\n"


def test_a_cancelled_firing_is_not_retried_and_is_no_outcome(rig, node, app):
    rig.linked(node, app)
    job = node.add_job(app, handler="fail", alert_on=[])
    workflow = f"{app}/flow"
    node.apply({"workflows": [{"app": app, "name": "flow", "steps": [{"job": job}]}]})
    failed = fire(node, workflow, "failed")
    for name in job, workflow:
        keyed = node.trigger(name, at="+1h", key="k")["firing"]
        node.cli("job" if name == job else "workflow", "cancel", name, "--key", "k")
        plain = node.trigger(name, at="+1h")["firing"]
        node.cli("run", "kill", plain)
        assert node.run(keyed)["cancelled"] and node.run(plain)["cancelled"]
        assert node.job(name)["status"]["recent"] == ["failed"]

    swept = node.cli_json("run", "retry", "--app", app, "--since", "1h", "--state", "killed")
    assert (swept["items"], swept["left_out"]) == ([], {"cancelled": 4})
    assert ": failed" in node.cli("run", "log", job).stderr
    assert node.cli_json("workflow", "retry", workflow)["firing"] == failed


def test_the_newest_log_is_that_of_the_run_which_started_last(rig, node, app):
    rig.linked(node, app)
    job = node.add_job(app, paused=True)
    delayed = node.trigger(job, at="+100ms")["firing"]
    fire(node, job, "succeeded")
    node.cli("job", "resume", job)
    wait_until(lambda: node.job(job)["status"]["last_firing"] == delayed, "the delayed firing")
    assert f"run {delayed}," in node.cli("run", "log", job).stderr
