//! Arms that do not send what their author expects.

use itertools::Itertools;

use crate::error::Result;
use crate::notice::PlanNotice;
use crate::prereg::{Plan, Track, TrackArm};
use crate::seal::Items;
use crate::trial::{Item, column};

/// What a plan sets, and its endpoint is never sent: a program may read only the prompt, and a service's `body` may
/// leave out a field.
pub(super) fn dropped_input(plan: &Plan, track: &Track, first: &Item) -> Vec<PlanNotice> {
    let has_attachments = first.columns.contains_key(column::ATTACHMENTS);
    let mut warnings = Vec::new();
    for asked in &track.arms {
        let arm = &plan.arms[&asked.name];
        // Each key, whether it is set, and the fields of the JSON request that can carry it.
        let inputs: [(&str, bool, &[&str]); 7] = [
            ("system", arm.system.is_some(), &["system"]),
            ("model", arm.model.is_some(), &["model"]),
            ("params", !arm.params.is_empty(), &["params"]),
            ("tools", plan.tools_of(asked).is_some(), &["tools"]),
            ("history", first.has_history(), &["messages"]),
            ("turns", !first.turns().is_empty(), &["messages", "conversation"]),
            ("attach", has_attachments, &["attachments"]),
        ];
        let mut set = inputs.into_iter().filter(|(_, is_set, _)| *is_set);
        warnings.extend(set.find_map(|(key, _, fields)| dropped(plan, &asked.endpoint, key, fields)));
    }
    if has_attachments {
        let judges = track.judge_endpoints();
        warnings.extend(judges.filter_map(|judge| dropped(plan, judge, "attach", &["attachments"])));
    }
    warnings
}

/// A warning if the endpoint of this name is sent none of the `fields` that carry `key`.
fn dropped(plan: &Plan, name: &str, key: &str, fields: &[&str]) -> Option<PlanNotice> {
    let endpoint = &plan.endpoints[name];
    if endpoint.reads_prompt_only() {
        return Some(PlanNotice::InputDropped {
            endpoint: name.to_owned(),
            key: key.to_owned(),
        });
    }
    if fields.iter().all(|field| endpoint.body_leaves_out(field)) {
        return Some(PlanNotice::LeftOutOfBody {
            endpoint: name.to_owned(),
            key: key.to_owned(),
            field: fields[0].to_owned(),
        });
    }
    None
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
