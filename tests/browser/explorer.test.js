// Drives the explorer in a headless browser.

import assert from "node:assert/strict";
import { browserPage, middleOf, pageTest, sees, snapshot, square, stars, lookUp } from "./support.js";

pageTest("6x13 shows both winning bites, and a preview", "", async (page) => {
  await sees(page, "6x13 is a win");
  assert.deepEqual(await stars(page), ["4,12", "5,9"]);
  await snapshot(page, "desktop");
  await square(page, 5, 9).hover();
  assert.equal(await page.locator("#board .preview").count(), 10);
});

pageTest("undo, redo, Back and a shared link", "?position=3x5", async (page) => {
  await square(page, 3, 4).click();
  await sees(page, "5,5,3 is a loss");
  await page.getByText("Undo").click();
  await sees(page, "3x5 is a win");
  await page.getByText("Redo").click();
  await sees(page, "5,5,3 is a loss");
  const shared = await browserPage();
  await shared.goto(page.url());
  await shared.reload();
  await sees(shared, "5,5,3 is a loss");
  await page.goBack();
  await sees(page, "3x5 is a win");
});

pageTest("a game to its end, with hints off", "?position=3x3&mode=play", async (page) => {
  assert.deepEqual(await stars(page), []);
  await square(page, 2, 2).click();
  await sees(page, "played (3,1)");
  await square(page, 1, 3).click();
  await sees(page, "played (2,1)");
  await square(page, 1, 2).click();
  await sees(page, "You win!");
  await lookUp(page, "1x4");
  await sees(page, "Your move");
  await page.getByText("Let the table move").click();
  await sees(page, "The table wins");
});

pageTest("bad input stays text, and a miss is no verdict", "", async (page) => {
  await lookUp(page, "<img src=a onerror=b()>");
  await sees(page, '"<img src=a onerror=b()>" is not a position');
  assert.equal(await page.locator("img, #board button").count(), 0);
  await lookUp(page, "40x41");
  await sees(page, "not in this table");
  assert.doesNotMatch(await page.locator("#status").innerText(), /is a (win|loss)/);
  await lookUp(page, "2xw");
  await sees(page, "2xw is a loss");
});

pageTest("the keyboard alone takes a bite", "?position=2x2", async (page) => {
  for (const key of [...Array(7).fill("Tab"), "ArrowUp", "ArrowRight", "Enter"]) await page.keyboard.press(key);
  await sees(page, "2,1 is a loss");
  assert.equal(await page.locator("#board :focus").count(), 1);
});

pageTest("drawing, the map and yucky choccy", "?position=1&mode=draw", async (page) => {
  await square(page, 2, 5).click();
  await sees(page, "2x5");
  await square(page, 3, 3).click();
  await sees(page, "5,5,3 is a loss");
  await snapshot(page, "draw");
  await page.getByLabel("Explore").check();
  await page.getByLabel("8x10: 2 winning moves").click();
  await sees(page, "(4,9) and (5,6)");
  await page.getByLabel("Game").selectOption("yucky");
  await sees(page, "a snap to 8x8");
  await snapshot(page, "yucky");
  await page.getByLabel("Play the table").check();
  await sees(page, "Your move");
  await square(page, 4, 1).click();
  await sees(page, "played a snap to 3x3");
});

pageTest("it fits a phone", "", async (page) => {
  await snapshot(page, "phone");
  assert.equal(await page.locator("html").evaluate((html) => html.scrollWidth - html.clientWidth), 0);
  assert.ok((await square(page, 6, 13).boundingBox()).x < 375 - 20);
  assert.ok((await page.getByRole("textbox").boundingBox()).width > 200);
}, { viewport: { width: 375, height: 700 } });

const field = (page) => page.getByLabel("Position", { exact: true }).and(page.getByRole("textbox"));
const filled = (page) => page.locator("#board button:not(.empty)").count();
const movesIn = (page) => new URL(page.url()).searchParams.get("moves");

