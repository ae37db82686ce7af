//! `bench run`: chooses the run to begin or resume, and refuses before any call what must be refused.

use super::Watcher;
use super::invoke::{Job, invoke};
use super::lane::Lanes;
use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result};
use crate::journal::{Kind, Mode, Run, SealContext, Shard, Status, Stop, StoredPlan};
use crate::ledger::{self, Draft, History, Seal, Standing, WriteLock};
use crate::lint;
use crate::notice::{Notice, Severity};
use crate::prereg::{Plan, Prereg};
use crate::seal::{self, Items};
use crate::words::list;

#[derive(Clone, Copy)]
pub struct Options {
    pub dev: bool,
    pub again: bool,
    pub ask_only: bool,
    pub shard: Option<Shard>,
}

/// A run as an invocation left it. Nobody else writes it until this is dropped.
pub struct Ran {
    pub run: Run,
    /// `None` for a dev run.
    pub seal: Option<Seal>,
    _claim: WriteLock,
}

pub fn run(prereg: &Prereg, options: Options, watcher: &mut dyn Watcher) -> Result<Ran> {
    let mode = if options.ask_only {
        Mode::AskOnly
    } else {
        Mode::AskAndJudge
    };
    let launch = Launch {
        prereg,
        mode,
        shard: options.shard,
    };
    if options.dev {
        launch.dev(watcher)
    } else {
        launch.sealed(options.again, watcher)
    }
}

/// What would stop a run before its first call, such as a key that is not set. Nothing is called.
pub fn preflight(prereg: &Prereg) -> Result<()> {
    Launch {
        prereg,
        mode: Mode::AskAndJudge,
        shard: None,
    }
    .connect(&prereg.plan)
    .map(drop)
}

struct Launch<'a> {
    prereg: &'a Prereg,
    mode: Mode,
    shard: Option<Shard>,
}

