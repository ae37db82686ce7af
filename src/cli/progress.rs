//! Shows a run's progress: bars on a terminal, and a plain line now and then in a log.

use std::io::{IsTerminal, stderr};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, MultiProgress, ProgressBar, ProgressStyle};

use super::Console;
use crate::analysis::Unit;
use crate::report::printable;
use crate::runner::{Progress, Watcher};
use crate::words::{count, shorten};

const BETWEEN_LINES: Duration = Duration::from_secs(30);

pub struct Display<'a> {
    console: &'a Console,
    /// `None` in a log.
    terminal: Option<MultiProgress>,
    /// One for each track, and then one for the spend.
    bars: Vec<ProgressBar>,
    /// When the first progress came, and how many trials of each track were done by then.
    start: Option<(Instant, Vec<usize>)>,
    next_line: Instant,
    has_shown_wait: bool,
}

impl<'a> Display<'a> {
    pub fn new(console: &'a Console) -> Self {
        let terminal = stderr()
            .is_terminal()
            .then(MultiProgress::new)
            .filter(|bars| !bars.is_hidden());
        Self {
            console,
            terminal,
            bars: Vec::new(),
            start: None,
            next_line: Instant::now() + BETWEEN_LINES / 6,
            has_shown_wait: false,
        }
    }

    fn above_bars(&self, print: impl FnOnce()) {
        match &self.terminal {
            Some(bars) => bars.suspend(print),
            None => print(),
        }
    }
}

impl Watcher for Display<'_> {
    fn progress(&mut self, progress: &Progress<'_>) {
        let (began, at_start) = self.start.get_or_insert_with(|| {
            (
                Instant::now(),
                progress.tracks.iter().map(|(_, done, _)| *done).collect(),
            )
        });
        let (seconds, done_since) = (
            began.elapsed().as_secs_f64(),
            progress
                .tracks
                .iter()
                .map(|(_, done, _)| done)
                .sum::<usize>()
                .saturating_sub(at_start.iter().sum()),
        );
        let rate = (done_since > 0).then(|| done_since as f64 / seconds.max(0.1));
        // Tracks run one after another, so a track's time left includes those before it.
        let lines = progress.tracks.iter().scan(0, |left, (_, done, all)| {
            *left += all.saturating_sub(*done);
            let pace = rate.filter(|_| done < all).map(|rate| {
                let shown = if rate < 1.0 {
                    format!("{:.1}/min", rate * 60.0)
                } else {
                    format!("{rate:.1}/s")
                };
                format!(
                    ", {shown}, {} left",
                    HumanDuration(Duration::from_secs_f64(*left as f64 / rate))
                )
            });
            Some(format!("{done}/{all} trials{}", pace.unwrap_or_default()))
        });
        let lines: Vec<String> = lines.collect();
        let Some(terminal) = &self.terminal else {
            let is_first_wait = progress.waiting.is_some() && !std::mem::replace(&mut self.has_shown_wait, true);
            if is_first_wait || Instant::now() >= self.next_line {
                self.next_line = Instant::now() + BETWEEN_LINES;
                let tracks: Vec<String> = progress
                    .tracks
                    .iter()
                    .zip(lines)
                    .map(|((name, ..), line)| format!("{name} {line}"))
                    .collect();
                self.console
                    .note(&format!("{}; {}", tracks.join("; "), spend(progress)));
            }
            return;
        };
        if self.bars.is_empty() {
            let style = |template| {
                ProgressStyle::with_template(template)
                    .expect("a fixed template")
                    .progress_chars("=> ")
            };
            let bars = progress.tracks.iter().map(|(name, _, all)| {
                ProgressBar::new(*all as u64)
                    .with_prefix((*name).to_owned())
                    .with_style(style("{prefix:10.bold} [{bar:22}] {wide_msg}"))
            });
            self.bars = bars
                .chain([ProgressBar::no_length().with_style(style("{wide_msg}"))])
                .map(|bar| terminal.add(bar))
                .collect();
        }
        for (bar, ((_, done, _), line)) in self.bars.iter().zip(progress.tracks.iter().zip(lines)) {
            bar.set_position(*done as u64);
            bar.set_message(line);
        }
        self.bars
            .last()
            .into_iter()
            .for_each(|bar| bar.set_message(spend(progress)));
    }

    fn finish(&mut self) {
        self.bars.drain(..).for_each(|bar| bar.finish_and_clear());
        self.start = None;
    }

    fn note(&mut self, text: &str) {
        self.above_bars(|| self.console.note(text));
    }

    fn warn(&mut self, text: &str) {
        self.above_bars(|| self.console.warn(text));
    }
}

fn spend(progress: &Progress<'_>) -> String {
    let spent = progress.spent;
    let mut parts = vec![count(spent.calls, "call|s")];
    parts.extend(
        (spent.usd > 0.0)
            .then(|| Unit::Usd.value(spent.usd))
            .or((spent.tokens > 0).then(|| count(spent.tokens, "token|s"))),
    );
    parts.push(format!(
        "{} {}",
        spent.retries,
        if spent.retries == 1 { "retry" } else { "retries" }
    ));
    parts.extend(progress.waiting.map(|(calls, wait, why)| {
        format!(
            "{calls} waiting {:.1} s: {}",
            wait.as_secs_f64(),
            shorten(&printable(why).replace('\n', " "), 160)
        )
    }));
    parts.join(", ")
}