pageTest("a game survives the server going away", "?position=3x5&mode=play", async (page, site) => {
  await square(page, 3, 4).click();
  await sees(page, "The table played (3,3)");
  await site.stop();
  await square(page, 2, 4).click();
  await sees(page, "No answer");
  assert.equal(await filled(page), 10);
  await square(page, 1, 2).click();
  assert.equal(movesIn(page), "y3.4_t3.3_y2.4");
  await site.start();
  await page.reload();
  await sees(page, "The table played");
  assert.match(movesIn(page), /^y3.4_t3.3_y2.4_t[\d.]+$/);
}, { bound: "--box 5x5" });

pageTest("a finished game's link shows the same winner", "?position=1x3&mode=play", async (page) => {
  await square(page, 1, 2).click();
  await sees(page, "You win!");
  const shared = await browserPage();
  await shared.goto(page.url());
  await sees(shared, "You win!");
  await shared.goto(page.url().replace("1.2", "9.9"));
  await sees(shared, "does not allow");
});

pageTest("a double-click, or a second bite during a slow reply, is one move", "?position=9x9&mode=play", async (page) => {
  // The second click comes after the reply. Firefox's driver would not count so slow a one, so it is dispatched.
  const secondClick = (locator) => locator.dispatchEvent("click", { detail: 2 }).then(() => sees(page, "The table played"));
  await page.getByText("Let the table move").click();
  await sees(page, "The table played (2,2)");
  await secondClick(page.getByText("Let the table move"));
  await square(page, 1, 9).click();
  await sees(page, "The table played (9,1)");
  await secondClick(square(page, 1, 8));
  assert.equal(movesIn(page), "t2.2_y1.9_t9.1");
  const { promise: released, resolve: release } = withResolvers();
  await page.route("**/api/positions*", async (route) => released.then(() => route.continue()));
  await square(page, 1, 8).click();
  await square(page, 1, 3).click();
  await page.locator("#waiting").waitFor();
  release();
  await sees(page, "The table played (8,1)");
  assert.equal(movesIn(page), "t2.2_y1.9_t9.1_y1.8_t8.1");
});

function withResolvers() {
  let resolve;
  return { promise: new Promise((done) => (resolve = done)), resolve };
}

pageTest("a paused server gets a sign of waiting, then a message and a retry", "?position=3x5", async (page, site) => {
  site.signal("SIGSTOP");
  await square(page, 3, 4).click();
  await page.locator("#waiting").waitFor();
  await sees(page, "No answer");
  assert.ok(await page.getByText("Try again").isVisible());
  site.signal("SIGCONT");
  await sees(page, "5,5,3 is a loss");
}, { bound: "--box 5x5" });

pageTest("in Draw the picture is the position in the field", "?position=16,1&mode=draw", async (page) => {
  await square(page, 1, 17).click();
  await sees(page, "not in this table");
  assert.equal(await filled(page), 18);
  await page.getByText("Undo").click();
  await sees(page, "16,1 is a win");
  assert.equal(await filled(page), 17);
  await page.getByText("Redo").click();
  await sees(page, "17,1 is larger");
  await lookUp(page, "17x2");
  await sees(page, "17x2 is a win");
  assert.equal(await filled(page), 34);
});

pageTest("what is typed counts when a mode or game is chosen, and while the page starts", "", async (page) => {
  await field(page).fill("3x5");
  await page.getByLabel("Play the table").check();
  await sees(page, "Your move");
  assert.equal(await filled(page), 15);
  await field(page).fill("2x4");
  await page.getByLabel("Explore").check();
  await sees(page, "2x4 is a win");
  await field(page).fill("3x4");
  await page.getByLabel("Game").selectOption("yucky");
  await sees(page, "a snap to 3x3");
  const { promise: released, resolve: release } = withResolvers();
  await page.route("**/api/info*", async (route) => released.then(() => route.continue()));
  await page.goto(new URL(page.url()).origin, { waitUntil: "commit" });
  await field(page).fill("2x7");
  release();
  await sees(page, "6x13 is a win");
  assert.equal(await field(page).inputValue(), "2x7");
});

