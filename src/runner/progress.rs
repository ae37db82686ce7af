//! What the runner tells whoever is watching. It holds no score, so nobody can stop a run for how it looks.

use super::queue::Delay;
use crate::journal::Spent;

pub struct Progress<'a> {
    pub tracks: Vec<TrackProgress<'a>>,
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
