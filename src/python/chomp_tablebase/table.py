"""An open table."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import numpy.typing as npt

from . import _bulk, _convert, _native
from ._convert import Position, Record
from .errors import BadPosition
from .records import Answer, Bound, Move, Outcome, Sum

if TYPE_CHECKING:
    from ._native import AnswerRecord, Limits, Many

Missing = Literal["raise", "mask"]
Positions = npt.ArrayLike | Iterable[Position]

#: The extension's answer for a position that the table lacks.
_MISSING = 2**32 - 1
#: Ctrl-C is noticed between reads of this many numbers.
_READ_NUMBERS = 1 << 20


def _outcome(loses: bool) -> Outcome:
    return "loss" if loses else "win"


def answer_of(record: AnswerRecord) -> Answer:
    moves = best = None
    if record["moves"] is not None:
        moves = [Move(bite, _outcome(loses), *(values or (None, None))) for bite, loses, values in record["moves"]]
        best = None if record["best_move"] is None else moves[record["best_move"]]
    grundy, distance = record["values"] or (None, None)
    outcome = _outcome(record["loses"])
    origin = record["source"], record["check"], record["game"]
    return Answer(record["position"], outcome, record["winning_moves"], grundy, distance, moves, best, *origin)


class Table:
    """An open table. It never writes, may be used beside a running generator, and can be sent to other processes."""

    def __init__(self, path: str | os.PathLike[str] = "tables/chomp") -> None:
        """Open the table in a directory."""
        self._table = _native.Table(path)
        self._path = os.path.abspath(path)
        self._dimensions = max(2, len(self.bound.box or ()))

    def __reduce__(self) -> tuple[type[Table], tuple[str]]:
        return Table, (self._path,)

    @property
    def bound(self) -> Bound:
        """What the table covers once it is complete."""
        game, sides, squares = self._table.bound()
        return Bound(game, tuple(sides) or None, squares)

    @property
    def digest(self) -> str:
        """The digest by which the table is cited, as `chomp info` gives it."""
        return f"{self._table.digest():#018x}"

    def outcome(self, position: Position) -> Outcome:
        """Say whether the player to move wins or loses."""
        return _outcome(self._table.loses(_convert.one(position, self._dimensions)))

    def winning_moves(self, position: Position) -> list[tuple[Any, ...]]:
        """List the bites that leave the opponent a loss, by row, then column."""
        return self._table.answer(_convert.one(position, self._dimensions))["winning_moves"]

    def answer(self, position: Position) -> Answer:
        """Give the outcome and every move, with Grundy values and distances if the table has them."""
        return answer_of(self._table.answer(_convert.one(position, self._dimensions)))

    def sum(self, parts: Iterable[Position]) -> Sum:
        """Answer a sum of positions, each with its own poison. The table must have their values."""
        if isinstance(parts, str):
            raise BadPosition('give the parts as a list, such as ["3x5", "4x4"]')
        grundy, moves = self._table.sum([_convert.one(part) for part in parts])
        return Sum(_outcome(grundy == 0), grundy, moves)

    def _ask(
        self, ask: Callable[[Many, int, bool], bytes], positions: Positions, missing: Missing
    ) -> npt.NDArray[np.uint32]:
        if missing not in ("raise", "mask"):
            raise BadPosition(f'missing is "raise" or "mask", not {missing!r}')
        batches = _bulk.batches(positions, self._dimensions)
        return np.frombuffer(bytearray().join(ask(*batch, missing == "mask") for batch in batches), dtype=np.uint32)

    def is_losing(self, positions: Positions, *, missing: Missing = "raise") -> npt.NDArray[np.bool_]:
        """Say which positions lose, given an array with a zero-padded one in each row, a list of them, or a frame.

        With `missing="mask"` the result is a masked array, in which those that the table lacks are masked.
        """
        answers = self._ask(self._table.lose, positions, missing)
        losing: npt.NDArray[np.bool_] = answers == 1
        return np.ma.masked_array(losing, answers == _MISSING) if missing == "mask" else losing

    def values(
        self, positions: Positions, *, missing: Missing = "raise"
    ) -> tuple[npt.NDArray[np.int32], npt.NDArray[np.int32]]:
        """Give the Grundy values and the distances of positions like those for `is_losing`, as two arrays."""
        answers = self._ask(self._table.values, positions, missing)
        grundy, distance = answers[0::2].astype(np.int32), answers[1::2].astype(np.int32)
        if missing == "mask":
            return np.ma.masked_array(grundy, grundy < 0), np.ma.masked_array(distance, distance < 0)
        return grundy, distance

    def all_winning_moves(self, positions: Positions) -> list[list[tuple[Any, ...]]]:
        """List the winning moves of each of some positions like those for `is_losing`."""
        batches = _bulk.batches(positions, self._dimensions, with_moves=True)
        return [moves for batch in batches for moves in self._table.winning_moves(*batch)]

    def losing_positions(
        self,
        *,
        max_rows: int | None = None,
        max_cols: int | None = None,
        max_squares: int | None = None,
        squares: int | None = None,
    ) -> Iterator[tuple[Any, ...]]:
        """Yield the losing positions within the limits, fewest squares first."""
        return self._list(_convert.limits(max_rows, max_cols, max_squares, squares))

    def losing_array(
        self,
        *,
        max_rows: int | None = None,
        max_cols: int | None = None,
        max_squares: int | None = None,
        squares: int | None = None,
    ) -> npt.NDArray[np.int32]:
        """Give the same positions as one array, each padded with zeros."""
        listing = self._table.export_padded(_convert.limits(max_rows, max_cols, max_squares, squares))
        numbers = bytearray()
        while more := listing.take(_READ_NUMBERS):
            numbers += more
        return np.frombuffer(numbers, dtype=np.int32).reshape(-1, *listing.shape)

    def losing_batches(
        self,
        *,
        size: int = 1_000_000,
        max_rows: int | None = None,
        max_cols: int | None = None,
        max_squares: int | None = None,
        squares: int | None = None,
    ) -> Iterator[npt.NDArray[np.int32]]:
        """Yield the rows of that array, `size` at a time, so that they need not all fit in memory."""
        if _convert.count(size, "size") == 0:
            raise BadPosition("size must be at least 1")
        return _in_batches(self._table.export_padded(_convert.limits(max_rows, max_cols, max_squares, squares)), size)

    def positions_with_grundy(self, grundy: int, *, max_squares: int | None = None) -> Iterator[tuple[int, ...]]:
        """Yield the positions with this Grundy value, fewest squares first. The table must have values."""
        return self._list(_convert.limits(None, None, max_squares, None, grundy))

    def positions_with_winning_moves(
        self, moves: int, *, max_squares: int | None = None, squares: int | None = None, progress: bool = True
    ) -> list[tuple[Any, ...]]:
        """List the positions with exactly this many winning moves, fewest squares first."""
        limits = _convert.limits(None, None, max_squares, squares)
        settings = _convert.settings(None, None, progress)
        return self._table.with_winning_moves(_convert.count(moves, "moves"), limits, settings)

    def _list(self, limits: Limits) -> Iterator[tuple[Any, ...]]:
        listing = self._table.export(limits)
        while batch := listing.take(4096):
            yield from batch

    def bars(self, min_moves: int = 0) -> list[Record]:
        """Give a record for each bar: rows, cols, winning_moves and moves; with values, grundy and distance too."""
        game = {"game": "yucky"} if self.bound.game == "yucky" else {}
        return [record | game for record in _convert.bar_records(self._table.bars(), min_moves)]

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


def _in_batches(listing: _native.PaddedListing, size: int) -> Iterator[npt.NDArray[np.int32]]:
    batch_bytes = size * math.prod(listing.shape) * np.dtype(np.int32).itemsize
    numbers = bytearray()
    while True:
        while len(numbers) < batch_bytes and (more := listing.take(_READ_NUMBERS)):
            numbers += more
        if not numbers:
            return
        yield np.frombuffer(numbers[:batch_bytes], dtype=np.int32).reshape(-1, *listing.shape)
        del numbers[:batch_bytes]
