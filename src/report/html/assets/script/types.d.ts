// The data that `src/report/html/` writes into the page.

/** What the filters need to know of every item. */
export interface Index {
  tracks: Track[];
  /** The fewest characters that some text was shortened to, or null if all are whole. */
  shortened_to: number | null;
}

/** Its items are numbered in the order that they are listed in. Only the first `ids.length` have their text here. */
export interface Track {
  name: string;
  arms: string[];
  repeats: number;
  items: number;
  ids: string[];
  strata: { name: string; items: number[] }[];
  with_voids: number[];
  comparisons: Comparison[];
  batches: { number: number; first_item: number }[];
}

/** Two arms on one metric, or one arm alone. */
export interface Comparison {
  metric: string;
  arm: string;
  against: string | null;
  /** A letter for each item. */
  outcomes: string;
  /** From the widest to the narrowest. */
  choices: Choice[];
}

/** A choice of the outcome filter. */
export interface Choice {
  key: string;
  /** The outcomes that it covers. */
  letters: string;
  one: string;
  many: string;
  tone: Tone;
}

export type Tone = "good" | "wary" | "bad" | "plain";

/** Some neighbouring items. They refer to their texts by place in `texts`, which holds each text once. */
export interface Batch {
  cards: Card[];
  texts: Text[];
}

export interface Text {
  raw: string;
  /** Its Markdown, rendered without links, images or HTML of its own. Absent if it has no formatting. */
  html?: string;
}

export type TextId = number;

export interface Card {
  /** The question, or else the last thing that the user says. */
  title: TextId;
  question: TextId | null;
  history: Message[];
  columns: [name: string, value: TextId][];
  attachments: Attachment[];
  trials: Trial[];
  trials_left_out: number;
}

export interface Attachment {
  path: string;
  type: string;
  sha256: string;
}

export interface Message {
  role: string;
  text: TextId | null;
  tool_calls: ToolCall[];
}

export interface ToolCall {
  name: string;
  arguments: TextId;
}

export interface Trial {
  arm: number;
  repeat: number;
  /** The seat's replies, with the user's turns between them if it is a conversation. */
  turns: Message[];
  /** A void, a cut-off reply and the like. */
  alerts: { label: string; tone: Tone; text: TextId | null }[];
  /** Reasoning and the other fields of a JSON reply. */
  extras: [label: string, text: TextId][];
  scores: Score[];
  request: Message[];
}

export interface Score {
  label: string;
  tone: Tone;
  reason: TextId | null;
  /** Whether it is also shown next to the arm's name. */
  is_summary: boolean;
}

/** What the page's address says is shown. An empty text means the default. */
export interface View {
  track: string;
  arm: string;
  against: string;
  metric: string;
  stratum: string;
  outcome: string;
  search: string;
  item: string;
  raw: string;
  requests: string;
  all_arms: string;
}

/** A view, matched to the run. */
export interface Selection {
  track: Track;
  comparison: Comparison | undefined;
  stratum: string;
  outcome: string;
  /** Each choice of the outcome filter, with its items in this stratum. */
  choices: { key: string; label: string; tone: Tone; items: number[] }[];
  /** The items of the chosen outcome. */
  items: number[];
}
