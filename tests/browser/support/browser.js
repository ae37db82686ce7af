// One headless Chromium for a test file. `CHROMIUM` names the program, if it is not `chromium` on the path.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after } from "node:test";
import { pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

export const DESKTOP = { width: 1280, height: 800 };
export const PHONE = { width: 375, height: 667 };

const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
after(() => browser.close());

/**
 * Opens an HTML file for the test `t`. The test fails if the page throws, logs an error, opens a dialog, or asks for
 * anything but itself.
 */
export async function open(t, file, { hash = "", viewport = DESKTOP, ...options } = {}) {
  const address = pathToFileURL(file).href;
  const context = await browser.newContext({ viewport, offline: true, ...options });
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("console", (message) => {
    if (message.type() === "error") faults.push(message.text());
  });
  page.on("dialog", (dialog) => {
    faults.push(`a dialog: ${dialog.message()}`);
    return dialog.dismiss();
  });
  page.on("request", (request) => {
    const isOwn = [address, "data:", "blob:"].some((start) => request.url().startsWith(start));
    if (!isOwn) faults.push(`a request for ${request.url()}`);
  });
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(address + hash);
  return page;
}
