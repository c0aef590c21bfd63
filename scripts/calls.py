"""Checks that src/ can be read from the bottom up: small folders, and calls that go one way.

No files may call each other in a circle, and no folders may do so by calls or by includes.
Code that decides may use no clock, store, loop, thread or shared randomness.
"""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from pathlib import Path

MOST_FILES = 16
NOT_CODE = re.compile(r'/\*.*?\*/|"(?:\\.|[^"\\])*"|\'(?:\\.|[^\'\\])*\'', re.DOTALL)
# clang-format starts every definition in the first column.
DEFINITION = re.compile(r"^(static )?\w[\w \n*]*?\b(\w+)(?:\([^;{]*\) \{|(?:\[\w*\])? =)", re.M)
# A name that is called, or whose address is passed on. A struct's member is neither.
USE = re.compile(r"(?<![\w.>])(\w+_\w+)(?=[(,)\[.;]| \})")
INCLUDE = re.compile(r'^#include "([^"]+/[^"]+)"', re.M)

PURE = [
    "engine/",
    "cluster/core/",
    "sdk/core/",
    "roster/member",
    "roster/heartbeats",
    "roster/lease",
    "dispatch/link/inboxes",
    "dispatch/link/intake",
    "dispatch/stock/send_queues",
]
IMPURE = re.compile(
    r"\b(g_get_\w+_time|clock_now_ms|g_random_\w+|g_usleep|g_thread_\w+|loop_\w+|sql_\w+"
    r"|store_\w+|http_(?:client|exchange)_\w+)\("
)

# For each file or folder: those that it uses, with one reason each.
Graph = dict[Path, dict[Path, str]]


def calls(root: Path) -> Graph:
    code = {path: NOT_CODE.sub("", path.read_text()) for path in sorted(root.rglob("*.c"))}
    definitions = {path: DEFINITION.findall(text) for path, text in code.items()}
    homes = {name: path for path in code for static, name in definitions[path] if not static}
    graph: Graph = defaultdict(dict)
    for path, text in code.items():
        own = {name for _, name in definitions[path]}
        for name in sorted(set(USE.findall(text)) & homes.keys() - own):
            graph[path].setdefault(homes[name], f"{path} uses {name}")
    return graph


def between_folders(root: Path, files: Graph) -> Graph:
    uses = [(path, used, why) for path in files for used, why in files[path].items()]
    for path in sorted(root.rglob("*.[ch]")):
        for header in INCLUDE.findall(path.read_text()):
            uses.append((path, root / header, f"{path} includes {header}"))
    graph: Graph = defaultdict(dict)
    for path, used, why in uses:
        if path.parent != used.parent:
            graph[path.parent].setdefault(used.parent, why)
    return graph


def circles(graph: Graph) -> Iterator[str]:
    """Names one circle after another, and takes the last step of each out of the graph."""
    while True:
        try:
            TopologicalSorter(graph).prepare()
            return
        except CycleError as error:
            steps = list(pairwise(reversed(error.args[1])))
        yield "a circle: " + "; ".join(graph[user][used] for user, used in steps)
        del graph[steps[-1][0]][steps[-1][1]]


def faults(root: Path) -> Iterator[str]:
    for folder, count in Counter(path.parent for path in root.rglob("*.c")).items():
        if count > MOST_FILES:
            yield f"{folder} has {count} source files: split it, to {MOST_FILES} at most"
    for start in PURE:
        for path in root.glob(start + ("**/*.c" if start.endswith("/") else "*.c")):
            code = NOT_CODE.sub("", path.read_text())
            for name in set(IMPURE.findall(code)) - {own for _, own in DEFINITION.findall(code)}:
                yield f"{path} must be pure, but calls {name}"
    files = calls(root)
    folders = between_folders(root, files)
    yield from circles(files)
    yield from circles(folders)


def main() -> int:
    found = list(faults(Path(sys.argv[1])))
    for fault in found:
        print(fault)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
