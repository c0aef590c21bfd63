"""The console in a real browser, against a real node and agent."""

import re
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from support import TOP, Reply, need, request, unique
from support.access import PASSWORD, new_user
from support.browser import PHONE, every_page, script
from support.node import app_token, job_path
from support.process import BINARY

MARKUP = '<img src=x onerror="alert(1)"><b id=marked>bold</b>'
TOOLS = TOP / "console"


@pytest.fixture(scope="module")
def packages():
    need("node=nodejs", "npm")
    installed = TOOLS / "node_modules/.package-lock.json"
    wanted = TOOLS / "package-lock.json"
    if not installed.exists() or installed.stat().st_mtime < wanted.stat().st_mtime:
        subprocess.run(["npm", "ci", "--silent"], cwd=TOOLS, check=True)
    return TOOLS / "node_modules"


@pytest.fixture(scope="module")
def app(agent_app):
    return agent_app


def test_the_generated_types_are_current(packages, tmp_path):
    subprocess.run(["node", "tools/types.js", BINARY, tmp_path], cwd=TOOLS, check=True)
    for made in ("openapi.ts", "shapes.ts"):
        current = (TOOLS / "src/api/generated" / made).read_text() == (tmp_path / made).read_text()
        assert current, f"the API has changed: run `npm run types -- {BINARY}` in console/"


def test_signing_in_and_out(window, node):
    console = window()
    page = console.open("runs?state=failed")
    console.field("User").fill("admin")
    console.field("Password").fill("not the password")
    console.button("Sign in").click()
    expect(page.get_by_role("alert")).to_have_text("The name or the password is wrong.")

    console.field("Password").fill(node.password)
    console.button("Sign in").click()
    expect(console.field("State")).to_have_value("failed")
    [cookie] = console.context.cookies()
    assert (cookie["httpOnly"], cookie["sameSite"]) == (True, "Strict")

    console.button("Sign out").click()
    expect(console.button("Sign in")).to_be_visible()
    page.reload()
    expect(console.button("Sign in")).to_be_visible()


def test_the_first_load_is_small_and_leaves_the_editor_for_later(console, node, app):
    def loaded():
        entries = "performance.getEntries().filter(entry => entry.encodedBodySize)"
        return console.page.evaluate(f"{entries}.map(entry => [entry.name, entry.encodedBodySize])")

    console.visit("", "canvas")
    first = loaded()
    assert all(name.startswith(node.url) for name, _ in first)
    assert 20_000 < sum(size for _, size in first) < 250_000
    assert not any("/part-" in name and size > 20_000 for name, size in first)
    console.visit(f"jobs/{node.add_job(app, **script('true'))}/edit", ".cm-line")
    assert any("/part-" in name and size > 20_000 for name, size in loaded())


def test_a_script_job_is_written_watched_killed_and_rolled_back(console, node, app, tmp_path):
    gate = tmp_path / "gate"
    first = f'echo "got $1"; until [ -e {gate} ]; do sleep 0.1; done; echo later; sleep 600'
    page = console.open(f"jobs/new?app={app}")
    console.field("Name").fill("nightly")
    console.button("Script").click()
    console.write_source(first)
    console.save("Create")

    console.button("Trigger").click()
    console.field("Parameters").fill("a, b")
    console.confirm("Trigger")
    expect(console.field("Log")).to_contain_text("got a, b")
    expect(console.state).to_have_text("Running")
    gate.touch()
    expect(console.field("Log")).to_contain_text("later")
    console.button("Kill").click()
    console.confirm("Kill")
    expect(console.state).to_have_text("Killed")
    expect(page.get_by_text("Somebody killed it.")).to_be_visible()

    console.open(f"jobs/{app}/nightly/edit")
    console.write_source("echo second")
    console.save()
    console.link("Versions").click()
    expect(page.locator(".cm-deletedChunk")).to_contain_text("sleep 600")
    expect(page.locator(".cm-changedLine")).to_have_text("echo second")
    console.button("Version 1").click()
    console.button("Roll back").click()
    console.confirm("Roll back")
    job = node.job(f"{app}/nightly")
    assert (job["version"], job["script"]["source"]) == (3, first)
    console.link("YAML").click()
    expect(page.locator("pre")).to_contain_text("sleep 600")


