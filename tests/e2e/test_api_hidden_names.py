"""No error, warning or dry run names an app or a job that its caller may not see."""

import pytest

from support.access import new_token


@pytest.fixture(scope="module")
def token(module_rig, node):
    """An admin of `mine`, who may trigger `next-door` and cannot see `theirs`."""
    for app in ("mine", "next-door", "theirs"):
        node.add_app(app, **({"id": 70} if app == "theirs" else {}))
    node.add_job("mine", "first")
    node.add_job("theirs", "payroll", id=77, then=["mine/first"])
    node.add_job("next-door", "relay", then=["theirs/payroll"])
    module_rig.linked(node, "theirs")
    removed = node.add_job("theirs", "payroll-2026", id=78)
    node.trigger(removed)
    node.wait_run(removed)
    node.cli("job", "remove", removed)
    node.apply({"jobs": [{"app": "theirs", "name": "payroll-ci", "handler": "h"}]}, "--set", "ci")
    return new_token(node, {"mine": "admin", "next-door": "operator"})


def job(**fields):
    return {"app": "mine", "name": "new", "handler": "h"} | fields


REQUESTS = {
    "an id in use": ("PUT", "/apps/mine/jobs/new?dry_run=true", job(id=77)),
    "a removed job's id": ("PUT", "/apps/mine/jobs/new?dry_run=true", job(id=78)),
    "an id in a file": ("POST", "/apply", {"file": {"jobs": [job(id=77)]}, "dry_run": True}),
    "a cycle": ("PUT", "/apps/mine/jobs/first", job(name="first", then=["next-door/relay"])),
    "a set": ("POST", "/apply", {"file": {"jobs": []}, "set": "ci", "prune": True}),
    "a removal": ("DELETE", "/apps/mine/jobs/first", None),
    "a rename": ("PUT", "/apps/mine/jobs/new", job(renamed_from="first")),
}


@pytest.mark.parametrize("case", REQUESTS)
def test_a_refusal_names_nothing_of_another_app(node, token, case):
    method, path, body = REQUESTS[case]
    response = node.request(method, "/api/v1" + path, body, token=token)
    assert response.status in (400, 403, 409), response
    assert "theirs" not in response.text
    assert "payroll" not in response.text


def test_who_may_see_the_job_is_told_its_name(node, token):
    method, path, body = REQUESTS["an id in use"]
    assert "belongs to 'theirs/payroll'" in node.request(method, "/api/v1" + path, body).text


@pytest.mark.parametrize("path", ["/jobinfo/trigger?id=77", "/jobinfo/pageList?jobGroup=70"])
def test_xxl_jobs_routes_do_not_turn_an_id_into_a_name(node, token, path):
    response = node.request("POST", path, token=token)
    assert "needs the role viewer" in response.text
    assert "theirs" not in response.text
