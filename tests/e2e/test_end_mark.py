"""The mark that tells a log's readers that a stopped run has printed its last."""

import sqlite3
from contextlib import closing

from support.damaged import OnAStore


class TestOutputThatCannotBeStored(OnAStore):
    def test_the_result_of_a_stopped_run_is_taken_without_its_end_mark(self, rig, store):
        node = store.node()
        app = node.add_app()
        executor = rig.linked(node, app)
        node.trigger(node.add_job(app, handler="hold"))
        run = executor.wait_run()
        with closing(sqlite3.connect(store.data / "output.db", timeout=60)) as file, file:
            file.execute("ALTER TABLE output_chunks RENAME TO elsewhere")

        executor.finish(run.id, "killed")

        executor.wait_acknowledged(run.id)
        node.wait_log("output cannot be marked")
