//! A run's summary, from its journal and nothing else.

use indexmap::IndexSet;
use itertools::Itertools;
use serde_json::json;

use super::judges::{self, AuditProgress};
use super::unfinished::{Counts, Explanation, VoidGroup};
use super::{ArmSummary, Cost, LooksSummary, Summary, changed_scorers, deviations, hidden_effects};
use crate::analysis::{Evaluation, RuleSummary, TrackSummary};
use crate::design::{Dossier, Findings};
use crate::error::Result;
use crate::journal::{Kind, Run, SealContext, Status};
use crate::notice::RunNotice;
use crate::prereg::{Plan, digest};

impl Summary {
    pub fn of(run: &Run, terms: &SealContext) -> Result<Self> {
        let plan = &run.plan;
        let status = run.status(terms.tolerate_voids)?;
        let undecided = plan
            .rules
            .iter()
            .map(|rule| (rule.name.clone(), RuleSummary::undecided(plan, rule)));
        let mut summary = Self {
            voids: run.voids(),
            split_pairs: deviations::split_pairs(run),
            hypothesis: plan.hypothesis.clone(),
            arms: plan.arms.keys().map(|name| (name.clone(), arm(plan, name))).collect(),
            rules: undecided.collect(),
            switches: plan.switches.clone(),
            notices: terms.notices.iter().cloned().collect(),
            looks: LooksSummary::of(run, status),
            calibration: judges::calibration(run, status),
            audit: AuditProgress::of(run),
            trials: Counts::of(run),
            causes: VoidGroup::all_in(run, status)?,
            cost: Some(cost(run)),
            seal: (run.stored.kind != Kind::Exploratory).then(|| run.stored.snapshot.hash()),
            ..Self::new(&plan.id, run.name(), run.stored.kind, status, plan.analysis.level)
        };
        summary.add_notices_of_journal(run, terms);
        if status == Status::Complete {
            summary.take_in(plan, Evaluation::of(plan, run));
            summary.add_hidden_effects(run);
            summary.notices.extend(changed_scorers::notices(run)?);
            summary.findings = findings(run)?;
        } else {
            let Explanation { stopped, next } = Explanation::of(run, terms, status)?;
            summary.stopped = Some(stopped.into());
            summary.next = Some(next.into());
        }
        summary.describe_tracks(run, terms);
        Ok(summary)
    }

    fn add_notices_of_journal(&mut self, run: &Run, terms: &SealContext) {
        if self.split_pairs > 0 {
            let pairs = self.split_pairs;
            self.notices.push(RunNotice::SplitPairs { pairs });
        }
        if self.voids > 0 && self.status == Status::Complete {
            self.notices.push(RunNotice::ToleratedVoids { voids: self.voids });
        }
        self.notices.extend(deviations::changes(run));
        self.notices.extend(judges::retried_checks(run));
        for (track, &uses) in &terms.held_out_uses {
            if uses > 1 && self.kind == Kind::Confirmatory {
                let track = track.clone();
                self.notices.push(RunNotice::HeldOutReused { track, uses });
            }
        }
        self.notices.extend(hidden_effects::limits_not_applied(run));
        if run.state.redacted_replies > 0 {
            let replies = run.state.redacted_replies;
            self.notices.push(RunNotice::Redacted { replies });
        }
    }

    fn add_hidden_effects(&mut self, run: &Run) {
        for notice in hidden_effects::of_tracks(run) {
            if let RunNotice::NothingRead { track, metric, .. } = &notice {
                self.withdraw_advice_on(&run.plan, track, metric);
            }
            self.notices.push(notice);
        }
    }

    /// More items would not help a condition on a metric whose scorer cannot read the replies.
    fn withdraw_advice_on(&mut self, plan: &Plan, track: &str, metric: &str) {
        for (rule, decided) in plan.rules.iter().zip(self.rules.values_mut()) {
            for (condition, outcome) in rule.when.iter().zip(&mut decided.conditions) {
                if condition.track == track && condition.metric == metric && outcome.advice.is_some() {
                    let advice = "The scorer could not read many of the replies. Fix that first: see the warning.";
                    outcome.advice = Some(advice.into());
                    outcome.items_needed = None;
                }
            }
        }
    }

    /// Adds what is known of each track whether or not the run has a result.
    fn describe_tracks(&mut self, run: &Run, terms: &SealContext) {
        for (index, track) in run.plan.tracks.iter().enumerate() {
            let described = self.tracks.entry(track.name.clone()).or_insert_with(|| TrackSummary {
                n: run.state.tracks[index].items().len(),
                ..TrackSummary::default()
            });
            let judges = track
                .judge_endpoints()
                .map(|name| run.plan.endpoints[name].describe(None));
            described.judges = judges.unique().map(Into::into).collect();
            described.held_out_uses = terms.held_out_uses.get(&track.name).copied();
            described.repeats = Some(track.repeats);
            described.failures = hidden_effects::failures(run, index);
        }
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

fn cost(run: &Run) -> Cost {
    let spent = run.state.spent();
    let has_replies = spent.tokens > 0 || spent.usd > 0.0 || run.state.tracks.iter().any(|track| track.answered > 0);
    Cost {
        calls: spent.calls,
        retries: spent.retries,
        reused: spent.reused,
        tokens: (spent.without_tokens == 0 && has_replies).then_some(spent.tokens),
        usd: (spent.without_usd == 0 && has_replies).then_some(spent.usd),
        overruns: spent.overruns,
        seconds: (spent.seconds * 1e3).round() / 1e3,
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
        asks: asks.into_iter().map(Into::into).collect(),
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
        system_hash: digest(&json!([plan.sealed_keys_of("seat"), plan.switches, run.fingerprint()])),
        plan_hash: run.stored.snapshot.plan_hash(),
    };
    let first_metric = plan.tracks.first().and_then(|track| track.metrics.values().next());
    let range = first_metric
        .and_then(|scorer| scorer.scale().limits())
        .unwrap_or((0.0, 1.0));
    let observations = run.state.observations();
    observations.process_results(|seen| plan.design.conclude(&dossier, plan.analysis.level, range, seen))
}
