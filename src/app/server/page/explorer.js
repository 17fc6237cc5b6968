// The explorer. It reads its state from the URL, asks the server, and draws; an action only changes the URL.

import { getPosition, getShape } from "./api.js";
import { drawGrid, drawOverview, element } from "./board.js";
import { biteCells, bitten, cellOfMove, drawingCells, has, label, rowsOf, shapeOf, valuesText } from "./cells.js";
import { showTable } from "./map.js";
import { afterMove, cellOf, isTablesMove, isTablesTurn, readState, redone, startingAt, undone, urlOf } from "./state.js";

/**
 * @typedef {import("./api.js").Answer} Answer
 * @typedef {import("./api.js").Failure} Failure
 * @typedef {import("./api.js").Game} Game
 * @typedef {import("./cells.js").Shape} Shape
 * @typedef {import("./state.js").State} State
 */

const MAX_DRAWN_SIDE = 1000;
const MAX_DRAWN_SQUARES = 20_000;
const REFRESH_MS = 3000;
/** A second click this soon is the other half of a double-click, though the board has changed under it. */
const DOUBLE_CLICK = 2;
const input = /** @type {HTMLInputElement} */ (element("position"));
const gameChoice = /** @type {HTMLSelectElement} */ (element("game"));
const modeChoices = [...element("modes").querySelectorAll("input")];

/** @type {import("./map.js").Start} */
let table = { game: "chomp", position: "6x13", dimensions: 2, stamp: "" };
/** Counts changes of state, so that a late reply about an earlier one is dropped. */
let showing = 0;
/** The position that the field was last given. Anything else in it is the user's. */
let shownText = "";
/** @type {Shape | undefined} */
let shownShape;
let hasStarted = false;

const state = () => readState(table);
const isTyped = () => input.value.trim() !== shownText && input.value.trim() !== "";

/** @type {(next: State) => void} */
function go(next) {
  history.pushState({ canGoBack: true }, "", urlOf(next));
  shownText = input.value.trim();
  if (hasStarted) void show();
}

/** @type {(position: string, game: Game) => void} */
function open(position, game) {
  go({ ...startingAt(state(), position), game });
  element("status").scrollIntoView({ block: "nearest" });
}

/** @type {(cell: number[], left: Shape, game: Game) => string} */
const moveName = (cell, left, game) => (game === "yucky" ? `a snap to ${label(left)}` : `(${cell})`);

/** @type {(verdict: string, detail: string, kind?: string) => void} */
function say(verdict, detail, kind = "") {
  element("verdict").textContent = verdict;
  element("detail").textContent = detail;
  element("status").className = kind;
}

/** @type {Record<string, string>} */
const PROBLEMS = {
  bad_position: "That cannot be looked up",
  not_in_table: "That position is not in this table",
  damaged_table: "The table is damaged",
  unreachable: "No answer from the server",
};

/** @type {(failure: Failure, now: State) => void} */
function sayProblem({ error, message }, now) {
  say(PROBLEMS[error] ?? "Something went wrong", message, "problem");
  element("retry").hidden = ["bad_position", "not_in_table"].includes(error);
  element("solve").hidden = now.solve || error !== "not_in_table" || !message.includes("--solve");
  if (now.solve && error === "not_in_table") element("detail").append(". It is too large for the server to solve.");
}

/** @type {(answer: Answer, shape: Shape | undefined, now: State) => void} */
function sayAnswer(answer, shape, { position, game }) {
  const moves = answer.winning_moves.map((move) => {
    const cell = shape && cellOfMove(move, shape);
    return shape && cell ? moveName(cell, bitten(shape, cell), game) : `(${move.row},${move.col})`;
  });
  const how = moves.length ? `Winning ${moves.length === 1 ? "move" : "moves"}: ${moves.join(" and ")}.` : "";
  const why = answer.moves?.length ? "Every move leaves the opponent a win." : "Only the poison is left.";
  const caveat = answer.winning_moves_complete === false ? "Other moves may win too." : "";
  const details = [how, answer.reason ?? (how ? "" : why), caveat, valuesText(answer) && `${valuesText(answer)}.`];
  say(`${shape ? label(shape) : position} is a ${answer.outcome} for the player to move`, details.filter(Boolean).join(" "));
}

