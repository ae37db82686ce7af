//! Keys that are written in the prereg itself, which is committed and copied into its seal and its runs.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::endpoint::names_a_secret;
use crate::notice::PlanNotice;
use crate::prereg::Plan;

/// Finds what may be a key inside any text: one with a well-known prefix, a bearer token, the password of an address,
/// or the value of a query parameter or flag that is named like a key.
static CANDIDATE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x-u)
        \b(?:sk-|sk_|gsk_|hf_|xai-|pplx-|gh[pousr]_|github_pat_|glpat-|xox[abp]-|AIza|AKIA)([\w-]{16,})
        | \b(?i:bearer)\s+([\w.~+/=-]{12,})
        | ://[\w.%+-]*:([\w.~%!*+=-]+)@
        | (?:(?i:key|token|secret|password)=|--[\w-]*(?i:key|token|secret|password)\s)([\w.~%+-]{12,})";
    Regex::new(pattern).expect("the pattern is valid")
});

/// A warning for each place in the plan that seems to hold a key. It names the place, and never the key.
pub(super) fn literal_keys(plan: &Plan) -> Vec<PlanNotice> {
    let mut places = Vec::new();
    search(&plan.values, &mut Vec::new(), &mut places);
    places.into_iter().map(|at| PlanNotice::LiteralKey { at }).collect()
}

fn search<'a>(value: &'a Value, path: &mut Vec<&'a str>, places: &mut Vec<String>) {
    let has_key = match value {
        Value::Object(fields) => {
            for (name, inner) in fields {
                path.push(name);
                search(inner, path, places);
                path.pop();
            }
            false
        }
        // The words of a command are read together, since a flag and its value are two of them.
        Value::Array(words) if words.iter().all(Value::is_string) => {
            let words: Vec<&str> = words.iter().filter_map(Value::as_str).collect();
            contains_key(&words.join(" "))
        }
        Value::Array(entries) => {
            for entry in entries {
                search(entry, path, places);
            }
            false
        }
        Value::String(text) => contains_key(text) || is_set_to_key(path.last().unwrap_or(&""), text),
        Value::Null | Value::Bool(_) | Value::Number(_) => false,
    };
    if has_key {
        places.push(path.join("."));
    }
}

fn contains_key(text: &str) -> bool {
    CANDIDATE.captures_iter(text).any(|found| {
        let is_password = found.get(3).is_some();
        is_password || found.iter().skip(1).flatten().any(|token| looks_random(token.as_str()))
    })
}

/// Whether a header, variable or parameter that is named like a key has a value that looks like one.
fn is_set_to_key(name: &str, value: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let is_about_something_else = name.ends_with("_env") || name.contains("cache");
    let is_named_like_one = names_a_secret(&name) || name.ends_with("authorization");
    let last_word = value.split_whitespace().last().unwrap_or_default();
    let is_variable_or_path = value.contains("${") || last_word.starts_with(['/', '.', '~']);
    is_named_like_one && !is_about_something_else && !is_variable_or_path && looks_random(last_word)
}

/// Placeholders such as `not-needed-here` have neither digits nor mixed case.
fn looks_random(token: &str) -> bool {
    let has = |kind: fn(&char) -> bool| token.chars().any(|character| kind(&character));
    let has_mixed_case = has(char::is_ascii_lowercase) && has(char::is_ascii_uppercase);
    token.len() >= 12 && (has(char::is_ascii_digit) || has_mixed_case)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn places(endpoint: &Value) -> Vec<String> {
        let mut places = Vec::new();
        search(endpoint, &mut Vec::new(), &mut places);
        places
    }

    #[test]
    fn a_key_is_found_wherever_people_paste_one() {
        let key = "made0up1made2up3made4up5";
        for (endpoint, place) in [
            (
                json!({"headers": {"Authorization": format!("Token {key}")}}),
                "headers.Authorization",
            ),
            (json!({"headers": {"api-key": key}}), "headers.api-key"),
            (json!({"env": {"HUB_TOKEN": key}}), "env.HUB_TOKEN"),
            (json!({"url": format!("https://example.com/ask?key={key}")}), "url"),
            (json!({"url": "https://me:hunter2@example.com"}), "url"),
            (json!({"run": ["agent", "--api-key", key]}), "run"),
            (json!({"api_key_env": format!("gsk_{key}")}), "api_key_env"),
            (json!({"system": format!("Call the API with sk-{key}.")}), "system"),
        ] {
            assert_eq!(places(&endpoint), [place], "{endpoint}");
        }
    }

    #[test]
    fn variables_dummies_and_ordinary_settings_are_not_keys() {
        let endpoint = json!({
            "base_url": "https://me:${PASSWORD}@example.com:8443/v1?key=${KEY_2}&api-version=2024-10-21",
            "api_key_env": "OPENAI_API_KEY_2",
            "headers": {"Authorization": "Bearer ${KEY}", "X-Title": "Support answers, trial 2"},
            "env": {"OPENAI_API_KEY": "not-needed-locally", "KEY_FILE": "/run/secrets/key-2.pem"},
            "params": {"max_tokens": 100, "prompt_cache_key": "support-answers-v2"},
            "system": "Use a risk-weighted-average-of-2-scores. The bearer responsibilities apply.",
        });
        assert_eq!(places(&endpoint), Vec::<String>::new());
    }
}
