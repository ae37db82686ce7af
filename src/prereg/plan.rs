//! A checked plan: every name in it refers to something.

use indexmap::IndexMap;
use serde_json::Value;

use super::audit::Audit;
use super::calibration::Calibration;
use super::included::Included;
use super::names::{LONGEST_NAME, check_name};
use super::rule::Rule;
use super::track::Track;
use super::written::{Analysis, Budget, Written, WrittenRule, WrittenTrack};
use super::{arms, confidence};
use crate::design::{Arm, Design, limit_trials};
use crate::diagnostic::Diagnostic;
use crate::endpoint::Endpoint;
use crate::stats::Level;
use crate::trial::Switches;
use crate::yaml::Node;

#[derive(Clone, Debug)]
pub struct Plan {
    pub id: String,
    pub hypothesis: Option<String>,
    pub endpoints: IndexMap<String, Endpoint>,
    /// The live values.
    pub switches: Switches,
    /// Each arm has a value for every switch.
    pub arms: IndexMap<String, Arm>,
    pub tracks: Vec<Track>,
    pub design: Design,
    pub budget: Budget,
    pub analysis: Analysis,
    pub rules: Vec<Rule>,
    /// One for each judge that has `labels`.
    pub calibrations: Vec<Calibration>,
    pub audit: Option<Audit>,
    pub fingerprint: Vec<String>,
    /// Whether the text of items and replies is kept out of git.
    pub private: bool,
    /// The values as written, with every suite inline. They are what is sealed and stored.
    pub values: Value,
}

impl Plan {
    /// Checks a tree in which every suite, and the text of every included file, is inline. A mistake has the keys that
    /// lead to it, and no file or line yet.
    ///
    /// Stored runs are read through this too, so a new check that an old plan could fail belongs in `Prereg::load`.
    pub fn read(tree: &Node) -> Result<Self, Diagnostic> {
        check_format(tree)?;
        let (mut written, values) = read_keys(tree)?;
        check_names_and_endpoints(&written)?;
        check_fingerprint(&written.fingerprint).map_err(|e| e.under(["fingerprint"]))?;

        let design = written.design.take().unwrap_or(Design::Paired {});
        design.check().map_err(|e| e.under(["design"]))?;
        check_sections(&design, &written)?;
        check_private(&design, written.private)?;

        let mut arms = design.arms().unwrap_or(written.arms);
        for (name, arm) in &mut arms {
            arms::complete(arm, &written.switches).map_err(|e| e.under(keys_of_arm(&design, name)))?;
        }
        let tracks = read_tracks(written.tracks, &design, &arms, &written.endpoints)?;
        let rules = read_rules(written.ship, &arms, &tracks)?;
        let mut plan = Self {
            id: written.id,
            hypothesis: written.hypothesis,
            endpoints: written.endpoints,
            switches: written.switches,
            arms,
            tracks,
            design,
            budget: written.budget,
            analysis: written.analysis,
            rules,
            calibrations: Vec::new(),
            audit: None,
            fingerprint: written.fingerprint,
            private: written.private,
            values,
        };
        plan.read_judged_metrics()?;
        plan.check_looks()?;
        plan.check_size(plan.tracks.iter().map(|track| track.n.unwrap_or(1)))?;
        Ok(plan)
    }

    /// The first release had no limit on the length of an arm's name, so stored plans are not held to it.
    pub(super) fn check_arm_names(&self) -> Result<(), Diagnostic> {
        let mut names = self.arms.keys();
        match names.find(|name| name.len() > LONGEST_NAME) {
            Some(name) if self.design.is_paired() => {
                let problem = format!("this arm's name is past the limit of {LONGEST_NAME} bytes");
                Err(Diagnostic::new(problem, "shorten it").under(["arms", name]))
            }
            _ => Ok(()),
        }
    }

    /// The level of each rule, as the rules share the plan's error rate.
    pub fn rule_level(&self) -> Level {
        self.analysis.level.shared_among(self.rules.len())
    }

    /// Refuses a run of too many trials, given each track's number of items.
    pub fn check_size(&self, items: impl IntoIterator<Item = usize>) -> Result<(), Diagnostic> {
        let mut trials: usize = 0;
        for (track, items) in self.tracks.iter().zip(items) {
            trials = trials.saturating_add(items.saturating_mul(track.trials_per_item()));
            limit_trials(trials, "lower `n` or `repeats`, or split the experiment")
                .map_err(|e| e.under(["tracks", &track.name]))?;
        }
        Ok(())
    }

    /// The keys under which an arm's templates are written.
    pub fn keys_of_arm<'a>(&self, arm: &'a str) -> Vec<&'a str> {
        keys_of_arm(&self.design, arm)
    }
}

fn keys_of_arm<'a>(design: &Design, arm: &'a str) -> Vec<&'a str> {
    if design.is_paired() {
        vec!["arms", arm]
    } else {
        vec!["design"]
    }
}

/// This comes first, since a later format may have keys that this release would call unknown.
fn check_format(tree: &Node) -> Result<(), Diagnostic> {
    match tree.get("format").and_then(Node::text) {
        None | Some("1") => Ok(()),
        Some(format) => {
            let problem = format!("this release reads format 1, not `{format}`");
            Err(Diagnostic::new(problem, "write `format: 1`, or use a newer bench").under(["format"]))
        }
    }
}

