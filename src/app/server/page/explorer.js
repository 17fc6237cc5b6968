// The explorer. It reads its state from the URL, asks the server, and draws; an action only changes the URL.

import { getPosition, getShape } from "./api.js";
import { drawGrid, element } from "./board.js";
import { biteCells, bitten, cellCount, cellOfMove, drawingCells, frameOf, isMove, label, rowsOf, shapeOf } from "./cells.js";
import { GAMES, snaps } from "./games.js";
import { showTable } from "./map.js";
import { drawOverview, scrollToCorner, scrollToWins } from "./overview.js";
import { afterMove, cellOf, isTablesTurn, readState, redone, startingAt, undone, urlOf } from "./state.js";
import { sayAnswer, sayGame, sayProblem } from "./status.js";

/**
 * @typedef {import("./api.js").Answer} Answer
 * @typedef {import("./api.js").Failure} Failure
 * @typedef {import("./api.js").Game} Game
 * @typedef {import("./api.js").Move} Move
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
let table = { game: GAMES[0], position: "6x13", dimensions: 2, stamp: "" };
/** Counts changes of state, so that a late reply about an earlier one is dropped. */
let showing = 0;
/** The position that the field was last given. Anything else in it is the user's. */
let shownText = "";
/**
 * What the state last came to.
 * @type {{start?: string, shape?: Shape, failure?: Failure}}
 */
let shown = {};
let hasStarted = false;

const state = () => readState(table);
const isTyped = () => input.value.trim() !== shownText && input.value.trim() !== "";
const isBusy = () => element("explorer").ariaBusy === "true";

/** @type {(next: State) => void} */
function go(next) {
  history.pushState({ canGoBack: true }, "", urlOf(next));
  shownText = input.value.trim();
  if (hasStarted) void show().then(() => element("status").scrollIntoView({ block: "nearest" }));
}

/** @type {(position: string, game: Game) => void} */
const open = (position, game) => go({ ...startingAt(state(), position), game });

/**
 * Only the winning moves are known of a bar that is outside the table.
 * @type {(answer: Answer) => Move[]}
 */
const movesOf = ({ moves, winning_moves }) => moves ?? winning_moves.map((move) => ({ ...move, outcome: "loss" }));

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
 * The position before and after the moves. An infinite one has no shape.
 * @type {(now: State) => Promise<{first?: Shape, shape?: Shape, failure?: Failure}>}
 */
async function replay({ position, game, moves }) {
  const start = await getShape(position, game);
  if ("error" in start) return { failure: start };
  const first = shapeOf(start.position, game);
  let shape = first;
  for (const cell of moves.map(cellOf)) {
    const failure = { error: "bad_position", message: `The link has a move, (${cell}), that its position does not allow.` };
    if (!shape || !isMove(shape, cell, game)) return { failure };
    shape = bitten(shape, cell);
  }
  return { first, shape };
}

/** @type {(shape: Shape, now: State) => boolean} */
function fits(shape, { mode }) {
  const [rows, cols] = frameOf(shape);
  return Math.max(rows, cols) <= MAX_DRAWN_SIDE && (mode === "draw" ? rows * cols : cellCount(shape)) <= MAX_DRAWN_SQUARES;
}

/** @type {(now: State, first?: Shape, shape?: Shape, answer?: Answer) => void} */
function drawBoard(now, first, shape, answer) {
  const drawn = now.mode === "draw" && table.dimensions === 2 ? (rowsOf(shape) ?? [1]) : undefined;
  const canMove = Boolean(answer && shape) && !isTablesTurn(now) && cellCount(shape) > 1;
  const isTooLarge = Boolean(shape && !fits(shape, now));
  const hints = answer && now.mode === "explore" ? movesOf(answer) : [];
  /** @type {import("./board.js").Cell[]} */
  let cells = [];
  /** @type {number[] | undefined} */
  let frame;
  if (drawn && !isTooLarge) {
    cells = drawingCells(drawn, now.game, MAX_DRAWN_SIDE, (rows) => go(startingAt(now, label(rows))));
  } else if (shape && !isTooLarge) {
    cells = biteCells(shape, now.game, hints, canMove ? (cell) => go(afterMove(now, cell.join("."))) : undefined);
    frame = first && fits(first, now) ? frameOf(first) : undefined;
  }
  const board = element("board");
  drawGrid(board, cells, frame);
  const start = drawn ? "drawing" : `${now.game} ${now.position}`;
  if (start !== shown.start) scrollToCorner(board);
  shown = { start, shape };
  scrollToWins(board);
  drawOverview(element("overview"), board, cells, frame);
  element("typed-move").hidden = !(isTooLarge && canMove && !drawn);
  element("pass").ariaDisabled = String(!canMove);

  const help = [
    drawn ? HELP.draw : canMove && (rowsOf(shape) ? HELP[snaps(now.game) ? "snap" : "bite"] : HELP.solid),
    hints.some(({ outcome }) => outcome === "loss") && HELP.stars,
    !snaps(now.game) && hints.some(({ grundy }) => grundy) && HELP.values,
  ];
  element("help").textContent = isTooLarge ? HELP.tooLarge : cells.length ? help.filter(Boolean).join(" ") : "";
}

