"""An alert on a real Java executor's failure."""

from support import wait_until
from support.real import real_executor

SOURCE = """
class Closer extends com.xxl.job.core.handler.IJobHandler {
    void execute() { throw new RuntimeException("cannot close", new IOException("it is locked")) }
}
"""


def test_it_leads_with_the_root_cause_and_has_no_html(rig):
    node = rig.node("--allow-net", "127.0.0.1")
    hook = rig.server()
    node.api("PUT", "/channels/ops", {"type": "webhook", "url": hook.url})
    app = node.add_app(alert=["ops"])
    real_executor(rig, "java-2.4.2", node.url, app)
    node.wait_executors(app)
    node.trigger(node.add_job(app, script={"language": "groovy", "source": SOURCE}))

    message = wait_until(lambda: hook.requests, "the alert")[0].json
    assert message["message"].startswith("java.io.IOException: it is locked (thrown as ")
    assert "Caused by: java.io.IOException: it is locked" in message["output"]
    assert "<br>" not in message["text"]
