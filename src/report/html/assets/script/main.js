// Draws the items from the page's address, and again whenever the address changes.

import { addressNamesItems, adjust, currentView, visit } from "./address.js";
import { readCard, readIndex, search } from "./archive.js";
import { CardView } from "./card.js";
import { byId, element, withCommas } from "./dom.js";
import { drawFilters, listenToFilters } from "./filters.js";
import { ItemList } from "./list.js";
import { select } from "./selection.js";

/** @import { Selection, Track, View } from "./types" */

const runIndex = await readIndex();
const itemsSection = byId("items", HTMLElement);
const statusLine = byId("status", HTMLOutputElement);
const cardPlace = byId("card", HTMLElement);
const detailPane = byId("detail", HTMLElement);

const itemList = new ItemList((item, how) => {
  if (how === "step") {
    adjust({ item });
  } else {
    visit({ item });
    // On a narrow screen the item is below the list.
    if (detailPane.getBoundingClientRect().top > innerHeight / 2) detailPane.scrollIntoView();
  }
});

/** Ends a drawing that a newer one has overtaken. */
let drawing = new AbortController();

/** @type {{track: Track, query: string, found: Set<number>} | undefined} */
let lastSearch;

async function drawItems() {
  drawing.abort();
  drawing = new AbortController();
  const { signal } = drawing;
  itemsSection.ariaBusy = "true";

  const view = currentView();
  const selection = select(runIndex, view);
  const { track } = selection;
  drawFilters(runIndex, view, selection);
  byId("limits", HTMLElement).textContent = describeLimits(track);

  const held = selection.items.filter((item) => item < track.ids.length);
  const listed = await matching(held, track, view.search.trim(), signal);
  if (signal.aborted) return;
  statusLine.value = describeList(selection, held, listed, view);

  const chosen = view.item === "" ? (listed.at(0) ?? -1) : track.ids.indexOf(view.item);
  itemList.show(selection, listed, chosen);
  const card = await drawChosen(selection, chosen, view);
  if (signal.aborted) return;
  cardPlace.replaceChildren(card);
  itemsSection.ariaBusy = "false";
}

/**
 * @param {number[]} items
 * @param {Track} track
 * @param {string} query
 * @param {AbortSignal} signal
 * @returns {Promise<number[]>}
 */
async function matching(items, track, query, signal) {
  if (query === "") return items;
  if (lastSearch?.track !== track || lastSearch.query !== query) {
    statusLine.value = "Searching…";
    const found = await search(track, query, signal);
    if (signal.aborted) return [];
    lastSearch = { track, query, found };
  }
  const { found } = lastSearch;
  return items.filter((item) => found.has(item));
}

/**
 * @param {Selection} selection
 * @param {number} item -1 if there is none
 * @param {View} view
 * @returns {Promise<HTMLElement>}
 */
async function drawChosen(selection, item, view) {
  if (item >= 0) return new CardView(await readCard(selection.track, item), selection, view).draw(item);
  const problem = view.item === "" ? "No item matches." : `This page has no item “${view.item}”.`;
  return element("p", { class: "muted" }, problem);
}

/**
 * @param {Selection} selection
 * @param {number[]} held those of its items that the page holds
 * @param {number[]} listed those that also match the search
 * @param {View} view
 * @returns {string}
 */
function describeList(selection, held, listed, view) {
  let text = `${withCommas(held.length)} ${held.length === 1 ? "item" : "items"}`;
  if (view.search.trim() !== "") text = `Found in ${withCommas(listed.length)} of ${text}`;
  const leftOut = selection.items.length - held.length;
  return leftOut > 0 ? `${text}, and ${withCommas(leftOut)} more that are not on this page` : text;
}

/**
 * @param {Track} track
 * @returns {string} what a search cannot find, if anything
 */
function describeLimits(track) {
  const limits = [];
  if (track.ids.length < track.items) {
    limits.push(
      `This page holds ${withCommas(track.ids.length)} of the ${withCommas(track.items)} items, with voids and ` +
        "disagreements first. The counts cover all items, but the list and the search do not.",
    );
  }
  if (runIndex.shortened_to !== null) {
    limits.push(
      `To keep this page small, some texts of over ${withCommas(runIndex.shortened_to)} characters have lost their ` +
        "middle, which the search cannot find.",
    );
  }
  if (limits.length > 0) limits.push("items.csv and the command “bench show” have everything.");
  return limits.join(" ");
}

listenToFilters();
byId("previous", HTMLButtonElement).onclick = () => itemList.step(-1);
byId("next", HTMLButtonElement).onclick = () => itemList.step(1);
for (const link of document.querySelectorAll("a.to-items")) {
  link.addEventListener("click", () => {
    // Wait until the browser has followed the link, so that Back returns to where the link is.
    setTimeout(() => {
      itemsSection.focus({ preventScroll: true });
      itemsSection.scrollIntoView();
    });
  });
}
addEventListener("hashchange", drawItems);

itemsSection.hidden = false;
await drawItems();
if (addressNamesItems()) itemsSection.scrollIntoView();
