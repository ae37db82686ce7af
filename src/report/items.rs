//! The items that the HTML report shows, read back from the journal one at a time.

use serde::Serialize;

use crate::analysis::{Measurements, Unit};
use crate::error::Result;
use crate::journal::{AnswerState, Run, ScoreState, Status, Trial};
use crate::prereg::Measure;
use crate::stats::ItemResult;
use crate::summary::Summary;
use crate::words::shorten;

const MOST_ITEMS: usize = 1000;
const MOST_TRIALS: usize = 8000;
const MOST_TRIALS_OF_AN_ITEM: usize = 64;

/// About how many characters of text a page may hold, and the least and most that one text gets of them.
const PAGE_TEXT: usize = 6_000_000;
const ONE_TEXT: (usize, usize) = (400, 20_000);

/// What makes an item worth a look, in the order that a large run shows them.
pub const TAGS: [&str; 5] = ["void", "loss", "win", "no answer", "tie"];

pub struct Selection {
    /// Each shown item's track, place and tags.
    pub shown: Vec<(usize, usize, [bool; TAGS.len()])>,
    /// How many items have been asked.
    pub all: usize,
    chars: usize,
    with_scores: bool,
}

#[derive(Serialize)]
pub struct Card {
    track: String,
    id: String,
    tags: Vec<&'static str>,
    question: String,
    /// Its other columns.
    columns: Vec<(String, String)>,
    replies: Vec<Side>,
    replies_left_out: usize,
}

#[derive(Serialize)]
struct Side {
    arm: String,
    text: String,
    scores: Vec<(String, String, Option<bool>)>,
    /// Tool calls, judges' reasoning and failures, each with its label.
    notes: Vec<(String, String)>,
}

impl Selection {
    pub fn of(run: &Run, summary: &Summary) -> Self {
        let with_scores = summary.status == Status::Complete;
        let mut shown = Vec::new();
        for (track, log) in run.state.tracks.iter().enumerate() {
            let results = if with_scores { results(run, track) } else { None };
            let asked = (0..log.items().len()).filter(|item| {
                log.trials_of(track, *item)
                    .any(|trial| log.slot(trial) != AnswerState::Unasked)
            });
            shown.extend(asked.map(|item| {
                (
                    track,
                    item,
                    tags(run, track, item, results.as_ref().map(|all| all[item].as_slice())),
                )
            }));
        }
        let widest = run
            .plan
            .tracks
            .iter()
            .map(|track| track.trials_per_item().min(MOST_TRIALS_OF_AN_ITEM))
            .max()
            .unwrap_or(1);
        let (all, most) = (shown.len(), MOST_ITEMS.min(MOST_TRIALS / widest));
        // Wins and losses rank alike, so that a cut list does not show only one side.
        shown.sort_by_key(|(.., [void, loss, win, no_answer, _])| (!void, !(*loss || *win), !no_answer));
        shown.truncate(most);
        let chars = (PAGE_TEXT / (shown.len() * (2 * widest + 1)).max(1)).clamp(ONE_TEXT.0, ONE_TEXT.1);
        Self {
            shown,
            all,
            chars,
            with_scores,
        }
    }

    pub fn cards<'a>(&'a self, run: &'a Run) -> impl Iterator<Item = Result<Card>> + 'a {
        self.shown.iter().map(move |(track, place, tags)| {
            let item = run
                .state
                .item(*track, *place)?
                .expect("an item is stored before it is asked");
            let show = |value: &serde_json::Value| {
                shorten(
                    &value.as_str().map_or_else(|| value.to_string(), str::to_owned),
                    self.chars / 2,
                )
            };
            let columns = item
                .columns
                .iter()
                .filter(|(name, _)| !matches!(name.as_str(), "id" | "question"))
                .take(12);
            let mut trials = run.state.tracks[*track].trials_of(*track, *place);
            Ok(Card {
                track: run.plan.tracks[*track].name.clone(),
                id: shorten(item.id(), 80),
                tags: TAGS
                    .into_iter()
                    .zip(tags)
                    .filter(|(_, applies)| **applies)
                    .map(|(tag, _)| tag)
                    .collect(),
                question: shorten(item.text("question").unwrap_or_default(), self.chars),
                columns: columns.map(|(name, value)| (name.clone(), show(value))).collect(),
                replies: trials
                    .by_ref()
                    .take(MOST_TRIALS_OF_AN_ITEM)
                    .map(|trial| self.side(run, trial))
                    .collect::<Result<_>>()?,
                replies_left_out: trials.count(),
            })
        })
    }

