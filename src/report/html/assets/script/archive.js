// Reads the compressed data in the page. A batch of items is unpacked only when it is shown or searched.

import { byId } from "./dom.js";

/** @import { Batch, Card, Index, Text, TextId, Track } from "./types" */

const MOST_UNPACKED_BATCHES = 256;

/** @type {Map<number, Promise<Batch>>} */
const unpackedBatches = new Map();

/**
 * @param {string} id of an element that holds JSON, as gzip in base64
 * @returns {Promise<any>}
 */
function unpack(id) {
  const binary = atob(byId(id, HTMLScriptElement).text);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) bytes[at] = binary.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

/** @returns {Promise<Index>} */
export function readIndex() {
  return unpack("index");
}

/**
 * @param {number} number
 * @returns {Promise<Batch>}
 */
function readBatch(number) {
  const batch = unpackedBatches.get(number) ?? unpack(`batch-${number}`);
  // A map keeps its keys in the order that they were added, so the first is the one that was used longest ago.
  unpackedBatches.delete(number);
  unpackedBatches.set(number, batch);
  if (unpackedBatches.size > MOST_UNPACKED_BATCHES) {
    const [oldest] = unpackedBatches.keys();
    unpackedBatches.delete(oldest);
  }
  return batch;
}

/**
 * @param {Track} track
 * @param {number} item
 * @returns {Promise<{card: Card, texts: Text[]}>}
 */
export async function readCard(track, item) {
  const { number, first_item } = track.batches.findLast((batch) => batch.first_item <= item) ?? track.batches[0];
  const { cards, texts } = await readBatch(number);
  return { card: cards[item - first_item], texts };
}

/**
 * @param {string} sha256
 * @returns {string | null} the image as a `data:` address, if the page had room for it
 */
export function readImage(sha256) {
  return document.getElementById(`image-${sha256}`)?.textContent ?? null;
}

/**
 * The items that have every word of the query, in any case. Words in double quotes must stand together.
 * @param {Track} track
 * @param {string} query
 * @param {AbortSignal} signal ends the search early, with what it has found
 * @returns {Promise<Set<number>>}
 */
export async function search(track, query, signal) {
  const terms = [...foldCase(query).matchAll(/"([^"]+)"|\S+/g)].map(([word, phrase]) => phrase ?? word);
  const found = new Set();
  for (const { number, first_item } of track.batches) {
    if (signal.aborted) break;
    const { cards, texts } = await readBatch(number);
    const folded = texts.map((text) => foldCase(text.raw));
    cards.forEach((card, place) => {
      const item = first_item + place;
      const own = [track.ids[item], ...toolNames(card), ...card.attachments.map(({ path }) => path)].map(foldCase);
      const searched = [...own, ...searchedTexts(card).map((id) => folded[id])];
      if (terms.every((term) => searched.some((text) => text.includes(term)))) found.add(item);
    });
  }
  return found;
}

/**
 * @param {string} text
 * @returns {string}
 */
function foldCase(text) {
  return text.toLowerCase().normalize();
}

/**
 * @param {Card} card
 * @returns {string[]}
 */
function toolNames(card) {
  return card.trials.flatMap((trial) => trial.turns.flatMap((turn) => turn.tool_calls.map((call) => call.name)));
}

/**
 * All but the requests: a word of the system prompt would match every item.
 * @param {Card} card
 * @returns {TextId[]}
 */
function searchedTexts(card) {
  const ids = [card.question, ...card.columns.map(([, value]) => value)];
  const messages = [...card.history];
  for (const trial of card.trials) {
    messages.push(...trial.turns);
    ids.push(...trial.scores.map((score) => score.reason));
    ids.push(...trial.alerts.map((alert) => alert.text));
    ids.push(...trial.extras.map(([, text]) => text));
  }
  for (const message of messages) ids.push(message.text, ...message.tool_calls.map((call) => call.arguments));
  return ids.filter((id) => id !== null);
}
