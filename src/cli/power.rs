use serde_json::json;

use super::{Console, Exit};
use crate::analysis::Unit;
use crate::diagnostic::Diagnostic;
use crate::error::Result;
use crate::prereg::read_amount;
use crate::report::Block;
use crate::stats::{self, Level, MOST_ITEMS, USUAL_POWER};
use crate::words::{count, percent};

/// Give two of items, effect and power, and get the third
///
/// For a yes/no metric and the rule `diff_lower > 0`. Shares are written as 0.05, 5% or 5pp.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  bench power --discordance 0.3 --effect 5pp\n  bench power --discordance 0.3 --n 40"
)]
pub struct Args {
    /// The share of items on which the two arms disagree
    #[arg(long, value_parser = share)]
    discordance: f64,
    /// The number of items
    #[arg(long, value_parser = clap::value_parser!(u64).range(1..=MOST_ITEMS))]
    n: Option<u64>,
    /// The true gain; a loss is negative
    #[arg(long, value_parser = signed_share, allow_hyphen_values = true)]
    effect: Option<f64>,
    /// The chance of shipping such a gain [default: 0.8]
    #[arg(long, value_parser = share)]
    power: Option<f64>,
    /// The two-sided confidence level
    #[arg(long, default_value = "0.95")]
    level: Level,
}

fn signed_share(text: &str) -> std::result::Result<f64, &'static str> {
    text.strip_prefix('-')
        .map_or_else(|| share(text), |size| share(size).map(|size| -size))
}

fn share(text: &str) -> std::result::Result<f64, &'static str> {
    read_amount(text)
        .map(|(share, _)| share)
        .filter(|share| (0.0..=1.0).contains(share))
        .ok_or("write a share from 0 to 1, such as 0.05, 5% or 5pp")
}

impl Args {
    pub fn run(self, console: &Console) -> Result<Exit> {
        let Self { discordance, level, .. } = self;
        if self.effect.is_some_and(|effect| effect.abs() > discordance) {
            return Err(Diagnostic::new(
                "the effect is larger than the discordance",
                "raise --discordance: arms must disagree on at least the items that one gains",
            )
            .into());
        }
        let wanted = self.power.unwrap_or(USUAL_POWER);
        let (n, effect, power) = match (self.n, self.effect, self.power) {
            (Some(n), Some(effect), None) => (Some(n), Some(effect), stats::power(n, effect, discordance, level)),
            _ if wanted <= 0.0 || wanted >= 1.0 => {
                return Err(
                    Diagnostic::new("this power cannot be reached", "give one between 0 and 1, such as 0.8").into(),
                );
            }
            (Some(n), None, _) => (Some(n), stats::detectable(n, discordance, wanted, level), wanted),
            (None, Some(effect), _) => (stats::needed(effect, discordance, wanted, level), Some(effect), wanted),
            _ => {
                return Err(Diagnostic::new(
                    "two of --n, --effect and --power give the third",
                    "give --n, --effect, or both without --power",
                )
                .into());
            }
        };
        console.result(
            &json!({"n": n, "effect": effect, "power": power, "discordance": discordance, "level": level}),
            || {
                let items = n.map_or("Even 10 million items".to_owned(), |n| count(n, "item|s"));
                let gain = effect.map_or("any gain".to_owned(), |effect| {
                    format!("a gain of {}", Unit::Rate.difference(effect).trim_start_matches('+'))
                });
                let verb = if n.is_some() && effect.is_some() {
                    "detect"
                } else {
                    "cannot detect"
                };
                let assumed = format!(
                    "at the {} level, if the arms disagree on {} of items",
                    percent(level.get()),
                    percent(discordance)
                );
                vec![Block::Text(format!(
                    "{items} {verb} {gain} with {} power, {assumed}.",
                    Unit::Rate.value(power)
                ))]
            },
        )?;
        Ok(Exit::Done)
    }
}
