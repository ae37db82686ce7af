// One item: what was asked, and then the arms side by side, once for each repeat that differs from the others.

import { linkTo } from "./address.js";
import { readImage } from "./archive.js";
import { element, tag, withCommas } from "./dom.js";
import { outcomesOf } from "./selection.js";

/** @import { Attachment, Card, Message, Selection, Text, TextId, Trial, View } from "./types" */

export class CardView {
  #card;
  #texts;
  #selection;
  #view;

  /**
   * @param {{card: Card, texts: Text[]}} stored
   * @param {Selection} selection
   * @param {View} view
   */
  constructor({ card, texts }, selection, view) {
    this.#card = card;
    this.#texts = texts;
    this.#selection = selection;
    this.#view = view;
  }

  /**
   * @param {number} item
   * @returns {HTMLElement}
   */
  draw(item) {
    const { history, question, attachments, trials_left_out } = this.#card;
    return element(
      "article",
      {},
      this.#heading(item),
      history.length > 0 && element("div", { class: "history" }, ...history.map((turn) => this.#turn(turn, true))),
      question !== null && element("div", { class: "question" }, this.#plain(question)),
      ...attachments.map(drawAttachment),
      this.#columns(),
      ...this.#foldedRepeats().map((trials) => this.#sideBySide(trials)),
      trials_left_out > 0 &&
        element("p", { class: "muted" }, `items.csv has ${withCommas(trials_left_out)} more trials.`),
    );
  }

  /**
   * @param {number} item
   * @returns {HTMLElement}
   */
  #heading(item) {
    const { track } = this.#selection;
    const id = track.ids[item];
    const link = element("a", { href: linkTo({ track: track.name, item: id }), title: "A link to this item" }, id);
    const tags = outcomesOf(this.#selection, item).map(({ one, tone }) => tag(one, tone));
    return element("h3", {}, "Item ", link, ...tags);
  }

  /** @returns {HTMLElement} */
  #columns() {
    const list = element("dl", {});
    for (const [name, value] of this.#card.columns) {
      list.append(element("dt", {}, name), element("dd", {}, this.#plain(value)));
    }
    return list;
  }

  /** @returns {number[]} the arms to show, with the one that is compared against first */
  #shownArms() {
    const { track, comparison } = this.#selection;
    const names = comparison?.against ? [comparison.against, comparison.arm] : [];
    if (names.length === 0 || this.#view.all_arms) names.push(...track.arms);
    return [...new Set(names)].map((name) => track.arms.indexOf(name));
  }

  /** @returns {{repeats: number[], trials: Trial[]}[]} the repeats, with those that are the same in every arm as one */
  #foldedRepeats() {
    const arms = this.#shownArms();
    const shown = this.#card.trials.filter((trial) => arms.includes(trial.arm));
    shown.sort((one, other) => one.repeat - other.repeat || arms.indexOf(one.arm) - arms.indexOf(other.arm));
    const byContent = new Map();
    for (const repeat of new Set(shown.map((trial) => trial.repeat))) {
      const trials = shown.filter((trial) => trial.repeat === repeat);
      // Equal texts have equal ids.
      const content = JSON.stringify(trials.map((trial) => ({ ...trial, repeat: null })));
      if (!byContent.has(content)) byContent.set(content, { repeats: [], trials });
      byContent.get(content).repeats.push(repeat + 1);
    }
    return [...byContent.values()];
  }

  /**
   * @param {{repeats: number[], trials: Trial[]}} group
   * @returns {HTMLElement}
   */
  #sideBySide({ repeats, trials }) {
    const numbers = new Intl.ListFormat("en-GB").format(repeats.map(String));
    const heading = repeats.length > 1 ? `Repeats ${numbers} (identical)` : `Repeat ${numbers}`;
    const sides = trials.map((trial, place) => this.#side(trial, trials[place === 0 ? 1 : 0]));
    return element(
      "section",
      { class: "repeat" },
      this.#selection.track.repeats > 1 && element("p", { class: "caption" }, heading),
      element("div", { class: "sides" }, ...sides),
    );
  }

  /**
   * @param {Trial} trial
   * @param {Trial | undefined} other the trial whose request this one's is compared with
   * @returns {HTMLElement}
   */
  #side(trial, other) {
    const { alerts, scores, turns, extras } = trial;
    const name = element("code", {}, this.#selection.track.arms[trial.arm]);
    const summaries = scores.filter((score) => score.is_summary);
    const tags = [...summaries, ...alerts].map(({ label, tone }) => tag(label, tone));
    const reply = element("div", { class: "reply" }, ...turns.map((turn) => this.#turn(turn, turns.length > 1)));
    for (const [label, text] of extras) {
      reply.append(element("details", {}, element("summary", {}, label), this.#plain(text)));
    }
    const reasons = element("div", {});
    for (const { label, tone, text } of alerts) {
      if (text !== null) reasons.append(element("div", { class: "reason" }, tag(label, tone), this.#plain(text)));
    }
    for (const { label, tone, reason } of scores) {
      if (reason !== null) reasons.append(element("div", { class: "reason" }, tag(label, tone), this.#prose(reason)));
    }
    const request = element("div", {}, this.#view.requests !== "" && this.#request(trial, other));
    return element("div", { class: "side" }, element("h4", {}, name, ...tags), request, reply, reasons);
  }

  /**
   * @param {Message} message
   * @param {boolean} withRole
   * @returns {HTMLElement}
   */
  #turn({ role, text, tool_calls }, withRole) {
    const isEmpty = text === null && tool_calls.length === 0;
    return element(
      "div",
      { class: "turn", "data-role": role },
      withRole && element("p", { class: "caption" }, role),
      text !== null && (role === "assistant" ? this.#prose(text) : this.#plain(text)),
      ...this.#toolCalls(tool_calls),
      isEmpty && element("p", { class: "muted" }, "(empty)"),
    );
  }

  /**
   * @param {Message["tool_calls"]} calls
   * @returns {HTMLElement[]}
   */
  #toolCalls(calls) {
    return calls.map((call) =>
      element("pre", { class: "call" }, element("b", {}, call.name), `(${this.#texts[call.arguments].raw})`),
    );
  }

  /**
   * The request as it was sent, with the lines marked that the other arm's request does not have.
   * @param {Trial} trial
   * @param {Trial | undefined} other
   * @returns {HTMLElement}
   */
  #request(trial, other) {
    const linesOf = (/** @type {Message} */ { text }) => (text === null ? [] : this.#texts[text].raw.split("\n"));
    const sharedLines = new Set((other ?? trial).request.flatMap(linesOf));
    const request = element("div", { class: "request" });
    for (const message of trial.request) {
      const text = element("pre", {});
      for (const line of linesOf(message)) text.append(sharedLines.has(line) ? line : element("mark", {}, line), "\n");
      request.append(element("p", { class: "caption" }, message.role), text, ...this.#toolCalls(message.tool_calls));
    }
    return request;
  }

  /**
   * @param {TextId} id
   * @returns {HTMLElement}
   */
  #plain(id) {
    return element("pre", {}, this.#texts[id].raw);
  }

  /**
   * @param {TextId} id
   * @returns {HTMLElement}
   */
  #prose(id) {
    const { html } = this.#texts[id];
    if (html === undefined || this.#view.raw) return this.#plain(id);
    const rendered = element("div", { class: "markdown" });
    // bench wrote these tags, and escaped all text between them. See `html/prose.rs`.
    rendered.innerHTML = html;
    return rendered;
  }
}

/**
 * @param {Attachment} attachment
 * @returns {HTMLElement}
 */
function drawAttachment({ path, type, sha256 }) {
  const image = readImage(sha256);
  const caption = image === null ? `Attached: ${path} (${type}, not copied into this page)` : path;
  return element(
    "figure",
    { class: "attachment" },
    image !== null && element("img", { src: image, alt: `The attachment ${path}` }),
    element("figcaption", {}, caption),
  );
}
