//! `bench show` at a terminal: what all arms were asked, and then each arm's reply with its scores and reasons.

use std::cmp::Ordering;
use std::collections::HashSet;

use anstyle::Style;
use itertools::Itertools;
use textwrap::core::display_width;

use super::text::{BOLD, WIDTH, colour, one_line, painted, printable, wrap};
use super::tone::Tone;
use super::transcript::{Row, column_rows, message_rows, outcome_rows, setup_rows};
use crate::analysis::Unit;
use crate::daily::{Exchange, Filter, Mark, Only, Selection, ShownItem};
use crate::error::Result;
use crate::journal::Run;
use crate::words::{count, shorten};

const DIM: Style = Style::new().dimmed();
const LABEL_WIDTH: usize = 10;

/// In a list of items, a longer text keeps so many lines of its start and of its end, where an answer usually is.
const FIRST_LINES: usize = 5;
const LAST_LINES: usize = 4;

/// Renders a selection one item at a time.
pub struct Show<'a> {
    selection: &'a Selection<'a>,
    /// One item is shown whole. A list leaves out whatever would bury the replies.
    is_whole: bool,
    system_prompts_shown: HashSet<String>,
}

impl<'a> Show<'a> {
    pub fn new(selection: &'a Selection<'a>) -> Self {
        Self {
            selection,
            is_whole: selection.filter.item.is_some(),
            system_prompts_shown: HashSet::new(),
        }
    }

    pub fn opening(&self) -> String {
        let Selection { run, filter, .. } = self.selection;
        let chosen = format!(
            "{} of {}",
            count(self.selection.size(), ""),
            count(self.selection.asked(), "item|s")
        );
        let arm = filter.arm.as_ref().map(|arm| format!("`{arm}`"));
        let on_metric = filter
            .metric
            .as_ref()
            .map(|metric| format!(" on `{metric}`"))
            .unwrap_or_default();
        let did = |what: &str| {
            format!(
                ", where {} {what}{on_metric}",
                arm.as_deref().unwrap_or("an arm under test")
            )
        };
        let which = match filter.only {
            _ if self.selection.hides_results => ". It has no result yet, so only its voids are shown".to_owned(),
            None => String::new(),
            Some(Only::Win) => did("did better than the control"),
            Some(Only::Loss) => did("did worse than the control"),
            Some(Only::Failed) => did("failed"),
            Some(Only::Void) => ", where a call failed".to_owned(),
        };
        wrap(
            "",
            &format!(
                "{}: run {}, {}: {chosen}{which}.",
                run.plan.id,
                run.name(),
                run.stored.kind
            ),
        )
    }

    pub fn item(&mut self, item: &ShownItem) -> String {
        let exchanges = item.arms.values().flatten().collect_vec();
        let setups = exchanges
            .iter()
            .map(|exchange| setup_rows(exchange, self.is_whole))
            .collect_vec();
        let chats = exchanges.iter().map(|exchange| message_rows(exchange)).collect_vec();
        let is_common = |row: &&Row| setups.iter().all(|setup| setup.contains(row));
        let common_turns = common_start(&chats);

        let mut out = format!("\n{}\n", heading(item));
        let common_setup = setups.iter().take(1).flatten().filter(is_common);
        let asked = common_setup.chain(common_turns);
        let columns = column_rows(item, &chats.concat(), self.is_whole);
        // The columns follow the question, unless they would then cut a conversation in two.
        out += &if chats.iter().all(|chat| chat.len() == common_turns.len()) {
            self.rows(asked.chain(&columns))
        } else {
            self.rows(columns.iter().chain(asked))
        };
        for (place, (name, exchange)) in named_exchanges(item).enumerate() {
            out += "\n";
            out += &title(&name, exchange);
            out += &self.rows(setups[place].iter().filter(|row| !is_common(row)));
            out += &self.rows(&chats[place][common_turns.len()..]);
            out += &self.rows(&outcome_rows(exchange, self.is_whole));
        }
        out
    }

    pub fn closing(&self) -> String {
        if self.is_whole || self.selection.size() == 0 {
            return String::new();
        }
        let run = self.selection.run;
        let command = format!("bench show {} --run {} --item ID", run.plan.id, run.name());
        format!("\n{}", wrap("", &format!("`{command}` shows all of an item's text.")))
    }

