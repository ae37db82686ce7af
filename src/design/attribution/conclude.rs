//! Draws up the certificate from a run's replays.

use serde_json::json;
use sha2::{Digest, Sha256};

use super::analysis::Replays;
use super::certificate::{Certificate, Intervention, Status, Target, hash};
use super::{Attribution, Dossier, Operator, Stage, claim};
use crate::design::Observation;
use crate::score::canonical;
use crate::stats::Level;

impl Attribution {
    pub fn conclude(&self, dossier: &Dossier, level: Level, seen: impl Iterator<Item = Observation>) -> Certificate {
        let arms = self.arms();
        let mut stages = Stage::ALL.map(|stage| Replays::new(self, &arms, stage, level));
        let mut digest =
            Sha256::new_with_prefix(json!([dossier.id, dossier.system_hash, dossier.plan_hash]).to_string());
        for Observation { item, arm, measured } in seen {
            let reply = measured.map(|measured| measured.reply);
            digest.update(canonical(&json!([item.id(), arm, reply])).to_string());
            for replays in &mut stages {
                replays.record(arm, reply.as_ref());
            }
        }
        let [proposal, ..] = &stages;
        let status = if proposal.is_reproduced() {
            Status::Behavioural
        } else {
            Status::TraceOnly
        };
        let stages: Vec<&Replays<'_>> = stages.iter().filter(|replays| replays.reported).collect();
        let (cause_sets, undecided_sets): (Vec<_>, Vec<_>) = stages.iter().map(|replays| replays.causes()).unzip();
        let rivals = self.candidates.iter().filter(|(_, candidate)| {
            let mut operators = candidate.operators();
            operators.any(|(operator, _)| operator != Operator::Paraphrase)
        });
        let mut certificate = Certificate {
            certificate_id: dossier.id.clone(),
            status,
            claim: "".into(),
            configured_system_hash: dossier.system_hash.clone(),
            replay_dossier_hash: hex::encode(digest.finalize()),
            action: Target {
                tool: self.action.tool.clone(),
                canonical_arguments: canonical(&self.action.arguments.clone().into()),
                verified_postcondition: self.action.postcondition.clone(),
            },
            replays: self.replays.get(),
            threshold: self.threshold,
            level: level.get(),
            stages: stages.iter().map(|replays| replays.stage).collect(),
            interventions: self.interventions(),
            results: stages.iter().flat_map(|replays| replays.results()).collect(),
            cause_sets: cause_sets.concat(),
            undecided_sets: undecided_sets.concat(),
            sufficiency: stages.iter().flat_map(|replays| replays.sufficiency()).collect(),
            stability: stages.iter().filter_map(|replays| replays.stability()).collect(),
            interactions: stages.iter().flat_map(|replays| replays.interactions()).collect(),
            rival_generators_tested: rivals.map(|(name, _)| name.clone()).collect(),
            prohibited_inferences: claim::prohibited(status).into_iter().map(Into::into).collect(),
        };
        certificate.claim = claim::bounded(&certificate, &stages).into();
        certificate
    }

    fn interventions(&self) -> Vec<Intervention> {
        let mut interventions = Vec::new();
        for (name, candidate) in &self.candidates {
            for (operator, replacement) in candidate.operators() {
                let mut preserves: Vec<String> =
                    self.candidates.keys().filter(|other| *other != name).cloned().collect();
                preserves.push("the request seed".to_owned());
                if operator == Operator::Paraphrase {
                    preserves.push(format!("the meaning of {name}"));
                }
                interventions.push(Intervention {
                    candidate_id: name.clone(),
                    role: candidate.role.clone(),
                    operator,
                    preserves,
                    changes: vec![name.clone()],
                    operator_version: hash(&json!([candidate.value, replacement])),
                });
            }
        }
        interventions
    }
}
