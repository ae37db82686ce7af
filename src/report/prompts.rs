//! How the arms' prompts, parameters and tools differ, as the plan has them.

use indexmap::IndexSet;
use serde_json::Value;

use super::diff;
use super::page::{Block, Section};
use crate::prereg::Plan;
use crate::summary::Summary;

/// The keys of an arm that are compared, each with its value in an arm that does not have it.
const KEYS: [(&str, &str); 4] = [
    ("system", ""),
    ("prompt", "{{ question }}"),
    ("params", ""),
    ("tools", ""),
];

pub fn section(summary: &Summary, plan: &Plan) -> Section {
    let mut blocks = Vec::new();
    for (arm, against) in compared_arms(summary, plan) {
        for (key, default) in KEYS {
            let [old, new] = [against, arm].map(|name| as_text(&plan.values["arms"][name][key], default));
            if old != new {
                blocks.push(Block::Text(format!(
                    "The `{key}` of `{against}` (-) and of `{arm}` (+):"
                )));
                blocks.push(Block::Diff(diff::lines(&old, &new)));
            }
        }
    }
    Section::detail("How the arms' prompts differ", blocks)
}

/// Each arm with the first, and then any other pair that a rule compares.
fn compared_arms<'a>(summary: &'a Summary, plan: &'a Plan) -> IndexSet<(&'a str, &'a str)> {
    let mut names = plan.arms.keys().map(String::as_str);
    let Some(first) = names.next() else {
        return IndexSet::new();
    };
    let rules = summary.rules.values();
    let ruled = rules.filter_map(|rule| Some((rule.arm.as_str(), rule.against.as_deref()?)));
    names.map(|arm| (arm, first)).chain(ruled).collect()
}

fn as_text(written: &Value, default: &str) -> String {
    match written {
        Value::Null => default.to_owned(),
        Value::String(text) => text.clone(),
        other => format!("{other:#}"),
    }
}
