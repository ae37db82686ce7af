//! Ship rules that luck alone can meet.

use crate::notice::PlanNotice;
use crate::prereg::{Condition, Plan};

pub(super) fn unguarded(plan: &Plan) -> impl Iterator<Item = PlanNotice> {
    plan.rules
        .iter()
        .filter(|rule| !rule.when.iter().any(Condition::guards_against_luck))
        .map(|rule| PlanNotice::UnguardedRule {
            rule: rule.name.clone(),
        })
}
