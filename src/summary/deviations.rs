//! What the journal shows of a run's departures from its plan.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use crate::journal::{Mode, Run, Shard};
use crate::notice::{ModelUser, RunNotice};
use crate::seal::changed_files;
use crate::trial::Round;
use crate::words::shorten;

/// How many rounds have arms that were answered in different invocations.
pub(super) fn split_pairs(run: &Run) -> usize {
    if run.state.invocations.len() < 2 {
        return 0;
    }
    let tracks = run.plan.tracks.iter().zip(&run.state.tracks).enumerate();
    let rounds = tracks.flat_map(|(track, (plan, state))| {
        let places = (0..state.items().len()).cartesian_product(0..plan.repeats);
        places.map(move |(item, repeat)| Round { track, item, repeat })
    });
    rounds.filter(|&round| is_split(run, round)).count()
}

fn is_split(run: &Run, round: Round) -> bool {
    let track = &run.state.tracks[round.track];
    let answers = (0..track.arms.len()).filter_map(|arm| track.answer(round.trial(arm)));
    let mut invocations = answers.map(|answer| answer.invocation);
    let first = invocations.next();
    invocations.any(|other| Some(other) != first)
}

/// The things that should stay the same throughout a run, and did not.
pub(super) fn changes(run: &Run) -> Vec<RunNotice> {
    let mut found = replaced_judges(run);
    found.extend(changed_fingerprint(run));
    found.extend(changed_models(run));
    found.extend(changed_addresses(run));
    found
}

fn replaced_judges(run: &Run) -> Vec<RunNotice> {
    let judging = run.state.invocations.iter().filter(|one| one.failed_check.is_none());
    let judges = judging.filter_map(|one| one.start.judge.as_ref());
    let notices = judges.map(|judge| RunNotice::JudgeReplaced {
        judge: shorten(&judge.to_string(), 200),
    });
    notices.collect()
}

fn changed_fingerprint(run: &Run) -> Option<RunNotice> {
    let last = run.fingerprint()?;
    let mut changed = BTreeSet::new();
    for invocation in &run.state.invocations {
        if invocation.asked && invocation.start.mode != Mode::JudgeOnly {
            changed.extend(changed_files(&invocation.start.fingerprint, last));
            changed.extend(changed_files(invocation.last_fingerprint(), last));
        } else if invocation.start.mode == Mode::JudgeOnly && !invocation.answered_by.is_empty() {
            let judges_files = invocation.start.fingerprint.iter();
            let edited = judges_files.filter(|(file, hash)| last.get(*file).is_some_and(|tested| tested != *hash));
            changed.extend(edited.map(|(file, _)| file.clone()));
        }
    }
    let files = Vec::from_iter(changed);
    (!files.is_empty()).then_some(RunNotice::FingerprintChanged { files })
}

fn changed_models(run: &Run) -> impl Iterator<Item = RunNotice> {
    let of_arms = run.state.seat_models.iter().map(|((track, arm), models)| {
        let name = &run.plan.tracks[*track].arms[*arm].name;
        (ModelUser::Arm(name.clone()), models)
    });
    let of_judges = run.state.judge_models.iter();
    let of_judges = of_judges.map(|(endpoint, models)| (ModelUser::Judge(endpoint.clone()), models));
    let changed = of_arms.chain(of_judges).filter(|(_, models)| models.len() > 1);
    changed.map(|(of, models)| RunNotice::ModelChanged {
        of,
        models: models.iter().map(|model| shorten(model, 80)).collect(),
    })
}

/// An address that gave no reply cannot have touched the result, so correcting a mistyped one is no deviation.
/// Shards may each have a server of their own, and a replaced judge has its own notice.
fn changed_addresses(run: &Run) -> Vec<RunNotice> {
    let mut addresses: BTreeMap<(&String, Option<Shard>), BTreeSet<&String>> = BTreeMap::new();
    for invocation in run.state.invocations.iter().filter(|one| one.start.judge.is_none()) {
        for (endpoint, address) in &invocation.start.addresses {
            if invocation.answered_by.contains(endpoint) {
                addresses
                    .entry((endpoint, invocation.start.shard))
                    .or_default()
                    .insert(address);
            }
        }
    }
    let changed = addresses.into_iter().filter(|(_, seen)| seen.len() > 1);
    let notices = changed.map(|((endpoint, _), _)| RunNotice::AddressChanged {
        endpoint: endpoint.clone(),
    });
    notices.collect()
}
