// Starts servers and a browser. CHOMP names the binary, and BROWSER may be firefox. SCREENSHOTS, if set, is a directory
// for pictures.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { chromium, firefox } from "playwright-core";

export const NO_TABLE = "none";

/** A table, and a server for it on the loopback address. */
class Site {
  table = mkdtempSync(join(tmpdir(), "chomp-"));
  flags = ["--table", this.table];
  url = "http://127.0.0.1:0";

  static async with(bound) {
    const site = new Site();
    if (bound === NO_TABLE) site.flags = [];
    else site.generate(bound);
    await site.start();
    return site;
  }

  generate(bound) {
    execFileSync(process.env.CHOMP, ["generate", ...bound.split(" "), "--table", this.table], { stdio: "pipe" });
  }

  async start() {
    this.server = spawn(process.env.CHOMP, ["serve", "--listen", new URL(this.url).host, ...this.flags], { cwd: this.table });
    this.exited = once(this.server, "exit");
    this.url = String(await once(this.server.stderr, "data")).match(/http:\S+/)[0];
  }

  signal(name) {
    this.server.kill(name);
  }

  async stop() {
    this.signal("SIGKILL");
    await this.exited;
  }

  async remove() {
    await this.stop();
    rmSync(this.table, { recursive: true });
  }
}

const onPath = (names) => execFileSync("bash", ["-c", `type -P ${names} | head -1`]).toString().trim();

function launch() {
  // This channel drives an unpatched Firefox, by WebDriver BiDi. From 1.65, Playwright sends commands that Firefox ESR lacks.
  if (process.env.BROWSER === "firefox") return firefox.launch({ channel: "moz-firefox", executablePath: onPath("firefox-esr firefox") });
  const args = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"];
  return chromium.launch({ executablePath: onPath("chromium chromium-browser google-chrome 'Google Chrome'"), args });
}

let usual, browser;

before(async () => {
  usual = await Site.with("--box 16x16");
  browser = await launch();
});

after(async () => {
  await browser?.close();
  await usual?.remove();
});

export const browserPage = (viewport = { width: 1200, height: 720 }) => browser.newPage({ viewport });

export function pageTest(name, query, body, { viewport, bound } = {}) {
  test(name, async (context) => {
    const site = bound ? await Site.with(bound) : usual;
    context.after(async () => {
      await Promise.all(browser.contexts().map((open) => open.close()));
      if (bound) await site.remove();
    });
    const page = await browserPage(viewport);
    const faults = [];
    page.on("pageerror", (error) => faults.push(error));
    page.on("request", (request) => request.url().startsWith(site.url) || faults.push(request.url()));
    await page.goto(`${site.url}/${query}`);
    await page.locator("#verdict:not(:empty)").waitFor();
    await body(page, site);
    assert.deepEqual(faults, []);
  });
}

export const sees = (page, text) => page.locator('#explorer[aria-busy="false"] #status', { hasText: text }).waitFor();
export const square = (page, row, col) => page.locator(`#board [data-row="${row}"][data-col="${col}"]`);
export const stars = (page) => page.locator("#board button", { hasText: "★" }).evaluateAll((all) => all.map(({ dataset }) => `${dataset.row},${dataset.col}`));
export const snapshot = (page, name) => process.env.SCREENSHOTS && page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`), fullPage: true });

export async function lookUp(page, text) {
  await page.locator("#position").fill(text);
  await page.keyboard.press("Enter");
}

export const PHONE = { viewport: { width: 375, height: 700 } };
export const parameter = (page, name) => new URL(page.url()).searchParams.get(name);
export const button = (page, name) => page.getByRole("button", { name, exact: true });

/** Whether it is what a click on its middle would reach. */
export const isInView = (locator) =>
  locator.evaluate((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  });

/** A locator's own click or hover may scroll the page first. */
export const middleOf = (locator) => locator.boundingBox().then(({ x, y, width, height }) => [x + width / 2, y + height / 2]);
export const clickInPlace = async (locator) => locator.page().mouse.click(...(await middleOf(locator)));
