//! Shows a run's progress: bars on a terminal, and a plain line now and then in a log.

use std::collections::HashSet;
use std::io::{IsTerminal, stderr};
use std::mem::{Discriminant, discriminant};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, MultiProgress, ProgressBar, ProgressStyle};
use itertools::Itertools;

use super::Console;
use crate::analysis::Unit;
use crate::journal::Spent;
use crate::report::printable;
use crate::runner::{Delay, Progress, TrackProgress, Waiting, Watcher};
use crate::words::{count, shorten};

const BEFORE_FIRST_LINE: Duration = Duration::from_secs(5);
const BETWEEN_LINES: Duration = Duration::from_secs(30);

pub struct Display<'a> {
    console: &'a Console,
    /// `None` in a log.
    terminal: Option<MultiProgress>,
    /// One for each track, one for what is spent, and one for any delays.
    bars: Vec<ProgressBar>,
    /// When the first progress came, and how many trials were done by then.
    start: Option<(Instant, usize)>,
    next_line: Instant,
    /// The kinds of delay that a log has been told of, each with its endpoint. A new one is written at once.
    logged_delays: HashSet<(String, Discriminant<Delay>)>,
}

impl<'a> Display<'a> {
    pub fn new(console: &'a Console) -> Self {
        let terminal = stderr().is_terminal().then(MultiProgress::new);
        Self {
            console,
            terminal: terminal.filter(|bars| !bars.is_hidden()),
            bars: Vec::new(),
            start: None,
            next_line: Instant::now() + BEFORE_FIRST_LINE,
            logged_delays: HashSet::new(),
        }
    }

    /// Trials a second since the first progress. `None` until one has ended.
    fn pace(&mut self, progress: &Progress<'_>) -> Option<f64> {
        let done: usize = progress.tracks.iter().map(|track| track.done).sum();
        let (began, done_at_start) = *self.start.get_or_insert((Instant::now(), done));
        let seconds = began.elapsed().as_secs_f64().max(0.1);
        (done > done_at_start).then(|| (done - done_at_start) as f64 / seconds)
    }

    fn log(&mut self, progress: &Progress<'_>, lines: &[String]) {
        let mut has_news = false;
        for waiting in &progress.waiting {
            has_news |= self
                .logged_delays
                .insert((waiting.endpoint.to_owned(), discriminant(&waiting.delay)));
        }
        if !has_news && Instant::now() < self.next_line {
            return;
        }
        self.next_line = Instant::now() + BETWEEN_LINES;
        let tracks = progress.tracks.iter().zip(lines);
        let tracks = tracks.map(|(track, line)| format!("{} {line}", track.name));
        self.console.note(&tracks.chain([overall(progress)]).join("; "));
        for waiting in &progress.waiting {
            self.console.note(&format!("  {}", delay(waiting)));
        }
    }

    fn draw(&mut self, terminal: &MultiProgress, progress: &Progress<'_>, lines: Vec<String>) {
        if self.bars.is_empty() {
            let of_tracks = progress.tracks.iter().map(|track| {
                let bar = ProgressBar::new(track.all as u64).with_prefix(track.name.to_owned());
                bar.with_style(style("{prefix:10.bold} [{bar:22}] {wide_msg}"))
            });
            let of_text = ["{wide_msg}", "{msg:.yellow}"].map(|line| ProgressBar::no_length().with_style(style(line)));
            self.bars = of_tracks.chain(of_text).map(|bar| terminal.add(bar)).collect();
        }
        for (bar, track) in self.bars.iter().zip(&progress.tracks) {
            bar.set_length(track.all as u64);
            bar.set_position(track.done as u64);
        }
        let below = [overall(progress), progress.waiting.iter().map(delay).join("\n")];
        for (bar, message) in self.bars.iter().zip(lines.into_iter().chain(below)) {
            bar.set_message(message);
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
        let lines = track_lines(&progress.tracks, self.pace(progress));
        match self.terminal.clone() {
            Some(terminal) => self.draw(&terminal, progress, lines),
            None => self.log(progress, &lines),
        }
    }

    fn finish(&mut self) {
        for bar in self.bars.drain(..) {
            bar.finish_and_clear();
        }
        self.start = None;
    }

    fn note(&mut self, text: &str) {
        self.above_bars(|| self.console.note(text));
    }

    fn warn(&mut self, text: &str) {
        self.above_bars(|| self.console.warn(text));
    }
}

fn style(template: &str) -> ProgressStyle {
    let style = ProgressStyle::with_template(template).expect("a fixed template");
    style.progress_chars("=> ")
}

/// Tracks run one after another, so a track's time left includes that of the tracks before it.
fn track_lines(tracks: &[TrackProgress<'_>], pace: Option<f64>) -> Vec<String> {
    let mut trials_left = 0;
    let mut lines = Vec::new();
    for TrackProgress { done, all, .. } in tracks {
        trials_left += all.saturating_sub(*done);
        lines.push(match pace {
            Some(pace) if done < all => {
                let time_left = span(trials_left as f64 / pace);
                format!("{done}/{all} trials, {}, {time_left} left", rate(pace))
            }
            _ => format!("{done}/{all} trials"),
        });
    }
    lines
}

/// The line below the tracks: the look that the run is on, and what it has spent.
fn overall(progress: &Progress<'_>) -> String {
    let spent = spend(progress.spent);
    if let Some(verdicts) = progress.unchecked {
        return format!("checking the judge, {} to go; {spent}", count(verdicts, "verdict|s"));
    }
    match progress.look {
        Some(look) => format!("look {} of {}, {spent}", look.number, look.planned),
        None => spent,
    }
}

fn spend(spent: Spent) -> String {
    let mut parts = vec![count(spent.calls, "call|s")];
    if spent.reused > 0 {
        parts.push(count(spent.reused, "reused"));
    }
    if spent.usd > 0.0 {
        parts.push(Unit::Usd.value(spent.usd));
    } else if spent.tokens > 0 {
        parts.push(count(spent.tokens, "token|s"));
    }
    parts.push(count(
        spent.retries,
        if spent.retries == 1 { "retry" } else { "retries" },
    ));
    parts.join(", ")
}

fn delay(waiting: &Waiting<'_>) -> String {
    let state = match waiting.delay {
        Delay::Down { gives_up_in } => {
            format!(
                "is down: trying one call at a time, and waiting for up to {} more",
                span(gives_up_in)
            )
        }
        Delay::Paused { ends_in } => format!("asked for a pause: waiting {}", span(ends_in)),
        Delay::Slowed { calls_per_second } => format!("is slowed to {} by its rate limit", rate(calls_per_second)),
        Delay::Retrying { calls, next_in } => {
            format!(
                "has {} waiting {next_in:.1} s to be tried again",
                count(calls, "call|s")
            )
        }
    };
    let said = shorten(&printable(waiting.said).replace('\n', " "), 160);
    format!("`{}` {state}. It said: {said}", waiting.endpoint)
}

fn rate(per_second: f64) -> String {
    if per_second < 1.0 {
        format!("{:.1}/min", per_second * 60.0)
    } else {
        format!("{per_second:.1}/s")
    }
}

fn span(seconds: f64) -> HumanDuration {
    HumanDuration(Duration::from_secs_f64(seconds))
}
