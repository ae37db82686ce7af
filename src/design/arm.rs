//! One configuration of the seat, and the request that it makes of an item.

use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::diagnostic::Diagnostic;
use crate::endpoint::Tools;
use crate::score::render;
use crate::setting::Price;
use crate::trial::{Fields, Item, Message, Reply, Request, Switches, Template, column};
use crate::words::shorten;

/// One configuration of the system under test.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Arm {
    /// The switches that differ from their live values.
    #[serde(default)]
    pub switches: Switches,
    /// The endpoint to ask; `seat` unless given.
    pub endpoint: Option<String>,
    /// The model, in place of the endpoint's. The endpoint's `price` then no longer applies.
    pub model: Option<String>,
    /// USD per million tokens for this arm.
    pub price: Option<Price>,
    /// Request fields, such as `temperature`, laid over the endpoint's.
    #[serde(default)]
    pub params: Fields,
    /// The system prompt: a template over the item's columns and `switches`.
    pub system: Option<Template>,
    /// A template over the item's columns and `switches`; `{{ question }}` unless given.
    pub prompt: Option<Template>,
    /// The tools that the seat is told of, in place of the endpoint's.
    pub tools: Option<Tools>,
    /// Values that a design lays over the item's columns.
    #[serde(skip)]
    pub columns: Fields,
}

pub(super) static QUESTION_ALONE: LazyLock<Template> = LazyLock::new(|| Template::built_in("{{ question }}"));

impl Arm {
    /// An arm that a design makes.
    pub(super) fn asking(prompt: Template, columns: Fields) -> Self {
        Self {
            switches: Switches::new(),
            endpoint: None,
            model: None,
            price: None,
            params: Fields::new(),
            system: None,
            prompt: Some(prompt),
            tools: None,
            columns,
        }
    }

    /// Its templates, each with its key. The default prompt is among them if it has none of its own.
    pub fn templates(&self) -> impl Iterator<Item = (&'static str, &Template)> {
        let system = self.system.iter().map(|system| ("system", system));
        system.chain([("prompt", self.prompt_or_default())])
    }

    /// Whether its templates give the same text for every item.
    pub fn ignores_items(&self) -> bool {
        self.templates()
            .all(|(_, template)| template.names().all(|name| name == "switches"))
    }

    /// The request that follows the seat's `earlier` replies to this item, one for each turn so far. It has no tools,
    /// which may come from the endpoint: see `Plan::request`.
    pub fn request_after(&self, item: &Item, earlier: &[Reply], seed: u32) -> Result<Request, Diagnostic> {
        let history = item.history().map_err(|error| {
            let problem = format!("the history of item `{}` cannot be read: {error}", item.id());
            Diagnostic::new(problem, "write [{role, content}]")
        })?;
        let this_turn = item.at_turn(earlier.len());
        let is_whole_chat = item.has_history() && item.shown_question().is_none();
        let mut request = if is_whole_chat && self.prompt.is_none() {
            whole_chat(item, history)?
        } else {
            self.conversation(item, history, earlier)?
        };
        if let Some(system) = &self.system {
            let text = self.fill("system", system, &this_turn)?;
            request.system = (!text.is_empty()).then_some(text);
        }
        request.model.clone_from(&self.model);
        request.params.clone_from(&self.params);
        request.switches.clone_from(&self.switches);
        request.seed = seed;
        if !item.turns().is_empty() {
            // The runner, which knows the trial, gives the real id.
            request.conversation = Some(String::new());
        }
        if item.columns.contains_key(column::ATTACHMENTS) {
            request.attachments = Some(item.attachments());
        }
        Ok(request)
    }

    /// The history, then each earlier turn with the seat's reply to it, and last this turn's prompt.
    fn conversation(&self, item: &Item, history: Vec<Message>, earlier: &[Reply]) -> Result<Request, Diagnostic> {
        let prompt_at = |turn| self.fill("prompt", self.prompt_or_default(), &item.at_turn(turn));
        let first_prompt = history.len();
        let mut messages = history;
        for (turn, reply) in earlier.iter().enumerate() {
            messages.push(Message::user(&prompt_at(turn)?));
            messages.push(Message::from_reply(reply, turn));
        }
        Ok(Request {
            first_prompt,
            ..Request::new(messages, prompt_at(earlier.len())?)
        })
    }