const HELP = {
  bite: "Choose a square to bite it and all above and right of it. ✕ is the poison.",
  snap: "Choose a square on the bottom or left edge to snap the bar just before it. ✕ is the poison.",
  solid: "Choose a cell to bite it and all beyond it, in its slice and the later ones. A move is written (slice, row, column). ✕ is the poison.",
  draw: "Choose an empty square to fill up to it, or a full one to cut back.",
  stars: "★ marks a winning move.",
  values: "A number is the Grundy value that a bite leaves.",
  tooLarge: `Only up to ${MAX_DRAWN_SIDE} a side and ${MAX_DRAWN_SQUARES} squares are drawn.`,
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
  element("again").ariaDisabled = String(!now.moves.length);
  element("pass").hidden = element("again").hidden = now.mode !== "play";
  element("retry").hidden = element("solve").hidden = true;
}

/** @type {(now: State) => boolean} */
const canUndo = (now) => now.moves.length > 0 || now.tableStarts || (now.mode === "draw" && Boolean(history.state?.canGoBack));

/** @type {(text: string, now: State) => Promise<boolean>} */
async function isSolvable(text, { game }) {
  const parsed = await getShape(text, game);
  return !("error" in parsed) && parsed.solvable;
}

async function show() {
  const now = state();
  const mine = ++showing;
  showControls(now);
  element("explorer").ariaBusy = "true";
  const { first, shape, failure } = await replay(now);
  if (mine !== showing) return;
  const text = shape && now.moves.length ? label(shape) : now.position;
  if (!isTyped()) input.value = shownText = text;
  drawBoard(now, first, shape);

  const answer = failure ?? (await getPosition(text, now.game, now.solve));
  const canSolve = "error" in answer && answer.error === "not_in_table" && !now.solve && (await isSolvable(text, now));
  if (mine !== showing) return;
  const reply = "error" in answer || !isTablesTurn(now) ? undefined : tablesMove(movesOf(answer));
  if (reply && shape) {
    history.replaceState(history.state, "", urlOf(afterMove(now, `t${cellOfMove(reply, shape).join(".")}`)));
    return show();
  }
  element("explorer").ariaBusy = "false";
  if ("error" in answer) {
    shown.failure = answer;
    element("retry").hidden = ["bad_position", "not_in_table"].includes(answer.error);
    element("solve").hidden = !canSolve;
    return sayProblem(answer);
  }
  if (now.mode === "play" && shape) sayGame(answer, shape, now);
  else sayAnswer(answer, shape, now);
  drawBoard(now, first, shape, answer);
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
  const cell = (field.value.match(/\d+/g) ?? []).map(Number);
  field.setCustomValidity(isMove(shown.shape, cell, state().game) ? "" : "Type the row and column of a square other than the poison.");
  if (field.reportValidity() && !isBusy()) go(afterMove(state(), cell.join(".")));
  field.oninput = () => field.setCustomValidity("");
};
gameChoice.onchange = () => changeGame(gameChoice.value);
modeChoices.forEach((choice) => (choice.onchange = () => go({ ...stateAsTyped(), mode: /** @type {State["mode"]} */ (choice.value) })));
onPress("undo", (now) => (now.moves.length || now.tableStarts ? go(undone(now)) : history.back()));
onPress("redo", (now) => (now.undone.length ? go(redone(now)) : history.forward()));
onPress("pass", (now) => goToBoard({ ...now, tableStarts: true, undone: [] }));
onPress("again", (now) => goToBoard({ ...startingAt(now, now.position), solve: now.solve }));
onPress("solve", (now) => goToBoard({ ...now, solve: true }));
onPress("retry", () => void show());
for (const id of ["board", "pass"]) {
  const isStale = (/** @type {MouseEvent} */ event) => event.detail >= DOUBLE_CLICK || isBusy();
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
  // Solving is work for the server, which only the user may ask for again.
  const isWorthAsking = !state().solve && (table.stamp !== before || shown.failure?.error === "unreachable");
  if (!hasStarted || (isWorthAsking && !isBusy())) void show();
  hasStarted = true;
  setTimeout(followTable, REFRESH_MS);
}

await followTable();
