// What the report shows of one item.

import assert from "node:assert/strict";
import { test } from "node:test";

import { itemIn, Project } from "./support/project.js";
import { listedIds, openReport, outcomeCounts, searchFor, tick } from "./support/report.js";

/** A PNG of one pixel. */
const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

async function openItem(t, project, id) {
  await project.run();
  return openReport(t, await project.report(), { hash: `#item=${id}` });
}

test("the arms of a repeat stand side by side, and identical repeats are shown once", async (t) => {
  const project = await Project.start(t);
  let asked = 0;
  project.sums(1);
  project.plan.tracks.qa.repeats = 3;
  project.plan.endpoints.seat.concurrency = 1;
  project.seat = ({ model }) => (model === "cand" && ++asked === 2 ? "It is 9." : "It is 7.");
  const page = await openItem(t, project, "q0");

  assert.deepEqual(await page.locator(".repeat > .caption").allTextContents(), [
    "Repeats 1 and 3 (identical)",
    "Repeat 2",
  ]);
  const [control, treat] = await page.locator(".repeat").last().locator(".side").all();
  assert.match(await control.innerText(), /^control\s+correct: yes\s+It is 7\./);
  assert.match(await treat.innerText(), /^treat\s+correct: no\s+It is 9\./);
  assert.equal((await control.boundingBox()).y, (await treat.boundingBox()).y);
});

test("the judge's reason stands with its verdict, and can be searched", async (t) => {
  const project = await Project.start(t);
  project.sums(5);
  project.suite.score = { correct: { kind: "judge", canary: false } };
  const page = await openItem(t, project, "q4");

  const [control, treat] = await page.locator(".reason").allInnerTexts();
  assert.match(control, /^correct: no\s+The reply is off by one\./);
  assert.match(treat, /^correct: yes\s+The reply has the right sum\./);
  await searchFor(page, '"off by one"');
  assert.deepEqual(await listedIds(page), ["q4"]);
});

test("Markdown is rendered without loading or running anything, and has a raw view", async (t) => {
  const project = await Project.start(t);
  const markup = '</script><script>alert(1)</script><img src="missing.png" onerror="alert(2)">';
  const reply = `# Sum\n\n**7** = 1*7*1\n\n- [a link](javascript:alert(3))\n- ![a cat](cat.png)\n\n${markup}\n\n|a|b|\n|-|-|\n|1|2|`;
  project.sums(1, () => ({ id: markup, stratum: markup, question: markup, [markup]: markup }));
  project.seat = () => ({ text: reply, tool_calls: [{ name: markup, arguments: { markup } }], markup });
  const page = await openItem(t, project, encodeURIComponent(markup));

  const shown = page.locator(".turn").first();
  assert.equal(await shown.locator("strong").textContent(), "7");
  assert.deepEqual(await shown.locator("li").allTextContents(), [
    "a link (javascript:alert(3))",
    "[image: a cat] (cat.png)",
  ]);
  assert.deepEqual(await shown.locator("td").allTextContents(), ["1", "2"]);
  assert.ok((await shown.innerText()).includes(markup));
  assert.ok((await shown.innerText()).includes("1*7*1"));
  assert.equal(await page.locator("main :is(img, script), .side a").count(), 0);

  await tick(page, "Raw text");
  assert.equal(await shown.locator("pre").first().textContent(), reply);
});

test("the request that was sent is shown, and so is how the arms' prompts differ", async (t) => {
  const project = await Project.start(t);
  project.sums(1);
  project.plan.arms.control.system = "You add numbers.\nBe brief.";
  project.plan.arms.treat.system = "You add numbers.\nBe careful.";
  const page = await openItem(t, project, "q0");

  assert.deepEqual(await page.locator(".diff mark").allTextContents(), ["brief.", "careful."]);
  await tick(page, "Requests");
  const request = page.locator(".request").last();
  assert.match(await request.innerText(), /system\s+You add numbers\.\nBe careful\.\s+user\s+Q0: What is 0 \+ 7\?/);
  const [seat, ...otherDifferences] = await request.locator("mark").allTextContents();
  assert.match(seat, /asked for `cand`/);
  assert.deepEqual(otherDifferences, ["NEW=on", "Be careful."]);
});

test("an attached image is in the page, and a PDF is named", async (t) => {
  const project = await Project.start(t);
  project.write("suites/pixel.png", Buffer.from(PIXEL, "base64"));
  project.write("suites/bill.pdf", "%PDF-1.4\n");
  project.sums(1, () => ({ files: ["pixel.png", "bill.pdf"] }));
  project.suite.attach = "files";
  const page = await openItem(t, project, "q0");

  const width = await page.locator("#card img").evaluate((image) => image.decode().then(() => image.naturalWidth));
  assert.equal(width, 1);
  assert.match(await page.locator("#card").innerText(), /Attached: suites\/bill\.pdf \(application\/pdf/);
});

test("a conversation shows every turn, with its tool calls and a reply that was cut off", async (t) => {
  const project = await Project.start(t);
  project.sums(1, () => ({ question: undefined, turns: ["Q0: Hello.", "What is 0 + 7?"] }));
  project.suite.turns = "turns";
  project.seat = ({ request }) =>
    request.messages.length === 1
      ? "How can I help?"
      : { text: "It is 7", tool_calls: [{ name: "add", arguments: { a: 0, b: 7 } }], cut_off: true };
  const page = await openItem(t, project, "q0");

  const side = page.locator(".side").first();
  const turns = (await side.locator(".turn").allInnerTexts()).map((turn) => turn.replace(/\s+/g, " "));
  assert.deepEqual(turns, [
    "user Q0: Hello.",
    "assistant How can I help?",
    "user What is 0 + 7?",
    'assistant It is 7 add({"a":0,"b":7})',
  ]);
  assert.match(await side.locator("h4").innerText(), /cut off/);
});

test("a judge that compares two replies has its verdict and reason in each order", async (t) => {
  const project = await Project.start(t);
  project.sums(10);
  project.suite.score = { correct: { kind: "pairwise", canary: false } };
  project.judge = (prompt) => {
    const winner = /<a>([^<]*)<\/a>/.exec(prompt)[1].includes(`is ${itemIn(prompt) + 7}.`) ? "A" : "B";
    return `Reply ${winner} has the right sum.\nWINNER: ${winner}`;
  };
  const page = await openItem(t, project, "q8");

  assert.deepEqual(await outcomeCounts(page), { all: 10, win: 4, loss: 1, tie: 5 });
  const [control, treat] = await page.locator(".reason").allInnerTexts();
  assert.match(control, /^correct, as A against treat: better\s+Reply A has the right sum\./);
  assert.match(treat, /^correct, as A against control: worse\s+Reply B has the right sum\./);
});
