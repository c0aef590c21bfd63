"""How `belfry agent` fetches, keeps and copies artifacts."""

import gzip
import os
import random
import shutil
import socket
import tarfile
import threading
from pathlib import Path

import pytest

from support import TOP, Reply, wait_until
from support.agents import scripted_agent
from support.archives import Shelf, entry, tar, zipped
from support.disk import SmallDisk
from support.http import DROP, HANG
from support.sdk import shell

LOOPBACK = ("--allow-net", "127.0.0.1")
FILES = {"bin/南 x.txt": b"one", "two": b"two"}


@pytest.fixture(scope="module")
def scripted(module_rig):
    return scripted_agent(module_rig, *LOOPBACK, "--cache-size", "4MB", "--allow-user", "nobody")


@pytest.fixture
def shelf(rig):
    return Shelf(rig)


def using(artifact, source="true", **fields):
    return shell(source) | {"artifact": artifact} | fields


def noise(seed, size):
    return random.Random(seed).randbytes(size)


def kill_and_restart(scripted):
    first = wait_until(lambda: scripted.polls, "the agent")[0]["incarnation"]
    scripted.agent.kill()
    scripted.agent.spawn()
    wait_until(lambda: scripted.polls[-1]["incarnation"] != first, "the next agent")


def assert_refused(scripted, artifact, cause):
    state, message, output = scripted.perform(using(artifact, "echo started"))
    assert (state, output) == ("failed", "") and cause in message
    left = [path.name for path in scripted.cache.iterdir()]
    assert not [name for name in left if "scrap" in name or artifact["sha256"] in name]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tar", tar(FILES, "")),
        ("a.tgz", tar(FILES)),
        ("a.tar.bz2", tar(FILES, "bz2")),
        ("a.TAR.XZ", tar(FILES, "xz")),
        ("a.zip", zipped(FILES)),
        ("v1.2", zipped(FILES | {"more": b""})),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_run_starts_in_the_unpacked_archive(scripted, shelf, name, content):
    task = using(shelf.put(name, content), "cat 'bin/南 x.txt' two")
    assert scripted.perform(task)[:2] == ("succeeded", "onetwo")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("app.jar", zipped(FILES)),
        ("zeros", bytes(2048)),
        ("empty", b""),
        ("notes", b"text\n" * 200),
    ],
    ids=["jar", "zeros", "empty", "text"],
)
def test_any_other_file_stays_whole_under_its_name(scripted, shelf, name, content):
    artifact = shelf.put(name, content)
    artifact = {"url": artifact["url"] + "?signature=1", "sha256": artifact["sha256"].upper()}
    message = scripted.perform(using(artifact, f"test -x {name} && sha256sum *"))[1]
    assert message == f"{artifact['sha256'].lower()}  {name}"


def test_modes_times_and_links_are_kept_and_dir_is_within_the_copy(scripted, shelf):
    files = {
        entry("./", tarfile.DIRTYPE): b"",
        entry("./app/run", mode=0o4755): b"#!/bin/sh\nstat -c '%a %Y' run; cat same; readlink sh",
        "app/data": b"data ",
        entry("app/same", tarfile.LNKTYPE, "app/data"): b"",
        entry("app/sh", tarfile.SYMTYPE, "/bin/sh"): b"",
    }
    task = {"command": ["./run"], "dir": "app", "artifact": shelf.put("a.tgz", tar(files))}
    assert scripted.perform(task)[2] == "755 1700000000\ndata /bin/sh\n"


def test_a_relative_dir_cannot_leave_the_copy(scripted, shelf):
    artifact = shelf.put("a.tgz", tar(FILES))
    for outside in ("../..", "bin/../..", "../work2"):
        state, message, _ = scripted.perform(using(artifact, dir=outside))
        assert state == "failed" and "leads out of the artifact" in message
    assert scripted.perform(using(artifact, "cat two", dir="bin/.."))[1] == "two"
    assert scripted.perform(using(artifact, "pwd", dir="/"))[1] == "/"


def test_a_new_url_with_the_old_digest_fails_though_the_old_is_cached(scripted, shelf):
    old = shelf.put("1.tgz", tar({"version": b"1"}))
    assert scripted.perform(using(old))[0] == "succeeded"
    for name, query in (("2.tgz", ""), ("1.tgz", "?version=2")):
        url = shelf.put(name, tar({"version": b"2"}))["url"] + query
        state, message, _ = scripted.perform(using(old | {"url": url}))
        assert state == "failed" and "its SHA-256 is" in message


