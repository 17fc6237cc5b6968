// The explorer says where an answer comes from, keeps a game, and holds still.

import assert from "node:assert/strict";
import { PHONE, button, clickInPlace, isInView, pageTest, parameter, sees, snapshot, square, stars, lookUp } from "./support.js";

const scrollRight = (page, grid) => page.locator(grid).evaluate((grid) => grid.parentElement.scrollBy(1e6, 0));

pageTest("a published bar opens from the map with its moves starred and in view", "", async (page) => {
  for (const [bar, moves] of [["10x42", 3], ["7x200", 1]]) {
    await page.getByLabel(new RegExp(`^${bar}: `)).click();
    await sees(page, `${bar} is a win`);
    assert.match(await page.locator("#source").innerText(), /^As published, solved (once|twice)$/);
    assert.equal((await stars(page)).length, moves);
    for (const star of await page.locator("#board .winning").all()) assert.ok(await isInView(star));
    assert.doesNotMatch(await page.locator("#help").innerText(), /Grundy/);
    await snapshot(page, `published-${bar}`);
  }
  await lookUp(page, "30x30");
  await sees(page, "By a theorem Winning move: (2,2)");
});

pageTest("a solved answer is marked, and solving is asked for each time", "?position=20,10,5", async (page) => {
  assert.doesNotMatch(await page.locator("#explorer").innerText(), /--|\/tmp|chomp generate|Choose a square/);
  await button(page, "Solve it").click();
  await sees(page, "Solved just now");
  await lookUp(page, "21,10,5");
  await sees(page, "not in this table");
  assert.equal(parameter(page, "solve"), null);
  await lookUp(page, "5,5,3");
  await sees(page, "is a loss");
  assert.equal(await page.locator("#source").innerText(), "");
});

pageTest("solving is offered only where the server will, and a failure is not repeated", "?position=20^19,3", async (page) => {
  await sees(page, "not in this table");
  assert.ok(await button(page, "Solve it").isHidden());
  let solves = 0;
  await page.route(/solve=true/, (route) => {
    solves++;
    return route.fulfill({ status: 408, json: { error: "bad_request", message: "the request took more than 1 s" } });
  });
  await lookUp(page, "20,10,5");
  await button(page, "Solve it").click();
  await sees(page, "more than 1 s");
  for (let polls = 0; polls < 2; polls++) await page.waitForResponse(/api\/info/);
  assert.equal(solves, 1);
  await button(page, "Try again").click();
  await sees(page, "more than 1 s");
  assert.equal(solves, 2);
});

pageTest("every value is whole", "?position=90,90,89&solve=1", async (page) => {
  await sees(page, "Solved just now");
  const cells = await page.locator("#board .plain").evaluateAll((all) => all.map((cell) => [cell.textContent.length, cell.scrollWidth > cell.clientWidth]));
  assert.ok(cells.some(([digits]) => digits === 3));
  assert.ok(!cells.some(([, isCut]) => isCut));
});

pageTest("controls and squares stay put for a whole game", "?position=6x13", async (page) => {
  const pixels = async (locator) => locator.boundingBox().then(({ x, y }) => ({ x: Math.round(x), y: Math.round(y) }));
  const places = () => Promise.all([button(page, "Undo"), square(page, 1, 1)].map(pixels));
  const before = await places();
  await clickInPlace(square(page, 6, 12));
  await sees(page, "13,13,13,13,13,11 is");
  await clickInPlace(square(page, 2, 1));
  await sees(page, "1x13 is");
  assert.deepEqual(await places(), before);
  for (const text of ["13,13,13,13,13,11 is", "6x13 is"]) {
    await page.mouse.click(before[0].x + 5, before[0].y + 5);
    await sees(page, text);
  }
});

