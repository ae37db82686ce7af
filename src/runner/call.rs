//! One request on its way to an endpoint, and what it is for.

use std::rc::Rc;
use std::time::Duration;

use crate::endpoint::Retry;
use crate::journal::Trial;
use crate::score::Canary;
use crate::stats::Draw;
use crate::trial::{Item, Request};

const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(30);

pub struct Call {
    pub lane: usize,
    pub request: Request,
    pub purpose: Purpose,
    /// How many attempts have failed.
    pub failures: u32,
}

pub enum Purpose {
    Seat(Asked),
    Score {
        trial: Trial,
        metric: usize,
    },
    Canary {
        track: usize,
        metric: usize,
        canary: Canary,
    },
}

/// A trial with its item and the seed that all its arms share.
#[derive(Clone)]
pub struct Asked {
    pub trial: Trial,
    pub item: Rc<Item>,
    pub seed: u32,
}

impl Call {
    pub fn new(lane: usize, request: Request, purpose: Purpose) -> Box<Self> {
        Box::new(Self {
            lane,
            request,
            purpose,
            failures: 0,
        })
    }

    /// How long to wait before the next attempt, if there is to be one. Jitter keeps calls from retrying in step.
    pub fn wait(&self, retry: Retry, retries: u32, jitter: &mut Draw) -> Option<Duration> {
        match retry {
            _ if self.failures > retries => None,
            Retry::Never => None,
            Retry::After(wait) => Some(wait),
            Retry::WithBackoff => {
                let doubled = FIRST_WAIT
                    .saturating_mul(2u32.saturating_pow(self.failures - 1))
                    .min(LONGEST_WAIT);
                Some(doubled.mul_f64(1.0 - jitter.below(1000) as f64 / 4000.0))
            }
        }
    }
}
