//! `bench runs` and `bench diff` at a terminal.

use anstyle::{AnsiColor, Style};
use itertools::Itertools;

use super::page::{Block, Table};
use super::text::{BOLD, blocks, colour, fill, one_line, painted, wrap};
use super::{diff, overview};
use crate::daily::{ArmChange, Change, ListedRun, RunDiff, RunListing};
use crate::journal::Run;
use crate::words::{count, percent, shorten};

const INDENT: &str = "  ";

pub fn listing(id: &str, listing: &RunListing) -> String {
    if listing.runs.is_empty() {
        return wrap("", &format!("`{id}` has no run yet. `bench run {id} --dev` tries it."));
    }
    listing.runs.iter().map(listed_run).join("\n")
}

/// The run's name, what changed before it, and the sentences that lead its report.
fn listed_run(run: &ListedRun) -> String {
    let began = run.at.map(|at| at.strftime(", %Y-%m-%d %H:%M UTC").to_string());
    let replaced = if run.summary.superseded {
        ", under a plan that was amended since"
    } else {
        ""
    };
    let flags = run
        .narrowing
        .as_ref()
        .map(|flags| format!(", with `{}`", shorten(&flags.to_string(), 200)));
    let lead = format!("{}  ", painted(BOLD, &run.run));
    let mut out = wrap(
        &lead,
        &format!(
            "{}{}{}{replaced}",
            run.kind,
            began.unwrap_or_default(),
            flags.unwrap_or_default()
        ),
    );
    out += &blocks(
        &[Block::List(run.changes.iter().map(Change::to_string).collect())],
        INDENT,
    );
    for banner in overview::page(&run.summary, Some(&run.plan)).banners {
        let word = painted(colour(banner.tone), &banner.word);
        out += &wrap(&format!("{INDENT}{word}  "), &banner.headline);
    }
    out
}

pub fn comparison(before: &Run, after: &Run, found: &RunDiff) -> String {
    let mut out = wrap(
        "",
        &format!("{}: run {} against run {}", after.plan.id, after.name(), before.name()),
    );
    out += &format!("\n{}\n", painted(BOLD, "What changed"));
    if found.changes.is_empty() {
        out += &wrap(INDENT, "Nothing in the plan.");
    }
    out.extend(found.changes.iter().map(change));

    for ((track, arm), pairs) in &found.pairs.iter().chunk_by(|pair| (&pair.track, &pair.arm)) {
        // What every track measures is listed only where it moved.
        let pairs = pairs.filter(|pair| pair.is_score || pair.diff != 0.0).collect_vec();
        let shared = pairs.iter().map(|pair| pair.n).max().unwrap_or_default();
        let title = format!(
            "`{arm}` against itself, on the {} of `{track}`",
            count(shared, "shared item|s")
        );
        out += &format!("\n{}\n", painted(BOLD, wrap("", &title).trim_end()));
        let interval = format!("{} interval", percent(after.plan.analysis.level.get()));
        let head = ["metric", before.name(), after.name(), "change", &interval, "up", "down"];
        out += &blocks(
            &[Block::Table(Table::new(&head, 1, pairs.into_iter().map(row)))],
            INDENT,
        );
    }
    let closing = if found.pairs.is_empty() {
        "The two runs have no item, arm and metric in common, so there is nothing to compare."
    } else {
        "This decides nothing: the runs were made at different times, and the endpoint may have changed in between."
    };
    out + "\n" + &wrap("", closing)
}

fn row(pair: &ArmChange) -> Vec<String> {
    let [before, after] = pair.figures.map(|figure| pair.unit.value(figure));
    vec![
        pair.metric.clone(),
        before,
        after,
        pair.unit.difference(pair.diff),
        pair.unit.interval(pair.lower, pair.upper, true),
        pair.wins.to_string(),
        pair.losses.to_string(),
    ]
}

/// A sentence, or for a prompt the lines that were removed and added.
fn change(change: &Change) -> String {
    let Some((key, before, after)) = change.texts() else {
        return wrap(INDENT, &change.to_string());
    };
    let mut out = wrap(INDENT, &format!("`{key}`:"));
    out.extend(diff::lines(before, after).iter().map(changed_line));
    out
}

fn changed_line(line: &diff::Line) -> String {
    let (sign, style) = match line.change {
        diff::Change::Removed => ('-', AnsiColor::Red.on_default()),
        diff::Change::Added => ('+', AnsiColor::Green.on_default()),
        diff::Change::Kept | diff::Change::Skipped => (' ', Style::new()),
    };
    let pieces = line.pieces.iter().map(|(piece, is_changed)| {
        let style = if *is_changed { style.bold().underline() } else { style };
        painted(style, &one_line(piece))
    });
    let margin = format!("{INDENT}{INDENT}{sign} ");
    fill(&pieces.collect::<String>(), &margin, &margin)
}
