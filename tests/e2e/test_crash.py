"""A loaded node is killed at random moments, and keeps its promises."""

import random
import threading
import time

from support import wait_until
from support.checker import Load
from support.keyed import KeyedLoad

KILLS = 8
# What `all` has missed runs in turns, so it needs slack to catch up.
PERIODS_MS = {"once": (200, 300, 1000), "none": (200, 300, 1000), "all": (1000, 2000)}


def test_sigkill_loses_and_repeats_nothing(rig):
    chance = random.Random(2)
    node = rig.node()
    stock, linked = node.add_app(lost_after="3s"), node.add_app()
    load = Load()
    load.executors += [rig.stock(node, stock, dialect) for dialect in ("2.2", "3.5", "go")]
    load.executors += [rig.linked(node, linked) for _ in range(2)]
    for app in (stock, linked):
        for misfire, periods_ms in PERIODS_MS.items():
            for period_ms in periods_ms:
                policy = {"misfire": misfire, "misfire_after": "1s", "queue_limit": 3}
                load.add_job(app, f"{misfire}-{period_ms}", period_ms, **policy)
        load.add_job(app, "sharded", 1000, shards={"count": 3})
        load.add_job(app, "retried", 1000, retries=1, retry_delay="100ms")
    load.start(node)
    shop = node.add_app(lost_after="3s")
    tills = [rig.linked(node, shop), rig.stock(node, shop)]
    load.executors += tills
    keyed = rig.own(KeyedLoad(node, shop, tills, node.url, pause=0))

    # Killed as a run arrives, the node has sent it and cannot have learnt so.
    armed = threading.Lock()
    armed.acquire()
    for executor in load.executors:

        def succeed(run, executor=executor):
            if armed.acquire(blocking=False):
                node.popen.kill()
            executor.finish(run.id)

        executor.handlers["succeed"] = succeed

    def delivered():
        return sum(len(executor.runs) for executor in load.executors)

    for kill in range(KILLS):
        enough = delivered() + chance.randint(1, 80)
        triggers = len(keyed.firings) + chance.randint(10, 30)
        wait_until(lambda enough=enough: delivered() >= enough, "runs to flow")
        wait_until(lambda triggers=triggers: len(keyed.firings) >= triggers, "triggers to flow")
        if kill % 2:
            armed.release()
            node.wait()
        else:
            node.kill()
        time.sleep(chance.choice([0, 0, 0.3, 1.5]))  # The length of the outage.
        node.start()

    keyed.close()
    states = keyed.check(node)
    assert states["succeeded"] > 30 and states["killed"] > 5, states
    states = load.check(node)
    assert states["succeeded"] > 200, states
    assert states["missed"] > 0, states
