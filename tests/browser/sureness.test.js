// The explorer says how sure it is, keeps the turns, and keeps in view what matters.

import assert from "node:assert/strict";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { NO_TABLE, PHONE, button, isInView, lookUp, pageTest, parameter, sees, snapshot, square } from "./support.js";

const choose = (page, mode) => page.getByLabel(mode, { exact: true }).check();
const stepsOf = (page) => parameter(page, "moves")?.split("_") ?? [];
const onMap = (page, row, col) => page.locator(`#map [data-row="${row}"][data-col="${col}"]`);

pageTest("the page and the map say which published bars are proved", "?position=10x42", async (page) => {
  await sees(page, "As published, solved twice");
  await sees(page, "so it is proved");
  await lookUp(page, "8x175");
  await sees(page, "As published, solved once");
  await sees(page, "No second run");
  assert.match(await onMap(page, 8, 175).getAttribute("class"), /once/);
  assert.match(await onMap(page, 10, 42).getAttribute("title"), /solved twice/);
  assert.doesNotMatch(await onMap(page, 10, 42).getAttribute("class"), /once/);
});

pageTest("a reply that was undone in Explore comes back in Play", "?position=3x5&mode=play", async (page) => {
  await sees(page, "Your move");
  await square(page, 3, 5).click();
  await sees(page, "The table played");
  const played = stepsOf(page);
  await choose(page, "Explore");
  await sees(page, "is a loss");
  await button(page, "Undo").click();
  await sees(page, "5,5,4 is a win");
  await choose(page, "Play the table");
  await sees(page, "The table played");
  assert.deepEqual(stepsOf(page), played);
});

pageTest("the table still moves after a change of mode while the server was down", "?position=3x5&mode=play", async (page, site) => {
  await sees(page, "Your move");
  await site.stop();
  await square(page, 3, 5).click();
  await sees(page, "No answer");
  await choose(page, "Explore");
  await choose(page, "Play the table");
  await site.start();
  await sees(page, "The table played");
  assert.deepEqual(stepsOf(page).map((step) => step[0]), ["y", "t"]);
}, { bound: "--box 5x5" });

pageTest("damage is called damage, and nothing is offered", "?position=2x2", async (page, site) => {
  await site.stop();
  const files = readdirSync(site.table).filter((name) => name.endsWith(".sst")).sort();
  files.slice(1).forEach((name) => writeFileSync(join(site.table, name), "gone"));
  await site.start();
  await page.goto(`${site.url}/?position=5 5 3`);
  await sees(page, "The table is damaged");
  assert.ok(await button(page, "Solve it").isHidden());
  assert.match(await page.locator("#table").innerText(), /^The table is damaged\. .*\.$/);
}, { bound: "--box 8x8" });

pageTest("a known bar is answered at any size, and a typed bite keeps the focus", "?position=200x200", async (page) => {
  await sees(page, "Winning move: (2,2)");
  await lookUp(page, "2000x3");
  await sees(page, "As published");
  await lookUp(page, "5000x5000");
  await sees(page, "5000x5000 is a win");
  await page.locator("#bite").fill("-1,5");
  await page.keyboard.press("Enter");
  assert.deepEqual(stepsOf(page), []);
  await page.locator("#bite").fill("2,2");
  await page.keyboard.press("Enter");
  await sees(page, "is a loss");
  assert.equal(await page.locator("#bite:focus").count(), 1);
});

pageTest("a bite from a published position has an outcome, and then the moves are plainly unknown", "?position=10x42", async (page) => {
  for (const moves of ["9.30", "5.36_3.40"]) {
    await page.goto(new URL(`?position=10x42&moves=${moves}`, page.url()).href);
    await sees(page, "is a win");
    await sees(page, "As published");
    await sees(page, "The moves from here are not known");
  }
  await square(page, 9, 20).click();
  await sees(page, "Undo goes back");
  assert.equal(await page.locator("#status.problem").count(), 0);
});

pageTest("Play again starts where the game did", "?position=6x13&moves=4.1_1.6&mode=play", async (page) => {
  await sees(page, "Your move");
  await square(page, 3, 5).click();
  await sees(page, "The table played");
  await button(page, "Play again").click();
  await sees(page, "Hints are off");
  assert.equal(await page.locator("#position").inputValue(), "3x5");
});

