"""Tests of the installed wheel. They are run from outside the checkout."""

import doctest
import itertools
import re
import signal
import subprocess
import sys
import threading
import time
from functools import cache
from pathlib import Path

import chomp_tablebase as chomp
import numpy as np
import pandas as pd
import pytest

ROOT = Path(__file__).parents[2]
COMMAND = Path(sys.executable).with_name("chomp")


@cache
def winning_moves(rows):
    def left(row, col):
        cut = (length if at + 1 < row else min(length, col - 1) for at, length in enumerate(rows))
        return tuple(filter(None, cut))

    bites = [(row, col) for row, length in enumerate(rows, 1) for col in range(1, length + 1)]
    return [bite for bite in bites[1:] if not winning_moves(left(*bite))]


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    return chomp.generate(tmp_path_factory.mktemp("table"), box=(6, 13), values=True, progress=False)


def test_the_package_is_the_installed_one_and_is_typed():
    package = Path(chomp.__file__).parent
    assert ROOT not in package.parents
    assert {"py.typed", "_native.pyi", "_native.abi3.so"} <= {file.name for file in package.iterdir()}
    assert all(getattr(chomp, name).__doc__ for name in chomp.__all__)


def test_arrays_match_a_plain_solver(table):
    array = np.array(list(itertools.combinations_with_replacement(range(7, -1, -1), 5))[:-1], dtype=np.int8)
    expected = [winning_moves(tuple(filter(None, rows))) for rows in array.tolist()]
    losing = table.is_losing(array)
    assert losing.dtype == np.bool_
    assert losing.tolist() == [not moves for moves in expected]
    assert table.all_winning_moves(np.asfortranarray(array)) == expected
    assert table.is_losing(np.empty((0, 3), dtype=int)).shape == (0,)


def test_single_positions_lists_and_records(table):
    assert [table.outcome(position) for position in ("6x13", [5, 5, 3], np.array([3, 5, 5]), {2: 1, 1: 1})] == [
        "win",
        "loss",
        "loss",
        "loss",
    ]
    assert table.answer("6x13") == chomp.solve("6x13") == chomp.Answer((13,) * 6, "win", [(4, 12), (5, 9)], 11, 53)
    assert list(table.losing_positions(max_rows=2, max_squares=5)) == [(1,), (2, 1), (3, 2)]
    assert sorted(table.positions_with_grundy(1, max_squares=2)) == [(1, 1), (2,)]
    assert table.bars(min_moves=2) == [
        chomp.search(6, 13, min_moves=2, progress=False)[0] | {"grundy": 11, "distance": 53}
    ]
    census, layers = pd.DataFrame(table.census(progress=False)), pd.DataFrame(table.layers())
    assert census["with_0"].tolist() == layers["losing"].tolist()
    assert layers["positions"].sum() == 27_131


def test_failures_are_told_apart(table, tmp_path):
    for bad in ("3,5,4", [], [-1], [2.5], 7):
        with pytest.raises(chomp.BadPosition):
            table.outcome(bad)
    for bad in ([[1, 0], [0, 0]], [[2**32 + 1]], [[1.0]], [1, 2], [[1], [2, 1]]):
        with pytest.raises(ValueError, match="row 1|whole|integers|from 0|Pad"):
            table.is_losing(bad)
    with pytest.raises(LookupError, match="row 1: 1x20 is not in the table"):
        table.is_losing([[1], [20]])
    with pytest.raises(chomp.ChompError, match="no table"):
        chomp.Table(tmp_path)
    chomp.generate(tmp_path, squares=9, progress=False)
    max(tmp_path.glob("*.sst")).write_text("gone")
    with pytest.raises(chomp.DamagedTable, match="--repair"):
        chomp.Table(tmp_path).verify(progress=False)


def test_other_threads_run_during_a_long_call(tmp_path):
    worker = threading.Thread(target=chomp.generate, args=[tmp_path], kwargs={"box": (16, 16), "threads": 1})
    worker.start()
    partial = 0
    while worker.is_alive():
        partial += any(tmp_path.glob("*.sst")) and (tmp_path / "staging").exists()
        time.sleep(0.001)
    assert partial > 0


def test_ctrl_c_leaves_a_table_that_resumes(tmp_path):
    script = f"import chomp_tablebase as c; c.generate({str(tmp_path)!r}, box=(18, 18), threads=1)"
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE, text=True) as job:
        assert "positions a second" in job.stderr.readline()
        job.send_signal(signal.SIGINT)
        assert "KeyboardInterrupt" in job.stderr.read()
    assert 0 < len(chomp.Table(tmp_path).layers()) < 324
    assert chomp.generate(tmp_path, box=(18, 18), progress=False).winning_moves("18x18") == [(2, 2)]


def test_the_wheel_has_the_command(tmp_path):
    ran = subprocess.run(
        [COMMAND, "query", "3x5", "3,5,4", "--format", "brief"], cwd=tmp_path, env={}, capture_output=True, text=True
    )
    assert (ran.returncode, ran.stdout) == (2, "3x5: win, by (3,4); Grundy value 11, distance 11\n")


def test_the_examples_in_the_docs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = "\n".join(re.findall(r"```pycon\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL))
    result = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(examples, {}, "python.md", None, 0))
    assert result.failed == 0 < result.attempted