def test_a_workflow_is_drawn_and_retried_from_a_step(console, node, app, tmp_path):
    mended = tmp_path / "mended"
    node.add_job(app, "fetch", **script("true"))
    node.add_job(app, "load", **script(f"test -e {mended}"))
    page = console.open(f"workflows/new?app={app}")
    console.field("Name").fill("import")
    console.field("Job").fill("fetch")
    console.button("Add a step").click()
    console.field("Job").last.fill("load")
    console.field("Needs").last.select_option("fetch")
    console.save("Create")
    assert node.job(f"{app}/import")["steps"][1]["needs"] == ["fetch"]

    console.button("Trigger").click()
    console.confirm("Trigger")
    expect(console.state).to_have_text("Failed")
    expect(page.locator(".graph li")).to_have_text(["fetchSucceeded", "loadFailed"])
    mended.touch()
    console.button("Retry from load").click()
    console.confirm("Retry")
    expect(page.locator(".graph li")).to_have_text(["fetchSucceeded", "loadSucceeded"])
    assert [len(node.runs(f"{app}/{name}")) for name in ("fetch", "load")] == [1, 2]


def test_the_editor_has_every_field(console, node, app):
    def paths(schema, prefix=""):
        for name, field in schema["properties"].items():
            yield from paths(field, f"{name}.") if "properties" in field else [prefix + name]

    page = console.open(f"jobs/new?app={app}")
    expect(console.field("Name")).to_be_visible()
    console.button("Script").click()
    for fold, switch in [("Webhook", "Let a webhook"), ("sandbox", "Run it in a sandbox")]:
        console.unfold(fold)
        page.get_by_label(switch).check()
    found, fields = set(), page.locator("[data-path]")
    # A resident job has fewer fields than the others, so that kind comes last.
    kinds = page.locator(".segments button").filter(has_not_text="Resident").all()
    for kind in [*kinds, console.button("Resident")]:
        kind.click()
        expect(kind).to_have_attribute("aria-pressed", "true")
        found |= set(fields.evaluate_all("all => all.map(field => field.dataset.path)"))
    described = set(paths(node.get("/openapi.json")["components"]["schemas"]["JobFields"]))
    # Renaming sets the first, an import the second, and a workflow's editor has the third.
    assert described - found == {"renamed_from", "script.changed", "steps"}


@pytest.mark.parametrize(
    "fields",
    [
        {
            "command": ["printf", "%s,\n", ""],
            "env": {"API_KEY": "secret", "MODE": "a=b"},
            "shards": {"count": 2, "params": ["a,b", "c"], "disabled": [1]},
            "alert": [],
            "at": "2099-01-01T00:00:00Z",
        },
        {"http": {"url": "/sweep", "headers": {"X-A": "1"}}, "route": "lru", "tags": ["a b"]},
        {"handler": "h", "properties": {"a": "b"}, "resources": {"cpu": 0.5}, "paused": True},
        {
            "image": "registry.example.com/tools:1",
            "artifact": {"url": "https://example.com/a.zip", "sha256": "0" * 64},
            "sandbox": {"network": False, "write": ["/srv/a,b"]},
            "hook": {"verify": "github", "secret": "a-long-secret", "events": ["push"]},
            "inputs": {"day": "", "region": "west"},
            "metrics": True,
        },
    ],
    ids=["command", "http", "handler", "image"],
)
def test_saving_changes_only_what_was_edited(console, node, app, fields):
    job = node.add_job(app, **fields)
    before = node.job(job)
    console.open(f"jobs/{job}/edit")
    console.field("Retries").fill("2")
    console.field("Name").fill(f"{before['name']}-renamed")
    console.save()
    after = node.job(f"{job}-renamed")
    changed = {key for key in before | after if before.get(key) != after.get(key)}
    assert changed - {"status", "renamed_from"} == {"retries", "name", "version"}


