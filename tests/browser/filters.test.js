// Finding items: filters, links, search, and runs that are too large to draw or to hold.

import assert from "node:assert/strict";
import { test } from "node:test";

import { Project } from "./support/project.js";
import {
  assertCountsMatch,
  choose,
  filterBy,
  listedIds,
  openReport,
  outcomeCounts,
  redrawn,
  searchFor,
  shownId,
  status,
} from "./support/report.js";

/** Three arms, three metrics and two strata, whose names need escaping in a link. */
async function wideProject(t) {
  const project = await Project.start(t);
  const { seat } = project;
  project.sums(60, (i) => ({ stratum: i < 20 ? "small & easy" : "größer #2" }));
  project.seat = (call) => (call.model === "tiny" && call.item % 3 === 0 ? "No idea." : seat(call));
  project.judge = (prompt) => `SCORE: ${prompt.includes("No idea.") ? 1 : 4}`;
  project.plan.arms.small = { model: "tiny" };
  project.suite.score = {
    correct: "number",
    sure: { kind: "regex", pattern: "The sum" },
    style: { kind: "judge", scale: [1, 5], prompt: "Grade this: {{ reply }}", canary: false },
  };
  return project;
}

test("every count equals the summary's, by track, arm, metric and stratum", async (t) => {
  const project = await wideProject(t);
  project.plan.tracks.again = { suite: { ...project.suite, score: "number" }, repeats: 2 };
  const summary = await project.run();
  await assertCountsMatch(await openReport(t, await project.report()), summary);
});

test("every count in a table links to that many items, and Back returns to the table", async (t) => {
  const project = await wideProject(t);
  await project.run();
  const page = await openReport(t, await project.report());

  const links = await page.locator("table a, .tally a").all();
  assert.equal(links.length, 2 * (5 * 2 + 3 * 3));
  for (const link of links) {
    const count = Number.parseInt(await link.textContent());
    await redrawn(page, () => link.click());
    assert.equal(Number.parseInt(await status(page)), count);
    await redrawn(page, () => page.goBack());
  }
  const link = await links.at(-1).boundingBox();
  assert.ok(link.y > 0 && link.y < page.viewportSize().height);
});

test("a filtered view and an item each survive reload and Back", async (t) => {
  const project = await wideProject(t);
  await project.run();
  const page = await openReport(t, await project.report());

  await choose(page, "#stratum", "größer #2");
  await filterBy(page, "both_wrong");
  // Item 39 comes first, because the third arm differs from the control on it.
  assert.deepEqual(await listedIds(page), ["q39", "q29", "q49", "q59"]);
  await redrawn(page, () => page.getByRole("option", { name: "q49" }).click());

  const copy = await openReport(t, project.path("report.html"), { hash: new URL(page.url()).hash });
  assert.equal(await shownId(copy), "q49");
  assert.ok((await copy.locator("#card h3").boundingBox()).y < copy.viewportSize().height);

  await page.reload();
  await page.locator("#items[aria-busy=false]").waitFor();
  assert.deepEqual([await shownId(page), await status(page)], ["q49", "4 items"]);
  await redrawn(page, () => page.goBack());
  assert.deepEqual([await shownId(page), await status(page)], ["q39", "4 items"]);
  await redrawn(page, () => page.goBack());
  assert.equal(await status(page), "40 items");
});

test("a link to what the run does not have shows all items, and says that the item is missing", async (t) => {
  const project = await Project.start(t);
  await project.run();
  const hash = "#track=x&arm=x&metric=x&stratum=%&outcome=x&item=<b>";
  const page = await openReport(t, await project.report(), { hash });

  assert.equal(await status(page), "100 items");
  assert.equal(await page.locator("#card").innerText(), "This page has no item “<b>”.");
});

test("tolerated voids are listed apart, and are neither wins, losses nor ties", async (t) => {
  const project = await Project.start(t);
  const { seat } = project;
  project.seat = (call) => (call.item === 4 && call.model === "cand" ? { error: "It broke." } : seat(call));
  project.plan.endpoints.seat.retries = 0;
  project.plan.analysis = { tolerate_voids: 1 };
  const summary = await project.run();
  const page = await openReport(t, await project.report());

  const expected = { all: 100, win: 39, loss: 10, tie: 50, both_right: 40, both_wrong: 10, void: 1 };
  assert.deepEqual(await outcomeCounts(page), expected);
  await assertCountsMatch(page, summary);
});

test("a large run has 20,000 items to search, draws a screenful, and says what it leaves out", async (t) => {
  const project = await Project.start(t);
  project.sums(20_010);
  const summary = await project.run();
  const page = await openReport(t, project.path("results/T/001/report.html"));

  await assertCountsMatch(page, summary);
  assert.equal(await status(page), "20,000 items, and 10 more that are not on this page");
  assert.match(await page.locator("search").innerText(), /holds 20,000 of the 20,010 items/);
  assert.ok((await listedIds(page)).length < 30);

  // The 10 that are left out are the last ties, so the list ends with the tie before them.
  await redrawn(page, () => page.getByRole("listbox").press("End"));
  assert.equal(await shownId(page), "q19989");
  assert.equal((await listedIds(page)).at(-1), "q19989");

  await searchFor(page, 'WHAT "sum is 19997."');
  assert.deepEqual(await listedIds(page), ["q19989"]);
  await searchFor(page, "Q20008:");
  assert.deepEqual(await listedIds(page), ["q20008"]);
});
