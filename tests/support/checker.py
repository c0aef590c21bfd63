"""Load whose every instant is known, and a check of the store against what the executors saw."""

from collections import Counter, defaultdict

from .basics import instant, now_ms, parse_ms, wait_until
from .lives import together
from .node import OPEN_STATES

# With these params, a delivery says for itself which piece of work it is.
PARAMS = "{{due}} {{shard}} {{attempt}}"


class Load:
    """Jobs at fixed rates. Add the fake executors that serve them to `executors`."""

    def __init__(self):
        self.schedules = {}  # Job to its first instant and its period.
        self.steps = {}  # Workflow to the jobs of its steps.
        self.executors = []
        self.lives = None  # Of the scripts that real agents run, if there are any.
        self.file = {"jobs": [], "workflows": []}
        self.starts_ms = now_ms() + 3000

    def add_job(self, app, name, period_ms=None, **fields):
        job = fields if "script" in fields else {"handler": "succeed", "params": PARAMS} | fields
        self.file["jobs"].append(job | self._schedule(app, name, period_ms))

    def add_workflow(self, app, name, period_ms, steps):
        """A chain of new jobs, each of which needs the one before."""
        for step in steps:
            self.add_job(app, step)
        chain = [{"job": step, "needs": steps[:index][-1:]} for index, step in enumerate(steps)]
        self.file["workflows"].append({"steps": chain} | self._schedule(app, name, period_ms))
        self.steps[f"{app}/{name}"] = [f"{app}/{step}" for step in steps]

    def _schedule(self, app, name, period_ms):
        fields = {"app": app, "name": name}
        if period_ms:
            first_ms = self.starts_ms + 37 * len(self.schedules) % period_ms
            self.schedules[f"{app}/{name}"] = (first_ms, period_ms)
            fields |= {"every": f"{period_ms}ms", "starts": instant(first_ms)}
        return fields

    def start(self, node):
        node.apply(self.file)
        applied_ms = now_ms()
        for job, (first_ms, period_ms) in self.schedules.items():
            if first_ms <= applied_ms:  # On a slow machine, its first instants predate it.
                node.wait_runs(job)
                first_ms = min(parse_ms(run["due"]) for run in node.runs(job))
                self.schedules[job] = (first_ms, period_ms)

    def wait_resumed(self, node, timeout=90):
        """Waits until each job has succeeded for an instant that is later than now."""
        since = instant(now_ms() + 1)
        waiting = set(self.schedules)

        def resumed():
            runs = node.runs(state="succeeded", since=since)
            waiting.difference_update(run["job"] for run in runs if run["due"] >= since)
            return not waiting

        def what():
            return f"{sorted(waiting)} to resume; the first has {node.runs(min(waiting))[-6:]}"

        wait_until(resumed, what, timeout)

    def check(self, node, timeout=90):
        """Asserts the promises for all that was due until now. Returns the count of each state."""
        until_ms = now_ms()
        acknowledged = [pair for one in self.executors for pair in one.acknowledged.copy().items()]
        ended = {run_id for run_id, state in acknowledged if state != "lost"}
        self.wait_resumed(node, timeout)

        def unsettled():
            """In a cluster, a result is acknowledged in the mailbox, before its run shows it."""
            runs = node.runs(state=",".join([*OPEN_STATES, "lost"]))
            return [
                run
                for run in runs
                if run["id"] in ended or run["state"] != "lost" and parse_ms(run["due"]) <= until_ms
            ]

        wait_until(lambda: not unsettled(), lambda: f"these to end: {unsettled()[:5]}", timeout)
        runs = node.runs()
        deliveries = [run for executor in self.executors for run in executor.runs]
        lives = self.lives.all() if self.lives else []
        found = violations(
            self.schedules, self.steps, until_ms, runs, deliveries, acknowledged, lives
        )
        assert not found, f"{len(found)} violations:\n" + "\n".join(found[:20])
        return Counter(run["state"] for run in runs)


def violations(schedules, steps, until_ms, runs, deliveries, acknowledged, lives=()):
    stored = {run["id"]: run for run in runs}
    settled = [run for run in runs if parse_ms(run["due"]) <= until_ms]
    in_time = [seen for seen in deliveries if due_ms_of(seen) <= until_ms]
    return [
        *repeats("stored", [run["id"] for run in runs]),
        *repeats("delivered", [seen.id for seen in deliveries]),
        *repeats("delivered", [(seen.job_id, seen.params) for seen in deliveries]),
        *early(deliveries),
        *unaccounted(schedules, until_ms, settled),
        *unrecorded(stored, in_time),
        *invented(steps, settled, [*deliveries, *lives]),
        *together(lives),
        *unknown(stored, [life for life in lives if life.first_ms <= until_ms]),
        *forgotten(stored, acknowledged),
    ]


def repeats(verb, keys):
    return [f"{key} was {verb} {count} times" for key, count in Counter(keys).items() if count > 1]


def due_ms_of(seen):
    return parse_ms(seen.params.split()[0])


def early(deliveries):
    return [f"{seen} came early" for seen in deliveries if seen.at_ms < due_ms_of(seen) - 1000]


def unaccounted(schedules, until_ms, runs):
    firings = defaultdict(dict)
    for run in runs:
        if run["cause"] == "schedule":
            firings[run["job"]].setdefault(run["firing"], run)
    for job, (first_ms, period_ms) in schedules.items():
        covered = Counter()
        for run in firings[job].values():
            last_ms = parse_ms(run.get("due_until", run["due"]))
            instants = range(parse_ms(run["due"]), last_ms + 1, period_ms)
            covered.update(due_ms for due_ms in instants if due_ms <= until_ms)
            if run.get("count", 1) != len(instants):
                yield f"the count does not fit the span of {run}"
            if run["state"] in ("missed", "skipped") and "reason" not in run:
                yield f"no reason is given for {run}"
        due = range(first_ms, until_ms + 1, period_ms)
        for due_ms in sorted({*due, *covered}):
            if covered[due_ms] != (due_ms in due):
                yield f"{job} at {instant(due_ms)} is accounted for {covered[due_ms]} times"


def unrecorded(stored, deliveries):
    for seen in deliveries:
        run = stored.get(seen.id)
        work = run and (run["job_id"], f"{run['due']} {run['shard']} {run['attempt']}")
        params = seen.params.partition(" #")[0]  # A trigger may be numbered.
        if work != (seen.job_id, params) or run["state"] in ("missed", "skipped"):
            yield f"{seen} was delivered, but the store has {run}"


def unknown(stored, lives):
    for life in lives:
        run = stored.get(life.id)
        work = run and (run["job"], run["firing"], run["shard"], run["attempt"])
        if work != (life.job, life.firing, life.shard, life.attempt):
            yield f"{life} ran, but the store has {run}"


def invented(steps, runs, deliveries):
    delivered = {seen.id for seen in deliveries}
    successes = [run for run in runs if run["state"] == "succeeded"]
    succeeded = {(run["job"], run["due"]) for run in successes}
    for run in successes:
        if run["job"] in steps:
            if not all((step, run["due"]) in succeeded for step in steps[run["job"]]):
                yield f"a step did not succeed in {run}"
        elif run["id"] not in delivered:
            yield f"no executor saw {run}"


def forgotten(stored, acknowledged):
    for run_id, state in acknowledged:
        if stored.get(run_id, {}).get("state") != state:
            yield f"{run_id} was acknowledged as {state}, but the store has {stored.get(run_id)}"
