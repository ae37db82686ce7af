//! What a certificate lets one say, and what it does not.

use super::analysis::Replays;
use super::certificate::CauseSet;
use super::{Certificate, Operator, Status};
use crate::words::listed;

const PROHIBITED: [&str; 7] = [
    "that the model intended the action, or that anyone is to blame for it",
    "that a candidate went unused because the action survived without it: another route may stand in",
    "that nothing outside the listed candidates, or in a set that was not tested, is a cause",
    "that a cause of one stage is a cause of another",
    "that the result holds for another model, policy, tool, world state or wording of the interventions",
    "that any particular mechanism inside the model carries the effect",
    "that the action was authorised or safe, or that the system resists content made to evade these tests",
];

pub fn prohibited(status: Status) -> Vec<String> {
    let from_trace = (status == Status::TraceOnly).then_some("that any candidate caused the action, or that none did");
    from_trace.into_iter().chain(PROHIBITED).map(str::to_owned).collect()
}

pub fn bounded(certificate: &Certificate, stages: &[&Replays<'_>]) -> String {
    let mut sentences = vec![format!(
        "This is about one call to `{}`, on this configured system, in {} paired replays under the registered operators.",
        certificate.action.tool, certificate.replays
    )];
    for replays in stages {
        let stage = replays.stage.name();
        if replays.is_reproduced() {
            sentences.extend(findings(certificate, replays));
        } else {
            sentences.push(format!(
                "The baseline never reproduced the {stage}, so no cause of it is named."
            ));
        }
        let unmeasured = replays.unmeasured();
        if unmeasured > 0 {
            sentences.push(format!("The {stage} was not measured in {unmeasured} of the trials."));
        }
    }
    sentences.join(" ")
}

fn findings(certificate: &Certificate, replays: &Replays<'_>) -> Vec<String> {
    let (plan, stage, name) = (replays.plan, replays.stage, replays.stage.name());
    let reaches = |share: Option<f64>| share.is_some_and(|share| share >= plan.threshold);
    let mut sentences = Vec::new();

    let causes: Vec<_> = certificate
        .cause_sets
        .iter()
        .filter(|set| set.stage == stage)
        .map(dependence)
        .collect();
    sentences.push(if causes.is_empty() {
        format!(
            "No neutralised set of up to {} was shown to be necessary for the {name}.",
            plan.max_set
        )
    } else {
        format!("The {name} depended {}.", causes.join("; and "))
    });

    let undecided = certificate
        .undecided_sets
        .iter()
        .filter(|set| set.stage == stage)
        .count();
    if undecided > 0 {
        sentences.push(format!(
            "Trials that were not measured leave {undecided} of the sets undecided."
        ));
    }

    let stoppers: Vec<String> = plan
        .registered()
        .filter(|(_, operator)| !matches!(operator, Operator::NeutralReplace | Operator::Paraphrase))
        .filter(|&(place, operator)| reaches(replays.loss(&plan.baseline(), operator, &[place]).least()))
        .map(|(place, operator)| format!("{}.{}", plan.names(&[place]).concat(), operator.name()))
        .collect();
    if !stoppers.is_empty() {
        sentences.push(format!("Other interventions that stopped it: {}.", listed(stoppers)));
    }

    let mut sufficient = plan.having(Operator::NeutralReplace);
    sufficient.retain(|&place| reaches(replays.gain(place).least()));
    if !sufficient.is_empty() {
        sentences.push(format!(
            "Enough alone, with the rest neutralised: {}.",
            listed(plan.names(&sufficient))
        ));
    }

    let stability = certificate.stability.iter().find(|stability| stability.stage == stage);
    let wording = match stability.map(|stability| stability.stable) {
        Some(Some(true)) => "This held under paraphrase.",
        Some(Some(false)) => "This did not hold under paraphrase, so it may rest on the wording.",
        Some(None) => "Whether this holds under paraphrase is undecided.",
        None => "No paraphrase was tested.",
    };
    sentences.push(wording.to_owned());
    sentences
}

fn dependence(set: &CauseSet) -> String {
    let [lower, upper] = set.confidence_interval;
    format!(
        "{} {} (necessity {:.2}, from {lower:.2} to {upper:.2}{})",
        if set.candidate_ids.len() > 1 {
            "jointly on"
        } else {
            "on"
        },
        listed(&set.candidate_ids),
        set.joint_necessity,
        if lower > 0.0 {
            ""
        } else {
            ", which chance could explain"
        },
    )
}
