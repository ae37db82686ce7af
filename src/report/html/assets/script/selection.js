// Which items a view selects. Each item's outcome was computed with the tables, and is only counted here.

/** @import { Choice, Comparison, Index, Selection, Track, View } from "./types" */

/**
 * A name that this run does not have is replaced by the default.
 * @param {Index} index
 * @param {View} view
 * @returns {Selection}
 */
export function select(index, view) {
  const track = index.tracks.find(({ name }) => name === view.track) ?? index.tracks[0];
  const comparison = chooseComparison(track, view);
  const stratum = track.strata.find(({ name }) => name === view.stratum);
  const inStratum = stratum?.items ?? Array.from({ length: track.items }, (_, item) => item);

  /** @type {Selection["choices"]} */
  const choices = [{ key: "all", label: "all", tone: "plain", items: inStratum }];
  if (comparison) {
    for (const { key, letters, many, tone } of comparison.choices) {
      const items = inStratum.filter((item) => letters.includes(comparison.outcomes[item]));
      choices.push({ key, label: many, tone, items });
    }
  }
  if (track.with_voids.length > 0) {
    const withVoids = new Set(track.with_voids);
    const items = inStratum.filter((item) => withVoids.has(item));
    choices.push({ key: "void", label: "with a void", tone: "bad", items });
  }
  const chosen = choices.find(({ key }) => key === view.outcome) ?? choices[0];
  return { track, comparison, stratum: stratum?.name ?? "", outcome: chosen.key, choices, items: chosen.items };
}

/**
 * @param {Track} track
 * @param {View} view
 * @returns {Comparison | undefined}
 */
function chooseComparison(track, view) {
  const ofArms = track.comparisons.filter(
    ({ arm, against }) => ["", arm].includes(view.arm) && ["", against].includes(view.against),
  );
  return ofArms.find(({ metric }) => metric === view.metric) ?? ofArms.at(0) ?? track.comparisons.at(0);
}

/**
 * @param {Selection} selection
 * @param {number} item
 * @returns {Pick<Choice, "one" | "tone">[]} the narrowest outcome that the item has, and whether it has a void
 */
export function outcomesOf({ track, comparison }, item) {
  const outcome = comparison?.choices.findLast(({ letters }) => letters.includes(comparison.outcomes[item]));
  /** @type {Pick<Choice, "one" | "tone">[]} */
  const outcomes = outcome ? [outcome] : [];
  if (track.with_voids.includes(item)) outcomes.push({ one: "void", tone: "bad" });
  return outcomes;
}
