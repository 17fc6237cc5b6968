from os import PathLike
from typing import Any, Literal, TypeAlias, TypedDict

from . import Game

VERSION: str

Pair: TypeAlias = tuple[int, int]
BarRecord: TypeAlias = tuple[list[int], list[list[int]], Pair | None]
Path: TypeAlias = str | PathLike[str]
One: TypeAlias = str | list[int]
Many: TypeAlias = tuple[bytes, bytes] | bytes | list[str]

class Settings(TypedDict):
    threads: int | None
    memory: str | None
    progress: bool

class Limits(TypedDict):
    max_rows: int | None
    max_cols: int | None
    max_squares: int | None
    squares: int | None
    grundy: int | None

class Order(TypedDict):
    game: str
    sides: list[int]
    squares: int | None
    method: str
    values: bool
    repair: bool

class Campaign(TypedDict):
    squares: int | None
    boxes: list[list[int]]
    seconds: float | None
    out: Path
    fresh: bool
    min_moves: int
    values: bool

class AnswerRecord(TypedDict):
    position: Any
    loses: bool
    winning_moves: list[Any]
    values: Pair | None
    moves: list[tuple[tuple[int, ...], bool, Pair | None]] | None
    best_move: int | None
    source: Literal["table", "solved", "published", "theorem"]
    check: Literal["solved once", "solved twice", "theorem"]
    game: Game

class Listing:
    def take(self, count: int) -> list[tuple[Any, ...]]: ...

class PaddedListing:
    shape: list[int]
    def take(self, count: int) -> bytes: ...

class Table:
    def __init__(self, path: Path) -> None: ...
    def bound(self) -> tuple[Game, list[int], int | None]: ...
    def digest(self) -> int: ...
    def loses(self, position: One) -> bool: ...
    def answer(self, position: One) -> AnswerRecord: ...
    def lose(self, positions: Many, first_row: int, masks: bool) -> bytes: ...
    def values(self, positions: Many, first_row: int, masks: bool) -> bytes: ...
    def winning_moves(self, positions: Many, first_row: int) -> list[list[Any]]: ...
    def sum(self, parts: list[One]) -> tuple[int, list[tuple[int, Pair]]]: ...
    def export(self, limits: Limits) -> Listing: ...
    def export_padded(self, limits: Limits) -> PaddedListing: ...
    def with_winning_moves(self, moves: int, limits: Limits, settings: Settings) -> list[tuple[Any, ...]]: ...
    def bars(self) -> list[BarRecord]: ...
    def census(self, settings: Settings) -> list[tuple[int, list[int]]]: ...
    def layers(self) -> list[tuple[int, int, int, int]]: ...
    def verify(self, is_deep: bool, settings: Settings) -> None: ...

def generate(path: Path, order: Order, settings: Settings) -> None: ...
def plan(path: Path, order: Order, settings: Settings) -> dict[str, Any]: ...
def solve(position: One, game: str, settings: Settings) -> AnswerRecord: ...
def search(sides: Pair, checkpoint: Path | None, settings: Settings) -> list[BarRecord]: ...
def campaign(record: Campaign, settings: Settings) -> list[BarRecord]: ...
def atlas() -> tuple[list[BarRecord], list[str]]: ...
def run_command(arguments: list[str]) -> int: ...
