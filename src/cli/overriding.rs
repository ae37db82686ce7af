use serde_json::json;

use super::{Console, Exit};
use crate::diagnostic::Diagnostic;
use crate::error::Result;
use crate::ledger::Overrides;
use crate::prereg::Root;
use crate::report::Block;

/// Set a switch by hand, on record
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
        let setting = self.setting.as_deref().and_then(|setting| setting.split_once('='));
        let (name, value) = match (&self.clear, setting) {
            (Some(name), _) => {
                Overrides::clear(&root, name, &self.reason)?;
                (name.as_str(), None)
            }
            (None, Some((name, text))) if !text.is_empty() => {
                (name, Some(Overrides::set(&root, name, text, &self.reason)?))
            }
            (None, _) => {
                let fix = "write NAME=VALUE, such as NEW=on";
                return Err(Diagnostic::new("this is not a switch and its value", fix).into());
            }
        };
        let done = match &value {
            Some(value) => format!("{name}={value} in every gate, whatever the rules say."),
            None => format!("{name} follows the ship rules again."),
        };
        console.result(&json!({"switch": name, "value": value, "reason": self.reason}), || {
            vec![Block::Text(format!("{done} Commit results/overrides.jsonl."))]
        })?;
        if Overrides::are_ignored_by_git(&root) {
            console.warn(
                "git ignores results/overrides.jsonl, so CI and other clones will not get this override; \
                 add it with `git add --force results/overrides.jsonl`",
            );
        }
        Ok(Exit::Done)
    }
}