def test_an_overlap_scope_that_was_not_chosen_follows_the_route(console, node, app):
    job = node.add_job(app)
    console.open(f"jobs/{job}/edit")
    console.field("Route").select_option("broadcast")
    console.save()
    assert node.job(job)["overlap_scope"] == "executor"


def test_a_schedule_is_built_explained_and_previewed(console, app):
    page = console.open(f"jobs/new?app={app}")
    console.button("Cron").click()
    console.field("Time zone").fill("Asia/Shanghai")
    page.get_by_text("Build the expression").click()
    console.field("Repeat").select_option("weekly")
    console.field("At").fill("09:30")
    expect(console.field("Cron expression")).to_have_value("0 30 9 ? * MON")
    expect(page.get_by_text("At 09:30, only on Monday")).to_be_visible()
    expect(page.locator(".instants li")).to_have_text([re.compile("09:30:00 Mon")] * 5)

    for cron, day in [("0 0 9 ? * 1", "Sun"), ("0 0 9 * * 1", "Mon"), ("0 9 * * 7", "Sun")]:
        console.field("Cron expression").fill(cron)
        expect(page.get_by_text(f"At 09:00, only on {day}day")).to_be_visible()
        expect(page.locator(".instants li").first).to_contain_text(f"09:00:00 {day}")


def test_an_error_stands_beside_its_field_even_a_folded_one(console, node, app):
    job = node.add_job(app)
    page = console.open(f"jobs/{job}/edit")
    fold = page.get_by_text("Backoff, queue and misfire")
    expect(fold).to_be_visible()
    expect(page.locator("details[open]")).to_have_count(0)
    fold.click()
    console.field("Retry delay").fill("soon")
    fold.click()
    console.button("Save").click()
    expect(console.field("Retry delay")).to_be_focused()
    expect(console.field("Retry delay")).to_have_accessible_description(re.compile("soon"))
    assert node.job(job)["version"] == 1


def test_jobs_are_found_and_acted_on_together(console, node, app):
    stem = unique("bulk")
    jobs = [node.add_job(app, f"{stem}-{n}", **script("true")) for n in range(2)]
    other = node.add_job(app)
    page = console.open("jobs")
    console.field("Search").fill(stem)
    expect(page.locator("tbody tr")).to_have_count(2)
    page.reload()
    expect(page.locator("tbody tr")).to_have_count(2)
    console.field("Select all on this page").check()
    for action, shown in [("Pause", "Paused"), ("Resume", "Active"), ("Trigger", "Active")]:
        console.button(action).click()
        console.confirm(action)
        expect(page.locator("tbody .badge")).to_have_text([shown] * 2)
        assert not node.job(other)["paused"]
    assert [node.wait_run(job)["state"] for job in jobs] == ["succeeded"] * 2


def test_the_overview_shows_trouble_and_keeps_skipped_instants_apart(console, node):
    app = node.add_app()
    failing = node.add_job(app, start_within="1ms")
    node.trigger(failing)
    node.wait_run(failing, "failed")
    node.wait_run(node.add_job(app, every="100ms", paused=True), "skipped")

    page = console.open(f"?app={app}")
    expect(page.locator(".idle-apps li")).to_contain_text([f"{app}No executor"])
    expect(page.get_by_role("row").filter(has_text=failing)).to_contain_text("Failing")
    expect(page.get_by_role("link", name=re.compile(r"\d skipped"))).to_be_visible()
    expect(page.locator("figcaption")).to_have_text("Failed 1")
    expect(page.locator(".figure b")).to_have_text(["2", "1", "1", "0%", "–"])


