// A grid of buttons with row 1 at the bottom, which is one stop for Tab and is walked with the arrow keys.

/**
 * @typedef {object} Cell
 * @property {number} row
 * @property {number} col
 * @property {string} text
 * @property {string} label
 * @property {string} style A class name.
 * @property {() => void} [choose]
 * @property {(other: Cell) => boolean} [previews] Which cells to fade while this one is pointed at.
 */

/** @type {Record<string, [number, number]>} */
const STEPS = { ArrowUp: [1, 0], ArrowDown: [-1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

/**
 * @param {HTMLElement} grid
 * @param {Cell[]} cells
 */
export function drawGrid(grid, cells) {
  const rows = Math.max(0, ...cells.map((cell) => cell.row));
  const cols = Math.max(0, ...cells.map((cell) => cell.col));
  const hadFocus = grid.contains(document.activeElement);
  const last = /** @type {HTMLElement | null} */ (grid.querySelector('[tabindex="0"]'))?.dataset;
  grid.replaceChildren();
  grid.style.setProperty("--cols", String(cols));

  /** @type {(element: HTMLElement, row: number, col: number, text: string) => void} */
  const place = (element, row, col, text) => {
    element.textContent = text;
    element.style.gridArea = `${rows - row + 1} / ${col + 1}`;
    grid.append(element);
  };
  /** @type {(row: number, col: number) => void} */
  const axis = (row, col) => place(Object.assign(document.createElement("span"), { className: "axis", ariaHidden: "true" }), row, col, String(row + col));
  for (let row = 1; row <= rows; row++) axis(row, 0);
  for (let col = 1; col <= cols; col++) axis(0, col);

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
      const next = cells.findIndex((other) => other.row === cell.row + step[0] && other.col === cell.col + step[1]);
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
