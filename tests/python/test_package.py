"""Tests of the installed wheel. They are run from outside the checkout."""

import doctest
import importlib.metadata
import itertools
import multiprocessing
import pickle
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
from sympy.combinatorics.partitions import IntegerPartition

ROOT = Path(__file__).parents[2]
COMMAND = Path(sys.executable).with_name("chomp")


@cache
def winning_moves(rows):
    def left(row, col):
        cut = (length if at + 1 < row else min(length, col - 1) for at, length in enumerate(rows))
        return tuple(filter(None, cut))

    bites = [(row, col) for row, length in enumerate(rows, 1) for col in range(1, length + 1)]
    return [bite for bite in bites[1:] if not winning_moves(left(*bite))]


def interruptible(script):
    """Tests that a script starts in the background inherit Ctrl-C as ignored."""
    return subprocess.Popen(
        [sys.executable, "-c", script],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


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
    for bad in ([[1, 0], [0, 0]], [[2**32 + 1]], [[1.0]], [1, 2], np.ones((2, 2))):
        with pytest.raises(ValueError, match="row 1|whole|integers|from 0"):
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
    script = f"import chomp_tablebase as c; c.generate({str(tmp_path)!r}, box=(18, 18), threads=1, method='blocks')"
    with interruptible(script) as job:
        assert " left" in job.stderr.readline()
        job.send_signal(signal.SIGINT)
        assert "KeyboardInterrupt" in job.stderr.read()
    assert 0 < len(chomp.Table(tmp_path).layers()) < 324
    assert chomp.generate(tmp_path, box=(18, 18), progress=False).winning_moves("18x18") == [(2, 2)]


def test_the_wheel_has_the_command(tmp_path):
    ran = subprocess.run(
        [COMMAND, "query", "3x5", "3,5,4", "--format", "brief"], cwd=tmp_path, env={}, capture_output=True, text=True
    )
    assert (ran.returncode, ran.stdout) == (2, "3x5: win, by (3,4); Grundy value 11, distance 11 [solved]\n")


def test_the_examples_in_the_docs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = "\n".join(re.findall(r"```pycon\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL))
    result = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(examples, {}, "python.md", None, 0))
    assert result.failed == 0 < result.attempted


def test_losses_and_values_come_as_arrays(table):
    for limits in ({}, {"max_rows": 4}, {"squares": 13, "max_cols": 5}, {"squares": 2}):
        array = table.losing_array(**limits)
        assert [tuple(filter(None, rows)) for rows in array.tolist()] == list(table.losing_positions(**limits))
        batches = list(table.losing_batches(size=100, **limits))
        assert [len(batch) for batch in batches[:-1]] == [100] * (len(batches) - 1)
        assert [rows for batch in batches for rows in batch.tolist()] == array.tolist()
    assert table.losing_array(max_rows=4).shape[1] == 4
    array = np.array(list(itertools.combinations_with_replacement(range(6, -1, -1), 4))[:-1])
    answers = [table.answer(rows) for rows in array]
    grundy, distance = table.values(array)
    assert (grundy.tolist(), distance.tolist()) == ([a.grundy for a in answers], [a.distance for a in answers])
    assert table.is_losing([[2, 1], [20], [2]], missing="mask").tolist() == [True, None, False]
    assert [part.tolist() for part in table.values(["3x5", "20x20"], missing="mask")] == [[11, None], [11, None]]


def test_bulk_calls_take_what_people_hold(table):
    ragged = [(5, 5, 3), (13,) * 6, (2, 1), (7,)]
    frame = pd.DataFrame([rows + (None,) * (6 - len(rows)) for rows in ragged])
    named = frame.astype("Int64").set_axis([f"Row {row}" for row in range(1, 7)], axis=1).assign(squares=9)
    texts = ["5,5,3", "6x13", "2 1", "7"]
    for held in (
        ragged,
        iter(ragged),
        texts,
        np.array(texts),
        pd.Series(texts),
        pd.Series(ragged),
        pd.DataFrame({"id": range(4), "position": texts}),
        frame,
        named[named.columns[::-1]],
        frame.fillna(0).astype({0: "uint64", 1: "int8"}),
        [IntegerPartition(list(rows)) for rows in ragged],
        ["5,5,3", (13,) * 6, {2: 1, 1: 1}, np.array([7])],
    ):
        assert table.is_losing(held).tolist() == [True, False, True, False]
    assert table.is_losing(table.losing_positions()).all()
    bars = pd.DataFrame(table.bars())
    assert table.all_winning_moves(bars[["rows", "cols"]]) == bars["moves"].tolist()
    assert table.winning_moves(bars.iloc[-1]) == [(4, 12), (5, 9)]
    for unclear in (pd.DataFrame({"id": [2], "a": [1]}), pd.DataFrame([[2.5]]), {(2, 1)}, "5,5,3", [{2, 1}], [b"21"]):
        with pytest.raises(chomp.BadPosition):
            table.is_losing(unclear)
    for unclear in (pd.DataFrame([[5, 5, 5]]), {5, 3}, b"\x02\x01"):
        with pytest.raises(chomp.BadPosition):
            table.outcome(unclear)


def test_answers_sums_plans_and_searches(table, tmp_path):
    answer = table.answer("6x13")
    assert (len(answer.moves), answer.source) == (77, "table")
    assert answer.best_move.bite in answer.winning_moves
    assert (answer.best_move.outcome, answer.best_move.distance) == ("loss", 52)
    assert table.sum(["3x5", "4x4", (2, 1)]) == chomp.Sum("win", 13, [(0, (2, 2))])
    assert table.bound == chomp.Bound("chomp", (6, 13), None)
    assert int(table.digest, 16) == sum(int(layer["digest"], 16) for layer in table.layers()) % 2**64
    assert table.positions_with_winning_moves(3, max_squares=6, progress=False) == [(3, 2, 1)]
    assert subprocess.check_output([COMMAND, "--version"], text=True).split() == ["chomp", chomp.__version__]
    assert chomp.plan(tmp_path, box=(19, 19)).positions == 35_345_263_799
    assert [chomp.solve(bar).source for bar in ("3x5", "42x10", "30x30")] == ["solved", "published", "theorem"]
    found = chomp.search(squares=80, out=tmp_path, fresh=True, min_moves=2, progress=False)
    published = [bar for bar in chomp.atlas(min_moves=2) if bar["rows"] * bar["cols"] <= 80]
    assert [bar["moves"] for bar in found] == [bar["moves"] for bar in published]
    assert (tmp_path / "6x13/bars.csv").exists()


def test_the_relatives(table, tmp_path):
    cube = chomp.generate(tmp_path / "cube", box=(2, 2, 2), progress=False)
    assert cube.winning_moves("2x2x2") == cube.winning_moves([[2, 2], [2, 2]]) == [(2, 2, 2)]
    assert ((2, 2), (2, 1)) in cube.losing_positions()
    yucky = chomp.generate(tmp_path / "yucky", box=(9, 9), game="yucky", progress=False)
    assert yucky.winning_moves("4x7") == yucky.winning_moves((4, 7)) == [(4, 4)]
    for relative in (cube, yucky):
        count = sum(layer["losing"] for layer in relative.layers())
        assert relative.is_losing(relative.losing_array()).tolist() == [True] * count
        assert relative.all_winning_moves(relative.losing_positions()) == [[]] * count
    assert table.answer("w,5,3") == chomp.solve("w,5,3") == chomp.Answer("w,5,3", "win", [(1, 6)], None, None)
    assert table.is_losing(["2xw", "2x2"]).tolist() == [True, False]
    assert chomp.solve("2x(w+1)").winning_moves == [(1, "w")]


def test_a_table_is_followed_and_repaired(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = chomp.generate("t", box=(5, 5), progress=False)
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")
    chomp.generate("t", box=(2, 2), progress=False)
    chomp.generate(tmp_path / "t", values=True, progress=False)
    assert table.answer("3x5").grundy == pickle.loads(pickle.dumps(table)).answer("3x5").grundy == 11
    (tmp_path / "t/CURRENT").unlink()
    assert chomp.generate(tmp_path / "t", repair=True, progress=False).answer("3x5").grundy == 11


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_processes_share_a_table(table, start):
    positions = [[5, 5, 3], [5, 5, 5]]
    assert table.is_losing(positions).tolist() == [True, False]
    assert table.bars()
    with multiprocessing.get_context(start).Pool(2) as pool:
        assert pool.map_async(table.is_losing, [positions] * 2).get(60)[1].tolist() == [True, False]
        assert pool.apply_async(table.bars).get(60) == table.bars()


def test_a_tight_budget_leaves_the_hosts_allocator_alone(tmp_path):
    # Once malloc is tuned, it maps every large block anew, and each page of it faults.
    script = f"""
import resource, chomp_tablebase as c, numpy as np
def faults():
    for _ in range(5): np.ones(100_000)
    before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
    for _ in range(200): np.ones(100_000)
    return resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before
before = faults()
c.generate({str(tmp_path)!r}, box=(9, 20), method="rows", memory="40MiB", threads=2, progress=False)
assert faults() < before + 2000
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_ctrl_c_stops_a_long_look_up(tmp_path):
    script = f"""
import sys, chomp_tablebase as c, numpy as np
table = c.generate({str(tmp_path)!r}, box=(12, 12), progress=False)
batches = list(c._bulk.batches(np.full((100_000, 12), 12), 2, with_moves=True))
print(len(batches), file=sys.stderr, flush=True)
while True: table.all_winning_moves(np.full((100_000, 12), 12))
"""
    with interruptible(script) as job:
        assert int(job.stderr.readline()) > 3
        job.send_signal(signal.SIGINT)
        assert "KeyboardInterrupt" in job.stderr.read()


def test_a_frames_row_is_read_as_the_frame_is(table):
    frames = [
        pd.DataFrame({"Rows": [3, 1], "Cols": [4, 1]}),
        pd.DataFrame({"id": [7, 8], "Shape": ["4,4,4", "1"]}),
        pd.DataFrame({"row2": [4, None], "row1": [4, 1], "row3": [4, None]}),
    ]
    for frame in frames:
        series = [row for _, row in frame.iterrows()]
        for rows in [list(frame.itertuples(index=False)), list(frame.itertuples()), series, frame.to_records()]:
            assert [table.outcome(row) for row in rows] == ["win", "loss"]
            assert table.is_losing(rows).tolist() == [False, True]


def test_a_masked_cell_is_padding(table):
    masked = np.ma.array([[5, 5, 3, 2], [2, 1, 1, 1]], mask=[[0, 0, 0, 1], [0, 0, 1, 1]])
    assert table.is_losing(masked).tolist() == table.is_losing(list(masked)).tolist() == [True, True]
    with pytest.raises(chomp.BadPosition, match="masked"):
        table.is_losing(np.ma.array(["3x4", "1"], mask=[0, 1]))


def test_the_wheel_has_the_licences_of_what_it_links():
    [notices] = [file for file in importlib.metadata.files("chomp-tablebase") if file.name == "LICENSE-THIRD-PARTY"]
    assert all(name in notices.read_text() for name in ["rocksdb/LICENSE.Apache", "mimalloc/LICENSE", "rayon v"])


def test_an_answer_says_how_sure_it_is_and_of_which_game(table, tmp_path):
    assert [chomp.solve(bar).check for bar in ("10x42", "8x175", "30x30")] == ["solved twice", "solved once", "theorem"]
    checks = {(bar["rows"], bar["cols"]): bar["check"] for bar in chomp.atlas()}
    assert (checks[10, 42], checks[8, 175]) == ("solved twice", "solved once")
    yucky = chomp.generate(tmp_path, box=(4, 4), game="yucky", progress=False)
    assert (table.answer("4x4").game, yucky.answer("4x4").game) == ("chomp", "yucky")
    assert {bar["game"] for bar in yucky.bars()} == {"yucky"}


def test_a_column_that_could_be_an_id_is_refused(table):
    frame = pd.DataFrame({"position": [1], "rows": [6], "cols": [13]})
    with pytest.raises(chomp.BadPosition, match="an id"):
        table.is_losing(frame)
    with pytest.raises(chomp.BadPosition, match="an id"):
        table.outcome(frame.iloc[0])
    assert table.all_winning_moves(frame.assign(position="6x13")) == [[(4, 12), (5, 9)]]


def test_values_that_cover_part_of_a_table_are_not_given_as_the_whole(tmp_path):
    chomp.generate(tmp_path, box=(3, 4), values=True, progress=False)
    grown = chomp.generate(tmp_path, box=(4, 6), progress=False)
    with pytest.raises(chomp.NotInTable, match="values=True"):
        list(grown.positions_with_grundy(1))
    assert sorted(grown.positions_with_grundy(1, max_squares=2)) == [(1, 1), (2,)]
