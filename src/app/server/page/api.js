// The server's replies.

/**
 * @typedef {"chomp" | "yucky"} Game
 * @typedef {{row?: number | string, col?: number | string, at?: number[], result: unknown}} Move
 * @typedef {{position: unknown, outcome: "win" | "loss", winning_moves: Move[], moves?: Move[], reason?: string,
 *   winning_moves_complete?: boolean}} Answer
 * @typedef {{rows: number, cols: number, winning_moves: Move[]}} Bar
 * @typedef {{game: Game, complete: boolean, positions: number, dimensions: number, box: number[] | null,
 *   max_squares: number | null}} Info
 * @typedef {{error: string, message: string}} Failure
 */

/**
 * @template T
 * @param {string} path
 * @returns {Promise<T | Failure>}
 */
async function get(path) {
  try {
    return await (await fetch(`api/${path}`)).json();
  } catch {
    return { error: "unreachable", message: "The server did not answer. Is chomp serve still running?" };
  }
}

/** @type {(position: string, game: Game) => Promise<Answer | Failure>} */
export const getPosition = (position, game) => get(`position/${encodeURIComponent(position)}?game=${game}`);

/** @type {(maxSide: number) => Promise<Bar[] | Failure>} */
export const getBars = (maxSide) => get(`bars?max_side=${maxSide}`);

/** @type {() => Promise<Info | Failure>} */
export const getInfo = () => get("info");
