use serde_json::json;

use super::{Console, Exit};
use crate::error::Result;
use crate::ledger::{self, Seal, WriteLock};
use crate::notice::{Notice, Notices};
use crate::prereg::Prereg;
use crate::report::Block;

/// Make a complete run's decision final
///
/// Later changes to the application, the questions, the prompts and the scorers no longer affect it. The prereg can then
/// be neither run again nor amended.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bench close first --reason \"shipped in pull request 412\"")]
pub struct Args {
    /// The prereg's path or id
    id: String,
    /// Why; it is kept in the seal
    #[arg(long, value_name = "TEXT", value_parser = super::reason)]
    reason: String,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<Exit> {
        let prereg = Prereg::find(&self.id)?;
        let id = &prereg.plan.id;
        let claim = WriteLock::sealed(&prereg.root, id, None)?;
        let mut earlier = None;
        if prereg.is_closed {
            earlier = Seal::require(&prereg)?.lock.closed;
        }
        let (closing, done) = match earlier {
            Some(closing) => (closing, "was already closed"),
            None => (ledger::close(&prereg, &claim, &self.reason)?, "is closed"),
        };
        let notices: Notices = closing.deviation().map(Notice::from).into_iter().collect();
        for notice in notices.iter() {
            console.warn(&notice.to_string());
        }
        let mut result = json!(notices);
        result["id"] = json!(id);
        result["closed"] = json!(closing);
        console.result(&result, || {
            vec![
                Block::Text(format!(
                    "`{id}` {done}, and the decision of run {} is final.",
                    closing.run
                )),
                Block::Text(format!("Commit sealed/{id}.lock.json and sealed/{id}.runs.jsonl.")),
            ]
        })?;
        Ok(Exit::Done)
    }
}
