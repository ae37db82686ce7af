// The report on paper, on a phone, and by keyboard.

import assert from "node:assert/strict";
import { test } from "node:test";

import { PHONE } from "./support/browser.js";
import { Project } from "./support/project.js";
import { openReport, redrawn, shownId } from "./support/report.js";

async function reportWithStrata(t) {
  const project = await Project.start(t);
  const { seat } = project;
  project.sums(300, (i) => ({ stratum: `a_rather_long_name_of_topic_${i % 3}` }));
  project.seat = (call) => `${"word".repeat(60)}\n\n\`\`\`\n${"code ".repeat(60)}\n\`\`\`\n\n${seat(call)}`;
  await project.run();
  return project.report();
}

test("printing gives the summary on two pages at most", async (t) => {
  const page = await openReport(t, await reportWithStrata(t));
  const pages = (await page.pdf({ format: "A4" })).toString("latin1").match(/\/Type \/Page\b/g).length;
  assert.ok(pages <= 2, `${pages} pages`);
});

test("on a phone nothing is out of view to the side, not even an interval", async (t) => {
  const page = await openReport(t, await reportWithStrata(t), { viewport: PHONE });
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.width);
  const intervals = await page.locator("td[data-heading$=interval], .figure").all();
  assert.ok(intervals.length >= 8);
  for (const interval of intervals) {
    const { x, width } = await interval.boundingBox();
    assert.ok(x >= 0 && x + width <= PHONE.width);
  }
});

test("the keyboard reaches every item, and nothing covers what has the focus", async (t) => {
  const page = await openReport(t, await reportWithStrata(t));
  const list = page.getByRole("listbox");
  await redrawn(page, () => list.press("ArrowDown"));
  assert.equal(await shownId(page), "q5");
  await redrawn(page, () => list.press("End"));
  assert.equal(await shownId(page), "q299");

  // Going backwards scrolls the page up, which is when a pinned bar would cover the focus.
  await page.locator("#card h3 a").focus();
  let stops = 0;
  while (!(await page.evaluate(() => document.activeElement.matches("header a")))) {
    await page.keyboard.press("Shift+Tab");
    const isCovered = await page.evaluate(() => {
      const { left, top, width, height } = document.activeElement.getClientRects()[0];
      return !document.activeElement.contains(document.elementFromPoint(left + width / 2, top + height / 2));
    });
    assert.equal(isCovered, false, await page.evaluate(() => document.activeElement.outerHTML.slice(0, 80)));
    stops += 1;
  }
  assert.ok(stops > 10);
});
