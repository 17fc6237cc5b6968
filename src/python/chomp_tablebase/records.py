"""What the package's calls return."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

Outcome = Literal["win", "loss"]


@dataclass(frozen=True)
class Move:
    """A bite, with the outcome and the values of what it leaves the opponent. So a winning move has "loss"."""

    bite: tuple[int, ...]
    outcome: Outcome
    grundy: int | None
    distance: int | None


@dataclass(frozen=True)
class Answer:
    """What is known of a position. The Grundy value, the distance and the best move are None where there are no values.

    `moves` is every bite. It is None for an infinite position, and for a known bar with more than 250,000 bites.
    `check` says how sure the answer is.
    """

    position: Any
    outcome: Outcome
    winning_moves: list[tuple[Any, ...]]
    grundy: int | None
    distance: int | None
    moves: list[Move] | None = field(default=None, compare=False, repr=False)
    best_move: Move | None = field(default=None, compare=False, repr=False)
    source: Literal["table", "solved", "published", "theorem"] = field(default="table", compare=False, repr=False)
    check: Literal["solved once", "solved twice", "theorem"] = field(default="solved once", compare=False, repr=False)
    game: Literal["chomp", "yucky"] = field(default="chomp", compare=False, repr=False)


@dataclass(frozen=True)
class Sum:
    """What is known of a sum of positions. Each winning move is a part, counted from 0, and a bite in it."""

    outcome: Outcome
    grundy: int
    winning_moves: list[tuple[int, tuple[int, int]]]


@dataclass(frozen=True)
class Bound:
    """What a table covers: the positions within a box, those of up to some squares, or both."""

    game: Literal["chomp", "yucky"]
    box: tuple[int, ...] | None
    squares: int | None


@dataclass(frozen=True)
class Plan:
    """What `generate` would do. Sizes are in bytes."""

    method: str
    positions: int
    positions_left: int
    memory: int
    least_memory: int
    disk: int
    scratch_disk: int
    seconds: float
