//! Makes a checked [`Track`] from the keys that a prereg writes, or from a design.

use std::num::NonZeroU32;

use indexmap::IndexMap;

use super::confidence;
use super::measure::Measure;
use super::names::check_name;
use super::track::{FIXED_COLUMNS, Track, TrackArm};
use super::written::{Seeds, WrittenTrack};
use crate::design::{Arm, OwnTrack};
use crate::diagnostic::Diagnostic;
use crate::endpoint::Endpoint;
use crate::score::Scorer;

/// The endpoint that an arm asks unless it, or its track, names another.
const SEAT: &str = "seat";

type Arms = IndexMap<String, Arm>;
type Endpoints = IndexMap<String, Endpoint>;

impl Track {
    /// The track of a design that makes its own items.
    pub(super) fn of_design(own: OwnTrack, arms: &Arms, endpoints: &Endpoints) -> Result<Self, Diagnostic> {
        let mut asked = Vec::new();
        for (name, arm) in arms {
            asked.push(TrackArm::new(name, arm, None, endpoints)?);
        }
        if endpoints[SEAT].gives_text_only() {
            let problem = "this design reads fields of a JSON reply, and this command prints plain text";
            return Err(Diagnostic::new(problem, "add `output: json`").under(["endpoints", SEAT]));
        }
        Ok(Self {
            name: own.name.to_owned(),
            suite: None,
            n: None,
            seeds: Seeds::default(),
            items_from: None,
            fresh: false,
            has_own_score: false,
            max_uses: 1,
            repeats: 1,
            arms: asked,
            metrics: own.metrics,
            audits: IndexMap::new(),
        })
    }

    pub(super) fn new(
        name: &str,
        written: WrittenTrack,
        arms: &Arms,
        endpoints: &Endpoints,
    ) -> Result<Self, Diagnostic> {
        let in_track = |mistake: Diagnostic| mistake.under(["tracks", name]);
        check_name("track", name, "_-").map_err(in_track)?;
        check_keys(&written, arms, endpoints).map_err(in_track)?;

        let mut asked = Vec::new();
        for (arm_name, arm) in asked_arms(&written, arms) {
            asked.push(TrackArm::new(arm_name, arm, written.endpoint.as_deref(), endpoints)?);
        }
        let Some(suite) = written.suite else {
            let fix = "add `suite:` with a file or a mapping, or `items_from:`";
            return Err(in_track(Diagnostic::new("`suite` is missing", fix)));
        };
        let scores = written.score.clone().unwrap_or_else(|| suite.scores());
        let track = Self {
            name: name.to_owned(),
            has_own_score: written.score.is_some(),
            metrics: scores.metrics,
            audits: scores.audits,
            fresh: written.fresh,
            suite: Some(suite),
            n: written.n.map(usize::from),
            seeds: written.seeds,
            items_from: written.items_from,
            max_uses: one_unless_given(written.max_uses),
            repeats: one_unless_given(written.repeats),
            arms: asked,
        };
        for (metric, scorer) in &track.metrics {
            let checked = track.check_metric(metric, scorer, endpoints);
            checked.map_err(|e| e.under(track.keys_of_metric(metric)))?;
        }
        Ok(track)
    }

    fn check_metric(&self, name: &str, scorer: &Scorer, endpoints: &Endpoints) -> Result<(), Diagnostic> {
        check_name("metric", name, "_-")?;
        if Measure::is_reserved(name) || FIXED_COLUMNS.concat().contains(&name) {
            let problem = format!("the name `{name}` is taken");
            return Err(Diagnostic::new(problem, "give this metric another name"));
        }
        if let Some(judge) = scorer.judge()
            && !endpoints.contains_key(judge.endpoint())
        {
            let unknown = Diagnostic::unknown("endpoint", judge.endpoint(), endpoints.keys());
            let fix = format!(
                "add it under `endpoints`, or set this scorer's `endpoint`: {}",
                unknown.fix()
            );
            return Err(unknown.with_fix(fix).under(["endpoint"]));
        }
        let has_text_only_seat = self.arms.iter().any(|arm| endpoints[&arm.endpoint].gives_text_only());
        if scorer.needs_json_reply() && has_text_only_seat {
            let problem = "a command that prints plain text reports no tool calls or other fields";
            return Err(Diagnostic::new(problem, "give the seat `output: json`"));
        }
        scorer.check()?;
        confidence::check_metric(self, name)
    }
}

