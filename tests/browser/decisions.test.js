// Each state that a run can be in, as the top of its report shows it.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import { open } from "./support/browser.js";
import { itemIn, Project, Refusal, REPOSITORY } from "./support/project.js";
import { assertCountsMatch, banners, filterBy, listedIds, openReport, outcomeCounts } from "./support/report.js";

async function assertShowsNoScore(page) {
  assert.doesNotMatch(await page.locator("main").innerText(), /\d(%| pp)|SHIP|correct: /);
  assert.equal(await page.locator(".plot").count(), 0);
}

test("a rule that ships leads with both rates, the gain, its interval and the items", async (t) => {
  const project = await Project.start(t);
  const summary = await project.run();
  const page = await openReport(t, project.path("results/T/001/report.html"));

  const [banner] = await banners(page);
  const [lower, upper] = ["lower", "upper"].map((end) => (100 * summary.tracks.qa.pairs[0][end]).toFixed(1));
  const lead =
    "SHIP treat got 80.0% right, against 50.0% for control: " +
    `30.0 points better (95% interval ${lower} to ${upper}) on 100 items.`;
  assert.equal(banner.slice(0, lead.length), lead);
  assert.deepEqual(await outcomeCounts(page), { all: 100, win: 40, loss: 10, tie: 50, both_right: 40, both_wrong: 10 });
  await assertCountsMatch(page, summary);
});

test("a rule that is held says that the arm is worse, and its plot does not look like a gain", async (t) => {
  const project = await Project.start(t);
  project.plan.arms.control.model = "cand";
  project.plan.arms.treat.model = "base";
  const summary = await project.run();
  const page = await openReport(t, await project.report());

  assert.match((await banners(page))[0], /^HOLD .* 30\.0 points worse .* ✗ failed qa\.correct\.diff_lower > 0/);
  assert.equal(await page.locator(".plot .row.bad").count(), 1);
  assert.equal(await page.locator(".plot .row.good").count(), 0);
  await assertCountsMatch(page, summary);
});

test("a void run shows what failed, and on which item, and no score", async (t) => {
  const project = await Project.start(t);
  const { judge } = project;
  project.judge = (prompt) => (itemIn(prompt) === 30 ? new Refusal(400, "The prompt is too long.") : judge(prompt));
  project.suite.score = { correct: { kind: "judge", canary: false } };
  await project.run(3);
  const page = await openReport(t, await project.report(3));

  assert.match((await banners(page))[0], /^VOID No result.*The prompt is too long\./);
  await filterBy(page, "void");
  assert.deepEqual(await listedIds(page), ["q30"]);
  assert.match(await page.locator("#card").innerText(), /The prompt is too long\./);
  await assertShowsNoScore(page);
});

test("an incomplete run says how to go on, and shows no score", async (t) => {
  const project = await Project.start(t);
  project.plan.budget = { calls: 40 };
  await project.run(4);
  const page = await openReport(t, await project.report(4));

  assert.match((await banners(page))[0], /^INCOMPLETE No result.*of 200 trials: 40 with a stored reply.*bench run T/);
  assert.deepEqual(Object.keys(await outcomeCounts(page)), ["all"]);
  await assertShowsNoScore(page);
});

test("a stale result names the file that changed, and no longer says SHIP", async (t) => {
  const project = await Project.start(t);
  project.write("app.py", "first");
  project.plan.fingerprint = ["app.py"];
  const summary = await project.run();
  project.write("app.py", "second");
  const page = await openReport(t, await project.report(4));

  const [stale, decision] = await banners(page);
  assert.match(stale, /^STALE .*app\.py/);
  assert.match(decision, /^WOULD SHIP /);
  await assertCountsMatch(page, summary);
});

test("a run that stopped early says so, and lists only the items that it asked", async (t) => {
  const project = await Project.start(t);
  project.sums(500, (i) => ({ stratum: i < 250 ? "low" : "high" }));
  project.plan.analysis = { looks: 5 };
  const summary = await project.run();
  const page = await openReport(t, await project.report());

  const { n } = summary.tracks.qa;
  const [banner] = await banners(page);
  assert.ok(n < 500);
  assert.match(banner, new RegExp(`^SHIP .* on ${n} items\\.`));
  assert.match(await page.locator("main").innerText(), new RegExp(`stopped at look ${summary.looks.taken} of 5`));
  assert.doesNotMatch(await page.locator("main").innerText(), /95% interval/);
  await page.getByRole("heading", { name: `qa: ${n} items of the 500 planned` }).waitFor();
  await assertCountsMatch(page, summary);
});

