//! Narrows a dev cohort to a few of its items, for a quick try.

use std::collections::HashSet;
use std::fs::File;
use std::io::{BufRead, BufReader};

use itertools::Itertools;

use super::draft::Draft;
use super::run_folders::{dev_runs, open_dev_run};
use super::same_items::{KnownItem, same_items};
use crate::analysis::{arms_under_test, failed_items, first_metric};
use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result};
use crate::journal::{Narrowing, Run, Wanted};
use crate::prereg::{Prereg, Track};
use crate::seal::Shown;
use crate::stats::Draw;
use crate::store::{digest_file, write_file};
use crate::words::{list, shorten};

/// Leaves only the chosen items in `draft`, which holds the dev cohorts. A track may be left with none.
pub fn narrow(draft: &mut Draft, prereg: &Prereg, narrowing: &Narrowing) -> Result<()> {
    let plan = &prereg.plan;
    if !plan.design.is_paired() {
        let problem = format!("the {} design needs all of its items", plan.design.name());
        return Err(Diagnostic::new(problem, "run it without --limit, --items and --failed-in").into());
    }
    let mut cohorts = Vec::new();
    for track in &plan.tracks {
        let shown = Shown::on(plan, track);
        let items = draft.items.read(&track.name)?.enumerate();
        let known = items.map(|(place, item)| Ok(KnownItem::new(place, &item?, &shown)));
        cohorts.push(known.collect::<Result<Vec<_>>>()?);
    }
    match &narrowing.wanted {
        Wanted::All => {}
        Wanted::Ids(ids) => keep_ids(&plan.id, ids, &mut cohorts)?,
        Wanted::FailedIn(name) => keep_failed(prereg, name, &mut cohorts)?,
    }
    for (track, mut cohort) in plan.tracks.iter().zip(cohorts) {
        if let Some(limit) = narrowing.limit {
            // The first rows of a file are often all of one kind. A rank by id also keeps them under a higher limit.
            cohort.sort_by_cached_key(|item| Draw::new(&format!("limit/{}", item.id), 0, 0).word());
            cohort.truncate(limit.get());
        }
        keep_only(draft, &track.name, &cohort.iter().map(|item| item.place).collect())?;
    }
    Ok(())
}

/// Writes the track's items again with only those at `places`, in their order.
fn keep_only(draft: &mut Draft, track: &str, places: &HashSet<usize>) -> Result<()> {
    let file = draft.items.file(track);
    write_file(&file, 0o600, |out| {
        for (place, line) in BufReader::new(File::open(&file)?).lines().enumerate() {
            if places.contains(&place) {
                writeln!(out, "{}", line?)?;
            }
        }
        Ok(())
    })?;
    let drawn = &mut draft.snapshot.tracks[track];
    drawn.n = places.len();
    drawn.items = digest_file(&file).map_err(|error| Error::unreadable(&file, &error))?;
    drawn.identities = None;
    Ok(())
}

fn keep_ids(prereg_id: &str, ids: &[String], cohorts: &mut [Vec<KnownItem>]) -> Result<()> {
    let wanted: HashSet<&str> = ids.iter().map(|id| id.trim()).collect();
    for cohort in cohorts.iter_mut() {
        cohort.retain(|item| wanted.contains(item.id.as_str()));
    }
    let found: HashSet<&str> = cohorts.iter().flatten().map(|item| item.id.as_str()).collect();
    let missing = ids.iter().filter(|id| !found.contains(id.trim()));
    let missing = missing.map(|id| format!("`{}`", shorten(id, 80))).collect_vec();
    if missing.is_empty() {
        return Ok(());
    }
    let problem = format!("the dev cohort has no item {}", list(&missing, ", "));
    let fix = format!("`bench items {prereg_id}` lists the dev items; one that is held out cannot be asked");
    Err(Diagnostic::new(problem, fix).into())
}

fn keep_failed(prereg: &Prereg, name: &str, cohorts: &mut [Vec<KnownItem>]) -> Result<()> {
    let earlier = dev_run(prereg, name)?;
    for (track, cohort) in prereg.plan.tracks.iter().zip(cohorts.iter_mut()) {
        let failed = failed_on(&earlier, track)?;
        let mut ids = HashSet::new();
        for (item, same) in failed.iter().zip(same_items(&failed, cohort)) {
            // A question that was reworded since it failed is still known by its id.
            ids.insert(same.unwrap_or(item).id.clone());
        }
        cohort.retain(|item| ids.contains(&item.id));
    }
    if cohorts.iter().all(Vec::is_empty) {
        let problem = format!("none of today's dev items failed in run {name}, so there is nothing to ask");
        return Err(Diagnostic::new(problem, "run it without --failed-in").into());
    }
    Ok(())
}

/// The items that failed on the track of the same name in `run`.
fn failed_on(run: &Run, track: &Track) -> Result<Vec<KnownItem>> {
    let Some((place, track)) = run.plan.tracks.iter().find_position(|theirs| theirs.name == track.name) else {
        return Ok(Vec::new());
    };
    let Some(measure) = first_metric(track) else {
        return Ok(Vec::new());
    };
    let failed = failed_items(run, place, &arms_under_test(&run.plan, track), measure);
    KnownItem::in_run(run, place, failed)
}

fn dev_run(prereg: &Prereg, name: &str) -> Result<Run> {
    let id = &prereg.plan.id;
    let names = dev_runs(&prereg.root, id);
    if names.iter().any(|known| known == name) {
        return open_dev_run(&prereg.root, id, name);
    }
    let fix = match names.last() {
        Some(latest) => format!("name a dev run; the latest is {latest}"),
        None => format!("make one first: bench run {id} --dev"),
    };
    Err(Diagnostic::new(format!("`{id}` has no dev run `{}`", shorten(name, 80)), fix).into())
}
