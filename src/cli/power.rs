//! `bench power`: a plan's chances from its dev run, or a calculator for a yes/no metric.

use serde::Serialize;
use serde_json::json;

use super::{Console, Exit};
use crate::analysis::Outlook;
use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result};
use crate::journal::{Run, Status};
use crate::ledger::{Draft, Seal, dev_runs, named_run};
use crate::prereg::{Prereg, read_amount};
use crate::report::{self, Block, chance, points};
use crate::stats::{Level, MOST_ITEMS, USUAL_POWER, YesNoPair};
use crate::summary::planned_sheets;
use crate::words::{count, percent};

const EXAMPLES: &str = "\
Examples:
  bench power first
  bench power --discordance 0.3 --effect 5pp
  bench power --discordance 0.1 --margin 5pp --n 400";

/// Show a plan's chance of shipping, and how many items it needs
///
/// With an ID, it takes the truth to be what that prereg's latest dev run saw.
///
/// Without one, it is a calculator for a yes/no metric: give two of --n, --effect and --power, and get the third.
/// Shares are written as 0.05, 5% or 5pp.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The prereg's path or id
    #[arg(conflicts_with_all = ["discordance", "n", "effect", "margin", "power", "level"])]
    id: Option<String>,
    /// The run to read, such as dev-002; the latest dev run unless given
    #[arg(long, value_name = "RUN", requires = "id", conflicts_with = "discordance")]
    run: Option<String>,
    /// The share of items on which the two arms disagree
    #[arg(long, value_parser = share)]
    discordance: Option<f64>,
    /// The number of items
    #[arg(long, value_parser = clap::value_parser!(u64).range(1..=MOST_ITEMS))]
    n: Option<u64>,
    /// The true gain; a loss is negative
    #[arg(long, value_parser = signed_share, allow_hyphen_values = true)]
    effect: Option<f64>,
    /// How much worse the arm may be: 5pp asks about `diff_lower > -5pp`. The effect is then 0 unless given
    #[arg(long, value_parser = share)]
    margin: Option<f64>,
    /// The chance of shipping such an arm [default: 0.8]
    #[arg(long, value_parser = share)]
    power: Option<f64>,
    /// The two-sided confidence level
    #[arg(long, default_value = "0.95")]
    level: Level,
}

/// The calculator's answer. `n` or `effect` is null if no value of it reaches the power.
#[derive(Serialize)]
struct Calculation {
    n: Option<u64>,
    effect: Option<f64>,
    power: f64,
    discordance: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    margin: Option<f64>,
    level: Level,
}

fn signed_share(text: &str) -> std::result::Result<f64, &'static str> {
    match text.strip_prefix('-') {
        Some(size) => Ok(-share(size)?),
        None => share(text),
    }
}

fn share(text: &str) -> std::result::Result<f64, &'static str> {
    match read_amount(text) {
        Some((share, _)) if (0.0..=1.0).contains(&share) => Ok(share),
        _ => Err("write a share from 0 to 1, such as 0.05, 5% or 5pp"),
    }
}

impl Args {
    pub fn run(self, console: &Console) -> Result<Exit> {
        if let Some(id) = &self.id {
            show_chances(&Prereg::find(id)?, self.run.as_deref(), console)?;
        } else {
            let calculation = self.calculate()?;
            console.result(&calculation, || vec![Block::Text(calculation.sentence())])?;
        }
        Ok(Exit::Done)
    }

    fn calculate(&self) -> std::result::Result<Calculation, Diagnostic> {
        let Some(discordance) = self.discordance else {
            return Err(Diagnostic::new(
                "the answer depends on how often the arms disagree",
                "give a prereg's ID to take that from its dev run, or guess it, as in --discordance 0.3",
            ));
        };
        let effect = self.effect_or_equal_arms();
        if effect.is_some_and(|effect| effect.abs() > discordance) {
            return Err(Diagnostic::new(
                "the effect is larger than the discordance",
                "raise --discordance: arms must disagree on at least the items that one gains",
            ));
        }
        let power = self.power.unwrap_or(USUAL_POWER);
        if power <= 0.0 || power >= 1.0 {
            let fix = "give one between 0 and 1, such as 0.8";
            return Err(Diagnostic::new("this power cannot be reached", fix));
        }
        let pair = YesNoPair {
            discordance,
            threshold: -self.margin.unwrap_or(0.0),
        };
        let mut answer = Calculation {
            n: self.n,
            effect,
            power,
            discordance,
            margin: self.margin,
            level: self.level,
        };
        match (self.n, effect, self.power) {
            (Some(n), Some(effect), None) => answer.power = pair.power(n, effect, self.level),
            (Some(n), None, _) => answer.effect = pair.detectable(n, power, self.level),
            (None, Some(effect), _) => answer.n = pair.needed(effect, power, self.level),
            _ => {
                return Err(Diagnostic::new(
                    "two of --n, --effect and --power give the third",
                    "give --n, --effect, or both without --power",
                ));
            }
        }
        Ok(answer)
    }

