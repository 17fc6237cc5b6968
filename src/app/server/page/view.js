// Draws the board and the controls for a state.

import { drawGrid, element } from "./board.js";
import { MAX_DRAWN_SIDE, biteCells, cellCount, drawingCells, frameOf, rowsOf } from "./cells.js";
import { snaps } from "./games.js";
import { drawOverview, keepingCorner, scrollToCorner, scrollToMarks } from "./overview.js";
import { STEP, canRedo, canRestart, canUndo, cellOf, kindOf } from "./state.js";

/**
 * @typedef {import("./api.js").Answer} Answer
 * @typedef {import("./api.js").Move} Move
 * @typedef {import("./cells.js").Shape} Shape
 * @typedef {import("./state.js").State} State
 * @typedef {object} Scene
 * @property {Shape} [whole] The position before its bites, for which the board keeps room.
 * @property {Shape} [shape] The position now. An infinite one has none.
 * @property {Answer} [answer]
 * @property {boolean} [canBite]
 */

const MAX_DRAWN_SQUARES = 20_000;

const HELP = {
  bite: "Choose a square to bite it and all above and right of it. ✕ is the poison.",
  snap: "Choose a square on the bottom or left edge to snap the bar just before it. ✕ is the poison.",
  solid: "Choose a cell to bite it and all beyond it, in its slice and the later ones. A move is written (slice, row, column). ✕ is the poison.",
  draw: "Choose an empty square to fill up to it, or a full one to cut back.",
  stars: "★ marks a winning move.",
  values: "A number is the Grundy value that a bite leaves.",
  tooLarge: `Only up to ${MAX_DRAWN_SIDE} a side and ${MAX_DRAWN_SQUARES} squares are drawn.`,
};

/** What the board was last drawn for. While that is the same, its squares keep their size and place. */
let last = { start: "", hasValues: false };

/**
 * A very large bar comes with its winning moves alone.
 * @type {(answer: Answer) => Move[]}
 */
export const movesOf = ({ moves, winning_moves }) => moves ?? (winning_moves ?? []).map((move) => ({ ...move, outcome: "loss" }));

/** @type {(shape: Shape, isDrawing: boolean) => boolean} */
function fits(shape, isDrawing) {
  const [rows, cols] = frameOf(shape);
  return Math.max(rows, cols) <= MAX_DRAWN_SIDE && (isDrawing ? rows * cols : cellCount(shape)) <= MAX_DRAWN_SQUARES;
}

/** @type {(now: State, scene: Scene, choose: (cell: number[]) => void) => void} */
export function drawBoard(now, { whole, shape, answer, canBite }, choose) {
  const isDrawing = now.mode === "draw";
  const isTooLarge = Boolean(shape && !fits(shape, isDrawing));
  const hints = answer && now.mode === "explore" ? movesOf(answer) : [];
  const start = isDrawing ? "drawing" : `${now.game} ${now.position}`;
  const isNew = start !== last.start;
  last = { start, hasValues: !isDrawing && (answer?.grundy !== undefined || (!isNew && last.hasValues)) };

  /** @type {import("./board.js").Cell[]} */
  let cells = [];
  if (isDrawing && !isTooLarge) cells = drawingCells(rowsOf(shape) ?? [1], choose);
  else if (shape && !isTooLarge) cells = biteCells(shape, now.game, hints, canBite ? choose : undefined);
  const frame = !isDrawing && whole && fits(whole, false) ? frameOf(whole) : undefined;
  // A Grundy value is less than the number of squares.
  const digits = last.hasValues ? String(cellCount(whole) - 1).length : 1;
  const board = element("board");
  board.parentElement?.classList.toggle("drawing", isDrawing);
  const step = now.steps.at(-1) ?? "";
  const tablesBite = frame && rowsOf(shape) && now.mode === "play" && kindOf(step) === STEP.tables ? cellOf(step) : undefined;
  keepingCorner(board, () => drawGrid(board, cells, frame, digits, tablesBite));
  if (isNew) scrollToCorner(board);
  if (isNew && isDrawing) board.parentElement?.scrollIntoView({ block: "nearest" });
  scrollToMarks(board);
  drawOverview(element("overview"), board, cells, frame);
  element("typed-move").hidden = !(isTooLarge && canBite !== false && !isDrawing);
  element("pass").ariaDisabled = String(!canBite);

  const help = [
    isDrawing ? HELP.draw : canBite && (rowsOf(shape) ? HELP[snaps(now.game) ? "snap" : "bite"] : HELP.solid),
    hints.some(({ outcome }) => outcome === "loss") && HELP.stars,
    !snaps(now.game) && hints.some(({ grundy }) => grundy) && HELP.values,
  ];
  element("help").textContent = isTooLarge ? HELP.tooLarge : cells.length ? help.filter(Boolean).join(" ") : "";
}

/** @type {(now: State, table: import("./map.js").Start) => void} */
export function showControls(now, table) {
  const gameChoice = /** @type {HTMLSelectElement} */ (element("game"));
  gameChoice.value = now.game;
  gameChoice.hidden = element("draw-mode").hidden = table.dimensions > 2;
  element("position").setAttribute("placeholder", table.dimensions > 2 ? table.position : "6x13 or 5,5,3");
  element("modes").querySelectorAll("input").forEach((choice) => (choice.checked = choice.value === now.mode));
  // A button that was disabled outright would drop the keyboard's focus.
  element("undo").ariaDisabled = String(!canUndo(now));
  element("redo").ariaDisabled = String(!canRedo(now));
  element("again").ariaDisabled = String(!canRestart(now));
  element("pass").hidden = element("again").hidden = now.mode !== "play";
}
