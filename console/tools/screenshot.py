"""screenshot.py [FOLDER]: remakes docs/console.png, from a real node that has worked for a day.

With FOLDER, it also saves every page there: in both languages and themes, and at a phone's width.
"""

import sys
import tempfile
from pathlib import Path
from typing import Any

from support import TOP, Rig, instant, now_ms, parse_ms
from support.browser import PHONE, Console, chromium, every_page
from support.cluster import FalseClock
from support.node import job_path

HOUR_MS = 3_600_000
DEMO = Path(__file__).with_name("demo.yaml")
FREQUENT = "search/poll-feeds"  # Only fires live, which gives a lateness to show.
AGENTS = {
    "billing": ["billing-1"],
    "search": ["search-1", "search-2"],
    "shop": ["shop-1"],
    "reports": [],
}
LOOKS: dict[str, dict[str, Any]] = {
    "en-light": {},
    "en-dark": {"color_scheme": "dark"},
    "zh-light": {"locale": "zh-CN", "timezone_id": "Asia/Shanghai"},
    "zh-dark": {"locale": "zh-CN", "timezone_id": "Asia/Shanghai", "color_scheme": "dark"},
    "en-phone": {"viewport": PHONE},
    "zh-phone": {"viewport": PHONE, "locale": "zh-CN", "color_scheme": "dark"},
}


def wait_for_runs(node: Any) -> None:
    node.wait_until(lambda: not node.runs(state="pending,running"), "the runs to end")


def take_schedules(node: Any) -> dict[str, str]:
    """Leaves the jobs on demand, so that a step of the clock makes none of them late."""
    jobs = [node.job(f"{job['app']}/{job['name']}") for job in node.list("/jobs")]
    left_out = {"cron", "version", "status"}
    for job in jobs:
        fields = {key: value for key, value in job.items() if key not in left_out}
        node.api("PUT", job_path(f"{job['app']}/{job['name']}"), fields)
    worked = (job for job in jobs if "cron" in job and "script" in job)
    return {f"{job['app']}/{job['name']}": job["cron"] for job in worked}


def work_an_hour(node: Any, clock: Any, schedules: dict[str, str], hours_ago: int) -> None:
    """Sets the node's clock to the middle of that hour, and runs what was due in it."""
    start_ms = (now_ms() // HOUR_MS - hours_ago) * HOUR_MS
    step_ms = start_ms + HOUR_MS // 2 - now_ms() if hours_ago else 0
    clock.step_to(step_ms // 1000)
    node.wait_until(lambda: parse_ms(node.get("/info")["now"]) >= start_ms, "the clock to step")
    for job, cron in schedules.items():
        body = {"cron": cron, "zone": "UTC", "after": instant(start_ms - 1), "count": 30}
        for due in node.api("POST", "/schedule/preview", body)["instants"]:
            if parse_ms(due) < min(start_ms + HOUR_MS, now_ms()):
                node.trigger(job, due=due)
    wait_for_runs(node)


def work_a_day(rig: Any) -> Any:
    node = rig.node("--zone", "UTC", start=False)
    clock = FalseClock(node, -25 * 3600)
    node.start()
    for app, names in AGENTS.items():
        node.add_app(app, title=app.title())
        for name in names:
            rig.agent(node, app, "--label", "region=west", name=name)
    node.cli("apply", DEMO)
    schedules = take_schedules(node)
    del schedules[FREQUENT]
    for hours_ago in range(23, -1, -1):
        work_an_hour(node, clock, schedules, hours_ago)
    node.stop()  # So that the overview does not warn of the clock's steps.
    node.start()
    for app, names in AGENTS.items():
        node.wait_executors(app, len(names))
    node.cli("apply", DEMO)
    node.cli("job", "pause", "billing/dunning-letters", "--reason", "Waiting for the new wording")
    node.wait_until(lambda: node.runs(FREQUENT, state="succeeded", since="now-1m"), "a firing")
    return node


def save_every_page(browser: Any, node: Any, folder: Path) -> None:
    workflow_run = node.trigger("billing/month-end")["firing"]
    run = node.trigger("search/refresh-index")["firing"]
    wait_for_runs(node)
    pages = every_page("billing/settle-payments", "billing/month-end", run, workflow_run)
    for look, options in LOOKS.items():
        console = Console(browser, node.url, **options)
        console.open().locator("form").wait_for()
        console.page.screenshot(path=folder / f"sign-in.{look}.png")
        console.sign_in("admin", node.password)
        for name, place in pages.items():
            console.visit(*place)
            path = folder / f"{name}.{look}.png"
            console.page.screenshot(path=path, full_page=True, animations="disabled")
        console.close()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Rig(Path(folder)) as rig, chromium() as browser:
        node = work_a_day(rig)
        console = Console(browser, node.url, viewport={"width": 1360, "height": 912})
        console.sign_in("admin", node.password).visit("", ".halves tbody")
        console.page.screenshot(path=TOP / "docs/console.png")
        console.close()
        if sys.argv[1:]:
            save_every_page(browser, node, Path(sys.argv[1]))


if __name__ == "__main__":
    main()