    fn side(&self, run: &Run, trial: Trial) -> Result<Side> {
        let (track, log) = (&run.plan.tracks[trial.track], &run.state.tracks[trial.track]);
        let mut side = Side {
            arm: track.arms[trial.arm].name.clone(),
            text: String::new(),
            scores: Vec::new(),
            notes: Vec::new(),
        };
        side.arm
            .extend((track.repeats > 1).then(|| format!(" #{}", trial.repeat + 1)));
        let mut note = |label: &str, text: &str| side.notes.push((label.to_owned(), shorten(text, self.chars)));
        match log.slot(trial) {
            AnswerState::Unasked => note("not asked", "The run stopped first."),
            AnswerState::Talking | AnswerState::Void(_) => {}
            AnswerState::Answered(answer) => {
                let answered = run.state.text(answer.at)?;
                let reply = answered.reply.unwrap_or_default();
                answer
                    .no_answer
                    .iter()
                    .for_each(|why| note("no answer", &why.to_string()));
                answered.note.iter().for_each(|seen| note("scorer", seen));
                let calls: Vec<String> = reply
                    .tool_calls()
                    .iter()
                    .map(|call| format!("{} {}", call.name, call.arguments))
                    .collect();
                let fields = serde_json::json!(reply.fields).to_string();
                let parts = [
                    ("tool calls", calls.join("\n")),
                    (
                        "other fields",
                        if reply.fields.is_empty() { String::new() } else { fields },
                    ),
                ];
                parts
                    .iter()
                    .filter(|(_, text)| !text.is_empty())
                    .for_each(|(label, text)| note(label, text));
                side.text = shorten(&reply.text, self.chars);
            }
        }
        for ((metric, scorer), mark) in track.metrics.iter().zip(log.marks(trial)).filter(|_| self.with_scores) {
            if let (ScoreState::Judged(_, at), Some(_)) = (mark, scorer.judge()) {
                note(&format!("judge of {metric}"), &run.state.reply(*at)?.text);
            }
            let passed = |score| {
                (Unit::of(metric, scorer.scale()) == Unit::Rate && !scorer.counts_faults()).then_some(score == 1.0)
            };
            side.scores.extend(
                mark.score()
                    .filter(|score| *score != 0.0 || !scorer.counts_faults())
                    .map(|score| (metric.clone(), Unit::Number.value(score), passed(score))),
            );
        }
        if let Some((endpoint, void)) = log.void(trial).map(|at| run.state.void(at)).transpose()? {
            note("void", &format!("{endpoint} {void}"));
        }
        Ok(side)
    }
}

/// The arm that wins and losses are counted against, and the score: a rule's if there is one, or else the first.
fn compared(run: &Run, index: usize) -> Option<(usize, Measure)> {
    let (plan, track) = (&run.plan, &run.plan.tracks[index]);
    let mut conditions = plan
        .rules
        .iter()
        .flat_map(|rule| rule.when.iter().map(move |condition| (rule, condition)));
    let ruled = conditions.find_map(|(rule, condition)| {
        let (metric, _, scorer) = track
            .metrics
            .get_full(&condition.metric)
            .filter(|_| condition.track == track.name)?;
        (!scorer.counts_faults()).then_some((track.arm(rule.against.as_ref()?)?, Measure::Score(metric)))
    });
    (plan.design.is_paired() && track.arms.len() > 1).then(|| ruled.unwrap_or((0, Measure::Score(0))))
}

/// For each item, how each other arm did against the one that wins and losses are counted against.
fn results(run: &Run, track: usize) -> Option<Vec<Vec<ItemResult>>> {
    let (against, measure) = compared(run, track)?;
    let sheet = run.sheet(track);
    let column = run.column(track, measure);
    let mut by_item = vec![Vec::new(); run.state.tracks[track].items().len()];
    for arm in (0..sheet.arms.len()).filter(|arm| *arm != against) {
        for (item, result) in column.item_results(sheet.whole(), arm, against) {
            by_item[item].push(result);
        }
    }
    Some(by_item)
}

fn tags(run: &Run, track: usize, item: usize, results: Option<&[ItemResult]>) -> [bool; TAGS.len()] {
    let log = &run.state.tracks[track];
    let void = log.trials_of(track, item).any(|trial| log.void(trial).is_some());
    let no_answer = log
        .trials_of(track, item)
        .any(|trial| log.value(trial, Measure::NoAnswer) == Some(1.0));
    let loss = results.is_some_and(|results| results.contains(&ItemResult::Loss));
    let win = results.is_some_and(|results| results.contains(&ItemResult::Win));
    [void, loss, win, no_answer, results.is_some() && !(void || loss || win)]
}
