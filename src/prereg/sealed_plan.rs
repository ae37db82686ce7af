//! The plan in a prereg's seal, as far as loading the prereg needs it. Whoever uses the seal checks that it is intact.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::items_from::INHERITED;
use super::root::Root;
use crate::yaml::Node;

/// Empty if the prereg has no seal that can be read.
#[derive(Default, Deserialize)]
pub(super) struct SealedPlan {
    pub plan: Value,
    closed: Option<IgnoredAny>,
}

impl SealedPlan {
    pub fn of(prereg: &Node, root: &Root) -> Self {
        let read = || {
            let id = prereg.get("id")?.text()?;
            let bytes = std::fs::read(root.seal_file(id)).ok()?;
            serde_json::from_slice(&bytes).ok()
        };
        read().unwrap_or_default()
    }

    pub fn is_closed(&self) -> bool {
        self.closed.is_some()
    }

    /// Gives each track the sealed values of what it takes from a suite's file or from another prereg.
    pub fn fill_in_tracks(&self, prereg: &mut Node) {
        for (name, track) in prereg.get_mut("tracks").into_iter().flat_map(Node::entries_mut) {
            let keys = if track.get("items_from").is_some() {
                INHERITED.as_slice()
            } else if track.get("suite").and_then(Node::text).is_some() {
                &["suite"]
            } else {
                continue;
            };
            for key in keys {
                if let Some(value) = self.plan["tracks"][name].get(key) {
                    track.set(key, value.into());
                }
            }
        }
    }
}
