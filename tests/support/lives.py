"""Scripts that say when they are alive, so that a test can see two attempts at a shard overlap."""

import itertools
from collections import defaultdict
from dataclasses import dataclass

from .basics import wait_until

# One file for each run: its first line names the shard, and each line after is a time in ms.
SOURCE = """
trap '{on_term}' TERM
life={folder}/$BELFRY_RUN_ID
echo $BELFRY_RUN_JOB $BELFRY_RUN_FIRING $BELFRY_RUN_SHARD $BELFRY_RUN_ATTEMPT >>$life
until [ -e {folder}/go ] || (( {seconds} && SECONDS >= {seconds} )); do
    echo $(( ${{EPOCHREALTIME/[.,]}} / 1000 )) >>$life
    sleep 0.2
done
echo finished
"""


@dataclass
class Life:
    id: int
    job: str
    firing: int
    shard: int
    attempt: int
    first_ms: int
    last_ms: int


class Lives:
    def __init__(self, folder):
        self.folder = folder

    def script(self, seconds=0, deaf=False):
        """A job's field. It runs for so long, or until release(). If deaf, SIGKILL must end it."""
        on_term = ":" if deaf else "exit 1"
        source = SOURCE.format(folder=self.folder, seconds=seconds, on_term=on_term)
        return {"language": "shell", "source": source}

    def release(self):
        (self.folder / "go").touch()

    close = release

    def all(self, job=None):
        found = []
        for path in self.folder.glob("[0-9]*"):
            lines = path.read_text().split("\n")[:-1]
            assert sum(" " in line for line in lines) <= 1, f"run {path.name} started twice"
            if len(lines) > 1:
                name, *numbers = lines[0].split()
                times = int(lines[1]), int(lines[-1])
                found.append(Life(int(path.name), name, *map(int, numbers), *times))
        return sorted((life for life in found if job in (None, life.job)), key=lambda one: one.id)

    def wait(self, job, count=1, timeout=90):
        wait_until(lambda: len(self.all(job)) >= count, f"{count} live run(s) of {job}", timeout)
        return self.all(job)

    def wait_alive_at(self, job, time_ms, timeout=90):
        """Waits until the job's first run has shown life after that time."""
        wait_until(lambda: self.wait(job)[0].last_ms > time_ms, f"{job} to live on", timeout)


def together(lives):
    """Names each two attempts at one shard that were alive at the same time."""
    shards = defaultdict(list)
    for life in lives:
        shards[life.firing, life.shard].append(life)
    return [
        f"two attempts were alive together: {a} and {b}"
        for attempts in shards.values()
        for a, b in itertools.combinations(attempts, 2)
        if max(a.first_ms, b.first_ms) <= min(a.last_ms, b.last_ms)
    ]