/// Refuses keys that name nothing, or that contradict one another.
fn check_keys(written: &WrittenTrack, arms: &Arms, endpoints: &Endpoints) -> Result<(), Diagnostic> {
    if let Some(listed) = &written.arms {
        check_listed_arms(listed, arms).map_err(|e| e.under(["arms"]))?;
    }
    if let Some(endpoint) = &written.endpoint {
        if !endpoints.contains_key(endpoint) {
            return Err(Diagnostic::unknown("endpoint", endpoint, endpoints.keys()).under(["endpoint"]));
        }
        if let Some((name, _)) = asked_arms(written, arms).find(|(_, arm)| arm.endpoint.is_some()) {
            let problem = format!("both this track and its arm `{name}` name an endpoint");
            return Err(Diagnostic::new(problem, "remove one of the two").under(["endpoint"]));
        }
    }
    if written.max_uses.is_some() && written.seeds.held_out.is_none() {
        let problem = "only held-out items have their uses counted";
        return Err(Diagnostic::new(problem, "add `seeds.held_out`, or remove this").under(["max_uses"]));
    }
    if written.score.is_some() && written.items_from.is_none() {
        let problem = "only a track with `items_from` has a `score` of its own";
        return Err(Diagnostic::new(problem, "move it under `suite`").under(["score"]));
    }
    if written.fresh {
        check_can_be_fresh(written).map_err(|e| e.under(["fresh"]))?;
    }
    Ok(())
}

fn check_can_be_fresh(track: &WrittenTrack) -> Result<(), Diagnostic> {
    if track.items_from.is_some() {
        let problem = "the items of another prereg are never fresh";
        return Err(Diagnostic::new(problem, "remove `fresh` or `items_from`"));
    }
    if track.suite.as_ref().is_some_and(|suite| suite.questions().is_none()) {
        let problem = "`fresh` draws from a question file, and this suite makes its own items";
        let fix = "remove it, and get new items with another `seeds.held_out`";
        return Err(Diagnostic::new(problem, fix));
    }
    if track.seeds.held_out.is_none() {
        let problem = "`fresh` draws held-out items, and this track holds none out";
        return Err(Diagnostic::new(problem, "add `seeds: {held_out: 1}`"));
    }
    if track.n.is_none() {
        let problem = "`fresh` needs to know how many items to draw";
        return Err(Diagnostic::new(problem, "add `n`, such as `n: 100`"));
    }
    Ok(())
}

fn check_listed_arms(listed: &[String], arms: &Arms) -> Result<(), Diagnostic> {
    if listed.is_empty() {
        return Err(Diagnostic::new("this track asks no arm", "list some, or remove `arms`"));
    }
    for (index, name) in listed.iter().enumerate() {
        if !arms.contains_key(name) {
            return Err(Diagnostic::unknown("arm", name, arms.keys()).under([index]));
        }
    }
    Ok(())
}

/// The arms that a track asks, in the plan's order.
fn asked_arms<'a>(written: &'a WrittenTrack, arms: &'a Arms) -> impl Iterator<Item = (&'a String, &'a Arm)> {
    let is_asked = |name| written.arms.as_ref().is_none_or(|listed| listed.contains(name));
    arms.iter().filter(move |(name, _)| is_asked(name))
}

fn one_unless_given(count: Option<NonZeroU32>) -> usize {
    count.map_or(1, NonZeroU32::get) as usize
}

impl TrackArm {
    fn new(name: &str, arm: &Arm, of_track: Option<&str>, endpoints: &Endpoints) -> Result<Self, Diagnostic> {
        let endpoint_name = arm.endpoint.as_deref().or(of_track).unwrap_or(SEAT);
        let Some(endpoint) = endpoints.get(endpoint_name) else {
            let unknown = Diagnostic::unknown("endpoint", endpoint_name, endpoints.keys());
            if arm.endpoint.is_some() {
                return Err(unknown.under(["arms", name, "endpoint"]));
            }
            let fix = "name the system under test `seat`, or give each arm an `endpoint`";
            return Err(unknown.with_fix(fix).under(["endpoints"]));
        };
        endpoint
            .check_params(&arm.params)
            .map_err(|e| e.under(["arms", name, "params"]))?;
        let price = match arm.model {
            // The endpoint's price is that of its own model.
            Some(_) => arm.price,
            None => arm.price.or(endpoint.price),
        };
        Ok(Self {
            name: name.to_owned(),
            endpoint: endpoint_name.to_owned(),
            price,
        })
    }
}
