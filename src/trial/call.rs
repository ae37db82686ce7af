//! The names of trials and calls. Tracks, items, arms and metrics are given by their places in the plan, from 0.

/// One item, asked of one arm, once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Trial {
    pub track: usize,
    pub item: usize,
    pub arm: usize,
    pub repeat: usize,
}

/// One repeat of one item: a trial for each arm, all asked side by side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Round {
    pub track: usize,
    pub item: usize,
    pub repeat: usize,
}

/// Names every call, in the runner and in the journal. All attempts at one call have the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum CallId {
    /// The seat is asked one turn of a trial. A single question has only turn 0.
    Seat { trial: Trial, turn: usize },
    /// A judge or a scoring program grades a trial's reply.
    Grade { trial: Trial, metric: usize },
    /// A judge compares the replies of two trials of one round, with `first` shown as reply A. Each order is a call.
    Compare { first: Trial, second: Trial, metric: usize },
    /// A judge grades a row of its `labels`. A pair has the orders 0 and 1, and a single reply only 0.
    Calibrate {
        track: usize,
        metric: usize,
        row: usize,
        order: usize,
    },
    /// A judge grades a made-up reply whose verdict is known.
    Canary { track: usize, metric: usize, case: usize },
}

impl Trial {
    pub fn round(self) -> Round {
        Round {
            track: self.track,
            item: self.item,
            repeat: self.repeat,
        }
    }
}

impl Round {
    pub fn trial(self, arm: usize) -> Trial {
        Trial {
            track: self.track,
            item: self.item,
            arm,
            repeat: self.repeat,
        }
    }
}

impl CallId {
    pub fn track(self) -> usize {
        match self {
            Self::Seat { trial, .. } | Self::Grade { trial, .. } => trial.track,
            Self::Compare { first, .. } => first.track,
            Self::Calibrate { track, .. } | Self::Canary { track, .. } => track,
        }
    }

    /// The trial that is void if this call fails. `None` for a call that tests a judge.
    pub fn trial(self) -> Option<Trial> {
        match self {
            Self::Seat { trial, .. } | Self::Grade { trial, .. } => Some(trial),
            Self::Compare { first, second, .. } => Some(if first.arm > second.arm { first } else { second }),
            Self::Calibrate { .. } | Self::Canary { .. } => None,
        }
    }

    pub fn round(self) -> Option<Round> {
        self.trial().map(Trial::round)
    }

    /// The metric that the call is made for. `None` for a call to the seat, which serves them all.
    pub fn metric(self) -> Option<usize> {
        match self {
            Self::Seat { .. } => None,
            Self::Grade { metric, .. }
            | Self::Compare { metric, .. }
            | Self::Calibrate { metric, .. }
            | Self::Canary { metric, .. } => Some(metric),
        }
    }
}
