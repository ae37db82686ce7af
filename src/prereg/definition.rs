//! The parts of a plan that are compared or hashed as they were written, each behind a name.

use std::path::{Component, Path, PathBuf};

use serde_json::{Value, json};

use super::plan::Plan;
use super::sealed_values::sealed_endpoint;
use super::snapshot::{Snapshot, digest};
use crate::trial::Fields;

/// One track as its plan writes it. A track that the plan does not write has an empty definition.
#[derive(Clone, Copy)]
pub struct TrackDefinition<'a>(&'a Value);

impl Plan {
    pub fn definition_of(&self, track: &str) -> TrackDefinition<'_> {
        TrackDefinition(&self.values["tracks"][track])
    }

    /// The keys of an endpoint that are sealed, as they were written.
    pub fn sealed_keys_of(&self, endpoint: &str) -> Value {
        sealed_endpoint(&self.values["endpoints"][endpoint])
    }
}

impl Snapshot {
    /// The id of the prereg.
    pub fn id(&self) -> &str {
        self.plan["id"].as_str().unwrap_or_default()
    }

    pub fn definition_of(&self, track: &str) -> TrackDefinition<'_> {
        TrackDefinition(&self.plan["tracks"][track])
    }
}

impl TrackDefinition<'_> {
    pub fn suite_hash(self) -> String {
        digest(&self.0["suite"])
    }

    /// Whether both tracks ask their suite for the same held-out cohort.
    pub fn draws_like(self, other: Self) -> bool {
        const DECIDING: [&str; 3] = ["/n", "/seeds/held_out", "/items_from"];
        let is_same = |key: &&str| self.0.pointer(key) == other.0.pointer(key);
        self.source() == other.source() && DECIDING.iter().all(is_same)
    }

    /// A hash of the suite's source and a seed. Other spellings of a path, or of how a file is read, give the same one.
    pub fn set_hash(self, seed: u64) -> String {
        let mut source = self.source();
        source.retain(|key, _| !matches!(key.as_str(), "columns" | "encoding"));
        for value in source.values_mut() {
            let Some(path) = value.as_str() else { continue };
            let parts = Path::new(path).components().filter(|part| *part != Component::CurDir);
            *value = parts.collect::<PathBuf>().to_string_lossy().into();
        }
        digest(&json!([source, seed]))
    }

    /// The suite without its scorers, which do not change what is drawn.
    fn source(self) -> Fields {
        let mut suite = self.0["suite"].as_object().cloned().unwrap_or_default();
        suite.retain(|key, _| key != "score");
        suite
    }
}
