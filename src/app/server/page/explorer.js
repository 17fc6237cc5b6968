// The explorer. Its whole state is the URL, so Back, undo and a shared link are all the same thing.

import { getPosition } from "./api.js";
import { drawGrid, element } from "./board.js";
import { showTable } from "./map.js";

/**
 * @typedef {import("./api.js").Game} Game
 * @typedef {import("./api.js").Answer} Answer
 * @typedef {import("./board.js").Cell} Cell
 * @typedef {{position: string, game: Game, mode: string}} State
 * @typedef {{step: number, note?: string, won?: boolean}} Visit What the history keeps beside the URL.
 */

const MAX_DRAWN_SIDE = 80;
const REFRESH_MS = 10_000;
const input = /** @type {HTMLInputElement} */ (element("position"));
const gameChoice = /** @type {HTMLSelectElement} */ (element("game"));
const modeChoices = [...element("modes").querySelectorAll("input")];

let start = await showTable(open);
let lastStep = visit().step;
/** Counts changes of position, so that a late reply about an earlier one is dropped. */
let turn = 0;
/** @type {number[]} */
let shownRows = [1];

/** @returns {Visit} */
function visit() {
  return history.state ?? { step: 0 };
}

/** @returns {State} */
function state() {
  const query = new URLSearchParams(location.search);
  const mode = query.get("mode") ?? "";
  return {
    position: query.get("position") || start.position,
    game: (query.get("game") ?? start.game) === "yucky" ? "yucky" : "chomp",
    mode: ["play", "draw"].includes(mode) ? mode : "explore",
  };
}

/** @type {(change: Partial<State>, news?: Omit<Visit, "step">) => void} */
function go(change, news = {}) {
  lastStep = visit().step + 1;
  history.pushState({ ...news, step: lastStep }, "", `?${new URLSearchParams({ ...state(), ...change })}`.replaceAll("%2C", ","));
  void show();
}

/** @type {(position: string, game: Game) => void} */
function open(position, game) {
  go({ position, game });
  element("status").scrollIntoView({ block: "nearest" });
}

/** @type {(rows: number[]) => string} */
const label = (rows) => (rows.every((length) => length === rows[0]) ? `${rows.length}x${rows[0]}` : rows.join(","));

/** @type {(position: unknown, game: Game) => number[] | undefined} */
function rowsOf(position, game) {
  if (!Array.isArray(position) || typeof position[0] !== "number") return undefined;
  return game === "yucky" ? Array(position[0]).fill(position[1]) : position;
}

/** @type {(move: import("./api.js").Move, game: Game) => string} */
function moveName(move, game) {
  return game === "yucky" ? `a snap to ${label(rowsOf(move.result, game) ?? [])}` : `(${move.at ?? [move.row, move.col]})`;
}

/** @type {(verdict: string, detail: string, isProblem?: boolean) => void} */
function say(verdict, detail, isProblem = false) {
  element("verdict").textContent = verdict;
  element("detail").textContent = detail;
  element("status").classList.toggle("problem", isProblem);
}

/** @type {(rows: number[]) => void} */
function take(rows) {
  if (state().mode === "play") void reply(label(rows));
  else go({ position: label(rows) });
}

/**
 * The table's move. It shares one step of the history with the move before it, so one undo takes back both.
 * @param {string} position
 */
async function reply(position) {
  const [{ game }, asked] = [state(), ++turn];
  const answer = await getPosition(position, game);
  if (asked !== turn) return;
  if ("error" in answer) return go({ position });
  const move = answer.winning_moves[0] ?? answer.moves?.at(-1);
  const rows = move && rowsOf(move.result, game);
  if (rows) go({ position: label(rows) }, { note: `The table played ${moveName(move, game)}.` });
  else go({ position }, { won: true });
}

/** @type {(rows: number[], answer: Answer, state: State) => Cell[]} */
function biteCells(rows, answer, { game, mode }) {
  const winning = mode === "play" ? [] : answer.winning_moves.map((move) => String(rowsOf(move.result, game)));
  return rows.flatMap((length, below) =>
    Array.from({ length }, (_, left) => {
      const [row, col] = [below + 1, left + 1];
      if (row + col === 2) return { row, col, text: "✕", label: "The poisoned square", style: "poison" };
      // A snap is a bite from the edge: the rows from here up, or the columns from here on, whichever is nearer.
      const isColumnSnap = row === 1 || (col > 1 && length - col < rows.length - row);
      const [fromRow, fromCol] = game === "chomp" ? [row, col] : isColumnSnap ? [1, col] : [row, 1];
      const result = rows.map((other, at) => (at + 1 < fromRow ? other : Math.min(other, fromCol - 1))).filter(Boolean);
      const wins = winning.includes(String(result));
      const name = game === "chomp" ? `Bite (${row},${col})` : `Snap to ${label(result)}`;
      /** @type {(other: Cell) => boolean} */
      const previews = (other) => other.row >= fromRow && other.col >= fromCol;
      return { row, col, text: wins ? "★" : "", label: wins ? `${name}, which wins` : name, style: wins ? "winning" : "", previews, choose: () => take(result) };
    }),
  );
}

