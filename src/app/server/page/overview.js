// What is in view of a grid that is larger than its window.

import { extent } from "./board.js";

/** @typedef {import("./board.js").Cell} Cell */

/** The numbers lie over the left and bottom edges of the view. */
const ROW_NUMBER_PIXELS = 27;
const COLUMN_NUMBER_PIXELS = 17;

/** @type {Record<string, string>} */
const COLOURS = { winning: "#ffd257", several: "#b3261e", published: "#d9cdbb", empty: "transparent" };

/**
 * How to draw each strip again.
 * @type {Map<HTMLElement, () => void>}
 */
const redraws = new Map();
window.onresize = () => redraws.forEach((redraw) => redraw());

/**
 * The whole grid as a strip, with a tall one on its side. A click on it scrolls there.
 * @param {HTMLElement} strip Holds a canvas.
 * @param {HTMLElement} grid
 * @param {Cell[]} cells
 * @param {number[]} [frame] The grid's rows and columns.
 */
export function drawOverview(strip, grid, cells, [rows, cols] = extent(cells)) {
  redraws.set(strip, () => drawOverview(strip, grid, cells, [rows, cols]));
  const canvas = strip.querySelector("canvas");
  const pen = canvas?.getContext("2d");
  const scroller = grid.parentElement;
  if (!canvas || !pen || !scroller) return;
  const isTall = scroller.scrollHeight - scroller.clientHeight > scroller.scrollWidth - scroller.clientWidth;
  const whole = isTall ? scroller.scrollHeight : scroller.scrollWidth;
  const shown = isTall ? scroller.clientHeight : scroller.clientWidth;
  strip.hidden = whole <= shown + 1;
  if (strip.hidden) return;

  const [width, height] = isTall ? [rows, cols] : [cols, rows];
  Object.assign(canvas, { width, height });
  /** @type {(group: Cell[], spread: number) => void} */
  const paint = (group, spread) => {
    for (const { row, col, style } of group) {
      const [along, across] = isTall ? [row, col] : [col, row];
      pen.fillStyle = style.split(" ").map((name) => COLOURS[name]).find(Boolean) ?? "#6b4226";
      pen.fillRect(along - 1 - spread, height - across, 1 + 2 * spread, 1);
    }
  };
  paint(cells, 0);
  paint(cells.filter(({ style }) => /winning|several/.test(style)), Math.floor(width / 300));

  scroller.onscroll = () => {
    const passed = isTall ? whole - shown - scroller.scrollTop : scroller.scrollLeft;
    strip.style.setProperty("--from", String(passed / whole));
    strip.style.setProperty("--shown", String(shown / whole));
  };
  strip.onclick = (event) => {
    const share = (event.clientX - strip.getBoundingClientRect().left) / strip.clientWidth;
    scroller.scrollTo(isTall ? { top: (1 - share) * whole - shown / 2 } : { left: share * whole - shown / 2 });
  };
  scroller.dispatchEvent(new Event("scroll"));
}

/** @type {(grid: HTMLElement) => void} */
export const scrollToCorner = (grid) => grid.parentElement?.scrollTo(0, grid.parentElement.scrollHeight);

/**
 * Rows are added at the top, so the view must keep its distance from the bottom.
 * @param {HTMLElement} grid
 * @param {() => void} redraw
 */
export function keepingCorner(grid, redraw) {
  const scroller = grid.parentElement ?? grid;
  const [left, fromBottom] = [scroller.scrollLeft, scroller.scrollHeight - scroller.scrollTop];
  redraw();
  scroller.scrollTo(left, scroller.scrollHeight - fromBottom);
}

/**
 * Centres as many of the winning bites as fit, or the table's last bite, unless they are in view.
 * @param {HTMLElement} grid
 */
export function scrollToMarks(grid) {
  const marks = [...grid.querySelectorAll(".winning, .bitten")].map((mark) => mark.getBoundingClientRect());
  const view = grid.parentElement?.getBoundingClientRect();
  if (!view || !marks.length) return;
  /** @type {(low: "left" | "top", high: "right" | "bottom") => number} */
  const offset = (low, high) => {
    const [start, end] = low === "left" ? [view.left + ROW_NUMBER_PIXELS, view.right] : [view.top, view.bottom - COLUMN_NUMBER_PIXELS];
    const groups = marks.map((first) => marks.filter((mark) => mark[low] >= first[low] && mark[high] - first[low] <= end - start));
    const most = groups.reduce((best, group) => (group.length > best.length ? group : best));
    const from = Math.min(...most.map((mark) => mark[low]));
    const to = Math.max(...most.map((mark) => mark[high]));
    return from >= start && to <= end ? 0 : (from + to - start - end) / 2;
  };
  grid.parentElement?.scrollBy(offset("left", "right"), offset("top", "bottom"));
}
