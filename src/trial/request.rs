//! What an endpoint is asked, in one shape for every kind of endpoint.

use std::path::Path;
use std::sync::Arc;

use serde::{Serialize, Serializer};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{Attachment, Fields, Message, Part, Switches, Tool};

/// Serialises as the JSON request that services and programs get, with attachments' paths relative to the root.
#[derive(Clone, Debug, Default, PartialEq)]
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
    /// The id of the trial, if it has several turns.
    pub conversation: Option<String>,
    /// `None` if the plan declares no tools for this arm.
    pub tools: Option<Arc<[Tool]>>,
    /// `None` if the suite attaches nothing.
    pub attachments: Option<Vec<Attachment>>,
    /// The index in `messages` of the trial's first prompt, which the attachments go with.
    pub first_prompt: usize,
}

/// The fields of the JSON request, in their documented order.
#[derive(Serialize)]
struct JsonRequest<'a> {
    prompt: &'a str,
    system: Option<&'a str>,
    messages: &'a [Message],
    model: Option<&'a str>,
    params: &'a Fields,
    switches: &'a Switches,
    seed: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    conversation: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tools: Option<&'a [Tool]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    attachments: Option<Vec<Value>>,
}

impl Request {
    /// Every field that a JSON request may have.
    pub const FIELDS: [&str; 10] = [
        "prompt",
        "system",
        "messages",
        "model",
        "params",
        "switches",
        "seed",
        "conversation",
        "tools",
        "attachments",
    ];

    pub fn new(mut history: Vec<Message>, prompt: String) -> Self {
        let first_prompt = history.len();
        history.push(Message::user(&prompt));
        Self {
            prompt,
            messages: history,
            first_prompt,
            ..Self::default()
        }
    }

    pub fn from_prompt(prompt: String) -> Self {
        Self::new(Vec::new(), prompt)
    }

    #[must_use]
    pub fn with_attachments(self, attachments: Vec<Attachment>) -> Self {
        let attachments = (!attachments.is_empty()).then_some(attachments);
        Self { attachments, ..self }
    }

    pub fn attachments(&self) -> &[Attachment] {
        self.attachments.as_deref().unwrap_or_default()
    }

    pub fn tools(&self) -> &[Tool] {
        self.tools.as_deref().unwrap_or_default()
    }

    /// Each message with its parts, the attachments among them.
    pub fn turns(&self) -> impl Iterator<Item = (&Message, Vec<Part<'_>>)> {
        self.messages.iter().enumerate().map(|(index, message)| {
            let mut parts = Vec::new();
            // Providers advise putting images and documents before the question about them.
            if index == self.first_prompt {
                parts.extend(self.attachments().iter().map(Part::Attachment));
            }
            parts.extend(message.parts());
            (message, parts)
        })
    }

    /// The JSON request, with the attachments' paths under `root`.
    pub fn as_json(&self, root: &Path) -> impl Serialize {
        self.json_with(|attachment| {
            let path = root.join(&attachment.path);
            json!({"path": path.to_string_lossy(), "type": attachment.media_type.name()})
        })
    }

    /// A hash of all that it asks. It covers the attachments' bytes, and leaves out the conversation's id.
    pub fn digest(&self) -> String {
        let asked = JsonRequest {
            // It is the last of the messages too.
            prompt: "",
            conversation: None,
            ..self.json_with(|attachment| json!([attachment.path, attachment.sha256]))
        };
        let mut json = Vec::with_capacity(self.prompt.len() + 256);
        serde_json::to_writer(&mut json, &asked).expect("a request has only text keys");
        hex::encode(Sha256::digest(json))
    }

    fn json_with(&self, describe: impl Fn(&Attachment) -> Value) -> JsonRequest<'_> {
        JsonRequest {
            prompt: &self.prompt,
            system: self.system.as_deref(),
            messages: &self.messages,
            model: self.model.as_deref(),
            params: &self.params,
            switches: &self.switches,
            seed: self.seed,
            conversation: self.conversation.as_deref(),
            tools: self.tools.as_deref(),
            attachments: self.attachments.as_ref().map(|all| all.iter().map(describe).collect()),
        }
    }
}

impl Serialize for Request {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.as_json(Path::new("")).serialize(serializer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plain_request_has_the_seven_fields_of_the_first_release_in_their_order() {
        let expected = r#"{"prompt":"Hi","system":null,"messages":[{"role":"user","content":"Hi"}],"model":null,"params":{},"switches":{},"seed":0}"#;
        let request = Request::from_prompt("Hi".to_owned());
        assert_eq!(serde_json::to_string(&request).unwrap(), expected);
    }

    #[test]
    fn the_digest_ignores_the_conversations_id_and_covers_the_tools() {
        let plain = Request::from_prompt("Hi".to_owned());
        let in_conversation = Request {
            conversation: Some("c1".to_owned()),
            ..plain.clone()
        };
        let with_tools = Request {
            tools: Some([Tool::read(&json!({"name": "find"})).unwrap()].into()),
            ..plain.clone()
        };
        assert_eq!(in_conversation.digest(), plain.digest());
        assert_ne!(with_tools.digest(), plain.digest());
    }
}
