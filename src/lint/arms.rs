//! Arms that do not send what their author expects.

use itertools::Itertools;

use crate::error::Result;
use crate::notice::PlanNotice;
use crate::prereg::{Plan, Track, TrackArm};
use crate::seal::Items;
use crate::trial::Item;

/// Arms that set something which never reaches a program that reads only the prompt.
pub(super) fn dropped_input(plan: &Plan, track: &Track, first: &Item) -> Vec<PlanNotice> {
    let mut warnings = Vec::new();
    for asked in &track.arms {
        if !plan.endpoints[&asked.endpoint].reads_prompt_only() {
            continue;
        }
        let arm = &plan.arms[&asked.name];
        let keys = [
            ("system", arm.system.is_some()),
            ("model", arm.model.is_some()),
            ("params", !arm.params.is_empty()),
            ("tools", plan.tools_of(asked).is_some()),
            ("history", first.has_history()),
            ("turns", !first.turns().is_empty()),
            ("attach", !first.attachments().is_empty()),
        ];
        if let Some((key, _)) = keys.into_iter().find(|(_, is_set)| *is_set) {
            warnings.push(PlanNotice::InputDropped {
                endpoint: asked.endpoint.clone(),
                key: key.to_owned(),
            });
        }
    }
    warnings
}

/// Arms that tell the seat nothing about the item.
pub(super) fn ignoring_items(plan: &Plan, track: &Track) -> impl Iterator<Item = PlanNotice> {
    track
        .arms
        .iter()
        .filter(|arm| plan.arms[&arm.name].ignores_items())
        .map(|arm| PlanNotice::ArmIgnoresItems { arm: arm.name.clone() })
}

/// Pairs of arms that send the same request to the same place for every item.
pub(super) fn identical(plan: &Plan, track: &Track, items: &Items) -> Result<Vec<PlanNotice>> {
    let arms = &track.arms;
    let destinations: Vec<_> = arms.iter().map(|arm| plan.sealed_keys_of(&arm.endpoint)).collect();
    let mut pairs: Vec<(usize, usize)> = (0..arms.len()).cartesian_product(0..arms.len()).collect();
    pairs.retain(|&(a, b)| a < b && destinations[a] == destinations[b]);
    for item in items.read(&track.name)? {
        if pairs.is_empty() {
            break;
        }
        let item = item?;
        let payload = |arm: &TrackArm| {
            let request = plan.request(arm, &item, &[], 0).ok()?;
            Some(plan.endpoints[&arm.endpoint].payload(&request))
        };
        let payloads: Vec<_> = arms.iter().map(payload).collect();
        pairs.retain(|&(a, b)| payloads[a] == payloads[b]);
    }
    let warning = |(a, b): (usize, usize)| PlanNotice::IdenticalArms {
        track: track.name.clone(),
        arms: [arms[a].name.clone(), arms[b].name.clone()],
    };
    Ok(pairs.into_iter().map(warning).collect())
}