def test_a_job_is_found_and_triggered_by_keyboard(console, node, app):
    name = unique("keys")
    job = node.add_job(app, name, **script("true"))
    console.visit("jobs", "tbody")
    keyboard = console.page.keyboard

    keyboard.type(f"/{name}")
    expect(console.page.locator("tbody tr")).to_have_count(1)
    console.tab_to(console.page.locator("tbody a").first)
    keyboard.press("Enter")
    expect(console.button("Trigger")).to_be_visible()
    for button in (console.button("Trigger"), console.dialog.get_by_role("button", name="Trigger")):
        console.tab_to(button)
        keyboard.press("Enter")
    assert node.wait_run(job)["state"] == "succeeded"


def test_a_job_is_edited_by_keyboard(console, node, app):
    job = node.add_job(app, **script("echo old"))
    page = console.open(f"jobs/{job}")
    keyboard = page.keyboard

    def use(target, key="Enter"):
        console.tab_to(target)
        keyboard.press(key)

    use(console.link("Edit"))
    use(console.field("Source"), "Control+a")
    keyboard.type("echo $MODE")
    keyboard.press("Escape")
    use(page.get_by_text("Account, environment and resources"))
    use(console.field("Environment").get_by_role("button", name="Add"))
    console.tab_to(console.field("Key"), "Shift+Tab")
    keyboard.type("MODE")
    keyboard.press("Tab")
    keyboard.type("fast")
    use(console.button("Fixed rate"), "Space")
    console.tab_to(console.field("Every"))
    keyboard.type("1h")
    use(console.field("Route"), "ArrowDown")
    route = console.field("Route").input_value()
    console.tab_to(console.field("Retries"))
    keyboard.type("2")
    use(console.button("Save"))
    expect(console.button("Save")).to_have_count(0)
    saved = node.job(job)
    assert (saved["script"]["source"], saved["env"]) == ("echo $MODE", {"MODE": "fast"})
    assert (saved["every"], saved["retries"], saved["route"]) == ("1h", 2, route)
    assert route != "round-robin"


def test_a_backfill_is_counted_before_it_runs(console, node, app):
    job = node.add_job(app, cron="0 0 1 1 *", **script("true"))
    console.open(f"jobs/{job}")
    console.button("Backfill").click()
    console.field("From").fill("2020-01-01")
    console.field("To").fill("2022-06-01")
    expect(console.dialog).to_contain_text("3 instants will run")
    assert node.runs(job) == []
    console.confirm("Backfill")
    expect(console.page.locator("tbody .badge")).to_have_text(["Succeeded"] * 3)


def test_a_long_log_is_followed_searched_and_downloaded(console, node, app):
    job = node.add_job(app, **script("seq -f 'line %060g' 150000; echo the end"))
    run = node.trigger(job)["firing"]
    page = console.open(f"runs/{run}")
    expect(console.field("Log").get_by_text("the end")).to_be_in_viewport()
    assert page.locator(".cm-line").count() < 500

    console.button("Search").click()
    page.keyboard.type("00075000")
    page.keyboard.press("Enter")
    expect(page.locator(".cm-searchMatch-selected")).to_be_in_viewport()
    expect(console.field("Follow")).not_to_be_checked()

    with page.expect_download() as download:
        console.button("Download").click()
    lines = "".join(f"line {n:060}\n" for n in range(1, 150_001))
    whole = Path(download.value.path()).read_text() == lines + "the end\n"
    assert whole


def test_an_app_is_added_connected_and_drained(console, node, rig):
    name = unique("app")
    page = console.open("apps")
    console.button("New app").click()
    console.field("Name").fill(name)
    console.confirm("Add")
    console.button("Rotate").click()
    console.field("New token").fill(app_token(name))
    console.confirm("Rotate")
    expect(page.locator("pre").last).to_contain_text(f"BELFRY_APP_TOKEN='{app_token(name)}'")

    console.link("Settings").click()
    console.field("Title").fill("Renamed")
    console.button("Save").click()
    expect(page.get_by_role("status")).to_have_text("Saved")
    rig.agent(node, name)
    console.link("Executors").click()
    console.button("Drain").click()
    console.confirm("Drain")
    expect(page.locator("tbody .badge")).to_have_text("Drained")
    assert node.get(f"/apps/{name}")["title"] == "Renamed"


