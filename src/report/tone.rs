//! Whether something is good news. Each format has its own colours for it.

use serde::Serialize;

/// It only repeats what the words say, since not every reader sees colour.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Tone {
    Good,
    Wary,
    Bad,
    Plain,
}
