// The page's state, with no browser.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

// Node takes a file outside this package for a script, not a module.
const source = readFileSync(new URL("../../src/app/server/page/state.js", import.meta.url));
const { afterClick, afterTablesMove, canRedo, canUndo, inMode, isNewPlace, kindOf, passed, readState, redone, restarted, startingAt, undone, urlOf } =
  await import(`data:text/javascript;base64,${source.toString("base64")}`);

const read = (search) => readState(search, ["chomp", "yucky"], { position: "6x13", game: "chomp" });
const MODES = ["explore", "play", "draw"];

/** Every state that a few actions reach. */
function reachable() {
  const actions = [
    ...MODES.map((mode) => (state) => inMode(state, mode)),
    (state) => (state.isTablesTurn ? afterTablesMove(state, [2, 2]) : afterClick(state, [3, 4])),
    (state) => (state.mode === "play" ? passed(state) : state),
    undone,
    redone,
  ];
  let states = [read("")];
  for (let depth = 0; depth < 6; depth++) {
    states = [...new Map(states.flatMap((state) => actions.map((act) => act(state))).map((state) => [urlOf(state), state])).values()];
  }
  return states;
}

test("a state survives its URL", () => {
  for (const state of reachable()) assert.deepEqual(read(urlOf(state)), state);
});

test("a change of mode changes no step, adds nothing to Back, and leaves the turn to follow from the moves", () => {
  for (const state of reachable()) {
    for (const next of MODES.map((mode) => inMode(state, mode))) {
      assert.deepEqual([next.steps, next.undone, next.isTablesTurn, isNewPlace(state, next)], [state.steps, state.undone, next.mode === "play" && kindOf(state.steps.at(-1)) === "y", false]);
    }
  }
});

test("in any mode Undo reaches the start and stops there, and Redo brings every step back", () => {
  for (const state of reachable()) {
    let now = state;
    for (let presses = 0; presses <= state.steps.length && canUndo(now); presses++) now = undone(now);
    assert.deepEqual([now.steps, canUndo(now)], [[], false]);
    while (canRedo(now)) now = redone(now);
    assert.deepEqual(now.steps, [...state.steps, ...state.undone]);
  }
});

test("in play, your move and the reply are undone together, and a pass by itself", () => {
  const played = afterTablesMove(afterClick(read("?mode=play"), [3, 4]), [2, 2]);
  assert.deepEqual(undone(played).steps, []);
  assert.deepEqual(undone(inMode(played, "explore")).steps, ["y3.4"]);
  assert.deepEqual(undone(passed(played)), played);
});

test("a new game keeps the drawing, and the same look-up is no new place", () => {
  assert.deepEqual(restarted(read("?mode=play&moves=d2.5_d3.3_y2.2_t1.5")).steps, ["d2.5", "d3.3"]);
  assert.ok(!isNewPlace(read(""), startingAt(read(""), "6x13")) && isNewPlace(read(""), startingAt(read(""), "6x12")));
});

test("only a cell after a known letter is a step", () => {
  assert.deepEqual(["3.4", "t2.2.1", "abc", "3", "x3.4", "3.-4"].map(kindOf), ["", "t", undefined, undefined, undefined, undefined]);
});
