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
 * @property {{text: string, cols: number}} [title] For the slice that starts at it.
 * @property {() => void} [choose]
 * @property {(other: Cell) => boolean} [previews] Which cells to fade while this one is pointed at.
 */

/** @type {Record<string, [number, number]>} */
const STEPS = { ArrowUp: [1, 0], ArrowDown: [-1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

/** @type {(cells: Cell[]) => number[]} */
export const extent = (cells) => cells.reduce(([rows, cols], { row, col }) => [Math.max(rows, row), Math.max(cols, col)], [0, 0]);

/**
 * @param {HTMLElement} grid
 * @param {Cell[]} cells
 * @param {number[]} [frame] Rows and columns to keep room for, so that squares stay where they are as others go.
 * @param {number} [digits] The longest text to keep room for.
 * @param {number[]} [bite] The row and column of a square that has just gone.
 */
export function drawGrid(grid, cells, [rows, cols] = extent(cells), digits = 1, bite = undefined) {
  const hadFocus = grid.contains(document.activeElement);
  const last = /** @type {HTMLElement | null} */ (grid.querySelector('[tabindex="0"]'))?.dataset;
  grid.replaceChildren();
  grid.hidden = !cells.length;
  grid.style.setProperty("--rows", String(rows));
  grid.style.setProperty("--cols", String(cols));
  grid.style.setProperty("--digits", String(Math.max(digits, cols > 99 ? 2 : 1)));

  // The first line of the grid is for titles, and the last for the columns' numbers.
  const lineOf = (/** @type {number} */ row) => rows - row + 2;
  /** @type {(element: HTMLElement, row: number, col: number, text: string) => void} */
  const place = (element, row, col, text) => {
    // An inner element can take its size from that of the square.
    if (text) element.append(Object.assign(document.createElement("span"), { textContent: text }));
    element.style.gridArea = `${lineOf(row)} / ${col + 1}`;
    grid.append(element);
  };
  /** @type {(className: string, gridArea: string, textContent?: string) => void} */
  const mark = (className, gridArea, textContent = "") => {
    const span = Object.assign(document.createElement("span"), { className, textContent, ariaHidden: "true" });
    span.style.gridArea = gridArea;
    grid.append(span);
  };
  // A number can stay in view only within its own area, which is therefore its whole row or column.
  for (let row = 1; row <= rows; row++) {
    mark("spacer", `${lineOf(row)} / 2`);
    mark("axis of-row", `${lineOf(row)} / 1 / auto / -1`, String(row));
  }
  for (const { col, heading = String(col), title } of cells.filter((cell) => cell.row === 1)) {
    // Numbers of three digits would run together.
    if (!(Number(heading) > 99 && Number(heading) % 5)) mark("axis of-column", `1 / ${col + 1} / -1`, heading);
    if (title) mark("title", `1 / ${col + 1} / auto / span ${Math.min(title.cols + 1, cols + 1 - col)}`, title.text);
  }

  if (bite) mark("bitten", `${lineOf(bite[0])} / ${bite[1] + 1}`);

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
    button.onpointermove = (event) => event.pointerType !== "touch" && preview(cell);
    button.onpointerleave = button.onblur = () => preview();
    button.onkeydown = (event) => {
      // A key that is held would click again and again.
      if (event.repeat && event.key === "Enter") event.preventDefault();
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
