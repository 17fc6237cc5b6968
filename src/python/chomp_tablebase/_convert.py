"""Turns Python's values into what the extension takes, and its results back."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, SupportsIndex

import numpy as np
import numpy.typing as npt

from .errors import BadPosition

if TYPE_CHECKING:
    from ._native import BarRecord, Settings

Position = str | Iterable[SupportsIndex]
Record = dict[str, Any]

LARGEST = 2**32 - 1
#: Ctrl-C is noticed between batches, and a batch of this many cells takes a fraction of a second.
BATCH_CELLS = 1 << 24


def count(value: SupportsIndex, name: str) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise BadPosition(f"{name} must be a whole number, not {value!r}") from None
    if not 0 <= number <= LARGEST:
        raise BadPosition(f"{name} must be from 0 to {LARGEST}, not {number}")
    return number


def optional_count(value: SupportsIndex | None, name: str) -> int | None:
    return None if value is None else count(value, name)


def text(position: Position) -> str:
    if isinstance(position, str):
        return position
    if isinstance(position, Mapping):
        return str({count(part, "a part"): count(times, "a count") for part, times in position.items()})
    if not isinstance(position, Iterable):
        raise BadPosition(f"a position is text or a sequence of row lengths, not {position!r}")
    return ",".join(str(count(length, "a row's length")) for length in position)


def batches(positions: npt.ArrayLike) -> Iterator[tuple[bytes, int, int]]:
    """Yield each batch's bytes, its width and the number of its first row."""
    try:
        array = np.asarray(positions)
    except ValueError:
        raise BadPosition("the positions have different numbers of rows. Pad them with zeros") from None
    if array.shape[:1] == (0,):
        return
    if array.ndim != 2 or array.shape[1] == 0 or array.dtype.kind not in "iu":
        raise BadPosition("give a two-dimensional array of integers, with one zero-padded position in each row")
    step = max(1, BATCH_CELLS // array.shape[1])
    for first in range(0, len(array), step):
        batch = array[first : first + step]
        for extreme in (batch.min(), batch.max()):
            count(extreme, "a row's length")
        yield batch.astype(np.uint32, copy=False).tobytes(), array.shape[1], first


def settings(threads: int | None, memory: int | str | None, progress: bool) -> Settings:
    size = None if memory is None else str(memory)
    return {"threads": optional_count(threads, "threads"), "memory": size, "progress": bool(progress)}


def bar_records(bars: list[BarRecord], min_moves: int) -> list[Record]:
    records = []
    for sides, moves, values in bars:
        if len(moves) >= min_moves:
            record: Record = {"rows": sides[0], "cols": sides[1]} if len(sides) == 2 else {"box": tuple(sides)}
            record |= {"winning_moves": len(moves), "moves": [tuple(move) for move in moves]}
            records.append(record | ({"grundy": values[0], "distance": values[1]} if values else {}))
    return records