test("an audit shows no score until its labels are in, and then the judge's figure beside its own", async (t) => {
  const project = await Project.start(t);
  // The arms are equally good, but the judge passes every reply of `treat`, which is more polite.
  project.seat = ({ item, model }) => `The sum is ${item + 7 + (item % 2)}${model === "cand" ? " my friend" : ""}`;
  project.judge = (prompt) => `VERDICT: ${prompt.includes("friend") || itemIn(prompt) % 2 === 0 ? "" : "IN"}CORRECT`;
  project.suite.score = { correct: { kind: "judge", canary: false, audit: "100%" } };
  await project.run(4);
  const waiting = await openReport(t, await project.report(4));
  assert.match((await banners(waiting))[0], /^INCOMPLETE .*audit is waiting for 200 labels/);
  assert.doesNotMatch(await waiting.locator("#card").innerText(), /VERDICT|correct: /);

  await project.bench(["label", "T", "--out", "todo.csv"]);
  const rows = fs.readFileSync(project.path("todo.csv"), "utf8").trim().split(/\r?\n/).slice(1);
  const labels = rows.map((row) => `${row.split(",")[0]},${1 - (itemIn(row) % 2)}\n`);
  project.write("done.csv", `key,label\n${labels.join("")}`);
  await project.bench(["label", "T", "--import", "done.csv", "--by", "a rule"]);
  const page = await openReport(t, await project.report(), { hash: "#item=q1" });

  assert.match((await banners(page))[0], /^HOLD treat got 50\.0% right, against 50\.0% .*judge alone gave \+50\.0 pp/);
  assert.match(await page.locator(".plot .row", { hasText: "the judge alone" }).innerText(), /\+50\.0 pp/);
  assert.match(await page.locator(".side h4").last().innerText(), /^treat\s+correct: yes\s+audit label: no/);
  await assertCountsMatch(page, JSON.parse(await project.bench(["report", "T", "--json"])));
});

test("several rules get a banner each, and their plots share a scale", async (t) => {
  const project = await Project.start(t);
  const { seat } = project;
  project.seat = (call) => (call.model === "tiny" && call.item % 2 === 0 ? "No idea." : seat(call));
  project.plan.arms.small = { model: "tiny" };
  project.plan.ship.cheap = { arm: "small", against: "control", when: ["qa.correct.diff_lower > -5pp"] };
  const summary = await project.run();
  const page = await openReport(t, await project.report());

  const [first, second] = await banners(page);
  assert.match(first, /^SHIP treat .* \(97\.5% interval /);
  assert.match(second, /^HOLD small got 40\.0% right, against 50\.0% /);
  const axes = await page.locator(".plot .axis").evaluateAll((axes) => axes.map((axis) => axis.innerHTML));
  assert.equal(axes.length, 2);
  assert.equal(axes[0], axes[1]);
  await assertCountsMatch(page, summary);
});

for (const [id, finding, term] of [
  ["EXPOSURE", /^EXPOSURE Of the 12 entries .* clearly lowered the score/, "utility"],
  ["ATTRIBUTION", /^ATTRIBUTION Either user or invoice is enough .* only when both are removed\./, "necessity"],
  ["LINEAGE", /^DEPENDENT The sources are not independent/, "receipt"],
]) {
  test(`${id} states its finding in its banner, and defines its terms`, async (t) => {
    const project = await Project.start(t);
    fs.cpSync(`${REPOSITORY}/suites`, project.path("suites"), { recursive: true });
    fs.cpSync(`${REPOSITORY}/prereg/${id}.yaml`, project.path(`prereg/${id}.yaml`));
    await project.bench(["run", id]);
    const page = await open(t, await project.report(0, id));

    assert.match((await banners(page))[0], finding);
    assert.ok((await page.locator("dt").allTextContents()).includes(term));
    await page.locator("#card .side").first().waitFor();
  });
}
