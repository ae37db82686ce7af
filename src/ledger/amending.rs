//! Seals today's plan in place of an earlier one, on record.

use itertools::Itertools;

use super::draft::{Draft, Keeping};
use super::run_list::RunList;
use super::sealed::Seal;
use super::sealing::freeze;
use super::write_lock::WriteLock;
use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result};
use crate::prereg::{Drawn, Edition, Prereg, Root, Snapshot, changes};
use crate::seal::{Amendment, SealFile, edited_files};
use crate::store::now;

/// An amendment that is ready to be stored, so that its cost can be told first.
pub struct Amending {
    /// Empty if there is nothing to amend.
    pub changes: Vec<String>,
    /// The runs that count today, and will not once this is stored.
    pub gives_up: Vec<String>,
    prereg: Prereg,
    /// `None` if the seal is damaged.
    old: Option<Seal>,
    history: Vec<Amendment>,
    run_list: RunList,
    draft: Draft,
    /// The runs that were deleted or damaged.
    lost: Vec<String>,
}

impl Amending {
    pub fn prepare(sealed: &Prereg, _: &WriteLock) -> Result<Self> {
        sealed.check_not_closed("amended")?;
        let prereg = sealed.for_amendment()?;
        let root = &prereg.root;
        let id = &prereg.plan.id;
        // A list that cannot be read is not written over: it is the only record of the uses of held-out items.
        let mut run_list = RunList::read(root, id)?;
        let mut found = Vec::new();
        let old = match Seal::read(root, id) {
            Ok(None) => {
                let problem = format!("`{id}` has no seal to amend");
                return Err(Diagnostic::new(problem, format!("seal it: bench seal {id}")).into());
            }
            Ok(Some(seal)) => {
                found.extend(changes(&seal.lock.snapshot.plan, &prereg.plan.values));
                found.extend(seal.edited_files(&prereg)?);
                Some(seal)
            }
            Err(Error::Broken(damage)) => {
                found.push(format!("the seal itself ({})", damage.problem()));
                None
            }
            Err(other) => return Err(other),
        };
        let history = match SealFile::read(root, id) {
            Ok(Some((lock, _))) => lock.history,
            Ok(None) | Err(_) => Vec::new(),
        };
        let sound = old.as_ref().filter(|old| old.check_frozen_items().is_ok());
        if old.is_some() && sound.is_none() {
            found.push("the frozen items, which had been edited".to_owned());
        }

        let Runs { readable, lost } = take_stock(&mut run_list, &history)?;
        let last_run = readable.last().map(|(_, snapshot)| snapshot);
        let old_plan = old.as_ref().map(|old| &old.lock.snapshot);
        let draft = redraft(&prereg, sound, &old_plan.into_iter().chain(last_run).collect_vec())?;
        let before = old_plan.or(last_run);
        if let Some(before) = before {
            if old.is_none() {
                found.extend(changes(&before.plan, &draft.snapshot.plan));
            }
            found.extend(redrawn(before, &draft.snapshot));
        }
        for run in &lost {
            found.push(format!("run {run}, which was deleted or damaged, is given up"));
        }

        let mut gives_up = lost.clone();
        let plan_before = before.map(Snapshot::plan_hash);
        for (name, snapshot) in &readable {
            let plan_hash = snapshot.plan_hash();
            if plan_before.as_ref() == Some(&plan_hash) && plan_hash != draft.snapshot.plan_hash() {
                gives_up.push(name.clone());
            }
        }
        if found.is_empty() {
            gives_up.clear();
        }
        Ok(Self {
            changes: found,
            gives_up,
            prereg,
            old,
            history,
            run_list,
            draft,
            lost,
        })
    }

    pub fn store(mut self, reason: &str) -> Result<Seal> {
        let replaced = match self.old {
            Some(unchanged) if self.changes.is_empty() => return Ok(unchanged),
            old => old.map(|old| old.lock.hash),
        };
        self.history.push(Amendment {
            at: now(),
            reason: reason.to_owned(),
            changes: self.changes,
            replaced,
            after_run: self.run_list.with_stored_runs().pop(),
            given_up: self.lost,
        });
        freeze(&self.prereg, &self.draft, self.history, self.run_list)
    }
}

/// The runs that no earlier amendment has given up, oldest first.
#[derive(Default)]
struct Runs {
    /// Each with the plan that it ran under.
    readable: Vec<(String, Snapshot)>,
    lost: Vec<String>,
}

fn take_stock(run_list: &mut RunList, history: &[Amendment]) -> Result<Runs> {
    let mut runs = Runs::default();
    for name in run_list.with_stored_runs() {
        if history.iter().any(|earlier| earlier.given_up.contains(&name)) {
            continue;
        }
        let opened = run_list.open_run(&name);
        match opened.map_err(|damage| run_list.explain_branches(&name, damage)) {
            Ok(run) => {
                // The list itself may have been lost, and with it the record of what these runs used.
                run_list.register_run(&run, &run.extents)?;
                runs.readable.push((name, run.stored.snapshot));
            }
            Err(Error::Broken(_)) => runs.lost.push(name),
            Err(other) => return Err(other),
        }
    }
    Ok(runs)
}

/// Today's plan with its items. If it is still one of the `earlier` plans, it keeps that plan's items and edition.
fn redraft(prereg: &Prereg, old: Option<&Seal>, earlier: &[&Snapshot]) -> Result<Draft> {
    for snapshot in earlier.iter().unique_by(|snapshot| snapshot.plan_hash()) {
        let with_todays_values = Snapshot {
            plan: prereg.plan.values.clone(),
            ..(*snapshot).clone()
        };
        if with_todays_values.plan_hash() != snapshot.plan_hash() {
            continue;
        }
        let mut draft = Draft::after(prereg, old, Keeping::AllItems, snapshot.edition)?;
        keep_unedited_files(&prereg.root, snapshot, &mut draft.snapshot);
        if draft.snapshot.plan_hash() == snapshot.plan_hash() {
            return Ok(draft);
        }
    }
    Draft::after(prereg, old, Keeping::SeededItems, Edition::LATEST)
}

/// Has `new` cover the same files as `old`, unless one was edited. A file that has come or gone makes no new plan.
fn keep_unedited_files(root: &Root, old: &Snapshot, new: &mut Snapshot) {
    for (track, drawn) in &mut new.tracks {
        if let Some(sealed) = old.tracks.get(track)
            && edited_files(root, sealed).is_empty()
        {
            drawn.files = sealed.files.clone();
        }
    }
}

fn redrawn(old: &Snapshot, new: &Snapshot) -> Vec<String> {
    let change = |(track, new): (&String, &Drawn)| match old.tracks.get(track)? {
        old if old.items != new.items => Some(format!("the items of `{track}`")),
        old if old.suite != new.suite => Some(format!("the suite of `{track}`")),
        _ => None,
    };
    new.tracks.iter().filter_map(change).collect()
}
