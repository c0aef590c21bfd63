"""Each mistake in the set-up is a ConfigError that names it."""

import pytest

import belfry


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"app": None}, "no app is named"),
        ({"name": "x" * 256}, "the executor's name"),
        ({"server": "localhost:8080"}, "is not a URL"),
        ({"server": "http://127.0.0.1:port"}, "is not a URL"),
        ({"server": "http://a:secret@127.0.0.1"}, "user or password"),
        ({"server": " , "}, "is empty"),
        ({"token": "a\nb"}, "one line"),
        ({"capacity": 0}, "capacity"),
        ({"capacity": "8"}, "capacity"),
        ({"cpu": float("nan")}, "cpu"),
        ({"labels": {"zone": 1}}, "label 'zone'"),
        ({"ca_file": __file__}, "the CA file"),
        ({"data_dir": __file__}, "the data folder"),
    ],
)
def test_a_wrong_setting(monkeypatch, closed_url, settings, words):
    monkeypatch.delenv("BELFRY_APP", raising=False)

    with pytest.raises(belfry.ConfigError, match=words):
        belfry.Executor(**{"app": "demo", "server": closed_url, **settings}).start()


async def later(run):
    pass


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda executor: executor.handler("job")(print), "added twice"),
        (lambda executor: executor.handler(print), "needs a name"),
        (lambda executor: executor.handler("other")(None), "must be a function"),
        (lambda executor: executor.dataflow("flow", later, print), "both plain or both async"),
        (lambda executor: executor.add_hooks(before=later), "a plain function"),
        (lambda executor: executor.declare("job", tags={"a set"}), "job 'job': tags"),
    ],
)
def test_a_wrong_addition(mistake, words):
    executor = belfry.Executor("demo")
    executor.handler("job")(print)

    with pytest.raises(belfry.ConfigError, match=words):
        mistake(executor)
