"""A tablebase for the game of Chomp.

A position is text, such as "6x13" or "5,5,3", or any sequence of row lengths. So "6x13" is the bar, and (6, 13) is two
rows. A bite is (row, col), counted from 1 at the poison. Long calls release the GIL, and stop on Ctrl-C.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from datetime import timedelta
from typing import TYPE_CHECKING, Literal

from . import _convert, _native
from ._convert import Position, Record
from .errors import BadPosition, ChompError, DamagedTable, NotInTable
from .records import Answer, Bound, Move, Plan, Sum
from .table import Table, answer_of

if TYPE_CHECKING:
    from ._native import Campaign, Order

__version__ = _native.VERSION
__all__ = [
    "Answer",
    "BadPosition",
    "Bound",
    "ChompError",
    "DamagedTable",
    "Move",
    "NotInTable",
    "Plan",
    "Sum",
    "Table",
    "atlas",
    "generate",
    "plan",
    "search",
    "solve",
]

Game = Literal["chomp", "yucky"]
Method = Literal["auto", "blocks", "rows"]


def _sides(box: Sequence[int] | None) -> list[int]:
    return [] if box is None else [_convert.count(side, "a side") for side in box]


def _order(game: Game, box: Sequence[int] | None, squares: int | None, method: Method, values: bool) -> Order:
    limit = _convert.optional_count(squares, "squares")
    return {
        "game": game,
        "sides": _sides(box),
        "squares": limit,
        "method": method,
        "values": bool(values),
        "repair": False,
    }


def generate(
    path: str | os.PathLike[str] = "tables/chomp",
    *,
    box: Sequence[int] | None = None,
    squares: int | None = None,
    game: Game = "chomp",
    values: bool = False,
    repair: bool = False,
    method: Method = "auto",
    threads: int | None = None,
    memory: int | str | None = None,
    progress: bool = True,
) -> Table:
    """Make, resume or grow the table of every position within a box, of up to some squares, or both; and open it.

    With neither it finishes the table that is there, and with `repair` it repairs that. With `values` it also stores
    Grundy values and distances. `memory` is in bytes, or a size such as "8GiB". After Ctrl-C the same call carries on.
    """
    order = _order(game, box, squares, method, values)
    order["repair"] = bool(repair)
    if not order["sides"] and squares is None and not (os.path.isdir(path) and os.listdir(path)):
        raise BadPosition("give box, squares or both")
    _native.generate(path, order, _convert.settings(threads, memory, progress))
    return Table(path)


def plan(
    path: str | os.PathLike[str] = "tables/chomp",
    *,
    box: Sequence[int] | None = None,
    squares: int | None = None,
    game: Game = "chomp",
    values: bool = False,
    method: Method = "auto",
    threads: int | None = None,
    memory: int | str | None = None,
) -> Plan:
    """Predict the time, memory and disk of `generate` with the same arguments, and change nothing."""
    order = _order(game, box, squares, method, values)
    return Plan(**_native.plan(path, order, _convert.settings(threads, memory, False)))


def solve(
    position: Position, *, game: Game = "chomp", memory: int | str | None = None, progress: bool = False
) -> Answer:
    """Answer a position without a table: as published, by a theorem, or by solving up to a billion sub-diagrams.

    Up to about 13x13 it has values. An infinite position is text, such as "w,5,3".
    """
    return answer_of(_native.solve(_convert.one(position), game, _convert.settings(None, memory, progress)))


def atlas(min_moves: int = 0) -> list[Record]:
    """Give the published bars, as `Table.bars` does, each with its `check`.

    Those longer than 1000 are listed only if they are of note.
    """
    bars, checks = _native.atlas()
    checked = zip(_convert.bar_records(bars, 0), checks, strict=True)
    return [record | {"check": check} for record, check in checked if record["winning_moves"] >= min_moves]


def search(
    rows: int | None = None,
    cols: int | None = None,
    *,
    squares: int | None = None,
    boxes: Iterable[Sequence[int]] | None = None,
    time: float | timedelta | None = None,
    out: str | os.PathLike[str] | None = None,
    fresh: bool = False,
    values: bool = False,
    min_moves: int = 0,
    checkpoint: str | os.PathLike[str] | None = None,
    threads: int | None = None,
    memory: int | str | None = None,
    progress: bool = True,
) -> list[Record]:
    """Find the winning moves of bars without storing a table, and give them as `Table.bars` does.

    `search(rows, cols)` solves one box and keeps nothing; with a `checkpoint` file it can resume. With `squares`,
    `boxes` or `time` (in seconds) it does what `chomp search` does, and keeps its results in the directory `out`.
    """
    settings = _convert.settings(threads, memory, progress)
    is_one_box = rows is not None or cols is not None
    if [is_one_box, squares is not None, boxes is not None, time is not None].count(True) != 1:
        raise BadPosition("give rows and cols, or one of squares, boxes and time")
    if is_one_box:
        if rows is None or cols is None or out is not None or values:
            raise BadPosition("one box takes rows and cols, and no out or values. For those, give boxes=[(rows, cols)]")
        sides = (_convert.count(rows, "rows"), _convert.count(cols, "cols"))
        return _convert.bar_records(_native.search(sides, checkpoint, settings), min_moves)
    goal = [_sides(box) for box in boxes or ()]
    if checkpoint is not None or any(len(sides) != 2 for sides in goal):
        raise BadPosition("each box has two sides, and such a search keeps its checkpoints in out")
    campaign: Campaign = {
        "squares": _convert.optional_count(squares, "squares"),
        "boxes": goal,
        "seconds": time.total_seconds() if isinstance(time, timedelta) else time,
        "out": "tables/search" if out is None else out,
        "fresh": bool(fresh),
        "min_moves": _convert.count(min_moves, "min_moves"),
        "values": bool(values),
    }
    return _convert.bar_records(_native.campaign(campaign, settings), min_moves)