for (const [rows, cols, settings] of [[4, 60, {}], [3, 40, PHONE]]) {
  pageTest(`after a snap at the far end of ${rows}x${cols}, the table's bite is in view`, `?position=${rows}x${cols}&game=yucky&mode=play`, async (page) => {
    await sees(page, "Your move");
    await square(page, 1, cols).click();
    await sees(page, `a snap to ${rows}x${rows}`);
    assert.ok((await isInView(square(page, 1, rows))) && (await isInView(page.locator(".bitten"))));
  }, settings);
}

pageTest("a long answer is shown whole", "?position=wxw", async (page) => {
  for (const position of ["wxw", "2xw"]) {
    await lookUp(page, position);
    await sees(page, `${position} is a`);
    const [words, reply] = await Promise.all(["#detail", "#reply"].map((name) => page.locator(name).boundingBox()));
    assert.ok(words.y + words.height <= reply.y + reply.height);
  }
}, PHONE);

pageTest("a long position is not cut", "", async (page) => {
  await page.locator("#position").fill("");
  await page.keyboard.insertText(`2${",1".repeat(600)}`);
  await page.keyboard.press("Enter");
  await sees(page, "2,1^600");
});

pageTest("half a position in the field does not end the game", "?position=3x5&mode=play&moves=y3.5_t3.4", async (page) => {
  await sees(page, "Your move");
  await page.locator("#position").fill("4x");
  await page.getByLabel("Explore", { exact: true }).click();
  await sees(page, "5,5,3 is a loss");
});

pageTest("in Draw, a bar of yucky choccy is cut back, and a click that changes nothing is no step", "?position=4x7&game=yucky&mode=draw", async (page) => {
  await sees(page, "4x7 is a win");
  await button(page, "Remove (4,7)").click();
  await sees(page, "3x6 is a win");
  for (let clicks = 0; clicks < 2; clicks++) {
    await square(page, 1, 1).click();
    await sees(page, "1x1 is a loss");
  }
  assert.equal(stepsOf(page).length, 2);
});

pageTest("the first click of Draw on a solid starts a drawing", "?position=2x2x2&mode=draw", async (page) => {
  await square(page, 2, 3).click();
  await sees(page, "2x3 is a win");
});

pageTest("on a phone, Draw shows the poison", "?position=3x5", async (page) => {
  await choose(page, "Draw");
  await button(page, "Add (4,1)").waitFor();
  await sees(page, "3x5 is a win");
  assert.ok(await isInView(square(page, 1, 1)));
}, PHONE);

pageTest("in a low window, the poison and the stars are in view", "?position=6x13", async (page) => {
  await sees(page, "6x13 is a win");
  await snapshot(page, "low");
  for (const [row, col] of [[1, 1], [4, 12], [5, 9]]) assert.ok(await isInView(square(page, row, col)), `${row},${col}`);
}, { viewport: { width: 1280, height: 600 } });

pageTest("on a phone, as many stars are in view as fit", "?position=11x64", async (page) => {
  await sees(page, "11x64 is a win");
  await page.locator("#board").evaluate((board) => board.parentElement.scrollIntoView());
  const seen = await Promise.all((await page.locator("#board .winning").all()).map(isInView));
  assert.equal(seen.filter(Boolean).length, 2);
}, PHONE);

pageTest("holding Enter takes one bite", "?position=6x13&mode=play", async (page) => {
  await sees(page, "Your move");
  await square(page, 6, 13).focus();
  for (let repeats = 0; repeats < 4; repeats++) {
    await page.keyboard.down("Enter");
    await sees(page, "The table played");
  }
  assert.equal(stepsOf(page).length, 2);
});

pageTest("the overview follows the window's size", "?position=6x13", async (page) => {
  await sees(page, "6x13 is a win");
  assert.ok(await page.locator("#overview").isHidden());
  await page.setViewportSize({ width: 250, height: 700 });
  await page.locator("#overview").waitFor();
});

pageTest("a solving that fails leaves the published answer", "?position=3x90", async (page) => {
  await page.route(/positions.*solve=true/, (route) => route.abort());
  await button(page, "Solve it").click();
  await page.waitForURL(/solve=1/);
  await sees(page, "As published");
});

pageTest("a very long game's link opens", `?position=1&mode=draw&moves=${"d2.2_d1.1_".repeat(500)}d3.5`, (page) => sees(page, "3x5 is a win"));

pageTest("with no table, the page has the published results and solves what is small", "?position=5,5,3", async (page) => {
  await sees(page, "Solved just now");
  await button(page, "11x64: 3").click();
  await sees(page, "As published");
  assert.match(await page.locator("#table").innerText(), /no table/);
}, { bound: NO_TABLE });