def test_administration(window, rig):
    node, hook = rig.node("--allow-net", "127.0.0.1/32"), rig.server()
    console = window(node.url).sign_in("admin", node.password)

    def add(place, button, **fields):
        console.open(place)
        console.button(button).click()
        for label, value in fields.items():
            console.field(label).fill(value)
        console.button("Save").click()

    add("channels", "New channel", Name="ops", URL=hook.url)
    console.button("Edit").click()
    console.field("Description").fill("The masked URL is kept")
    console.confirm("Save")
    console.button("Send a test").click()
    expect(console.page.get_by_role("status")).to_have_text("The test message was delivered")

    add("calendars", "New calendar", Name="work", Holidays="2099-10-01\n2099-10-02")
    expect(console.dialog).to_have_count(0)
    assert node.get("/calendars/work")["exclude"] == ["2099-10-01", "2099-10-02"]

    console.open("tokens")
    console.button("New token").click()
    console.field("Name").fill("ci")
    console.button("Add a role").click()
    console.field("App").select_option("*")
    console.button("Save").click()
    token = console.dialog.locator("pre").inner_text()
    assert node.api("GET", "/session", token=token)["roles"] == {"*": "viewer"}

    add("users", "New user", Name="admin")
    expect(console.field("Name")).to_have_accessible_description("This name is taken.")
    console.field("Name").fill("ann")
    console.button("Save").click()
    window(node.url).sign_in("ann", console.dialog.locator("pre").inner_text())

    console.open("audit?name=ann&by=admin")
    expect(console.page.locator("tbody tr")).to_contain_text(["Created"])


@pytest.fixture(scope="module")
def pages(node, app):
    """Every page, with markup wherever a user's text may go. Names cannot hold any."""
    notes = {"description": MARKUP, "owner": MARKUP, "tags": [MARKUP], "params": MARKUP}
    job = node.add_job(app, cron="0 0 1 1 *", **notes, **script('echo "$1"; exit 1'))
    workflow = f"{app}/{unique('flow')}"
    node.api("PUT", job_path(workflow), {"steps": [{"job": job, "params": MARKUP}], **notes})
    node.api(
        "PUT", "/channels/ops", {"type": "email", "to": "a@example.com", "description": MARKUP}
    )
    node.api("PUT", "/calendars/work", {"description": MARKUP})
    node.api("PUT", f"/apps/{app}/secrets/TOKEN", {"value": "a-long-secret"})
    node.api("PUT", "/groups/staff", {"roles": {"*": "viewer"}})
    node.trigger(job, at="+1d", key=MARKUP)
    node.trigger(workflow)
    workflow_run, run = node.wait_run(workflow), node.wait_run(job)
    node.api("POST", "/alerts/silence", {"jobs": [job], "for": "1h", "reason": MARKUP})
    return every_page(job, workflow, run["id"], workflow_run["id"])


def test_markup_stays_text(console, node, pages, rig):
    page = console.page
    showing = {"jobs", "job", "workflow", "run", "channels", "calendars"}
    showing |= {"job-delayed", "on-call"}
    for name, place in pages.items():
        console.visit(*place)
        if name in showing:
            expect(page.locator("main")).to_contain_text(MARKUP)
        assert page.locator("img, #marked").count() == 0, name

    app = node.add_app()
    executor = rig.stock(node, app)
    job = node.add_job(app, handler="hold")
    run = node.trigger(job)["firing"]
    node.wait_run(job, "running")
    executor.finish(run, message=MARKUP)
    expect(console.open(f"runs/{run}").locator(".outcome")).to_contain_text(MARKUP)

    console.open(f"jobs/{app}/<img src=x>")
    expect(page.get_by_role("heading", level=1)).to_have_text("<img src=x>")
    assert page.locator("img, #marked").count() == 0


