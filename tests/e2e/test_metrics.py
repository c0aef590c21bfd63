import pytest

from support import now_ms, parse_ms, wait_until


def scrape(node, query=""):
    response = node.request("GET", "/metrics" + query)
    assert response.status == 200
    lines = [line.rsplit(" ", 1) for line in response.text.splitlines() if line[0] != "#"]
    return {series: float(value) for series, value in lines}


def test_metrics_count_what_happened(node, app, rig):
    rig.stock(node, app)
    good = node.add_job(app, "good", fixed_delay="1h", initial_delay="1s")
    bad = node.add_job(app, "bad", handler="fail", retries=1, retry_delay="10ms")
    held = node.add_job(app, "held", handler="hold")
    node.trigger(bad)
    node.trigger(held)
    node.wait_run(good, "succeeded")
    node.wait_runs(bad, 2, "failed")

    expected = {
        f'belfry_runs_total{{app="{app}",state="succeeded"}}': 1,
        f'belfry_runs_total{{app="{app}",state="failed"}}': 2,
        f'belfry_run_lateness_seconds_count{{app="{app}"}}': 1,
        f'belfry_run_duration_seconds_bucket{{app="{app}",le="+Inf"}}': 3,
        f'belfry_executors{{app="{app}",state="ready"}}': 1,
        "belfry_runs_running": 1,
        "belfry_jobs": 3,
        "belfry_ready": 1,
    }
    wait_until(lambda: expected.items() <= scrape(node).items(), lambda: f"{scrape(node)}")
    assert scrape(node)["belfry_commit_seconds_count"] > 0

    series = f'belfry_job_last_success_timestamp_seconds{{app="{app}",name="good"}}'
    assert series not in scrape(node)
    assert abs(scrape(node, "?jobs=true")[series] - now_ms() / 1000) < 120
    assert node.request("GET", "/metrics", token=None).status == 401


def test_a_job_that_asks_has_series_that_outlive_a_restart(rig):
    node = rig.node(env={"BELFRY_STORE_KEY": "k" * 32})
    app = node.add_app()
    executor = rig.stock(node, app)
    job = node.add_job(app, "asks", handler="hold", metrics=True)
    node.add_job(app, "other")
    labels = f'app="{app}",name="asks"'

    def series():
        found = {name: value for name, value in scrape(node).items() if ",name=" in name}
        return {name.replace(labels, "")[len("belfry_job_") :]: n for name, n in found.items() if n}

    assert series() == {}
    assert not any("other" in name for name in scrape(node))
    for state in ("succeeded", "failed"):
        run = node.trigger(job)["firing"]
        wait_until(lambda run=run: run in executor.busy, "the start")
        assert series()["running{}"] == 1
        executor.finish(run, state)
        node.wait_run(job, state)
    node.cli("job", "pause", job)
    good, bad = node.runs(job)
    took_ms = parse_ms(bad["ended"]) - parse_ms(bad["started"])
    expected = {
        "last_success_timestamp_seconds{}": pytest.approx(parse_ms(good["ended"]) / 1000, abs=0.01),
        "last_duration_seconds{}": took_ms / 1000,
        'state{,state="failed"}': 1,
        "failing{}": 1,
        "paused{}": 1,
    }
    assert series() == expected
    node.restart()
    assert series() == expected
    node.cli("job", "edit", job, "--unset", "metrics")
    assert series() == {}


def test_jobs_past_the_limit_are_counted(rig):
    node = rig.node()
    common = {"app": node.add_app(), "handler": "succeed", "metrics": True}
    node.apply({"jobs": [common | {"name": f"job{i}"} for i in range(1002)]})
    found = scrape(node)
    assert sum(name.startswith("belfry_job_paused") for name in found) == 1000
    assert found["belfry_job_metrics_left_out"] == 2
