// What the table covers: a line about it, and the map of its bars beside the published ones.

import { getAtlas, getBars, getInfo } from "./api.js";
import { drawGrid, drawOverview, element } from "./board.js";

/**
 * @typedef {import("./api.js").Bar} Bar
 * @typedef {import("./api.js").Game} Game
 * @typedef {{game: Game, position: string, dimensions: number, stamp: string}} Start Where to start exploring. The
 *   stamp changes with the table.
 */

/** @type {Record<Game, number>} */
const MAX_SIDE = { chomp: 1000, yucky: 50 };

/**
 * @param {Start} known What was shown last, which is kept unless the table has changed.
 * @param {(position: string, game: Game) => void} open
 * @returns {Promise<Start>}
 */
export async function showTable(known, open) {
  const info = await getInfo();
  if ("error" in info) {
    if (!known.stamp) element("table").textContent = info.message;
    return known;
  }
  const { game, dimensions } = info;
  const stamp = JSON.stringify([info.box, info.max_squares, info.digest, info.positions, info.values]);
  if (stamp === known.stamp) return known;
  const limits = [info.box && `within ${info.box.join(" × ")}`, info.max_squares && `of up to ${info.max_squares} squares`];
  const notes = `${info.values ? ", with values" : ""}${info.complete ? "" : " so far; the table is unfinished"}`;
  element("table").textContent = `${info.positions.toLocaleString("en")} positions ${limits.filter(Boolean).join(", ")}${notes}`;
  element("bars").hidden = dimensions > 2;
  const small = await getBars(13);
  const example = Array.isArray(small) ? small.findLast((bar) => dimensions > 2 || bar.rows <= 6) : undefined;
  const position = example ? (example.box ?? [example.rows, example.cols]).join("x") : known.position;
  if (dimensions === 2) void showMap(game, open);
  return { game, dimensions, stamp, position: known.stamp ? known.position : position };
}

/** @type {(game: Game, open: (position: string, game: Game) => void) => Promise<void>} */
async function showMap(game, open) {
  const [own, published] = await Promise.all([getBars(MAX_SIDE[game]), game === "chomp" ? getAtlas(MAX_SIDE[game]) : []]);
  /** @type {(bars: Bar[] | object, isOwn: boolean) => [string, import("./board.js").Cell][]} */
  const cells = (bars, isOwn) =>
    (Array.isArray(bars) ? bars : []).map(({ rows, cols, winning_moves: { length } }) => [
      `${rows}x${cols}`,
      {
        row: rows,
        col: cols,
        text: String(length),
        label: `${rows}x${cols}: ${length} winning ${length === 1 ? "move" : "moves"}${isOwn ? "" : ", as published"}`,
        style: `${["none", "one"][length] ?? "several"} ${isOwn ? "own" : "published"}`,
        choose: () => open(`${rows}x${cols}`, game),
      },
    ]);
  const all = [...new Map([...cells(published, false), ...cells(own, true)]).values()];
  element("map-title").textContent = `${game === "yucky" ? "Yucky choccy" : "Chomp"} bars by winning moves`;
  const key = game === "chomp" ? " Filled squares are in this table, and outlined ones are published results." : "";
  const note = `Rows go up, columns across, as far as ${MAX_SIDE[game]}.${key} Choose a bar to open it.`;
  element("map-note").textContent = "error" in own ? `${own.message}. ${note}` : note;
  drawGrid(element("map"), all);
  drawOverview(element("map-overview"), element("map"), all);
}
