//! An audit's records: the draw, and the labels that people gave.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AuditEvent {
    Drawn(AuditDraw),
    /// One imported file. It is one record, so that no kill can store a part of it.
    Labelled {
        by: String,
        /// By key: 1 or 0 for a reply, and for a pair +1 if `a` is better, -1 if `b` is, and 0 for a tie.
        labels: BTreeMap<String, f64>,
    },
    /// No more labels will come.
    Finished {},
}

/// Items are given by their places in the audited track, in rising order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AuditDraw {
    pub items: Vec<usize>,
    /// The items that had a tolerated void, and so took no part in the draw.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub voids: Vec<usize>,
    /// What the drawn items need, by key. Keys are hashes, so their order is a shuffle.
    pub tasks: BTreeMap<String, AuditTask>,
}

/// One label to be given.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AuditTask {
    pub item: usize,
    /// The arms that gave this reply. Under `pairwise`, the arms that are shown as `a` and as `b`.
    pub arms: Vec<String>,
}

#[derive(Default)]
pub struct AuditState {
    pub draw: Option<AuditDraw>,
    /// By key.
    pub labels: BTreeMap<String, f64>,
    pub is_finished: bool,
}

impl AuditState {
    /// Where two branches both drew or labelled, what is replayed first stands.
    pub(super) fn apply(&mut self, event: AuditEvent) {
        match event {
            AuditEvent::Drawn(draw) => {
                self.draw.get_or_insert(draw);
            }
            AuditEvent::Labelled { labels, .. } => {
                for (key, label) in labels {
                    self.labels.entry(key).or_insert(label);
                }
            }
            AuditEvent::Finished {} => self.is_finished = true,
        }
    }

    /// The tasks that have no label, with their keys.
    pub fn open_tasks(&self) -> impl Iterator<Item = (&String, &AuditTask)> {
        let tasks = self.draw.iter().flat_map(|draw| &draw.tasks);
        tasks.filter(|(key, _)| !self.labels.contains_key(*key))
    }

    /// Whether it has been drawn, and waits for no more labels.
    pub fn is_over(&self) -> bool {
        self.draw.is_some() && (self.is_finished || self.open_tasks().next().is_none())
    }
}
