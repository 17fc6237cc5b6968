"""Cuts many positions, in whatever form people hold them, into batches for the extension."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Mapping, Set
from typing import TYPE_CHECKING, Any

import numpy as np
import numpy.typing as npt

from ._convert import count, is_frame, one, unmasked
from ._labels import check_is_no_id, columns
from .errors import BadPosition

if TYPE_CHECKING:
    from ._native import Many

#: A batch, and the number of its first row.
Batches = Iterator[tuple["Many", int]]
Integers = npt.NDArray[np.integer[Any]]

#: Ctrl-C is noticed between batches. One of this many numbers, or of this many moves, takes a second or two.
BATCH_NUMBERS = 1 << 24
BATCH_MOVES = 1 << 22
BATCH_TEXTS = 1 << 20
BATCH_TEXTS_WITH_MOVES = 1 << 13


def batches(positions: Any, dimensions: int, with_moves: bool = False) -> Batches:
    if isinstance(positions, str | bytes | Mapping | Set) or not isinstance(positions, Iterable):
        if not hasattr(positions, "__array__"):
            raise BadPosition(f"give many positions, in order, as an array or a list, not a {type(positions).__name__}")
        positions = np.asarray(positions)
    if is_frame(positions):
        return _of_frame(positions, dimensions, with_moves)
    if hasattr(positions, "__array__"):
        array = np.asarray(unmasked(positions))
        if array.dtype.names:
            return _of_list(list(array), dimensions, with_moves)
        if array.dtype.kind not in "OUT" and not (dimensions > 2 and array.ndim == dimensions):
            return _of_array(array, with_moves)
        positions = array.tolist()
    return _of_list(list(positions), dimensions, with_moves)


def _checked(numbers: Integers) -> bytes:
    if numbers.size:
        count(numbers.min(), "a row's length")
        count(numbers.max(), "a row's length")
    return numbers.astype(np.uint32, copy=False).tobytes()


def _cuts(weights: Integers, most: int) -> Iterator[tuple[int, int]]:
    """Yield the starts and ends of runs that weigh at most this much, or are one item."""
    totals = np.cumsum(weights, dtype=np.float64)
    start = 0
    while start < len(weights):
        end = max(start + 1, int(np.searchsorted(totals, most + (totals[start - 1] if start else 0), side="right")))
        yield start, end
        start = end


def _of_numbers(numbers: Integers, lengths: Integers, with_moves: bool) -> Batches:
    edges = np.concatenate([[0], np.cumsum(lengths)])
    weights = lengths
    if with_moves:
        weights = lengths + np.diff(np.concatenate([[0], np.cumsum(np.abs(numbers), dtype=np.int64)])[edges])
    for start, end in _cuts(weights, BATCH_MOVES if with_moves else BATCH_NUMBERS):
        ends = edges[start + 1 : end + 1] - edges[start]
        yield (_checked(numbers[edges[start] : edges[end]]), _checked(ends)), start


def _of_array(array: npt.NDArray[Any], with_moves: bool) -> Batches:
    if array.shape[:1] == (0,):
        return iter(())
    if array.ndim != 2 or array.shape[1] == 0 or array.dtype.kind not in "iu":
        raise BadPosition("give a two-dimensional array of integers, with one zero-padded position in each row")
    return _of_numbers(array.reshape(-1), np.full(len(array), array.shape[1]), with_moves)


def _of_list(items: list[Any], dimensions: int, with_moves: bool) -> Batches:
    if any(isinstance(item, int | np.integer) for item in items[:1]):
        raise BadPosition("a list of integers could be one position or many. Put each position in a list of its own")
    if set(map(type, items)) <= {tuple, list} and dimensions == 2:
        try:
            numbers = np.array(list(itertools.chain.from_iterable(items)))
        except ValueError:
            numbers = np.array([None])
        if numbers.ndim == 1 and numbers.dtype.kind in "iu":
            return _of_numbers(numbers, np.fromiter(map(len, items), dtype=np.int64), with_moves)
    read = [_in_row(row, item, dimensions) for row, item in enumerate(items)]
    if not any(isinstance(position, str) for position in read):
        numbers = np.fromiter(itertools.chain.from_iterable(read), dtype=np.int64)
        return _of_numbers(numbers, np.fromiter(map(len, read), dtype=np.int64), with_moves)
    return _of_mixed(read, with_moves)


def _of_mixed(positions: list[str | list[int]], with_moves: bool) -> Batches:
    """Yield each run of texts, or of numbers, by itself."""
    first = 0
    for is_text, group in itertools.groupby(positions, key=lambda position: isinstance(position, str)):
        run: list[Any] = list(group)
        if is_text:
            step = BATCH_TEXTS_WITH_MOVES if with_moves else BATCH_TEXTS
            yield from ((run[start : start + step], first + start) for start in range(0, len(run), step))
        else:
            yield from ((batch, first + start) for batch, start in _of_list(run, 2, with_moves))
        first += len(run)


def _in_row(row: int, item: Any, dimensions: int) -> str | list[int]:
    try:
        return one(item, dimensions)
    except BadPosition as error:
        raise BadPosition(f"row {row}: {error}") from None


def _integers(frame: Any) -> Integers:
    """Read a frame's cells, in which a missing one is padding."""
    try:
        cells = frame.to_numpy(dtype=np.float64, na_value=np.nan)
    except (TypeError, ValueError):
        raise BadPosition("the frame has cells that are not numbers. Pick the columns that hold the position") from None
    cells = np.nan_to_num(cells, nan=0, posinf=-1, neginf=-1).clip(-1, 2**32)
    if (cells % 1).any():
        raise BadPosition(f"row {(cells % 1).any(axis=1).argmax()}: a row's length must be a whole number")
    return np.asarray(cells, dtype=np.int64)


def _of_frame(frame: Any, dimensions: int, with_moves: bool) -> Batches:
    hold, places, has_rival = columns(frame.columns)
    if hold == "position":
        positions = frame.iloc[:, places[0]].tolist()
        for position in positions if has_rival else ():
            check_is_no_id(position)
        return _of_list(positions, dimensions, with_moves)
    cells = _integers(frame.iloc[:, places] if places != [*range(len(frame.columns))] else frame)
    if hold == "rows":
        return _of_array(cells, with_moves)
    cuts = _cuts(np.abs(cells[:, 0] * (cells[:, 1] if with_moves else 1)), BATCH_MOVES)
    return ((_checked(cells[start:end]), start) for start, end in cuts)
