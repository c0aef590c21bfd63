"""What a channel's answer leads to, and what a message makes of a run's words."""

import time
from email.utils import formatdate

import pytest

from support import HANG, Reply, stays, unique, wait_until
from support.chat import DingTalk

GO_PLACEHOLDER = "这是日志默认返回，说明没有设置LogHandler"  # noqa: RUF001


@pytest.fixture(scope="module")
def node(module_rig):
    return module_rig.node("--allow-net", "127.0.0.1", "--url", "https://jobs.example/belfry")


def add_channel(node, **fields):
    name = unique("channel")
    node.api("PUT", f"/channels/{name}", {"type": "webhook", **fields})
    return name


def fail_a_job(node, rig, channels, message="gave up", log=()):
    app = node.add_app(alert=channels)
    executor = rig.stock(node, app)

    def fail(run):
        executor.logs[run.id] = list(log)
        executor.finish(run.id, "failed", message)

    executor.handlers["work"] = fail
    job = node.add_job(app, handler="work")
    node.trigger(job)
    return job


def wait_settled(node, channel):
    """Returns the counts of its tries, by result, once nothing waits for it."""

    def counts():
        lines = node.request("GET", "/metrics").text.split("\n")
        if f'belfry_alert_outbox{{channel="{channel}"}} 0' not in lines:
            return None
        series = f'belfry_alert_deliveries_total{{channel="{channel}",result="'
        found = dict(line.removeprefix(series).split('"} ') for line in lines if series in line)
        return {result: int(count) for result, count in found.items() if count != "0"}

    return node.wait_until(counts, f"the outbox of {channel} to empty")


DELIVERED, REFUSED = {"delivered": 1}, {"refused": 1}
AGAIN = {"failed": 1, "delivered": 1}
FEISHU_OK = {"code": 0, "msg": "success"}
ANSWERS = [
    ("feishu", [{"code": 9499, "msg": "too many request"}, FEISHU_OK], AGAIN),
    ("feishu", [Reply({"code": 9499, "msg": "too many request"}, 400), FEISHU_OK], AGAIN),
    ("feishu", [{"code": 19001, "msg": "param invalid"}], REFUSED),
    ("feishu", [{"code": 19007, "msg": "Bot Not Enabled"}], REFUSED),
    ("feishu", [{"StatusCode": 0, "StatusMessage": "success"}], DELIVERED),
    ("wecom", [{"errcode": 93004, "errmsg": "disabled"}], REFUSED),
    ("dingtalk", [{"errcode": 400105, "errmsg": "unsupported"}], REFUSED),
    ("slack", [{"ok": True}], DELIVERED),
    ("slack", [{"success": True}], DELIVERED),
    ("slack", [Reply("", 204)], DELIVERED),
    ("slack", [{"errcode": 0}], DELIVERED),
    ("slack", [{"code": 200}], DELIVERED),
    ("slack", [{"ok": True, "code": 1}], DELIVERED),
    ("slack", [{"errcode": 40008, "errmsg": "invalid message type"}, "ok"], AGAIN),
    ("slack", [{"errcode": "300001"}, "ok"], AGAIN),
    ("slack", [{"code": 19002, "msg": "params error, msg_type need"}, "ok"], AGAIN),
    ("slack", [{"ok": False, "error": "ratelimited"}, "ok"], AGAIN),
    ("webhook", [Reply("too large", 413), {}], AGAIN),
]


def test_each_answer_is_taken_for_what_it_means(node, rig):
    def hook(answers):
        left = list(answers)
        return rig.server(lambda request: left.pop(0) if len(left) > 1 else left[0])

    channels = [add_channel(node, type=kind, url=hook(said).url) for kind, said, _ in ANSWERS]
    fail_a_job(node, rig, channels)
    for channel, (kind, said, expected) in zip(channels, ANSWERS, strict=True):
        assert wait_settled(node, channel) == expected, (kind, said)


