use std::path::PathBuf;

use super::{Console, Exit};
use crate::error::Result;
use crate::foreign;
use crate::stats::Level;

/// Compute paired statistics from scores that you already have
///
/// Reads a table with the columns item, arm and score (and cluster and stratum, if any), or the logs of Inspect,
/// promptfoo or lm-eval. An empty score, a missing partner or a failed judge call is a void.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  bench compare scores.csv --against control\n  bench compare baseline.eval candidate.eval"
)]
pub struct Args {
    /// Score tables or logs; the first arm is the baseline
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The arm to compare the others against; the first unless given
    #[arg(long, value_name = "ARM")]
    against: Option<String>,
    /// The scorer, metric or column to read, where there are several
    #[arg(long, value_name = "NAME")]
    metric: Option<String>,
    /// The two-sided confidence level
    #[arg(long, default_value = "0.95")]
    level: Level,
    /// Allow so many voids, and bound the result at their worst
    #[arg(long, default_value_t = 0, value_name = "K")]
    tolerate_voids: usize,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<Exit> {
        let rows = foreign::read_scores(&self.files, self.metric.as_deref())?;
        console.summary(
            None,
            &foreign::compare(&rows, self.against.as_deref(), self.level, self.tolerate_voids)?,
            None,
        )
    }
}
