"""A tablebase for the game of Chomp.

A position is text, such as "6x13" or "5,5,3", or any sequence of row lengths. A bite is (row, col), counted from 1 at
the poison. Long calls release the GIL, and stop on Ctrl-C.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING, Literal

import numpy as np
import numpy.typing as npt

from . import _convert, _native
from ._convert import Position, Record
from .errors import BadPosition, ChompError, DamagedTable, NotInTable

if TYPE_CHECKING:
    from ._native import AnswerRecord

__all__ = ["Answer", "BadPosition", "ChompError", "DamagedTable", "NotInTable", "Table", "generate", "search", "solve"]


@dataclass(frozen=True)
class Answer:
    """What is known of a position. The Grundy value and the distance are None where there are no values."""

    position: tuple[int, ...]
    outcome: Literal["win", "loss"]
    winning_moves: list[tuple[int, int]]
    grundy: int | None
    distance: int | None


def _answer(record: AnswerRecord) -> Answer:
    rows, moves, values = record
    grundy, distance = values or (None, None)
    return Answer(tuple(rows), "win" if moves else "loss", moves, grundy, distance)


class Table:
    """An open table. It never writes, and may be used beside a running generator."""

    def __init__(self, path: str | PathLike[str] = "tables/chomp") -> None:
        """Open the table in a directory."""
        self._table = _native.Table(path)

    def outcome(self, position: Position) -> Literal["win", "loss"]:
        """Say whether the player to move wins or loses."""
        return "loss" if self._table.loses(_convert.text(position)) else "win"

    def winning_moves(self, position: Position) -> list[tuple[int, int]]:
        """List the bites that leave the opponent a loss, by row, then column."""
        return self.answer(position).winning_moves

    def answer(self, position: Position) -> Answer:
        """Give the outcome and the winning moves, with the Grundy value and the distance if the table has them."""
        return _answer(self._table.answer(_convert.text(position)))

    def is_losing(self, positions: npt.ArrayLike) -> npt.NDArray[np.bool_]:
        """Say which positions lose, given an array of integers with one zero-padded position in each row."""
        answers = bytearray().join(self._table.lose(*batch) for batch in _convert.batches(positions))
        return np.frombuffer(answers, dtype=np.bool_)

    def all_winning_moves(self, positions: npt.ArrayLike) -> list[list[tuple[int, int]]]:
        """List the winning moves of each position in an array like that for `is_losing`."""
        return [moves for batch in _convert.batches(positions) for moves in self._table.winning_moves(*batch)]

    def losing_positions(
        self,
        *,
        max_rows: int | None = None,
        max_cols: int | None = None,
        max_squares: int | None = None,
        squares: int | None = None,
    ) -> Iterator[tuple[int, ...]]:
        """Yield the losing positions within the limits, fewest squares first."""
        return self._list([max_rows, max_cols, max_squares, squares, None])

    def positions_with_grundy(self, grundy: int, *, max_squares: int | None = None) -> Iterator[tuple[int, ...]]:
        """Yield the positions with this Grundy value, fewest squares first. The table must have values."""
        return self._list([None, None, max_squares, None, grundy])

    def _list(self, limits: list[int | None]) -> Iterator[tuple[int, ...]]:
        listing = self._table.export([_convert.optional_count(limit, "a limit") for limit in limits])
        while batch := listing.take(4096):
            yield from map(tuple, batch)

    def bars(self, min_moves: int = 0) -> list[Record]:
        """Give a record for each bar: rows, cols, winning_moves and moves; with values, grundy and distance too."""
        return _convert.bar_records(self._table.bars(), min_moves)

    def census(
        self, *, threads: int | None = None, memory: int | str | None = None, progress: bool = True
    ) -> list[Record]:
        """Give a record for each layer: squares, and with_0, with_1, ... positions by their number of winning moves."""
        layers = self._table.census(_convert.settings(threads, memory, progress))
        columns = range(max((len(counts) for _, counts in layers), default=0))
        return [
            {"squares": squares} | {f"with_{moves}": counts[moves] if moves < len(counts) else 0 for moves in columns}
            for squares, counts in layers
        ]

    def layers(self) -> list[Record]:
        """Give a record for each layer: squares, positions, losing and digest."""
        return [
            {"squares": squares, "positions": positions, "losing": losing, "digest": f"{digest:#018x}"}
            for squares, positions, losing, digest in self._table.layers()
        ]

    def verify(
        self, *, deep: bool = False, threads: int | None = None, memory: int | str | None = None, progress: bool = True
    ) -> None:
        """Check every layer's counts and digest, and with `deep` the rules. Raise DamagedTable if any fails."""
        self._table.verify(bool(deep), _convert.settings(threads, memory, progress))


def generate(
    path: str | PathLike[str] = "tables/chomp",
    *,
    box: Sequence[int] | None = None,
    squares: int | None = None,
    values: bool = False,
    method: Literal["auto", "blocks", "rows"] = "auto",
    threads: int | None = None,
    memory: int | str | None = None,
    progress: bool = True,
) -> Table:
    """Make, resume or grow the table of every position within a box, of up to some squares, or both; and open it.

    With `values` it also stores Grundy values and distances. `memory` is in bytes, or a size such as "8GiB". After a
    Ctrl-C, the same call carries on.
    """
    sides = [] if box is None else [_convert.count(side, "a side") for side in box]
    if not sides and squares is None:
        raise BadPosition("give box, squares or both")
    bound = (sides, _convert.optional_count(squares, "squares"))
    _native.generate(path, bound, method, bool(values), _convert.settings(threads, memory, progress))
    return Table(path)


def solve(position: Position, *, memory: int | str | None = None, progress: bool = False) -> Answer:
    """Answer a position without a table, by solving up to a billion sub-diagrams. Up to about 13x13 it has values."""
    return _answer(_native.solve(_convert.text(position), _convert.settings(None, memory, progress)))


def search(
    rows: int,
    cols: int,
    *,
    min_moves: int = 0,
    checkpoint: str | PathLike[str] | None = None,
    threads: int | None = None,
    memory: int | str | None = None,
    progress: bool = True,
) -> list[Record]:
    """Solve a box without storing it, and give its bars as `Table.bars` does. With a checkpoint file it can resume."""
    sides = (_convert.count(rows, "rows"), _convert.count(cols, "cols"))
    return _convert.bar_records(
        _native.search(sides, checkpoint, _convert.settings(threads, memory, progress)), min_moves
    )
