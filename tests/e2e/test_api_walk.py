"""Every route, with every role, on the caller's own app and on another's.

ROUTES is written apart from the node's table, so a route that is added there fails here until
somebody has said who may use it. Each reply is checked against the OpenAPI document.
"""

import functools
import json
import re
from urllib.parse import urlencode

import jsonschema
import pytest

from support import unique
from support.access import PASSWORD, Session, new_token, new_user

ROLES = ["viewer", "operator", "editor", "admin"]
JOB = "/apps/{app}/jobs/{name}"
HANDLER = {"handler": "succeed"}
PAST = {"from": "2024-01-01", "to": "2024-01-02", "dry_run": True}

PUBLIC, ANYBODY = "public", "anybody"
# Who may: a role on the app, or on all apps ("*"). Then the body, where "APP" is the app's name.
ROUTES = {
    "GET /jobs": ("viewer", None),
    "POST /jobs/pause": ("operator", {"jobs": ["APP/job"]}),
    "POST /jobs/resume": ("operator", {"app": "APP"}),
    "POST /jobs/trigger": ("operator", {"jobs": ["APP/job"]}),
    f"GET {JOB}": ("viewer", None),
    f"PUT {JOB}": ("editor", HANDLER),
    f"DELETE {JOB}": ("editor", None),
    f"GET {JOB}/yaml": ("viewer", None),
    f"GET {JOB}/versions": ("viewer", None),
    f"GET {JOB}/diff": ("viewer", None),
    f"POST {JOB}/rollback": ("editor", {"version": 1}),
    f"POST {JOB}/pause": ("operator", {"reason": "walk"}),
    f"POST {JOB}/resume": ("operator", {}),
    f"POST {JOB}/trigger": ("operator", {"params": "x"}),
    f"POST {JOB}/cancel": ("operator", {"key": "walk"}),
    f"GET {JOB}/delayed": ("viewer", None),
    f"POST {JOB}/backfill": ("operator", PAST),
    f"GET {JOB}/backfill": ("viewer", None),
    f"POST {JOB}/backfill/cancel": ("operator", {}),
    f"POST {JOB}/kill": ("operator", {}),
    "POST /schedule/preview": (ANYBODY, {"cron": "0 2 * * *"}),
    "GET /runs": ("viewer", None),
    "GET /runs/{id}": ("viewer", None),
    "GET /runs/{id}/log": ("viewer", None),
    "POST /runs/{id}/kill": ("operator", {}),
    "POST /runs/{id}/retry": ("operator", {}),
    "GET /runs/{id}/retry": ("viewer", None),
    "POST /runs/{id}/skip": ("operator", {"step": "bad"}),
    "GET /firings/{id}": ("viewer", None),
    "GET /status": ("viewer", None),
    "GET /alerts": ("viewer", None),
    "POST /alerts/acknowledge": ("operator", {"app": "APP"}),
    "POST /alerts/unacknowledge": ("operator", {"jobs": ["APP/job"]}),
    "POST /alerts/silence": ("operator", {"jobs": ["APP/job"], "for": "1h"}),
    "POST /alerts/unsilence": ("operator", {"app": "APP"}),
    "GET /silences": ("viewer", None),
    "POST /runs/retry": ("operator", {"app": "APP", "since": "now-1h", "dry_run": True}),
    "GET /apps": ("viewer", None),
    "GET /apps/{app}": ("viewer", None),
    "PUT /apps/{app}": ("admin", {"title": "UNIQUE"}),
    "DELETE /apps/{app}": ("*admin", None),
    "GET /apps/{app}/token": ("admin", None),
    "POST /apps/{app}/rotate-token": ("admin", {}),
    "GET /secrets": ("viewer", None),
    "GET /apps/{app}/secrets/{name}": ("viewer", None),
    "PUT /apps/{app}/secrets/{name}": ("editor", {"value": "UNIQUE"}),
    "DELETE /apps/{app}/secrets/{name}": ("editor", None),
    "GET /executors": ("viewer", None),
    "POST /apps/{app}/executors/drain": ("operator", {"name": "spare"}),
    "POST /apps/{app}/executors/resume": ("operator", {"name": "spare"}),
    "POST /apply": ("editor", {"file": {"jobs": [{"app": "APP", "name": "UNIQUE", **HANDLER}]}}),
    "GET /export": ("viewer", None),
    "POST /job-file/parse": ("editor", {"text": "jobs: []"}),
    "GET /job-file.schema.json": (PUBLIC, None),
    "GET /channels": (ANYBODY, None),
    "GET /channels/{name}": (ANYBODY, None),
    "PUT /channels/{name}": ("*admin", {"type": "email", "to": ["ops@example.com"]}),
    "DELETE /channels/{name}": ("*admin", None),
    "POST /channels/{name}/test": ("*admin", {}),
    "GET /calendars": (ANYBODY, None),
    "GET /calendars/{name}": (ANYBODY, None),
    "PUT /calendars/{name}": ("*admin", {"weekdays": ["mon"], "exclude": ["2024-01-01"]}),
    "DELETE /calendars/{name}": ("*admin", None),
    "POST /session": (PUBLIC, {"name": "walker", "password": PASSWORD}),
    "GET /session": (ANYBODY, None),
    "DELETE /session": (ANYBODY, None),
    "POST /session/password": (ANYBODY, {"old_password": PASSWORD, "password": PASSWORD}),
    "GET /sign-in-methods": (PUBLIC, None),
    "POST /login": (PUBLIC, {"name": "walker", "password": PASSWORD}),
    "GET /session/tokens": (ANYBODY, None),
    "DELETE /session/tokens/{name}": (ANYBODY, None),
    "GET /groups": ("*admin", None),
    "PUT /groups/{name}": ("*admin", {"roles": {"*": "viewer"}}),
    "DELETE /groups/{name}": ("*admin", None),
    "GET /users": ("*admin", None),
    "GET /users/{name}": ("*admin", None),
    "PUT /users/{name}": ("*admin", {"roles": {}}),
    "DELETE /users/{name}": ("*admin", None),
    "GET /tokens": ("*admin", None),
    "POST /tokens": ("*admin", {"name": "UNIQUE", "roles": {}}),
    "DELETE /tokens/{name}": ("*admin", None),
    "GET /audit": ("admin", None),
    "GET /info": (ANYBODY, None),
    "GET /overview": ("viewer", None),
    "GET /counts": ("viewer", None),
    "GET /cluster": ("*viewer", None),
    "GET /backup": ("*admin", None),
    "GET /openapi.json": (PUBLIC, None),
}
NEEDS_COOKIE = {"DELETE /session", "POST /session/password"}
NEEDS_USER = {"GET /session/tokens", "DELETE /session/tokens/{name}"}  # See test_login.py.


