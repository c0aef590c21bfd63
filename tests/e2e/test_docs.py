"""The docs are true: their examples run, their links lead somewhere, and they leave nothing out."""

import json
import re
import shlex
import subprocess

import pytest

from support import TOP
from support.basics import PATIENCE
from support.process import BINARY

PAGES = {
    str(path.relative_to(TOP)): path.read_text()
    for pattern in ("*.md", "docs/*.md", "examples/*.md")
    for path in sorted(TOP.glob(pattern))
}
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.M | re.S)
# Their YAML is no job file. test_prometheus.py checks the last one's.
OTHER_YAML = ("docs/configuration.md", "docs/agent.md", "docs/metrics.md", "docs/kubernetes.md")


def blocks(page, *languages):
    return [text for language, text in FENCE.findall(PAGES[page]) if language in languages]


def block(page, words):
    [found] = [text for _, text in FENCE.findall(PAGES[page]) if words in text]
    return found


def prose(page):
    return FENCE.sub("", PAGES[page])


@pytest.fixture(scope="module")
def node(module_rig):
    """It has what the examples name and do not define."""
    node = module_rig.node("--agent")
    for name in (
        "billing/close-invoices",
        "billing/report",
        "billing/page-someone",
        "billing/tidy",
    ):
        node.add_job(node.add_app("billing"), name.split("/")[1])
    node.add_job(node.add_app("stock"), "count")
    return node


@pytest.fixture
def shell(node, tmp_path):
    """Runs lines as a user would, but on this node's port. Returns what they print."""
    (tmp_path / "build").mkdir()
    (tmp_path / "build/belfry").symlink_to(BINARY)
    env = node.env | {"BELFRY_SERVER": node.url, "BELFRY_TOKEN": node.token}
    env |= {"PATH": f"{tmp_path}/build:{env['PATH']}", "CPATH": str(TOP / "include")}

    def run(lines):
        lines = re.sub(r"(localhost|127\.0\.0\.1):8080", f"127.0.0.1:{node.port}", lines)
        options = {"capture_output": True, "text": True, "timeout": PATIENCE}
        done = subprocess.run(["bash", "-ec", lines], cwd=tmp_path, env=env, **options)
        assert done.returncode == 0, lines + done.stdout + done.stderr
        return done.stdout

    return run


@pytest.mark.parametrize("page", ["README.md", "README.zh-CN.md"])
def test_the_first_job_runs_as_printed(node, shell, page):
    printed = shell(block(page, "job trigger"))
    [job] = re.findall(r"job trigger (\S+)", PAGES[page])
    run = node.wait_run(job, "succeeded")
    assert run["due"] in run["message"] and str(run["id"]) in printed


@pytest.mark.parametrize(
    ("page", "words", "printed"),
    [
        ("access", "user add", "ann"),
        ("access", "rotate-token", ""),
        ("api", "curl", '"handler":"close"'),
        ("cli", "job add", "local/report"),
        ("metrics", "token add", ""),
        ("xxl-job-api", "curl", '"recordsTotal":'),
    ],
)
def test_a_session_runs_as_printed(node, shell, tmp_path, page, words, printed):
    (tmp_path / "report.py").write_text("print('done')\n")
    (tmp_path / "password.txt").write_text(node.password)
    output = shell(block(f"docs/{page}.md", words))
    assert output and printed in output


def test_the_schedule_preview_prints_what_is_shown(shell):
    command, shown = block("docs/schedules.md", "$ belfry next").split("\n", 1)
    assert shell(command.removeprefix("$ ")) == shown


def test_every_job_file_is_accepted(node):
    files = [text for page in PAGES if page not in OTHER_YAML for text in blocks(page, "yaml")]
    assert len(files) > 10
    for text in files:
        secrets = dict.fromkeys(re.findall(r"\$\{env\.(\w+)}", text), "https://example.com/secret")
        assert json.loads(node.apply(text, "--dry-run", "--json", env=secrets).stdout)["changes"]


def test_the_config_files_are_read(rig, tmp_path):
    for name in ("configuration", "agent"):
        [text] = blocks(f"docs/{name}.md", "yaml")
        (tmp_path / name).write_text(text)
    node = rig.node("--config", tmp_path / "configuration")
    app = node.add_app()
    rig.agent(node, app, "--config", tmp_path / "agent")
    assert node.get("/info")["zone"] == "Europe/Berlin"
    assert sorted(node.executors(app)[0]["handlers"]) == ["backup", "rotate"]


def test_the_plugin_builds_and_deals(rig, shell, tmp_path):
    (tmp_path / "cards.c").write_text(block("docs/sharding.md", "#include"))
    shell(block("docs/sharding.md", "cc -shared").splitlines()[0])
    node = rig.node("--plugin", tmp_path / "cards.so")
    app = node.add_app()
    for name in "ab":
        rig.linked(node, app, name)
    node.wait_executors(app, 2)
    job = node.add_job(app, shards={"count": 4, "strategy": "cards"})
    node.trigger(job)
    dealt = {run["shard"]: run["executor"] for run in node.wait_runs(job, 4)}
    assert dealt == dict(enumerate("abab"))