    fn rows<'r>(&mut self, rows: impl IntoIterator<Item = &'r Row>) -> String {
        rows.into_iter().map(|row| self.row(row)).collect()
    }

    /// Every line of the text stands behind a bar, so that no reply can pose as a line of the report.
    fn row(&mut self, row: &Row) -> String {
        let is_repeated = row.is_system_prompt() && !self.system_prompts_shown.insert(row.text.clone());
        let mut lines = wrapped(&row.text);
        if is_repeated && !self.is_whole && lines.len() > 1 {
            lines = vec![painted(DIM, "(as above)")];
        }
        if !self.is_whole && lines.len() > FIRST_LINES + LAST_LINES + 1 {
            let left_out = FIRST_LINES..lines.len() - LAST_LINES;
            let gap = painted(DIM, &format!("({} left out)", count(left_out.len(), "line|s")));
            lines.splice(left_out, [gap]);
        }
        let mut out = String::new();
        let mut label = one_line(&row.label);
        if display_width(&label) > LABEL_WIDTH {
            out += &wrap("  ", &shorten(&label, 200));
            label.clear();
        }
        for line in lines {
            let padding = " ".repeat(LABEL_WIDTH - display_width(&label));
            let margin = painted(DIM, &format!("{label}{padding} │"));
            out += format!("  {margin} {line}").trim_end();
            out += "\n";
            label.clear();
        }
        out
    }
}

/// What follows a dev run: the commands that show its failures and its voids, if it has any.
pub fn where_to_look(run: &Run) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    for (only, flag, outcome) in [(Only::Failed, "failed", "failed"), (Only::Void, "void", "had a void")] {
        let filter = Filter {
            only: Some(only),
            ..Filter::default()
        };
        let items = Selection::new(run, None, &filter)?.size();
        if items > 0 {
            let command = format!("bench show {} --run {} --only {flag}", run.plan.id, run.name());
            lines.push(format!("{} {outcome}: {command}", count(items, "item|s")));
        }
    }
    Ok(lines)
}

/// The lines of a text, at the width that the margin leaves.
fn wrapped(text: &str) -> Vec<String> {
    let options = textwrap::Options::new(WIDTH - LABEL_WIDTH - "   | ".len());
    let options = options.word_splitter(textwrap::WordSplitter::NoHyphenation);
    let text = printable(text).replace('\t', "    ");
    textwrap::wrap(&text, options).into_iter().map(String::from).collect()
}

/// The turns with which all of the chats begin.
fn common_start(chats: &[Vec<Row>]) -> &[Row] {
    let Some(first) = chats.first() else { return &[] };
    let shared = |chat: &Vec<Row>| first.iter().zip(chat).take_while(|(one, other)| one == other).count();
    &first[..chats.iter().map(shared).min().unwrap_or_default()]
}

fn named_exchanges(item: &ShownItem) -> impl Iterator<Item = (String, &Exchange)> {
    item.arms.iter().flat_map(|(arm, repeats)| {
        (1..)
            .zip(repeats)
            .map(move |(number, exchange): (usize, _)| match repeats.len() {
                1 => (arm.clone(), exchange),
                _ => (format!("{arm} #{number}"), exchange),
            })
    })
}

fn heading(item: &ShownItem) -> String {
    let name = format!("{} ({})", shorten(&one_line(&item.id), 200), item.track);
    let rule = "─".repeat(WIDTH.saturating_sub(display_width(&name) + 4));
    format!("── {} {rule}", painted(BOLD, &name)).trim_end().to_owned()
}

/// An arm's name and its scores, on as many lines as they need.
fn title(name: &str, exchange: &Exchange) -> String {
    let mut marks = exchange
        .scores
        .iter()
        .map(|(metric, mark)| in_words(metric, mark))
        .collect_vec();
    if exchange.void.is_some() {
        marks.push(painted(colour(Tone::Bad), "void"));
    }
    let mut lines = vec![painted(BOLD, &one_line(name))];
    for mark in marks {
        match lines.last_mut() {
            Some(line) if display_width(line) + display_width(&mark) + 2 <= WIDTH => *line += &format!("  {mark}"),
            _ => lines.push(format!("  {mark}")),
        }
    }
    lines.join("\n") + "\n"
}

fn in_words(metric: &str, mark: &Mark) -> String {
    let (value, is_good) = match *mark {
        Mark::Score { value, unit, is_best } => (figure(value, unit), is_best),
        Mark::Ranked(Ordering::Greater) => ("won".to_owned(), Some(true)),
        Mark::Ranked(Ordering::Equal) => ("tied".to_owned(), None),
        Mark::Ranked(Ordering::Less) => ("lost".to_owned(), Some(false)),
    };
    match is_good {
        Some(true) => painted(colour(Tone::Good), &format!("✓ {metric}: {value}")),
        Some(false) => painted(colour(Tone::Wary), &format!("✗ {metric}: {value}")),
        None => format!("{metric}: {value}"),
    }
}

fn figure(value: f64, unit: Unit) -> String {
    match unit {
        Unit::Rate if value == 1.0 => "yes".to_owned(),
        Unit::Rate if value == 0.0 => "no".to_owned(),
        Unit::Rate => Unit::Number.value(value),
        unit => unit.value(value),
    }
}
