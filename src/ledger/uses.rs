//! Counts the results that each held-out item has given, across the root.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use indexmap::IndexMap;
use itertools::Itertools;

use super::draft::Draft;
use super::record::{Group, Ledger};
use super::reserved::held_out_identities;
use super::run_list::HeldOut;
use super::sealed::Seal;
use crate::diagnostic::Diagnostic;
use crate::error::Result;
use crate::journal::{Kind, StoredPlan};
use crate::notice::UsedUp;
use crate::prereg::{Plan, Prereg, Snapshot, Track};
use crate::seal::Identities;

/// How the held-out items of one track were used before a run.
pub(super) struct Uses<'a> {
    pub track: &'a Track,
    pub held_out: HeldOut,
    pub items: usize,
    /// How many results its least used item has given.
    pub least: usize,
    /// The complete confirmatory runs that used any of them, as `ID/RUN` and oldest first, and how many each used.
    pub runs: IndexMap<String, usize>,
    /// The keys of the lists of held-out items that have any of them.
    pub keys: HashSet<String>,
}

impl Uses<'_> {
    pub fn used_up(&self) -> Option<UsedUp> {
        (self.least >= self.track.max_uses).then(|| UsedUp {
            track: self.track.name.clone(),
            items: self.items,
            max_uses: self.track.max_uses,
            runs: self.runs.keys().cloned().collect(),
        })
    }

    /// Whether this run used all the items, so that it counts as a use and not as an overlap.
    pub fn counts(&self, run: &str) -> bool {
        self.runs.get(run) == Some(&self.items)
    }
}

impl Ledger {
    /// For each held-out track, the uses that come before those of the run `own_run`, which need not exist.
    ///
    /// `unlisted` has the identities of tracks that no run list has yet.
    pub(super) fn uses<'a>(
        &self,
        plan: &'a Plan,
        snapshot: &Snapshot,
        own_run: &str,
        unlisted: &IndexMap<String, Rc<Identities>>,
    ) -> Result<Vec<Uses<'a>>> {
        let own_name = format!("{}/{own_run}", plan.id);
        let mut all = Vec::new();
        for track in &plan.tracks {
            let Some(drawn) = snapshot.tracks.get(&track.name) else {
                continue;
            };
            let Some(held_out) = HeldOut::of(drawn) else { continue };
            let record = self.record()?;
            let has_others = !record.looks.is_empty() || record.runs.keys().any(|name| *name != own_name);
            // The first edition counts whole sets, and so needs no identities.
            let identities = match unlisted.get(&track.name) {
                _ if snapshot.is_first_release() || !has_others => None,
                Some(identities) => Some(identities.clone()),
                None => self.identities(&plan.id, &held_out)?,
            };
            let groups = match identities {
                Some(identities) if identities.len() == drawn.n => self.group(&identities)?,
                _ => vec![Group {
                    keys: Vec::new(),
                    items: drawn.n,
                }],
            };
            let keys: HashSet<&str> = groups.iter().flat_map(|group| group.keys.iter().copied()).collect();
            let earlier = self.earlier_runs(&own_name, &held_out, &keys)?;
            let Tally { least, by_run } = Tally::of(&groups, &earlier);
            all.push(Uses {
                track,
                held_out,
                items: drawn.n,
                least,
                runs: earlier.iter().map(|run| run.name.to_owned()).zip(by_run).collect(),
                keys: keys.into_iter().map(str::to_owned).collect(),
            });
        }
        Ok(all)
    }

    /// The confirmatory runs on any of these items that were completed before the run `own_name`, oldest first.
    fn earlier_runs(&self, own_name: &str, own: &HeldOut, keys: &HashSet<&str>) -> Result<Vec<EarlierRun<'_>>> {
        let runs = &self.record()?.runs;
        let own_time = runs.get(own_name).and_then(|own| own.completed);
        let mut earlier = Vec::new();
        for (name, listed) in runs.iter().filter(|(name, _)| *name != own_name) {
            let run = EarlierRun {
                name,
                has_all: listed.held_out.iter().any(|theirs| own.is_same_as(theirs)),
                keys: listed.held_out.iter().map(HeldOut::key).collect(),
            };
            if (run.has_all || run.keys.iter().any(|key| keys.contains(key)))
                && let Some(time) = self.completed(listed)
                && own_time.is_none_or(|own_time| (time, run.name) < (own_time, own_name))
            {
                earlier.push((time, run));
            }
        }
        earlier.sort_by_key(|(time, _)| *time);
        Ok(earlier.into_iter().map(|(_, run)| run).collect())
    }
}

struct EarlierRun<'a> {
    name: &'a str,
    /// Whether it is known to have had all the items, without a look at each.
    has_all: bool,
    /// The keys of its held-out tracks.
    keys: Vec<&'a str>,
}

#[derive(Debug, PartialEq)]
struct Tally {
    /// The uses of the least used item.
    least: usize,
    /// How many of the items each run used.
    by_run: Vec<usize>,
}

