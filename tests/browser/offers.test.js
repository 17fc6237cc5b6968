// The explorer offers what can be known and nothing else, keeps one history, and leaves things where they are.

import assert from "node:assert/strict";
import { PHONE, button, clickInPlace, isInView, lookUp, pageTest, sees, snapshot, square } from "./support.js";

const TABLE = { bound: "--box 14x14" };
const choose = (page, mode) => page.getByLabel(mode, { exact: true }).check();
const isLit = async (page, name) => (await button(page, name).getAttribute("aria-disabled")) === "false";
const placeOf = (locator) => locator.boundingBox().then(({ x, y, width }) => [x, y, width]);

/** A browser scrolls by whole pixels, so a square may move by less than one. */
async function assertStillAt(locator, before) {
  const now = await placeOf(locator);
  assert.ok(now.every((pixels, at) => Math.abs(pixels - before[at]) <= 1), `${before} became ${now}`);
}

pageTest("a published bar is solved on request if it is small, and its winning move leaves a loss", "?position=3x90", async (page) => {
  await sees(page, "As published");
  await button(page, "Solve it").click();
  await sees(page, "Grundy value");
  assert.ok(await button(page, "Solve it").isHidden());
  await lookUp(page, "10x42");
  await sees(page, "10x42 is a win");
  assert.ok(await button(page, "Solve it").isHidden());
  await square(page, 5, 36).click();
  await sees(page, "is a loss");
  assert.equal(await page.locator("#source").innerText(), "As published, solved twice");
}, TABLE);

pageTest("a game outside the table is played to its end, or refused before it starts", "?position=10x42&mode=play", async (page) => {
  for (const position of ["10x42", "16x16", "2xw"]) {
    await lookUp(page, position);
    await sees(page, `cannot answer every move from ${position}`);
    assert.ok(!(await isLit(page, "Let the table move")) && (await button(page, "Try again").isHidden()));
  }
  await lookUp(page, "2x20");
  await sees(page, "Your move");
  await square(page, 2, 18).click();
  await sees(page, "The table played (1,19)");
  await square(page, 2, 1).click();
  await sees(page, "The table wins");
}, TABLE);

pageTest("beside a yucky table, a larger bar is answered and Chomp is solved", "?position=4x11", async (page) => {
  await sees(page, "a snap to 4x4");
  await page.getByLabel("Game").selectOption("chomp");
  await lookUp(page, "5,5,4,1");
  await sees(page, "not in this table");
  await button(page, "Solve it").click();
  await sees(page, "Solved just now");
}, { bound: "--game yucky --box 10x10" });

pageTest("solving is not offered where it would fail", "?position=2,1^3000", async (page) => {
  await sees(page, "not in this table");
  assert.ok(await button(page, "Solve it").isHidden());
});

pageTest("a map that lacks the published bars says so, and mends itself", "", async (page) => {
  await page.route("**/api/atlas*", (route) => route.abort());
  await page.reload();
  await page.locator("#map-note", { hasText: "The published bars are missing" }).waitFor();
  await page.unroute("**/api/atlas*");
  await button(page, "10x42: 3").waitFor();
  assert.doesNotMatch(await page.locator("#map-note").innerText(), /missing/);
});

pageTest("bites and drawing share one history", "?position=3x5", async (page) => {
  await square(page, 3, 4).click();
  await sees(page, "5,5,3 is a loss");
  await choose(page, "Play the table");
  await sees(page, "Your move");
  await choose(page, "Draw");
  await sees(page, "5,5,3 is a loss");
  assert.ok(!(await isLit(page, "Redo")));
  await square(page, 4, 1).click();
  await sees(page, "5,5,3,1 is");
  for (const position of ["5,5,3", "3x5", "3x5", "3x5", "3x5"]) {
    await button(page, "Undo").click({ force: true });
    await sees(page, `${position} is`);
  }
  assert.ok(!(await isLit(page, "Undo")) && (await isLit(page, "Redo")));
});

pageTest("exploring down to the poison wins no game", "?position=1x3", async (page) => {
  await square(page, 1, 2).click();
  await sees(page, "Only the poison");
  await choose(page, "Play the table");
  await sees(page, "no game to play");
});

pageTest("looking a position up twice is one step for Back", "?position=2x2", async (page) => {
  for (let times = 0; times < 2; times++) {
    await lookUp(page, "3x5");
    await sees(page, "3x5 is a win");
  }
  await page.evaluate(() => history.back());
  await sees(page, "2x2 is a win");
});

pageTest("in Draw, squares stay under the pointer as the grid grows", "?position=1&mode=draw", async (page) => {
  await sees(page, "1x1 is a loss");
  const before = await placeOf(square(page, 2, 2));
  for (let side = 6; side <= 13; side++) {
    await square(page, side, side + 4).evaluate((cell) => cell.click());
    await sees(page, `${side}x${side + 4}`);
    await assertStillAt(square(page, 2, 2), before);
  }
  await snapshot(page, "drawing");
});

pageTest("on a phone, a bar with values opens with its poison in view, and holds still", "?position=6x13", async (page) => {
  await sees(page, "Grundy value");
  await snapshot(page, "phone-values");
  assert.ok(await isInView(square(page, 1, 1)));
  const before = await placeOf(square(page, 1, 1));
  for (const [row, col, text] of [[5, 9, "is a loss"], [2, 1, "1x13 is"], [1, 2, "Only the poison"]]) {
    await clickInPlace(square(page, row, col));
    await sees(page, text);
    await assertStillAt(square(page, 1, 1), before);
  }
}, { ...PHONE, bound: "--box 6x13 --values" });

pageTest("a large square opens with its poison in view", "?position=40x40", async (page) => {
  await sees(page, "40x40 is a win");
  await snapshot(page, "large");
  assert.ok(await isInView(square(page, 1, 1)));
});

pageTest("Try again keeps the keyboard's focus while the page tries by itself", "?position=3x5", async (page) => {
  await sees(page, "3x5 is a win");
  let refused = 0;
  await page.route("**/api/positions*", (route) => route.abort().then(() => refused++));
  await square(page, 3, 4).click();
  await sees(page, "No answer");
  await button(page, "Try again").focus();
  while (refused < 2) await page.waitForTimeout(100);
  await sees(page, "No answer");
  assert.equal(await page.locator("#retry:focus").count(), 1);
});

pageTest("a star fits its square in a long bar", "?position=10x42", async (page) => {
  await sees(page, "10x42 is a win");
  const [cell, star] = await Promise.all(["", " span"].map((part) => page.locator(`#board .winning${part}`).first().boundingBox()));
  assert.ok(star.width <= cell.width && star.width > cell.width / 3, `${star.width} in ${cell.width}`);
});

pageTest("a link with a nonsense move names it", "?position=3x5&moves=abc", async (page) => {
  await sees(page, 'a move, "abc", that');
});
