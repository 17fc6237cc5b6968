"""The rates of Python's bulk calls, each beside its baseline. Run it with the wheel installed."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import chomp_tablebase as chomp
import numpy as np

POSITIONS = 1_000_000


def compare(name: str, ours: Callable[[], object], other: str, baseline: Callable[[], object]) -> None:
    def seconds(work: Callable[[], object]) -> float:
        started = time.perf_counter()
        work()
        return time.perf_counter() - started

    own, theirs = np.min([[seconds(ours), seconds(baseline)] for _ in range(3)], axis=0)
    print(f"{name}: {own:.2f} s; {other}: {theirs:.2f} s; {own / theirs:.2f} times as long")


def command(*words: object) -> Callable[[], object]:
    program = Path(sys.executable).with_name("chomp")
    return lambda: subprocess.run([program, *map(str, words)], stdout=subprocess.DEVNULL, check=True)


def random_positions(side: int) -> "np.typing.NDArray[np.int64]":
    """Drawn evenly from a square box."""
    places = np.argsort(np.random.default_rng(1).random((POSITIONS, 2 * side)), axis=1)[:, :side]
    rows = (np.sort(places, axis=1) - np.arange(side))[:, ::-1]
    return np.ascontiguousarray(rows[rows[:, 0] > 0])


def main(work: Path) -> None:
    bits = chomp.generate(work / "bits", box=(16, 16), progress=False)
    compare("losing_array, 16x16", bits.losing_array, "export", command("export", "--table", work / "bits"))

    valued = chomp.generate(work / "values", box=(13, 13), values=True, progress=False)
    small = random_positions(13)
    compare("values, 13x13", lambda: valued.values(small), "is_losing", lambda: valued.is_losing(small))

    large = chomp.generate(work / "large", box=(18, 18), progress=False)
    positions = random_positions(18)
    np.savetxt(work / "positions.csv", positions, fmt="%d", delimiter=",")
    query = command("query", "--table", work / "large", "--file", work / "positions.csv", "--outcome-only")
    compare("query --file --outcome-only, 18x18", query, "is_losing", lambda: large.is_losing(positions))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        main(Path(directory))