class World:
    """Two apps, each with a job, a failed workflow and executors, and a token for each role."""

    def __init__(self, rig, node):
        self.node = node
        self.document = node.get("/openapi.json")
        self.hook = rig.server().url
        self.failed_run = {}
        for app in ("mine", "theirs"):
            node.add_app(app)
            rig.linked(node, app)
            rig.linked(node, app, name="spare")
            node.add_job(app, "job", cron="0 0 1 1 *")
            node.add_job(app, "holder", handler="hold", overlap="allow")
            node.wait_executors(app, 2)
            node.add_job(app, "sharded", handler="fail", shards={"count": 2}, timeout="1m")
            flow = {"steps": [{"job": "sharded"}, {"job": "job", "needs": ["sharded"]}]}
            node.api("PUT", f"/apps/{app}/jobs/failer", flow)
            node.trigger(f"{app}/failer")
            self.failed_run[app] = node.wait_run(f"{app}/failer", "failed")["id"]
        node.api("PUT", "/users/walker", {"roles": {}, "password": PASSWORD})
        self.tokens = {
            (scope, role): new_token(node, {scope: role})
            for scope in ("mine", "*")
            for role in ROLES
        }

    def operation(self, route):
        method, path = route.split()
        return self.document["paths"][path][method.lower()]

    def check_reply(self, route, response):
        responses = self.operation(route)["responses"]
        described = responses["default" if response.status >= 400 else str(response.status)]
        if response.status == 204:
            return
        media_type = response.headers["Content-Type"]
        schema = described["content"][media_type]["schema"]
        if media_type.endswith("json"):
            whole = schema | {"components": self.document["components"]}
            jsonschema.Draft202012Validator(whole).validate(response.json)

    def target(self, route, app):
        """Makes what the route acts on, where acting uses it up. Returns the path's values."""
        name = unique("thing")
        put = functools.partial(self.node.api, "PUT")
        if route == "DELETE /apps/{app}":
            return {"app": self.node.add_app()}
        if route == "POST /apps/{app}/rotate-token":
            return {"app": self.node.add_app(app)}  # Its executors' token is then the old one.
        if route in (f"PUT {JOB}", f"DELETE {JOB}"):
            self.node.add_job(app, name)
        elif "/secrets/" in route:
            put(f"/apps/{app}/secrets/{name}", {"value": unique("value")})
        elif "/channels/" in route:
            put(f"/channels/{name}", {"type": "webhook", "url": self.hook})
        elif "/calendars/" in route:
            put(f"/calendars/{name}", {"weekdays": ["sun"]})
        elif "/groups/" in route:
            put(f"/groups/{name}", {"roles": {"*": "editor"}})
        elif "/users/" in route:
            name = new_user(self.node, {})
        elif "/tokens/" in route:
            self.node.api("POST", "/tokens", {"name": name, "roles": {}})
        elif route in (f"POST {JOB}/cancel", f"GET {JOB}/delayed"):
            self.node.trigger(self.node.add_job(app, name), at="+1h", key="walk")
        elif route == "POST /runs/{id}/kill":
            return {"id": self.node.trigger(f"{app}/holder")["firing"]}
        elif route == "POST /runs/{id}/skip":
            steps = [{"name": "bad", "job": unique("bad"), "handler": "fail"}]
            put(JOB.format(app=app, name=name), {"steps": steps})
            self.node.trigger(f"{app}/{name}")
            return {"id": self.node.wait_run(f"{app}/{name}", "failed")["id"]}
        elif route == "POST /runs/{id}/retry":
            job = self.node.add_job(app, handler="fail")
            self.node.trigger(job)
            return {"id": self.node.wait_run(job, "failed")["id"]}
        else:
            name = "job"
        return {"app": app, "name": name, "id": self.failed_run[app]}

    def request(self, route, app, values, token):
        method, path = route.split()
        path = path.format(**values)
        if self.has_app_filter(route):
            path += f"?app={app}"
        body = ROUTES[route][1]
        if body is not None:
            body = json.dumps(body).replace("APP", app).replace("UNIQUE", unique("u"))
        response = self.node.request(method, "/api/v1" + path, body, token=token)
        self.check_reply(route, response)
        return response

    def has_app_filter(self, route):
        parameters = self.operation(route)["parameters"]
        return any((each["name"], each["in"]) == ("app", "query") for each in parameters)


