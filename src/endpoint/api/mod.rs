//! The model APIs. Each has one file, which writes a request in its form and reads its reply.

pub(super) mod anthropic;
mod chat;
pub(super) mod completions;
mod content;
pub(super) mod responses;
#[cfg(test)]
mod tests;

use serde_json::Value;

pub use chat::{Chat, Protocol};
use content::Encode;

use super::failure::Failure;
use crate::trial::{Attachment, Fields, Reply, Request};

impl Protocol {
    pub fn body(self, chat: &Chat, request: &Request, encode: Encode<'_>) -> Result<Value, Failure> {
        let mut body = Fields::new();
        if let Some(model) = request.model.as_deref().or(chat.model.as_deref()) {
            body.insert("model".to_owned(), model.into());
        }
        body.extend(chat.params.clone());
        body.extend(request.params.clone());
        match self {
            Self::Completions => completions::write(&mut body, request, encode)?,
            Self::Responses => responses::write(&mut body, request, encode)?,
            Self::Anthropic => anthropic::write(&mut body, request, encode)?,
        }
        Ok(Value::Object(body))
    }

    /// The body with each attachment's hash in place of its bytes, so that no file is read.
    pub fn payload(self, chat: &Chat, request: &Request) -> Result<Value, String> {
        let hash = |attachment: &Attachment| Ok(attachment.sha256.clone());
        self.body(chat, request, &hash).map_err(|failure| failure.void.detail)
    }

    pub fn read(self, body: &Value) -> Result<Reply, Failure> {
        match self {
            Self::Completions => completions::read(body),
            Self::Responses => responses::read(body),
            Self::Anthropic => anthropic::read(body),
        }
    }
}
