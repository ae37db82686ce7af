// The controls above the items. They only change the address; the page is then drawn from it.

import { adjust, currentView, visit } from "./address.js";
import { byId, element, withCommas } from "./dom.js";

/** @import { Comparison, Index, Selection, View } from "./types" */

const TYPING_PAUSE_MS = 200;
const CHECKBOXES = /** @type {const} */ (["raw", "requests", "all_arms"]);

const trackMenu = byId("track", HTMLSelectElement);
const armsMenu = byId("arms", HTMLSelectElement);
const metricMenu = byId("metric", HTMLSelectElement);
const stratumMenu = byId("stratum", HTMLSelectElement);
const outcomeButtons = byId("outcomes", HTMLElement);
const searchBox = byId("search", HTMLInputElement);

/** @type {number | undefined} The timer of a search that has been typed and is not yet in the address. */
let pendingSearch;

export function listenToFilters() {
  trackMenu.onchange = () => {
    visit({ track: trackMenu.value, arm: "", against: "", metric: "", stratum: "", outcome: "", item: "" });
  };
  armsMenu.onchange = () => visit({ ...JSON.parse(armsMenu.value), item: "" });
  metricMenu.onchange = () => visit({ metric: metricMenu.value, item: "" });
  stratumMenu.onchange = () => visit({ stratum: stratumMenu.value, item: "" });
  searchBox.oninput = () => {
    clearTimeout(pendingSearch);
    pendingSearch = setTimeout(startSearch, TYPING_PAUSE_MS);
  };
  for (const name of CHECKBOXES) {
    const checkbox = byId(name, HTMLInputElement);
    checkbox.onchange = () => adjust({ [name]: checkbox.checked ? "1" : "" });
  }
}

function startSearch() {
  pendingSearch = undefined;
  const isNewSearch = currentView().search === "";
  const change = isNewSearch ? visit : adjust;
  change({ search: searchBox.value, item: "" });
}

/**
 * @param {Index} index
 * @param {View} view
 * @param {Selection} selection
 */
export function drawFilters(index, view, selection) {
  const { track, comparison } = selection;
  fillMenu(trackMenu, new Map(index.tracks.map(({ name }) => [name, name])), track.name);

  const chosenArms = comparison ? armsValue(comparison) : "";
  fillMenu(armsMenu, new Map(track.comparisons.map((each) => [armsValue(each), armsLabel(each)])), chosenArms);

  const metrics = track.comparisons.filter((each) => armsValue(each) === chosenArms).map(({ metric }) => metric);
  fillMenu(metricMenu, new Map(metrics.map((metric) => [metric, metric])), comparison?.metric ?? "");

  const strata = new Map(track.strata.map(({ name, items }) => [name, `${name} (${withCommas(items.length)})`]));
  fillMenu(stratumMenu, new Map([["", "all"], ...strata]), selection.stratum);

  // A menu of one pair of arms, or of one metric, still says what a win means. These two would say nothing.
  showControl(trackMenu, index.tracks.length > 1);
  showControl(stratumMenu, strata.size > 0);
  showControl(armsMenu, Boolean(comparison?.against));
  showControl(metricMenu, Boolean(comparison));
  showControl(byId("all_arms", HTMLInputElement), Boolean(comparison) && track.arms.length > 2);

  drawOutcomes(selection);
  if (pendingSearch === undefined) searchBox.value = view.search;
  for (const name of CHECKBOXES) byId(name, HTMLInputElement).checked = view[name] !== "";
}

/**
 * @param {Comparison} comparison
 * @returns {string}
 */
function armsValue({ arm, against }) {
  return JSON.stringify({ arm, against: against ?? "" });
}

/**
 * @param {Comparison} comparison
 * @returns {string}
 */
function armsLabel({ arm, against }) {
  return against === null ? arm : `${arm} against ${against}`;
}

/**
 * @param {HTMLSelectElement} menu
 * @param {Map<string, string>} labels by value
 * @param {string} chosen
 */
function fillMenu(menu, labels, chosen) {
  menu.replaceChildren();
  for (const [value, label] of labels) menu.append(new Option(label, value));
  menu.value = chosen;
}

/**
 * @param {HTMLSelectElement | HTMLInputElement} control
 * @param {boolean} isShown
 */
function showControl(control, isShown) {
  for (const label of control.labels ?? []) label.hidden = !isShown;
}

/** @param {Selection} selection */
function drawOutcomes(selection) {
  const hadFocus = outcomeButtons.contains(document.activeElement);
  outcomeButtons.replaceChildren();
  for (const { key, label, tone, items } of selection.choices) {
    const button = element("input", { type: "radio", name: "outcome", value: key });
    button.checked = key === selection.outcome;
    button.onchange = () => visit({ outcome: key, item: "" });
    const count = element("b", {}, withCommas(items.length));
    if (key === "both_right") outcomeButtons.append(element("span", { class: "muted" }, "of which"));
    outcomeButtons.append(element("label", { class: tone }, button, ` ${label} `, count));
    if (hadFocus && button.checked) button.focus();
  }
}