/** @type {(answer: Answer, shape: Shape, now: State) => void} */
function sayGame(answer, shape, now) {
  const last = now.moves.at(-1) ?? "";
  const note = isTablesMove(last) ? `The table played ${moveName(cellOf(last), shape, now.game)}.` : "";
  if (answer.moves?.length) say("Your move", note || "Hints are off. Whoever is left with the poison loses.");
  else if (isTablesTurn(now)) say("You win!", "The table must eat the poison.");
  else say("The table wins", `${note} Only the poison is left for you.`);
}

/**
 * Best play if there are values: the quickest win, or the slowest loss. Otherwise any win, or the last bite.
 * @type {(answer: Answer) => import("./api.js").Move | undefined}
 */
function tablesMove({ moves = [] }) {
  /** @type {(move: import("./api.js").Move) => number} */
  const appeal = ({ outcome, distance = 0 }) => (outcome === "loss" ? 1e9 - distance : distance);
  return moves.length ? moves.reduce((best, move) => (appeal(move) >= appeal(best) ? move : best)) : undefined;
}

/**
 * The position after the moves. It is undefined for an infinite one, which has none.
 * @type {(now: State) => Promise<Shape | undefined | Failure>}
 */
async function currentShape({ position, game, moves }) {
  const start = await getShape(position, game);
  if ("error" in start) return start;
  let shape = shapeOf(start.position, game);
  for (const cell of moves.map(cellOf)) {
    const isMove = shape && has(shape, cell) && cell.some((line) => line > 1) && (game === "chomp" || cell.includes(1));
    if (!shape || !isMove) return { error: "bad_position", message: `The link has a move, (${cell}), that its position does not allow.` };
    shape = bitten(shape, cell);
  }
  return shape;
}

/** @type {(shape: Shape | undefined, now: State, answer?: Answer) => void} */
function drawBoard(shape, now, answer) {
  const rows = rowsOf(shape);
  const squares = rows ? rows.reduce((sum, length) => sum + length) : 0;
  const fits = !rows || (Math.max(rows.length, rows[0]) <= MAX_DRAWN_SIDE && (now.mode === "draw" ? rows.length * rows[0] : squares) <= MAX_DRAWN_SQUARES);
  const isMine = Boolean(answer) && !isTablesTurn(now);
  /** @type {(cell: number[]) => void} */
  const take = (cell) => go(afterMove(now, cell.join(".")));
  /** @type {import("./board.js").Cell[]} */
  let cells = [];
  if (shape && fits) {
    if (now.mode === "draw" && rows) cells = drawingCells(rows, now.game, MAX_DRAWN_SIDE, (drawn) => go(startingAt(now, label(drawn))));
    else cells = biteCells(shape, now.game, now.mode === "explore" ? (answer?.moves ?? []) : [], isMine ? take : undefined);
  }
  drawGrid(element("board"), cells);
  drawOverview(element("overview"), element("board"), cells);
  element("typed-move").hidden = !(shape && !fits && isMine && now.mode !== "draw");
  element("pass").hidden = now.mode !== "play" || !isMine || !answer?.moves?.length;
  const help = now.mode === "draw" && rows ? HELP.draw : (rows ? HELP[now.game] : HELP.solid) + (now.mode === "explore" ? HELP.hints : "");
  element("help").textContent = !shape ? "" : fits ? help : `Only up to ${MAX_DRAWN_SIDE} a side and ${MAX_DRAWN_SQUARES} squares are drawn.`;
}

/** @type {Record<string, string>} */
const HELP = {
  chomp: "Choose a square to bite it and all above and right of it. ✕ is the poison.",
  yucky: "Choose a square on the bottom or left edge to snap the bar just before it. ✕ is the poison.",
  solid: "The slices stand side by side. Choose a cell to bite it and all beyond it. ✕ is the poison.",
  draw: "Choose an empty square to fill up to it, or a full one to cut back.",
  hints: " ★ marks a winning move, and a number is the Grundy value that a bite leaves.",
};

/** @type {(now: State) => void} */
function showControls(now) {
  gameChoice.value = now.game;
  gameChoice.hidden = table.dimensions > 2;
  input.placeholder = table.dimensions > 2 ? table.position : "6x13 or 5,5,3";
  modeChoices.forEach((choice) => (choice.checked = choice.value === now.mode));
  element("draw-mode").hidden = table.dimensions > 2;
  // A button that was disabled outright would drop the keyboard's focus.
  element("undo").ariaDisabled = String(!canUndo(now));
  element("redo").ariaDisabled = String(!now.undone.length && !(now.mode === "draw" && history.state?.canGoForward));
  element("retry").hidden = element("solve").hidden = true;
}

