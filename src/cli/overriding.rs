use serde_json::json;

use super::{Console, Exit};
use crate::diagnostic::Diagnostic;
use crate::error::Result;
use crate::ledger::Overrides;
use crate::prereg::{Prereg, Root};
use crate::report::Block;
use crate::trial::Switch;

/// Set a switch by an operator's call, on record
///
/// It holds for the whole root until it is cleared. It changes the flag, and never a rule's outcome.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  bench override MEMSTORE_CAUSAL_V2=on --reason \"a plain bug fix\"\n  bench override --clear MEMSTORE_CAUSAL_V2 --reason \"reverted\""
)]
pub struct Args {
    /// The switch and its value
    #[arg(
        value_name = "NAME=VALUE",
        required_unless_present = "clear",
        conflicts_with = "clear"
    )]
    setting: Option<String>,
    /// End this switch's override
    #[arg(long, value_name = "NAME")]
    clear: Option<String>,
    /// Why; it is kept in results/overrides.jsonl
    #[arg(long, value_name = "TEXT", value_parser = super::reason)]
    reason: String,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<Exit> {
        let root = Root::around_here()?;
        let in_force = Overrides::read(&root)?.0;
        let (name, value) = match (
            &self.clear,
            self.setting.as_deref().and_then(|setting| setting.split_once('=')),
        ) {
            (Some(name), _) if !in_force.contains_key(name) => {
                return Err(Diagnostic::new(
                    format!("`{name}` has no override"),
                    "see those in force with `bench status`",
                )
                .into());
            }
            (Some(name), _) => (name.as_str(), None),
            (None, Some((name, value))) if !value.is_empty() => (name, Some(checked(&root, name, value)?)),
            _ => {
                return Err(
                    Diagnostic::new("this is not a switch and its value", "write NAME=VALUE, such as NEW=on").into(),
                );
            }
        };
        Overrides::record(&root, name, value.clone(), &self.reason)?;
        console.result(&json!({"switch": name, "value": value, "reason": self.reason}), || {
            let done = value
                .as_ref()
                .map_or(format!("{name} follows the ship rules again."), |value| {
                    format!("{name}={value} in every gate, whatever the rules say.")
                });
            vec![Block::Text(format!("{done} Commit results/overrides.jsonl."))]
        })?;
        Ok(Exit::Done)
    }
}

/// A misspelt name or value would be an override that silently does nothing.
fn checked(root: &Root, name: &str, text: &str) -> std::result::Result<Switch, Diagnostic> {
    let plans: Vec<_> = root
        .preregs()
        .iter()
        .filter_map(|(_, file)| Prereg::load(file).ok())
        .map(|prereg| prereg.plan)
        .collect();
    let arms = plans
        .iter()
        .flat_map(|plan| plan.arms.values().map(|arm| &arm.switches).chain([&plan.switches]));
    let known: Vec<&Switch> = arms.filter_map(|switches| switches.get(name)).collect();
    if known.is_empty() {
        let names: indexmap::IndexSet<&String> = plans.iter().flat_map(|plan| plan.switches.keys()).collect();
        return Err(Diagnostic::unknown("switch", name, names));
    }
    let is_flag = known.iter().all(|value| matches!(value, Switch::Flag(_)));
    match (Switch::parse(text), text) {
        (_, "1" | "0") if is_flag => Ok(Switch::Flag(text == "1")),
        (Switch::Number(_) | Switch::Text(_), _) if is_flag => Err(Diagnostic::new(
            format!("`{name}` is on or off, not `{text}`"),
            format!("write {name}=on or {name}=off"),
        )),
        (Switch::Number(_), _) if known.iter().all(|value| matches!(value, Switch::Text(_))) => {
            Ok(Switch::Text(text.to_owned()))
        }
        (value, _) => Ok(value),
    }
}
