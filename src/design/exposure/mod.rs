//! Which memories, documents or examples help? Each trial shows a few, drawn from a pool in a balanced random design.

mod balance;
#[cfg(test)]
mod tests;
mod utility;

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::limit::limit_trials;
use crate::diagnostic::Diagnostic;
use crate::table::Table;
use crate::trial::{Item, Template};

pub use utility::{Decision, Utility, outline};

/// The column that holds a trial's pool rows.
const EXPOSED: &str = "exposed";
/// Their places in the pool, so that results keep the pool's order where its file is absent.
const PLACES: &str = "exposed_places";

/// The whole design is held in memory while it is mixed.
const MOST_EXPOSURES: usize = 50_000_000;

const DEFAULT_PROMPT: &str = "{% for entry in exposed %}{{ entry.text }}\n{% endfor %}\n{{ question }}";

/// Measures what each entry of a pool adds to the track's first score.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Exposure {
    /// A table with the columns `id` and `text`.
    pub pool: PathBuf,
    /// The pool's encoding, if it is not UTF-8.
    pub encoding: Option<String>,
    /// How many entries each trial shows.
    pub slots: NonZeroUsize,
    /// How many trials to run. The track's items are cycled.
    pub trials: NonZeroUsize,
    /// How many times worse it is to forget a helpful entry than to keep a harmful one.
    #[serde(default = "default_lambda")]
    pub lambda: f64,
    /// Decides which entries each trial shows.
    #[serde(default)]
    pub seed: u64,
    /// A template over the item's columns and `exposed`, a list of pool rows. By default, their texts and then the question.
    pub prompt: Option<Template>,
}

fn default_lambda() -> f64 {
    3.0
}

impl Exposure {
    pub fn check(&self) -> Result<(), Diagnostic> {
        limit_trials(self.trials(), "lower `trials`").map_err(|mistake| mistake.under(["trials"]))?;
        let (key, problem, fix) = if self.exposures() > MOST_EXPOSURES {
            (
                "slots",
                "`trials` times `slots` is past the limit of 50 million exposures a run",
                "lower one of them",
            )
        } else if !(self.lambda > 0.0 && self.lambda <= 1e6) {
            (
                "lambda",
                "`lambda` is a ratio of two costs",
                "write a number above 0 and at most 1000000, such as 3",
            )
        } else if !self.prompt().reads(EXPOSED) {
            (
                "prompt",
                "this prompt never reads `exposed`",
                "add `{% for row in exposed %}{{ row.text }}{% endfor %}`",
            )
        } else {
            return Ok(());
        };
        Err(Diagnostic::new(problem, fix).under([key]))
    }

    pub fn trials(&self) -> usize {
        self.trials.get()
    }

    fn exposures(&self) -> usize {
        self.trials().saturating_mul(self.slots.get())
    }

    pub fn prompt(&self) -> Template {
        self.prompt
            .clone()
            .unwrap_or_else(|| Template::built_in(DEFAULT_PROMPT))
    }

    /// Gives `sink` the run's items: `items` cycled to `trials`, each with its own id and the pool rows that it shows.
    pub fn deal(
        &self,
        root: &Path,
        items: &[Item],
        sink: &mut dyn FnMut(Item) -> Result<(), Diagnostic>,
    ) -> Result<(), Diagnostic> {
        self.check()?;
        if items.is_empty() {
            return Err(Diagnostic::new(
                "the track has no items to cycle",
                "give its suite at least one",
            ));
        }
        if let Some(column) = [EXPOSED, PLACES]
            .iter()
            .find(|&&c| items.iter().any(|i| i.columns.contains_key(c)))
        {
            let problem = format!("the track's items have a column `{column}`, which this design fills itself");
            return Err(Diagnostic::new(problem, "rename that column"));
        }
        let pool = self.read_pool(&root.join(&self.pool))?;
        let rows = balance::rows(pool.len(), self.slots.get(), self.trials(), self.seed);
        for (trial, (item, places)) in items.iter().cycle().zip(rows).enumerate() {
            let exposed: Value = places.iter().map(|&place| pool[place as usize].clone()).collect();
            let id = format!("{}#{}", item.id(), trial + 1);
            sink(item.clone().with("id", id).with(EXPOSED, exposed).with(PLACES, places))?;
        }
        Ok(())
    }

    fn read_pool(&self, file: &Path) -> Result<Vec<Value>, Diagnostic> {
        let mut pool = Vec::new();
        let mut lines = HashMap::new();
        Table {
            encoding: self.encoding.as_deref(),
            ..Table::new(file, &["id", "text"])
        }
        .each_row(|row| {
            let refuse = |problem: String, fix| Err(Diagnostic::new(problem, fix));
            let entry = Item { columns: row.cells };
            if let Some(column) = ["id", "text"].into_iter().find(|column| entry.text(column).is_none()) {
                return refuse(
                    format!("this entry has no `{column}`"),
                    "give each entry an `id` and a `text`",
                );
            }
            if let Some(first) = lines.insert(entry.id().to_owned(), row.line) {
                return refuse(
                    format!("the id `{}` is also on line {first}", entry.id()),
                    "make each id unique",
                );
            }
            if pool.len() == self.exposures() {
                let problem = format!(
                    "`trials` times `slots` is {}, too few to show every entry",
                    self.exposures()
                );
                return refuse(problem, "raise `trials` or `slots`, or shorten the pool");
            }
            pool.push(entry.columns.into());
            Ok(())
        })?;
        if pool.len() <= self.slots.get() {
            let problem = format!(
                "a pool of {} is too small: a trial must leave some entry out",
                pool.len()
            );
            return Err(Diagnostic::new(problem, "lower `slots`, or add entries to the pool").under(["slots"]));
        }
        Ok(pool)
    }
}
