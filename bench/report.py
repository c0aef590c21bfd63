"""Prints figures as Markdown tables."""

import os
import platform
import re
from pathlib import Path
from statistics import median

from bench.measure import STOLEN
from bench.trial import Columns


def hardware() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return (
        f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()}, "
        f"{memory:.0f} GiB, Linux {platform.release()}; load average {os.getloadavg()[0]:.1f}"
    )


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def cell(values: list[float]) -> str:
    """The median, and the spread over repeats."""
    if not values:
        return ""
    low, high = number(min(values)), number(max(values))
    return number(median(values)) + (f" ({low} to {high})" if low != high else "")


def ratios(repeats: list[Columns], peer: str, name: str) -> list[float]:
    """Belfry's figure over the peer's, for each pair that was measured one after the other."""
    pairs = [(columns["belfry"].get(name), columns[peer].get(name)) for columns in repeats]
    return [ours / theirs for ours, theirs in pairs if ours and theirs and name != STOLEN]


def table(repeats: list[Columns]) -> str:
    first, *others = repeats[0]
    peers = others if first == "belfry" else []
    names = {name: None for columns in repeats for figures in columns.values() for name in figures}

    def values(column: str, name: str) -> list[float]:
        return [columns[column][name] for columns in repeats if name in columns[column]]

    rows = [["", first, *others, *(f"belfry / {peer}" for peer in peers)]]
    rows.append(["---"] * len(rows[0]))
    for name in names:
        cells = [cell(values(column, name)) for column in repeats[0]]
        rows.append([name, *cells, *(cell(ratios(repeats, peer, name)) for peer in peers)])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def side_by_side(results: dict[str, list[Columns]]) -> list[Columns]:
    """Gives each scenario one column: its first."""
    return [
        {
            f"`{name}`": next(iter(columns.values()))
            for name, columns in zip(results, repeat, strict=True)
        }
        for repeat in zip(*results.values(), strict=True)
    ]


def fill_page(page: Path, results: dict[str, list[Columns]], headings: dict[str, str]) -> None:
    """Replaces what stands between <!-- NAME... --> and <!-- end -->, once all are measured."""

    def fill(found: re.Match[str]) -> str:
        names = found[1].split()
        if not all(name in headings for name in names):
            return found[0]
        repeats = side_by_side({name: results[name] for name in names})
        figures = table(repeats if len(names) > 1 else results[names[0]])
        legend = "\n".join(headings[name] for name in names)
        return f"<!-- {found[1]} -->\n{legend}\n\n{figures}\n<!-- end -->"

    place = re.compile(r"<!-- ([a-z -]+) -->\n.*?<!-- end -->", re.S)
    page.write_text(place.sub(fill, page.read_text()))
