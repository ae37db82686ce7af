use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use serde_json::json;

use super::console::pretty;
use super::{Console, Exit};
use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result};
use crate::ledger::Overrides;
use crate::prereg::{Plan, Prereg, Root};
use crate::report;
use crate::summary::{FlagSource, Gate, RootFlags, Summary, Survey};
use crate::trial::{Switch, Switches};

/// Apply the ship rules, and write the flags
///
/// Exits 0 when a rule ships and 1 when none does; with --all, 0 whenever it gives flags. On 2 to 5 it writes no flags.
/// It calls nothing, and works in a fresh clone.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bench gate first --strict
  bench gate first --switch SHOW_WORK
  bench gate --all --format env --out flags.env")]
pub struct Args {
    /// The prereg's path or id
    #[arg(required_unless_present = "all", conflicts_with = "all")]
    id: Option<String>,
    /// Give one set of flags for the whole project, from all its sealed preregs
    #[arg(long)]
    all: bool,
    /// What to write; the summary unless given
    #[arg(long, value_enum, conflicts_with = "json")]
    format: Option<Format>,
    /// Write to this file in place of standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Exit 0 when this switch resolves on and 1 when off; an override counts whatever the run's state
    #[arg(long, value_name = "NAME")]
    switch: Option<String>,
    /// Exit 4, and write no flags, if the run has any deviation other than split pairs
    #[arg(long)]
    strict: bool,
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
        match &self.id {
            Some(id) => self.one_prereg(console, &Prereg::find(id)?),
            None => self.whole_root(console, &Root::around_here()?),
        }
    }

    fn one_prereg(&self, console: &Console, prereg: &Prereg) -> Result<Exit> {
        let plan = &prereg.plan;
        self.check_switch(&plan.switches)?;
        let gate = Gate::of(prereg, self.strict);
        if self.format == Some(Format::Junit) && !plan.rules.is_empty() {
            console.print(self.out.as_deref(), &report::junit(&[(plan, gate.result())]))?;
        }
        match gate {
            Gate::Decided(summary, plan) => self.by_rules(console, &summary, &plan),
            Gate::NoResult(summary, plan) => match self.by_override(console, &prereg.root, Some(&summary))? {
                Some(exit) => Ok(exit),
                None => self.without_result(console, &summary, &plan),
            },
            Gate::Refused(error) => self.by_override(console, &prereg.root, None)?.ok_or(error),
        }
    }

    fn whole_root(&self, console: &Console, root: &Root) -> Result<Exit> {
        if root.preregs().is_empty() {
            let fix = "run this in a project: a folder that has prereg/";
            return Err(Diagnostic::new("there is no prereg here to take flags from", fix).into());
        }
        let survey = Survey::of(root);
        if self.format == Some(Format::Junit) {
            console.print(self.out.as_deref(), &report::junit(&survey.results(self.strict)))?;
        }
        let flags = match RootFlags::of(&survey, self.strict) {
            Ok(flags) => flags,
            Err(error) => return self.by_override(console, root, None)?.ok_or(error),
        };
        self.check_switch(&flags.switches)?;
        let exit = self.exit_for_switch(&flags.switches)?.unwrap_or(Exit::Done);
        if console.json {
            console.print(self.out.as_deref(), &pretty(&flags))?;
        } else if self.prints_summary(console) {
            console.styled(self.out.as_deref(), &report::blocks(&[report::flags_table(&flags)], ""))?;
        } else {
            self.write_flags(console, &flags.switches)?;
            for (name, source) in &flags.sources {
                if let FlagSource::Override { reason } = source {
                    console.note(&format!("override: {name}={}: {reason}", flags.switches[name]));
                }
            }
        }
        for notice in flags.notices.iter() {
            console.warn(&notice.to_string());
        }
        Ok(exit)
    }

    fn check_switch(&self, known: &Switches) -> Result<()> {
        match &self.switch {
            Some(name) if !known.contains_key(name) => Err(Diagnostic::unknown("switch", name, known.keys()).into()),
            _ => Ok(()),
        }
    }

    /// The exit code that `--switch` asks for, if it was given.
    fn exit_for_switch(&self, switches: &Switches) -> Result<Option<Exit>> {
        let Some(name) = &self.switch else { return Ok(None) };
        match &switches[name] {
            Switch::Flag(true) => Ok(Some(Exit::Done)),
            Switch::Flag(false) => Ok(Some(Exit::Hold)),
            other => {
                let problem = format!("`{name}` resolves to `{other}`, which is neither on nor off");
                Err(Diagnostic::new(problem, "read its value with --format env").into())
            }
        }
    }

    fn prints_summary(&self, console: &Console) -> bool {
        self.format.is_none() && (console.json || self.switch.is_none())
    }

    /// The exit code that an override gives `--switch` when no run gates, if there is one.
    fn by_override(&self, console: &Console, root: &Root, summary: Option<&Summary>) -> Result<Option<Exit>> {
        let Some(name) = &self.switch else { return Ok(None) };
        if self.format == Some(Format::Junit) {
            return Ok(None);
        }
        let Some(set) = Overrides::read(root)?.0.shift_remove(name) else {
            return Ok(None);
        };
        console.note(&format!(
            "No run gates, and an override sets {name}={}: {}",
            set.value, set.reason
        ));
        let switches = Switches::from([(name.clone(), set.value)]);
        let exit = self.exit_for_switch(&switches)?;
        match summary {
            _ if !console.json => self.write_flags(console, &switches)?,
            Some(summary) => console.print(self.out.as_deref(), &pretty(summary))?,
            None => console.print(self.out.as_deref(), &pretty(&json!({"switches": switches})))?,
        }
        Ok(exit)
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
        let exit = match self.exit_for_switch(&summary.switches)? {
            Some(exit) => exit,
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
        for (name, set) in &summary.overrides {
            console.note(&format!("override: {name}={}: {}", set.value, set.reason));
        }
        for notice in summary.notices.iter() {
            console.warn(&notice.to_string());
        }
        Ok(exit)
    }

    fn write_flags(&self, console: &Console, switches: &Switches) -> Result<()> {
        let mut switches = switches.clone();
        switches.retain(|name, _| self.switch.as_ref().is_none_or(|only| only == name));
        if self.format == Some(Format::Env) {
            for name in switches.keys().filter(|name| !report::is_shell_name(name)) {
                console.warn(&format!(
                    "`{name}` cannot be a shell's variable, so `source` will not set it"
                ));
            }
        }
        match self.format {
            Some(Format::Env) | None => console.print_verbatim(self.out.as_deref(), &report::env(&switches)),
            Some(Format::Flagd) => console.print(self.out.as_deref(), &report::flagd(&switches)),
            Some(Format::Github) => self.append_to_github_output(&switches),
            Some(Format::Junit) => Ok(()),
        }
    }

    fn append_to_github_output(&self, switches: &Switches) -> Result<()> {
        let of_github = std::env::var_os("GITHUB_OUTPUT").filter(|file| !file.is_empty());
        let Some(file) = self.out.clone().or(of_github.map(PathBuf::from)) else {
            let fix = "run this in GitHub Actions, or name a file with --out";
            return Err(Diagnostic::new("GITHUB_OUTPUT is not set", fix).into());
        };
        let append = || {
            let mut out = File::options().append(true).create(true).open(&file)?;
            out.write_all(report::github(switches).as_bytes())
        };
        append().map_err(|error| Error::unwritable(&file, &error))
    }
}
