//! A note of each confirmatory run's start, inside the git directory.
//!
//! `git stash` and `git clean` can remove a run together with its lines in the run list. They leave these notes alone.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::run_list::HeldOut;
use super::sealed::Seal;
use crate::journal::{Kind, Run, Shard};
use crate::notice::{HistoryNotice, Notice};
use crate::store::{Line, Stored, append_line, git, now, read_lines};

#[derive(Serialize, Deserialize)]
struct StartNote {
    format: u64,
    at: Timestamp,
    run: String,
    shard: Option<Shard>,
    /// The hash of its plan.
    experiment: String,
    /// The hash of each held-out track's items.
    held_out: Vec<String>,
}

impl Line for StartNote {
    const STORED: Stored = Stored::StartNote;
    const SKIPS_TORN_LINE: bool = true;
}

impl StartNote {
    /// Whether this run can have begun only because the `earlier` one was gone. Worktrees share the notes, and each
    /// may begin another shard of one run.
    fn replaces(&self, earlier: &Self) -> bool {
        let are_siblings = match (self.shard, earlier.shard) {
            (Some(own), Some(other)) => own != other && own.count() == other.count(),
            _ => false,
        };
        self.run == earlier.run && !are_siblings
    }

    /// A plan that was thrown away with its seal, and then edited, still has the same held-out items.
    fn tries_the_same_as(&self, other: &Self) -> bool {
        self.experiment == other.experiment || self.held_out.iter().any(|items| other.held_out.contains(items))
    }
}

impl Seal {
    /// Notes the start of a run that was just created. Gives a deviation for each earlier try that is no longer here.
    pub fn note_start(&self, run: &Run, shard: Option<Shard>) -> Vec<Notice> {
        if run.stored.kind != Kind::Confirmatory {
            return Vec::new();
        }
        let Some(folder) = git::own_folder(self.root.path()) else {
            return Vec::new();
        };
        let file = folder.join(format!("{}.starts.jsonl", self.lock.id));
        let held_out = HeldOut::all_in(&run.stored.snapshot).into_iter();
        let own = StartNote {
            format: Stored::StartNote.latest_format(),
            at: now(),
            run: run.name().to_owned(),
            shard,
            experiment: run.stored.snapshot.plan_hash(),
            held_out: held_out.map(|held_out| held_out.items).collect(),
        };
        // A git directory that cannot be read or written, as in some containers, must not stop a run.
        let earlier: Vec<StartNote> = read_lines(&file).unwrap_or_default();
        append_line(&file, &own).ok();
        let notice = |note: &StartNote| HistoryNotice::RunMissing {
            run: note.run.clone(),
            at: note.at,
        };
        let missing = missing(&earlier, &own, &self.all_runs());
        missing.into_iter().map(|note| notice(note).into()).collect()
    }
}

/// The earlier tries at the same thing as `own` that are not among `runs`, or whose name a later run has taken.
fn missing<'a>(earlier: &'a [StartNote], own: &StartNote, runs: &[String]) -> Vec<&'a StartNote> {
    let mut missing = Vec::new();
    for (place, note) in earlier.iter().enumerate() {
        let mut later = earlier[place + 1..].iter().chain([own]);
        let is_gone = !runs.contains(&note.run) || later.any(|later| later.replaces(note));
        if is_gone && own.tries_the_same_as(note) {
            missing.push(note);
        }
    }
    missing
}

#[cfg(test)]
mod tests {
    use super::*;

    fn note(run: &str, shard: &str, experiment: &str) -> StartNote {
        StartNote {
            format: 1,
            at: Timestamp::UNIX_EPOCH,
            run: run.to_owned(),
            shard: shard.parse().ok(),
            experiment: experiment.to_owned(),
            held_out: Vec::new(),
        }
    }

    fn count_missing(earlier: &[StartNote], own: &StartNote) -> usize {
        missing(earlier, own, &["001".to_owned(), "002".to_owned()]).len()
    }

    #[test]
    fn a_run_is_missing_once_another_has_taken_its_name() {
        let first = || note("001", "", "plan");
        assert_eq!(count_missing(&[first()], &note("002", "", "plan")), 0);
        assert_eq!(count_missing(&[first(), first()], &first()), 2);
        assert_eq!(count_missing(&[first(), first()], &note("002", "", "plan")), 1);
    }

    #[test]
    fn another_shard_of_the_same_run_is_no_second_try_but_the_same_shard_is() {
        let earlier = [note("001", "1/2", "plan")];
        assert_eq!(count_missing(&earlier, &note("001", "2/2", "plan")), 0);
        assert_eq!(count_missing(&earlier, &note("001", "1/2", "plan")), 1);
        assert_eq!(count_missing(&earlier, &note("001", "2/3", "plan")), 1);
    }

    #[test]
    fn another_plan_is_a_second_try_only_on_the_same_held_out_items() {
        let holding_out = |experiment: &str, items: &str| StartNote {
            held_out: vec![items.to_owned()],
            ..note("001", "", experiment)
        };
        let earlier = [holding_out("strict", "a")];
        assert_eq!(count_missing(&earlier, &holding_out("loose", "b")), 0);
        assert_eq!(count_missing(&earlier, &holding_out("loose", "a")), 1);
    }
}
