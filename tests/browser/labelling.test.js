// The labelling page, as a colleague uses it: from `bench label --out`, through the keys, to `--import` and `gate`.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import { open, PHONE } from "./support/browser.js";
import { itemIn, Project } from "./support/project.js";

/** A run of `items` questions that waits for a label on every reply. Its judge can see no difference. */
async function waitingForLabels(t, items, scorer, change = () => {}) {
  const project = await Project.start(t);
  project.sums(items);
  project.suite.score = { correct: { canary: false, audit: "100%", ...scorer } };
  project.judge = (prompt) => `Okapi.\n${prompt.includes("WINNER") ? "WINNER: TIE" : "VERDICT: CORRECT"}`;
  change(project);
  await project.run(4);
  await project.bench(["label", "T", "--out", "todo.html"]);
  return project;
}

/** Whether each reply on show has the right sum. */
async function repliesAreRight(page) {
  const sum = itemIn(await page.locator("#item").innerText()) + 7;
  const replies = await page.locator("#replies .text").allInnerTexts();
  return replies.map((reply) => reply === `The sum is ${sum}.`);
}

async function saveAndImport(project, page, exit = 0) {
  const download = page.waitForEvent("download");
  await page.locator("#save").click();
  await (await download).saveAs(project.path("done.csv"));
  await project.bench(["label", "T", "--import", "done.csv", "--by", "Ada"], exit);
}

test("labels given by keyboard, across a reload, ship an arm that the judge could not tell apart", async (t) => {
  const project = await waitingForLabels(t, 60, { kind: "judge" });
  const page = await open(t, project.path("todo.html"));
  const label = async () => page.keyboard.press((await repliesAreRight(page))[0] ? "y" : "n");
  assert.match(await page.locator("#instructions").innerText(), /agrees with a reference/);
  assert.match(await page.locator("#item").innerText(), /reference answer/i);
  // On half of the items the two arms give the same reply, which needs only one label.
  assert.equal(await page.locator("#count").innerText(), "0 of 90");

  for (let done = 0; done < 5; done++) await label();
  const sixth = await page.locator("#task").innerText();
  await page.keyboard.press((await repliesAreRight(page))[0] ? "n" : "y");
  await page.keyboard.press("u");
  await page.reload();
  assert.equal(await page.locator("#count").innerText(), "5 of 90");
  assert.equal(await page.locator("#task").innerText(), sixth);
  await saveAndImport(project, page, 4);

  await page.keyboard.press("s");
  for (let done = 5; done < 89; done++) await label();
  assert.equal(await page.locator("#task").innerText(), sixth);
  await label();
  assert.ok(await page.locator("#done").isVisible());
  await saveAndImport(project, page);

  const summary = JSON.parse(await project.bench(["gate", "T", "--json"]));
  const { diff, judge_only, audited } = summary.tracks.qa.pairs[0];
  assert.deepEqual([diff.toFixed(6), judge_only.diff, audited], ["0.300000", 0, 60]);
});

test("two replies are compared by touch on a phone", async (t) => {
  const project = await waitingForLabels(t, 20, { kind: "pairwise" });
  const page = await open(t, project.path("todo.html"), { viewport: PHONE, hasTouch: true, isMobile: true });
  for (let done = 0; done < 10; done++) {
    const [isARight] = await repliesAreRight(page);
    const button = page.getByRole("button", { name: isARight ? "A is better" : "B is better" });
    const { x, y, width, height } = await button.boundingBox();
    assert.ok(x >= 0 && x + width <= PHONE.width && y + height <= PHONE.height && height >= 44);
    await button.tap();
  }
  await saveAndImport(project, page);
  const summary = JSON.parse(await project.bench(["gate", "T", "--json"], 1));
  assert.equal(summary.tracks.qa.pairs[0].diff.toFixed(6), "0.300000");
});

test("a reply stays text, and the file names no arm and holds no verdict", async (t) => {
  const markup = `</script><img src=x onerror="alert(1)"><!-- "=1+1", 🙂\n${"wide".repeat(100)}`;
  const scorer = { kind: "judge", prompt: "Is <b>{{ reply }}</b> polite?" };
  const project = await waitingForLabels(t, 1, scorer, (project) => {
    project.seat = () => markup;
    project.plan.arms = { wombat: { model: "base" }, zebra: { model: "cand" } };
    Object.assign(project.plan.ship.new, { arm: "zebra", against: "wombat" });
  });
  assert.doesNotMatch(fs.readFileSync(project.path("todo.html"), "utf8"), /wombat|zebra|cand|Okapi|VERDICT/);
  const page = await open(t, project.path("todo.html"), { viewport: PHONE });
  assert.equal(await page.locator("#replies .text").textContent(), markup);
  assert.match(await page.locator("#instructions").innerText(), /Is <b>\[reply\]<\/b> polite\?/);
  assert.ok(await page.locator("main").evaluate((main) => main.scrollWidth <= main.clientWidth));
  await page.keyboard.press("n");
  await saveAndImport(project, page);
});