def test_a_slow_download_holds_up_no_other_url_of_the_same_content(scripted, shelf):
    content = tar({"mirrored": b"here"})
    slow = scripted.start(using(shelf.put("slow.tgz", content, HANG)))
    wait_until(lambda: shelf.downloads("slow.tgz"), "the download")
    assert scripted.perform(using(shelf.put("quick.tgz", content), "cat mirrored"))[1] == "here"
    scripted.send(cancels=[{"id": slow, "why": "killed"}])
    assert scripted.wait_result(slow)[0] == "killed"


def test_runs_share_one_download_and_each_has_its_own_copy(scripted, shelf):
    content, release = tar({"count": b"x"}), threading.Event()
    artifact = shelf.put("a.tgz", content, lambda _: release.wait() and Reply(content))
    task = using(artifact, "printf y >> count; echo $(cat count) $PWD")
    runs = [scripted.offer(task) for _ in range(8)]
    scripted.send(runs=runs)
    release.set()

    messages = [scripted.wait_result(run["id"])[1].split() for run in runs]

    assert {count for count, _ in messages} == {"xy"} and shelf.downloads("a.tgz") == 1
    assert len({folder for _, folder in messages}) == 8
    assert not any(Path(folder).exists() for _, folder in messages)


def test_a_killed_run_hands_its_download_to_one_that_waits(scripted, shelf):
    content = tar({"handed": b"over"})
    answers = iter([HANG, Reply(content)])
    task = using(shelf.put("a.tgz", content, lambda _: next(answers)), "cat handed")
    first = scripted.start(task)
    wait_until(lambda: shelf.downloads("a.tgz"), "the download")
    second = scripted.start(task)

    scripted.send(cancels=[{"id": first, "why": "killed"}])

    assert scripted.wait_result(first)[0] == "killed"
    assert scripted.wait_result(second) == ("succeeded", "over")


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")
def test_the_copy_is_the_users(scripted, shelf):
    task = using(shelf.put("a.tgz", tar(FILES)), "rm -r * && touch new && id -un", user="nobody")
    assert scripted.perform(task)[:2] == ("succeeded", "nobody")


def test_a_bad_download_fails_the_run_and_is_not_kept(scripted, shelf):
    content = tar({"file": noise(1, 50_000)})
    assert_refused(scripted, shelf.put("a.tgz", content, Reply(b"other")), "its SHA-256 is d9298a")
    assert_refused(scripted, shelf.put("a.tgz", content, Reply("", 403)), "status 403")
    assert_refused(scripted, shelf.put("a.tgz", content, DROP), "a.tgz: the download failed")
    assert_refused(scripted, shelf.put("a.tgz", content[:30_000]), "cannot be read")
    assert_refused(scripted, shelf.put("a.zip", b"<html>" * 200), "as a tar or zip")
    assert_refused(scripted, shelf.put("big.bin", bytes(5 << 20)), "it is larger than")
    assert_refused(scripted, shelf.put("a.tgz", tar({"a": bytes(5 << 20)})), "unpacks to more")
    assert scripted.perform(using(shelf.put("a.tgz", content)))[0] == "succeeded"


def test_an_archive_has_at_most_100000_entries(scripted, shelf):
    def folders(count):
        return gzip.compress(entry("./", tarfile.DIRTYPE).tobuf() * count + bytes(1024), 1)

    assert scripted.perform(using(shelf.put("a.tgz", folders(100_000))))[0] == "succeeded"
    assert_refused(scripted, shelf.put("a.tgz", folders(100_001)), "more than 100000 entries")


def test_nothing_lands_outside_the_folder(scripted, shelf, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "kept").write_text("kept")
    link = entry("link", tarfile.SYMTYPE, str(outside))
    cases = [
        (tar({"a/../../new": b"x"}), "entry 'a/../../new': it leads outside"),
        (tar({f"{outside}/new": b"x"}), "it leads outside"),
        (zipped({"../new": b"x"}), "it leads outside"),
        (tar({link: b"", "link/new": b"x"}), "through 'link'"),
        (tar({entry("hard", tarfile.LNKTYPE, f"{outside}/kept"): b""}), "it leads outside"),
        (tar({link: b"", entry("hard", tarfile.LNKTYPE, "link/kept"): b""}), "through 'link'"),
        (tar({entry("pipe", tarfile.FIFOTYPE): b""}), "neither a file"),
        (tar({"a/" * 70 + "file": b""}), "more than 64 parts"),
    ]
    for content, cause in cases:
        assert_refused(scripted, shelf.put("archive", content), cause)
    replaced = tar({entry("file", tarfile.SYMTYPE, f"{outside}/kept"): b"", "file": b"new"})
    assert scripted.perform(using(shelf.put("archive", replaced), "cat file"))[1] == "new"
    assert {path.name: path.read_text() for path in outside.iterdir()} == {"kept": "kept"}


