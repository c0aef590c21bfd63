"""`apply` warns of text that looks like a placeholder and will not be filled in."""

import pytest


def warnings_of(node, app, steps=None, **fields):
    if not fields.keys() & {"script", "command", "http"}:
        fields["handler"] = "h"
    file = {"jobs": [{"app": app, "name": name, "handler": "h"} for name in ("a", "b")]}
    file["jobs"].append({"app": app, "name": "j"} | fields)
    file["workflows"] = [{"app": app, "name": "flow", "steps": steps}] if steps else []
    lines = node.apply(file).stderr.splitlines()
    return "\n".join(line for line in lines if "{{" in line or "braces" in line)


@pytest.mark.parametrize(
    ("fields", "advice"),
    [
        ({"params": "{{dew}}"}, "did you mean {{due}}?"),
        ({"params": "{{Due-1d:%F}}"}, "did you mean {{due-1d:%F}}?"),
        ({"params": "{{due -1d}}"}, "did you mean {{due-1d}}?"),
        ({"params": "{{due\u20131d}}"}, "a typographic dash"),
        ({"params": "{{due} x"}, "lacks its closing }}"),
        ({"params": "{{execution_date}}"}, "there are {{due}}, "),
        ({"params": "{{due-1b}}"}, "set calendar"),
        ({"params": "{{due:yyyy-MM-dd}}"}, "has no % in its format"),
        ({"http": {"url": "/x/{{due-1d:YYYYMMDD}}"}}, "has no % in its format"),
        ({"params": "{{due-1m:%Y-%m}}"}, "months are M"),
        ({"params": "{{due:%Y-%M-%d}}"}, "the month is %m"),
        ({"params": "{{due:%F %H:%m}}"}, "the minute is %M"),
        ({"params": "{{needs.aa}}"}, "is always empty"),
        ({"http": {"url": "/x/{{runid}}"}}, "did you mean {{run_id}}?"),
        ({"command": ["echo", "{{due}}"]}, "command[1]: {{due}} stays as it is"),
        ({"command": ["true"], "env": {"N": "{{shard}}"}}, "$BELFRY_RUN_SHARD"),
        (
            {"script": {"source": "echo {{due:%F}}"}},
            "put it in params, and read $BELFRY_RUN_PARAMS",
        ),
        ({"properties": {"day": "{{due}}"}}, "put it in params"),
    ],
)
def test_a_job(node, app, fields, advice):
    assert advice in warnings_of(node, app, **fields)


@pytest.mark.parametrize(
    ("step", "advice"),
    [
        ({"needs": ["a"], "params": "{{needs.aa}}"}, "did you mean {{needs.a}}?"),
        ({"needs": ["a"], "params": "{{needs.b}}"}, "add 'b' to its needs"),
    ],
)
def test_a_step(node, app, step, advice):
    assert advice in warnings_of(node, app, [{"job": "a"}, {"job": "b"}, {"job": "j"} | step])


def test_text_that_is_right_or_not_ours_is_let_be(node, app):
    steps = [{"job": "a"}, {"job": "j", "needs": ["a"]}]
    params = '{{due-1M:%Y-%m}} {{ shard }} {{needs.a}} {{.Name}} {{"a": 1}} {"a":{"b":{{attempt}}}}'
    script = {"source": "docker ps --format '{{.Names}}'; echo {{name}}"}
    assert warnings_of(node, app, steps, params=params, script=script) == ""
    params = "{{due-5m}} {{due-5m:%s}} {{due-5m:%-H%M}} {{due-1h30m:%F}} {{due:%F %%M}}"
    assert warnings_of(node, app, params=params) == ""


def test_a_secret_is_not_quoted(node, app):
    http = {"url": "/x", "headers": {"Authorization": "{{hunter2}}"}}
    said = warnings_of(node, app, http=http)
    assert "http.headers.Authorization" in said
    assert "hunter2" not in said
