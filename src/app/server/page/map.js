// What the table covers: a line about it, and the map of its bars beside the published ones.

import { getAtlas, getBars, getInfo, textOf } from "./api.js";
import { drawGrid, element } from "./board.js";
import { snaps, titleOf } from "./games.js";
import { drawOverview, scrollToCorner } from "./overview.js";

/**
 * @typedef {import("./api.js").Bar} Bar
 * @typedef {import("./api.js").Game} Game
 * @typedef {{game: Game, position: string, dimensions: number, stamp: string}} Start Where to start exploring. The
 *   stamp changes with the table.
 */

/** The stamp of the table whose map is shown whole, or is on its way. */
let mappedStamp = "";
const NO_TABLE = "none";

/** @type {(game: Game) => number} */
const maxSide = (game) => (snaps(game) ? 50 : 1000);

/**
 * @param {Start} known What was shown last, which is kept unless the table has changed.
 * @param {(position: string, game: Game) => void} open
 * @returns {Promise<Start>}
 */
export async function showTable(known, open) {
  const info = await getInfo();
  if ("error" in info && info.error === "not_in_table") {
    element("table").textContent = "There is no table. The published results are shown, and small positions are solved.";
    if (mappedStamp !== NO_TABLE) void showMap(known.game, NO_TABLE, open);
    return known;
  } else if ("error" in info) {
    if (!known.stamp) element("table").textContent = textOf(info);
    return known;
  }
  const { game, dimensions } = info;
  const stamp = JSON.stringify([info.box, info.max_squares, info.digest, info.positions, info.values]);
  if (dimensions === 2 && stamp !== mappedStamp) void showMap(game, stamp, open);
  if (stamp === known.stamp) return known;
  const limits = [info.box && `within ${info.box.join(" × ")}`, info.max_squares && `of up to ${info.max_squares} squares`];
  const notes = `${info.values ? ", with values" : ""}${info.complete ? "" : " so far; the table is unfinished"}`;
  element("table").textContent = `${info.positions.toLocaleString("en")} positions ${limits.filter(Boolean).join(", ")}${notes}`;
  element("bars").hidden = dimensions > 2;
  const small = await getBars(13);
  const example = Array.isArray(small) ? small.findLast((bar) => dimensions > 2 || bar.rows <= 6) : undefined;
  const position = example ? (example.box ?? [example.rows, example.cols]).join("x") : known.position;
  return { game, dimensions, stamp, position: known.stamp ? known.position : position };
}

/** @type {(game: Game, stamp: string, open: (position: string, game: Game) => void) => Promise<void>} */
async function showMap(game, stamp, open) {
  mappedStamp = stamp;
  const [own, published] = await Promise.all([stamp !== NO_TABLE ? getBars(maxSide(game)) : [], !snaps(game) ? getAtlas(maxSide(game)) : []]);
  /** @type {(bars: Bar[] | object, isOwn: boolean) => [string, import("./board.js").Cell][]} */
  const cells = (bars, isOwn) =>
    (Array.isArray(bars) ? bars : []).map(({ rows, cols, check, winning_moves: { length } }) => [
      `${rows}x${cols}`,
      {
        row: rows,
        col: cols,
        text: String(length),
        label: `${rows}x${cols}: ${length} winning ${length === 1 ? "move" : "moves"}${isOwn ? "" : `, as published (${check})`}`,
        style: `${["none", "one"][length] ?? "several"} ${isOwn ? "own" : "published"}${check === "solved once" ? " once" : ""}`,
        choose: () => open(`${rows}x${cols}`, game),
      },
    ]);
  const all = [...new Map([...cells(published, false), ...cells(own, true)]).values()];
  element("map-title").textContent = `${titleOf(game)} bars by winning moves`;
  const note = `Rows go up, columns across, as far as ${maxSide(game)}. Choose a bar to open it.`;
  const lacks = [own, published].flatMap((bars, at) => ("error" in bars ? [`${["The table's own", "The published"][at]} bars are missing: ${textOf(bars)}`] : []));
  element("map-note").textContent = [note, ...lacks].join(" ");
  // The next look at the table asks again, unless the request itself was refused.
  if ([own, published].some((bars) => "error" in bars && bars.error !== "bad_position")) mappedStamp = "";
  document.querySelectorAll(".of-published").forEach((entry) => entry.toggleAttribute("hidden", snaps(game)));
  const isFirst = !element("map").childElementCount;
  drawGrid(element("map"), all);
  if (isFirst) scrollToCorner(element("map"));
  drawOverview(element("map-overview"), element("map"), all);
  listSeveral(all.filter(({ style }) => style.includes("several")));
}

/** @type {(cells: import("./board.js").Cell[]) => void} */
function listSeveral(cells) {
  const items = cells
    .toSorted((a, b) => Number(b.text) - Number(a.text) || a.row - b.row || a.col - b.col)
    .map(({ row, col, text, style, label, choose }) => {
      const item = document.createElement("li");
      item.append(Object.assign(document.createElement("button"), { textContent: `${row}x${col}: ${text}`, title: label, className: style.endsWith("once") ? "once" : "", onclick: choose }));
      return item;
    });
  element("several").hidden = !items.length;
  element("several-list").replaceChildren(...items);
}
