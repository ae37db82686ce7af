//! What the seat did on one item, as scorers see it: nothing in it tells one arm from another.

use std::fmt;
use std::sync::Arc;

use minijinja::value::{Enumerator, Object, ObjectRepr, Serde};
use serde_json::{Value, json};

use crate::trial::column::{HISTORY, QUESTION};
use crate::trial::{Fields, Item, Reply, ToolCall};

/// Fields of a JSON reply that could give the arm away, or that hold reasoning.
const HIDDEN_FIELDS: [&str; 9] = [
    "model",
    "usage",
    "usd",
    "system",
    "system_prompt",
    "switches",
    "reasoning",
    "reasoning_content",
    "thinking",
];

/// An item, with the seat's reply at each of its turns.
pub struct Seat<'a> {
    pub item: &'a Item,
    earlier: &'a [Reply],
    pub last: &'a Reply,
}

impl<'a> Seat<'a> {
    pub fn new(item: &'a Item, replies: &'a [Reply]) -> Self {
        let (last, earlier) = replies.split_last().expect("a trial that is scored has a reply");
        Self { item, earlier, last }
    }

    /// The tool calls of all turns, in order.
    pub fn tool_calls(&self) -> impl Iterator<Item = &'a ToolCall> + use<'a> {
        self.earlier.iter().chain([self.last]).flat_map(Reply::tool_calls)
    }

    /// The turns before the last reply: the item's history, and then what the user and the seat said.
    ///
    /// The user's turns are the item's own. An arm's template could give the arm away.
    pub fn turns_before_last_reply(&self) -> Vec<Value> {
        let history = self.item.columns.get(HISTORY).and_then(Value::as_array);
        let mut turns = history.cloned().unwrap_or_default();
        let questions = self.item.turns();
        for (question, reply) in questions.iter().zip(self.earlier) {
            turns.push(json!({"role": "user", "content": question}));
            turns.push(assistant_turn(reply));
        }
        let last_question = match questions.get(self.earlier.len()) {
            Some(question) => Some(Value::from(*question)),
            None => self.item.columns.get(QUESTION).cloned(),
        };
        turns.extend(last_question.map(|question| json!({"role": "user", "content": question})));
        turns
    }

    /// The `seat` that a judge's template and a scoring program read.
    pub fn to_json(&self) -> Value {
        let mut transcript = self.turns_before_last_reply();
        transcript.push(assistant_turn(self.last));
        let mut fields: Fields = self.last.fields.clone();
        fields.retain(|name, _| !HIDDEN_FIELDS.contains(&name.as_str()));
        fields.insert("text".into(), self.last.indented_answer().into());
        fields.insert("tool_calls".into(), calls_as_json(self.tool_calls()));
        fields.insert("transcript".into(), transcript.into());
        fields.insert("cut_off".into(), self.last.cut_off.into());
        fields.into()
    }

    /// The `seat` of a template.
    pub fn for_template(&self) -> minijinja::Value {
        minijinja::Value::from(Serde(self.to_json()))
    }

    /// The `seat` of a template when the reply is made up, as a canary's is. What only a real reply has is empty.
    pub fn stand_in_for_template(&self) -> minijinja::Value {
        let mut known = self.to_json().as_object().cloned().unwrap_or_default();
        known.shift_remove("tool_calls");
        minijinja::Value::from_object(StandIn(known))
    }
}

/// The replies of a made-up trial: nothing at the earlier turns of a conversation, and `text` at the last.
pub fn made_up_replies(item: &Item, text: &str) -> Vec<Reply> {
    let earlier_turns = item.turns().len().saturating_sub(1);
    let mut replies = vec![Reply::default(); earlier_turns];
    replies.push(Reply {
        text: text.to_owned(),
        ..Reply::default()
    });
    replies
}

pub fn calls_as_json<'c>(calls: impl IntoIterator<Item = &'c ToolCall>) -> Value {
    let calls = calls.into_iter();
    calls
        .map(|call| json!({"name": call.name, "arguments": call.arguments}))
        .collect()
}

fn assistant_turn(reply: &Reply) -> Value {
    let mut turn = json!({"role": "assistant", "content": reply.answer()});
    if !reply.tool_calls().is_empty() {
        turn["tool_calls"] = calls_as_json(reply.tool_calls());
    }
    turn
}

/// A mapping in which every field that it lacks is [`Empty`].
#[derive(Debug)]
struct StandIn(Fields);

impl Object for StandIn {
    fn get_value(self: &Arc<Self>, key: &minijinja::Value) -> Option<minijinja::Value> {
        Some(match self.0.get(key.as_str()?) {
            Some(known) => minijinja::Value::from(Serde(known)),
            None => minijinja::Value::from_object(Empty),
        })
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Values(self.0.keys().map(|name| name.as_str().into()).collect())
    }
}

/// Stands in for a value of any shape: it prints as nothing, is an empty list, and all its parts are empty too.
#[derive(Debug)]
struct Empty;

impl Object for Empty {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Seq
    }

    fn get_value(self: &Arc<Self>, _: &minijinja::Value) -> Option<minijinja::Value> {
        Some(minijinja::Value::from_object(Self))
    }

    fn call_method(
        self: &Arc<Self>,
        _: &mut minijinja::State<'_, '_>,
        _: &str,
        _: &[minijinja::Value],
    ) -> Result<minijinja::Value, minijinja::Error> {
        Ok(minijinja::Value::from_object(Self))
    }

    fn render(self: &Arc<Self>, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        Ok(())
    }
}
