//! What a reply says was observed, and whether its action can be trusted to have happened as intended.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::score::canonical;
use crate::trial::Reply;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Fidelity {
    Valid,
    /// The receipt says so, is missing, or lists a spillover that it does not allow.
    Uncertain,
    Invalid,
    /// The call failed, and the plan tolerates that.
    Void,
}

impl Fidelity {
    pub(super) fn of(reply: &Reply) -> Self {
        let receipt = reply.fields.get("receipt").unwrap_or(&Value::Null);
        let list = |name| match &receipt[name] {
            Value::Array(values) => values.as_slice(),
            Value::Null => &[],
            one => std::slice::from_ref(one),
        };
        let allowed: HashSet<&Value> = list("allowed_spillovers").iter().collect();
        match receipt["fidelity_status"].as_str() {
            Some("valid") if list("observed_spillovers").iter().all(|seen| allowed.contains(seen)) => Self::Valid,
            Some("invalid") => Self::Invalid,
            _ => Self::Uncertain,
        }
    }
}

/// The reply's `observation`, as the `predictions` spell it: JSON keeps no difference between `0.50` and `0.5`.
pub fn observed<'a>(reply: &Reply, mut predictions: impl Iterator<Item = &'a String>) -> Option<String> {
    match reply.fields.get("observation")? {
        Value::String(text) => Some(text.trim().to_owned()).filter(|text| !text.is_empty()),
        scalar @ (Value::Number(_) | Value::Bool(_)) => {
            let is_same_value = |prediction: &&String| {
                let predicted = prediction.to_lowercase().parse();
                predicted.is_ok_and(|value| canonical(&value) == canonical(scalar))
            };
            let as_predicted = predictions.find(is_same_value).cloned();
            Some(as_predicted.unwrap_or_else(|| scalar.to_string()))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_number_or_a_boolean_matches_its_prediction_in_any_spelling_and_a_text_only_in_its_own() {
        let predictions = ["True", "0.50", "1", "010"].map(str::to_owned);
        let seen = [json!(true), json!(0.5), json!(1.0), json!(10), json!("0.5")].map(|observation| {
            let reply = Reply {
                fields: [("observation".into(), observation)].into_iter().collect(),
                ..Reply::default()
            };
            observed(&reply, predictions.iter()).unwrap()
        });
        assert_eq!(seen, ["True", "0.50", "1", "10", "0.5"]);
    }
}
