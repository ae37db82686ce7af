use std::path::PathBuf;

use super::{Console, Exit};
use crate::error::Result;
use crate::foreign::{self, Comparison};
use crate::stats::{Level, Limits, Methods};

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
    /// The sheet of an Excel file; the first unless given
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// The two-sided confidence level
    #[arg(long, default_value = "0.95")]
    level: Level,
    /// Allow so many voids, and bound the result at their worst
    #[arg(long, default_value_t = 0, value_name = "K")]
    tolerate_voids: usize,
    /// The lowest and highest possible score, such as 1,5. With it, intervals keep their level on skewed scores
    #[arg(long, value_name = "LOW,HIGH", value_parser = limits, allow_hyphen_values = true)]
    scale: Option<Limits>,
    /// Use plain t intervals, which are narrower on few items and wrong more often
    #[arg(long)]
    approximate: bool,
}

fn limits(text: &str) -> std::result::Result<Limits, &'static str> {
    let number = |part: &str| part.trim().parse::<f64>().ok();
    let numbers = text
        .split_once(',')
        .and_then(|(low, high)| number(low).zip(number(high)));
    match numbers {
        Some((low, high)) if low < high && (high - low).is_finite() => Ok(Limits { low, high }),
        _ => Err("write the lowest possible score, a comma, and the highest, such as 1,5"),
    }
}

impl Args {
    pub fn run(self, console: &Console) -> Result<Exit> {
        let scores = foreign::read_scores(&self.files, self.metric.as_deref(), self.sheet.as_deref())?;
        let comparison = Comparison {
            against: self.against.as_deref(),
            level: self.level,
            tolerate_voids: self.tolerate_voids,
            scale: self.scale,
            methods: if self.approximate {
                Methods::Released
            } else {
                Methods::Current
            },
        };
        console.summary(None, &comparison.of(&scores)?, None)
    }
}
