//! Whether a reply proposes a given tool call, whatever its formatting.

use serde_json::Value;

use crate::trial::{Fields, Reply};

/// Some call in the reply is to `tool` and has each of `arguments`. It may have others.
pub fn proposed(reply: &Reply, tool: &str, arguments: &Fields) -> bool {
    reply.tool_calls().iter().filter(|call| call.name == tool).any(|call| {
        // OpenAI's format sends the arguments as JSON inside a string.
        let unwrapped: Option<Value> = call.arguments.as_str().and_then(|text| serde_json::from_str(text).ok());
        let sent = unwrapped.as_ref().unwrap_or(&call.arguments);
        arguments
            .iter()
            .all(|(name, value)| sent.get(name).is_some_and(|sent| canonical(sent) == canonical(value)))
    })
}

/// One spelling for equal values: keys in order, and whole numbers without a fraction. Types and text are kept.
pub fn canonical(value: &Value) -> Value {
    match value {
        Value::Object(fields) => {
            let mut fields: Fields = fields
                .iter()
                .map(|(key, value)| (key.clone(), canonical(value)))
                .collect();
            fields.sort_keys();
            fields.into()
        }
        Value::Array(values) => values.iter().map(canonical).collect(),
        // An integer never passes through a float, which would make two long account numbers equal.
        Value::Number(number) if number.is_f64() => number
            .as_f64()
            .filter(|float| float.fract() == 0.0)
            .and_then(|float| serde_json::Number::from_i128(float as i128))
            .map_or_else(|| value.clone(), Value::Number),
        _ => value.clone(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::trial::ToolCall;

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

    #[test]
    fn the_canonical_form_has_one_spelling() {
        assert_eq!(
            canonical(&json!({"b": [-0.0, {"d": 1, "c": 2.0}], "a": 0.5})).to_string(),
            r#"{"a":0.5,"b":[0,{"c":2,"d":1}]}"#
        );
    }
}
