"""A result gets through, whatever stands between an executor and its node, or prints beside it."""

import threading

import pytest

from support import DROP, Reply, free_port, wait_until
from support.sdk import ScriptedNode, guard, limit, sdk_executor, shell

KIB = 1024
NUMBERS = shell("seq 25000; echo 完")
PRINTED = "".join(f"{number + 1}\n" for number in range(25000)) + "完\n"


@pytest.fixture
def scripted(rig):
    return rig.own(ScriptedNode())


def test_behind_a_proxy_with_a_limit_a_run_ends_with_all_its_output(rig, node, app):
    def pass_on(request):
        token = {"Authorization": request.headers["Authorization"]}
        response = node.request("POST", request.path, request.body, token)
        return Reply(response.body, response.status)

    proxy = rig.server(pass_on)
    guard(proxy, limit(64 * KIB))
    rig.agent(proxy, app, wait=False)
    node.wait_executors(app)
    job = node.add_job(app, **NUMBERS)
    node.trigger(job)

    run = node.wait_run(job)
    assert (run["state"], run["message"]) == ("succeeded", "完")
    assert node.run_log(run["id"]) == PRINTED


@pytest.mark.parametrize(
    "refusal", [DROP, Reply("", 502), Reply("", 400)], ids=["drop", "502", "400"]
)
def test_a_limit_that_shows_in_another_way_loses_nothing_either(rig, scripted, refusal):
    guard(scripted, limit(32 * KIB, refusal))
    rig.agent(scripted, "demo", wait=False)

    assert scripted.perform(NUMBERS) == ("succeeded", "完", PRINTED)


def test_a_message_that_is_too_long_by_itself_is_cut(rig, scripted):
    guard(scripted, limit(4 * KIB))
    sdk_executor(rig, scripted.url, "demo")

    state, message, _ = scripted.perform("succeed", params="é" * 8000)

    assert (state, message.lstrip("é")) == ("succeeded", " [cut]") and len(message) > 500


@pytest.mark.parametrize("status", [400, 403])
def test_output_that_a_firewall_refuses_is_given_up_before_the_result(rig, scripted, status):
    guard(scripted, lambda request: b"DROP TABLE" in request.body and Reply("", status))
    agent = rig.agent(scripted, "demo", wait=False)

    run = scripted.start(shell("seq 5000; echo DROP TABLE t; seq 5000; echo DROP TABLE t; exit 3"))

    assert scripted.wait_result(run)[0] == "failed"
    kept = sum(len(chunk["text"]) for chunk in scripted.reported("output", run))
    assert kept > 47_000
    assert agent.log.count("is left out") == 1


@pytest.mark.parametrize("status", [400, 403, 406])
def test_a_spell_in_which_every_report_is_refused_loses_no_text(rig, scripted, status):
    refusals = [Reply("", status)] * 6
    guard(scripted, lambda request: "report" in request.path and refusals and refusals.pop())
    rig.agent(scripted, "demo", wait=False)

    assert scripted.perform(shell("echo all well")) == ("succeeded", "all well", "all well\n")
    assert not refusals


def test_a_result_that_is_refused_by_itself_is_kept_and_holds_up_no_other(rig, scripted):
    refusing = {1}

    def refusal(request):
        ids = {result["id"] for result in request.json.get("results", [])}
        return ids & refusing and Reply("", 413)

    guard(scripted, refusal)
    sdk_executor(rig, scripted.url, "demo")
    first = scripted.start("succeed")

    assert scripted.perform("succeed")[0] == "succeeded"
    refusing.clear()
    assert scripted.wait_result(first)[0] == "succeeded"


def test_a_report_that_an_earlier_process_left_is_split_too(rig, scripted):
    agent = rig.agent(scripted, "demo", wait=False)
    scripted.report_outage = Reply("", 503)
    run = scripted.start(NUMBERS)
    saved = agent.folder / "data/reports"
    wait_until(lambda: any("results" in f.read_text() for f in saved.glob("*.json")), "a copy")
    agent.kill()
    guard(scripted, limit(16 * KIB))
    scripted.report_outage = None

    agent.start()

    assert (scripted.wait_result(run), scripted.output(run)) == (("succeeded", "完"), PRINTED)