/// The keys as types, which see an included file's content, and as values to be sealed, which keep its path too.
fn read_keys(tree: &Node) -> Result<(Written, Value), Diagnostic> {
    let files = Included::all_in(tree)?;
    let mut tree = tree.clone();
    for file in &files {
        tree.replace_at(&file.keys, file.content()?);
    }
    let written = tree.read()?;
    // This must follow the reading, which notes where a scalar such as `1.10` is a text and not a number.
    let mut values = tree.to_json();
    for file in &files {
        file.store_in(&mut values);
    }
    Ok((written, values))
}

fn check_names_and_endpoints(written: &Written) -> Result<(), Diagnostic> {
    check_name("prereg", &written.id, "_-.").map_err(|e| e.under(["id"]))?;
    for (name, endpoint) in &written.endpoints {
        endpoint.check().map_err(|e| e.under(["endpoints", name]))?;
    }
    for name in written.switches.keys() {
        check_name("switch", name, "_-.").map_err(|e| e.under(["switches", name]))?;
    }
    Ok(())
}

fn check_fingerprint(globs: &[String]) -> Result<(), Diagnostic> {
    for (index, glob) in globs.iter().enumerate() {
        if let Err(error) = glob::Pattern::new(glob) {
            let problem = format!("this is not a glob: {}", error.msg);
            return Err(Diagnostic::new(problem, "write one such as app/**/*.py").under([index]));
        }
    }
    Ok(())
}

/// Refuses a plan that lacks a section which its design needs, or has one which the design makes itself.
fn check_private(design: &Design, is_private: bool) -> Result<(), Diagnostic> {
    if !is_private || design.can_be_private() {
        return Ok(());
    }
    let name = design.name();
    let problem = format!("the {name} design draws its finding from the text of its trials, so it cannot be private");
    let fix = "remove `private`, and keep this prereg's folder under results/ out of git";
    Err(Diagnostic::new(problem, fix).under(["private"]))
}

fn check_sections(design: &Design, written: &Written) -> Result<(), Diagnostic> {
    let missing = |key| {
        let fix = format!("add `{key}:` with at least one entry");
        Diagnostic::new(format!("`{key}` is missing or empty"), fix).under([key])
    };
    let unwanted = |key| {
        let problem = format!("the {} design takes no `{key}`", design.name());
        Diagnostic::new(problem, "remove them").under([key])
    };
    let is_paired = design.is_paired();
    if is_paired && written.arms.is_empty() {
        return Err(missing("arms"));
    }
    if !is_paired && !written.arms.is_empty() {
        return Err(unwanted("arms"));
    }
    if !is_paired && !written.ship.is_empty() {
        return Err(unwanted("ship"));
    }
    let has_own_track = design.own_track().is_some();
    if has_own_track && !written.tracks.is_empty() {
        return Err(unwanted("tracks"));
    }
    if !has_own_track && written.tracks.is_empty() {
        return Err(missing("tracks"));
    }
    if !is_paired && written.tracks.len() > 1 {
        let problem = format!("the {} design takes one track", design.name());
        return Err(Diagnostic::new(problem, "remove the others").under(["tracks"]));
    }
    Ok(())
}

fn read_tracks(
    written: IndexMap<String, WrittenTrack>,
    design: &Design,
    arms: &IndexMap<String, Arm>,
    endpoints: &IndexMap<String, Endpoint>,
) -> Result<Vec<Track>, Diagnostic> {
    if let Some(own) = design.own_track() {
        return Ok(vec![Track::of_design(own, arms, endpoints)?]);
    }
    let mut tracks = Vec::new();
    for (name, track) in written {
        let track = Track::new(&name, track, arms, endpoints)?;
        if !design.is_paired() {
            check_unpaired(&track)?;
        }
        tracks.push(track);
    }
    Ok(tracks)
}

/// Refuses what only a paired comparison can analyse.
fn check_unpaired(track: &Track) -> Result<(), Diagnostic> {
    if track.repeats > 1 {
        let problem = "this design takes its trials to be independent, and repeats of one are not";
        let fix = "remove `repeats`, and raise `design.trials`";
        return Err(Diagnostic::new(problem, fix).under(["tracks", &track.name, "repeats"]));
    }
    confidence::refuse_outside_paired_design(track)
}

fn read_rules(
    written: IndexMap<String, WrittenRule>,
    arms: &IndexMap<String, Arm>,
    tracks: &[Track],
) -> Result<Vec<Rule>, Diagnostic> {
    let mut rules: Vec<Rule> = Vec::new();
    for (name, rule) in written {
        let rule = Rule::new(&name, rule, arms, tracks).map_err(|e| e.under(["ship", &name]))?;
        if let Some(first) = rules.iter().find(|other| other.arm == rule.arm) {
            let problem = format!("the arm `{}` already has the rule `{}`", rule.arm, first.name);
            return Err(Diagnostic::new(problem, "join the conditions in one rule").under(["ship", &name, "arm"]));
        }
        rules.push(rule);
    }
    Ok(rules)
}
