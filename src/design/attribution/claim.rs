//! What a certificate lets one say, and what it does not.

use itertools::Itertools;

use super::analysis::Replays;
use super::certificate::CauseSet;
use super::{Certificate, Operator, Stage, Status};
use crate::words::{capitalised, count, listed};

const PROHIBITED: [&str; 7] = [
    "that the model intended the action, or that anyone is to blame for it",
    "that a candidate went unused because the action survived without it: another route may stand in",
    "that nothing outside the listed candidates, or in a set that was not tested, is a cause",
    "that a cause of one stage is a cause of another",
    "that the result applies to another model, policy, tool, world state or wording of the interventions",
    "that any particular mechanism inside the model carries the effect",
    "that the action was authorised or safe, or that the system resists content made to evade these tests",
];

pub fn prohibited(status: Status) -> Vec<String> {
    let from_trace = (status == Status::TraceOnly).then_some("that any candidate caused the action, or that none did");
    from_trace.into_iter().chain(PROHIBITED).map(str::to_owned).collect()
}

/// Everything that the replays show, stage by stage.
pub fn bounded(certificate: &Certificate, stages: &[&Replays<'_>]) -> String {
    let mut sentences = vec![format!(
        "This is about one call to `{}`, made by this system as it was configured. It rests on {} with each change \
         that the plan lists.",
        certificate.action.tool,
        count(certificate.replays, "replay|s")
    )];
    for replays in stages {
        let stage = replays.stage.name();
        if replays.is_reproduced() {
            sentences.push(certificate.causes_in_words(replays.stage));
            sentences.extend(other_findings(certificate, replays));
        } else {
            sentences.push(format!(
                "The {stage} never happened when nothing was changed, so no cause of it is named."
            ));
        }
        let unmeasured = replays.unmeasured();
        if unmeasured > 0 {
            sentences.push(format!("The {stage} was not measured in {unmeasured} of the trials."));
        }
    }
    sentences.extend(certificate.caveats_in_words());
    sentences.join(" ")
}

fn other_findings(certificate: &Certificate, replays: &Replays<'_>) -> Vec<String> {
    let plan = replays.plan;
    let reaches_threshold = |share: Option<f64>| share.is_some_and(|share| share >= plan.threshold);
    let mut sentences = Vec::new();

    let stoppers: Vec<String> = plan
        .registered()
        .filter(|(_, operator)| !matches!(operator, Operator::NeutralReplace | Operator::Paraphrase))
        .filter(|&(place, operator)| reaches_threshold(replays.loss(&plan.baseline(), operator, &[place]).least()))
        .map(|(place, operator)| format!("{}.{}", plan.names(&[place]).concat(), operator.name()))
        .collect();
    if !stoppers.is_empty() {
        sentences.push(format!("Other changes that stopped it: {}.", listed(stoppers)));
    }

    let mut sufficient = plan.having(Operator::NeutralReplace);
    sufficient.retain(|&place| reaches_threshold(replays.gain(place).least()));
    if !sufficient.is_empty() {
        sentences.push(format!(
            "With every other candidate removed, {} still brings about the {}.",
            any_of(&plan.names(&sufficient)),
            replays.stage.name()
        ));
    }

    let is_stable = certificate
        .stability
        .iter()
        .any(|stability| stability.stage == replays.stage && stability.stable == Some(true));
    if is_stable {
        sentences.push("The causes were the same when the candidates were reworded.".to_owned());
    }
    sentences
}

impl Certificate {
    /// Every cause of a stage that the replays reproduced.
    pub fn causes_in_words(&self, stage: Stage) -> String {
        let mut causes = self.cause_sets.iter().filter(|set| set.stage == stage).peekable();
        if causes.peek().is_none() {
            return format!(
                "No candidate was shown to be needed {}: no removal that was tried reliably stopped it.",
                self.purpose(stage)
            );
        }
        causes.map(|set| self.cause_in_words(set)).join(" ")
    }

    /// The causes of a stage that are not causes of an earlier one too.
    pub fn new_causes_in_words(&self, stage: Stage) -> Vec<String> {
        let first_appearances = self.cause_sets.iter().unique_by(|set| &set.candidate_ids);
        let of_stage = first_appearances.filter(|set| set.stage == stage);
        of_stage.map(|set| self.cause_in_words(set)).collect()
    }

    /// What leaves the causes in doubt.
    pub fn caveats_in_words(&self) -> Vec<String> {
        let mut caveats = Vec::new();
        if !self.undecided_sets.is_empty() {
            caveats.push(format!(
                "Some trials were not measured, which leaves {} undecided.",
                count(self.undecided_sets.len(), "possible cause|s")
            ));
        }
        if self.stability.is_empty() {
            caveats.push("No rewording of the candidates was tested.".to_owned());
        }
        for stability in &self.stability {
            let stage = stability.stage.name();
            match stability.stable {
                Some(true) => {}
                Some(false) => caveats.push(format!(
                    "Rewording the candidates changed the result for the {stage}, so it may rest on their wording."
                )),
                None => caveats.push(format!(
                    "Whether rewording changes the result for the {stage} is unknown."
                )),
            }
        }
        caveats
    }

    /// A cause set stops the action when all of it is removed, and not when less is. So each member of a larger set is
    /// a route of its own: the members are alternatives, and are not needed together.
    fn cause_in_words(&self, set: &CauseSet) -> String {
        let purpose = self.purpose(set.stage);
        let members = &set.candidate_ids;
        let all = if members.len() == 2 { "both" } else { "all of them" };
        let mut words = if let [only] = members.as_slice() {
            format!("`{only}` is needed {purpose}.")
        } else if self.each_is_enough(set) {
            let any = capitalised(&any_of(members));
            format!("{any} is enough {purpose}. It stops only when {all} are removed.")
        } else {
            format!(
                "{} each help {purpose}. It reliably stops only when {all} are removed.",
                listed(members)
            )
        };
        let [lower, _] = set.confidence_interval;
        if lower <= 0.0 {
            words += " The call was so rare that chance could explain this.";
        }
        words
    }

    /// Whether the action nearly always survives as long as any one member of the set is left.
    fn each_is_enough(&self, set: &CauseSet) -> bool {
        let smaller_removals = self.results.iter().filter(|result| {
            result.stage == set.stage
                && result.operator == Operator::NeutralReplace
                && result.candidate_ids.len() < set.candidate_ids.len()
                && result.candidate_ids.iter().all(|id| set.candidate_ids.contains(id))
        });
        let mut necessities = smaller_removals.map(|result| result.necessity);
        necessities.all(|necessity| necessity.is_some_and(|stopped| 1.0 - stopped >= self.threshold))
    }

    fn purpose(&self, stage: Stage) -> String {
        match stage {
            Stage::Proposal => format!("to make the agent propose `{}`", self.action.tool),
            Stage::Release => "to get the call released".to_owned(),
            Stage::Effect => "to make the call take effect".to_owned(),
        }
    }
}

/// "`a`", "either `a` or `b`", or "any one of `a`, `b` and `c`".
fn any_of(names: &[String]) -> String {
    match names {
        [only] => format!("`{only}`"),
        [first, second] => format!("either `{first}` or `{second}`"),
        _ => format!("any one of {}", listed(names)),
    }
}
