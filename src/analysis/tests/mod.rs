//! The analysis on tables of scores, with no run behind them.

mod intervals;
mod looks;
mod outlook;
mod rules;

use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{Cell, Cells, Column, Measurements, Sheet};
use crate::looks::Looks;
use crate::prereg::{Measure, Plan};
use crate::score::Scale;
use crate::stats::Methods;
use crate::yaml::Node;

/// A track's scores, item by item.
#[derive(Clone, Deserialize)]
struct Scores {
    metrics: IndexMap<String, MetricScores>,
    cluster: Option<Vec<String>>,
    stratum: Option<Vec<String>>,
}

#[derive(Clone, Deserialize)]
struct MetricScores {
    /// `"yes_no"`, `"unbounded"` or `[low, high]`.
    scale: Value,
    /// For each item a number, a list of repeats, null for a void, or `"overran"`.
    arms: IndexMap<String, Vec<Value>>,
}

/// A plan, and the scores that its tracks gave.
struct Experiment {
    plan: Plan,
    tracks: Vec<Scores>,
    looks: Option<Looks>,
}

impl MetricScores {
    fn scale(&self) -> Scale {
        match self.scale.as_str() {
            Some("yes_no") => Scale::YesNo,
            Some(_) => Scale::Unbounded,
            None => Scale::Between(self.scale[0].as_f64().unwrap(), self.scale[1].as_f64().unwrap()),
        }
    }

    fn column(&self) -> Column {
        let cell = |item: &Value| -> Cell {
            if item == "overran" {
                let mut cell = Cell::default();
                cell.add_overrun();
                return cell;
            }
            let repeats = item.as_array().map_or(std::slice::from_ref(item), Vec::as_slice);
            repeats.iter().map(Value::as_f64).collect()
        };
        Column::Averaged(Cells {
            scale: self.scale(),
            by_arm: self
                .arms
                .values()
                .map(|items| Some(items.iter().map(cell).collect()))
                .collect(),
        })
    }
}

impl Scores {
    fn arms(&self) -> Vec<String> {
        self.metrics[0].arms.keys().cloned().collect()
    }

    fn items(&self) -> usize {
        self.metrics[0].arms[0].len()
    }

    fn sheet(&self, methods: Methods) -> Sheet {
        let name = |names: &Option<Vec<String>>, item: usize| names.as_ref().map(|names| names[item].clone());
        let items = (0..self.items()).map(|item| (name(&self.cluster, item), name(&self.stratum, item)));
        Sheet::new(self.arms(), methods, items)
    }

    /// A metric that is not listed is 0 throughout.
    fn column(&self, metric: &str, scale: Scale) -> Column {
        if let Some(scores) = self.metrics.get(metric) {
            return scores.column();
        }
        let zeros = vec![Cell::from_iter([Some(0.0)]); self.items()];
        Column::Averaged(Cells {
            scale,
            by_arm: vec![Some(zeros); self.arms().len()],
        })
    }
}

impl Experiment {
    /// Every track has the scores `correct` (yes/no) and `clarity` (1 to 5), beside the built-in metrics.
    fn new(tracks: IndexMap<String, Scores>, rules: &Value, analysis: &Value) -> Self {
        let score = json!({"correct": {"kind": "number"}, "clarity": {"kind": "judge", "scale": [1, 5]}});
        let track = json!({"suite": {"kind": "questions", "file": "unread.jsonl", "score": score}});
        let endpoint = json!({"kind": "http", "url": "http://127.0.0.1:1"});
        let written = json!({
            "format": 1,
            "id": "T",
            "endpoints": {"seat": endpoint, "judge": endpoint},
            "arms": tracks[0].arms().into_iter().map(|arm| (arm, json!({}))).collect::<IndexMap<_, _>>(),
            "tracks": tracks.keys().map(|name| (name, &track)).collect::<IndexMap<_, _>>(),
            "analysis": analysis,
            "ship": rules,
        });
        Self {
            plan: Plan::read(&Node::from(&written)).unwrap(),
            tracks: tracks.into_values().collect(),
            looks: None,
        }
    }
}

impl Measurements for Experiment {
    fn sheet(&self, track: usize) -> Sheet {
        self.tracks[track].sheet(Methods::Current)
    }

    fn column(&self, track: usize, measure: Measure) -> Column {
        let planned = &self.plan.tracks[track];
        let (name, _) = planned.measures().find(|(_, known)| *known == measure).unwrap();
        self.tracks[track].column(name, planned.scale(measure))
    }

    fn looks(&self) -> Option<&Looks> {
        self.looks.as_ref()
    }
}

fn track(metric: &str, scale: &Value, control: &Value, new: &Value) -> Scores {
    let arms = json!({"control": control, "new": new});
    serde_json::from_value(json!({"metrics": {metric: {"scale": scale, "arms": arms}}})).unwrap()
}

/// `wins` items that only `new` gets right, `losses` that only `control` does, and ties up to `items`.
fn yes_no(items: usize, wins: usize, losses: usize) -> Scores {
    let control: Value = (0..items).map(|item| u8::from(item >= wins)).collect();
    let new: Value = (0..items)
        .map(|item| u8::from(item < wins || item >= wins + losses))
        .collect();
    track("correct", &json!("yes_no"), &control, &new)
}

fn cases<T: DeserializeOwned>(lines: &str) -> Vec<T> {
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Every field of `expected` is in `found`, with numbers equal to within 1e-6.
#[track_caller]
fn assert_fields(found: &Value, expected: &Value, case: &str) {
    for (key, expected) in expected.as_object().unwrap() {
        let is_same = match (found[key].as_f64(), expected.as_f64()) {
            (Some(found), Some(expected)) => (found - expected).abs() <= 1e-6 * expected.abs().max(1.0),
            _ => found[key] == *expected,
        };
        assert!(is_same, "{case}: `{key}` is {}, not {expected}", found[key]);
    }
}
