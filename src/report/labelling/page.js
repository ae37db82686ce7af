// The labelling page: shows one task at a time, keeps the labels in the browser, and saves them as CSV.
// All text from the data reaches the page through `textContent`, so a reply can never become markup.

/**
 * @typedef {{title: string, text: string}} Field
 * @typedef {{name: string, url: string, is_image: boolean}} Attachment
 * @typedef {{label: string, title: string, key: string}} Choice
 *
 * @typedef {object} Task
 * @property {string} key
 * @property {Field[]} item The question and what else is known about it.
 * @property {Attachment[]} attachments
 * @property {Field[][]} replies One reply to label, or two to compare.
 * @property {string} csv The task's row of the CSV file, up to its last cell, which takes the label.
 *
 * @typedef {object} Data
 * @property {string} audit Tells this audit's stored progress from that of any other.
 * @property {string} csv_header
 * @property {Choice[]} choices
 * @property {Task[]} tasks
 */

/** @type {Data} */
const data = JSON.parse(byId("data").textContent ?? "");
const storageKey = `labels-${data.audit}`;

/** The labels by their task's key, in the order in which they were given. */
let labels = loadLabels();

/** The task on show, or `undefined` once every task has a label. */
let current = nextUnlabelled(0);

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
function byId(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no element ${id}`);
  return found;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function create(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @returns {Map<string, string>} */
function loadLabels() {
  try {
    return new Map(JSON.parse(localStorage.getItem(storageKey) ?? "[]"));
  } catch {
    byId("no-storage").hidden = false;
    return new Map();
  }
}

/** @returns {void} */
function storeLabels() {
  try {
    localStorage.setItem(storageKey, JSON.stringify([...labels]));
  } catch {
    byId("no-storage").hidden = false;
  }
}

/**
 * The first task without a label, looking from `start` and then from the beginning.
 * @param {number} start
 * @returns {Task | undefined}
 */
function nextUnlabelled(start) {
  const inTurn = [...data.tasks.slice(start), ...data.tasks.slice(0, start)];
  return inTurn.find((task) => !labels.has(task.key));
}

/**
 * The task that was labelled last. The store may also have labels from an earlier page of the same audit.
 * @returns {Task | undefined}
 */
function lastLabelled() {
  const tasks = new Map(data.tasks.map((task) => [task.key, task]));
  return [...labels.keys()].map((key) => tasks.get(key)).findLast((task) => task !== undefined);
}

/**
 * @param {Choice} choice
 * @returns {void}
 */
function choose(choice) {
  if (!current) return;
  labels.set(current.key, choice.label);
  storeLabels();
  moveOn(`You chose “${choice.title}”.`);
}

/**
 * @param {string} status
 * @returns {void}
 */
function moveOn(status) {
  if (!current) return;
  current = nextUnlabelled(data.tasks.indexOf(current) + 1);
  show(status);
}

/** @returns {void} */
function skip() {
  moveOn("Skipped. It will come back at the end.");
}

/** @returns {void} */
function undo() {
  const task = lastLabelled();
  if (!task) return;
  labels.delete(task.key);
  storeLabels();
  current = task;
  show("Undone. Label this one again.");
}

/** @returns {void} */
function save() {
  const rows = data.tasks.map((task) => task.csv + (labels.get(task.key) ?? ""));
  const file = new Blob([[data.csv_header, ...rows, ""].join("\r\n")], { type: "text/csv" });
  const name = `${storageKey}.csv`;
  create("a", { href: URL.createObjectURL(file), download: name }).click();
  byId("last").textContent = `Saved as ${name}`;
}

/**
 * @param {Field} field
 * @returns {HTMLElement[]}
 */
function fieldElements(field) {
  return [
    create("h2", { textContent: field.title }),
    create("p", { textContent: field.text, className: "text", dir: "auto" }),
  ];
}

/**
 * @param {Attachment} attachment
 * @returns {HTMLElement}
 */
function attachmentElement({ name, url, is_image }) {
  const shown = is_image ? create("img", { src: url, alt: name }) : create("a", { href: url, download: name }, name);
  return create("p", {}, shown);
}

/**
 * Brings the whole page up to date.
 * @param {string} status What has just happened.
 * @returns {void}
 */
function show(status) {
  const labelled = data.tasks.filter((task) => labels.has(task.key)).length;
  byId("progress").setAttribute("max", String(data.tasks.length));
  byId("progress").setAttribute("value", String(labelled));
  byId("count").textContent = `${labelled} of ${data.tasks.length}`;
  byId("last").textContent = status;
  byId("undo").toggleAttribute("disabled", labelled === 0);
  byId("skip").toggleAttribute("disabled", data.tasks.length - labelled < 2);
  byId("done").hidden = current !== undefined;
  byId("task").hidden = current === undefined;
  byId("choices").hidden = current === undefined;
  if (!current) {
    byId("save-all").focus();
    return;
  }
  byId("item").replaceChildren(...current.item.flatMap(fieldElements), ...current.attachments.map(attachmentElement));
  byId("replies").replaceChildren(...current.replies.map((reply) => create("section", {}, ...reply.flatMap(fieldElements))));
  // With the focus on the task, the space bar scrolls it, and does not press the last button again.
  byId("task").focus({ preventScroll: true });
  if (labelled > 0 || status) byId("task").scrollIntoView();
}

/** @type {Map<string, () => void>} */
const shortcuts = new Map([
  ["U", undo],
  ["S", skip],
]);

for (const choice of data.choices) {
  const act = () => choose(choice);
  const key = create("kbd", { textContent: choice.key });
  byId("choices").append(create("button", { onclick: act, ariaKeyShortcuts: choice.key }, `${choice.title} `, key));
  shortcuts.set(choice.key, act);
}

byId("undo").addEventListener("click", undo);
byId("skip").addEventListener("click", skip);
byId("save").addEventListener("click", save);
byId("save-all").addEventListener("click", save);

document.addEventListener("keydown", (event) => {
  // A key that is held down would label tasks that nobody has read.
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  shortcuts.get(event.key.toUpperCase())?.();
});

// Another tab with this page would otherwise have its labels overwritten by this one's.
window.addEventListener("storage", (event) => {
  if (event.key !== storageKey) return;
  labels = loadLabels();
  current = nextUnlabelled(0);
  show("");
});

show("");