@pytest.fixture(scope="module")
def node(module_rig):
    return module_rig.node("--allow-net", "127.0.0.1/32")


@pytest.fixture(scope="module")
def world(module_rig, node):
    return World(module_rig, node)


def may(rule, scope, role, app):
    if rule in (PUBLIC, ANYBODY):
        return True
    reaches = scope == "*" or (scope == app and not rule.startswith("*"))
    return reaches and ROLES.index(role) >= ROLES.index(rule.lstrip("*"))


def test_every_route_has_a_rule_here(world):
    served = {
        f"{method.upper()} {path}"
        for path, operations in world.document["paths"].items()
        for method in operations
    }
    assert served == set(ROUTES)


def test_every_schema_is_a_json_schema_and_every_reference_leads_to_one(world):
    schemas = world.document["components"]["schemas"]
    for schema in schemas.values():
        jsonschema.Draft202012Validator.check_schema(schema)
    named = re.findall(r'"\$ref": "#/components/schemas/(\w+)"', json.dumps(world.document))
    assert set(named) == set(schemas)


@pytest.mark.parametrize("route", sorted(ROUTES.keys() - NEEDS_COOKIE - NEEDS_USER))
def test_a_route_admits_just_the_roles_of_its_rule(world, route):
    rule = ROUTES[route][0]
    values = {app: world.target(route, app) for app in ("mine", "theirs")}
    for stranger in (None, "wrong", "token-of-mine-0123456789abcdef"):
        status = world.request(route, "mine", values["mine"], stranger).status
        assert status == (200 if rule == PUBLIC else 401)

    about_an_app = "{app}" in route or "{id}" in route or world.has_app_filter(route)
    about_an_app |= "APP" in json.dumps(ROUTES[route][1])
    for (scope, role), token in world.tokens.items():
        for app in ("mine", "theirs") if about_an_app else ("mine",):
            response = world.request(route, app, values[app], token)
            who = f"{role} of {scope}, on {app}: {response}"
            if may(rule, scope, role, app):
                assert response.status in (200, 201, 204), who
                values[app] = world.target(route, app)
            else:
                hidden = "{id}" in route and not may("viewer", scope, role, app)
                assert response.status in ((403, 404) if hidden else (403,)), who


