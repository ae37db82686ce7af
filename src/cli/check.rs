use super::{Console, Exit};
use crate::analysis::{self, Unit};
use crate::error::{Error, Result};
use crate::journal::{Kind, StoredPlan};
use crate::ledger::{self, Draft, Seal};
use crate::lint;
use crate::notice::{HistoryNotice, Notices};
use crate::prereg::{Plan, Prereg};
use crate::report::Block;
use crate::runner;
use crate::seal;
use crate::summary::Forecast;
use crate::words::{count, percent};

/// Validate a prereg, and show its calls, cost and smallest detectable effect
///
/// Calls nothing, and seals nothing.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bench check prereg/GH2.yaml")]
pub struct Args {
    /// The prereg's path or id
    id: String,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<Exit> {
        let prereg = Prereg::find(&self.id)?;
        let (root, plan) = (&prereg.root, &prereg.plan);
        let mut notices = Notices::default();
        let sealed = match Seal::open(&prereg) {
            Err(Error::Broken(damage)) => {
                notices.push(HistoryNotice::SealBroken {
                    problem: damage.problem().to_owned(),
                    fix: damage.fix().to_owned(),
                });
                None
            }
            sealed => sealed?,
        };
        let Draft { snapshot, items } = match &sealed {
            Some(seal) => Draft {
                snapshot: seal.lock.snapshot.clone(),
                items: seal.items()?,
            },
            None => Draft::held_out(&prereg)?,
        };
        seal::checked_fingerprint(&prereg)?;
        notices.extend(lint::review(root, plan, &items)?);
        notices.extend(ledger::prior_overlap(root, &snapshot, &items)?);
        let methods = analysis::methods(plan, &snapshot);
        let last = sealed.as_ref().and_then(|seal| seal.runs().pop());
        let run = StoredPlan::new(last.unwrap_or_default(), Kind::Confirmatory, snapshot);
        notices.extend(ledger::used_up(&prereg, &run)?.map(HistoryNotice::HeldOutUsedUp));
        let warnings = notices.iter().map(ToString::to_string).collect();
        let forecast = Forecast::of(plan, &items, methods, warnings)?;
        console.result(&forecast, || blocks(plan, &forecast, sealed.is_some()))?;
        forecast.warnings.iter().for_each(|warning| console.warn(warning));
        if let Err(missing) = runner::preflight(&prereg) {
            console.note(&format!(
                "Before a run: {}; {}",
                missing.diagnostic().problem(),
                missing.diagnostic().fix()
            ));
        }
        Ok(Exit::Done)
    }
}

fn blocks(plan: &Plan, forecast: &Forecast, is_sealed: bool) -> Vec<Block> {
    let mut facts = Vec::new();
    for (name, track) in &forecast.tracks {
        let items = count(track.n, if track.held_out { "held-out item|s" } else { "item|s" });
        let repeats = if track.repeats > 1 {
            format!(", {} repeats", track.repeats)
        } else {
            String::new()
        };
        facts.push((
            format!("track {name}"),
            format!("{items}, {}{repeats}", count(track.arms, "arm|s")),
        ));
        let basis = match track.clusters {
            Some(clusters) => format!(" at worst, taking each of its {clusters} clusters as one item"),
            None if track.repeats > 1 => " without its repeats, which can only help".to_owned(),
            None => String::new(),
        };
        let gain = track.detectable.map_or("no gain, however large".to_owned(), |effect| {
            format!(
                "a gain of {} or more",
                Unit::Rate.difference(effect).trim_start_matches('+')
            )
        });
        facts.extend(track.compares_rates.then(|| ("  can detect".to_owned(), gain + &basis)));
    }
    let at_most = if plan.design.adaptive_limit().is_some() {
        "at most "
    } else {
        ""
    };
    let split = if forecast.judge_calls > 0 {
        format!(
            ": {} to the seat, {} to the judge",
            count(forecast.seat_calls, ""),
            count(forecast.judge_calls, "")
        )
    } else {
        String::new()
    };
    facts.push((
        "calls".to_owned(),
        format!("{at_most}{}{split}", count(forecast.calls, "")),
    ));
    let priced = |usd| {
        format!(
            "about {}, if replies take up to {} tokens",
            Unit::Usd.value(usd),
            forecast.reply_tokens
        )
    };
    facts.push((
        "cost".to_owned(),
        forecast
            .usd
            .map_or("not estimated, as not every endpoint has a `price`".to_owned(), priced),
    ));
    let mut blocks = vec![
        Block::Text(format!(
            "{} is valid{}.",
            forecast.id,
            if is_sealed { ", and sealed" } else { "" }
        )),
        Block::Facts(facts),
    ];
    if forecast.tracks.values().any(|track| track.compares_rates) {
        blocks.push(Block::Text(format!(
            "The smallest detectable effect is for {} power at the {} level, and a discordance of {}: arms that disagree on that share of items. `bench power` tries others.",
            percent(forecast.power),
            percent(forecast.level.get()),
            forecast.discordance
        )));
    }
    blocks
}
