// All that the page shows follows from one value, which is kept in the URL.

import { GAMES } from "./games.js";

/**
 * @typedef {import("./api.js").Game} Game
 * @typedef {object} State
 * @property {string} position Where the moves start.
 * @property {Game} game
 * @property {"explore" | "play" | "draw"} mode
 * @property {string[]} moves Each is a bitten cell, as 3.4. In play, the table's moves begin with t.
 * @property {boolean} tableStarts In play, the table takes the move after these, though it is yours.
 * @property {string[]} undone The moves that Redo would make, in order.
 * @property {boolean} solve The server may solve what its table lacks, until another position is looked up.
 */

/** @type {(defaults: {position: string, game: Game}) => State} */
export function readState(defaults) {
  const query = new URLSearchParams(location.search);
  const mode = query.get("mode");
  /** @type {(name: string) => string[]} */
  const list = (name) => (query.get(name) ?? "").split("_").filter(Boolean);
  return {
    position: query.get("position") || defaults.position,
    game: GAMES.find((game) => game === query.get("game")) ?? defaults.game,
    mode: mode === "play" || mode === "draw" ? mode : "explore",
    moves: list("moves"),
    tableStarts: query.has("pass"),
    undone: list("undone"),
    solve: query.has("solve"),
  };
}

/** @type {(state: State) => string} */
export function urlOf({ position, game, mode, moves, tableStarts, undone, solve }) {
  const optional = { moves: moves.join("_"), undone: undone.join("_"), pass: tableStarts ? "1" : "", solve: solve ? "1" : "" };
  const query = new URLSearchParams([...Object.entries({ position, game, mode }), ...Object.entries(optional).filter(([, value]) => value)]);
  return `?${query}`.replaceAll("%2C", ",");
}

/** @type {(move: string | undefined) => boolean} */
export const isTablesMove = (move) => move?.startsWith("t") ?? false;

/** @type {(state: State) => boolean} */
export const isTablesTurn = ({ mode, moves, tableStarts }) => mode === "play" && (tableStarts || (moves.length > 0 && !isTablesMove(moves.at(-1))));

/** @type {(move: string) => number[]} */
export const cellOf = (move) => move.replace("t", "").split(".").map(Number);

/** @type {(state: State, position: string) => State} */
export const startingAt = (state, position) => ({ ...state, position, moves: [], undone: [], tableStarts: false, solve: false });

/** @type {(state: State, move: string) => State} */
export const afterMove = (state, move) => ({ ...state, moves: [...state.moves, move], undone: [], tableStarts: false });

/**
 * In play, the table's reply is taken back with your move.
 * @type {(state: State) => State}
 */
export function undone(state) {
  const { moves } = state;
  const count = state.tableStarts ? 0 : isTablesMove(moves.at(-1)) && moves.length > 1 && !isTablesMove(moves.at(-2)) ? 2 : 1;
  const kept = moves.length - count;
  return { ...state, moves: moves.slice(0, kept), undone: [...moves.slice(kept), ...state.undone], tableStarts: false };
}

/** @type {(state: State) => State} */
export function redone(state) {
  const count = !isTablesMove(state.undone[0]) && isTablesMove(state.undone[1]) ? 2 : 1;
  return { ...state, moves: [...state.moves, ...state.undone.slice(0, count)], undone: state.undone.slice(count), tableStarts: false };
}
