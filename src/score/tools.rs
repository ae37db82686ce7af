//! The `tool` and `tools` scorers: whether the seat made given tool calls, whatever their formatting.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::columns::{nested_cell, render};
use super::json::has_field;
use super::scale::Scale;
use super::scoring::{Scoring, ScoringContext, Step};
use super::seat::Seat;
use crate::diagnostic::Diagnostic;
use crate::trial::{Cause, Fields, Item, Reply, Template, ToolCall, Void};
use crate::words::count;

/// Matching calls in any order takes time in the cube of their number.
const MOST_EXPECTED_CALLS: usize = 200;

/// Whether some call in the reply is to `tool` and has each of `arguments`. It may have others.
pub fn proposed(reply: &Reply, tool: &str, arguments: &Fields) -> bool {
    reply.tool_calls().iter().any(|call| is_call_to(call, tool, arguments))
}

fn is_call_to(call: &ToolCall, tool: &str, arguments: &Fields) -> bool {
    if call.name != tool {
        return false;
    }
    let sent = unwrap_json_text(&call.arguments);
    arguments.iter().all(|(name, value)| has_field(&sent, name, value))
}

/// OpenAI's format has a call's arguments as JSON inside a string.
fn unwrap_json_text(arguments: &Value) -> Value {
    let parsed = arguments.as_str().and_then(|text| serde_json::from_str(text).ok());
    parsed.unwrap_or_else(|| arguments.clone())
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Tool {
    /// The tool's name. It is a template over the item's columns.
    name: String,
    /// Arguments that the call must have. Others are ignored. Each text is a template over the item's columns.
    #[serde(default)]
    arguments: Fields,
    #[serde(skip)]
    is_literal: bool,
}

impl Tool {
    /// A scorer for one fixed call, in which no text is a template.
    pub fn literal(name: String, arguments: Fields) -> Self {
        Self {
            name,
            arguments,
            is_literal: true,
        }
    }

    fn as_written(&self) -> ExpectedCall {
        ExpectedCall {
            name: self.name.clone(),
            arguments: self.arguments.clone(),
        }
    }

    /// The call that this item expects.
    fn for_item(&self, item: &Item) -> Result<ExpectedCall, Diagnostic> {
        let mut expected = self.as_written();
        if self.is_literal {
            return Ok(expected);
        }
        if let Some(template) = as_template(&self.name).map_err(|e| e.under(["name"]))? {
            expected.name = render(&template, item, |name| item.columns.get(name)).map_err(|e| e.under(["name"]))?;
        }
        for (name, value) in &mut expected.arguments {
            fill(value, item).map_err(|e| e.under(["arguments", name.as_str()]))?;
        }
        Ok(expected)
    }
}

fn as_template(text: &str) -> Result<Option<Template>, Diagnostic> {
    let has_template_syntax = text.contains("{{") || text.contains("{%");
    has_template_syntax.then(|| Template::compile(text)).transpose()
}

/// Fills in each template in `value`. A lone `{{ column }}` keeps the column's type.
fn fill(value: &mut Value, item: &Item) -> Result<(), Diagnostic> {
    match value {
        Value::String(text) => {
            if let Some(template) = as_template(text)? {
                let lookup = |name: &str| item.columns.get(name);
                *value = match template.sole_value(lookup) {
                    Some(typed) => typed.clone(),
                    None => render(&template, item, lookup)?.into(),
                };
            }
            Ok(())
        }
        Value::Array(entries) => entries.iter_mut().try_for_each(|entry| fill(entry, item)),
        Value::Object(fields) => fields.values_mut().try_for_each(|field| fill(field, item)),
        Value::Null | Value::Bool(_) | Value::Number(_) => Ok(()),
    }
}

impl Scoring for Tool {
    fn scale(&self) -> Scale {
        Scale::YesNo
    }

    fn reads(&self, _: &str) -> bool {
        false
    }

    fn needs_json_reply(&self) -> bool {
        true
    }

    fn rehearse(&self, item: &Item) -> Result<(), Diagnostic> {
        self.for_item(item).map(drop)
    }

    fn score(&self, seat: &Seat<'_>, _: &ScoringContext) -> Result<Step, Void> {
        // Sealing has filled in every item's templates. Only a seal from before there were any can fail here.
        let expected = self.for_item(seat.item).unwrap_or_else(|_| self.as_written());
        Ok(Step::scored(seat.tool_calls().any(|call| expected.is_met_by(call))))
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Tools {
    /// The column that lists the calls, each as `{name, arguments}`. An empty list means that there must be no call.
    expect: String,
    #[serde(default)]
    order: Order,
    #[serde(default)]
    extra: Extra,
}

/// The order in which the calls must be made.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Order {
    #[default]
    Any,
    /// The order of the list.
    Strict,
}

/// Whether the seat may make calls that are not listed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Extra {
    #[default]
    Forbid,
    Allow,
}

struct ExpectedCall {
    name: String,
    /// The call may have others.
    arguments: Fields,
}

impl ExpectedCall {
    fn read(entry: &Value) -> Option<Self> {
        // A misspelt `arguments` would otherwise let any arguments pass.
        let has_other_key = entry.as_object()?.keys().any(|key| key != "name" && key != "arguments");
        if has_other_key {
            return None;
        }
        let arguments = unwrap_json_text(&entry["arguments"]);
        Some(Self {
            name: entry["name"].as_str()?.to_owned(),
            arguments: if arguments.is_null() {
                Fields::new()
            } else {
                arguments.as_object()?.clone()
            },
        })
    }

    fn is_met_by(&self, call: &ToolCall) -> bool {
        is_call_to(call, &self.name, &self.arguments)
    }
}

impl Tools {
    fn expected_calls(&self, item: &Item) -> Result<Vec<ExpectedCall>, Diagnostic> {
        let column = &self.expect;
        let cell = nested_cell(item, column)?;
        let calls = cell
            .as_array()
            .and_then(|calls| calls.iter().map(ExpectedCall::read).collect());
        let Some::<Vec<ExpectedCall>>(calls) = calls else {
            return Err(Diagnostic::new(
                format!("`{column}` is not a list of calls that each have only `name` and `arguments`"),
                r#"write it as [{"name": "find", "arguments": {"order": "A1"}}], or as [] where no call is wanted"#,
            ));
        };
        if calls.len() > MOST_EXPECTED_CALLS {
            let problem = format!(
                "`{column}` lists {} calls, and the limit is {MOST_EXPECTED_CALLS}",
                calls.len()
            );
            return Err(Diagnostic::new(problem, "list fewer, and set `extra: allow`"));
        }
        Ok(calls)
    }

    /// Why the calls that were made are not those expected.
    fn fault_in(&self, made: &[&ToolCall], expected: &[ExpectedCall]) -> Option<String> {
        let unmet = match self.order {
            Order::Any => first_unmet_in_any_order(made, expected),
            Order::Strict => first_unmet_in_order(made, expected),
        };
        if let Some(index) = unmet {
            return Some(format!(
                "expected call {}, to `{}`, has no match",
                index + 1,
                expected[index].name
            ));
        }
        let allows_extra = self.extra == Extra::Allow && !expected.is_empty();
        (made.len() > expected.len() && !allows_extra).then(|| {
            format!(
                "the seat made {} instead of {}",
                count(made.len(), "call|s"),
                expected.len()
            )
        })
    }
}

impl Scoring for Tools {
    fn scale(&self) -> Scale {
        Scale::YesNo
    }

    fn reads(&self, column: &str) -> bool {
        column == self.expect
    }

    fn needs_json_reply(&self) -> bool {
        true
    }

    fn check_answers(&self, item: &Item, _: &ScoringContext) -> Result<(), Diagnostic> {
        self.expected_calls(item).map(drop)
    }

    fn score(&self, seat: &Seat<'_>, _: &ScoringContext) -> Result<Step, Void> {
        let expected = self.expected_calls(seat.item);
        let expected = expected.map_err(|mistake| Void::new(Cause::Template, mistake.problem()))?;
        let made: Vec<&ToolCall> = seat.tool_calls().collect();
        Ok(match self.fault_in(&made, &expected) {
            Some(fault) => Step::noted(false, fault),
            None => Step::scored(true),
        })
    }
}

fn first_unmet_in_order(made: &[&ToolCall], expected: &[ExpectedCall]) -> Option<usize> {
    let mut later_calls = made.iter();
    expected
        .iter()
        .position(|wanted| !later_calls.any(|call| wanted.is_met_by(call)))
}

/// Taking the first call that fits is not enough: a later expected call may have no other.
fn first_unmet_in_any_order(made: &[&ToolCall], expected: &[ExpectedCall]) -> Option<usize> {
    let fitting = |wanted: &ExpectedCall| {
        let calls = (0..made.len()).filter(|call| wanted.is_met_by(made[*call]));
        // With this many to choose from, one is always left.
        calls.take(expected.len()).collect()
    };
    let mut matching = Matching {
        fits: expected.iter().map(fitting).collect(),
        taken_by: vec![None; made.len()],
    };
    (0..expected.len()).find(|wanted| !matching.assign(*wanted, &mut vec![false; made.len()]))
}

/// Gives each expected call a call of its own, by Kuhn's algorithm for bipartite matching.
struct Matching {
    /// For each expected call, the calls made that fit it.
    fits: Vec<Vec<usize>>,
    /// For each call made, the expected call that has it.
    taken_by: Vec<Option<usize>>,
}

impl Matching {
    /// Finds a call for `wanted`, and moves other expected calls to other calls if it must.
    fn assign(&mut self, wanted: usize, tried: &mut [bool]) -> bool {
        for call in self.fits[wanted].clone() {
            if tried[call] {
                continue;
            }
            tried[call] = true;
            let holder = self.taken_by[call];
            if holder.is_none_or(|holder| self.assign(holder, tried)) {
                self.taken_by[call] = Some(wanted);
                return true;
            }
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn matches(sent: Value, wanted: &Value) -> bool {
        let call = |name: &str, arguments| ToolCall {
            name: name.into(),
            arguments,
        };
        let calls = vec![call("refund", wanted.clone()), call("pay", sent)];
        proposed(
            &Reply {
                tool_calls: Some(calls),
                ..Reply::default()
            },
            "pay",
            wanted.as_object().unwrap(),
        )
    }

    #[test]
    fn formatting_and_unlisted_arguments_do_not_change_an_action() {
        let wanted = json!({"amount": 900, "to": {"bank": "B", "lines": [1, 2.5]}});
        assert!(matches(
            json!({"memo": "x", "to": {"lines": [1.0, 2.5], "bank": "B"}, "amount": 900.0}),
            &wanted
        ));
        assert!(matches(
            json!(r#"{"to": {"bank": "B", "lines": [1, 2.50]}, "amount": 9e2}"#),
            &wanted
        ));
    }

    #[test]
    fn another_value_type_or_order_is_another_action() {
        for (sent, wanted) in [
            (json!({"amount": 900.5}), json!({"amount": 900})),
            (json!({"amount": "900"}), json!({"amount": 900})),
            (json!({"to": "q7"}), json!({"to": "Q7"})),
            (json!({"to": [2, 1]}), json!({"to": [1, 2]})),
            (json!({"to": {"bank": "B", "via": "C"}}), json!({"to": {"bank": "B"}})),
            (
                json!({"to": 9_007_199_254_740_993_u64}),
                json!({"to": 9_007_199_254_740_992_u64}),
            ),
            (json!({"amount": 1e300}), json!({"amount": 1e301})),
            (json!({}), json!({"to": null})),
            (json!("{\"to\": \"Q7\""), json!({"to": "Q7"})),
        ] {
            assert!(!matches(sent.clone(), &wanted), "{sent} against {wanted}");
        }
    }

    #[test]
    fn with_no_arguments_listed_the_name_alone_decides() {
        assert!(matches(Value::Null, &json!({})));
        assert!(!proposed(&Reply::from_text("pay"), "pay", &Fields::new()));
    }
}
