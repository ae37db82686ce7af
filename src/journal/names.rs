//! How a journal names trials and calls. It uses the plan's names and not its places, so that people can read it.

use serde::{Deserialize, Serialize};

use crate::prereg::Plan;
use crate::trial::{CallId, Trial};

/// `item` is the item's place in its track. It counts from 0, like `repeat`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TrialName {
    pub track: String,
    pub item: usize,
    pub arm: String,
    pub repeat: usize,
}

/// A [`CallId`] as it is stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CallName {
    Seat {
        trial: TrialName,
        turn: usize,
    },
    Grade {
        trial: TrialName,
        metric: String,
    },
    /// `first` is shown as reply A, and the same round's reply of the arm `second` as B.
    Compare {
        first: TrialName,
        second: String,
        metric: String,
    },
    Calibrate {
        track: String,
        metric: String,
        row: usize,
        order: usize,
    },
    Canary {
        track: String,
        metric: String,
        case: usize,
    },
    /// Format 1 did not say which call a canary or a retry belonged to.
    #[serde(skip)]
    Unnamed,
}

/// Goes on from the subject "line 7 of this journal".
pub(super) type Unknown = &'static str;

impl TrialName {
    pub fn of(plan: &Plan, trial: Trial) -> Self {
        let track = &plan.tracks[trial.track];
        Self {
            track: track.name.clone(),
            item: trial.item,
            arm: track.arms[trial.arm].name.clone(),
            repeat: trial.repeat,
        }
    }

    fn find(&self, plan: &Plan) -> Result<Trial, Unknown> {
        let track = find_track(plan, &self.track)?;
        Ok(Trial {
            track,
            item: self.item,
            arm: find_arm(plan, track, &self.arm)?,
            repeat: self.repeat,
        })
    }
}

impl CallName {
    pub fn of(plan: &Plan, call: CallId) -> Self {
        let track = &plan.tracks[call.track()];
        let name_of = |metric: usize| track.metrics.keys()[metric].clone();
        match call {
            CallId::Seat { trial, turn } => Self::Seat {
                trial: TrialName::of(plan, trial),
                turn,
            },
            CallId::Grade { trial, metric } => Self::Grade {
                trial: TrialName::of(plan, trial),
                metric: name_of(metric),
            },
            CallId::Compare { first, second, metric } => Self::Compare {
                first: TrialName::of(plan, first),
                second: track.arms[second.arm].name.clone(),
                metric: name_of(metric),
            },
            CallId::Calibrate { metric, row, order, .. } => Self::Calibrate {
                track: track.name.clone(),
                metric: name_of(metric),
                row,
                order,
            },
            CallId::Canary { metric, case, .. } => Self::Canary {
                track: track.name.clone(),
                metric: name_of(metric),
                case,
            },
        }
    }

    /// The call that this names in `plan`. `None` if it is unnamed.
    pub(super) fn find(&self, plan: &Plan) -> Result<Option<CallId>, Unknown> {
        let call = match self {
            Self::Seat { trial, turn } => CallId::Seat {
                trial: trial.find(plan)?,
                turn: *turn,
            },
            Self::Grade { trial, metric } => {
                let trial = trial.find(plan)?;
                let metric = find_metric(plan, trial.track, metric)?;
                CallId::Grade { trial, metric }
            }
            Self::Compare { first, second, metric } => {
                let first = first.find(plan)?;
                CallId::Compare {
                    first,
                    second: first.round().trial(find_arm(plan, first.track, second)?),
                    metric: find_metric(plan, first.track, metric)?,
                }
            }
            Self::Calibrate {
                track,
                metric,
                row,
                order,
            } => {
                let track = find_track(plan, track)?;
                CallId::Calibrate {
                    track,
                    metric: find_metric(plan, track, metric)?,
                    row: *row,
                    order: *order,
                }
            }
            Self::Canary { track, metric, case } => {
                let track = find_track(plan, track)?;
                CallId::Canary {
                    track,
                    metric: find_metric(plan, track, metric)?,
                    case: *case,
                }
            }
            Self::Unnamed => return Ok(None),
        };
        Ok(Some(call))
    }
}

pub(super) fn find_track(plan: &Plan, name: &str) -> Result<usize, Unknown> {
    let place = plan.tracks.iter().position(|track| track.name == name);
    place.ok_or("names a track that the plan does not have")
}

pub(super) fn find_arm(plan: &Plan, track: usize, name: &str) -> Result<usize, Unknown> {
    let place = plan.tracks[track].arm(name);
    place.ok_or("names an arm that the plan does not have")
}

pub(super) fn find_metric(plan: &Plan, track: usize, name: &str) -> Result<usize, Unknown> {
    let place = plan.tracks[track].metrics.get_index_of(name);
    place.ok_or("names a metric that the plan does not have")
}
