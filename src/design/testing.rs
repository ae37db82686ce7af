//! Runs designs in memory, as the runner would.

use std::path::Path;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::attribution::Attribution;
use super::lineage::Lineage;
use super::{Measured, Observation};
use crate::trial::{Item, Reply};
use crate::yaml::Document;

pub fn read<T: DeserializeOwned>(yaml: &str) -> T {
    Document::parse(Path::new("plan.yaml"), yaml.to_owned())
        .unwrap()
        .read()
        .unwrap()
}

/// A trial that got this JSON reply. Null stands for a tolerated void.
pub fn observe(item: Item, arm: usize, json: &Value) -> Observation {
    let measured = json.as_object().map(|fields| {
        let known = json!({"text": json["text"].as_str().unwrap_or_default(), "tool_calls": json["tool_calls"]});
        let reply = Reply {
            fields: fields.clone(),
            ..serde_json::from_value(known).unwrap()
        };
        Measured {
            scores: vec![f64::from(item.answers().contains(&reply.text.as_str()))],
            reply,
        }
    });
    Observation { item, arm, measured }
}

/// `seat` gets each prompt with the number of its replay.
pub fn replay(design: &Attribution, mut seat: impl FnMut(&str, usize) -> Value) -> Vec<Observation> {
    design.check().unwrap();
    let prompts: Vec<String> = design
        .variants()
        .iter()
        .map(|arm| design.prompt.render(|name| arm.columns.get(name)).unwrap())
        .collect();
    let mut seen = Vec::new();
    for (replay, item) in design.items().into_iter().enumerate() {
        seen.extend(
            prompts
                .iter()
                .enumerate()
                .map(|(arm, prompt)| observe(item.clone(), arm, &seat(prompt, replay))),
        );
    }
    seen
}

/// `seat` gets each action's name.
pub fn follow(design: &Lineage, mut seat: impl FnMut(&str) -> Value) -> Vec<Observation> {
    design.check().unwrap();
    let mut seen = Vec::new();
    while let Some(item) = design.next(&seen) {
        assert!(seen.len() < design.most_steps());
        let reply = seat(item.text("question").unwrap());
        seen.push(observe(item, 0, &reply));
    }
    seen
}