def test_a_viewer_is_offered_no_action(window, node, pages):
    console = window().sign_in(new_user(node, {"*": "viewer"}), PASSWORD)
    verbs = "Trigger|Pause|Backfill|Retry|Kill|Edit|Save|Remove|New |Drain|Rotate|Show token|Send a"
    verbs += "|Acknowledge|Silence|End the|Skip|Replace|Cancel"
    main, named = (
        console.page.locator("main"),
        re.compile(f"^(?!Silences)({verbs}|Settings|Make a)"),
    )
    actions = main.get_by_role("button", name=named).or_(main.get_by_role("link", name=named))
    refused = {"job-new", "users", "groups", "tokens", "audit"}
    for name, (place, shown) in pages.items():
        if name in refused:
            expect(console.open(place).locator("h1")).to_contain_text("does not allow")
        elif not name.endswith(("-edit", "-settings")):
            console.visit(place, shown)
            assert actions.all_inner_texts() == [], name
    expect(console.link("Users")).to_have_count(0)


@pytest.mark.parametrize(
    "look",
    [{}, {"color_scheme": "dark", "locale": "zh-CN", "viewport": PHONE}],
    ids=["light-english", "dark-chinese-phone"],
)
def test_every_page_is_accessible_and_fits(window, node, pages, packages, look):
    console = window(**look)
    console.open().evaluate((packages / "axe-core/axe.min.js").read_text())

    def faults():
        violations = console.page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
        spills = console.page.evaluate("document.documentElement.scrollWidth > innerWidth")
        return ["too wide"] * spills + [
            (violation["id"], violation["nodes"][0]["html"], violation["nodes"][0]["any"])
            for violation in violations
            if violation["impact"] in ("serious", "critical")
        ]

    expect(console.page.locator("form")).to_be_visible()
    found = {"sign-in": faults()}
    console.sign_in("admin", node.password)
    for name, place in pages.items():
        console.visit(*place)
        found[name] = faults()
    assert {name: faults for name, faults in found.items() if faults} == {}


def test_language_theme_and_zone(window, node, app):
    job = node.add_job(app, at="2099-01-01T00:00:00Z")
    console = window(timezone_id="Asia/Shanghai").sign_in("admin", node.password)
    page = console.open(f"jobs/{job}")
    console.button("Switch between light and dark").click()
    console.button("中文").click()
    expect(page.get_by_text("时区：Asia/Shanghai (UTC+8)")).to_be_visible()
    expect(page.get_by_text("仅在 2099-01-01 08:00:00 触发一次")).to_be_visible()
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")


def test_behind_a_path_prefix_and_through_an_outage(window, rig):
    node = rig.node()

    def forward(call):
        path = call.path.removeprefix("/tools/belfry")
        if path == call.path or not node.ready():
            return Reply("Bad Gateway", 502, "text/html")
        answer = request(call.method, node.url + path, call.body or None, dict(call.headers))
        kept = ("Content-Encoding", "Content-Security-Policy", "Set-Cookie")
        headers = {name: answer.headers[name] for name in kept if name in answer.headers}
        return Reply(answer.body, answer.status, answer.headers["Content-Type"], headers=headers)

    job = node.add_job(node.add_app(), **script("true"))
    console = window(rig.server(forward).url + "/tools/belfry").sign_in("admin", node.password)
    console.visit(f"jobs/{job}/edit", ".cm-line")
    console.write_source("false")

    notice = console.page.get_by_text("The node cannot be reached")
    node.stop()
    expect(notice).to_be_visible()
    node.start()
    expect(notice).to_have_count(0)
    console.save()
    assert node.job(job)["script"]["source"] == "false"