def test_the_address_guard_applies_also_after_a_redirect(rig, shelf):
    content = tar(FILES)
    artifact = shelf.put("a.tgz", content)
    assert_refused(scripted_agent(rig), artifact, "see the agent's --allow-net")
    assert not shelf.server.requests

    scripted = scripted_agent(rig, *LOOPBACK)
    with socket.create_server(("127.0.0.2", 0)) as denied:
        elsewhere = {"Location": f"http://127.0.0.2:{denied.getsockname()[1]}/"}
        moved = shelf.put("moved", content, Reply("", 302, headers=elsewhere))
        assert_refused(scripted, moved, "see the agent's --allow-net")
    moved = shelf.put("moved", content, Reply("", 302, headers={"Location": "/a.tgz"}))
    assert scripted.perform(using(moved, "cat two"))[1] == "two"


def test_a_nodes_own_agent_has_its_ranges(rig, shelf):
    node = rig.node("--agent", *LOOPBACK)
    job = node.add_job("local", command=["cat", "two"], artifact=shelf.put("a.tgz", tar(FILES)))
    node.trigger(job)
    assert node.wait_run(job)["message"] == "two"


def test_the_least_recently_used_makes_room_and_the_rest_outlast_a_restart(rig, shelf):
    scripted = scripted_agent(rig, *LOOPBACK, "--cache-size", "1MB")
    tasks = {name: using(shelf.put(name, noise(name, 400_000))) for name in "abc"}

    def use(names):
        assert [scripted.perform(tasks[name])[0] for name in names] == ["succeeded"] * len(names)
        return [shelf.downloads(name) for name in "abc"]

    assert use("abaca") == [1, 1, 1]
    (scripted.cache / "scrap-of-a-crash").mkdir()
    kill_and_restart(scripted)
    assert use("acb") == [1, 2, 1] and len(list(scripted.cache.iterdir())) == 2
    shutil.rmtree(scripted.cache)
    assert use("b") == [1, 3, 1]


def test_a_full_disk_fails_the_run_and_is_left_free(rig, shelf):
    disk = SmallDisk(rig, "1m")
    scripted = scripted_agent(rig, *LOOPBACK, "--data", disk.folder / "data")
    scripted.agent.command = [*disk.wrapper, *scripted.agent.command]
    kill_and_restart(scripted)
    scripted.cache = disk.inside / "data/cache"
    assert_refused(scripted, shelf.put("a.bin", bytes(2 << 20)), "No space left")
    assert_refused(scripted, shelf.put("a.tgz", tar({"a": bytes(2 << 20)})), "No space left")
    assert disk.free > 900_000


def test_a_job_with_an_artifact_goes_only_to_an_executor_that_fetches(rig, node, app, shelf):
    rig.linked(node, app, scripts=True, commands=True)
    artifact = shelf.put("a.zip", zipped(FILES))
    job = node.add_job(app, command=["cat", "two"], artifact=artifact, start_within="1s")
    node.wait_executors(app)
    node.trigger(job)
    assert "cannot fetch artifacts" in node.wait_run(job)["message"]

    agent = rig.agent(node, app, *LOOPBACK)
    node.trigger(job)

    run = node.wait_runs(job, 2)[1]
    assert (run["state"], run["message"], run["executor"]) == ("succeeded", "two", agent.name)


def test_the_example_runs_what_was_packed(rig, node, shelf):
    artifact = shelf.put("report.tgz", tar({"report.sh": b'echo "report for $1"'}))
    rig.agent(node, node.add_app("reports"), *LOOPBACK)
    variables = [word for name, text in artifact.items() for word in ("--var", f"{name}={text}")]
    node.cli("apply", TOP / "examples/artifact.yaml", *variables)
    node.trigger("reports/daily")
    assert node.wait_run("reports/daily")["message"] == "report for north"
