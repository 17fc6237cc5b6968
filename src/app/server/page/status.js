// The words above the board: a verdict, the state of a game, or a problem.

import { textOf } from "./api.js";
import { element } from "./board.js";
import { bitten, cellCount, cellOfMove, label, valuesText } from "./cells.js";
import { snaps } from "./games.js";
import { STEP, cellOf, kindOf } from "./state.js";

/**
 * @typedef {import("./api.js").Answer} Answer
 * @typedef {import("./api.js").Failure} Failure
 * @typedef {import("./cells.js").Shape} Shape
 * @typedef {import("./state.js").State} State
 */

/** @type {Record<string, string>} */
const PROBLEMS = {
  bad_position: "That cannot be looked up",
  not_in_table: "That position is not in this table",
  unknown: "The moves from here are not known",
  bad_request: "The server refused that",
  unplayable: "That position cannot be played here",
  damaged_table: "The table is damaged",
  unreachable: "No answer from the server",
};

/** @type {Record<Answer["source"], string>} */
const SOURCES = { table: "", solved: "Solved just now", published: "As published", theorem: "By a theorem" };

/** @type {Record<string, string>} */
const CHECKS = { "solved twice": "Two different runs agree, so it is proved.", "solved once": "No second run has checked it yet." };

/** @type {(cell: number[], left: Shape, game: State["game"]) => string} */
const moveName = (cell, left, game) => (snaps(game) ? `a snap to ${label(left)}` : `(${cell})`);

/** @type {(verdict: string, detail: string, answer?: Answer) => void} */
function say(verdict, detail, answer) {
  const check = answer?.source === "published" && CHECKS[answer.check];
  element("verdict").textContent = verdict;
  element("source").textContent = answer ? SOURCES[answer.source] + (check ? `, ${answer.check}` : "") : "";
  element("detail").textContent = check ? `${detail} ${check}` : detail;
  element("status").className = "";
}

/** @type {(failure: Failure) => void} */
export function sayProblem(failure) {
  say(PROBLEMS[failure.error] ?? "Something went wrong", textOf(failure));
  element("status").className = failure.error === "unknown" ? "" : "problem";
}

/** @type {(answer: Answer, shape: Shape | undefined, now: State) => void} */
export function sayAnswer(answer, shape, { position, game }) {
  const moves = (answer.winning_moves ?? []).map((move) => {
    const cell = shape && cellOfMove(move, shape);
    return shape && cell ? moveName(cell, bitten(shape, cell), game) : `(${move.at ?? [move.row, move.col]})`;
  });
  const how = moves.length ? `Winning ${moves.length === 1 ? "move" : "moves"}: ${moves.join(" and ")}.` : "";
  const why = cellCount(shape) === 1 ? "Only the poison is left." : "Every move leaves the opponent a win.";
  const caveat = answer.winning_moves_complete === false ? "Other moves may win too." : !answer.winning_moves && `${PROBLEMS.unknown}.`;
  const details = [how, answer.reason ?? (answer.outcome === "win" ? "" : why), caveat, valuesText(answer) && `${valuesText(answer)}.`];
  say(`${shape ? label(shape) : position} is a ${answer.outcome} for the player to move`, details.filter(Boolean).join(" "), answer);
}

/** @type {(answer: Answer, shape: Shape, now: State) => void} */
export function sayGame(answer, shape, now) {
  const last = now.steps.at(-1) ?? "";
  const note = kindOf(last) === STEP.tables ? `The table played ${moveName(cellOf(last), shape, now.game)}.` : "";
  if (cellCount(shape) > 1) say("Your move", note || "Hints are off. Whoever is left with the poison loses.", answer);
  else if (kindOf(last) === STEP.yours) say("You win!", "The table must eat the poison.", answer);
  else if (note) say("The table wins", `${note} Only the poison is left for you.`, answer);
  else say("There is no game to play", "Only the poison is left. Undo, or look up another position.", answer);
}
