//! A run's summary, from its journal and nothing else.

use indexmap::IndexSet;
use serde_json::json;

use super::{ArmSummary, Cost, Summary, deviations, unfinished};
use crate::analysis::{Column, ConditionSummary, Metric, RuleSummary, Sheet, TrackSummary, Unit};
use crate::design::{Dossier, Findings};
use crate::error::Result;
use crate::journal::{AnswerState, Kind, Run, SealContext, Status};
use crate::notice::AnalysisNotice;
use crate::prereg::{Plan, Track, digest, sealed_endpoint};
use crate::score::Scorer;

impl Summary {
    pub fn of(run: &Run, terms: &SealContext) -> Result<Self> {
        let (plan, spent) = (&run.plan, run.state.spent());
        let rule_level = plan.analysis.level.shared_among(plan.rules.len().max(1));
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
                .map(|rule| (rule.name.clone(), RuleSummary::undecided(rule, rule_level)))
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
        for (index, track) in plan.tracks.iter().enumerate() {
            let judges: IndexSet<_> = track
                .metrics
                .values()
                .filter_map(Scorer::judge)
                .map(|judge| plan.endpoints[&judge.endpoint].describe(None))
                .collect();
            let mut numbers = TrackSummary {
                n: run.state.tracks[index].items().len(),
                held_out_uses: terms.held_out_uses.get(&track.name).copied(),
                repeats: Some(track.repeats),
                judges: judges.into_iter().collect(),
                ..TrackSummary::default()
            };
            if summary.status == Status::Complete {
                summary.measure(run, index, &mut numbers);
            }
            summary.tracks.insert(track.name.clone(), numbers);
        }
        if summary.status == Status::Complete {
            summary.decide(run);
            summary.findings = findings(run)?;
        }
        Ok(summary)
    }

    /// Fills in one track's numbers, and reads the conditions on it.
    fn measure(&mut self, run: &Run, index: usize, numbers: &mut TrackSummary) {
        let (plan, track, sheet) = (&run.plan, &run.plan.tracks[index], Sheet::of_track(run, index));
        let pairs = pairs(plan, track);
        for (name, measure) in track.measures() {
            let column = Column::of_track(run, index, measure);
            let scorer = track.metrics.get(name);
            let about = Metric {
                unit: Unit::of(name, column.scale),
                is_score: scorer.is_some(),
                lower_is_better: scorer.is_none_or(Scorer::counts_faults),
            };
            numbers.add(&sheet, name, about, &column, &pairs, self.level);
            for (rule, summary) in plan.rules.iter().zip(self.rules.values_mut()) {
                for (condition, read) in rule.when.iter().zip(&mut summary.conditions) {
                    if condition.track == track.name && condition.metric == name {
                        *read = ConditionSummary::read(rule, condition, &sheet, &column, summary.level);
                    }
                }
            }
        }
    }

    fn decide(&mut self, run: &Run) {
        let plan = &run.plan;
        let mut outages = Vec::new();
        for (index, Track { name, arms, .. }) in plan.tracks.iter().enumerate() {
            let silent = mostly_silent(run, index);
            if silent.len() == arms.len() {
                outages.push(name.as_str());
                self.notices.push(AnalysisNotice::Outage { track: name.clone() });
            } else {
                self.notices
                    .extend(silent.into_iter().map(|arm| AnalysisNotice::MostlyNoAnswer {
                        track: name.clone(),
                        arm: arm.clone(),
                    }));
            }
        }
        for (rule, summary) in plan.rules.iter().zip(self.rules.values_mut()) {
            summary.decide(
                outages
                    .iter()
                    .copied()
                    .find(|track| rule.when.iter().any(|condition| condition.track == *track)),
            );
        }
        if let Some((_, rule)) = self.shipping() {
            self.switches = plan.arms[&rule.arm].switches.clone();
        }
    }
}

/// Every arm is compared with the first, and a rule may add its own pair. The other designs compare their arms themselves.
fn pairs(plan: &Plan, track: &Track) -> Vec<(usize, usize)> {
    let named = plan
        .rules
        .iter()
        .filter_map(|rule| track.arm(&rule.arm).zip(track.arm(rule.against.as_ref()?)));
    let pairs: IndexSet<_> = (1..track.arms.len())
        .map(|arm| (arm, 0))
        .chain(named)
        .filter(|_| plan.design.is_paired())
        .collect();
    pairs.into_iter().collect()
}

/// The arms that gave no answer on over half of their trials.
fn mostly_silent(run: &Run, track: usize) -> Vec<&String> {
    let (plan, log) = (&run.plan.tracks[track], &run.state.tracks[track]);
    let mut silent = vec![0; plan.arms.len()];
    for trial in (0..log.items().len()).flat_map(|item| log.trials_of(track, item)) {
        silent[trial.arm] += usize::from(matches!(log.slot(trial), AnswerState::Answered(answer) if answer.no_answer));
    }
    plan.arms
        .iter()
        .zip(silent)
        .filter(|(_, silent)| 2 * silent > log.items().len() * plan.repeats)
        .map(|(arm, _)| &arm.name)
        .collect()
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
