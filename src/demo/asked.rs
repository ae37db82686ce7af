//! The JSON request, as the rule-based example systems read it.

use serde::Deserialize;
use serde_json::Value;

use crate::diagnostic::Diagnostic;
use crate::trial::Switches;

#[derive(Deserialize)]
pub struct Asked {
    pub prompt: String,
    #[serde(default)]
    pub seed: u64,
    #[serde(default)]
    pub switches: Switches,
}

impl Asked {
    pub fn read(request: &Value) -> Result<Self, Diagnostic> {
        Self::deserialize(request).map_err(|error| {
            let fix = "send an object with a `prompt`, as an endpoint with `input: json` does";
            Diagnostic::new(format!("this is not a JSON request: {error}"), fix)
        })
    }
}
