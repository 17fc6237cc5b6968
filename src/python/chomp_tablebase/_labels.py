"""Reads the labels of a frame's columns, or of one of its rows, as the command line reads a header."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from .errors import BadPosition

POSITION_NAMES = "position positions pos bar bars box board shape partition diagram rowlengths input query".split()
OTHER_NAMES = "id ids index n no number count counts total squares size losing".split()
ROW_NAME = re.compile(r"(?:row|r|λ|lambda|part)(\d+)")


class Columns(NamedTuple):
    """What some columns hold: a whole position, a bar's two sides, or one row's length each."""

    hold: Literal["position", "sides", "rows"]
    places: list[int]
    #: Other columns could hold the position too, so a lone number in this one could be an id.
    has_rival: bool = False


def columns(labels: Iterable[Any]) -> Columns:
    names = [re.sub(r"[\W_]", "", str(label).lower()) for label in labels]

    def find(wanted: list[str]) -> int | None:
        name = next((name for name in wanted if name in names), None)
        if name is not None and names.count(name) > 1:
            raise BadPosition(f"two columns are named {name}. Rename one")
        return None if name is None else names.index(name)

    numbered = sorted((int(match[1]), at) for at, name in enumerate(names) if (match := ROW_NAME.fullmatch(name)))
    rows, cols = find(["rows", "height"]), find(["cols", "columns", "width"])
    if (column := find(POSITION_NAMES)) is not None:
        return Columns("position", [column], bool(numbered) or None not in (rows, cols))
    if numbered:
        if [number for number, _ in numbered] not in ([*range(len(numbered))], [*range(1, len(numbered) + 1)]):
            raise BadPosition("the numbered row columns skip or repeat a number. Name them row1, row2 and so on")
        return Columns("rows", [at for _, at in numbered])
    if rows is not None and cols is not None:
        return Columns("sides", [rows, cols])
    if other := next((name for name in names if name in OTHER_NAMES), None):
        raise BadPosition(f"the column {other} may or may not be a row. Drop it, or name the rows row1, row2 and so on")
    return Columns("rows", [*range(len(names))])


def check_is_no_id(cell: object) -> None:
    if re.fullmatch(r"\d+(\.0)?", str(cell).strip()):
        raise BadPosition(f"{cell} could be a position, or an id beside the other columns. Pick the columns to read")


def labels_of(record: Any) -> Iterable[Any] | None:
    """Give the labels of a named tuple, a Series or a row of a structured array."""
    if hasattr(record, "to_numpy") and not callable(index := getattr(record, "index", len)):
        labels: Iterable[Any] = index
        return labels
    return getattr(record, "_fields", None) or getattr(getattr(record, "dtype", None), "names", None)
