//! `bench run` under a seal: chooses the run to begin or resume, and refuses before any call what must be refused.

use super::auditing::draw_audit_if_due;
use super::invoke::{Job, Keeping, invoke};
use super::launch::{Ran, connect, show_warnings};
use super::progress::Watcher;
use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result};
use crate::journal::{JournalName, Kind, Mode, Run, SealContext, Shard, Status, StoredPlan};
use crate::ledger::{self, Draft, History, Seal, Standing, WriteLock};
use crate::lint;
use crate::notice::{HistoryNotice, Notice, Severity};
use crate::prereg::Prereg;
use crate::seal::{self, Items};
use crate::suite::Cohort;
use crate::words::list;

#[derive(Clone, Copy)]
pub struct SealedOptions {
    pub mode: Mode,
    /// Whether to replicate a complete run.
    pub again: bool,
    pub shard: Option<Shard>,
}

enum Choice {
    Finished(Run),
    Resume(Run),
    Begin(Kind),
}

pub fn run_sealed(prereg: &Prereg, options: SealedOptions, watcher: &mut dyn Watcher) -> Result<Ran> {
    let Prereg { root, plan, .. } = prereg;
    let SealedOptions { mode, again, shard } = options;
    prereg.check_not_closed("run again")?;
    if shard.is_some() {
        check_can_be_sharded(prereg)?;
    }
    let lock = WriteLock::sealed(root, &plan.id, shard)?;
    let startup = lock.lock_startup()?;
    let mut seal = match Seal::open(prereg)? {
        Some(seal) => seal,
        None => seal_first(prereg, options, &lock, watcher)?,
    };
    let (stored, resumed) = match choose(&seal, again)? {
        Choice::Finished(run) => {
            register_run(&mut seal, &run, shard)?;
            let name = run.name();
            watcher.note(&format!(
                "Run {name} is complete, so nothing was called. `--again` replicates it."
            ));
            return conclude(run, seal, lock);
        }
        // No verdict may change once the audit is drawn, so not even a tolerated void is asked again.
        Choice::Resume(run) if run.state.audit.draw.is_some() => return conclude(run, seal, lock),
        Choice::Resume(run) => {
            check_siblings(prereg, &run, shard)?;
            run.state.require_text_of(shard)?;
            (run.stored.clone(), Some(run))
        }
        Choice::Begin(kind) => {
            let name = ledger::next_run_name(&seal.all_runs(), kind);
            (StoredPlan::new(name, kind, seal.lock.snapshot.clone()), None)
        }
    };
    ledger::check_uses(prereg, &stored)?;
    let items = seal.items()?;
    let lanes = connect(prereg, &stored.snapshot.read_plan()?, mode)?;
    for overlap in ledger::record_overlap(&mut seal, &items)? {
        watcher.warn(&Notice::from(overlap).to_string());
    }
    let mut run = match resumed {
        Some(run) => {
            warn_of_changed_files(&seal, &run, watcher)?;
            run
        }
        None => Run::create(&seal.results(), stored)?,
    };
    register_run(&mut seal, &run, shard)?;
    drop(startup);

    let terms = terms(&seal, &run, &items)?;
    show_warnings(&terms, watcher);
    let job = Job {
        root,
        mode,
        shard,
        lanes,
        budget: plan.budget,
        terms,
        judge: None,
        items: Some(&items),
        keeping: Keeping::Sealed(seal.register_for(&run)),
    };
    invoke(&mut run, job, watcher)?;
    if shard.is_some() {
        // Other shards have written meanwhile, and this may have been the last.
        run = seal.open_run(run.name())?;
    } else {
        draw_audit_if_due(&mut run, &mut seal)?;
    }
    conclude(run, seal, lock)
}

fn conclude(run: Run, mut seal: Seal, lock: WriteLock) -> Result<Ran> {
    seal.mark_complete(&run)?;
    Ok(Ran {
        run,
        seal: Some(seal),
        _lock: lock,
    })
}

fn check_can_be_sharded(prereg: &Prereg) -> Result<()> {
    if prereg.plan.may_stop_early() {
        let problem = "a plan with `analysis.looks` cannot be sharded, as each look needs every reply before it";
        return Err(Diagnostic::new(problem, "run it without --shard, or remove `looks`").into());
    }
    let design = &prereg.plan.design;
    if design.adaptive_limit().is_none() {
        return Ok(());
    }
    let name = design.name();
    let problem =
        format!("the {name} design is adaptive: it chooses each trial from the last, so it cannot be sharded");
    Err(Diagnostic::new(problem, "run it without --shard").into())
}

