"""Belfry as its users get it: from Debian packages, and from a clone installed to a prefix."""

import configparser
import os
import re
import shlex
import shutil
import tempfile
from pathlib import Path

import pytest
import yaml

from support import TOP, free_port, need, request
from support.http import status_of
from support.node import app_token
from support.process import BelfryProcess, environment
from support.roots import need_root, packages, run

pytestmark = pytest.mark.timeout(1800, func_only=False)  # With an empty compiler cache.


def as_account(name):
    return ["setpriv", "--reuid", name, "--regid", "nogroup" if name == "nobody" else name,
            "--init-groups"]  # fmt: skip


def start(rig, command, env):
    folder = rig.new_folder("installed")
    return rig.own(BelfryProcess(folder.name, folder, command, env, cwd="/")).spawn()


def assert_works(rig, node, url, belfry, agent, compiler, example):
    """Each of the three is a command: the CLI, an agent of the app `demo`, and a shell."""
    node.wait_until(lambda: status_of(url + "/readyz") == 200, "the node to be ready")
    page = request("GET", url + "/")
    script = re.search(r'<script[^>]* src="(?:\./)?([^"]+)"', page.text)
    assert page.status == 200 and script, page
    assert (
        len(request("GET", f"{url}/{script[1]}", headers={"Accept-Encoding": "gzip"}).body) > 10_000
    )

    env = environment(rig.folder, {"BELFRY_SERVER": url, "BELFRY_APP_TOKEN": app_token("demo")})
    env = {name: value for name, value in env.items() if not name.startswith("XDG_")}
    jobs = {
        "apps": [{"name": "demo", "token": app_token("demo")}],
        "jobs": [
            {"app": "demo", "name": "id", "command": ["sh", "-c", "test $(id -u) != 0"]},
            {"app": "demo", "name": "greet", "handler": "greet"},
        ],
    }
    run(*belfry, "apply", "-", env=env, stdin=yaml.dump(jobs))
    start(rig, agent, env)
    run(*belfry, "job", "trigger", "demo/id", "--wait", env=env)

    build = f"cc {example} -o ~/greet $(pkg-config --cflags --libs belfry)"
    run(*compiler, "sh", "-c", build)
    rig.process("greet", *compiler, "sh", "-c", "exec ~/greet", env=env, cwd="/")
    run(*belfry, "job", "trigger", "demo/greet", "--params", "you", "--wait", env=env)
    assert "Hello, you" in run(*belfry, "run", "list", "--job", "demo/greet", "--json", env=env)


@pytest.fixture(scope="module")
def machine(module_rig):
    """The start of a command that runs on a copy of this machine with the packages installed.

    The copy is a mount namespace, so nothing outlasts it. The checkout and systemd are not in it.
    """
    need_root()
    need("systemd-analyze=systemd", "man=man-db")
    setup = f"""
        mount -t tmpfs tmpfs /run
        cp {shlex.quote(str(packages(module_rig)))}/*.deb /run
        mount -t tmpfs tmpfs {shlex.quote(str(TOP))}
        for top in etc usr var; do
            mkdir -p /run/copy/$top/changes /run/copy/$top/work
            mount -t overlay overlay /$top \
                -o lowerdir=/$top,upperdir=/run/copy/$top/changes,workdir=/run/copy/$top/work
        done
        rm -f /etc/dpkg/dpkg.cfg.d/*  # Slim images leave out manuals.
        echo mounted
        exec sleep infinity
    """
    holder = module_rig.process("machine", "unshare", "--mount", "sh", "-ec", setup)
    holder.wait_log("mounted")
    inside = ["nsenter", "--mount", "--target", holder.pid]
    # Other tests install packages under this lock.
    run("flock", "/etc/apt", *inside, "sh", "-c", "dpkg --install /run/*.deb")
    return inside


def command_of(machine, unit, home):
    """What systemd would start for a unit, but for its sandbox."""
    parser = configparser.ConfigParser(strict=False, interpolation=None)
    parser.read_string(run(*machine, "cat", f"/usr/lib/systemd/system/{unit}"))
    service = parser["Service"]
    run(*machine, "install", "-d", "-o", service["User"], "/var/lib/" + service["StateDirectory"])
    variables = [f"HOME={home}", *service.get("Environment", "").split()]
    words = shlex.split(service["ExecStart"].replace("%i", "demo"))
    return [*machine, *as_account(service["User"]), "env", *variables, *words]


def test_the_packages_run_a_job_serve_the_console_and_build_an_example(rig, machine):
    listen = f"127.0.0.1:{free_port()}"
    env = {"PATH": "/usr/bin:/usr/sbin:/bin", "BELFRY_LISTEN": listen}
    node = start(rig, command_of(machine, "belfry.service", "/var/lib/belfry"), env)
    account = [*machine, *as_account("belfry"), "env", "HOME=/var/lib/belfry", "TMPDIR=/tmp"]
    agent = command_of(machine, "belfry-agent@.service", "/var/lib/belfry-agent")
    example = "/usr/share/doc/belfry/examples/simple.c"

    assert_works(rig, node, f"http://{listen}", [*account, "belfry"], agent, account, example)
    doctor = [*account, "belfry", "doctor", "--config", "/etc/belfry/belfry.yaml"]
    assert "is ready" in run(*doctor, env=env)
    # It reads the store, which heartbeats reach in batches.
    node.wait_until(lambda: "app demo: 2 linked" in run(*doctor, env=env), "both executors")


