"""Turns Python's values into what the extension takes, and its results back."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Mapping, Set
from typing import TYPE_CHECKING, Any, SupportsIndex

import numpy as np

from ._labels import Columns, check_is_no_id, columns, labels_of
from .errors import BadPosition

if TYPE_CHECKING:
    from ._native import BarRecord, Limits, Settings

Position = str | Iterable[Any]
Record = dict[str, Any]

LARGEST = 2**32 - 1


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


def is_frame(value: object) -> bool:
    return hasattr(value, "columns") and hasattr(value, "to_numpy")


def _is_sequence(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str) and getattr(value, "ndim", 1) > 0


def _heights(part: Any) -> tuple[str, int]:
    """Write a solid's nested heights in the notation, and give their depth."""
    if not _is_sequence(part):
        return str(count(part, "a height")), 0
    inner = [_heights(item) for item in part]
    depth = max((depth for _, depth in inner), default=0)
    # Zeros pad an array, and are no part of the solid.
    texts = [text for text, _ in inner]
    while len(texts) > 1 and texts[-1] == "0":
        texts.pop()
    return ("/" * depth or ",").join(texts), depth + 1


def one(position: Any, dimensions: int = 2) -> str | list[int]:
    """Read one position. Nested sequences are a solid's heights, for a table of more than two dimensions."""
    if isinstance(position, str):
        return position
    if isinstance(position, Mapping):
        return str({count(part, "a part"): count(times, "a count") for part, times in position.items()})
    if is_frame(position):
        raise BadPosition("a frame holds many positions. Give it to is_losing, or give one of its rows here")
    if isinstance(position, Set):
        raise BadPosition("a set has no order and no repeats, so it is no position. Give a list of row lengths")
    if isinstance(position, bytes | bytearray | memoryview):
        raise BadPosition("bytes could be text or row lengths. Decode them, or make them a list")
    position = unmasked(position)
    if (labels := labels_of(position)) is not None:
        return _of_record(columns(labels), list(position), dimensions)
    # SymPy's IntegerPartition. An array has a method of that name.
    if not callable(rows := getattr(position, "partition", position)):
        position = rows
    if not _is_sequence(position):
        raise BadPosition(f"a position is text or a sequence of row lengths, not {position!r}")
    parts = list(position)
    if dimensions > 2 and any(map(_is_sequence, parts)):
        text, depth = _heights(parts)
        return text + "/" * (depth - 1)
    return [count(length, "a row's length") for length in parts]


def unmasked(value: Any) -> Any:
    """Read a masked cell as a frame's missing one is read: as padding."""
    if not np.ma.isMaskedArray(value):
        return value
    if value.dtype.kind not in "iuf" and np.ma.is_masked(value):
        raise BadPosition("the array has masked positions. Drop them, as .compressed() does")
    return value.filled(0) if value.dtype.kind in "iuf" else value.data


def _of_record(columns: Columns, cells: list[Any], dimensions: int) -> str | list[int]:
    """Read one row of a frame, as the whole frame would be read."""
    chosen = [cells[at] for at in columns.places]
    if columns.hold == "position":
        if columns.has_rival:
            check_is_no_id(chosen[0])
        return one(chosen[0], dimensions)
    numbers = [_whole(cell) for cell in chosen]
    if columns.hold == "sides":
        return "x".join(str(count(side, "a side")) for side in numbers)
    return one(numbers, dimensions)


def _whole(cell: Any) -> Any:
    """Give 0 for a missing cell. A column that has one holds its numbers as floats."""
    if cell is None or str(cell) in ("nan", "<NA>"):
        return 0
    return int(cell) if isinstance(cell, float | np.floating) and cell.is_integer() else cell


def limits(
    max_rows: int | None, max_cols: int | None, max_squares: int | None, squares: int | None, grundy: int | None = None
) -> Limits:
    return {
        "max_rows": optional_count(max_rows, "a limit"),
        "max_cols": optional_count(max_cols, "a limit"),
        "max_squares": optional_count(max_squares, "a limit"),
        "squares": optional_count(squares, "a limit"),
        "grundy": optional_count(grundy, "a limit"),
    }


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
