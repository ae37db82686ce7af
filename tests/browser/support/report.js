// Reads and works the HTML report as its reader does.

import assert from "node:assert/strict";

import { open } from "./browser.js";

export async function openReport(t, file, options) {
  const page = await open(t, file, options);
  await page.locator("#items[aria-busy=false]").waitFor();
  return page;
}

/** Does something that changes the page's address, and waits until the items are drawn for the new one. */
export async function redrawn(page, action) {
  await page.evaluate(() => {
    window.addressChange = new Promise((resolve) => addEventListener("hashchange", resolve, { once: true }));
  });
  await action();
  await page.waitForFunction(() => window.addressChange.then(() => true));
  await page.locator("#items[aria-busy=false]").waitFor();
}

/** Picks from a menu, unless it has that choice already. */
export async function choose(page, menu, value) {
  if ((await page.locator(menu).inputValue()) === value) return;
  await redrawn(page, () => page.locator(menu).selectOption(value));
}

export const filterBy = (page, outcome) => redrawn(page, () => page.locator(`#outcomes [value=${outcome}]`).check());

export const searchFor = (page, words) => redrawn(page, () => page.getByRole("searchbox").fill(words));

export const tick = (page, label) => redrawn(page, () => page.getByLabel(label).check());

export const listedIds = (page) => page.locator("#list code").allTextContents();

export const shownId = (page) => page.locator("#card h3 a").textContent();

export const status = (page) => page.locator("#status").textContent();

export async function banners(page) {
  const texts = await page.locator(".banner").allInnerTexts();
  return texts.map((text) => text.replace(/\s+/g, " "));
}

/** The number on each button of the outcome filter. */
export async function outcomeCounts(page) {
  const entries = await page
    .locator("#outcomes label")
    .evaluateAll((labels) => labels.map((label) => [label.control.value, label.querySelector("b").textContent]));
  return Object.fromEntries(entries.map(([outcome, count]) => [outcome, Number(count.replaceAll(",", ""))]));
}

/** Checks the filter's counts against the summary's, for every track, stratum, pair of arms and score. */
export async function assertCountsMatch(page, summary) {
  let checked = 0;
  for (const [name, track] of Object.entries(summary.tracks)) {
    await choose(page, "#track", name);
    for (const [stratum, numbers] of [["", track], ...Object.entries(track.strata)]) {
      await choose(page, "#stratum", stratum);
      for (const pair of numbers.pairs.filter(({ metric }) => track.metrics[metric].is_score)) {
        await choose(page, "#arms", JSON.stringify({ arm: pair.arm, against: pair.against }));
        await choose(page, "#metric", pair.metric);
        const counts = await outcomeCounts(page);
        assert.deepEqual(
          [counts.all, counts.win ?? counts.higher, counts.loss ?? counts.lower, counts.tie],
          [numbers.n, pair.wins, pair.losses, pair.ties],
          `${name} [${stratum}] ${pair.metric}: ${pair.arm} against ${pair.against}`,
        );
        checked += 1;
      }
    }
  }
  assert.ok(checked > 0);
}
