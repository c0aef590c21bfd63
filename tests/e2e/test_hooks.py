"""Webhooks that trigger jobs. Each sender here signs as its own documents say."""

import base64
import hashlib
import hmac
import json
import time

import pytest

from support import wait_until
from support.node import job_path

KEY = b"thirty-two bytes that are random"
SECRET = "whsec_" + base64.b64encode(KEY).decode()


def github(body, delivery, event, secret=SECRET):
    signature = "sha256=" + hmac.new(secret.encode(), body, "sha256").hexdigest()
    return {
        "X-Hub-Signature-256": signature,
        "X-GitHub-Delivery": delivery,
        "X-GitHub-Event": event,
    }


def gitlab(body, delivery, event, secret=SECRET):
    return {"X-Gitlab-Token": secret, "Idempotency-Key": delivery, "X-Gitlab-Event": event}


def standard(body, delivery, event, secret=SECRET, age=0):
    timestamp = str(int(time.time()) - age)
    key = base64.b64decode(secret.removeprefix("whsec_"))
    digest = hmac.digest(key, f"{delivery}.{timestamp}.".encode() + body, "sha256")
    signatures = "v1,AAAA v1a,AAAA v1," + base64.b64encode(digest).decode()
    return {"webhook-id": delivery, "webhook-timestamp": timestamp, "webhook-signature": signatures}


def bearer(body, delivery, event, secret=SECRET):
    return {"Authorization": f"Bearer {secret}", "Idempotency-Key": delivery}


def deliver(node, job, sender, delivery="d1", event="push", body=None, **options):
    body = json.dumps({"type": event}).encode() if body is None else body
    headers = sender(body, delivery, event, **options)
    return node.request("POST", f"/hooks/{job}", body, headers, token=None)


def hooked(node, app, verify, events=None, **fields):
    hook = {"verify": verify, "secret": SECRET} | ({"events": events} if events else {})
    return node.add_job(app, hook=hook, **fields)


@pytest.mark.parametrize("sender", [github, gitlab, standard, bearer])
def test_a_genuine_delivery_runs_once_and_no_other_runs(node, app, sender):
    job = hooked(node, app, sender.__name__, ["push", "ping"])
    first, again = (deliver(node, job, sender).json for _ in range(2))
    assert again == first | {"existing": True}

    assert "ignored" in deliver(node, job, sender, "d2", "ping").json
    assert "ignored" in deliver(node, job, sender, "d3", "star").json
    refusals = [
        deliver(node, job, sender, "d4", secret="whsec_b3RoZXI="),
        deliver(node, job, lambda *_: {}),
        deliver(node, node.add_job(app), sender),
        deliver(node, f"{app}/absent", sender),
    ]
    assert {(refusal.status, refusal.text) for refusal in refusals} == {(401, refusals[0].text)}
    [run] = node.runs(job)
    assert (run["id"], run["key"], run["by"]) == (first["firing"], "d1", "hook")
    assert run["params"] == '{"type": "push"}'
    trail = json.dumps(node.list("/audit", name=job))
    assert "127.0.0.1" in trail and SECRET not in trail + json.dumps(node.job(job)) + node.log


@pytest.mark.parametrize("sender", [github, standard])
def test_a_signature_covers_the_body(node, app, sender):
    job = hooked(node, app, sender.__name__)
    headers = sender(b"one", "d1", "push")
    assert node.request("POST", f"/hooks/{job}", b"two", headers, token=None).status == 401
    assert node.request("POST", f"/api/v1/hooks/{job}", b"one", headers, token=None).status == 200


def test_a_standard_delivery_must_be_fresh(node, app):
    job = hooked(node, app, "standard")
    statuses = [deliver(node, job, standard, age=age).status for age in (400, -400, 200)]
    assert statuses == [401, 401, 200]


def test_gitlab_may_sign_in_place_of_sending_its_token(node, app):
    def signing(body, delivery, event, **options):
        return standard(body, delivery, event, **options) | {"X-Gitlab-Event": "Push Hook"}

    job = hooked(node, app, "gitlab", ["Push Hook"])
    assert [deliver(node, job, signing).json["existing"] for _ in range(2)] == [False, True]
    assert deliver(node, job, signing, "d2", secret="whsec_b3RoZXI=").status == 401


def test_an_old_gitlab_names_a_delivery_by_its_event_and_body(node, app):
    def old(body, delivery, event):
        return {"X-Gitlab-Token": SECRET, "X-Gitlab-Event-UUID": "u", "X-Gitlab-Event": "Push Hook"}

    job = hooked(node, app, "gitlab", ["push"])
    bodies = [json.dumps({"object_kind": "push", "n": number}).encode() for number in (1, 2, 1)]
    replies = [deliver(node, job, old, body=body).json for body in bodies]
    assert [reply["existing"] for reply in replies] == [False, False, True]


def test_a_script_gets_the_body_as_it_came(rig, node, app):
    rig.agent(node, app)
    source = 'echo "$(sha256sum <"$BELFRY_RUN_BODY" | cut -c1-64) $1"'
    job = hooked(node, app, "github", script={"language": "shell", "source": source})
    short, longest = b"{{due}} {{secret.x}} $(id) \xe4\xb8\xad", b'"\n' * (1 << 19)
    for delivery, body in {"short": short, "longest": longest}.items():
        assert deliver(node, job, github, delivery, body=body).status == 200
    assert [run["message"].strip() for run in node.wait_runs(job, 2)] == [
        f"{hashlib.sha256(short).hexdigest()} {short.decode()}",
        hashlib.sha256(longest).hexdigest(),
    ]
    refused = [longest + b"x", b"\xff", b"a\0b"]
    assert [deliver(node, job, github, body=body).status for body in refused] == [413, 400, 400]


def test_a_delivery_waits_through_a_pause(rig, node, app):
    job = hooked(node, app, "bearer", paused=True)
    firing = deliver(node, job, bearer, delivery=None).json["firing"]
    assert node.run(firing)["waits_for"] == "time"
    node.api("POST", job_path(job) + "/resume", {})
    wait_until(lambda: node.run(firing)["waits_for"] != "time")


@pytest.mark.parametrize("secret", ["whsec_", "whsec_not base64", "{{secret.hook}}"])
def test_a_secret_that_cannot_work_is_refused(node, app, secret):
    fields = {"handler": "h", "hook": {"verify": "standard", "secret": secret}}
    refusal = node.request("PUT", f"/api/v1/apps/{app}/jobs/j", fields)
    assert refusal.status == 400 and "hook.secret: " in refusal.json["detail"]


def test_every_shard_and_attempt_gets_the_body(rig, node, app):
    rig.agent(node, app)
    script = {"language": "shell", "source": 'echo "$(cat "$BELFRY_RUN_BODY") $1"; exit 1'}
    policy = {"shards": {"count": 2}, "retries": 1, "retry_delay": "1ms"}
    job = hooked(node, app, "bearer", script=script, **policy)
    deliver(node, job, bearer, body=b"{{due}}")
    node.api("POST", f"/runs/{node.wait_runs(job, 4, 'failed')[-1]['id']}/retry", {})
    assert all("{{due}} {{due}}" in run["message"] for run in node.wait_runs(job, 5, "failed"))