@pytest.mark.parametrize("route", sorted(NEEDS_COOKIE))
def test_a_route_for_users_needs_a_session(world, route):
    method, path = route.split()
    assert world.request(route, "mine", {}, None).status == 401
    assert world.request(route, "mine", {}, world.tokens["*", "admin"]).status == 409
    assert Session(world.node, "walker").request(method, path, ROUTES[route][1]).status == 204


@pytest.mark.parametrize(
    "path", ["/jobs", "/runs", "/apps", "/executors", "/export", "/audit", "/overview"]
)
def test_a_list_holds_nothing_of_another_app(world, path):
    def read(scope):
        token = world.tokens[scope, "admin"]
        query = "" if path in ("/export", "/overview") else "?limit=1000"
        return world.node.request("GET", f"/api/v1{path}{query}", token=token).text

    assert "theirs" in read("*")
    assert "mine" in read("mine")
    assert "theirs" not in read("mine")


def test_a_shard_map_fits_the_schema_too(world):
    response = world.request(f"GET {JOB}", "mine", {"app": "mine", "name": "sharded"}, ...)
    assert len(response.json["status"]["shards"]) == 2


def test_another_apps_runs_cannot_be_found_by_their_ids(world):
    token = world.tokens["mine", "admin"]
    run_id = world.failed_run["theirs"]
    assert world.node.api("GET", f"/runs?firing={run_id}", token=token) == {"items": []}
    assert world.node.request("GET", "/api/v1/runs?job=theirs/job", token=token).status == 403

    hidden = world.node.request("GET", f"/api/v1/runs/{run_id}", token=token)
    absent = world.node.request("GET", "/api/v1/runs/77", token=token)
    assert hidden.text.replace(str(run_id), "77") == absent.text


def test_metrics_need_a_viewer_of_all_apps(world):
    def status(token):
        return world.node.request("GET", "/metrics", token=token).status

    assert status(None) == 401
    assert status(world.tokens["mine", "admin"]) == 403
    assert status(world.tokens["*", "viewer"]) == 200


ODD_VALUES = [
    *(None, -1, 2**63 - 1, [], [None], [""], {"": ""}),
    *("", "/", "%s%n", "钟" * 340, "9999-12-31", "1970-01-01", "now-36500d"),
]


def members_of(world, route):
    """The names of its query's parameters, and of its body's members."""
    operation = world.operation(route)
    query = [each["name"] for each in operation["parameters"] if each["in"] == "query"]
    if "requestBody" not in operation:
        return query, []
    name = operation["requestBody"]["content"]["application/json"]["schema"]["$ref"].split("/")[-1]
    return query, list(world.document["components"]["schemas"][name]["properties"])


def try_odd_values(world, route):
    method, path = route.split()
    query, body = members_of(world, route)
    path = "/api/v1" + path.format(app="mine", name="job", id=world.failed_run["mine"])
    usual = json.loads(json.dumps(ROUTES[route][1]).replace("APP", "mine"))
    for value in ODD_VALUES:
        asked = [(f"{path}?{urlencode({name: value})}", usual) for name in query]
        asked += [(path, usual | {name: value}) for name in body]
        for target, sent in asked:
            response = world.node.request(method, target, sent)
            assert response.status < 500, (target, sent, response)


def test_no_value_of_any_member_makes_a_route_fail(world):
    for route in ROUTES:
        # Passwords are slow, rotation shuts executors out, and definitions have the model's tests.
        if not re.search("session|login|rotate|^PUT", route):
            try_odd_values(world, route)
