// Drives the explorer in headless Chromium. CHOMP names the binary; SCREENSHOTS, if set, is a directory for pictures.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { chromium } from "playwright-core";

const table = mkdtempSync(join(tmpdir(), "chomp-"));
let server, browser, url;

before(async () => {
  execFileSync(process.env.CHOMP, ["generate", "--box", "16x16", "--table", table], { stdio: "pipe" });
  server = spawn(process.env.CHOMP, ["serve", "--listen", "127.0.0.1:0", "--table", table]);
  url = String(await once(server.stderr, "data")).match(/http:\S+/)[0];
  const executablePath = execFileSync("bash", ["-c", "type -P chromium chromium-browser google-chrome | head -1"]).toString().trim();
  browser = await chromium.launch({ executablePath, args: ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"] });
});

after(async () => {
  await browser?.close();
  server?.kill();
  rmSync(table, { recursive: true });
});

function pageTest(name, query, body, viewport = { width: 1200, height: 720 }) {
  test(name, async () => {
    const page = await browser.newPage({ viewport });
    const faults = [];
    page.on("pageerror", (error) => faults.push(error));
    page.on("request", (request) => request.url().startsWith(url) || faults.push(request.url()));
    await page.goto(`${url}/${query}`);
    await page.locator("#verdict:not(:empty)").waitFor();
    await body(page);
    assert.deepEqual(faults, []);
    await page.close();
  });
}

const sees = (page, text) => page.locator("#status", { hasText: text }).waitFor();
const square = (page, row, col) => page.locator(`#board [data-row="${row}"][data-col="${col}"]`);
const stars = (page) => page.locator("#board button", { hasText: "★" }).evaluateAll((all) => all.map(({ dataset }) => `${dataset.row},${dataset.col}`));
const snapshot = (page, name) => process.env.SCREENSHOTS && page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`), fullPage: true });

async function lookUp(page, text) {
  await page.getByRole("textbox").fill(text);
  await page.keyboard.press("Enter");
}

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
  const shared = await browser.newPage();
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
  await lookUp(page, "40x40");
  await sees(page, "not in this table");
  assert.doesNotMatch(await page.locator("#status").innerText(), /is a (win|loss)/);
  await lookUp(page, "2xw");
  await sees(page, "2xw is a loss");
});

pageTest("the keyboard alone takes a bite", "?position=2x2", async (page) => {
  for (const key of ["Tab", "Tab", "Tab", "Tab", "Tab", "ArrowUp", "ArrowRight", "Enter"]) await page.keyboard.press(key);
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
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 375);
  assert.ok((await square(page, 6, 13).boundingBox()).x < 375 - 20);
}, { width: 375, height: 700 });
