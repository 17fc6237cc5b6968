// A grid of buttons with row 1 at the bottom, which is one stop for Tab and is walked with the arrow keys.

/**
 * @typedef {object} Cell
 * @property {number} row
 * @property {number} col
 * @property {string} text
 * @property {string} label
 * @property {string} style A class name.
 * @property {number[]} [at] Its coordinates in the position, which in a solid are not its row and column.
 * @property {string} [heading] For its column.
 * @property {() => void} [choose]
 * @property {(other: Cell) => boolean} [previews] Which cells to fade while this one is pointed at.
 */

/** @type {Record<string, [number, number]>} */
const STEPS = { ArrowUp: [1, 0], ArrowDown: [-1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

/** @type {(cells: Cell[]) => number[]} */
const extent = (cells) => cells.reduce(([rows, cols], { row, col }) => [Math.max(rows, row), Math.max(cols, col)], [0, 0]);

/** @type {Record<string, string>} */
const OVERVIEW_COLOURS = { winning: "#ffd257", several: "#b3261e", published: "#d9cdbb", empty: "transparent" };

/**
 * The whole of a grid that is wider than its window. A click on it scrolls there, and a winning bite is scrolled to.
 * @param {HTMLElement} frame Holds a canvas.
 * @param {HTMLElement} grid
 * @param {Cell[]} cells
 */
export function drawOverview(frame, grid, cells) {
  const [canvas, scroller, [rows, cols]] = [frame.querySelector("canvas"), grid.parentElement, extent(cells)];
  const pen = canvas?.getContext("2d");
  if (!canvas || !pen || !scroller) return;
  frame.hidden = scroller.scrollWidth <= scroller.clientWidth + 1;
  if (frame.hidden) return;
  Object.assign(canvas, { width: cols, height: rows });
  const marked = cells.filter(({ style }) => /winning|several/.test(style));
  for (const [group, spread] of /** @type {[Cell[], number][]} */ ([[cells, 0], [marked, Math.floor(cols / 300)]])) {
    for (const { row, col, style } of group) {
      pen.fillStyle = style.split(" ").map((name) => OVERVIEW_COLOURS[name]).find(Boolean) ?? "#6b4226";
      pen.fillRect(col - 1 - spread, rows - row, 1 + 2 * spread, 1);
    }
  }
  /** @type {(share: number) => void} */
  const centre = (share) => scroller.scrollTo({ left: share * scroller.scrollWidth - scroller.clientWidth / 2 });
  scroller.onscroll = () => {
    frame.style.setProperty("--from", String(scroller.scrollLeft / scroller.scrollWidth));
    frame.style.setProperty("--shown", String(scroller.clientWidth / scroller.scrollWidth));
  };
  frame.onclick = (event) => centre((event.clientX - frame.getBoundingClientRect().left) / frame.clientWidth);
  const winning = cells.find(({ style }) => style === "winning");
  if (winning) centre((winning.col + 0.5) / (cols + 1));
  scroller.dispatchEvent(new Event("scroll"));
}

/**
 * @param {HTMLElement} grid
 * @param {Cell[]} cells
 */
export function drawGrid(grid, cells) {
  const [rows, cols] = extent(cells);
  const hadFocus = grid.contains(document.activeElement);
  const last = /** @type {HTMLElement | null} */ (grid.querySelector('[tabindex="0"]'))?.dataset;
  grid.replaceChildren();
  grid.style.setProperty("--cols", String(cols));
  grid.classList.toggle("long", cols > 99);

  /** @type {(element: HTMLElement, row: number, col: number, text: string) => void} */
  const place = (element, row, col, text) => {
    element.textContent = text;
    element.style.gridArea = `${rows - row + 1} / ${col + 1}`;
    grid.append(element);
  };
  /** @type {(row: number, col: number, text: string) => void} */
  const axis = (row, col, text) => place(Object.assign(document.createElement("span"), { className: "axis", ariaHidden: "true" }), row, col, text);
  for (let row = 1; row <= rows; row++) axis(row, 0, String(row));
  for (const { col, heading = String(col) } of cells.filter((cell) => cell.row === 1)) {
    // Numbers of three digits would run together.
    if (!(Number(heading) > 99 && Number(heading) % 5)) axis(0, col, heading);
  }

  const buttons = cells.map((cell) => {
    const button = Object.assign(document.createElement("button"), { className: `cell ${cell.style}`, ariaLabel: cell.label, title: cell.label, tabIndex: -1 });
    Object.assign(button.dataset, { row: cell.row, col: cell.col });
    place(button, cell.row, cell.col, cell.text);
    return button;
  });
  /** @type {(from?: Cell) => void} */
  const preview = (from) => buttons.forEach((button, at) => button.classList.toggle("preview", from?.previews?.(cells[at]) ?? false));
  /** @type {(stop: HTMLElement) => void} */
  const makeTabStop = (stop) => buttons.forEach((button) => (button.tabIndex = button === stop ? 0 : -1));

  buttons.forEach((button, at) => {
    const cell = cells[at];
    button.onclick = () => cell.choose?.();
    // Not on entering: a new bar that appears under a resting pointer should be seen whole.
    button.onpointermove = (event) => event.pointerType === "mouse" && preview(cell);
    button.onpointerleave = button.onblur = () => preview();
    button.onkeydown = (event) => {
      const step = STEPS[event.key];
      if (!step || event.altKey) return;
      event.preventDefault();
      // One empty column parts a solid's slices.
      const ahead = (/** @type {number} */ far) => cells.findIndex((other) => other.row === cell.row + step[0] * far && other.col === cell.col + step[1] * far);
      const next = ahead(1) < 0 ? ahead(2) : ahead(1);
      if (next < 0) return;
      makeTabStop(buttons[next]);
      buttons[next].focus();
      preview(cells[next]);
    };
  });

  /** @type {(cell: Cell) => number} */
  const distance = (cell) => Math.abs(cell.row - Number(last?.row ?? 1)) + Math.abs(cell.col - Number(last?.col ?? 1));
  const nearest = buttons[cells.reduce((best, cell, at) => (distance(cell) < distance(cells[best]) ? at : best), 0)];
  makeTabStop(nearest);
  if (hadFocus) nearest?.focus({ preventScroll: true });
}

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
export function element(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}
