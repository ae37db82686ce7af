//! A checked plan: every name in it refers to something.

use indexmap::IndexMap;
use serde_json::Value;

use super::confidence;
use super::included::Included;
use super::written::Analysis;
use super::{Budget, Rule, Track, Written};
use crate::design::{Arm, Design, limit_trials};
use crate::diagnostic::Diagnostic;
use crate::endpoint::Endpoint;
use crate::stats::Level;
use crate::trial::{Switch, Switches, column};
use crate::yaml::Node;

const LONGEST_NAME: usize = 100;

/// The columns that give an item away.
const ANSWERS: [&str; 2] = [column::ANSWER, "truth"];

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
    pub fingerprint: Vec<String>,
    /// Whether the text of items and replies is kept out of git.
    pub private: bool,
    /// The values as written, with every suite inline. They are what is sealed and stored.
    pub values: Value,
}

impl Plan {
    /// Checks a tree in which every suite, and the text of every included file, is inline. A mistake has keys, and no place yet.
    ///
    /// Stored runs are read through this too, so a new check that an old plan could fail belongs in `Prereg::load`.
    pub fn read(tree: &Node) -> Result<Self, Diagnostic> {
        if let Some(format) = tree.get("format").and_then(Node::text).filter(|format| *format != "1") {
            let problem = format!("this release reads format 1, not `{format}`");
            return Err(Diagnostic::new(problem, "write `format: 1`, or use a newer bench").under(["format"]));
        }
        let included = Included::all_in(tree)?;
        let mut tree = tree.clone();
        for included in &included {
            tree.replace_at(&included.keys, included.content()?);
        }
        let Written {
            _format,
            id,
            hypothesis,
            endpoints,
            switches,
            arms,
            tracks,
            design,
            budget,
            analysis,
            ship,
            fingerprint,
            private,
        } = tree.read()?;
        check_name("prereg", &id, "_-.").map_err(|e| e.under(["id"]))?;
        for (name, endpoint) in &endpoints {
            endpoint.check().map_err(|e| e.under(["endpoints", name]))?;
        }
        for name in switches.keys() {
            check_name("switch", name, "_-.").map_err(|e| e.under(["switches", name]))?;
        }
        for (index, glob) in fingerprint.iter().enumerate() {
            glob::Pattern::new(glob).map_err(|error| {
                Diagnostic::new(
                    format!("this is not a glob: {}", error.msg),
                    "write one such as app/**/*.py",
                )
                .under([index])
                .under(["fingerprint"])
            })?;
        }
        let design = design.unwrap_or(Design::Paired {});
        design.check().map_err(|e| e.under(["design"]))?;
        check_sections(&design, arms.len(), tracks.len(), ship.len())?;

        let mut arms = design.arms().unwrap_or(arms);
        for (name, arm) in &mut arms {
            resolve(arm, &switches).map_err(|e| e.under(keys_of_arm(&design, name)))?;
        }
        let tracks = match design.own_track() {
            Some(own) => vec![Track::of_design(own, &arms, &endpoints)?],
            None => tracks
                .into_iter()
                .map(|(name, track)| Track::new(&name, track, &arms, &endpoints))
                .collect::<Result<_, _>>()?,
        };
        if let Some(track) = tracks.iter().find(|track| track.repeats > 1 && !design.is_paired()) {
            let problem = "this design takes its trials to be independent, and repeats of one are not";
            return Err(
                Diagnostic::new(problem, "remove `repeats`, and raise `design.trials`").under([
                    "tracks",
                    &track.name,
                    "repeats",
                ]),
            );
        }
        if !design.is_paired() {
            tracks.iter().try_for_each(confidence::refuse_outside_paired_design)?;
        }
        let mut rules: Vec<Rule> = Vec::new();
        for (name, written) in ship {
            let rule = Rule::new(&name, written, &arms, &tracks).map_err(|e| e.under(["ship", &name]))?;
            if let Some(first) = rules.iter().find(|other| other.arm == rule.arm) {
                let problem = format!("the arm `{}` already has the rule `{}`", rule.arm, first.name);
                return Err(Diagnostic::new(problem, "join the conditions in one rule").under(["ship", &name, "arm"]));
            }
            rules.push(rule);
        }
        let mut values = tree.to_json();
        for included in &included {
            included.store_in(&mut values);
        }
        let plan = Self {
            id,
            hypothesis,
            endpoints,
            switches,
            arms,
            tracks,
            design,
            budget,
            analysis,
            rules,
            fingerprint,
            private,
            values,
        };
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

/// Names become file names, environment variables and parts of conditions.
pub(super) fn check_name(what: &str, name: &str, marks: &str) -> Result<(), Diagnostic> {
    let starts_well = name.starts_with(|c: char| c.is_alphanumeric() || c == '_');
    if starts_well && name.len() <= LONGEST_NAME && name.chars().all(|c| c.is_alphanumeric() || marks.contains(c)) {
        return Ok(());
    }
    Err(Diagnostic::new(
        format!("this cannot be the name of a {what}"),
        format!("use up to {LONGEST_NAME} letters, digits and `{marks}`, starting with a letter or a digit"),
    ))
}

fn check_sections(design: &Design, arms: usize, tracks: usize, rules: usize) -> Result<(), Diagnostic> {
    let missing = |key| {
        Err(Diagnostic::new(
            format!("`{key}` is missing or empty"),
            format!("add `{key}:` with at least one entry"),
        )
        .under([key]))
    };
    let extra = |key| {
        Err(Diagnostic::new(format!("the {} design takes no `{key}`", design.name()), "remove them").under([key]))
    };
    match (design.is_paired(), design.own_track().is_some()) {
        (true, _) if arms == 0 => missing("arms"),
        (false, _) if arms > 0 => extra("arms"),
        (false, _) if rules > 0 => extra("ship"),
        (_, true) if tracks > 0 => extra("tracks"),
        (_, false) if tracks == 0 => missing("tracks"),
        (false, false) if tracks > 1 => Err(Diagnostic::new(
            format!("the {} design takes one track", design.name()),
            "remove the others",
        )
        .under(["tracks"])),
        _ => Ok(()),
    }
}

/// Checks an arm's names, and gives it the live value of each switch that it leaves out.
fn resolve(arm: &mut Arm, live: &Switches) -> Result<(), Diagnostic> {
    let unknown = |name: &str| match Diagnostic::unknown("switch", name, live.keys()) {
        unknown if live.is_empty() => unknown.with_fix("list it, with its live value, under the top-level `switches`"),
        unknown => unknown,
    };
    if let Some(name) = arm.switches.keys().find(|name| !live.contains_key(*name)) {
        return Err(unknown(name).under(["switches", name]));
    }
    for (name, value) in &arm.switches {
        let (pair, words) = ([value, &live[name]], ["yes", "no"]);
        let is_yes_or_no = |value: &&Switch| words.iter().any(|word| value.to_string().eq_ignore_ascii_case(word));
        if let Some(word) = pair
            .into_iter()
            .find(is_yes_or_no)
            .filter(|_| pair.iter().any(|one| matches!(one, Switch::Flag(_))))
        {
            let problem = format!("`{name}` is on or off in one place, and the text `{word}` in another");
            return Err(Diagnostic::new(problem, "write `on` or `off` in both").under(["switches", name]));
        }
    }
    for (key, template) in arm.templates() {
        if let Some(column) = ANSWERS
            .into_iter()
            .find(|column| template.reads(column) && !arm.columns.contains_key(*column))
        {
            let problem = format!("this template shows the seat the item's `{column}`");
            return Err(Diagnostic::new(
                problem,
                format!("remove `{column}` from it: only scorers may read the answer"),
            )
            .under([key]));
        }
        let mut named = template
            .variables()
            .filter_map(|variable| variable.strip_prefix("switches.")?.split('.').next());
        if let Some(name) = named.find(|name| !live.contains_key(*name)) {
            return Err(unknown(name).under([key]));
        }
    }
    arm.switches = live
        .clone()
        .into_iter()
        .chain(std::mem::take(&mut arm.switches))
        .collect();
    Ok(())
}
