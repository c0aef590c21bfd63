"""A real agent under a scripted node."""

from .sdk import ScriptedNode


def scripted_agent(rig, *flags, **options):
    """Returns the node, with its `agent` and that agent's `cache` folder."""
    scripted = rig.own(ScriptedNode())
    scripted.agent = rig.agent(scripted, "demo", *flags, wait=False, **options)
    scripted.cache = scripted.agent.folder / "data/cache"
    return scripted
