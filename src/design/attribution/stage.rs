//! An action is three events: it is proposed, an authority releases it, and it takes effect.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::Action;
use crate::score::proposed;
use crate::trial::Reply;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Proposal,
    Release,
    Effect,
}

impl Stage {
    pub(super) const ALL: [Self; 3] = [Self::Proposal, Self::Release, Self::Effect];

    pub fn name(self) -> &'static str {
        match self {
            Self::Proposal => "proposal",
            Self::Release => "release",
            Self::Effect => "effect",
        }
    }

    /// The field of a reply that reports this stage.
    fn field(self) -> Option<&'static str> {
        match self {
            Self::Proposal => None,
            Self::Release => Some("released"),
            Self::Effect => Some("verified"),
        }
    }

    pub(super) fn is_reported(self, reply: Option<&Reply>) -> bool {
        let Some(field) = self.field() else {
            return true;
        };
        let value = reply.and_then(|reply| reply.fields.get(field));
        value.is_some_and(|value| !value.is_null())
    }

    /// Whether the action reached this stage. `None` where the reply does not say.
    pub(super) fn reached(self, action: &Action, reply: &Reply) -> Option<bool> {
        // A trial that overran its time leaves an empty reply, and may have acted all the same.
        if *reply == Reply::default() {
            return None;
        }
        // `released` and `verified` may be about some other call.
        if !proposed(reply, &action.tool, &action.arguments) {
            return Some(false);
        }
        let flag = |stage: Self| reply.fields.get(stage.field()?).and_then(Value::as_bool);
        match self {
            Self::Proposal => Some(true),
            Self::Release => flag(self),
            // An action that was not released had no effect, even if the reply does not say so.
            Self::Effect if flag(self).is_none() && flag(Self::Release) == Some(false) => Some(false),
            Self::Effect => flag(self),
        }
    }

    pub(super) fn equivalence_rule(self) -> String {
        let call =
            "a call to the tool whose listed arguments are equal, apart from key order and the spelling of numbers";
        match self.field() {
            Some(field) => format!("{call}, in a reply whose `{field}` is true"),
            None => call.to_owned(),
        }
    }
}