impl Launch<'_> {
    /// `plan` is the one that will run. Today's prereg gives only the endpoints, for the keys that are not sealed.
    fn connect(&self, plan: &Plan) -> Result<Lanes> {
        let Prereg { root, plan: today, .. } = self.prereg;
        seal::checked_fingerprint(self.prereg)?;
        Ok(Lanes::connect(root, plan, &today.endpoints, self.mode).map_err(|e| self.prereg.locate(e))?)
    }

    fn job<'j>(&'j self, lanes: Lanes, terms: SealContext, items: &'j Items, watcher: &mut dyn Watcher) -> Job<'j> {
        for warning in terms.with_severity(Severity::Warning) {
            watcher.warn(&warning.to_string());
        }
        let Self { prereg, mode, shard } = *self;
        Job {
            root: &prereg.root,
            mode,
            shard,
            lanes,
            budget: prereg.plan.budget,
            terms,
            judge: None,
            items: Some(items),
            run_list: None,
        }
    }

    /// Resumes an unfinished dev run of the same plan. A finished one is not reused, as the system may have changed.
    fn dev(&self, watcher: &mut dyn Watcher) -> Result<Ran> {
        let Prereg { root, plan, .. } = self.prereg;
        let Draft { snapshot, items } = Draft::dev(self.prereg)?;
        let lanes = self.connect(plan)?;
        let claim = WriteLock::dev(root, &plan.id)?;
        let (results, names) = (root.results().join(&plan.id), ledger::dev_runs(root, &plan.id));
        let terms = SealContext {
            tolerate_voids: plan.analysis.tolerate_voids,
            notices: lint::review(root, plan, &items)?,
            ..SealContext::default()
        };
        let last = names
            .last()
            .and_then(|name| ledger::open_dev_run(root, &plan.id, name).ok());
        let mut run = match last.filter(|last| last.stored.snapshot.plan_hash() == snapshot.plan_hash()) {
            Some(last) if last.status(last.terms().tolerate_voids)? != Status::Complete => last,
            _ => Run::create(
                &results,
                StoredPlan::new(
                    ledger::next_run_name(&names, Kind::Exploratory),
                    Kind::Exploratory,
                    snapshot,
                ),
            )?,
        };
        let job = self.job(lanes, terms, &items, watcher);
        invoke(&mut run, job, watcher)?;
        Ok(Ran {
            run,
            seal: None,
            _claim: claim,
        })
    }

    fn sealed(&self, again: bool, watcher: &mut dyn Watcher) -> Result<Ran> {
        let (prereg, Prereg { root, plan, .. }) = (self.prereg, self.prereg);
        if self.shard.is_some() && plan.design.adaptive_limit().is_some() {
            let problem = format!(
                "the {} design is adaptive: it chooses each trial from the last, so it cannot be sharded",
                plan.design.name()
            );
            return Err(Diagnostic::new(problem, "run it without --shard").into());
        }
        let claim = WriteLock::sealed(root, &plan.id, self.shard)?;
        let turn = claim.lock_startup()?;
        let (mut seal, lanes) = match Seal::open(prereg)? {
            Some(seal) => (seal, None),
            None if again => return Err(nothing_to_replicate(&plan.id)),
            None => self
                .seal_first(&claim, watcher)
                .map(|(seal, lanes)| (seal, Some(lanes)))?,
        };
        let (stored, resumed) = match choose(&seal, again)? {
            Choice::Finished(run) => {
                self.register_run(&mut seal, &run)?;
                seal.mark_complete(&run)?;
                watcher.note(&format!(
                    "Run {} is complete, so nothing was called. `--again` replicates it.",
                    run.name()
                ));
                return Ok(Ran {
                    run,
                    seal: Some(seal),
                    _claim: claim,
                });
            }
            Choice::Resume(run) => self.check_siblings(&run).map(|()| (run.stored.clone(), Some(run)))?,
            Choice::Begin(kind) => (
                StoredPlan::new(
                    ledger::next_run_name(&seal.all_runs(), kind),
                    kind,
                    seal.lock.snapshot.clone(),
                ),
                None,
            ),
        };
        ledger::check_uses(prereg, &stored)?;
        let items = seal.items()?;
        let lanes = lanes.map_or_else(|| self.connect(&stored.snapshot.read_plan()?), Ok)?;
        for overlap in ledger::record_overlap(&mut seal, &items)? {
            watcher.warn(&Notice::from(overlap).to_string());
        }
        let changed = resumed.as_ref().map_or(Ok(Vec::new()), |run| seal.changed_since(run))?;
        if !changed.is_empty() {
            let changed = list(&changed, ", ");
            watcher.warn(&format!(
                "changed since this run last asked the seat: {changed}; it will end stale, or with a deviation"
            ));
        }
        let mut run = resumed.map_or_else(|| Run::create(&seal.results(), stored), Ok)?;
        self.register_run(&mut seal, &run)?;
        drop(turn);

        let warnings = lint::review(root, &run.plan, &items)?
            .into_iter()
            .chain(seal.earlier_tries(&run));
        let terms = seal.terms(&run)?;
        let deviations = terms.with_severity(Severity::Deviation).cloned();
        let notices = deviations.chain(warnings).collect();
        let job = self.job(lanes, SealContext { notices, ..terms }, &items, watcher);
        invoke(
            &mut run,
            Job {
                run_list: Some(&mut seal.run_list),
                ..job
            },
            watcher,
        )?;
        if self.shard.is_some() {
            // Other shards have written meanwhile, and this may have been the last.
            run = seal.open_run(run.name())?;
        }
        seal.mark_complete(&run)?;
        Ok(Ran {
            run,
            seal: Some(seal),
            _claim: claim,
        })
    }

    /// Seals only a plan that could then run, so that a missing key costs no amendment.
    fn seal_first(&self, claim: &WriteLock, watcher: &mut dyn Watcher) -> Result<(Seal, Lanes)> {
        let (prereg, id) = (self.prereg, &self.prereg.plan.id);
        if self.shard.is_some() {
            let problem = "a shard needs an existing seal, so that all shards ask the same items";
            return Err(Diagnostic::new(problem, format!("seal it first: bench seal {id}")).into());
        }
        let draft = Draft::held_out(prereg)?;
        let lanes = self.connect(&prereg.plan)?;
        let first = ledger::next_run_name(&[], Kind::Confirmatory);
        ledger::check_uses(
            prereg,
            &StoredPlan::new(first, Kind::Confirmatory, draft.snapshot.clone()),
        )?;
        let seal = ledger::seal(prereg, claim, &draft)?;
        watcher.note(&format!("Sealed {id} as {}.", seal.short_hash()));
        Ok((seal, lanes))
    }

    /// Another shard's journal may be growing, and not yet on the disk, so it is left to that shard.
    fn register_run(&self, seal: &mut Seal, run: &Run) -> Result<()> {
        let is_own = |file: &str| {
            self.shard
                .is_none_or(|shard| file.contains(&format!("{}-", shard.in_file_name())))
        };
        seal.run_list.register_run(
            run,
            &run.extents
                .iter()
                .filter(|extent| is_own(&extent.file))
                .cloned()
                .collect::<Vec<_>>(),
        )
    }

    /// Shards of different counts could ask one trial twice, and shards on different files test different systems.
    fn check_siblings(&self, run: &Run) -> Result<()> {
        let Some(own) = self.shard else { return Ok(()) };
        let today = seal::fingerprint(&self.prereg.root, &run.plan.fingerprint)?;
        for other in run.state.shards().into_iter().filter(|other| *other != own) {
            if other.count() != own.count() {
                let problem = format!("run {} was started as {} shards", run.name(), other.count());
                return Err(Diagnostic::new(
                    problem,
                    format!("use --shard I/{}, or finish it without --shard", other.count()),
                )
                .into());
            }
            let changed = run
                .state
                .fingerprint_of(other)
                .map(|theirs| seal::changed_files(theirs, &today))
                .unwrap_or_default();
            if !changed.is_empty() {
                let problem = format!(
                    "shard {other} ran under another fingerprint: it tested other versions of {}",
                    list(&changed, ", ")
                );
                return Err(Diagnostic::new(
                    problem,
                    "put those files back, or finish the run without --shard, on record",
                )
                .into());
            }
        }
        Ok(())
    }
}

enum Choice {
    Finished(Run),
    Resume(Run),
    Begin(Kind),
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
        // An amendment that tolerates its voids completes a run, and the journal must come to say so.
        (Standing::Complete(run) | Standing::Unfinished(run), _) => Choice::Resume(run),
        (Standing::NotRun | Standing::Stale(_), _) => Choice::Begin(Kind::Confirmatory),
    })
}

fn nothing_to_replicate(id: &str) -> Error {
    let problem = format!("`{id}` has no complete, current confirmatory run to replicate");
    Diagnostic::new(problem, format!("run it without --again: bench run {id}")).into()
}

impl Ran {
    /// How a shard's own share stands, whatever the rest of the run does.
    pub fn status_of(&self, shard: Shard) -> Status {
        let log = &self.run.state;
        let stop = log
            .latest(|one| one.start.shard == Some(shard))
            .and_then(|own| own.end.as_ref()?.stop.as_ref());
        if stop == Some(&Stop::Void) {
            Status::Void
        } else if log
            .trials()
            .all(|(trial, log)| !shard.takes(trial.item) || log.is_settled(trial))
        {
            Status::Complete
        } else {
            Status::Incomplete
        }
    }
}
