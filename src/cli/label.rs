use std::path::{Path, PathBuf};

use super::{Console, Exit};
use crate::audit::{Assignment, read_labels};
use crate::diagnostic::{Diagnostic, from_here};
use crate::error::{Error, Result};
use crate::journal::{AuditEvent, Run};
use crate::ledger::{Seal, WriteLock};
use crate::prereg::{Audit, Prereg};
use crate::report::{self, Block};
use crate::runner::{draw_audit_if_due, record_audit};
use crate::summary::{AuditProgress, Summary};
use crate::words::count;

const EXAMPLES: &str = "\
Examples:
  bench label GH2 --out todo.html
  bench label GH2 --import labels.csv --by Ada
  bench label GH2 --finish";

/// Hand out an audit's replies for labelling, and take the labels in
///
/// A run whose scorer has `audit` waits for people's labels, which correct its result. The last label completes the run.
/// After an import, the exit code is 4 if labels are still missing.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, group = clap::ArgGroup::new("action").required(true).multiple(true))]
pub struct Args {
    /// The prereg's path or id
    id: String,
    /// Write the replies that need a label: a .html page to label in a browser, or a .csv file
    #[arg(long, value_name = "FILE", group = "action", conflicts_with_all = ["import", "finish"])]
    out: Option<PathBuf>,
    /// Store the labels in this file; they cannot be changed afterwards
    #[arg(long, value_name = "FILE", group = "action", requires = "by")]
    import: Option<PathBuf>,
    /// Who gave the labels
    #[arg(long, value_name = "NAME", requires = "import", value_parser = name)]
    by: Option<String>,
    /// Complete the run, with the missing labels counted at their worst
    #[arg(long, group = "action")]
    finish: bool,
}

fn name(text: &str) -> std::result::Result<String, &'static str> {
    match text.trim() {
        "" => Err("give the name of whoever labelled the replies"),
        name => Ok(name.to_owned()),
    }
}

impl Args {
    pub fn run(self, console: &Console) -> Result<Exit> {
        let prereg = Prereg::find(&self.id)?;
        let Some(audit) = prereg.plan.audit else {
            let problem = format!("`{}` has no audit, so there is nothing to label", prereg.plan.id);
            let fix = "give a yes/no or `pairwise` scorer `audit: 20%` before sealing";
            return Err(prereg.locate(Diagnostic::new(problem, fix)).into());
        };
        let _lock = WriteLock::sealed(&prereg.root, &prereg.plan.id, None)?;
        let mut seal = Seal::require(&prereg)?;
        let mut run = drawn_run(&mut seal)?;
        if let Some(file) = &self.out {
            return export(console, &prereg, &run, audit, file);
        }
        if let Some((file, by)) = self.import.zip(self.by) {
            let labels = read_labels(&file, audit.kind, &run.state.audit)?;
            console.warn_if_text_is_exposed(&run, &file);
            console.note(&format!("Stored {}.", count(labels.len(), "new label|s")));
            if !labels.is_empty() {
                record_audit(&mut run, &mut seal, AuditEvent::Labelled { by, labels })?;
            }
        }
        if self.finish && run.open_audit().is_some() {
            record_audit(&mut run, &mut seal, AuditEvent::Finished {})?;
        }
        console.conclude(&run, Some(&seal))
    }
}

/// The open replication if there is one, and otherwise the confirmatory run, once its audit is drawn.
fn drawn_run(seal: &mut Seal) -> Result<Run> {
    let id = seal.lock.id.clone();
    let history = seal.history()?;
    let run = match history.open_replication {
        Some(name) => Some(seal.open_run(&name)?),
        None => history.standing.run(),
    };
    let Some(mut run) = run else {
        let problem = format!("`{id}` has not been run, so there is nothing to label yet");
        return Err(Error::unfinished(problem, format!("run it first: bench run {id}")));
    };
    run.state.require_text()?;
    draw_audit_if_due(&mut run, seal)?;
    if run.state.audit.draw.is_some() {
        return Ok(run);
    }
    let summary = Summary::today(&run, Some(seal), None)?;
    let problem = format!(
        "the audit is drawn once all verdicts are in, and run {} has stopped: {}",
        run.name(),
        summary.stopped.unwrap_or_default()
    );
    Err(Error::unfinished(problem, summary.next.unwrap_or_default()))
}

fn export(console: &Console, prereg: &Prereg, run: &Run, audit: Audit, file: &Path) -> Result<Exit> {
    let id = &prereg.plan.id;
    if run.open_audit().is_none() {
        let problem = format!(
            "the audit of run {} is complete, so there is nothing to label",
            run.name()
        );
        return Err(Diagnostic::new(problem, format!("see its result: bench report {id}")).into());
    }
    let assignment = Assignment::of(run, audit)?;
    // Labels that were typed into an earlier export, and not yet imported, exist nowhere else.
    if read_labels(file, audit.kind, &run.state.audit).is_ok_and(|labels| !labels.is_empty()) {
        let fix = format!("import them with `bench label {id} --import FILE --by NAME`, or name another file");
        return Err(Diagnostic::new("this file has labels that would be lost", fix)
            .in_file(file)
            .into());
    }
    let extension = file.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let advice = match extension.as_str() {
        "csv" => {
            console.write(Some(file), |out| report::write_labelling_sheet(&assignment, out))?;
            "Have its `label` column filled in."
        }
        "html" | "htm" => {
            let root = prereg.root.path();
            console.write(Some(file), |out| report::write_labelling_page(&assignment, root, out))?;
            "Send it to whoever labels: it opens in any browser, and saves a CSV file."
        }
        _ => {
            let fix = "end its name in .html for a page, or in .csv for a spreadsheet";
            let mistake = Diagnostic::new("this file's name does not say what to write", fix);
            return Err(mistake.in_file(file).into());
        }
    };
    console.warn_if_text_is_exposed(run, file);
    let text = format!(
        "{} asks for {}. {advice} Then `bench label {id} --import FILE --by NAME` takes them in. \
         Whoever labels must not see the run's folder, which names the arms.",
        from_here(file),
        count(assignment.tasks.len(), "label|s"),
    );
    console.result(&AuditProgress::of(run), || vec![Block::Text(text)])?;
    Ok(Exit::Done)
}