def test_a_date_in_retry_after_is_obeyed(node, rig):
    def answer(request):
        later = formatdate(time.time() + 7, usegmt=True)
        return Reply("wait", 429, headers={"Retry-After": later}) if len(hook.requests) == 1 else {}

    hook = rig.server(answer)
    channel = add_channel(node, url=hook.url)
    fail_a_job(node, rig, [channel])
    assert wait_settled(node, channel) == AGAIN
    first, second = hook.requests
    assert second.at_ms - first.at_ms >= 6000


def test_a_hook_that_is_slow_to_answer_gets_the_message_once(node, rig):
    hook = rig.server(lambda request: time.sleep(11) or {})
    channel = add_channel(node, url=hook.url)
    fail_a_job(node, rig, [channel])
    assert wait_settled(node, channel) == DELIVERED
    assert len(hook.requests) == 1


def test_hooks_that_hang_take_few_descriptors_and_leave_room_for_one_that_works(rig):
    node = rig.node("--allow-net", "127.0.0.1", start=False)
    node.wrapper = ["prlimit", "--nofile=2048"]  # Which allows 8 deliveries.
    node.start()
    hook, hanging = rig.server(), rig.server(lambda request: HANG)
    healthy = add_channel(node, url=hook.url)
    fail_a_job(node, rig, [healthy])
    assert wait_settled(node, healthy) == DELIVERED

    fail_a_job(node, rig, [add_channel(node, url=hanging.url) for _ in range(12)])
    wait_until(lambda: len(hanging.requests) >= 6, "the first tries")
    fail_a_job(node, rig, [healthy])
    wait_until(lambda: len(hook.requests) == 2, "the second message")
    assert len(hanging.connections) <= 6


class Censor(DingTalk):
    def __init__(self, word, code):
        super().__init__()
        self.word, self.code = word, code

    def channel(self):
        return super().channel() | {"type": "dingtalk"}

    def check(self, request):
        refusal = self.word in self.text(request.json) and {"errcode": self.code}
        return refusal or super().check(request)


def test_refused_content_is_left_out_step_by_step(node, rig):
    of_output = rig.own(Censor("forbidden", 430102))
    of_links = rig.own(Censor("://", 430101))
    of_all = rig.own(Censor("failed", 430104))
    channels = [add_channel(node, **chat.channel()) for chat in (of_output, of_links, of_all)]
    job = fail_a_job(node, rig, channels, log=["a forbidden word"])

    assert [wait_settled(node, channel) for channel in channels] == [
        AGAIN,
        {"failed": 2, "delivered": 1},
        {"failed": 2, "refused": 1},
    ]
    assert "Message: gave up" in of_output.texts[0] and "Log: left out" in of_output.texts[0]
    assert of_links.texts[0].startswith(f"{job} failed")

    fail_a_job(node, rig, channels[:1], log=["a harmless word"])
    wait_until(lambda: "| a harmless word" in of_output.texts[-1], "a whole message again")


def first_message(node, rig, **failure):
    hook = rig.server()
    fail_a_job(node, rig, [add_channel(node, url=hook.url)], **failure)
    return wait_until(lambda: hook.requests, "the alert")[0].json


def java_trace(frames):
    stack = "\tat com.example.billing.Ledger.close(Ledger.java:42)\n" * frames
    return (
        f"java.lang.reflect.InvocationTargetException\n{stack}"
        f"Caused by: java.lang.IllegalStateException: cannot close\n{stack}"
        f"Caused by: java.sql.SQLException: ledger is locked\n{stack}"
        "\tSuppressed: java.io.IOException: closing\n\tCaused by: java.io.EOFException\n"
    )


@pytest.mark.parametrize("frames", [10, 200])  # The longer is cut before its root cause.
def test_a_java_failure_leads_with_its_root_cause(node, rig, frames):
    trace = java_trace(frames)
    log = f"<br>-- start<br>-- Param:\n<br>-- JobThread Exception:{trace}<br>-- end".split("\n")
    message = first_message(node, rig, message=trace, log=log)
    assert message["message"] == (
        "java.sql.SQLException: ledger is locked"
        " (thrown as java.lang.reflect.InvocationTargetException)"
    )
    assert "<br>" not in message["text"] and message["output"].endswith("\n-- end")
    assert "Caused by: java.sql.SQLException" in message["output"]


