"""Inputs, a hook's body and outputs, as a script on `belfry agent` meets them."""

import json
import os
from pathlib import Path

import pytest

from support.sdk import ScriptedNode, shell


@pytest.fixture(scope="module")
def scripted(module_rig):
    scripted = module_rig.own(ScriptedNode())
    module_rig.agent(scripted, "demo", "--allow-user", "nobody", wait=False)
    return scripted


def result_of(scripted, task, **fields):
    run = scripted.start(task, **fields)
    scripted.wait_result(run)
    return scripted.reported("results", run)[0]


AS_NOBODY = pytest.param(
    {"user": "nobody"},
    marks=pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user"),
)


@pytest.mark.parametrize("how", [{}, AS_NOBODY])
def test_a_script_reads_inputs_and_a_body_and_sets_outputs(scripted, how):
    source = """
        echo "inputs=$BELFRY_RUN_INPUTS" >> $BELFRY_RUN_OUTPUTS
        echo "size=$(wc -c < $BELFRY_RUN_BODY)" >> $BELFRY_RUN_OUTPUTS
        sed -i s/^size/bytes/ $BELFRY_RUN_OUTPUTS
        mkdir -p ${0%/*}/left/behind && chmod 0 ${0%/*}/left && dirname $0
    """
    inputs = {"day": '$(x) "南"\n'}

    result = result_of(scripted, shell(source) | how, inputs=inputs, body="é" * 524288)

    assert result["state"] == "succeeded" and not Path(result["message"]).exists()
    assert json.loads(result["outputs"]["inputs"]) == inputs
    assert result["outputs"]["bytes"] == "1048576"


def test_without_them_a_command_finds_them_empty(scripted):
    command = ["sh", "-c", 'echo "$BELFRY_RUN_INPUTS<$(cat "$BELFRY_RUN_BODY")>"']
    result = result_of(scripted, {"command": command})
    assert result["message"] == "{}<>" and "outputs" not in result
    assert {"inputs", "body", "outputs"} <= set(scripted.polls[0]["abilities"])


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("printf 'a=1\\n[\\n' > $F", "$BELFRY_RUN_OUTPUTS: line 2: must be NAME=VALUE"),
        ("echo a.b=1 > $F", "output 'a.b': a name has"),
        ("seq -f n%g=1 65 > $F", "output 'n65': a run has at most 64 outputs"),
        ("printf a=%0262144d 1 > $F", "output 'a': a run's outputs have at most 256 KiB"),
        ("yes a=1 | head -c 2M > $F", "is larger than 1 MiB"),
        ("ln -sf $0 $F", "must stay a plain file"),
        ("rm $F; mkfifo $F", "must stay a plain file"),
        ("echo nonsense > $F; exit 3", "exit status 3"),
    ],
)
def test_bad_outputs_fail_the_run_with_the_cause(scripted, source, cause):
    state, message, _ = scripted.perform(shell(f"F=$BELFRY_RUN_OUTPUTS; {source}"))
    assert state == "failed" and cause in message
