// Builds elements. A string always becomes a text node, so nothing that a user or a model wrote is read as HTML.

/** @typedef {Node | string | null | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Name
 * @param {Name} name
 * @param {Record<string, string>} attributes
 * @param {Child[]} children Null and false are skipped.
 * @returns {HTMLElementTagNameMap[Name]}
 */
export function element(name, attributes, ...children) {
  const made = document.createElement(name);
  for (const [attribute, value] of Object.entries(attributes)) made.setAttribute(attribute, value);
  made.append(...children.filter((child) => child !== null && child !== false));
  return made;
}

/**
 * An element that the page's template has.
 * @template {HTMLElement} Kind
 * @param {string} id
 * @param {new () => Kind} kind
 * @returns {Kind}
 */
export function byId(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no #${id}`);
  return found;
}

/**
 * @param {string} label
 * @param {import("./types").Tone} tone
 * @returns {HTMLElement}
 */
export function tag(label, tone) {
  return element("span", { class: `tag ${tone}` }, label);
}

/**
 * @param {number} count
 * @returns {string} such as `1,319`
 */
export function withCommas(count) {
  return count.toLocaleString("en");
}
