//! Warnings about a plan that is valid, and probably not what its author means.

use super::Items;
use crate::causal::LinkGraph;
use crate::endpoint::{Endpoint, Input, Output};
use crate::error::Result;
use crate::prereg::{Plan, Root, Track, TrackArm};
use crate::trial::Item;
use crate::words::list;

pub fn review(root: &Root, plan: &Plan, items: &Items) -> Result<Vec<String>> {
    let mut warnings = Vec::new();
    for (name, endpoint) in &plan.endpoints {
        if endpoint
            .command()
            .is_some_and(|command| command.is_claude_in_text_mode())
        {
            warnings.push(format!(
                "`{name}` runs claude in text mode, where a spend-limit notice looks like an answer; \
                 add `--output-format json` to its `run` and set `output: claude`"
            ));
        }
    }
    for track in &plan.tracks {
        let first = items.read(&track.name)?.next().transpose()?;
        warnings.extend(
            track
                .arms
                .iter()
                .filter_map(|arm| dropped_by_stdin(plan, arm, first.as_ref())),
        );
        if plan.design.is_paired() {
            warnings.extend(twins(plan, track, items)?);
            warnings.extend(blind(plan, track, first.as_ref()));
        }
        warnings.extend(list_as_text(track, items)?);
        if let Some(graph) = track
            .suite
            .as_ref()
            .and_then(|suite| suite.graph()?.load(root.path()).ok())
        {
            warnings.extend(contradicted(track, &graph, items)?);
        }
    }
    warnings.extend(unmetered(plan));
    let mut seen = std::collections::HashSet::new();
    warnings.retain(|warning| seen.insert(warning.clone()));
    Ok(warnings)
}

fn dropped_by_stdin(plan: &Plan, asked: &TrackArm, first: Option<&Item>) -> Option<String> {
    plan.endpoints[&asked.endpoint]
        .command()
        .filter(|command| command.input == Input::Text)?;
    let arm = &plan.arms[&asked.name];
    let has_history = first.is_some_and(|item| item.columns.contains_key("history"));
    let set = [
        ("system", arm.system.is_some()),
        ("model", arm.model.is_some()),
        ("params", !arm.params.is_empty()),
        ("history", has_history),
    ];
    let (key, _) = set.into_iter().find(|(_, is_set)| *is_set)?;
    Some(format!(
        "`{}` reads only the prompt, so `{key}` never reaches it; give it `input: json`",
        asked.endpoint
    ))
}

/// The arms that tell the seat nothing of the item.
fn blind(plan: &Plan, track: &Track, first: Option<&Item>) -> Vec<String> {
    if first.is_some_and(|item| item.columns.contains_key("history")) {
        return Vec::new();
    }
    let blind = track.arms.iter().filter(|arm| plan.arms[&arm.name].ignores_items());
    blind
        .map(|arm| {
            format!(
                "the arm `{}` asks the same of every item; put `{{{{ question }}}}` in its `prompt`",
                arm.name
            )
        })
        .collect()
}

/// A cell keeps its text, as a list may be the very answer that is wanted. Whoever exported several meant any of them.
fn list_as_text(track: &Track, items: &Items) -> Result<Option<String>> {
    const SAMPLE: usize = 1000;
    let is_list = |text: &str| (text.starts_with("[\"") || text.starts_with("['")) && text.ends_with(']');
    for item in items.read(&track.name)?.take(SAMPLE) {
        let item = item?;
        if item.text("answer").is_some_and(is_list) {
            return Ok(Some(format!(
                "the answer of item `{}` of `{}` looks like a list, and is read as one text; \
                 to accept any of its entries, give it as a list in a JSONL, JSON or YAML file",
                item.id(),
                track.name
            )));
        }
    }
    Ok(None)
}

/// The pairs of arms that send the same request for every item.
fn twins(plan: &Plan, track: &Track, items: &Items) -> Result<Vec<String>> {
    let arms = &track.arms;
    let destination = |arm: &TrackArm| crate::prereg::sealed_endpoint(&plan.values["endpoints"][&arm.endpoint]);
    let mut pairs: Vec<_> = (0..arms.len()).flat_map(|b| (0..b).map(move |a| (a, b))).collect();
    pairs.retain(|(a, b)| destination(&arms[*a]) == destination(&arms[*b]));
    let mut items = items.read(&track.name)?;
    while !pairs.is_empty()
        && let Some(item) = items.next().transpose()?
    {
        let payload = |arm: &TrackArm| {
            plan.arms[&arm.name]
                .request(&item, 0)
                .ok()
                .map(|request| plan.endpoints[&arm.endpoint].payload(&request))
        };
        let payloads: Vec<_> = arms.iter().map(payload).collect();
        pairs.retain(|(a, b)| payloads[*a] == payloads[*b]);
    }
    let warn = |(a, b): (usize, usize)| {
        format!(
            "the arms `{}` and `{}` send identical requests on `{}`, so any difference between them is noise",
            arms[a].name, arms[b].name, track.name
        )
    };
    Ok(pairs.into_iter().map(warn).collect())
}

fn contradicted(track: &Track, graph: &LinkGraph, items: &Items) -> Result<Option<String>> {
    let items: Vec<Item> = items.read(&track.name)?.collect::<Result<_>>()?;
    let verdicts = track.suite.iter().flat_map(|suite| suite.contradicted(graph, &items));
    let ids: Vec<String> = items
        .iter()
        .zip(verdicts)
        .filter(|(_, is)| *is)
        .map(|(item, _)| item.id().to_owned())
        .collect();
    Ok((!ids.is_empty()).then(|| {
        format!(
            "today's graph contradicts {} of the frozen answers of `{}` ({}); they are scored as frozen",
            ids.len(),
            track.name,
            list(&ids, ", ")
        )
    }))
}

/// A budget that the first reply would stop.
fn unmetered(plan: &Plan) -> Vec<String> {
    let arms = plan
        .tracks
        .iter()
        .flat_map(|track| &track.arms)
        .map(|arm| (&arm.endpoint, arm.price.is_some()));
    let judges = plan
        .tracks
        .iter()
        .flat_map(|track| track.metrics.values())
        .filter_map(|scorer| scorer.judge());
    let judges = judges.map(|judge| (&judge.endpoint, plan.endpoints[&judge.endpoint].price.is_some()));
    let may_report_usd = |endpoint: &Endpoint| {
        endpoint.chat().is_none() && endpoint.command().is_none_or(|command| command.output != Output::Text)
    };
    let warn = |(name, priced): (&String, bool)| {
        let endpoint = &plan.endpoints[name];
        if (plan.budget.tokens.is_some() || plan.budget.usd.is_some()) && endpoint.gives_text_only() {
            Some(format!(
                "`{name}` reports no tokens or cost, so that budget stops the run at its first reply; budget `calls` or `time`"
            ))
        } else {
            (plan.budget.usd.is_some() && !priced && !may_report_usd(endpoint)).then(|| {
                format!("a model at `{name}` has no `price`, so the `usd` budget stops the run at its first reply")
            })
        }
    };
    arms.chain(judges).filter_map(warn).collect()
}
