// Positions, and the cells that show them. A shape is a list of row lengths or, in more dimensions, nested heights.

import { snaps } from "./games.js";

/**
 * @typedef {import("./api.js").Answer} Answer
 * @typedef {import("./api.js").Game} Game
 * @typedef {import("./api.js").Move} Move
 * @typedef {import("./board.js").Cell} Cell
 * @typedef {unknown[]} Shape
 */

/** @type {(shape: unknown) => number} */
const depth = (shape) => (Array.isArray(shape) ? 1 + depth(shape[0]) : 0);

/** @type {(shape: Shape | undefined) => number[] | undefined} */
export const rowsOf = (shape) => (depth(shape) === 1 ? /** @type {number[]} */ (shape) : undefined);

/** @type {(position: unknown, game: Game) => Shape | undefined} */
export function shapeOf(position, game) {
  if (!Array.isArray(position)) return undefined;
  return snaps(game) ? Array(position[0]).fill(position[1]) : position;
}

/** @type {(shape: unknown) => number[]} */
const sidesOf = (shape) => (Array.isArray(shape) ? [shape.length, ...sidesOf(shape[0])] : [Number(shape)]);

/** @type {(shape: unknown) => number} */
export const cellCount = (shape) => (Array.isArray(shape) ? shape.reduce((sum, part) => sum + cellCount(part), 0) : Number(shape));

/** @type {(shape: Shape) => string} */
export function label(shape) {
  const rows = rowsOf(shape);
  if (rows) return rows.every((length) => length === rows[0]) ? `${rows.length}x${rows[0]}` : runs(rows);
  const sides = sidesOf(shape);
  if (sides.reduce((product, side) => product * side) === cellCount(shape)) return sides.join("x");
  /** @type {(part: unknown) => string} */
  const text = (part) => (Array.isArray(part) ? part.map(text).join("/".repeat(depth(part) - 1) || ",") : String(part));
  return text(shape) + (shape.length === 1 ? "/".repeat(depth(shape) - 1) : "");
}

/**
 * Long lists are written with repeats, so that they fit a URL.
 * @type {(rows: number[]) => string}
 */
function runs(rows) {
  if (rows.length <= 30) return rows.join(",");
  return [...new Set(rows)].map((length) => `${length}^${rows.lastIndexOf(length) - rows.indexOf(length) + 1}`).join(",");
}

/** @type {(shape: unknown, cell: number[]) => boolean} */
function has(shape, [first, ...rest]) {
  if (!Number.isInteger(first) || first < 1) return false;
  return Array.isArray(shape) ? has(shape[first - 1], rest) : rest.length === 0 && first <= Number(shape);
}

/** @type {(shape: Shape, cell: number[]) => Shape} */
export function bitten(shape, [first, ...rest]) {
  const cut = (/** @type {unknown} */ part) => (Array.isArray(part) ? bitten(part, rest) : Math.min(Number(part), rest[0] - 1));
  return shape.map((part, at) => (at + 1 < first ? part : cut(part))).filter((part) => (Array.isArray(part) ? part.length : part));
}

/**
 * The cell that a move bites. A snap is a bite on the edge.
 * @type {(move: Move, shape: Shape) => number[]}
 */
export function cellOfMove({ at, row, col, result }, shape) {
  if (at || row) return at ?? [Number(row), Number(col)];
  const [rows, cols] = /** @type {number[]} */ (result);
  return rows < shape.length ? [rows + 1, 1] : [1, cols + 1];
}

/** @type {(values: {grundy?: number, distance?: number}) => string} */
export const valuesText = ({ grundy, distance }) => (grundy === undefined ? "" : `Grundy value ${grundy}, distance ${distance}`);

/**
 * A solid is laid out as its slices, side by side: one for each place along all its axes but the last two.
 * @type {(shape: Shape, prefix?: number[]) => {prefix: number[], rows: number[]}[]}
 */
function slices(shape, prefix = []) {
  const rows = rowsOf(shape);
  return rows ? [{ prefix, rows }] : shape.flatMap((part, at) => slices(/** @type {Shape} */ (part), [...prefix, at + 1]));
}

