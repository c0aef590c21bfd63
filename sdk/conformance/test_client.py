"""The client that triggers jobs, with a token of the role `trigger`."""

import subprocess

import pytest

from support import DROP, HANG, Reply, free_port, now_ms, parse_ms, unique
from support.basics import PATIENCE
from support.process import environment

HOUR_MS = 3_600_000
AWAY = Reply({"detail": "the store is away"}, 503)
FAULTS = {"503": AWAY, "drop": DROP, "timeout": HANG, "not-json": Reply("<html>", 200, "text/html")}
each_fault = pytest.mark.parametrize("fault", FAULTS.values(), ids=FAULTS)


class Caller:
    """A job, a token for it alone, and the program as a client."""

    def __init__(self, stage):
        self.stage, self.node = stage, stage.node
        self.job = self.node.add_job(stage.app, handler="describe", inputs={"day": ""})
        made = self.node.api("POST", "/tokens", {"name": unique("shop"), "jobs": [self.job]})
        self.token = made["token"]

    def call(self, *servers, token=None, **settings):
        """Returns the words that it printed."""
        folder = self.stage.rig.new_folder("client")
        variables = {
            "BELFRY_SERVER": ",".join(server for server in servers or [self.node.url]),
            "BELFRY_TOKEN": token or self.token,
            "LC_ALL": "C.UTF-8",
        }
        printed = subprocess.check_output(
            [*self.stage.command, *(f"{key}={value}" for key, value in settings.items())],
            env=environment(folder, variables),
            cwd=folder,
            text=True,
            timeout=PATIENCE,
        )
        assert variables["BELFRY_TOKEN"] not in printed
        return printed.split()

    def trigger(self, *servers, **settings):
        return self.call(*servers, trigger=self.job, **settings)

    def cancel(self, *servers, **settings):
        return self.call(*servers, cancel=self.job, **settings)

    def waiting(self):
        return self.node.runs(self.job, state="pending")

    def front(self, *faults):
        """A proxy that passes each call on, and spoils the node's first replies."""

        def answer(request):
            token = {"Authorization": request.headers["Authorization"]}
            response = self.node.request(request.method, request.path, request.body or None, token)
            fault = next(left, None)
            return fault or Reply(response.body, response.status)

        left = iter(faults)
        return self.stage.rig.server(answer)


@pytest.fixture
def caller(stage):
    return Caller(stage)


def timeout_for(fault):
    return {"timeout": 3000} if fault is HANG else {}


def test_a_client_triggers_with_inputs_and_waits_for_the_firing(stage, caller):
    stage.start()

    word, firing, state = caller.trigger(params="a&b", input='行 "{{due}}"', wait=1)

    assert (word, state) == ("new", "succeeded")
    assert {"params=a&b", 'input=行 "{{due}}"'} <= set(stage.node.run_log(firing).splitlines())


def test_a_client_delays_a_firing_finds_it_by_its_key_and_cancels_it(stage, caller):
    before = now_ms()
    word, firing = caller.trigger(key="order-17", delay=HOUR_MS)
    due = parse_ms(stage.node.run(firing)["due"])
    assert word == "new" and before - 1000 <= due - HOUR_MS <= now_ms() + 1000

    assert caller.trigger(key="order-17") == ["existing", firing]
    assert caller.trigger(key="order-17", input="other")[:2] == ["error", "409"]
    assert caller.cancel(key="order-17") == ["cancelled"]
    assert stage.node.run(firing)["state"] == "killed"
    assert caller.cancel(key="order-17")[:2] == ["error", "404"]

    word, firing = caller.trigger(key="order-17", at="2099-01-31T10:00:00+08:00")
    assert word == "new"
    assert parse_ms(stage.node.run(firing)["due"]) == parse_ms("2099-01-31T02:00:00Z")


def test_a_client_cannot_cancel_a_firing_that_has_started(stage, caller):
    stage.start()
    caller.trigger(key="order-17", wait=1)

    assert caller.cancel(key="order-17")[:2] == ["error", "409"]


@each_fault
def test_a_client_repeats_a_keyed_trigger_and_gets_the_same_firing(caller, fault):
    front = caller.front(fault)

    words = caller.trigger(front.url, key="order-17", delay=HOUR_MS, **timeout_for(fault))

    [run] = caller.waiting()
    assert words == ["existing", str(run["id"])]


def test_a_client_repeats_at_the_next_node_and_stays_there(stage, caller):
    stage.start()
    absent, away, good = f"http://127.0.0.1:{free_port()}", caller.front(AWAY), caller.front()

    word, _, state = caller.trigger(absent, away.url, good.url, key="order-17", wait=1)

    assert (word, state) == ("existing", "succeeded")
    assert len(away.requests) == len(stage.node.runs(caller.job)) == 1


@each_fault
def test_a_client_never_repeats_a_trigger_with_no_key(caller, fault):
    absent, front = f"http://127.0.0.1:{free_port()}", caller.front(fault)

    words = caller.trigger(absent, front.url, caller.node.url, delay=HOUR_MS, **timeout_for(fault))

    assert words[0] == "doubt" and len(caller.waiting()) == 1


def test_a_client_repeats_a_cancel_whose_reply_was_lost(caller):
    caller.trigger(key="order-17", delay=HOUR_MS)

    assert caller.cancel(caller.front(DROP).url, key="order-17") == ["cancelled"]
    assert not caller.waiting()


def test_a_client_gives_up_in_the_end_and_says_whether_it_is_in_doubt(rig, caller):
    absent, away = f"http://127.0.0.1:{free_port()}", rig.server(lambda request: AWAY)
    refusing = caller.front(AWAY, Reply({"detail": "no"}, 403))

    unsent = caller.trigger(absent, key="a", repeat=300)
    assert unsent[:2] == ["error", "0"] and absent.removeprefix("http://") in " ".join(unsent)
    assert caller.trigger(away.url, key="a", repeat=1000)[:2] == ["doubt", "503"]
    assert 2 <= len(away.requests) <= 7
    assert caller.trigger(refusing.url, key="a")[:2] == ["doubt", "403"]


def test_a_client_does_not_repeat_what_is_refused(stage, caller):
    front, other = caller.front(), stage.node.add_job(stage.app)

    unknown = caller.trigger(front.url, key="a", token="not-a-token-of-this-node")
    forbidden = caller.call(front.url, trigger=other, key="a")

    assert unknown[:2] == ["error", "401"] and "BELFRY_TOKEN" in " ".join(unknown)
    assert forbidden[0] == "error" and len(front.requests) == 2
