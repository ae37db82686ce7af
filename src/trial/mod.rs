//! The nouns that every other module shares: item, request, reply, outcome and void.

mod attachment;
mod call;
pub mod column;
mod from_file;
mod item;
mod message;
mod outcome;
mod reasoning;
mod reply;
mod request;
mod switch;
mod template;
mod tool;

pub use attachment::Attachment;
pub use call::{CallId, Round, Trial};
pub use from_file::FromFile;
pub use item::{Item, stratum_key};
pub use message::{Message, Part};
pub use outcome::{Cause, Outcome, Void};
pub use reply::{Reply, ToolCall, Usage};
pub use request::Request;
pub use switch::{Switch, Switches};
pub use template::Template;
pub use tool::Tool;

/// A JSON object, in the order it was written.
pub type Fields = serde_json::Map<String, serde_json::Value>;

/// Refuses JSON so deep that it could be read now, and not again from inside a journal's record.
fn check_depth<'a>(mut values: impl Iterator<Item = &'a serde_json::Value>) -> Result<(), &'static str> {
    fn fits(value: &serde_json::Value, levels: u8) -> bool {
        match value {
            serde_json::Value::Array(inner) => levels > 0 && inner.iter().all(|value| fits(value, levels - 1)),
            serde_json::Value::Object(inner) => levels > 0 && inner.values().all(|value| fits(value, levels - 1)),
            _ => true,
        }
    }
    if values.all(|value| fits(value, 64)) {
        Ok(())
    } else {
        Err("is nested past the limit of 64 levels")
    }
}
