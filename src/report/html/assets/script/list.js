// The list of items. Only the rows that are in view exist; the others are empty space.

import { readCard } from "./archive.js";
import { byId, element, tag } from "./dom.js";
import { outcomesOf } from "./selection.js";

/** @import { Selection } from "./types" */

const ROW_HEIGHT = 56;
const SPARE_ROWS = 3;
const LONGEST_TITLE = 200;

export class ItemList {
  #box = byId("list", HTMLElement);
  #space = byId("rows", HTMLElement);
  /** @type {Map<number, HTMLElement>} by place in the list */
  #rows = new Map();
  /** @type {Selection | undefined} */
  #selection;
  /** @type {number[]} */
  #items = [];
  #chosenPlace = -1;
  #onChoose;

  /** @param {(id: string, how: "click" | "step") => void} onChoose */
  constructor(onChoose) {
    this.#onChoose = onChoose;
    this.#box.onscroll = () => this.#draw();
    this.#box.onkeydown = (event) => this.#onKey(event);
    new ResizeObserver(() => this.#draw()).observe(this.#box);
  }

  /**
   * @param {Selection} selection
   * @param {number[]} items
   * @param {number} chosen an item, which need not be among them
   */
  show(selection, items, chosen) {
    this.#selection = selection;
    this.#items = items;
    this.#chosenPlace = items.indexOf(chosen);
    this.#rows.clear();
    this.#space.replaceChildren();
    this.#space.style.height = `${items.length * ROW_HEIGHT}px`;
    if (this.#chosenPlace >= 0) {
      this.#box.setAttribute("aria-activedescendant", `row-${this.#chosenPlace}`);
    } else {
      this.#box.removeAttribute("aria-activedescendant");
    }
    this.#reveal(Math.max(this.#chosenPlace, 0));
    this.#draw();
  }

  /** @param {number} rows how far down the list to move, or up if it is negative */
  step(rows) {
    const place = Math.min(Math.max(this.#chosenPlace + rows, 0), this.#items.length - 1);
    if (!this.#selection || place < 0) return;
    // A key may repeat before the page is drawn again.
    this.#chosenPlace = place;
    this.#onChoose(this.#selection.track.ids[this.#items[place]], "step");
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const page = Math.floor(this.#box.clientHeight / ROW_HEIGHT);
    const all = this.#items.length;
    const rows = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: all, Home: -all }[event.key];
    if (rows === undefined) return;
    event.preventDefault();
    this.step(rows);
  }

  /** @param {number} place */
  #reveal(place) {
    const highest = place * ROW_HEIGHT;
    const lowest = highest + ROW_HEIGHT - this.#box.clientHeight;
    this.#box.scrollTop = Math.min(Math.max(this.#box.scrollTop, lowest), highest);
  }

  #draw() {
    if (!this.#selection) return;
    const { scrollTop, clientHeight } = this.#box;
    const first = Math.max(Math.floor(scrollTop / ROW_HEIGHT) - SPARE_ROWS, 0);
    const end = Math.min(Math.ceil((scrollTop + clientHeight) / ROW_HEIGHT) + SPARE_ROWS, this.#items.length);
    const inView = new Map();
    for (let place = first; place < end; place++) {
      inView.set(place, this.#rows.get(place) ?? this.#row(this.#selection, place));
    }
    this.#rows = inView;
    this.#space.replaceChildren(...inView.values());
  }

  /**
   * @param {Selection} selection
   * @param {number} place
   * @returns {HTMLElement}
   */
  #row(selection, place) {
    const item = this.#items[place];
    const id = selection.track.ids[item];
    const tags = outcomesOf(selection, item).map(({ one, tone }) => tag(one, tone));
    const title = element("div", { class: "title" });
    const attributes = {
      id: `row-${place}`,
      role: "option",
      "aria-selected": String(place === this.#chosenPlace),
      "aria-posinset": String(place + 1),
      "aria-setsize": String(this.#items.length),
      style: `top: ${place * ROW_HEIGHT}px; height: ${ROW_HEIGHT}px`,
    };
    const row = element("div", attributes, element("div", {}, ...tags, element("code", {}, id)), title);
    row.onclick = () => this.#onChoose(id, "click");
    readCard(selection.track, item).then(({ card, texts }) => {
      title.textContent = texts[card.title].raw.slice(0, LONGEST_TITLE);
    });
    return row;
  }
}
