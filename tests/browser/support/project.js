// A project in a scratch folder, with a loopback server as its seat and judge. `BENCH` names the binary to test.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import os from "node:os";
import path from "node:path";
import { json } from "node:stream/consumers";

export const REPOSITORY = path.resolve(import.meta.dirname, "../../..");
const BENCH = path.resolve(process.env.BENCH ?? path.join(REPOSITORY, "target/debug/bench"));

/** The number of the item that a text is about. */
export const itemIn = (text) => Number(/Q(\d+):/.exec(text)?.[1]);

/** An HTTP error, which `seat` or `judge` may return. */
export class Refusal {
  constructor(status, message) {
    this.status = status;
    this.body = { error: { message } };
  }
}

/**
 * The plan `T` asks "Q<i>: What is <i> + 7?" of the arms `control` and `treat`. Tests change `plan`, and replace:
 *
 * - `seat({item, model, request})`, which returns a text or a JSON reply. The arms' models are `base` and `cand`.
 * - `judge(prompt)`, which returns a text.
 */
export class Project {
  /** Of each ten items, both arms get 4 right, `treat` alone 4, `control` alone 1, and neither 1. */
  seat = ({ item, model }) => {
    const right = model === "base" ? [0, 1, 2, 3, 8] : [0, 1, 2, 3, 4, 5, 6, 7];
    return `The sum is ${item + (right.includes(item % 10) ? 7 : 8)}.`;
  };

  judge = (prompt) =>
    prompt.includes(`The sum is ${itemIn(prompt) + 7}.`)
      ? "The reply has the right sum.\nVERDICT: CORRECT"
      : "The reply is off by one.\nVERDICT: INCORRECT";

  /** A project of 100 items that is removed when the test `t` ends. */
  static async start(t) {
    const project = new Project();
    const server = http.createServer((request, response) => project.#answer(request, response));
    await once(server.listen(0, "127.0.0.1"), "listening");
    const url = `http://127.0.0.1:${server.address().port}`;
    project.root = fs.mkdtempSync(path.join(os.tmpdir(), "bench-browser-"));
    project.plan = {
      format: 1,
      id: "T",
      endpoints: {
        seat: { kind: "http", url: `${url}/seat`, concurrency: 4 },
        judge: { kind: "openai", base_url: `${url}/judge`, model: "referee", concurrency: 4 },
      },
      switches: { NEW: false },
      arms: { control: { model: "base" }, treat: { model: "cand", switches: { NEW: true } } },
      tracks: { qa: { suite: { kind: "questions", file: "suites/sums.jsonl", score: "number" } } },
      ship: { new: { arm: "treat", against: "control", when: ["qa.correct.diff_lower > 0"] } },
    };
    project.sums(100);
    t.after(() => {
      server.closeAllConnections();
      server.close();
      fs.rmSync(project.root, { recursive: true });
    });
    return project;
  }

  get suite() {
    return this.plan.tracks.qa.suite;
  }

  path(file) {
    return path.join(this.root, file);
  }

  write(file, content) {
    fs.mkdirSync(path.dirname(this.path(file)), { recursive: true });
    fs.writeFileSync(this.path(file), content);
  }

  /** Writes the question file. `columns(i)` gives an item further columns, or replaces some. */
  sums(count, columns = () => ({})) {
    const row = (i) => ({ id: `q${i}`, question: `Q${i}: What is ${i} + 7?`, answer: `${i + 7}`, ...columns(i) });
    this.write("suites/sums.jsonl", Array.from({ length: count }, (_, i) => `${JSON.stringify(row(i))}\n`).join(""));
  }

  /** Runs `bench` with these arguments, checks its exit code, and gives what it printed. */
  bench(args, exit = 0) {
    const options = { cwd: this.root, env: { PATH: process.env.PATH, HOME: this.root }, maxBuffer: Infinity };
    return new Promise((resolve) => {
      execFile(BENCH, args, options, (error, stdout, stderr) => resolve({ code: error?.code ?? 0, stdout, stderr }));
    }).then(({ code, stdout, stderr }) => {
      assert.equal(code, exit, `bench ${args.join(" ")}\n${stdout}\n${stderr}`);
      return stdout;
    });
  }

  /** Saves the plan, runs it, and gives the summary. */
  async run(exit = 0, ...args) {
    this.write("prereg/T.yaml", JSON.stringify(this.plan, null, 2));
    return JSON.parse(await this.bench(["run", "T", "--json", ...args], exit));
  }

  /** Writes the HTML report, and gives its path. */
  async report(exit = 0, id = "T") {
    await this.bench(["report", id, "--format", "html", "--out", "report.html"], exit);
    return this.path("report.html");
  }

  async #answer(request, response) {
    const asked = await json(request);
    const reply = request.url === "/seat" ? this.#asSeat(asked) : this.#asJudge(asked);
    const isRefused = reply instanceof Refusal;
    response.writeHead(isRefused ? reply.status : 200, { "content-type": "application/json" });
    response.end(JSON.stringify(isRefused ? reply.body : reply));
  }

  #asSeat(request) {
    const reply = this.seat({ item: itemIn(JSON.stringify(request.messages)), model: request.model, request });
    return typeof reply === "string" ? { text: reply } : reply;
  }

  #asJudge(request) {
    const { content } = request.messages.at(-1);
    const reply = this.judge(typeof content === "string" ? content : content.map((part) => part.text ?? "").join(""));
    if (reply instanceof Refusal) return reply;
    return { model: "referee", choices: [{ message: { role: "assistant", content: reply }, finish_reason: "stop" }] };
  }
}
