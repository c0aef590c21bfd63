"""Tokens with the role `trigger`."""

import pytest

from support import unique

OPEN = {
    "POST /apps/{app}/jobs/{name}/trigger",
    "POST /apps/{app}/jobs/{name}/cancel",
    "GET /apps/{app}/jobs/{name}/delayed",
    "GET /runs/{id}",
    "GET /firings/{id}",
}


def add_token(node, *jobs):
    return node.api("POST", "/tokens", {"name": unique("token"), "jobs": jobs})


def trigger(node, job, token):
    path = "/api/v1/apps/{}/jobs/{}/trigger".format(*job.split("/"))
    return node.request("POST", path, {}, token=token["token"])


def listed(node, token):
    return next(each for each in node.get("/tokens")["items"] if each["name"] == token["name"])


def test_it_triggers_and_reads_its_own_jobs_only(node, app):
    own, other = node.add_job(app), node.add_job(app)
    token = add_token(node, own)
    firing = trigger(node, own, token).json["firing"]
    foreign = node.trigger(other)["firing"]

    assert (token["jobs"], token["roles"]) == ([own], {})
    run = node.api("GET", f"/firings/{firing}", token=token["token"])["runs"][0]
    assert run["by"] == f"token:{token['name']}"
    assert node.request("GET", f"/api/v1/firings/{foreign}", token=token["token"]).status == 404
    refused, absent = trigger(node, other, token), trigger(node, f"{app}/absent", token)
    assert (refused.status, refused.text) == (403, absent.text)


def test_every_other_route_refuses_it(node, app):
    job = node.add_job(app, "job")
    token = add_token(node, job)["token"]
    firing = node.trigger(job)["firing"]
    for path, operations in node.get("/openapi.json")["paths"].items():
        for method, operation in operations.items():
            route = f"{method.upper()} {path}"
            if route not in OPEN and operation["x-rule"]["scope"] != "public":
                target = "/api/v1" + path.format(app=app, name="job", id=firing)
                assert node.request(method.upper(), target, token=token).status == 403, route
    assert node.request("GET", "/metrics", token=token).status == 403


def test_it_follows_a_rename_and_not_a_name(node, app):
    token = add_token(node, node.add_job(app, "first"))
    renamed = node.add_job(app, "second", renamed_from="first")
    successor = node.add_job(app, "first")
    assert [trigger(node, job, token).status for job in (renamed, successor)] == [200, 403]
    assert listed(node, token)["jobs"] == [renamed]

    node.api("DELETE", f"/apps/{app}/jobs/second")
    assert trigger(node, node.add_job(app, "second"), token).status == 403
    assert (listed(node, token)["jobs"], listed(node, token)["removed_jobs"]) == ([], [successor])


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        ({}, 400, "roles: is required"),
        ({"jobs": []}, 400, "1 to 100"),
        ({"jobs": ["no/such"]}, 404, "jobs[0]"),
        ({"jobs": ["no/such"], "roles": {"*": "viewer"}}, 400, "no `roles`"),
    ],
)
def test_a_bad_request_says_why(node, body, status, words):
    response = node.request("POST", "/api/v1/tokens", {"name": "bad", **body})
    assert response.status == status
    assert words in response.json["detail"]