@pytest.mark.parametrize(("unit", "exposure"), [("belfry", 20), ("belfry-agent@demo", 41)])
def test_systemd_finds_the_units_sound_and_confined(machine, unit, exposure):
    complaints = run(*machine, "systemd-analyze", "verify", f"{unit}.service")
    assert "belfry" not in complaints
    run(*machine, "systemd-analyze", "security", "--offline=yes", f"--threshold={exposure}",
        f"/usr/lib/systemd/system/{unit}.service")  # fmt: skip


def test_the_agents_unit_leaves_sandboxes_possible(machine):
    """Each of these covers a part of /proc, or forbids a call of bubblewrap's or umoci's."""
    rules = "ProtectHostname|ProtectKernel(Logs|Tunables)|ProtectProc|Restrict(Namespaces|SUIDSGID)"
    unit = run(*machine, "cat", "/usr/lib/systemd/system/belfry-agent@.service")
    assert not re.findall(f"^({rules})=", unit, re.M)


def test_the_man_pages_have_every_flag_and_bash_completes(machine):
    for command in "serve", "agent", "job add", "import crontab":
        flags = run(*machine, "belfry", "--complete", *command.split()).split()
        page = run(*machine, "man", "--warnings", f"belfry-{command.split()[0]}")
        assert "warning:" not in page.replace("info, warning", "")
        assert flags and not [flag for flag in flags if flag not in page and flag != "--help"]
    assert "belfry-doctor(1)" in run(*machine, "man", "belfry")

    script = """. /usr/share/bash-completion/completions/belfry
        COMP_WORDS=(belfry job tri) COMP_CWORD=2; _belfry belfry tri; echo "${COMPREPLY[@]}" """
    assert run(*machine, "bash", "-c", script) == "trigger\n"


def test_an_upgrade_keeps_the_settings_and_a_purge_keeps_the_data(machine):
    script = """
        echo 'zone: UTC' >>/etc/belfry/belfry.yaml
        touch /var/lib/belfry/precious
        dpkg --install /run/belfry_*.deb
        grep -x 'zone: UTC' /etc/belfry/belfry.yaml
        test "$(stat -c '%U:%G %a' /etc/belfry/belfry.yaml)" = 'root:belfry 640'
        dpkg --purge belfry
        test ! -e /usr/bin/belfry -a ! -e /etc/belfry -a -e /var/lib/belfry/precious
        dpkg --install /run/belfry_*.deb
    """
    run("flock", "/etc/apt", *machine, "sh", "-exc", script)


def test_a_clone_installs_to_any_prefix_and_works_once_it_is_gone(rig):
    top = Path(rig.enter_context(tempfile.TemporaryDirectory()))
    clone, prefix, home = top / "clone", top / "prefix", top / "home"
    run("git", "clone", "--quiet", "--depth=1", TOP.as_uri(), clone)
    run(clone / "dev", "build")
    run("cmake", "--install", "build", "--prefix", prefix, cwd=clone)
    shutil.rmtree(clone)
    assert f'"{prefix}/bin/belfry"' in (prefix / "lib/systemd/system/belfry.service").read_text()
    assert (prefix / "share/man/man1/belfry.1").exists()

    top.chmod(0o755)
    home.mkdir()
    account = []
    if os.geteuid() == 0:
        shutil.chown(home, "nobody")
        account = as_account("nobody")
    libdir = next(prefix.rglob("libbelfry.so")).parent
    account += ["env", f"HOME={home}", f"TMPDIR={home}"]
    compiler = [*account, f"PKG_CONFIG_PATH={libdir}/pkgconfig", f"LD_LIBRARY_PATH={libdir}"]
    belfry, listen = [*account, prefix / "bin/belfry"], f"127.0.0.1:{free_port()}"
    node = start(rig, [*belfry, "serve", "--listen", listen], {"PATH": "/usr/bin:/bin"})
    agent, example = (
        [*belfry, "agent", "--app", "demo"],
        prefix / "share/doc/belfry/examples/simple.c",
    )

    assert_works(rig, node, f"http://{listen}", belfry, agent, compiler, example)


def test_the_compose_files_nodes_make_a_cluster(rig, postgres):
    """With no container engine, this runs its settings on local nodes."""
    folder = TOP / "packaging/docker"
    services = yaml.safe_load((folder / "compose.yaml").read_text())["services"]
    nodes = []
    for service in (service for service in services.values() if "build" in service):
        assert (folder / service["build"]["context"] / service["build"]["dockerfile"]).is_file()
        values = {"BELFRY_STORE": postgres.url, "BELFRY_NODE_NAME": service["hostname"]}
        env = dict.fromkeys(service["environment"], "chosen-by-the-user") | values
        nodes.append(rig.node(env=env, store=None))

    report = rig.belfry("doctor", "--store", postgres.url, "--listen", "127.0.0.1:0", status=None)
    assert re.findall(r"ok +cluster +node (\w+) keeps", report.stdout).count("node2") == 1
    assert all(name in nodes[0].cli("cluster").stdout for name in ("node1", "node2", "node3"))
