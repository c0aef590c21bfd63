"""The agent and libbelfry as executors of a stock XXL-JOB centre, played by a recording server."""

import itertools

import pytest

from support import free_port, request, wait_until
from support.node import app_token
from support.sdk import guard, limit, sdk_executor, shell

RUN_IDS = itertools.count(1)


class Centre:
    def __init__(self, rig, wrapped):
        self.wrapped = wrapped  # 3.5 takes callbacks only in a wrapper, the others only bare.
        self.results = {}
        self.server = rig.server(self.answer)
        self.url = self.server.url + "/xxl-job-admin"
        self.listen = f"127.0.0.1:{free_port()}"

    def answer(self, call):
        if call.path.endswith("/api/callback"):
            if isinstance(call.json, dict) != self.wrapped:
                return {"code": 500, "msg": "cannot parse"}
            for item in call.json["callbackList"] if self.wrapped else call.json:
                self.results[item["logId"]] = item["handleCode"]
        return {"code": 200}

    def wait_call(self, name):
        def calls():
            return [call for call in self.server.requests if call.path == f"/xxl-job-admin/{name}"]

        return wait_until(calls, name)[0]

    def call(self, name, body, token="demo"):
        headers = {"XXL-JOB-ACCESS-TOKEN": app_token(token)}
        return request("POST", f"http://{self.listen}/{name}", body, headers).json

    def run(self, code=200, path="run", **fields):
        body = {"jobId": 7, "logId": next(RUN_IDS), "glueType": "BEAN", "broadcastTotal": 1}
        body |= {"executorBlockStrategy": "SERIAL_EXECUTION"} | fields
        reply = self.call(path, body)
        assert reply["code"] == code, reply
        return body["logId"]

    def wait_code(self, run):
        return wait_until(lambda: self.results.get(run), f"the callback of {run}")


@pytest.mark.parametrize(("wrapped", "path"), [(False, "run"), (True, "trigger")])
def test_the_agent_registers_runs_scripts_serves_logs_and_leaves(rig, wrapped, path):
    centre = Centre(rig, wrapped)
    agent = rig.agent(centre, "demo", "--xxl-job-listen", centre.listen, wait=False)
    registration = centre.wait_call("api/registry")
    assert registration.json["registryValue"] == f"http://{centre.listen}/"
    assert registration.headers["XXL-JOB-APPNAME"] == "demo"

    script = {"glueType": "GLUE_SHELL", "glueSource": "echo $1; echo $2/$3; exit $2"}
    good = centre.run(path=path, executorParams="你好", broadcastTotal=2, **script)
    bad = centre.run(path=path, broadcastIndex=1, broadcastTotal=2, **script)

    assert (centre.wait_code(good), centre.wait_code(bad)) == (200, 500)
    log = centre.call("log", {"logId": good, "logDateTim": 0, "fromLineNum": 1})
    assert log["content"] == log["data"]
    assert (log["data"]["logContent"], log["data"]["toLineNum"]) == ("你好\n0/2\n", 2)
    assert centre.call("log", {"logId": good, "logDateTime": 0, "fromLineNum": 3})["data"]["isEnd"]
    agent.stop()
    assert centre.wait_call("api/registryRemove").json == registration.json


def test_block_strategies_kills_and_refusals(rig):
    centre = Centre(rig, wrapped=False)
    executor = sdk_executor(rig, centre.url, "demo", data="data", listen=centre.listen)
    centre.wait_call("api/registry")

    first, queued = centre.run(executorHandler="hold"), centre.run(executorHandler="succeed")
    executor.wait_starts()
    centre.run(500, executorHandler="succeed", logId=first)
    centre.run(500, executorHandler="succeed", executorBlockStrategy="DISCARD_LATER")
    centre.run(500, executorHandler="typo", executorBlockStrategy="COVER_EARLY")
    centre.run(500, glueType="GLUE_SHELL", glueSource="id")
    assert centre.call("kill", {"jobId": 7}, token="other")["code"] == 500
    assert [centre.call("idleBeat", {"jobId": job})["code"] for job in (7, 8)] == [500, 200]
    assert not centre.results

    covering = centre.run(executorHandler="hold", executorBlockStrategy="COVER_EARLY")
    assert (centre.wait_code(first), centre.wait_code(queued)) == (500, 500)
    executor.wait_starts(2)
    assert centre.call("kill", {"jobId": 7})["code"] == 200
    assert centre.wait_code(covering) == 500
    slow = centre.run(executorHandler="hold", executorTimeout=1)
    last = centre.run(executorHandler="succeed")
    assert (centre.wait_code(slow), centre.wait_code(last)) == (502, 200)
    assert [start[0] for start in executor.starts] == [first, covering, slow, last]
    assert centre.call("run", "{")["code"] == 500
    assert centre.call("beat", "")["code"] == 200


def test_a_node_takes_the_agent_for_a_stock_executor(rig, node, app):
    rig.agent(node, app, "--xxl-job-listen", "127.0.0.1:0", wait=False)
    job = node.add_job(app, params="你好", **shell("echo $1"))
    node.wait_executors(app)
    node.trigger(job)

    run = node.wait_run(job, "succeeded")

    assert run["executor"].startswith("http://127.0.0.1:") and run["message"] == "你好"
    assert node.run_log(run["id"]) == "你好\n"


def test_callbacks_are_made_to_fit_a_proxy(rig):
    centre = Centre(rig, wrapped=False)
    guard(centre.server, limit(2048))
    sdk_executor(rig, centre.url, "demo", data="data", listen=centre.listen)
    centre.wait_call("api/registry")

    runs = [centre.run(executorHandler="succeed", executorParams="x" * 9000) for _ in range(5)]

    assert [centre.wait_code(run) for run in runs] == [200] * 5


def test_outputs_reach_a_later_step_as_the_results_message(rig, node, app):
    rig.agent(node, app, "--xxl-job-listen", "127.0.0.1:0", wait=False)
    first = (
        'echo "seen=$BELFRY_RUN_INPUTS$(cat $BELFRY_RUN_BODY)$1" > $BELFRY_RUN_OUTPUTS; echo done'
    )
    steps = [
        {"job": "first", "params": "{{inputs.day}}", **shell(first)},
        {"job": "last", "needs": ["first"], "params": "{{outputs.first.seen}}", **shell("echo $1")},
    ]
    node.apply({"workflows": [{"app": app, "name": "w", "inputs": {"day": "南"}, "steps": steps}]})
    node.wait_executors(app)
    node.trigger(f"{app}/w")

    assert node.wait_run(f"{app}/w")["state"] == "succeeded"
    assert node.wait_run(f"{app}/last")["message"] == "{}南"
