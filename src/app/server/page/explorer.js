// The explorer. It reads its state from the URL, asks the server, and draws; an action only changes the URL.

import { getOffer, getPosition, getReading } from "./api.js";
import { element } from "./board.js";
import { bitten, cellCount, cellOfMove, drawn, isMove, label, rowsOf, shapeOf } from "./cells.js";
import { GAMES, snaps } from "./games.js";
import { showTable } from "./map.js";
import { STEP, afterClick, afterTablesMove, cellOf, inMode, isNewPlace, kindOf, passed, readState, redone, restarted, startingAt, undone, urlOf } from "./state.js";
import { sayAnswer, sayGame, sayProblem } from "./status.js";
import { drawBoard, movesOf, showControls } from "./view.js";

/**
 * @typedef {import("./api.js").Answer} Answer
 * @typedef {import("./api.js").Failure} Failure
 * @typedef {import("./api.js").Game} Game
 * @typedef {import("./api.js").Move} Move
 * @typedef {import("./cells.js").Shape} Shape
 * @typedef {import("./state.js").State} State
 */

const REFRESH_MS = 3000;
/** A second click this soon is the other half of a double-click, though the board has changed under it. */
const DOUBLE_CLICK = 2;
/** Asking again would not change these. */
const LASTING_FAILURES = ["bad_position", "not_in_table", "unplayable", "unknown"];
const input = /** @type {HTMLInputElement} */ (element("position"));

/** @type {import("./map.js").Start} */
let table = { game: GAMES[0], position: "6x13", dimensions: 2, stamp: "" };
/** Counts changes of state, so that a late reply about an earlier one is dropped. */
let showing = 0;
/** The position that the field was last given. Anything else in it is the user's. */
let shownText = "";
/**
 * What the state last came to.
 * @type {{shape?: Shape, failure?: Failure, wasSolving?: boolean}}
 */
let shown = {};
let hasStarted = false;

function state() {
  const now = readState(location.search, GAMES, table);
  return now.mode === "draw" && table.dimensions > 2 ? inMode(now, "explore") : now;
}

const isTyped = () => input.value.trim() !== shownText && input.value.trim() !== "";
const isBusy = () => element("explorer").ariaBusy === "true";

/** @type {(next: State) => void} */
function go(next) {
  history[isNewPlace(state(), next) ? "pushState" : "replaceState"](null, "", urlOf(next));
  shownText = input.value.trim();
  if (hasStarted) void show().then(() => next.mode === "draw" || element("status").scrollIntoView({ block: "nearest" }));
}

/** @type {(position: string, game: Game) => void} */
const open = (position, game) => go({ ...startingAt(state(), position), game });

/**
 * A drawing starts from the poison if the position has no rows to draw on.
 * @type {(cell: number[]) => void}
 */
function choose(cell) {
  const now = state();
  const rows = rowsOf(shown.shape);
  if (now.mode !== "draw") go(afterClick(now, cell));
  else if (!rows) go(afterClick(startingAt(now, "1x1"), cell));
  else if (String(drawn(rows, cell, now.game)) !== String(rows)) go(afterClick(now, cell));
}

/**
 * Best play if there are values: the quickest win, or the slowest loss. Otherwise any win, or the last bite.
 * @type {(moves: Move[]) => Move | undefined}
 */
function tablesMove(moves) {
  /** @type {(move: Move) => number} */
  const appeal = ({ outcome, distance = 0 }) => (outcome === "loss" ? 1e9 - distance : distance);
  return moves.length ? moves.reduce((best, move) => (appeal(move) >= appeal(best) ? move : best)) : undefined;
}

/**
 * Takes the steps. `parent` is what the last one bit.
 * @type {(now: State) => Promise<{whole?: Shape, shape?: Shape, parent?: Shape, failure?: Failure}>}
 */
async function replay({ position, game, steps }) {
  const start = await getReading(position, game);
  if ("error" in start) return { failure: start };
  let whole = shapeOf(start.position, game);
  let shape = whole;
  let parent;
  for (const step of steps) {
    const cell = kindOf(step) === undefined ? [] : cellOf(step);
    parent = kindOf(step) === STEP.drawn ? undefined : shape;
    if (kindOf(step) === STEP.drawn) shape = whole = drawn(shape, cell, game);
    else shape = shape && isMove(shape, cell, game) ? bitten(shape, cell) : undefined;
    if (!shape) return { failure: { error: "bad_position", message: `The link has a move, "${step}", that its position does not allow.` } };
  }
  return { whole, shape, parent };
}

/**
 * Asks what the server can give for a position, and then for the best of that which the state allows.
 * @type {(text: string, now: State) => Promise<{answer: Answer | Failure, canSolve?: boolean, wasSolving?: boolean}>}
 */
async function lookUp(text, { game, mode, solve }) {
  const offer = await getOffer(text, game);
  if ("error" in offer) return { answer: offer };
  if (mode === "play" && !offer.playable) {
    return { answer: { error: "unplayable", message: `The table cannot answer every move from ${text}. Choose a smaller position, or Explore.` } };
  }
  const needsSolving = offer.solvable && !offer.stored;
  const wasSolving = needsSolving && (solve || mode === "play");
  const answer = await getPosition(text, game, wasSolving);
  if ("error" in answer && wasSolving && mode !== "play" && (offer.published || offer.by_theorem)) {
    return { answer: await getPosition(text, game, false), canSolve: true, wasSolving };
  }
  const isSolved = !("error" in answer) && answer.source === "solved";
  return { answer, canSolve: needsSolving && !wasSolving && !isSolved, wasSolving };
}

