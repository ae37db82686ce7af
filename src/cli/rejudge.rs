use std::path::PathBuf;

use serde::Serialize;

use super::progress::Display;
use super::{Console, Exit};
use crate::daily::{judge_changes, last_begun};
use crate::error::Result;
use crate::journal::{Kind, Run, Status};
use crate::ledger::default_run;
use crate::prereg::{Plan, Prereg, Root};
use crate::report::{self, Block};
use crate::runner::{self, Rejudging, Replacement};
use crate::summary::Summary;
use crate::words::{count, list};

const NOTHING_TO_DO: &str = "No stored reply lacks a verdict.";

/// Judge the stored replies that lack a verdict
///
/// The seat is not called, and good verdicts stay as they are. Exits 3 if some reply is still unjudged.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  bench rejudge --voids\n  bench rejudge --voids GH2 --judge other-judge.yaml")]
pub struct Args {
    /// Ask only for the verdicts that are void or missing
    #[arg(long, required = true)]
    voids: bool,
    /// The prereg's path or id; every prereg unless given
    id: Option<String>,
    /// A YAML file with an endpoint to judge in place of the plan's; this goes on record
    #[arg(long, value_name = "FILE")]
    judge: Option<PathBuf>,
}

/// What became of one run.
#[derive(Serialize)]
struct Repair {
    id: String,
    run: String,
    status: Status,
    judged: usize,
    unjudged: usize,
    #[serde(skip)]
    summary: Summary,
    #[serde(skip)]
    plan: Plan,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<Exit> {
        let replacement = self.judge.as_deref().map(Replacement::read).transpose()?;
        let Some(id) = &self.id else {
            return all(console, replacement.as_ref());
        };
        let prereg = Prereg::find(id)?;
        let repairs = repair(
            console,
            &prereg.root,
            &prereg.plan.id,
            Some(&prereg),
            replacement.as_ref(),
        )?;
        if let Some((first, others)) = repairs.split_first() {
            console.summary(None, &first.summary, Some(&first.plan))?;
            others.iter().for_each(|other| console.note(&other.line()));
        } else {
            console.note(NOTHING_TO_DO);
            if let Ok((run, _)) = last_begun(&prereg) {
                warn_of_another_judge(console, &prereg, &run);
            }
            // Having no run to show is no failure of this command.
            if let Ok((run, seal)) = default_run(&prereg) {
                console.summary(None, &Summary::today(&run, seal.as_ref(), None)?, Some(&run.plan))?;
            }
        }
        Ok(exit(&repairs))
    }
}

fn all(console: &Console, replacement: Option<&Replacement>) -> Result<Exit> {
    let root = Root::around_here()?;
    let (mut repairs, mut worst) = (Vec::new(), Exit::Done);
    for id in root.ids_with_results() {
        let today = root.prereg(&id).and_then(|file| Prereg::load(&file)).ok();
        match repair(console, &root, &id, today.as_ref(), replacement) {
            Ok(done) => repairs.extend(done),
            Err(error) => worst = worst.max(console.fail(&error)),
        }
    }
    repairs
        .iter()
        .filter(|repair| repair.unjudged > 0)
        .for_each(|repair| console.explain(&repair.summary));
    console.result(&serde_json::json!({"runs": repairs}), || {
        let nothing = (repairs.is_empty() && worst == Exit::Done).then(|| NOTHING_TO_DO.to_owned());
        repairs
            .iter()
            .map(Repair::line)
            .chain(nothing)
            .map(Block::Text)
            .collect()
    })?;
    Ok(worst.max(exit(&repairs)))
}

fn exit(repairs: &[Repair]) -> Exit {
    if repairs.iter().any(|repair| repair.unjudged > 0) {
        Exit::Void
    } else {
        Exit::Done
    }
}

fn repair(
    console: &Console,
    root: &Root,
    id: &str,
    today: Option<&Prereg>,
    replacement: Option<&Replacement>,
) -> Result<Vec<Repair>> {
    let mut repairs = Vec::new();
    let rejudging = Rejudging {
        root,
        id,
        today,
        replacement,
    };
    rejudging.run(&mut Display::new(console), |run, seal, lacking| {
        if let Some(today) = today
            && replacement.is_none()
        {
            warn_of_another_judge(console, today, &run);
        }
        let summary = report::store(&run, seal)?;
        let unjudged = runner::unjudged(&run);
        repairs.push(Repair {
            id: id.to_owned(),
            run: run.name().to_owned(),
            status: summary.status,
            judged: lacking.saturating_sub(unjudged),
            unjudged,
            summary,
            plan: run.plan,
        });
        Ok(())
    })?;
    Ok(repairs)
}

/// Someone who edits a rubric and then rejudges may well expect the new rubric to be used.
fn warn_of_another_judge(console: &Console, today: &Prereg, run: &Run) {
    // Once a prereg is sealed, only its dev runs read today's prompt files.
    let for_dev = match run.stored.kind {
        Kind::Exploratory => today.for_dev().ok(),
        Kind::Confirmatory | Kind::Replication => None,
    };
    let keys = judge_changes(run, &for_dev.as_ref().unwrap_or(today).plan);
    if keys.is_empty() {
        return;
    }
    let id = &today.plan.id;
    console.warn(&format!(
        "the prereg now has another judge than {id}/{} is bound to: it differs in {}. `rejudge` keeps the run's own \
         judge. To try the new one on stored dev replies, use `bench run {id} --dev --reuse`",
        run.name(),
        list(&keys, ", ")
    ));
}

impl Repair {
    fn line(&self) -> String {
        let Self {
            id,
            run,
            judged,
            unjudged,
            summary,
            ..
        } = self;
        let next = summary
            .next
            .clone()
            .unwrap_or_else(|| format!("`bench report {id} --run {run}` shows its result.").into());
        format!(
            "{id}/{run}: {} judged, {unjudged} left. {next}",
            count(*judged, "trial|s")
        )
    }
}
