#!/usr/bin/env python3
"""Prove a list of Chomp's losing positions by the rules alone.

Usage: check_losses.py ROWSxCOLS FILE

FILE is what `chomp export` writes for that box: one position on each line, as row lengths in square brackets. The list
is right if no listed position can move to a listed one, and every other position can. This needs nothing but Python.
"""

import itertools
import re
import sys
from collections.abc import Iterator
from typing import NoReturn

Position = tuple[int, ...]


def fail(code: int, message: str) -> NoReturn:
    print(message, file=sys.stderr)
    sys.exit(code)


def moves(position: Position) -> Iterator[tuple[str, Position]]:
    """Yield each bite but the poison, with what it leaves."""
    for row, length in enumerate(position):
        for kept in range(1 if row == 0 else 0, length):
            yield f"({row + 1},{kept + 1})", position[:row] + tuple(min(kept, other) for other in position[row:])


def name(position: Position) -> str:
    return ",".join(str(length) for length in position if length)


def read_losses(path: str, rows: int, cols: int) -> set[Position]:
    losses = set()
    with open(path, encoding="utf-8") as file:
        for text in re.findall(r"\[(.*?)\]", file.read()):
            lengths = [int(digits) for digits in re.findall(r"\d+", text)]
            if not 0 < len(lengths) <= rows or not 0 < lengths[0] <= cols or lengths != sorted(lengths, reverse=True):
                fail(2, f"[{text}] is not a position within {rows}x{cols}. Export with --max-rows and --max-cols")
            losses.add(tuple(lengths) + (0,) * (rows - len(lengths)))
    if not losses:
        fail(2, f"{path} has no position in square brackets. Give it the output of chomp export")
    return losses


def main() -> None:
    box = re.fullmatch(r"([1-9]\d*)[xX]([1-9]\d*)", sys.argv[1]) if len(sys.argv) == 3 else None
    if not box:
        fail(2, "Usage: check_losses.py ROWSxCOLS FILE")
    rows, cols = int(box[1]), int(box[2])
    try:
        losses = read_losses(sys.argv[2], rows, cols)
    except (OSError, UnicodeError) as error:
        fail(2, f"Cannot read {sys.argv[2]} as UTF-8 text: {error}")

    count = 0
    for rising in itertools.combinations_with_replacement(range(cols + 1), rows):
        position = rising[::-1]
        if position[0] == 0:
            continue
        reached = next((left for _, left in moves(position) if left in losses), None)
        if position in losses and reached:
            fail(1, f"Wrong: {name(position)} is listed, but can move to {name(reached)}, which is listed too.")
        if position not in losses and not reached:
            fail(1, f"Wrong: {name(position)} is not listed, but has no move to a listed position.")
        count += 1

    winning = [bite for bite, left in moves((cols,) * rows) if left in losses]
    print(f"Proved: of the {count:,} positions within {rows}x{cols}, exactly these {len(losses):,} lose.")
    print(f"The winning moves of {rows}x{cols}: {' '.join(winning) or 'none'}")


if __name__ == "__main__":
    main()
