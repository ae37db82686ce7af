//! `results/overrides.jsonl`: switches that an operator has set by hand. They change flags, and never a result.

use std::path::PathBuf;

use indexmap::{IndexMap, IndexSet};
use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::run_list::keep_mergeable;
use crate::diagnostic::Diagnostic;
use crate::error::Result;
use crate::prereg::{Plan, Prereg, Root};
use crate::store::git::{self, Treatment};
use crate::store::{Line, Stored, append_line, now, read_lines};
use crate::trial::Switch;

/// The overrides in force, by switch.
#[derive(Clone, Default)]
pub struct Overrides(pub IndexMap<String, Override>);

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Override {
    pub value: Switch,
    pub reason: String,
    #[schemars(with = "String")]
    pub at: Timestamp,
}

#[derive(Serialize, Deserialize)]
struct Change {
    format: u64,
    at: Timestamp,
    switch: String,
    /// `None` clears the override.
    #[serde(deserialize_with = "Option::deserialize")]
    value: Option<Switch>,
    reason: String,
}

impl Line for Change {
    const STORED: Stored = Stored::Override;
    /// The last line may be the one that turned a flag off in an incident.
    const SKIPS_TORN_LINE: bool = false;
}

impl Overrides {
    pub fn read(root: &Root) -> Result<Self> {
        Ok(Self::after(read_changes(root)?))
    }

    /// A git merge may put lines in any order, so the latest time wins. Of equal times, the later line does.
    fn after(mut changes: Vec<Change>) -> Self {
        changes.sort_by_key(|change| change.at);
        let mut in_force = IndexMap::new();
        for change in changes {
            let Change { at, switch, reason, .. } = change;
            match change.value {
                Some(value) => in_force.insert(switch, Override { value, reason, at }),
                None => in_force.shift_remove(&switch),
            };
        }
        Self(in_force)
    }

    /// Overrides a switch with the value that `text` spells, and gives that value.
    pub fn set(root: &Root, switch: &str, text: &str, reason: &str) -> Result<Switch> {
        let preregs = root.preregs().iter();
        let loaded = preregs.filter_map(|(_, file)| Prereg::load_in(root, file).ok());
        let plans: Vec<Plan> = loaded.map(|prereg| prereg.plan).collect();
        let value = read_value(&plans, switch, text)?;
        record(root, switch, Some(value.clone()), reason)?;
        Ok(value)
    }

    pub fn clear(root: &Root, switch: &str, reason: &str) -> Result<()> {
        if !Self::read(root)?.0.contains_key(switch) {
            let problem = format!("`{switch}` has no override");
            return Err(Diagnostic::new(problem, "see those in force with `bench status`").into());
        }
        record(root, switch, None, reason)
    }

    /// Whether git ignores the file, so that no clone will get the overrides.
    pub fn are_ignored_by_git(root: &Root) -> bool {
        git::treatment(root.path(), &file(root)) == Treatment::Ignored
    }
}

fn file(root: &Root) -> PathBuf {
    root.results().join("overrides.jsonl")
}

fn read_changes(root: &Root) -> Result<Vec<Change>> {
    read_lines(&file(root)).map_err(|e| e.with_fix("restore it from git, or correct that line"))
}

fn record(root: &Root, switch: &str, value: Option<Switch>, reason: &str) -> Result<()> {
    // Another machine's clock may be ahead of this one, and the new line must still win.
    let latest = read_changes(root)?.into_iter().map(|change| change.at).max();
    let after_latest = latest.map(|at| at.checked_add(SignedDuration::from_millis(1)).unwrap_or(at));
    let change = Change {
        format: Stored::Override.latest_format(),
        at: now().max(after_latest.unwrap_or_default()),
        switch: switch.to_owned(),
        value,
        reason: reason.to_owned(),
    };
    keep_mergeable(root)?;
    append_line(&file(root), &change)
}

/// Reads a value as the type that the plans give this switch. A misspelt name or value would silently do nothing.
fn read_value(plans: &[Plan], name: &str, text: &str) -> std::result::Result<Switch, Diagnostic> {
    let mut known: Vec<&Switch> = Vec::new();
    for plan in plans {
        known.extend(plan.switches.get(name));
        known.extend(plan.arms.values().filter_map(|arm| arm.switches.get(name)));
    }
    if known.is_empty() {
        let names: IndexSet<&String> = plans.iter().flat_map(|plan| plan.switches.keys()).collect();
        return Err(Diagnostic::unknown("switch", name, names));
    }
    let is_flag = known.iter().all(|value| matches!(value, Switch::Flag(_)));
    let is_text = known.iter().all(|value| matches!(value, Switch::Text(_)));
    match Switch::parse(text) {
        _ if is_flag && (text == "1" || text == "0") => Ok(Switch::Flag(text == "1")),
        Switch::Number(_) | Switch::Text(_) if is_flag => Err(Diagnostic::new(
            format!("`{name}` is on or off, not `{text}`"),
            format!("write {name}=on or {name}=off"),
        )),
        Switch::Number(_) if is_text => Ok(Switch::Text(text.to_owned())),
        value => Ok(value),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn in_force(lines: &[(i64, Option<bool>)]) -> Option<Switch> {
        let change = |(second, value): &(i64, Option<bool>)| Change {
            format: 1,
            at: Timestamp::from_second(*second).unwrap(),
            switch: "NEW".to_owned(),
            value: value.map(Switch::Flag),
            reason: "a test".to_owned(),
        };
        let Overrides(mut overrides) = Overrides::after(lines.iter().map(change).collect());
        overrides.shift_remove("NEW").map(|found| found.value)
    }

    #[test]
    fn the_latest_time_wins_and_then_the_later_line() {
        assert_eq!(
            in_force(&[(2, Some(false)), (1, Some(true))]),
            Some(Switch::Flag(false))
        );
        assert_eq!(in_force(&[(2, Some(false)), (2, Some(true))]), Some(Switch::Flag(true)));
        assert_eq!(in_force(&[(3, None), (1, Some(true))]), None);
        assert_eq!(in_force(&[(2, Some(true)), (1, None)]), Some(Switch::Flag(true)));
    }
}