/// Seals only a plan that could then run, so that a missing key costs no amendment.
fn seal_first(prereg: &Prereg, options: SealedOptions, lock: &WriteLock, watcher: &mut dyn Watcher) -> Result<Seal> {
    let id = &prereg.plan.id;
    if options.again {
        return Err(nothing_to_replicate(id));
    }
    if options.shard.is_some() {
        let problem = "a shard needs an existing seal, so that all shards ask the same items";
        return Err(Diagnostic::new(problem, format!("seal it first: bench seal {id}")).into());
    }
    let draft = Draft::held_out(prereg)?;
    connect(prereg, &prereg.plan, options.mode)?;
    ledger::check_draft_uses(prereg, &draft)?;
    let seal = ledger::seal(prereg, lock, &draft)?;
    watcher.note(&format!("Sealed {id} as {}.", seal.short_hash()));
    Ok(seal)
}

fn choose(seal: &Seal, again: bool) -> Result<Choice> {
    let History {
        standing,
        open_replication,
    } = seal.history()?;
    Ok(match (standing, open_replication) {
        (Standing::Complete(_), Some(name)) => Choice::Resume(seal.open_run(&name)?),
        (Standing::Complete(_), None) if again => Choice::Begin(Kind::Replication),
        _ if again => return Err(nothing_to_replicate(&seal.lock.id)),
        (Standing::Complete(run), None) if run.status(run.terms().tolerate_voids)? == Status::Complete => {
            Choice::Finished(run)
        }
        // A void run becomes complete when an amendment tolerates its voids. Its journal still has the old limit, so
        // it is resumed once, which stores the new one.
        (Standing::Complete(run) | Standing::Unfinished(run), _) => Choice::Resume(run),
        (Standing::NotRun | Standing::Stale(_), _) => Choice::Begin(Kind::Confirmatory),
    })
}

fn nothing_to_replicate(id: &str) -> Error {
    let problem = format!("`{id}` has no complete, current confirmatory run to replicate");
    Diagnostic::new(problem, format!("run it without --again: bench run {id}")).into()
}

/// The seal's deviations, and the plan's warnings as they stand today.
fn terms(seal: &Seal, run: &Run, items: &Items) -> Result<SealContext> {
    let terms = seal.terms(run)?;
    let mut notices: Vec<Notice> = terms.with_severity(Severity::Deviation).cloned().collect();
    notices.extend(lint::review(&seal.root, &run.plan, items)?);
    notices.extend(seal.earlier_tries(run, items)?);
    notices.extend(tuned_on_items(seal, run).into_iter().map(Notice::from));
    Ok(SealContext { notices, ..terms })
}

/// The tracks whose items the prereg's dev runs were free to ask.
fn tuned_on_items(seal: &Seal, run: &Run) -> Vec<HistoryNotice> {
    if run.plan.rules.is_empty() || ledger::dev_runs(&seal.root, &run.plan.id).is_empty() {
        return Vec::new();
    }
    let open = run
        .plan
        .tracks
        .iter()
        .filter(|track| matches!(track.cohort(true), Cohort::Open { .. }));
    let notices = open.map(|track| HistoryNotice::TunedOnItems {
        track: track.name.clone(),
    });
    notices.collect()
}

fn warn_of_changed_files(seal: &Seal, run: &Run, watcher: &mut dyn Watcher) -> Result<()> {
    let changed = seal.changed_since(run)?;
    if !changed.is_empty() {
        let files = list(&changed, ", ");
        watcher.warn(&format!(
            "changed since this run last asked the seat: {files}; it will end stale, or with a deviation"
        ));
    }
    Ok(())
}

/// Puts the run and its journals on the seal's list. Another shard's journal may be growing, and not yet on the disk,
/// so it is left to that shard.
fn register_run(seal: &mut Seal, run: &Run, shard: Option<Shard>) -> Result<()> {
    let mut extents = run.extents.clone();
    if let Some(shard) = shard {
        extents.retain(|extent| JournalName::of(&extent.file).shard == Some(shard));
    }
    seal.run_list.register_run(run, &extents)
}

/// Shards of different counts could ask one trial twice, and shards on different files test different systems.
fn check_siblings(prereg: &Prereg, run: &Run, shard: Option<Shard>) -> Result<()> {
    let Some(own) = shard else { return Ok(()) };
    let today = seal::fingerprint(&prereg.root, &run.plan.fingerprint, run.stored.snapshot.edition)?;
    for other in run.state.shards().into_iter().filter(|other| *other != own) {
        if other.count() != own.count() {
            let problem = format!("run {} was started as {} shards", run.name(), other.count());
            let fix = format!("use --shard I/{}, or finish it without --shard", other.count());
            return Err(Diagnostic::new(problem, fix).into());
        }
        let theirs = run.state.fingerprint_of(other).unwrap_or(&today);
        let changed = seal::changed_files(theirs, &today);
        if !changed.is_empty() {
            let files = list(&changed, ", ");
            let problem = format!("shard {other} ran under another fingerprint: it tested other versions of {files}");
            let fix = "put those files back, or finish the run without --shard, which is listed as a deviation";
            return Err(Diagnostic::new(problem, fix).into());
        }
    }
    Ok(())
}
