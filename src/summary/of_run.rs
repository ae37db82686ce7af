//! A run's summary, from its journal and nothing else.

use indexmap::IndexSet;
use serde_json::json;

use super::{ArmSummary, Cost, Summary, deviations, unfinished};
use crate::analysis::{Evaluation, RuleSummary, TrackSummary};
use crate::design::{Dossier, Findings};
use crate::error::Result;
use crate::journal::{Kind, Run, SealContext, Status};
use crate::prereg::{Plan, digest, sealed_endpoint};
use crate::score::Scorer;

impl Summary {
    pub fn of(run: &Run, terms: &SealContext) -> Result<Self> {
        let (plan, spent) = (&run.plan, run.state.spent());
        let has_replies =
            spent.tokens > 0 || spent.usd > 0.0 || run.state.tracks.iter().any(|track| track.answered > 0);
        let mut summary = Self {
            voids: run.voids(),
            split_pairs: deviations::split_pairs(run),
            hypothesis: plan.hypothesis.clone(),
            arms: plan.arms.keys().map(|name| (name.clone(), arm(plan, name))).collect(),
            rules: plan
                .rules
                .iter()
                .map(|rule| (rule.name.clone(), RuleSummary::undecided(plan, rule)))
                .collect(),
            switches: plan.switches.clone(),
            notices: terms.notices.iter().cloned().collect(),
            cost: Some(Cost {
                calls: spent.calls,
                retries: spent.retries,
                tokens: (spent.without_tokens == 0 && has_replies).then_some(spent.tokens),
                usd: (spent.without_usd == 0 && has_replies).then_some(spent.usd),
                seconds: (spent.seconds * 1e3).round() / 1e3,
            }),
            seal: (run.stored.kind != Kind::Exploratory).then(|| run.stored.snapshot.hash()),
            ..Self::new(
                &plan.id,
                run.name(),
                run.stored.kind,
                run.status(terms.tolerate_voids)?,
                plan.analysis.level,
            )
        };
        summary.notices.extend(deviations::in_journal(run, &summary));
        summary.notices.extend(deviations::warnings(run, terms));
        unfinished::explain(run, terms, &mut summary)?;
        for (track, state) in plan.tracks.iter().zip(&run.state.tracks) {
            let unmeasured = TrackSummary {
                n: state.items().len(),
                ..TrackSummary::default()
            };
            summary.tracks.insert(track.name.clone(), unmeasured);
        }
        if summary.status == Status::Complete {
            summary.take_in(plan, Evaluation::of(plan, run));
            summary.findings = findings(run)?;
        }
        for (track, described) in plan.tracks.iter().zip(summary.tracks.values_mut()) {
            let judges: IndexSet<_> = track
                .metrics
                .values()
                .filter_map(Scorer::judge)
                .map(|judge| plan.endpoints[&judge.endpoint].describe(None))
                .collect();
            described.judges = judges.into_iter().collect();
            described.held_out_uses = terms.held_out_uses.get(&track.name).copied();
            described.repeats = Some(track.repeats);
        }
        Ok(summary)
    }

    /// Takes the numbers and decisions of a complete run, and sets the flags by them.
    fn take_in(&mut self, plan: &Plan, evaluation: Evaluation) {
        self.level = evaluation.level;
        self.tracks = evaluation.tracks;
        self.rules = evaluation.rules;
        self.notices.extend(evaluation.notices);
        if let Some((_, rule)) = self.shipping() {
            self.switches = plan.arms[&rule.arm].switches.clone();
        }
    }
}

fn arm(plan: &Plan, name: &str) -> ArmSummary {
    let arm = &plan.arms[name];
    let arms = plan
        .tracks
        .iter()
        .flat_map(|track| &track.arms)
        .filter(|asked| asked.name == name);
    let asks: IndexSet<String> = arms
        .map(|asked| plan.endpoints[&asked.endpoint].describe(arm.model.as_deref()))
        .collect();
    let written = &plan.values["arms"];
    let differs = |key: &&str| {
        !written[name][key].is_null() && plan.arms.keys().any(|other| written[other][key] != written[name][key])
    };
    ArmSummary {
        live: arm.switches == plan.switches,
        switches: arm.switches.clone(),
        asks: asks.into_iter().collect(),
        differs_in: ["system", "prompt", "params"]
            .into_iter()
            .filter(differs)
            .map(str::to_owned)
            .collect(),
    }
}

fn findings(run: &Run) -> Result<Findings> {
    let plan = &run.plan;
    let dossier = Dossier {
        id: format!("{}/{}", plan.id, run.name()),
        system_hash: digest(&json!([
            sealed_endpoint(&plan.values["endpoints"]["seat"]),
            plan.switches,
            run.fingerprint()
        ])),
        plan_hash: run.stored.snapshot.plan_hash(),
    };
    let first_metric = plan.tracks.first().and_then(|track| track.metrics.values().next());
    let range = first_metric
        .and_then(|scorer| scorer.scale().limits())
        .unwrap_or((0.0, 1.0));
    let mut failure = Ok(());
    let seen = run
        .state
        .observations()
        .map_while(|seen| seen.map_err(|error| failure = Err(error)).ok());
    let findings = plan.design.conclude(&dossier, plan.analysis.level, range, seen);
    failure.map(|()| findings)
}
