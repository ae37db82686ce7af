//! `results/overrides.jsonl`: an operator's calls on switches. They change flags, and never a result.

use std::path::PathBuf;

use indexmap::IndexMap;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::prereg::Root;
use crate::store::{Stored, append_line, now, read_lines};
use crate::trial::Switch;

/// The overrides in force, by switch.
#[derive(Default)]
pub struct Overrides(pub IndexMap<String, Override>);

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Override {
    pub value: Switch,
    pub reason: String,
    #[schemars(with = "String")]
    pub at: Timestamp,
}

#[derive(Serialize, Deserialize)]
struct Line {
    format: u64,
    at: Timestamp,
    switch: String,
    /// `None` clears the override.
    value: Option<Switch>,
    reason: String,
}

impl Overrides {
    fn file(root: &Root) -> PathBuf {
        root.results().join("overrides.jsonl")
    }

    pub fn read(root: &Root) -> Result<Self> {
        let (file, mut in_force) = (Self::file(root), IndexMap::new());
        let lines = read_lines(&file).map_err(|e| e.with_fix("restore it from git, or mend that line"))?;
        for Line {
            format,
            at,
            switch,
            value,
            reason,
        } in lines
        {
            Stored::Override.check_format(&file, format)?;
            match value {
                Some(value) => in_force.insert(switch, Override { value, reason, at }),
                None => in_force.shift_remove(&switch),
            };
        }
        Ok(Self(in_force))
    }

    pub fn record(root: &Root, switch: &str, value: Option<Switch>, reason: &str) -> Result<()> {
        append_line(
            &Self::file(root),
            &Line {
                format: Stored::Override.latest_format(),
                at: now(),
                switch: switch.to_owned(),
                value,
                reason: reason.to_owned(),
            },
        )
    }
}