pageTest("a game is kept by Look up and the modes, and Play again starts a new one", "?position=2x2&mode=play", async (page) => {
  await square(page, 2, 2).click();
  await sees(page, "The table played (2,1)");
  for (const text of ["The table played (2,1)", "You win!"]) {
    const moves = parameter(page, "moves");
    await button(page, "Look up").click();
    await sees(page, text);
    await page.getByLabel("Explore").check();
    await sees(page, "for the player to move");
    await page.getByLabel("Play the table").check();
    await sees(page, text);
    assert.equal(parameter(page, "moves"), moves);
    if (text === "You win!") break;
    await square(page, 1, 2).click();
    await sees(page, "You win!");
  }
  assert.equal(await page.locator("#help").innerText(), "");
  await button(page, "Play again").click();
  await sees(page, "Your move");
  assert.equal(await page.locator("#board button").count(), 4);
});

pageTest("Draw has a grid after bad or infinite input", "", async (page) => {
  for (const text of ["3,5,4", "2xw"]) {
    await page.getByLabel("Explore").check();
    await lookUp(page, text);
    await page.getByLabel("Draw").check();
    await page.getByLabel("Add (2,3)").click();
    await sees(page, "2x3 is a win");
  }
});

pageTest("row numbers stay in view, and a new bar starts at its poison", "?position=3x200&mode=play", async (page) => {
  await page.locator("#map button").first().waitFor();
  for (const grid of ["#board", "#map"]) {
    await scrollRight(page, grid);
    assert.ok(await isInView(page.locator(`${grid} .of-row`).nth(2)));
  }
  assert.ok(!(await isInView(square(page, 1, 1))));
  await lookUp(page, "3x201");
  await square(page, 1, 201).waitFor();
  await sees(page, "Your move");
  assert.ok(await isInView(square(page, 1, 1)));
});

pageTest("a solid is named as a box, with titled slices", "?position=2x2x2", async (page) => {
  await sees(page, "2x2x2 is a win");
  assert.deepEqual(await page.locator("#board .title").allInnerTexts(), ["Slice 1", "Slice 2"]);
  assert.match(await page.locator("#help").innerText(), /slice, row, column/);
  await lookUp(page, "3x2x3");
  await page.getByLabel("Bite (2,1,1)").click();
  await sees(page, "1x2x3 is a win");
  assert.deepEqual(await stars(page), ["2,3"]);
}, { bound: "--box 3x3x3" });

pageTest("with the server away, the old board is not live", "?position=3x5", async (page, site) => {
  await sees(page, "3x5 is a win");
  await site.stop();
  await lookUp(page, "7x7");
  await sees(page, "No answer");
  assert.equal(await page.locator("#board button").count(), 0);
}, { bound: "--box 5x5" });

pageTest("on a phone the reply is in view, and a tall bar has an overview", "?position=14x5&mode=play", async (page) => {
  await page.evaluate(() => window.scrollTo(0, 500));
  await square(page, 2, 2).click();
  await sees(page, "The table played");
  assert.ok(await isInView(page.locator("#verdict")));
  await page.getByLabel("Explore").check();
  await lookUp(page, "300x3");
  await sees(page, "300x3 is a win");
  assert.ok((await page.locator("#explorer").boundingBox()).height < 1000);
  assert.ok(await page.locator("#overview").isVisible());
  await page.locator("#help").scrollIntoViewIfNeeded();
  assert.ok(await isInView(page.locator("#board .winning")));
  await snapshot(page, "tall");
}, PHONE);

pageTest("focus returns to the board when the table is told to move", "?position=5x5&mode=play", async (page) => {
  await sees(page, "Your move");
  await button(page, "Let the table move").focus();
  await page.keyboard.press("Enter");
  await sees(page, "The table played (2,2)");
  assert.equal(await page.locator("#board :focus").count(), 1);
});

pageTest("the map has a key, and a list of the bars with several moves", "", async (page) => {
  assert.match(await page.getByLabel("Key", { exact: true }).innerText(), /One winning move.*Several.*Published/s);
  await button(page, "10x42: 3").click();
  await sees(page, "10x42 is a win");
});