/** @type {(now: State) => boolean} */
const canUndo = (now) => now.moves.length > 0 || now.tableStarts || (now.mode === "draw" && Boolean(history.state?.canGoBack));

async function show() {
  const [now, mine] = [state(), ++showing];
  showControls(now);
  element("explorer").ariaBusy = "true";
  const found = await currentShape(now);
  if (mine !== showing) return;
  const [shape, failure] = found && "error" in found ? [undefined, found] : [found, undefined];
  const text = shape && now.moves.length ? label(shape) : now.position;
  if (!isTyped()) input.value = shownText = text;
  // While the server is away, the last board stays as a picture.
  if (failure?.error !== "unreachable") drawBoard((shownShape = shape), now);
  const answer = failure ?? (await getPosition(text, now.game, now.solve));
  if (mine !== showing) return;
  const reply = "error" in answer || !isTablesTurn(now) ? undefined : tablesMove(answer);
  if (reply && shape) {
    history.replaceState(history.state, "", urlOf(afterMove(now, `t${cellOfMove(reply, shape).join(".")}`)));
    return show();
  }
  element("explorer").ariaBusy = "false";
  if ("error" in answer) return sayProblem(answer, now);
  if (now.mode === "play" && shape) sayGame(answer, shape, now);
  else sayAnswer(answer, shape, now);
  drawBoard(shape, now, answer);
}

/**
 * What is in the field counts, whether or not it has been looked up.
 * @type {(change: Partial<State>) => void}
 */
function restart(change) {
  const now = state();
  const rows = isTyped() ? undefined : rowsOf(shownShape);
  const asBar = change.game === "yucky" && rows && `${rows.length}x${rows[0]}`;
  go({ ...startingAt(now, asBar || input.value.trim() || now.position), ...change });
}

/** @type {(id: string, act: (now: State) => void) => void} */
function onPress(id, act) {
  element(id).onclick = () => element(id).ariaDisabled !== "true" && act(state());
}

element("ask").onsubmit = (event) => {
  event.preventDefault();
  restart({});
};
element("typed-move").onsubmit = (event) => {
  event.preventDefault();
  const field = /** @type {HTMLInputElement} */ (element("bite"));
  const cell = (field.value.match(/\d+/g) ?? []).map(Number);
  const isMove = has(shownShape, cell) && cell.some((line) => line > 1) && (state().game === "chomp" || cell.includes(1));
  field.setCustomValidity(isMove ? "" : "Type the row and column of a square other than the poison.");
  if (field.reportValidity() && element("explorer").ariaBusy !== "true") go(afterMove(state(), cell.join(".")));
  field.oninput = () => field.setCustomValidity("");
};
gameChoice.onchange = () => restart({ game: gameChoice.value === "yucky" ? "yucky" : "chomp" });
modeChoices.forEach((choice) => (choice.onchange = () => restart({ mode: /** @type {State["mode"]} */ (choice.value) })));
onPress("undo", (now) => (now.moves.length || now.tableStarts ? go(undone(now)) : history.back()));
onPress("redo", (now) => (now.undone.length ? go(redone(now)) : history.forward()));
onPress("pass", (now) => go({ ...now, tableStarts: true, undone: [] }));
onPress("retry", () => void show());
onPress("solve", (now) => go({ ...now, solve: true }));
for (const id of ["board", "pass"]) {
  const isStale = (/** @type {MouseEvent} */ event) => event.detail >= DOUBLE_CLICK || element("explorer").ariaBusy === "true";
  element(id).addEventListener("click", (event) => isStale(event) && event.stopImmediatePropagation(), { capture: true });
}
window.onpopstate = () => {
  history.replaceState({ ...history.state, canGoForward: true }, "");
  shownText = input.value.trim();
  void show();
};

async function followTable() {
  const before = table.stamp;
  table = await showTable(table, open);
  const isStuck = element("status").className === "problem" && (table.stamp !== before || !element("retry").hidden);
  if (!hasStarted || (isStuck && element("explorer").ariaBusy !== "true")) void show();
  hasStarted = true;
  setTimeout(followTable, REFRESH_MS);
}

await followTable();
