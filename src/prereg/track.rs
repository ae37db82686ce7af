//! A checked track: its suite, its metrics, and the endpoint at which each of its arms is asked.

use indexmap::IndexMap;

use super::measure::Measure;
use super::written::Seeds;
use crate::score::{Scale, Scorer};
use crate::setting::Price;
use crate::stats::judging::AuditRate;
use crate::suite::{Cohort, Questions, Suite};

/// The columns of `items.csv` before and after its metrics, whose names no metric may take.
pub const FIXED_COLUMNS: [&[&str]; 2] = [&["track", "item", "arm", "repeat"], &["reply", "void", "note"]];

#[derive(Clone, Debug)]
pub struct Track {
    pub name: String,
    /// `None` where the design makes the items.
    pub suite: Option<Suite>,
    pub n: Option<usize>,
    pub(super) seeds: Seeds,
    pub items_from: Option<String>,
    pub fresh: bool,
    pub max_uses: usize,
    pub repeats: usize,
    pub arms: Vec<TrackArm>,
    pub metrics: IndexMap<String, Scorer>,
    /// By metric, as they are written. A checked plan has at most one, as its `audit`.
    pub(super) audits: IndexMap<String, AuditRate>,
    /// Whether the metrics are written beside `items_from`, and not in the suite.
    pub(super) has_own_score: bool,
}

/// An arm with the endpoint and the price that it has on one track.
#[derive(Clone, Debug)]
pub struct TrackArm {
    pub name: String,
    pub endpoint: String,
    pub price: Option<Price>,
}

impl Track {
    /// The keys under which a metric is written.
    pub fn keys_of_metric<'a>(&'a self, metric: &'a str) -> Vec<&'a str> {
        if self.has_own_score {
            vec!["tracks", &self.name, "score", metric]
        } else {
            vec!["tracks", &self.name, "suite", "score", metric]
        }
    }

    pub fn questions(&self) -> Option<&Questions> {
        self.suite.as_ref()?.questions()
    }

    pub fn arm(&self, name: &str) -> Option<usize> {
        self.arms.iter().position(|arm| arm.name == name)
    }

    pub fn trials_per_item(&self) -> usize {
        self.arms.len() * self.repeats
    }

    pub fn held_out_seed(&self) -> Option<u64> {
        self.seeds.held_out
    }

    pub fn cohort(&self, dev: bool) -> Cohort {
        let seed = self.seeds.dev.unwrap_or_default();
        if dev && self.suite.as_ref().is_some_and(Suite::has_dev_file) {
            return Cohort::DevFile { seed };
        }
        match self.seeds.held_out {
            None => Cohort::Open { seed },
            Some(held_out) if dev => Cohort::Dev { seed, held_out },
            Some(seed) => Cohort::HeldOut {
                seed,
                dev: self.seeds.dev,
            },
        }
    }

    pub fn measures(&self) -> impl Iterator<Item = (&str, Measure)> {
        let names = self.metrics.keys().enumerate();
        let scores = names.map(|(index, name)| (name.as_str(), Measure::Score(index)));
        // A plan's own metric may take the name of a built-in one that is newer than the plan.
        let built_in = Measure::BUILT_IN.into_iter();
        scores.chain(built_in.filter(|(name, _)| !self.metrics.contains_key(*name)))
    }

    pub fn measure(&self, name: &str) -> Option<Measure> {
        self.measures()
            .find(|(known, _)| *known == name)
            .map(|(_, measure)| measure)
    }

    pub fn scale(&self, measure: Measure) -> Scale {
        match measure {
            Measure::Score(index) => self.metrics[index].scale(),
            Measure::NoAnswer | Measure::CutOff => Scale::YesNo,
            Measure::Seconds | Measure::Tokens | Measure::Usd | Measure::ToolCalls => Scale::Unbounded,
        }
    }

    /// The endpoint that judges the metric at this place, if one does.
    pub fn judge_endpoint(&self, metric: usize) -> Option<&str> {
        Some(self.metrics[metric].judge()?.endpoint())
    }

    /// The endpoint of each metric that has a judge. One may come several times.
    pub fn judge_endpoints(&self) -> impl Iterator<Item = &str> {
        (0..self.metrics.len()).filter_map(|metric| self.judge_endpoint(metric))
    }

    pub fn is_lookup(&self) -> bool {
        matches!(self.suite, Some(Suite::Lookup(_)))
    }
}