pageTest("a long bar is drawn and played, with its winning bite in view", "?position=2x1000", async (page) => {
  await sees(page, "(2,1000)");
  const { x } = await square(page, 2, 1000).boundingBox();
  assert.ok(x > 0 && x < 700 && (await page.locator("#overview").isVisible()));
  await page.locator("#map-overview").waitFor();
  await snapshot(page, "long");
  await page.getByLabel("Play the table").check();
  await sees(page, "Your move");
  await square(page, 2, 900).click();
  await sees(page, "The table played (1,901)");
  await lookUp(page, "2x1100");
  await sees(page, "Your move");
  await page.getByLabel("Row and column to bite").fill("2 1050");
  await page.keyboard.press("Enter");
  await sees(page, "The table played (1,1051)");
}, { bound: "--box 2x1100" });

pageTest("a solid is bitten slice by slice, and only what works there is offered", "", async (page) => {
  await sees(page, "is a win");
  assert.equal(await filled(page), 27);
  assert.ok((await page.getByLabel("Draw").isHidden()) && (await page.getByLabel("Game").isHidden()));
  await snapshot(page, "solid");
  await lookUp(page, "2x2x2");
  await page.getByLabel("Bite (2,2,2), which wins").click();
  await sees(page, "2,2/2,1 is a loss");
  await page.getByLabel("Play the table").check();
  await sees(page, "Your move");
  await page.getByLabel("Bite (2,1,1)").click();
  await sees(page, "The table played (1,2,2)");
}, { bound: "--box 3x3x3" });

pageTest("in yucky choccy the line is chosen, and seen beforehand", "?position=4x7&game=yucky", async (page) => {
  await square(page, 2, 5).click();
  assert.equal(movesIn(page), null);
  await page.mouse.move(...(await middleOf(page.getByLabel("Snap to 4x4"))));
  assert.equal(await page.locator("#board .preview").count(), 12);
  await page.getByLabel("Snap to 4x4").click();
  await sees(page, "4x4 is a loss");
});

pageTest("redo survives a reload, and undo keeps the keyboard's focus", "?position=4x4", async (page) => {
  await square(page, 4, 4).click();
  await sees(page, "4,4,4,3 is");
  await square(page, 2, 2).click();
  await sees(page, "4,1,1,1 is a loss");
  await page.getByText("Undo").click();
  await page.reload();
  await sees(page, "4,4,4,3 is");
  await page.getByText("Redo").click();
  await sees(page, "4,1,1,1 is a loss");
  await page.getByText("Undo").focus();
  for (const key of ["Enter", "Enter", "Enter"]) await page.keyboard.press(key);
  await sees(page, "4x4 is a win");
  assert.equal(await page.locator("#undo:focus").count(), 1);
  await lookUp(page, "..");
  await sees(page, '".." is not a position');
});

pageTest("the page follows a table that grows, and tells its bars from the published ones", "?position=7,7,1", async (page, site) => {
  await sees(page, "not in this table");
  await page.getByLabel("10x42: 3 winning moves, as published").waitFor();
  await page.getByLabel("7x7: 1 winning move, as published").waitFor();
  site.generate("--box 7x7");
  await sees(page, "7,7,1 is a win");
  await page.locator("#table", { hasText: "7 × 7" }).waitFor();
  await page.getByLabel("7x7: 1 winning move", { exact: true }).waitFor();
}, { bound: "--box 5x5" });

pageTest("values are shown and played by, and a small position is solved on request", "?position=3x5", async (page) => {
  await sees(page, "Grundy value 11, distance 11");
  await page.getByLabel("Bite (3,4), which wins, leaving Grundy value 0, distance 10").waitFor();
  await snapshot(page, "values");
  await lookUp(page, "13,13,13,13,8,8");
  await page.getByText("Solve it").click();
  await sees(page, "Grundy value 0, distance");
  await lookUp(page, "5,5,3");
  await page.getByLabel("Play the table").check();
  // The table plays both sides, and so must take the whole distance.
  for (let moves = 0; moves < 10; moves++) {
    await page.locator('#explorer[aria-busy="false"] #pass').click();
    await page.waitForURL((url) => url.searchParams.get("moves")?.split("_").length === moves + 1);
  }
  await sees(page, "The table wins");
}, { bound: "--box 5x5 --values" });
