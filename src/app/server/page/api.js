// The server's replies.

/**
 * @typedef {string} Game
 * @typedef {"solved once" | "solved twice" | "theorem"} Check
 * @typedef {{row?: number | string, col?: number | string, at?: number[], result: unknown, outcome?: string, grundy?: number,
 *   distance?: number}} Move
 * @typedef {{position: unknown, outcome: "win" | "loss", winning_moves?: Move[], moves?: Move[], reason?: string, check: Check,
 *   source: "table" | "solved" | "published" | "theorem", winning_moves_complete?: boolean, grundy?: number, distance?: number}} Answer
 * @typedef {{rows: number, cols: number, box?: number[], winning_moves: Move[], check?: Check}} Bar
 * @typedef {{game: Game, complete: boolean, positions: number, dimensions: number, box: number[] | null,
 *   max_squares: number | null, digest: string, values?: {digest: string}}} Info
 * @typedef {{error: string, message: string}} Failure
 * @typedef {{position: unknown, stored: boolean, published: boolean, by_theorem: boolean, solvable: boolean,
 *   playable: boolean}} Offer
 */

const PATIENCE_MS = 12_000;

/**
 * @template T
 * @param {string} path
 * @param {unknown} [body] To post.
 * @returns {Promise<T | Failure>}
 */
async function ask(path, body) {
  try {
    const sent = body ? { method: "POST", body: JSON.stringify(body) } : {};
    return await (await fetch(`api/${path}`, { ...sent, signal: AbortSignal.timeout(PATIENCE_MS) })).json();
  } catch {
    return { error: "unreachable", message: "The server did not answer. It may have stopped." };
  }
}

/**
 * A position goes in the body, since a browser would take some, such as two dots, for part of the path.
 * @type {(position: string, game: Game, solve: boolean) => Promise<Answer | Failure>}
 */
export async function getPosition(position, game, solve) {
  const reply = /** @type {Answer[] | Failure} */ (await ask(`positions?game=${game}&solve=${solve}&known=true`, [position]));
  return Array.isArray(reply) ? reply[0] : reply;
}

/**
 * How the server reads a text, and what it can give for that position.
 * @type {(position: string, game: Game) => Promise<Offer | Failure>}
 */
export const getOffer = (position, game) => ask(`parse?${new URLSearchParams({ position, game })}`);

/** @type {Map<string, {position: unknown}>} */
const readings = new Map();

/**
 * The reading alone never changes, so it is asked once, and the board can be drawn while the server is away.
 * @type {(position: string, game: Game) => Promise<{position: unknown} | Failure>}
 */
export async function getReading(position, game) {
  const key = `${game} ${position}`;
  const reading = readings.get(key) ?? (await getOffer(position, game));
  if (!("error" in reading)) readings.set(key, reading);
  return reading;
}

/** @type {(maxSide: number) => Promise<Bar[] | Failure>} */
export const getBars = (maxSide) => ask(`bars?max_side=${maxSide}`);

/** @type {(maxSide: number) => Promise<Bar[] | Failure>} */
export const getAtlas = (maxSide) => ask(`atlas?max_side=${maxSide}`);

/** @type {() => Promise<Info | Failure>} */
export const getInfo = () => ask("info?layers=false");

/** @type {(failure: Failure) => string} */
export const textOf = ({ message }) => message.replace(/^[a-z]{2}/, (start) => start[0].toUpperCase() + start[1]).replace(/(?<!\.)$/, ".");