/** @type {(rows: number[], game: Game) => Cell[]} */
function drawingCells(rows, game) {
  const [height, width] = [Math.max(rows.length + 1, 6), Math.max(rows[0] + 1, 10)];
  return Array.from({ length: height * width }, (_, at) => {
    const [row, col] = [Math.floor(at / width) + 1, (at % width) + 1];
    const isFilled = col <= (rows[row - 1] ?? 0);
    /** @type {(_: unknown, at: number) => number} */
    const length = (_, at) => {
      const now = rows[at] ?? 0;
      if (game === "yucky") return at < row ? col : 0;
      if (isFilled) return at + 1 < row ? now : Math.min(now, col - 1);
      return at < row ? Math.max(now, col) : now;
    };
    const choose = () => {
      const drawn = Array.from({ length: height }, length).filter(Boolean);
      shownRows = drawn.length ? drawn : [1];
      go({ position: label(shownRows) });
    };
    const style = at === 0 ? "poison" : isFilled ? "" : "empty";
    return { row, col, text: at === 0 ? "✕" : "", label: `${isFilled ? "Remove" : "Add"} (${row},${col})`, style, choose };
  });
}

/** @type {(answer: Answer, rows: number[] | undefined, state: State) => void} */
function describe(answer, rows, { position, game, mode }) {
  const { note = "", won } = visit();
  if (mode === "play" && rows) {
    if (answer.moves?.length) say("Your move", note || "Hints are off. Whoever is left with the poison loses.");
    else say(won ? "You win!" : "The table wins", won ? "The table must eat the poison." : `${note} Only the poison is left for you.`);
    return;
  }
  const moves = answer.winning_moves.map((move) => moveName(move, game));
  const how = moves.length ? `Winning ${moves.length === 1 ? "move" : "moves"}: ${moves.join(" and ")}.` : "";
  const why = answer.moves?.length ? "Every move leaves the opponent a win." : "Only the poison is left.";
  const caveat = answer.winning_moves_complete === false ? "Other moves may win too." : "";
  say(`${rows ? label(rows) : position} is a ${answer.outcome} for the player to move`, [how, answer.reason ?? (how ? "" : why), caveat].join(" ").trim());
}

/** @type {Record<string, string>} */
const PROBLEMS = { bad_position: "That cannot be looked up", not_in_table: "That position is not in this table", damaged_table: "The table is damaged" };

/** @type {Record<string, string>} */
const HELP = {
  chomp: "Choose a square to bite it and all above and right of it. ✕ is the poison.",
  yucky: "Choose a square to snap the bar just before it. ✕ is the poison.",
  draw: "Choose an empty square to fill up to it, or a full one to cut back.",
};

async function show() {
  const [now, asked] = [state(), ++turn];
  input.value = now.position;
  gameChoice.value = now.game;
  modeChoices.forEach((choice) => (choice.checked = choice.value === now.mode));
  element("help").textContent = now.mode === "draw" ? HELP.draw : HELP[now.game] + (now.mode === "play" ? "" : " ★ marks a winning move.");
  element("undo").toggleAttribute("disabled", visit().step === 0);
  element("redo").toggleAttribute("disabled", visit().step >= lastStep);
  const answer = await getPosition(now.position, now.game);
  if (asked !== turn) return;
  const rows = "error" in answer ? undefined : rowsOf(answer.position, now.game);
  const canDraw = rows && Math.max(rows.length, rows[0]) <= MAX_DRAWN_SIDE;
  if (canDraw) shownRows = rows;
  if ("error" in answer) say(PROBLEMS[answer.error] ?? "Something went wrong", answer.message, true);
  else describe(answer, rows, now);
  if (rows && !canDraw) element("help").textContent = `A position with a side above ${MAX_DRAWN_SIDE} is not drawn.`;
  const bites = canDraw && !("error" in answer) ? biteCells(rows, answer, now) : [];
  drawGrid(element("board"), now.mode === "draw" ? drawingCells(shownRows, now.game) : bites);
  element("pass").hidden = now.mode !== "play" || bites.length < 2;
}

element("ask").onsubmit = (event) => {
  event.preventDefault();
  go({ position: input.value.trim() });
};
gameChoice.onchange = () => {
  const game = gameChoice.value === "yucky" ? "yucky" : "chomp";
  go(game === "yucky" ? { game, position: `${shownRows.length}x${shownRows[0]}` } : { game });
};
modeChoices.forEach((choice) => (choice.onchange = () => go({ mode: choice.value })));
element("undo").onclick = () => history.back();
element("redo").onclick = () => history.forward();
element("pass").onclick = () => void reply(state().position);
window.onpopstate = () => {
  lastStep = Math.max(lastStep, visit().step);
  void show();
};
setInterval(async () => {
  if (!start.complete) start = { ...(await showTable(open)), position: start.position };
}, REFRESH_MS);
await show();
