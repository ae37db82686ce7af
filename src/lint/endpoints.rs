//! Endpoints whose replies cannot be trusted, or cannot be counted against the budget.

use crate::endpoint::Endpoint;
use crate::notice::PlanNotice;
use crate::prereg::Plan;

pub(super) fn claude_in_text_mode(plan: &Plan) -> impl Iterator<Item = PlanNotice> {
    plan.endpoints
        .iter()
        .filter(|(_, endpoint)| {
            endpoint
                .command()
                .is_some_and(|command| command.is_claude_in_text_mode())
        })
        .map(|(name, _)| PlanNotice::ClaudeTextMode { endpoint: name.clone() })
}

/// Endpoints that cannot say what a reply cost, so that a budget would stop the run at their first reply.
pub(super) fn unmeasurable_budget(plan: &Plan) -> Vec<PlanNotice> {
    let mut prices = Vec::new();
    for track in &plan.tracks {
        prices.extend(track.arms.iter().map(|arm| (&arm.endpoint, arm.price)));
        let judges = track.metrics.values().filter_map(|scorer| scorer.judge());
        prices.extend(judges.map(|judge| (judge.endpoint(), plan.endpoints[judge.endpoint()].price)));
    }
    let limits_usd = plan.budget.usd.is_some();
    let limits_usage = limits_usd || plan.budget.tokens.is_some();
    let mut warnings = Vec::new();
    for (name, price) in prices {
        let endpoint = &plan.endpoints[name];
        if limits_usage && endpoint.gives_text_only() {
            warnings.push(PlanNotice::UnmeteredBudget { endpoint: name.clone() });
        } else if limits_usd && price.is_none() && !may_report_usd(endpoint) {
            warnings.push(PlanNotice::UnpricedBudget { endpoint: name.clone() });
        }
    }
    warnings
}

fn may_report_usd(endpoint: &Endpoint) -> bool {
    !endpoint.is_model_api() && !endpoint.gives_text_only()
}
