"""The store stalls between the decision to start a run and its start. For each kind of store."""

import signal

from .basics import instant, now_ms, parse_ms, stays, wait_until


def wait_past(time_ms):
    wait_until(lambda: now_ms() > time_ms, "the time to come")


class StallTests:
    """Needs the fixture `store`, a HandStore."""

    def test_a_timeout_counts_from_the_start_that_a_stall_held_up(self, rig, store):
        node = store.node()
        app = node.add_app()
        executor = rig.linked(node, app)
        due_ms = now_ms() + 3000
        job = node.add_job(
            app, handler="hold", at=instant(due_ms), timeout="9s", misfire_after="1m"
        )

        with store.stalled():
            assert now_ms() < due_ms
            wait_past(due_ms + 10000)
            released_ms = now_ms()
        run = executor.wait_run()
        stays(lambda: not executor.cancels, 6, "no cancel")
        executor.finish(run.id)

        stored = node.wait_run(job)
        assert stored["state"] == "succeeded"
        assert parse_ms(stored["started"]) >= released_ms

    def test_misfire_decides_about_a_start_that_a_stall_held_up(self, rig, store):
        node = store.node()
        app = node.add_app()
        executor = rig.stock(node, app)
        due_ms = now_ms() + 3000
        job = node.add_job(app, at=instant(due_ms), misfire="none", misfire_after="2s")

        with store.stalled():
            assert now_ms() < due_ms
            wait_past(due_ms + 4000)

        assert node.wait_run(job)["state"] == "missed"
        assert not executor.runs

    def test_a_stop_during_a_stall_leaves_no_run_open(self, rig, store):
        node = store.node("--agent")
        node.wait_executors("local")
        job = node.add_job("local", every="300ms", command=["true"])
        node.wait_run(job)

        with store.stalled():
            wait_past(now_ms() + 700)
            node.send_signal(signal.SIGTERM)
            wait_past(now_ms() + 1000)
        assert node.wait() == 0
        node.start()

        restarted = instant(now_ms())
        node.wait_until(
            lambda: any(run["due"] > restarted for run in node.runs(job, state="succeeded")),
            "the job to go on",
        )
        assert not node.runs(job, state="lost")