def test_the_sdks_fragments_compile(shell, tmp_path):
    fragments = "".join(text for text in blocks("docs/sdk-c.md", "c") if "#include" not in text)
    assert fragments
    includes = "#include <belfry.h>\n#include <stdio.h>\n"
    source = f"{includes}void set_up(BelfryExecutor *executor) {{\n{fragments}}}\n"
    (tmp_path / "fragments.c").write_text(source)
    shell("cc -Wall -Werror -fsyntax-only fragments.c")


def test_the_example_of_a_test_passes(rig, node, app):
    defined = {}
    exec(block("docs/testing.md", "def test_"), defined)
    defined["test_a_failed_run_is_retried"](rig, node, app)


def test_every_json_example_is_json():
    assert [json.loads(text) for page in PAGES for text in blocks(page, "json")]


def command_lines(page):
    """The words after each `belfry` that is a command, in blocks and in sentences."""
    lines = re.findall(r"`(belfry [^`]+)`", prose(page))
    lines += "".join(blocks(page, "sh", "console")).replace("\\\n", " ").splitlines()
    start = r"(?:^|^\$ |\$\(|build/|sudo -u belfry |=\S+ |\) )belfry "
    for line in lines:
        for rest in re.findall(start + r'(?!belfry)((?:"[^"]*"|[^)|&>#"])+)', line):
            yield tuple(shlex.split(rest))


def test_every_command_line_parses(rig):
    lines = {words for page in PAGES for words in command_lines(page)} - {("--version",)}
    assert len(lines) > 60
    for words in sorted(lines):
        # With `help`, flags are checked and nothing is done. A sentence may end on a bare flag.
        value = ["value"] if words[-1].startswith("--") else []
        assert rig.belfry("help", *words, *value).stdout.startswith("Usage: belfry " + words[0])


@pytest.mark.parametrize(("program", "page"), [("serve", "configuration"), ("agent", "agent")])
def test_every_setting_is_listed(rig, program, page):
    described = rig.belfry(program, "--help").stdout
    names = re.findall(r"^  (?:--|BELFRY_)([\w-]+)", described, re.M)
    listed = PAGES[f"docs/{page}.md"].lower().replace("_", "-")
    assert len(names) > 15
    for name in names:
        assert re.search(rf"`(--|belfry-)?{name.lower().replace('_', '-')}`", listed), name


def test_every_command_is_listed(rig):
    rows = re.findall(r"^\| (`.*?) \|", PAGES["docs/cli.md"], re.M)
    for group in rig.belfry("--complete").stdout.split():
        listed = " ".join(row for row in rows if re.search(rf"`{group}\b", row))
        names = [word for word in rig.belfry("--complete", group).stdout.split() if word[0] != "-"]
        assert listed and all(re.search(rf"[` ]{name}\b", listed) for name in names), (group, names)


def test_every_field_of_a_job_file_is_listed(rig):
    names = set()

    def collect(node):
        if isinstance(node.get("properties"), dict) and "type" in node:
            names.update(node["properties"])
        return node

    json.loads(rig.belfry("schema").stdout, object_hook=collect)
    listed = set(re.findall(r"\w+", " ".join(re.findall(r"`[^`]+`", prose("docs/jobs.md")))))
    sections = set(re.findall(r"^(\w+):$", block("docs/jobs.md", "calendars:"), re.M))
    assert len(names) > 80 and names - listed - sections == {"$schema"}


def anchors(page):
    headings = re.findall(r"^#+ (.*)$", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """Each as a path from the top, and an anchor."""
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        path, _, anchor = target.partition("#")
        path = ((TOP / page).parent / path).resolve() if path else TOP / page
        yield str(path.relative_to(TOP)), anchor


def test_every_link_leads_somewhere():
    broken = [
        (page, path, anchor)
        for page in PAGES
        for path, anchor in links(page)
        if not (TOP / path).exists() or (anchor and anchor not in anchors(path))
    ]
    assert not broken


def test_every_path_that_is_named_exists():
    folders = "src|tests|bench|scripts|examples|packaging|include|cmake|docs|console"
    paths = {
        path for page in PAGES for path in re.findall(rf"`((?:{folders})/[\w./-]*)`", prose(page))
    }
    assert len(paths) > 20 and not [path for path in paths if not (TOP / path).exists()]


@pytest.mark.parametrize("page", ["README.md", "README.zh-CN.md"])
def test_the_readme_leads_to_every_page(page):
    manual = {other for other in PAGES if other.startswith("docs/")} | {"CONTRIBUTING.md"}
    assert not manual - {path for path, _ in links(page)}