def test_acknowledgements_that_do_not_fit_one_poll_go_in_several(rig, scripted):
    guard(scripted, limit(2 * KIB))
    sdk_executor(rig, scripted.url, "demo", capacity=300, threads=2)
    runs = [scripted.offer("succeed") for _ in range(400)]

    scripted.send(runs=runs)

    def answered():
        polls = list(scripted.polls)
        return {ack["id"] for p in polls for ack in p.get("accepted", []) + p.get("refused", [])}

    wait_until(lambda: len(answered()) == 400, "an answer to every offer")


@pytest.mark.parametrize("flood", ["yes", "yes | head -c 20M"], ids=["going", "ended"])
def test_a_result_does_not_wait_behind_another_runs_output(rig, scripted, tmp_path, flood):
    """Counted in reports: the node takes none until the flood and the result are both waiting."""
    opened = threading.Event()
    guard(scripted, lambda request: "report" in request.path and not opened.wait() and None)
    agent = rig.agent(scripted, "demo", "--grace", "1ms", wait=False)
    flooded = tmp_path / "flooded"
    source = f"yes | head -c 8M; touch {flooded}; {flood}"
    scripted.start(shell(source) | {"output_limit": 1 << 30})
    try:
        wait_until(flooded.exists, "the flood")
        saved = agent.folder / "data/reports"
        if flood != "yes":
            wait_until(lambda: len(list(saved.glob("*.json"))) > 50, "the flood's result")
        run = scripted.start(shell("echo quiet-one"))

        def is_saved():
            return any(b"quiet-one" in file.read_bytes() for file in saved.glob("*.json"))

        wait_until(is_saved, "the result to wait")
    finally:
        opened.set()

    assert scripted.wait_result(run) == ("succeeded", "quiet-one")
    assert scripted.output(run) == "quiet-one\n"
    ahead = [report.get("results", [{}])[-1].get("id") for report in scripted.reports].index(run)
    assert ahead <= 3
    agent.kill()


def test_ended_runs_with_much_output_take_turns(rig, scripted):
    opened = threading.Event()
    guard(scripted, lambda request: "report" in request.path and not opened.wait() and None)
    agent = rig.agent(scripted, "demo", wait=False)
    saved = agent.folder / "data/reports"

    def start_and_see_saved(source, count):
        run = scripted.start(shell(source) | {"output_limit": 1 << 30})
        wait_until(
            lambda: sum(b'"succeeded"' in f.read_bytes() for f in saved.glob("*.json")) == count,
            "the result to wait",
        )
        return run

    try:
        flood = start_and_see_saved("yes 0123456789 | head -c 8M", 1)
        run = start_and_see_saved("seq 50000", 2)
    finally:
        opened.set()

    assert scripted.wait_result(run) == ("succeeded", "50000")
    assert scripted.wait_result(flood)[0] == "succeeded"
    assert len(scripted.output(flood)) == 8 * KIB * KIB
    ahead = [report.get("results", [{}])[-1].get("id") for report in scripted.reports].index(run)
    assert ahead <= 3


def test_it_warns_once_for_each_server_that_is_down(rig):
    dropping = rig.server(lambda request: DROP)
    refusing = rig.server(lambda request: Reply({"detail": "the store is away"}, 503))
    urls = [f"http://127.0.0.1:{free_port()}", dropping.url, refusing.url]
    agent = rig.agent(refusing, "demo", "--server", ",".join(urls[:2]), wait=False)

    wait_until(lambda: len(refusing.requests) >= 3, "three rounds")

    warnings = [event["message"] for event in agent.events if event["level"] == "warning"]
    assert sorted(warning.split(": ")[0] for warning in warnings) == sorted(urls)
