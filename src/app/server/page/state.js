// All that the page shows follows from one value, which is kept in the URL. Only the pure functions here change it.

/**
 * @typedef {import("./api.js").Game} Game
 * @typedef {"explore" | "play" | "draw"} Mode
 * @typedef {object} State
 * @property {string} position Where the steps start.
 * @property {Game} game
 * @property {Mode} mode It decides what a click does, and has no history of its own.
 * @property {string[]} steps Each is a cell, as 3.4, after the letter of its kind.
 * @property {string[]} undone The steps that Redo would take, in order.
 * @property {boolean} isTablesTurn In play, the table is to move after these steps.
 * @property {boolean} solve The server may solve what its table lacks, until another position is looked up.
 */

/** The kinds of step, by their letters. All but the last are bites. */
export const STEP = { explored: "", yours: "y", tables: "t", drawn: "d" };

/** @type {(step: string | undefined) => string | undefined} */
export const kindOf = (step) => step?.match(/^([ytd]?)\d+(\.\d+)+$/)?.[1];

/** @type {(step: string) => number[]} */
export const cellOf = (step) => step.replace(/^\D/, "").split(".").map(Number);

/**
 * Whose turn it is follows from the moves, unless you have passed.
 * @type {(state: State, hasPassed?: boolean) => State}
 */
const withTurn = (state, hasPassed = false) => ({ ...state, isTablesTurn: state.mode === "play" && (hasPassed || kindOf(state.steps.at(-1)) === STEP.yours) });

/** @type {(search: string, games: Game[], defaults: {position: string, game: Game}) => State} */
export function readState(search, games, defaults) {
  const query = new URLSearchParams(search);
  const mode = query.get("mode");
  /** @type {(name: string) => string[]} */
  const list = (name) => (query.get(name) ?? "").split("_").filter(Boolean);
  /** @type {State} */
  const state = {
    position: query.get("position") || defaults.position,
    game: games.find((game) => game === query.get("game")) ?? defaults.game,
    mode: mode === "play" || mode === "draw" ? mode : "explore",
    steps: list("moves"),
    undone: list("undone"),
    isTablesTurn: false,
    solve: query.has("solve"),
  };
  return withTurn(state, query.has("pass"));
}

/** @type {(state: State) => string} */
export function urlOf({ position, game, mode, steps, undone, isTablesTurn, solve }) {
  const optional = { moves: steps.join("_"), undone: undone.join("_"), pass: isTablesTurn ? "1" : "", solve: solve ? "1" : "" };
  const query = new URLSearchParams([...Object.entries({ position, game, mode }), ...Object.entries(optional).filter(([, value]) => value)]);
  return `?${query}`.replaceAll("%2C", ",");
}

/**
 * Whether going from one state to the other is worth a step of the browser's Back.
 * @type {(from: State, to: State) => boolean}
 */
export const isNewPlace = (from, to) => from.position !== to.position || from.game !== to.game || String(from.steps) !== String(to.steps);

/** @type {(state: State, position: string) => State} */
export const startingAt = (state, position) => ({ ...state, position, steps: [], undone: [], isTablesTurn: false, solve: false });

/** @type {(state: State, mode: Mode) => State} */
export const inMode = (state, mode) => withTurn({ ...state, mode });

/** @type {(state: State, kind: string, cell: number[]) => State} */
const afterStep = (state, kind, cell) => withTurn({ ...state, steps: [...state.steps, kind + cell.join(".")], undone: [] });

/** @type {(state: State, cell: number[]) => State} */
export const afterClick = (state, cell) => afterStep(state, { explore: STEP.explored, play: STEP.yours, draw: STEP.drawn }[state.mode], cell);

/**
 * A reply that was undone comes back, and leaves the later steps to Redo.
 * @type {(state: State, cell: number[]) => State}
 */
export const afterTablesMove = (state, cell) => (kindOf(state.undone[0]) === STEP.tables ? redone(state) : afterStep(state, STEP.tables, cell));

/** @type {(state: State) => State} */
export const passed = (state) => ({ ...state, isTablesTurn: true, undone: [] });

/**
 * A new game starts where the last one did.
 * @type {(state: State) => State}
 */
export function restarted(state) {
  const start = state.steps.findLastIndex((step) => kindOf(step) === STEP.drawn || kindOf(step) === STEP.explored) + 1;
  return { ...state, steps: state.steps.slice(0, start), undone: [], isTablesTurn: false };
}

/** @type {(state: State) => boolean} */
export const canRestart = (state) => restarted(state).steps.length < state.steps.length;

/** @type {(state: State) => boolean} */
export const canUndo = (state) => state.steps.length > 0 || state.isTablesTurn;

/** @type {(state: State) => boolean} */
export const canRedo = (state) => state.undone.length > 0;

/**
 * In play, your move and the table's reply go together.
 * @type {(mode: Mode, pair: string[]) => number}
 */
const stepsAtOnce = (mode, [first, second]) => (mode === "play" && kindOf(first) === STEP.yours && kindOf(second) === STEP.tables ? 2 : 1);

/** @type {(state: State) => State} */
export function undone(state) {
  const { mode, steps, isTablesTurn } = state;
  const isAfterPass = isTablesTurn && kindOf(steps.at(-1)) !== STEP.yours;
  const kept = Math.max(0, steps.length - (isAfterPass ? 0 : stepsAtOnce(mode, steps.slice(-2))));
  return withTurn({ ...state, steps: steps.slice(0, kept), undone: [...steps.slice(kept), ...state.undone] });
}

/** @type {(state: State) => State} */
export function redone(state) {
  const count = stepsAtOnce(state.mode, state.undone);
  return withTurn({ ...state, steps: [...state.steps, ...state.undone.slice(0, count)], undone: state.undone.slice(count) });
}
