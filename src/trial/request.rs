//! What an endpoint is asked, in one shape for every kind of endpoint.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Fields, Switches};

/// Serialises as the JSON request of `http` and `command` endpoints.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Request {
    pub prompt: String,
    pub system: Option<String>,
    /// Any earlier turns, and last the prompt as the user's.
    pub messages: Vec<Message>,
    pub model: Option<String>,
    pub params: Fields,
    pub switches: Switches,
    /// Shared by the arms, so that a seat which uses it gives each the same luck.
    pub seed: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Message {
    pub role: String,
    pub content: Value,
}

impl Request {
    pub fn new(mut history: Vec<Message>, prompt: String) -> Self {
        history.push(Message {
            role: "user".into(),
            content: prompt.as_str().into(),
        });
        Self {
            prompt,
            messages: history,
            ..Self::default()
        }
    }
}