/**
 * @param {Shape} shape
 * @param {Game} game
 * @param {Move[]} hints The moves, with their outcomes, if those are to be shown.
 * @param {((cell: number[]) => void) | undefined} take
 * @returns {Cell[]}
 */
export function biteCells(shape, game, hints, take) {
  const known = new Map(hints.map((move) => [String(cellOfMove(move, shape)), move]));
  let offset = 0;
  return slices(shape).flatMap(({ prefix, rows }) => {
    const left = offset;
    offset += rows[0] + 1;
    return rows.flatMap((length, below) =>
      Array.from({ length }, (_, before) => {
        const at = [...prefix, below + 1, before + 1];
        const title = prefix.length && !below && !before ? { text: `Slice ${prefix}`, cols: length } : undefined;
        const place = { row: below + 1, col: left + before + 1, at, heading: String(before + 1), title };
        if (at.every((line) => line === 1)) return { ...place, text: "✕", label: "The poisoned square", style: "poison" };
        // Where moves snap, each line has one square to choose it by.
        if (snaps(game) && below && before) return { ...place, text: "", label: "Choose a line from the bottom row or the left column", style: "inert" };
        const move = known.get(String(at));
        const wins = move?.outcome === "loss";
        const name = !snaps(game) ? `Bite (${at})` : `Snap to ${label(bitten(shape, at))}`;
        const plain = snaps(game) ? (below ? "↑" : "→") : String(move?.grundy ?? "");
        return {
          ...place,
          text: wins ? "★" : plain,
          label: [name, wins && "which wins", valuesText(move ?? {}) && `leaving ${valuesText(move ?? {})}`].filter(Boolean).join(", "),
          style: wins ? "winning" : "plain",
          previews: (/** @type {Cell} */ other) => other.at?.every((line, axis) => line >= at[axis]) ?? false,
          choose: take && (() => take(at)),
        };
      }),
    );
  });
}

/**
 * The rows and columns that `biteCells` takes up.
 * @type {(shape: Shape) => number[]}
 */
export function frameOf(shape) {
  const all = slices(shape);
  return [all[0].rows.length, all.reduce((cols, { rows }) => cols + rows[0] + 1, -1)];
}

/** @type {(shape: Shape | undefined, cell: number[], game: Game) => boolean} */
export const isMove = (shape, cell, game) => has(shape, cell) && cell.some((line) => line > 1) && (!snaps(game) || cell.includes(1));

/** The most rows and columns that are drawn. */
export const MAX_DRAWN_SIDE = 1000;

/**
 * What a click in Draw leaves: a full square is cut off, and an empty one is filled up to. `undefined` if there is no
 * such square.
 * @type {(shape: Shape | undefined, cell: number[], game: Game) => number[] | undefined}
 */
export function drawn(shape, cell, game) {
  const rows = rowsOf(shape);
  const [row, col] = cell;
  if (!rows || cell.length !== 2 || cell.some((line) => line < 1 || line > MAX_DRAWN_SIDE)) return undefined;
  if (row === 1 && col === 1) return [1];
  if (snaps(game) && has(rows, cell)) return Array(row - 1 || rows.length).fill(col - 1 || rows[0]);
  if (snaps(game)) return Array(Math.max(row, rows.length)).fill(Math.max(col, rows[0]));
  if (has(rows, cell)) return rowsOf(bitten(rows, cell));
  return Array.from({ length: Math.max(row, rows.length) }, (_, at) => Math.max(rows[at] ?? 0, at < row ? col : 0));
}

/** @type {(rows: number[], choose: (cell: number[]) => void) => Cell[]} */
export function drawingCells(rows, choose) {
  const [height, width] = [Math.max(rows.length + 1, 6), Math.max(rows[0] + 1, 10)].map((side) => Math.min(side, MAX_DRAWN_SIDE));
  return Array.from({ length: height * width }, (_, at) => {
    const [row, col] = [Math.floor(at / width) + 1, (at % width) + 1];
    const isFilled = col <= (rows[row - 1] ?? 0);
    const style = at === 0 ? "poison" : isFilled ? "" : "empty";
    return { row, col, text: at === 0 ? "✕" : "", label: `${isFilled ? "Remove" : "Add"} (${row},${col})`, style, choose: () => choose([row, col]) };
  });
}
