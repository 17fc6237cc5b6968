// The games, as the server lists them in the page.

const options = [...document.querySelectorAll("option")];

export const GAMES = options.map(({ value }) => value);

/** @type {(game: string) => string} */
export const titleOf = (game) => options[GAMES.indexOf(game)].text;

/**
 * Whether its positions are whole bars, and its moves snap them.
 * @type {(game: string) => boolean}
 */
export const snaps = (game) => options[GAMES.indexOf(game)].dataset.snaps === "true";
