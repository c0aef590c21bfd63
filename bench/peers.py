"""Other schedulers that speak XXL-JOB's wire. docs/testing.md says what each does not store."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from bench.measure import APP, Figures, Meters, Work, database_cpu_seconds
from support import free_port, need, request, wait_until
from support.databases import PASSWORD, MariaDb
from support.http import status_of
from support.node import app_token

XXL_JOB_HEAP = "2g"
XXL_JOB_SECONDS = 300  # It is killed after this long, since it does not come back from overload.


def isolate() -> None:
    """Starts the benchmark again with only loopback, since ratch-job listens on every interface."""
    if "BENCH_ISOLATED" in os.environ:
        subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
        return
    need("ip=iproute2", "wrk")
    as_user = ["--map-current-user", "--keep-caps"] if os.geteuid() else []
    command = ["unshare", "--net", *as_user, sys.executable, "-m", "bench", *sys.argv[1:]]
    os.execvpe("unshare", command, os.environ | {"BENCH_ISOLATED": "1"})


def in_parallel(function: Callable[[Any], Any], items: Any) -> list[Any]:
    with ThreadPoolExecutor(8) as pool:
        return list(pool.map(function, items))


class RatchJob:
    def __init__(self, rig: Any, program: Path) -> None:
        self.meters: Meters = {}
        self.jobs = 0
        ports = {f"RATCH_{use}_PORT": free_port() for use in ("HTTP_CONSOLE", "GRPC_CLUSTER")}
        port = free_port()
        settings = {
            "RATCH_HTTP_API_PORT": port,
            "RATCH_DATA_DIR": "data",
            "RATCH_XXL_DEFAULT_ACCESS_TOKEN": app_token(APP),
            "RUST_LOG": "warn",
        }
        process = rig.process("ratch-job", program, env=ports | settings)
        self.api = f"http://127.0.0.1:{port}/ratch/v1"
        self.urls = [f"http://127.0.0.1:{port}/xxl-job-admin"]
        self.pids = [process.pid]
        process.wait_until(lambda: status_of(f"{self.api}/about") == 200, "ratch-job to listen")
        process.wait_until(lambda: self.call("raft/metrics")["current_leader"], "its election")

    def call(self, path: str, body: object = None) -> Any:
        return request("POST" if body else "GET", f"{self.api}/{path}", body).json

    def add_jobs(self, work: Work) -> None:
        job = {
            "namespace": "xxl",
            "appName": APP,
            "enable": True,
            "scheduleType": "CRON",
            "cronValue": work.cron.replace("?", "*"),
            "runMode": "BEAN",
            "handleName": "succeed",
            "routerStrategy": "ROUND_ROBIN",
            "blockingStrategy": "SERIAL_EXECUTION",
        }
        # All are created idle first, or the early ones would slow the creation of the rest.
        idle = job | {"enable": False}
        replies = in_parallel(lambda _: self.call("job/create", idle), range(self.jobs, work.jobs))
        self.jobs = work.jobs
        jobs = [job | {"id": reply["content"]["id"]} for reply in replies]
        replies = in_parallel(lambda job: self.call("job/update", job), jobs)
        assert all(reply["code"] == 200 for reply in replies), replies[0]

    def stop_jobs(self, delivered: Callable[[], int]) -> Figures:
        return {}


class XxlJobAdmin:
    """Version 3.1 with its default settings, on a new MariaDB that syncs each commit."""

    def __init__(self, rig: Any, jar: Path, schema: Path) -> None:
        server = rig.own(MariaDb())
        server.sql(schema.read_text())
        server.sql("GRANT ALL ON xxl_job.* TO belfry@'127.0.0.1'")
        port = free_port()
        logging = rig.folder / "logback.xml"  # Its own setting writes under /data.
        logging.write_text('<configuration><root level="warn"/></configuration>')
        settings = {
            "logging.config": logging,
            "server.address": "127.0.0.1",
            "server.port": port,
            "spring.datasource.url": f"jdbc:mysql://127.0.0.1:{server.port}/xxl_job",
            "spring.datasource.username": "belfry",
            "spring.datasource.password": PASSWORD,
            "spring.mail.host": "127.0.0.1",
            "spring.mail.port": free_port(),
            "xxl.job.accessToken": app_token(APP),
        }
        java = ["java", f"-Xmx{XXL_JOB_HEAP}", "-XX:+ExitOnOutOfMemoryError"]
        flags = [f"--{name}={value}" for name, value in settings.items()]
        process = rig.process("xxl-job-admin", *java, "-jar", jar, *flags)
        limit = threading.Timer(XXL_JOB_SECONDS, process.popen.kill)
        limit.start()
        rig.callback(limit.cancel)
        rig.callback(lambda: process.running and process.kill())  # Its own stop drains its queue.

        self.urls = [f"http://127.0.0.1:{port}/xxl-job-admin"]
        self.pids = [process.pid]
        self.meters: Meters = {"database's CPU a run (µs)": lambda: database_cpu_seconds(server)}
        self.headers = {"Content-Type": "application/x-www-form-urlencoded"}
        self.ids: list[str] = []
        process.wait_until(lambda: status_of(self.urls[0]), "it to listen", XXL_JOB_SECONDS)
        login = self.call("login", userName="admin", password="123456")  # As in its schema.
        self.headers["Cookie"] = login.headers["Set-Cookie"].split(";")[0]
        self.call("jobgroup/save", appname=APP, title=APP, addressType=0)

    def call(self, path: str, **form: object) -> Any:
        response = request("POST", f"{self.urls[0]}/{path}", urlencode(form), self.headers, 120)
        assert response.json.get("code", 200) == 200, response
        return response

    def groups(self) -> Any:
        return self.call("jobgroup/pageList", appname=APP, title="").json["data"]

    def add_jobs(self, work: Work) -> None:
        def lists_the_sink() -> bool:
            return len(self.groups()[0]["registryList"] or []) == work.executors

        wait_until(lists_the_sink, "xxl-job-admin to list the sink", timeout=90)
        job = {
            "jobGroup": self.groups()[0]["id"],
            "jobDesc": APP,
            "author": APP,
            "scheduleType": "CRON",
            "scheduleConf": work.cron,
            "glueType": "BEAN",
            "executorHandler": "succeed",
            "executorRouteStrategy": "ROUND",
            "misfireStrategy": "DO_NOTHING",
            "executorBlockStrategy": "SERIAL_EXECUTION",
        }
        new = range(len(self.ids), work.jobs)
        ids = in_parallel(lambda _: self.call("jobinfo/add", **job).json["content"], new)
        in_parallel(lambda job_id: self.call("jobinfo/start", id=job_id), ids)
        self.ids += ids
        time.sleep(10)  # It fires nothing in a job's first 5 s, and its JIT compiler needs work.

    def stop_jobs(self, delivered: Callable[[], int]) -> Figures:
        return {}
