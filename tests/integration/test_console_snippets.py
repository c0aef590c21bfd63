"""Each snippet of an app's Connect tab, copied as it is shown, runs a job."""

import re
import shutil
import sys

import pytest
from playwright.sync_api import expect

from support import TOP, Rig, need
from support.namespace import own_network
from support.node import app_token
from support.real import SOURCES, built, run
from support.user import User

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

# Each prepares an XXL-JOB snippet in a folder, and returns its command and environment.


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


STOCK = {"Java": java, "Go": go, "Python": python}


# Each gives a user what an SDK's snippet takes for granted, and saves its files.


def with_files(user, files):
    for name, text in files.items():
        (user.folder / name).write_text(text)


def with_venv(user, files):
    user.type(f"{sys.executable} -m venv .venv")
    user.add_to_path(user.folder / ".venv/bin")
    with_files(user, files)


def with_maven(user, files):
    need("javac=openjdk-17-jdk-headless", "mvn=maven")
    with_files(user, files)


def with_spring_project(user, files):
    with_maven(user, {})
    shutil.copytree(user.clone / "sdk/java/examples/spring-boot", user.folder, dirs_exist_ok=True)
    shutil.rmtree(user.folder / "src/main/resources")
    pom, sources = user.folder / "pom.xml", user.folder / "src/main/java/example"
    ours = r"<dependency>\s*<groupId>belfry<.*?</dependency>"
    pom.write_text(re.sub(ours, files["pom.xml"], pom.read_text(), flags=re.S))
    (sources / "Orders.java").unlink()
    (sources / "Hello.java").write_text("package example;\n" + files["Hello.java"])


def with_libbelfry(user, files):
    need("pkg-config")
    tree, prefix = TOP / "build/snippet", user.folder / "prefix"
    run("cmake", "-S", TOP, "-B", tree, "-G", "Ninja", f"-DCMAKE_INSTALL_PREFIX={prefix}")
    run("cmake", "--build", tree, "--target", "libbelfry", "libbelfry_static")
    run("cmake", "--install", tree, "--component", "sdk")
    described = next(prefix.rglob("belfry.pc")).parent
    user.env |= {"PKG_CONFIG_PATH": str(described), "LD_LIBRARY_PATH": str(described.parent)}
    with_files(user, files)


LINKED = {
    "Java": with_maven,
    "Spring Boot": with_spring_project,
    "Go": with_files,
    "Python": with_venv,
    "C": with_libbelfry,
    "Agent": with_files,
}


def open_snippet(window, node, app, *choices):
    console = window(node.url).sign_in("admin", node.password)
    page = console.open(f"apps/{app}/connect")
    console.button("Show token").click()
    for group, choice in enumerate(choices):
        page.locator("main .segments").nth(group).get_by_text(choice, exact=True).click()
    expect(page.locator("pre").last).to_contain_text(app_token(app))
    return page


def check_greeting(node, job):
    node.trigger(job)
    done = node.wait_run(job)
    assert done["state"] == "succeeded", done
    assert "Hello, you" in done.get("message", "") + node.run_log(done["id"])


@pytest.mark.parametrize("kind", LINKED)
def test_a_linked_snippet_runs_a_job(rig, window, node, app, kind):
    page = open_snippet(window, node, app, kind)
    files = {
        figure.locator("figcaption").text_content(): figure.locator("pre").text_content()
        for figure in page.locator("figure").all()
    }
    lines = files.pop("Terminal")
    user = User(rig, node, app)
    del user.env["BELFRY_SERVER"], user.env["BELFRY_TOKEN"]
    LINKED[kind](user, files)

    user.type(lines + " &")

    work = {"command": ["echo", "Hello, you"]} if kind == "Agent" else {"handler": "hello"}
    check_greeting(node, node.add_job(app, params="you", **work))


@pytest.mark.parametrize("language", STOCK)
def test_an_xxl_job_snippet_runs_a_job(rig, window, language):
    node = rig.node(store=None)
    app = node.add_app()
    page = open_snippet(window, node, app, "XXL-JOB", language)
    snippet = page.locator("pre").last.text_content()
    command, env = STOCK[language](snippet, rig.new_folder("snippet"))
    job = node.add_job(app, params="you", handler="hello")
    page.goto("about:blank")
    node.stop()

    # The stock executors listen on port 9999, and register the machine's own address.
    with own_network(), Rig(rig.new_folder("inside")) as inside:
        inside.own(node).start()
        executor = inside.process(language, *command, env=env)
        executor.wait_until(lambda: node.executors(app), "it to register")
        check_greeting(node, job)
