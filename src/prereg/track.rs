//! A checked track: its suite, its metrics, and the endpoint at which each of its arms is asked.

use indexmap::IndexMap;

use super::plan::check_name;
use super::written::{Seeds, WrittenTrack};
use super::{Measure, confidence};
use crate::design::{Arm, OwnTrack};
use crate::diagnostic::Diagnostic;
use crate::endpoint::Endpoint;
use crate::score::{Scale, Scorer};
use crate::setting::Price;
use crate::suite::{Cohort, Suite};

/// The columns of `items.csv` before and after its metrics, whose names no metric may take.
pub const FIXED_COLUMNS: [&[&str]; 2] = [&["track", "item", "arm", "repeat"], &["reply", "void", "note"]];

#[derive(Clone, Debug)]
pub struct Track {
    pub name: String,
    /// `None` where the design makes the items.
    pub suite: Option<Suite>,
    pub n: Option<usize>,
    seeds: Seeds,
    pub items_from: Option<String>,
    pub max_uses: usize,
    pub repeats: usize,
    pub arms: Vec<TrackArm>,
    pub metrics: IndexMap<String, Scorer>,
}

/// An arm with the endpoint and the price that it has on one track.
#[derive(Clone, Debug)]
pub struct TrackArm {
    pub name: String,
    pub endpoint: String,
    pub price: Option<Price>,
}

type Endpoints = IndexMap<String, Endpoint>;

impl Track {
    pub(super) fn of_design(
        own: OwnTrack,
        arms: &IndexMap<String, Arm>,
        endpoints: &Endpoints,
    ) -> Result<Self, Diagnostic> {
        let arms = arms
            .iter()
            .map(|(name, arm)| TrackArm::new(name, arm, None, endpoints))
            .collect::<Result<Vec<_>, _>>()?;
        if endpoints["seat"].gives_text_only() {
            let problem = "this design reads fields of a JSON reply, and this command prints plain text";
            return Err(Diagnostic::new(problem, "add `output: json`").under(["endpoints", "seat"]));
        }
        let (name, metrics, seeds) = (own.name.to_owned(), own.metrics, Seeds::default());
        Ok(Self {
            name,
            suite: None,
            n: None,
            seeds,
            items_from: None,
            max_uses: 1,
            repeats: 1,
            arms,
            metrics,
        })
    }

    pub(super) fn new(
        name: &str,
        written: WrittenTrack,
        arms: &IndexMap<String, Arm>,
        endpoints: &Endpoints,
    ) -> Result<Self, Diagnostic> {
        let here = |e: Diagnostic| e.under(["tracks", name]);
        check_name("track", name, "_-").map_err(here)?;
        let Some(suite) = written.suite else {
            return Err(here(Diagnostic::new(
                "`suite` is missing",
                "add `suite:` with a file or a mapping, or `items_from:`",
            )));
        };
        if let Some(endpoint) = written
            .endpoint
            .as_ref()
            .filter(|endpoint| !endpoints.contains_key(*endpoint))
        {
            return Err(here(
                Diagnostic::unknown("endpoint", endpoint, endpoints.keys()).under(["endpoint"]),
            ));
        }
        if let Some(listed) = &written.arms {
            if let Some(index) = listed.iter().position(|arm| !arms.contains_key(arm)) {
                return Err(here(
                    Diagnostic::unknown("arm", &listed[index], arms.keys())
                        .under([index])
                        .under(["arms"]),
                ));
            }
            if listed.is_empty() {
                return Err(here(
                    Diagnostic::new("this track asks no arm", "list some, or remove `arms`").under(["arms"]),
                ));
            }
        }
        let mut asked = Vec::new();
        for (arm_name, arm) in arms
            .iter()
            .filter(|(arm, _)| written.arms.as_ref().is_none_or(|listed| listed.contains(arm)))
        {
            if written.endpoint.is_some() && arm.endpoint.is_some() {
                let problem = format!("both this track and its arm `{arm_name}` name an endpoint");
                return Err(here(
                    Diagnostic::new(problem, "remove one of the two").under(["endpoint"]),
                ));
            }
            asked.push(TrackArm::new(arm_name, arm, written.endpoint.as_deref(), endpoints)?);
        }
        if written.max_uses.is_some() && written.seeds.held_out.is_none() {
            return Err(here(
                Diagnostic::new(
                    "only held-out items have their uses counted",
                    "add `seeds.held_out`, or remove this",
                )
                .under(["max_uses"]),
            ));
        }
        let track = Self {
            name: name.to_owned(),
            metrics: suite.scores().0,
            suite: Some(suite),
            n: written.n.map(usize::from),
            seeds: written.seeds,
            items_from: written.items_from,
            max_uses: written.max_uses.map_or(1, |uses| uses.get() as usize),
            repeats: written.repeats.map_or(1, |repeats| repeats.get() as usize),
            arms: asked,
        };
        for (metric, scorer) in &track.metrics {
            track
                .check_metric(metric, scorer, endpoints)
                .map_err(|e| here(e.under(["suite", "score", metric])))?;
        }
        Ok(track)
    }