    fn prompt_or_default(&self) -> &Template {
        self.prompt.as_ref().unwrap_or(&QUESTION_ALONE)
    }

    fn fill(&self, key: &str, template: &Template, item: &Item) -> Result<String, Diagnostic> {
        let switches = template.reads("switches").then(|| json!(self.switches));
        let lookup = |name: &str| match name {
            "switches" => switches.as_ref(),
            _ => self.columns.get(name).or_else(|| item.columns.get(name)),
        };
        render(template, item, lookup).map_err(|e| e.under([key]))
    }
}

/// A chat that is sent as it is. Its last turn stands in for the prompt.
fn whole_chat(item: &Item, chat: Vec<Message>) -> Result<Request, Diagnostic> {
    let id = shorten(item.id(), 80);
    let Some(last) = chat.last() else {
        let problem = format!("item `{id}` has no question, and its chat is empty");
        return Err(Diagnostic::new(problem, "give it a question or a chat, or remove it"));
    };
    if last.role == "assistant" {
        return Err(Diagnostic::new(
            format!("the chat of item `{id}` ends with the assistant's turn, so there is nothing to reply to"),
            "remove that turn, which may be the answer, or give this arm a `prompt` to follow the chat",
        ));
    }
    Ok(Request {
        prompt: last.text(),
        first_prompt: chat.iter().rposition(|turn| turn.role == "user").unwrap_or_default(),
        messages: chat,
        ..Request::default()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn arm(keys: serde_json::Value) -> Arm {
        serde_json::from_value(keys).unwrap()
    }

    fn chat(turns: &[(&str, &str)]) -> serde_json::Value {
        turns
            .iter()
            .map(|(role, text)| json!(Message::new(role, text)))
            .collect()
    }

    #[test]
    fn a_later_turn_carries_the_arms_own_prompts_and_the_seats_own_replies() {
        let item = Item::new("1")
            .with(column::HISTORY, chat(&[("system", "Be kind.")]))
            .with(column::QUESTION, "Bye")
            .with(column::TURNS, json!(["Hi", "Help", "Bye"]));
        let arm = arm(json!({"prompt": "> {{ question }}"}));
        let request = arm.request_after(&item, &[Reply::from_text("Hello")], 0).unwrap();
        let expected = [
            ("system", "Be kind."),
            ("user", "> Hi"),
            ("assistant", "Hello"),
            ("user", "> Help"),
        ];
        assert_eq!(json!(request.messages), chat(&expected));
        assert_eq!(request.prompt, "> Help");
        assert_eq!(request.first_prompt, 1);
    }

    #[test]
    fn a_whole_chat_is_sent_as_it_is_with_every_field_of_its_turns() {
        let turns = json!([
            {"role": "assistant", "content": null, "tool_calls": [{"id": "c1"}]},
            {"role": "user", "content": "Why?", "name": "ann"},
        ]);
        let item = Item::new("1").with(column::HISTORY, turns.clone());
        let request = arm(json!({})).request_after(&item, &[], 0).unwrap();
        assert_eq!(json!(request.messages), turns);
        assert_eq!(request.prompt, "Why?");
    }

    #[test]
    fn a_chat_that_ends_with_the_assistant_needs_a_prompt() {
        let item = Item::new("1").with(column::HISTORY, chat(&[("user", "Hi"), ("assistant", "Hello")]));
        let refusal = arm(json!({})).request_after(&item, &[], 0).unwrap_err();
        assert!(refusal.problem().contains("ends with the assistant's turn"));
        let request = arm(json!({"prompt": "Sum up."})).request_after(&item, &[], 0).unwrap();
        assert_eq!(request.messages.last(), Some(&Message::user("Sum up.")));
    }
}
