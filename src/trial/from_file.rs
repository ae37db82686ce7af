//! `{file: PATH}`, which a prereg may write in place of a prompt, a schema or a list of tools.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A value that is kept in a file.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FromFile {
    /// The file, relative to the root. Its text is sealed.
    pub file: String,
    /// A git branch, tag or commit. The file is read as it was committed there: once when the plan is sealed, and at
    /// each dev run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<String>,
    /// Send a prompt as it is, without treating it as a template.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub raw: bool,
    /// Filled in when the prereg is loaded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    pub text: Option<String>,
}
