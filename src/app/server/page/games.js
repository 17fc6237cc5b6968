// The games, as the page lists them.

const options = [...document.querySelectorAll("option")];

export const GAMES = options.map(({ value }) => value);

/** @type {(game: string) => string} */
export const titleOf = (game) => options[GAMES.indexOf(game)].text;

/**
 * Whether its positions are whole bars, and its moves snap them.
 * @type {(game: string) => boolean}
 */
export const snaps = (game) => game === "yucky";
