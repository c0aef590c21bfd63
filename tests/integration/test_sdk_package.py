"""libbelfry as its users get it: installed, linked in each way, and under ThreadSanitizer."""

import os
import re
import subprocess

import pytest

from support import DROP, TOP, need
from support.sdk import ScriptedNode, sdk_executor


def run(*command, **env):
    words = list(map(str, command))
    done = subprocess.run(words, env=os.environ | env, capture_output=True, text=True, check=False)
    assert done.returncode == 0, f"{words}:\n{done.stdout}{done.stderr}"
    return done.stdout


def build(folder, targets, *options):
    run("cmake", "-S", TOP, "-B", folder, "-G", "Ninja", *options)
    run("cmake", "--build", folder, "--target", *targets)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder, prefix = TOP / "build/sdk", tmp_path_factory.mktemp("prefix")
    build(folder, ["libbelfry", "libbelfry_static"], "-DCMAKE_BUILD_TYPE=Release")
    run("cmake", "--install", folder, "--component", "sdk", "--prefix", prefix)
    return prefix


def assert_greets(rig, program, **env):
    scripted = rig.own(ScriptedNode())
    sdk_executor(rig, scripted.url, "demo", program=program, env=env)
    assert scripted.perform("greet", params="you")[:2] == ("succeeded", "Hello, you")


def test_it_defines_the_functions_of_its_header_and_nothing_else(prefix):
    header = (prefix / "include/belfry.h").read_text()
    declared = set(re.findall(r"BELFRY_API [^(;]*?(belfry_\w+)\(", header))
    for library, option in ("libbelfry.so", "--dynamic"), ("libbelfry.a", "--extern-only"):
        listing = run("nm", option, "--defined-only", next(prefix.rglob(library)))
        assert set(re.findall(r"^\w+ \w (\S+)$", listing, re.M)) == declared


@pytest.mark.parametrize("package", ["belfry", "belfry-static"])
def test_the_manuals_first_program_builds_as_cxx_with_pkg_config(rig, prefix, package):
    need("g++")
    source, program = rig.folder / "greet.cpp", rig.folder / "greet"
    source.write_text(re.search(r"```c\n(.*?)```", (TOP / "docs/sdk-c.md").read_text(), re.S)[1])
    folder = next(prefix.rglob("belfry.pc")).parent
    flags = run("pkg-config", "--cflags", "--libs", package, PKG_CONFIG_PATH=str(folder)).split()
    run("g++", "-Wall", "-Werror", "-pedantic", source, "-o", program, *flags)

    assert_greets(rig, program, LD_LIBRARY_PATH=folder.parent if package == "belfry" else None)


def test_the_examples_build_with_the_cmake_package(rig, prefix):
    (rig.folder / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.18)\nproject(user C)\n"
        f"add_subdirectory({TOP}/examples examples)\n"
        "find_package(Belfry 0.1 REQUIRED COMPONENTS static)\n"
        f"add_executable(static {TOP}/examples/simple.c)\n"
        "target_link_libraries(static Belfry::static)\n"
    )
    folder = rig.folder / "build"
    run("cmake", "-S", rig.folder, "-B", folder, f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", folder)

    assert_greets(rig, folder / "examples/example_simple")
    assert_greets(rig, folder / "static")


def test_it_is_clean_under_thread_sanitizer(rig):
    folder = TOP / "build/tsan"
    options = ["-DCMAKE_BUILD_TYPE=Debug", "-DBELFRY_SANITIZE=thread", "-DBELFRY_TESTS=ON"]
    build(folder, ["sdk_executor"], *options)
    # GCC 12's runtime cannot map its shadow under the address randomisation of recent kernels.
    program = rig.folder / "sdk_executor"
    program.write_text(f'#!/bin/sh\nexec setarch -R {folder}/tests/executor/sdk_executor "$@"\n')
    program.chmod(0o755)
    scripted = rig.own(ScriptedNode())
    executor = sdk_executor(
        rig, scripted.url, "demo", program=program, capacity=400, threads=8, data="data"
    )

    for outage in None, DROP, None:
        scripted.report_outage = outage
        kinds = ["chatter", "succeed", "hold", "stream", "fail"] * 20
        runs = [scripted.offer(kind, params="50", timeout_ms=300) for kind in kinds]
        scripted.send(runs=runs)
        cancels = [{"id": offer["id"], "why": "killed"} for offer in runs[::3]]
        scripted.send(cancels=cancels, reshards=[offer["id"] for offer in runs])
    for run_id in range(1, 301):
        scripted.wait_result(run_id)
    scripted.start("hold")
    status = executor.stop()

    assert "ThreadSanitizer" not in executor.log and status == 0
