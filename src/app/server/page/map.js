// What the table covers: a line about it, and the map of its bars.

import { getBars, getInfo } from "./api.js";
import { drawGrid, element } from "./board.js";

const MAX_SIDE = 50;

/**
 * @param {(position: string, game: import("./api.js").Game) => void} open
 * @returns {Promise<{game: import("./api.js").Game, position: string, complete: boolean}>} Where to start exploring.
 */
export async function showTable(open) {
  const [info, bars] = await Promise.all([getInfo(), getBars(MAX_SIDE)]);
  if ("error" in info) {
    element("table").textContent = info.message;
    return { game: "chomp", position: "6x13", complete: false };
  }
  const limits = [info.box && `within ${info.box.join(" × ")}`, info.max_squares && `of up to ${info.max_squares} squares`];
  const growing = info.complete ? "" : " so far; the table is unfinished";
  element("table").textContent = `${info.positions.toLocaleString("en")} positions ${limits.filter(Boolean).join(", ")}${growing}`;
  element("bars").hidden = info.dimensions > 2;
  const start = { game: info.game, position: info.dimensions > 2 ? (info.box ?? []).join("x") : "6x13", complete: info.complete };
  if ("error" in bars || info.dimensions > 2) {
    element("map-note").textContent = "error" in bars ? bars.message : "";
    return start;
  }
  element("map-title").textContent = `${info.game === "yucky" ? "Yucky choccy" : "Chomp"} bars by winning moves`;
  const isCut = bars.some((bar) => bar.cols === MAX_SIDE);
  element("map-note").textContent = `Rows go up, columns across${isCut ? `, as far as ${MAX_SIDE}` : ""}. Choose a bar to open it.`;
  const cells = bars.map(({ rows, cols, winning_moves: { length } }) => ({
    row: rows,
    col: cols,
    text: String(length),
    label: `${rows}x${cols}: ${length} winning ${length === 1 ? "move" : "moves"}`,
    style: ["none", "one"][length] ?? "several",
    choose: () => open(`${rows}x${cols}`, info.game),
  }));
  drawGrid(element("map"), cells);
  const first = bars.findLast((bar) => bar.rows <= 6 && bar.cols <= 13);
  return first ? { ...start, position: `${first.rows}x${first.cols}` } : start;
}
