// The view lives in the fragment of the page's address, so that links, reload and Back all work.

/** @import { View } from "./types" */

/** @returns {View} */
export function currentView() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const field = (/** @type {keyof View} */ name) => fields.get(name) ?? "";
  return {
    track: field("track"),
    arm: field("arm"),
    against: field("against"),
    metric: field("metric"),
    stratum: field("stratum"),
    outcome: field("outcome"),
    search: field("search"),
    item: field("item"),
    raw: field("raw"),
    requests: field("requests"),
    all_arms: field("all_arms"),
  };
}

/** @returns {boolean} whether the address asks for anything among the items */
export function addressNamesItems() {
  return Object.values(currentView()).some((value) => value !== "");
}

/**
 * @param {Partial<View>} changes
 * @returns {string} a link to the current view with these changes
 */
export function linkTo(changes) {
  const fields = Object.entries({ ...currentView(), ...changes }).filter(([, value]) => value !== "");
  // An empty fragment would make the browser jump to the top of the page.
  return `#${fields.length > 0 ? new URLSearchParams(fields) : "outcome=all"}`;
}

/**
 * Changes the view, as a step that Back undoes.
 * @param {Partial<View>} changes
 */
export function visit(changes) {
  location.assign(linkTo(changes));
}

/**
 * Changes the view without adding to the history, as for each letter of a search.
 * @param {Partial<View>} changes
 */
export function adjust(changes) {
  location.replace(linkTo(changes));
}
