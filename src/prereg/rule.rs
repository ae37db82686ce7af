//! A ship rule whose names all refer to something.

use indexmap::IndexMap;

use super::written::WrittenRule;
use super::{Condition, Stat, Track, confidence};
use crate::design::Arm;
use crate::diagnostic::Diagnostic;

#[derive(Clone, Debug)]
pub struct Rule {
    pub name: String,
    pub arm: String,
    /// `None` in a plan with one arm, where only means can be asked for.
    pub against: Option<String>,
    pub when: Vec<Condition>,
}

impl Rule {
    pub(super) fn new(
        name: &str,
        written: WrittenRule,
        arms: &IndexMap<String, Arm>,
        tracks: &[Track],
    ) -> Result<Self, Diagnostic> {
        let WrittenRule { arm, against, when } = written;
        if !arms.contains_key(&arm) {
            return Err(Diagnostic::unknown("arm", &arm, arms.keys()).under(["arm"]));
        }
        if let Some(against) = &against {
            check_against(against, &arm, arms).map_err(|e| e.under(["against"]))?;
        }
        if when.is_empty() {
            let problem = "a rule with no condition would always ship";
            return Err(Diagnostic::new(problem, "add a condition").under(["when"]));
        }
        let against = against.or_else(|| arms.keys().find(|other| **other != arm).cloned());
        let rule = Self {
            name: name.to_owned(),
            arm,
            against,
            when,
        };
        for (index, condition) in rule.when.iter().enumerate() {
            rule.check(condition, tracks)
                .map_err(|e| e.under([index]).under(["when"]))?;
        }
        Ok(rule)
    }

    /// Whether any of its conditions reads this arm on this track.
    pub fn reads(&self, track: &str, arm: &str) -> bool {
        let mut on_track = self.when.iter().filter(|condition| condition.track == track);
        on_track.any(|condition| self.reads_in(condition, arm))
    }

    /// Whether one of its conditions reads this arm. A mean is of the rule's own arm alone.
    pub fn reads_in(&self, condition: &Condition, arm: &str) -> bool {
        let compares = !matches!(condition.stat, Stat::Mean(_));
        self.arm == arm || compares && self.against.as_deref() == Some(arm)
    }

    fn check(&self, condition: &Condition, tracks: &[Track]) -> Result<(), Diagnostic> {
        let Some(track) = tracks.iter().find(|track| track.name == condition.track) else {
            let known = tracks.iter().map(|track| &track.name);
            return Err(Diagnostic::unknown("track", &condition.track, known));
        };
        let Some(measure) = track.measure(&condition.metric) else {
            let known = track.measures().map(|(name, _)| name);
            return Err(Diagnostic::unknown("metric", &condition.metric, known));
        };
        let compares = !matches!(condition.stat, Stat::Mean(_));
        if compares && self.against.is_none() {
            let fix = "add a second arm, or use `mean`";
            return Err(Diagnostic::new("there is no arm to compare against", fix));
        }
        for arm in self.against.iter().chain([&self.arm]) {
            if self.reads_in(condition, arm) && track.arm(arm).is_none() {
                let problem = format!("the track `{}` does not ask the arm `{arm}`", track.name);
                return Err(Diagnostic::new(problem, "add it to that track's `arms`"));
            }
        }
        confidence::check_condition(track, condition)?;
        condition.check_units(track.scale(measure))
    }
}

fn check_against(against: &str, arm: &str, arms: &IndexMap<String, Arm>) -> Result<(), Diagnostic> {
    if !arms.contains_key(against) {
        return Err(Diagnostic::unknown("arm", against, arms.keys()));
    }
    if against == arm {
        let problem = format!("`{arm}` is compared against itself");
        return Err(Diagnostic::new(problem, "name another arm"));
    }
    Ok(())
}