    fn check_metric(&self, name: &str, scorer: &Scorer, endpoints: &Endpoints) -> Result<(), Diagnostic> {
        check_name("metric", name, "_-")?;
        if FIXED_COLUMNS.concat().contains(&name) || Measure::BUILT_IN.iter().any(|(built_in, _)| *built_in == name) {
            return Err(Diagnostic::new(
                format!("the name `{name}` is taken"),
                "give this metric another name",
            ));
        }
        if let Some(judge) = scorer.judge()
            && !endpoints.contains_key(&judge.endpoint)
        {
            let unknown = Diagnostic::unknown("endpoint", &judge.endpoint, endpoints.keys());
            let fix = format!(
                "add it under `endpoints`, or set this scorer's `endpoint`: {}",
                unknown.fix()
            );
            return Err(unknown.with_fix(fix).under(["endpoint"]));
        }
        if scorer.needs_json_reply() && self.arms.iter().any(|arm| endpoints[&arm.endpoint].gives_text_only()) {
            return Err(Diagnostic::new(
                "a command that prints plain text reports no tool calls or other fields",
                "give the seat `output: json`",
            ));
        }
        scorer.check()?;
        confidence::check_metric(self, name)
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
        self.metrics
            .keys()
            .enumerate()
            .map(|(index, name)| (name.as_str(), Measure::Score(index)))
            .chain(Measure::BUILT_IN)
    }

    pub fn measure(&self, name: &str) -> Option<Measure> {
        self.measures()
            .find(|(known, _)| *known == name)
            .map(|(_, measure)| measure)
    }

    pub fn scale(&self, measure: Measure) -> Scale {
        match measure {
            Measure::Score(index) => self.metrics[index].scale(),
            Measure::NoAnswer => Scale::YesNo,
            _ => Scale::Unbounded,
        }
    }

    pub fn is_lookup(&self) -> bool {
        matches!(self.suite, Some(Suite::Lookup(_)))
    }
}

impl TrackArm {
    fn new(name: &str, arm: &Arm, of_track: Option<&str>, endpoints: &Endpoints) -> Result<Self, Diagnostic> {
        let endpoint_name = arm.endpoint.as_deref().or(of_track).unwrap_or("seat");
        let Some(endpoint) = endpoints.get(endpoint_name) else {
            let unknown = Diagnostic::unknown("endpoint", endpoint_name, endpoints.keys());
            return Err(match arm.endpoint {
                Some(_) => unknown.under(["arms", name, "endpoint"]),
                None => unknown
                    .with_fix("name the system under test `seat`, or give each arm an `endpoint`")
                    .under(["endpoints"]),
            });
        };
        endpoint
            .check_params(&arm.params)
            .map_err(|e| e.under(["arms", name, "params"]))?;
        let price = arm.price.or(endpoint.price.filter(|_| arm.model.is_none()));
        Ok(Self {
            name: name.to_owned(),
            endpoint: endpoint_name.to_owned(),
            price,
        })
    }
}