/**
 * A complete list of winning moves gives the outcome of what any bite leaves, though not its moves.
 * @type {(parent: Shape, now: State) => Promise<Answer | Failure>}
 */
async function outcomeAfterBite(parent, { game, steps }) {
  const before = await getPosition(label(parent), game, false);
  if ("error" in before) return { error: "unknown", message: "It is outside the table and the published results. Undo goes back to what is known." };
  const bite = String(cellOf(steps.at(-1) ?? ""));
  const wasWinning = before.winning_moves?.some((move) => String(cellOfMove(move, parent)) === bite);
  return { position: null, outcome: wasWinning ? "loss" : "win", source: before.source, check: before.check };
}

async function show() {
  const now = state();
  const mine = ++showing;
  showControls(now, table);
  element("explorer").ariaBusy = "true";
  const { whole, shape, parent, failure } = await replay(now);
  if (mine !== showing) return;
  const text = shape && now.steps.length ? label(shape) : now.position;
  if (!isTyped()) input.value = shownText = text;
  shown = { shape };
  drawBoard(now, { whole, shape }, choose);

  const { answer: direct, canSolve = false, wasSolving = false } = failure ? { answer: failure } : await lookUp(text, now);
  const answer = parent && "error" in direct && direct.error === "not_in_table" ? await outcomeAfterBite(parent, now) : direct;
  if (mine !== showing) return;
  const reply = "error" in answer || !now.isTablesTurn ? undefined : tablesMove(movesOf(answer));
  if (reply && shape) {
    history.replaceState(null, "", urlOf(afterTablesMove(now, cellOfMove(reply, shape))));
    return show();
  }
  element("explorer").ariaBusy = "false";
  element("solve").hidden = !canSolve;
  element("retry").hidden = !("error" in answer) || LASTING_FAILURES.includes(answer.error);
  shown = { shape, wasSolving, failure: "error" in answer ? answer : undefined };
  if ("error" in answer) return sayProblem(canSolve ? { ...answer, error: "not_in_table" } : answer);
  if (now.mode === "play" && shape) sayGame(answer, shape, now);
  else sayAnswer(answer, shape, now);
  drawBoard(now, { whole, shape, answer, canBite: cellCount(shape) > 1 }, choose);
}

/**
 * The game goes on, unless another position has been typed, whether or not it has been looked up.
 * @type {() => State}
 */
const stateAsTyped = () => (isTyped() ? startingAt(state(), input.value.trim()) : state());

/** @type {(game: Game) => void} */
function changeGame(game) {
  const rows = isTyped() ? undefined : rowsOf(shown.shape);
  const asBar = snaps(game) && rows && `${rows.length}x${rows[0]}`;
  open(asBar || input.value.trim() || state().position, game);
}

/** @type {(id: string, act: (now: State) => void) => void} */
function onPress(id, act) {
  element(id).onclick = () => element(id).ariaDisabled !== "true" && act(state());
}

/**
 * For a button that has done its job once pressed.
 * @type {(next: State) => void}
 */
function goToBoard(next) {
  /** @type {HTMLElement | null} */ (element("board").querySelector('[tabindex="0"]'))?.focus({ preventScroll: true });
  go(next);
}

element("ask").onsubmit = (event) => {
  event.preventDefault();
  go(stateAsTyped());
};
element("typed-move").onsubmit = (event) => {
  event.preventDefault();
  const field = /** @type {HTMLInputElement} */ (element("bite"));
  const cell = (field.value.match(/-?[\d.]+/g) ?? []).map(Number);
  field.setCustomValidity(isMove(shown.shape, cell, state().game) ? "" : "Type the row and column of a square other than the poison.");
  if (field.reportValidity() && !isBusy()) choose(cell);
  field.oninput = () => field.setCustomValidity("");
};
element("game").onchange = ({ target }) => changeGame(/** @type {HTMLSelectElement} */ (target).value);
element("modes").onchange = async ({ target }) => {
  const mode = /** @type {State["mode"]} */ (/** @type {HTMLInputElement} */ (target).value);
  // Text that is no position must not end the game.
  const isHalfTyped = isTyped() && "error" in (await getReading(input.value.trim(), state().game));
  go(inMode(isHalfTyped ? state() : stateAsTyped(), mode));
};
onPress("undo", (now) => go(undone(now)));
onPress("redo", (now) => go(redone(now)));
onPress("pass", (now) => goToBoard(passed(now)));
onPress("again", (now) => goToBoard(restarted(now)));
onPress("solve", (now) => goToBoard({ ...now, solve: true }));
onPress("retry", () => void show());
for (const id of ["board", "pass"]) {
  const isStale = (/** @type {MouseEvent} */ event) => event.detail >= DOUBLE_CLICK || isBusy();
  element(id).addEventListener("click", (event) => isStale(event) && event.stopImmediatePropagation(), { capture: true });
}
window.onpopstate = () => {
  shownText = input.value.trim();
  void show();
};

async function followTable() {
  const before = table.stamp;
  table = await showTable(table, open);
  // Solving is work for the server, which only the user may ask for again.
  const isWorthAsking = !shown.wasSolving && (table.stamp !== before || shown.failure?.error === "unreachable");
  if (!hasStarted || (isWorthAsking && !isBusy())) void show();
  hasStarted = true;
  setTimeout(followTable, REFRESH_MS);
}

await followTable();