impl Tally {
    fn of(groups: &[Group<'_>], runs: &[EarlierRun<'_>]) -> Self {
        let with_all = runs.iter().positions(|run| run.has_all).collect_vec();
        let mut with_key: HashMap<&str, Vec<usize>> = HashMap::new();
        for (place, run) in runs.iter().enumerate() {
            for key in &run.keys {
                with_key.entry(key).or_default().push(place);
            }
        }
        let mut by_run = vec![0; runs.len()];
        let mut uses_of_groups = Vec::new();
        for group in groups {
            let by_key = group.keys.iter().filter_map(|key| with_key.get(key)).flatten();
            let users = by_key.chain(&with_all).unique().collect_vec();
            for place in &users {
                by_run[**place] += group.items;
            }
            uses_of_groups.push(users.len());
        }
        Self {
            least: uses_of_groups.into_iter().min().unwrap_or_default(),
            by_run,
        }
    }
}

fn uses_of_draft<'a>(prereg: &'a Prereg, draft: &Draft, own_run: &str) -> Result<Vec<Uses<'a>>> {
    let identities = held_out_identities(&draft.snapshot, &draft.items)?;
    Ledger::new(&prereg.root).uses(&prereg.plan, &draft.snapshot, own_run, &identities)
}

/// The first track for which `bench run` would be refused. `seal` is the draft's own, if it is sealed.
pub fn used_up(prereg: &Prereg, draft: &Draft, seal: Option<&Seal>) -> Result<Option<UsedUp>> {
    let own_run = seal.and_then(|seal| seal.runs_of_this_plan().pop());
    let uses = uses_of_draft(prereg, draft, &own_run.unwrap_or_default())?;
    Ok(uses.iter().find_map(Uses::used_up))
}

/// Refuses to seal and run a plan if every held-out item of a track has given its `max_uses`.
pub fn check_draft_uses(prereg: &Prereg, draft: &Draft) -> Result<()> {
    refuse_if_used_up(prereg, &uses_of_draft(prereg, draft, "")?)
}

/// The same for a confirmatory run of a sealed plan.
pub fn check_uses(prereg: &Prereg, run: &StoredPlan) -> Result<()> {
    if run.kind != Kind::Confirmatory {
        return Ok(());
    }
    let uses = Ledger::new(&prereg.root).uses(&prereg.plan, &run.snapshot, &run.run, &IndexMap::new())?;
    refuse_if_used_up(prereg, &uses)
}

fn refuse_if_used_up(prereg: &Prereg, uses: &[Uses<'_>]) -> Result<()> {
    let Some((uses, used)) = uses.iter().find_map(|uses| Some((uses, uses.used_up()?))) else {
        return Ok(());
    };
    let draw_others = match uses.track {
        track if track.items_from.is_some() => "give the track a `suite` of its own",
        track if track.n.is_none() => "replace the questions with new ones",
        track if track.questions().is_some() && !track.fresh => "draw unused questions with `fresh: true`",
        _ => "draw other items with another `seeds.held_out`",
    };
    let mut fix = format!(
        "{draw_others}, or allow another use with `max_uses: {}`",
        uses.least + 1
    );
    if let Some(seal) = Seal::read(&prereg.root, &prereg.plan.id)? {
        fix += &format!(
            "; then record that with `bench seal {} --amend --reason TEXT`",
            prereg.plan.id
        );
        if let Some(run) = seal.runs_of_this_plan().pop() {
            fix += &format!(", which gives up run {run}");
        }
    }
    let refusal = Diagnostic::new(used.problem(), fix).under(["tracks", &used.track, "max_uses"]);
    Err(prereg.locate(refusal).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn group<'a>(keys: &[&'a str], items: usize) -> Group<'a> {
        Group {
            keys: keys.to_vec(),
            items,
        }
    }

    fn run<'a>(keys: &[&'a str]) -> EarlierRun<'a> {
        EarlierRun {
            name: "T/001",
            has_all: false,
            keys: keys.to_vec(),
        }
    }

    #[test]
    fn one_new_item_keeps_a_track_from_being_used_up() {
        let tally = Tally::of(&[group(&["a"], 39), group(&[], 1)], &[run(&["a"]), run(&["a"])]);
        assert_eq!((tally.least, tally.by_run), (0, vec![39, 39]));
    }

    #[test]
    fn two_runs_that_each_used_a_part_have_used_every_item_once() {
        let groups = [group(&["a"], 5), group(&["a", "b"], 2), group(&["b"], 3)];
        let tally = Tally::of(&groups, &[run(&["a"]), run(&["b"])]);
        assert_eq!((tally.least, tally.by_run), (1, vec![7, 5]));
    }

    #[test]
    fn a_run_that_had_an_item_on_two_tracks_used_it_once() {
        let with_all = EarlierRun {
            has_all: true,
            ..run(&["a", "b"])
        };
        let tally = Tally::of(&[group(&["a", "b"], 4)], &[with_all]);
        assert_eq!((tally.least, tally.by_run), (1, vec![4]));
    }
}
