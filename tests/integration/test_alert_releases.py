"""The release before reads the same tables, and must bear the kinds of alert that it lacks."""

from support import Reply, earlier, wait_until
from support.by_hand import HandStore
from support.cluster import FalseClock


def test_the_earlier_release_takes_over_alerts_of_later_kinds(rig):
    store = HandStore(rig, None, "sqlite")
    node = store.node("--allow-net", "127.0.0.1", start=False)
    clock = FalseClock(node, 0)
    node.start()
    hook = rig.server(lambda request: Reply("away", 503))
    node.api("PUT", "/channels/ops", {"type": "webhook", "url": hook.url})
    app = node.add_app(alert=["ops"])
    unreadable = node.add_job(app, every="1d", remind_every="1s")
    node.stop()
    store.rewrite(unreadable, from_a_later_release=1)
    node.start()
    clock.step_to(3600)
    firing = "SELECT COUNT(*) FROM outbox WHERE status = 0"
    wait_until(lambda: store.sql(firing) == [(2,)], "the news of both")
    node.stop()

    hook.answer = lambda request: {}
    hook.requests.clear()
    node.binary = earlier.binary()
    node.start()
    [digest] = wait_until(lambda: hook.requests, "the backlog")
    assert f"{unreadable} missed its time" in digest.json["text"]
    assert "Belfry's clock failed" in digest.json["text"]

    rig.stock(node, app)
    failing = node.add_job(app, handler="fail")
    node.trigger(failing)
    wait_until(lambda: hook.requests[-1].json["job"] == failing, "its own alerts to go on")