def test_a_python_failure_shows_its_exception(node, rig):
    frames = '  File "/srv/billing/ledger.py", line 7, in close\n    lock()\n' * 9
    trace = f"Traceback (most recent call last):\n{frames}TimeoutError: ledger is locked\n"
    assert first_message(node, rig, message=trace)["message"] == "TimeoutError: ledger is locked"


def test_a_go_executor_with_no_log_handler_is_explained(node, rig):
    hook = rig.server()
    app = node.add_app(alert=[add_channel(node, url=hook.url)])
    executor = rig.stock(node, app, dialect="go")
    page = {"fromLineNum": 1, "toLineNum": 2, "logContent": GO_PLACEHOLDER, "isEnd": True}
    executor.script["log"] = lambda call: executor.envelope(payload=page)
    job = node.add_job(app, handler="fail")
    node.trigger(job)

    log = node.get(f"/runs/{node.wait_run(job)['id']}/log")
    assert (log["text"], log["ended"]) == ("", True) and "call `LogHandler`" in log["notice"]
    text = wait_until(lambda: hook.requests, "the alert")[0].json["text"]
    assert "call `LogHandler`" in text and GO_PLACEHOLDER not in text


def test_the_log_of_a_stopped_executor_does_not_pass_for_an_empty_one(node, rig, app):
    executor = rig.stock(node, app)
    job = node.add_job(app)
    node.trigger(job)
    run = node.wait_run(job)
    assert "unavailable" not in node.get(f"/runs/{run['id']}/log")
    executor.server.close()
    log = node.get(f"/runs/{run['id']}/log")
    assert log["unavailable"] and f"kept by {executor.address}, and cannot be read" in log["notice"]


def test_a_slow_manual_run_recovers_by_its_success_and_a_killed_one_is_not_recalled(node, rig):
    hook = rig.server()
    app = node.add_app(alert=[add_channel(node, url=hook.url)])
    executor = rig.stock(node, app)
    policy = {"handler": "hold", "warn_after": "500ms", "remind_every": "2s"}
    finished, killed = node.add_job(app, **policy), node.add_job(app, **policy)

    def told(event):
        items = (item for request in hook.requests for item in request.json["jobs"])
        return {item["job"] for item in items if item["event"] == event}

    node.trigger(finished)
    node.trigger(killed)
    wait_until(lambda: told("slow") == {finished, killed}, "both warnings")
    node.cli("job", "kill", killed)
    executor.finish(node.runs(finished)[0]["id"], "succeeded")
    wait_until(lambda: told("recovered") == {finished}, "the recovery")
    node.wait_run(killed, "killed")
    marker = node.add_job(app, handler="fail", remind_every="1h")
    node.trigger(marker)
    wait_until(lambda: told("failed") == {marker}, lambda: f"the marker after {hook.requests[-3:]}")
    count = len(hook.requests)
    stays(lambda: len(hook.requests) == count, 5, "the silence")


def test_trouble_that_is_taken_out_of_alert_on_is_not_recalled(node, rig):
    hook = rig.server()
    app = node.add_app(alert=[add_channel(node, url=hook.url)])
    rig.stock(node, app)
    job = node.add_job(app, handler="fail", remind_every="2s")
    node.trigger(job)
    wait_until(lambda: hook.requests, "the alert")
    node.cli("job", "edit", job, "--alert-on", "lost")
    marker = node.add_job(app, handler="fail", remind_every="1h")
    node.trigger(marker)
    wait_until(lambda: marker in hook.requests[-1].json["text"], "the marker")
    count = len(hook.requests)
    stays(lambda: len(hook.requests) == count, 5, "the silence")
