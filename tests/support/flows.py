"""Workflows whose steps pass data, and an executor that plays their parts."""

import json

from .basics import unique
from .node import OPEN_STATES, job_path


def add_workflow(node, app, *steps, name=None, **fields):
    workflow = f"{app}/{name or unique('flow')}"
    node.api("PUT", job_path(workflow), {"steps": steps, **fields})
    return workflow


def ended(node, run_id):
    node.wait_until(
        lambda: node.run(run_id)["state"] not in OPEN_STATES,
        lambda: f"the end of {node.run(run_id)}",
    )
    return node.run(run_id)


def run_through(node, workflow, **trigger):
    return ended(node, node.trigger(workflow, **trigger)["firing"])


def retry(node, run, **body):
    return ended(node, node.api("POST", f"/runs/{run['id']}/retry", body)["id"])


def steps_of(run):
    return {step["name"]: step for step in run["steps"]}


def states_of(run):
    return " ".join(step["state"] for step in run["steps"])


def player(rig, node, app, **fields):
    """A linked executor with these handlers, beside those of every fake one.

    give    sets the outputs that its params hold, as a JSON object
    double  sets `twice` to its item written twice, but fails for an item in `failing`
    """
    executor = rig.linked(node, app, start=False, abilities=["inputs", "outputs"], **fields)
    executor.failing = set()

    def give(run):
        executor.finish(run.id, outputs=json.loads(run.params))

    def double(run):
        item = run.body["shard_param"]
        if item in executor.failing:
            executor.finish(run.id, "failed", f"cannot take {item}")
        else:
            executor.finish(run.id, outputs={"twice": item * 2})

    executor.handlers |= {"give": give, "double": double}
    return executor.start()


def giving(name, **outputs):
    """A step that sets these outputs."""
    texts = {
        key: each if isinstance(each, str) else json.dumps(each) for key, each in outputs.items()
    }
    return {"job": name, "handler": "give", "params": json.dumps(texts)}


def split_map_reduce(items, **fields):
    return (
        giving("split", items=items),
        {
            "job": "map",
            "handler": "double",
            "needs": ["split"],
            "for_each": "split.items",
            **fields,
        },
        {
            "job": "reduce",
            "handler": "succeed",
            "needs": ["map"],
            "params": "{{outputs.map.twice}}",
        },
    )


def items_seen(executor):
    return [run.body["shard_param"] for run in executor.runs if "shard_param" in run.body]
