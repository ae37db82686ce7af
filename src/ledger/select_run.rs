//! Finds the run that a command means.

use super::run_folders::{dev_runs, open_dev_run};
use super::sealed::Seal;
use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result};
use crate::journal::Run;
use crate::prereg::Prereg;

/// The confirmatory run that speaks for the plan, in whatever state.
pub fn gating_run(prereg: &Prereg) -> Result<(Run, Seal)> {
    let id = &prereg.plan.id;
    if prereg.plan.rules.is_empty() {
        // A rule that was removed after sealing is a broken seal, not a plan without rules.
        Seal::open(prereg)?;
        let fix = if prereg.plan.design.is_paired() {
            "add one under `ship`, or use `bench report`"
        } else {
            "this design has none: use `bench report`"
        };
        let mistake = Diagnostic::new(format!("`{id}` has no ship rule to apply"), fix);
        return Err(mistake.in_file(prereg.file()).into());
    }
    let seal = Seal::require(prereg)?;
    match seal.history()?.standing.run() {
        Some(run) => Ok((run, seal)),
        None => {
            let problem = format!("`{id}` has not been run under its seal");
            Err(Error::unfinished(problem, format!("run it: bench run {id}")))
        }
    }
}

/// The run that speaks for the plan, or the latest dev run of one that has never had a sealed run.
pub fn default_run(prereg: &Prereg) -> Result<(Run, Option<Seal>)> {
    let id = &prereg.plan.id;
    let mut sealed = Vec::new();
    if let Some(seal) = Seal::open(prereg)? {
        sealed = seal.runs();
        if let Some(run) = seal.history()?.standing.run() {
            return Ok((run, Some(seal)));
        }
    }
    match (sealed.last(), dev_runs(&prereg.root, id).last()) {
        (Some(earlier), _) => Err(Error::unfinished(
            format!("`{id}` has no run under its amended plan"),
            format!("run it with `bench run {id}`, or see an earlier plan's run with `--run {earlier}`"),
        )),
        (None, Some(name)) => named_run(prereg, name),
        (None, None) => Err(Error::unfinished(
            format!("`{id}` has no run yet"),
            format!("run it: bench run {id}"),
        )),
    }
}

/// A run is rendered under its own copy of the plan, whatever the prereg says today.
pub fn named_run(prereg: &Prereg, name: &str) -> Result<(Run, Option<Seal>)> {
    let root = &prereg.root;
    let id = &prereg.plan.id;
    let name = match name.parse::<u32>() {
        Ok(number) => format!("{number:03}"),
        Err(_) => name.to_owned(),
    };
    let dev = dev_runs(root, id);
    if dev.contains(&name) {
        return Ok((open_dev_run(root, id, &name)?, None));
    }
    match Seal::read(root, id)? {
        Some(seal) if seal.all_runs().contains(&name) => Ok((seal.open_run(&name)?, Some(seal))),
        seal => {
            let known: Vec<String> = seal.iter().flat_map(Seal::runs).chain(dev).collect();
            let fix = if known.is_empty() {
                format!("run it first: bench run {id}")
            } else {
                format!("use one of: {}", known.join(", "))
            };
            Err(Diagnostic::new(format!("`{id}` has no run `{name}`"), fix).into())
        }
    }
}
