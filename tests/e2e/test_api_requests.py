"""What all routes share: errors, paging and concurrent edits."""

import pytest

from support.node import job_path


@pytest.mark.parametrize(
    ("body", "detail"),
    [
        (b"{", "not JSON: line 1"),
        (b'{"params": "a",\n"params": "b"}', "line 2"),
        (b'{"params": "\xff"}', "not JSON"),
        (b'{"params": "\\u0000"}', "\\u0000"),
        (b"[" * 100_000, "not JSON"),
        (b"[]", "must be a JSON object"),
        ({"parms": "a"}, "parms: unknown key; did you mean 'params'?"),
        ({"params": 7}, "params: must be text"),
        ({"params": "x" * 70_000}, "params: is longer than"),
        ({"due": "yesterdayish"}, "due: "),
    ],
    ids=range(10),
)
def test_a_malformed_body_is_named_and_does_nothing(node, app, body, detail):
    job = node.add_job(app)
    response = node.request("POST", f"/api/v1{job_path(job)}/trigger", body)

    assert (response.status, response.json["status"]) == (400, 400)
    assert response.headers["Content-Type"] == "application/problem+json"
    assert detail in response.json["detail"]
    assert node.runs(job) == []


@pytest.mark.parametrize("body", [None, b'\xef\xbb\xbf{\r\n"params": "a"}\r\n', {"due": None}])
def test_an_empty_body_a_byte_order_mark_and_nulls_are_fine(node, app, body):
    assert node.api("POST", job_path(node.add_job(app)) + "/trigger", body)["firing"]


@pytest.mark.parametrize(
    ("request_line", "status", "detail"),
    [
        ("GET /runs?limit=0", 400, "limit: must be from 1 to 1000"),
        ("GET /runs?limit=many", 400, "limit: must be a whole number"),
        ("GET /runs?stat=failed", 400, "did you mean 'state'?"),
        ("GET /runs?state=broken", 400, "state: "),
        ("GET /runs?cursor=x", 400, "cursor: "),
        ("GET /runs?job=bare", 400, "APP/NAME"),
        ("GET /runs?job=no/such", 404, "no/such"),
        ("GET /jobs?app=nowhere", 404, "nowhere"),
        ("GET /jobs?kind=task", 400, "is not one of job, workflow"),
        ("GET /runs/99999999999999999999", 404, "is not the id of a run"),
        ("GET /apps/%ff", 404, "not percent-encoded UTF-8"),
        ("GET /apps/a%00b", 404, "not percent-encoded UTF-8"),
        ("GET /apps/a%2Fb/jobs/c", 404, "is not the name of an app"),
        ("GET /nothing", 404, "no such route"),
        ("PUT /apps/nowhere/jobs/a", 404, "nowhere"),
        ("PUT /apps/*", 400, "name: "),
        ("PATCH /apps/a", 405, "method"),
    ],
)
def test_a_wrong_path_or_query_is_named(node, request_line, status, detail):
    method, path = request_line.split()
    response = node.request(method, "/api/v1" + path)
    assert (response.status, detail in response.json["detail"]) == (status, True), response


def test_a_body_past_its_routes_limit_is_refused(node):
    assert node.request("POST", "/api/v1/session", b" " * (5 << 20), token=None).status == 413


@pytest.mark.parametrize(
    ("path", "limit"), [("/session", 100), ("/jobs/pause", 500_000), ("/apply", 5_000_000)]
)
def test_a_body_of_too_many_values_is_refused_unparsed(node, path, limit):
    response = node.request("POST", f"/api/v1{path}", b"[" + b"0," * (limit + 1))
    assert (response.status, f"{limit} values" in response.json["detail"]) == (400, True), response


def test_a_body_may_not_contradict_its_path(node, app):
    response = node.request("PUT", f"/api/v1/apps/{app}/jobs/a", {"name": "b", "handler": "h"})
    assert [problem["path"] for problem in response.json["errors"]] == ["name"]


def test_a_concurrent_edit_is_caught(node, app):
    path = f"/api/v1/apps/{app}/jobs/job"
    only_new = {"If-None-Match": "*"}
    created = node.request("PUT", path, {"handler": "one"}, only_new)
    as_read = {"If-Match": created.headers["ETag"]}
    assert created.status == 201

    assert node.request("PUT", path, created.json | {"handler": "two"}, as_read).status == 200
    assert node.request("PUT", path, created.json | {"handler": "three"}, as_read).status == 412
    assert node.request("PUT", path, {"handler": "four"}, only_new).status == 412
    assert node.request("DELETE", path, None, as_read).status == 412
    assert node.request("GET", path).json["handler"] == "two"


@pytest.mark.parametrize(
    ("path", "fields"),
    [
        ("/apps/APP", {"title": "T"}),
        ("/apps/APP/jobs/j", {"every": "1h", "handler": "h", "shards": {"count": 2}}),
        ("/apps/APP/jobs/s", {"script": {"language": "shell", "source": "true"}}),
        ("/channels/APP", {"type": "feishu", "url": "https://example.com/", "secret": "s"}),
        ("/calendars/APP", {"exclude": ["2030-01-01"]}),
    ],
)
def test_what_was_read_can_be_put_back_with_no_change(node, app, path, fields):
    path = path.replace("APP", app)
    node.api("PUT", path, fields)
    read = node.get(path)
    assert node.api("PUT", path, read)["version"] == read["version"]


def test_pages_join_up_into_the_whole_list(rig, node, app):
    for name in ("a", "a-b", "a.b", "B"):
        node.add_app(f"{app}-{name}")
        node.trigger(node.add_job(f"{app}-{name}", name))
        node.add_job(app, name)
        node.add_job(app, "edited", params=name)
        rig.linked(node, app, name=name)
    node.wait_executors(app, 4)

    def keys(items):
        return [[item.get(key) for key in ("id", "app", "name", "version")] for item in items]

    versions = f"/apps/{app}/jobs/edited/versions"
    for path in ("/apps", "/jobs", "/runs", "/executors", "/audit", versions):
        pages = [node.get(path, limit=3)]
        while "next" in pages[-1]:
            pages.append(node.get(path, limit=3, cursor=pages[-1]["next"]))
        assert len(pages) > 1
        assert keys(item for page in pages for item in page["items"]) == keys(node.list(path))
