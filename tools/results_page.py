"""Prints tables/README.md with its tables made anew from the published runs. Its argument is the chomp to use."""

import csv
import io
import json
import re
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

TABLES = Path(__file__).resolve().parent.parent / "tables"
PROVED = ("solved twice", "theorem")
#: A box with fewer positions lies within a larger one, and is left off the page.
LEAST_LISTED_POSITIONS = 2 * 10**12

Sides = tuple[int, int]
Bars = dict[Sides, dict[str, str]]


def atlas(*flags: str) -> subprocess.CompletedProcess[str]:
    command = [sys.argv[1], "atlas", "published", *flags]
    return subprocess.run(command, cwd=TABLES, check=True, capture_output=True, text=True)


def table(heading: str, alignment: str, rows: Iterable[Iterable[object]]) -> str:
    return "\n".join([heading, alignment, *("| " + " | ".join(map(str, row)) + " |" for row in rows)])


def names(bars: Iterable[Sides]) -> str:
    return ", ".join(f"{rows}x{cols}" for rows, cols in bars)


def largest_boxes(bars: set[Sides]) -> list[Sides]:
    """List the largest boxes, of three rows or more, all of whose longer bars are among these."""
    lengths: dict[int, int] = {}
    for rows in range(3, max(rows for rows, _ in bars) + 1):
        length = rows
        while (rows, length + 1) in bars and length < lengths.get(rows - 1, sys.maxsize):
            length += 1
        lengths[rows] = length
    lengths = {rows: cols for rows, cols in lengths.items() if cols > rows}
    return [(rows, cols) for rows, cols in lengths.items() if cols > lengths.get(rows + 1, 0)]


def reach(bars: Bars, coverage: str) -> str:
    solved, proved = re.findall(r"up to (\d+)", coverage)[-2:]
    twice = {sides for sides, bar in bars.items() if bar["check"] in PROVED}
    rows = [
        ("Solved twice", f"{proved} squares", names(largest_boxes(twice))),
        ("Solved at least once", f"{solved} squares", names(largest_boxes(set(bars)))),
    ]
    return table("| Reach | Every bar of up to | And every bar within |", "|---|--:|---|", rows)


def route(solving: dict[str, Any]) -> str:
    way = solving["route"]
    heads = way["head_rows"] and f"heads of {way['head_rows']}"
    minutes = solving["cpu_seconds"] and f" ({solving['cpu_seconds'] / 60:.0f})"
    parts = [way["method"] or "not recorded", way["is_mirrored"] and "mirrored", heads, way["state"]]
    return ", ".join(filter(None, parts)) + (minutes or "")


def runs() -> str:
    rows = []
    for run in json.loads(atlas("--runs").stdout):
        folder, record = TABLES / run["name"], run["record"]
        counts = folder / "layers.csv" if (folder / "layers.csv").exists() else folder / "totals.csv"
        positions = sum(int(row["positions"]) for row in csv.DictReader(counts.read_text().splitlines()))
        if positions >= LEAST_LISTED_POSITIONS or len(record["bound"]["box"]) != 2 or record["value_solvings"]:
            routes = "; ".join(map(route, record["solvings"]))
            row = (f"[{folder.name}]({run['name']})", f"{positions:,}", f"{record['losing']:,}", routes)
            rows.append(((len(record["bound"]["box"]) != 2, record["bound"]["box"], folder.name), row))
    heading = "| Run | Positions | Losing | Routes (minutes of CPU) |"
    return table(heading, "|---|--:|--:|---|", (row for _, row in sorted(rows)))


def finds(bars: Bars) -> str:
    groups: dict[tuple[str, str], list[Sides]] = {}
    for sides, bar in bars.items():
        if int(bar["winning_moves"]) > 1:
            solvers = {"true": ", by two solvers", "false": ", by one solver", "": ""}[bar["by_other_solver"]]
            groups.setdefault((bar["winning_moves"], bar["check"].capitalize() + solvers), []).append(sides)
    rows = ((check, moves, names(found)) for (moves, check), found in sorted(groups.items(), reverse=True))
    return table("| Check | Winning moves | Bars |", "|---|--:|---|", rows)


def main() -> None:
    listed = atlas("--format", "csv")
    bars = {(int(bar["rows"]), int(bar["cols"])): bar for bar in csv.DictReader(io.StringIO(listed.stdout))}
    page = (TABLES / "README.md").read_text()
    for made in [reach(bars, listed.stderr), runs(), finds(bars)]:
        first_heading = re.escape(made.split(" | ")[0])
        page, count = re.subn(rf"^{first_heading} .*(\n\|.*)*", made, page, flags=re.MULTILINE)
        if count != 1:
            sys.exit(f"tables/README.md must have one table that starts as this does:\n{made}")
    print(page, end="")


main()
