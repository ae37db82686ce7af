//! What the runner tells whoever is watching. It holds no score, so nobody can stop a run for how it looks.

use super::queue::Delay;
use crate::journal::Spent;
use crate::stats::Look;

pub struct Progress<'a> {
    /// `None` unless the run may stop early. The tracks' counts then go up to the end of this look.
    pub look: Option<Look>,
    pub tracks: Vec<TrackProgress<'a>>,
    /// While a judge is checked on labelled rows, the verdicts that it has yet to give.
    pub unchecked: Option<usize>,
    /// By the whole run, or by this shard of it.
    pub spent: Spent,
    pub waiting: Vec<Waiting<'a>>,
}

/// Counts trials.
pub struct TrackProgress<'a> {
    pub name: &'a str,
    pub done: usize,
    pub all: usize,
}

/// An endpoint that is going slower than its settings allow.
pub struct Waiting<'a> {
    pub endpoint: &'a str,
    pub delay: Delay,
    /// What its last failed attempt said.
    pub said: &'a str,
}

pub trait Watcher {
    fn progress(&mut self, progress: &Progress<'_>);
    /// An invocation has ended. Another may follow.
    fn finish(&mut self);
    fn note(&mut self, text: &str);
    fn warn(&mut self, text: &str);
}
