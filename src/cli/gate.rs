use std::io::Write;
use std::path::PathBuf;

use serde_json::json;

use super::console::pretty;
use super::{Console, Exit};
use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result};
use crate::ledger::{Overrides, gating_run};
use crate::prereg::{Plan, Prereg};
use crate::report;
use crate::summary::Summary;
use crate::trial::{Switch, Switches};

/// Apply the ship rules, and write the flags
///
/// Exits 0 when a rule ships and 1 when none does. On 2 to 5 it writes no flags. It calls nothing, and works in a
/// fresh clone.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  bench gate GH2 --format env --out flags.env\n  bench gate GH2 --switch MEMSTORE_CAUSAL_V2"
)]
pub struct Args {
    /// The prereg's path or id
    id: String,
    /// What to write; the summary unless given
    #[arg(long, value_enum, conflicts_with = "json")]
    format: Option<Format>,
    /// Write to this file in place of standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Exit 0 when this switch resolves on and 1 when off; an override counts whatever the run's state
    #[arg(long, value_name = "NAME")]
    switch: Option<String>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// NAME=1 or NAME=0, a line each
    Env,
    /// The same, appended to $GITHUB_OUTPUT
    Github,
    /// OpenFeature's flag definition file
    Flagd,
    /// A test case for each condition
    Junit,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<Exit> {
        let prereg = Prereg::find(&self.id)?;
        let plan = &prereg.plan;
        if let Some(name) = self.switch.as_ref().filter(|name| !plan.switches.contains_key(*name)) {
            return Err(Diagnostic::unknown("switch", name, plan.switches.keys()).into());
        }
        let found = gating_run(&prereg).and_then(|(run, seal)| Ok((Summary::today(&run, Some(&seal), None)?, run)));
        let summary = found.as_ref().map(|(summary, _)| summary);
        if !summary.is_ok_and(Summary::gates)
            && let Some(exit) = self.by_override(console, &prereg, summary.ok())?
        {
            return Ok(exit);
        }
        if self.format == Some(Format::Junit) && !plan.rules.is_empty() {
            let why = summary.map_or_else(
                |error| Some(error.diagnostic().problem().to_owned()),
                Summary::no_result,
            );
            let result = summary
                .ok()
                .filter(|summary| summary.gates())
                .ok_or(why.as_deref().unwrap_or_default());
            console.print(self.out.as_deref(), &report::junit(plan, result))?;
        }
        match found? {
            (summary, run) if summary.gates() => self.by_rules(console, &summary, &run.plan),
            (summary, run) => self.without_result(console, &summary, &run.plan),
        }
    }

    fn prints_summary(&self, console: &Console) -> bool {
        self.format.is_none() && (console.json || self.switch.is_none())
    }

    /// The exit code that an override gives `--switch` when no run gates, if there is one.
    fn by_override(&self, console: &Console, prereg: &Prereg, summary: Option<&Summary>) -> Result<Option<Exit>> {
        let Some(name) = self.switch.as_ref().filter(|_| self.format != Some(Format::Junit)) else {
            return Ok(None);
        };
        let without_run = Summary::without_run(&prereg.plan, Overrides::read(&prereg.root)?);
        let Some(call) = without_run.overrides.get(name) else {
            return Ok(None);
        };
        console.note(&format!(
            "No run gates, and an override sets {name}={}: {}",
            call.value, call.reason
        ));
        let exit = switch_exit(name, &call.value)?;
        if console.json {
            let json = summary.map_or_else(|| pretty(&json!({"switches": {name: call.value}})), pretty);
            console.print(self.out.as_deref(), &json)?;
        } else {
            self.write_flags(console, &without_run.switches)?;
        }
        Ok(Some(exit))
    }

    fn without_result(&self, console: &Console, summary: &Summary, plan: &Plan) -> Result<Exit> {
        if self.prints_summary(console) {
            console.summary(None, summary, Some(plan))?;
        }
        if !console.json {
            console.explain(summary);
        }
        Ok(Exit::of_summary(summary))
    }

    fn by_rules(&self, console: &Console, summary: &Summary, plan: &Plan) -> Result<Exit> {
        let exit = match &self.switch {
            Some(name) => switch_exit(name, &summary.switches[name])?,
            None if summary.shipping().is_some() => Exit::Done,
            None => Exit::Hold,
        };
        if self.prints_summary(console) {
            console.summary(self.out.as_deref(), summary, Some(plan))?;
            return Ok(exit);
        }
        self.write_flags(console, &summary.switches)?;
        for (name, rule) in &summary.rules {
            console.note(&format!("{}: {name}: {}", rule.outcome, rule.reason));
        }
        for (name, call) in &summary.overrides {
            console.note(&format!("override: {name}={}: {}", call.value, call.reason));
        }
        for notice in summary.notices.iter() {
            console.warn(&notice.to_string());
        }
        Ok(exit)
    }

    fn write_flags(&self, console: &Console, switches: &Switches) -> Result<()> {
        let mut switches = switches.clone();
        switches.retain(|name, _| self.switch.as_ref().is_none_or(|only| only == name));
        match self.format {
            Some(Format::Env) | None => {
                for name in switches
                    .keys()
                    .filter(|name| self.format.is_some() && !report::is_shell_name(name))
                {
                    console.warn(&format!(
                        "`{name}` cannot be a shell's variable, so `source` will not set it"
                    ));
                }
                console.print_verbatim(self.out.as_deref(), &report::env(&switches))
            }
            Some(Format::Flagd) => console.print(self.out.as_deref(), &report::flagd(&switches)),
            Some(Format::Junit) => Ok(()),
            Some(Format::Github) => {
                let file = self.out.clone().or_else(|| {
                    std::env::var_os("GITHUB_OUTPUT")
                        .filter(|file| !file.is_empty())
                        .map(PathBuf::from)
                });
                let file = file.ok_or_else(|| {
                    Diagnostic::new(
                        "GITHUB_OUTPUT is not set",
                        "run this in GitHub Actions, or name a file with --out",
                    )
                })?;
                let appended = std::fs::File::options().append(true).create(true).open(&file);
                appended
                    .and_then(|mut out| out.write_all(report::github(&switches).as_bytes()))
                    .map_err(|error| Error::unwritable(&file, &error))
            }
        }
    }
}

fn switch_exit(name: &str, value: &Switch) -> Result<Exit> {
    match value {
        Switch::Flag(on) => Ok(if *on { Exit::Done } else { Exit::Hold }),
        other => Err(Diagnostic::new(
            format!("`{name}` resolves to `{other}`, which is neither on nor off"),
            "read its value with --format env",
        )
        .into()),
    }
}
