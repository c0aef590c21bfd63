"""Each snippet of an app's Connect tab, copied as it is shown, runs a job."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from support import TOP, Rig, need
from support.namespace import own_network
from support.node import app_token
from support.process import BINARY
from support.real import SOURCES, built, run

SPRING_CLASS = """
import com.xxl.job.core.context.XxlJobHelper;
import com.xxl.job.core.executor.impl.XxlJobSpringExecutor;
import com.xxl.job.core.handler.annotation.XxlJob;
import org.springframework.context.annotation.*;

@Configuration
public class Hello {
%s
    public static void main(String[] args) throws Exception {
        new AnnotationConfigApplicationContext(Hello.class);
        Thread.currentThread().join();
    }
}
"""

# Each prepares a snippet in a folder, and returns the command and environment that start it.


def agent(snippet, _):
    exported, command = snippet.splitlines()
    return ["sh", "-c", f"{exported}\nexec {command}"], {"PATH": f"{BINARY.parent}:{os.defpath}"}


def java(snippet, folder):
    libraries = f"{built('spring-2.4.2')}/*"
    (folder / "Hello.java").write_text(SPRING_CLASS % snippet)
    run("javac", "-proc:none", "-cp", libraries, "Hello.java", cwd=folder)
    return ["java", "-XX:TieredStopAtLevel=1", "-cp", f"{folder}:{libraries}", "Hello"], {}


def go(snippet, folder):
    built("go-1.2.0")
    for name in "go.mod", "go.sum":
        shutil.copy(SOURCES / "go" / name, folder)
    (folder / "main.go").write_text(snippet)
    run("go", "build", "-buildvcs=false", "-o", "hello", cwd=folder)
    return [folder / "hello"], {}


def python(snippet, _):
    return [sys.executable, "-c", snippet], {"PYTHONPATH": built("python-0.4.8")}


def c(snippet, folder):
    need("pkg-config")
    tree, prefix = TOP / "build/snippet", folder / "prefix"
    run("cmake", "-S", TOP, "-B", tree, "-G", "Ninja", f"-DCMAKE_INSTALL_PREFIX={prefix}")
    run("cmake", "--build", tree, "--target", "libbelfry", "libbelfry_static")
    run("cmake", "--install", tree, "--component", "sdk")
    described = next(prefix.rglob("belfry.pc")).parent
    env = {"PKG_CONFIG_PATH": str(described), "LD_LIBRARY_PATH": str(described.parent)}
    (folder / "hello.c").write_text(snippet)
    compile_line, run_line = re.findall(r"^// (.*)", snippet, re.M)
    subprocess.run(compile_line, shell=True, cwd=folder, env=os.environ | env, check=True)
    return ["sh", "-c", f"cd '{folder}' && exec env {run_line}"], env


KINDS = {"Agent": agent, "Java": java, "Go": go, "Python": python, "C": c}


@pytest.mark.parametrize("kind", KINDS)
def test_a_snippet_runs_a_job(rig, window, kind):
    node = rig.node(store=None)
    app = node.add_app()
    console = window(node.url).sign_in("admin", node.password)
    page = console.open(f"apps/{app}/connect")
    console.button("Show token").click()
    page.get_by_text(kind, exact=True).click()
    shown = page.locator("pre").last
    expect(shown).to_contain_text(app_token(app))
    command, env = KINDS[kind](shown.text_content(), rig.new_folder("snippet"))
    work = {"command": ["echo", "Hello, you"]} if kind == "Agent" else {"handler": "hello"}
    job = node.add_job(app, params="you", **work)
    page.goto("about:blank")
    node.stop()

    # The stock executors listen on port 9999, and register the machine's own address.
    with own_network(), Rig(rig.new_folder("inside")) as inside:
        inside.own(node).start()
        executor = inside.process(kind, *command, env=env)
        executor.wait_until(lambda: node.executors(app), "it to register")
        node.trigger(job)
        done = node.wait_run(job)

        assert done["state"] == "succeeded", done
        assert "Hello, you" in done.get("message", "") + node.run_log(done["id"])