    /// A margin is about an arm that is as good as the other, unless the effect is what is asked for.
    fn effect_or_equal_arms(&self) -> Option<f64> {
        let asks_for_the_effect = self.n.is_some() && self.power.is_some();
        if self.effect.is_none() && self.margin.is_some() && !asks_for_the_effect {
            return Some(0.0);
        }
        self.effect
    }
}

impl Calculation {
    fn sentence(&self) -> String {
        let items = match self.n {
            Some(n) => format!("On {}", count(n, "item|s")),
            None => "Even on 10 million items".to_owned(),
        };
        let arm = match self.effect {
            Some(0.0) => "an arm that is as good as the other".to_owned(),
            Some(effect) if effect < 0.0 => format!("a loss of {}", points(-effect)),
            Some(effect) => format!("a gain of {}", points(effect)),
            None => "even the largest gain".to_owned(),
        };
        let threshold = match self.margin {
            Some(margin) if margin > 0.0 => format!("-{}", percent(margin).replace('%', "pp")),
            _ => "0".to_owned(),
        };
        let less_than = if self.n.is_some() && self.effect.is_some() {
            ""
        } else {
            "less than "
        };
        format!(
            "{items}, {arm} passes `diff_lower > {threshold}` {less_than}{} of the time, \
             if the arms disagree on {} of items and the level is {}.",
            chance(self.power),
            percent(self.discordance),
            percent(self.level.get()),
        )
    }
}

fn show_chances(prereg: &Prereg, run: Option<&str>, console: &Console) -> Result<()> {
    let plan = &prereg.plan;
    if plan.rules.is_empty() {
        let problem = format!("`{}` has no ship rule whose chance could be given", plan.id);
        return Err(Diagnostic::new(problem, "add one under `ship`")
            .in_file(prereg.file())
            .into());
    }
    let earlier = complete_run(prereg, run)?;
    if let Some(narrowing) = &earlier.stored.narrowing {
        console.warn(&format!(
            "run {} asked only some items (`{narrowing}`), which may not be typical; name a whole run with --run",
            earlier.name()
        ));
    }
    // A prereg that was edited since it was sealed is asked about as it is now.
    let draft = match Seal::open(prereg) {
        Ok(Some(seal)) => Draft::of_seal(&seal)?,
        Ok(None) | Err(Error::Broken(_)) => Draft::held_out(prereg)?,
        Err(error) => return Err(error),
    };
    let sheets = planned_sheets(plan, &draft.snapshot, &draft.items)?;
    let conditions = Outlook::seen(plan, &sheets, &earlier.plan, &earlier);
    let result = json!({"id": plan.id, "run": earlier.name(), "conditions": conditions});
    let items_seen: usize = earlier.state.tracks.iter().map(|track| track.items().len()).sum();
    console.result(&result, || {
        let mut blocks = report::outlook(&conditions);
        blocks.push(Block::Text(if blocks.is_empty() {
            "No rule has a bound such as `diff_lower > 0`, so there is no chance to give.".to_owned()
        } else {
            format!(
                "This takes the truth to be what {} saw on its {}. If you tuned the change on them, expect less.",
                earlier.name(),
                count(items_seen, "item|s")
            )
        }));
        blocks
    })
}

fn complete_run(prereg: &Prereg, name: Option<&str>) -> Result<Run> {
    let id = &prereg.plan.id;
    let make_one = format!("run `bench run {id} --dev`, or see `bench check {id}` for a guess that needs none");
    let latest = dev_runs(&prereg.root, id).pop();
    let Some(name) = name.or(latest.as_deref()) else {
        return Err(Error::unfinished(
            format!("`{id}` has no dev run to take the truth from"),
            make_one,
        ));
    };
    let (run, _) = named_run(prereg, name)?;
    if run.status(run.terms().tolerate_voids)? != Status::Complete {
        let fix = format!("finish it, or name a complete run, as in `bench power {id} --run dev-001`");
        return Err(Error::unfinished(
            format!("the run {id}/{} has no result", run.name()),
            fix,
        ));
    }
    Ok(run)
}
