//! Which of a plan's values a seal covers, and how two plans differ in them.

use itertools::Itertools;
use serde_json::Value;

use super::items_from::INHERITED;
use crate::endpoint::Endpoint;
use crate::words::shorten;

/// Mappings whose order counts: the first arm is the control, and the first rule that ships sets the flags.
pub(super) const ORDERED: [&str; 2] = ["arms", "ship"];

/// A plan's values without those that are not sealed.
pub(super) fn sealed(plan: &Value) -> Value {
    let mut plan = Value::Object(plan.as_object().cloned().unwrap_or_default());
    for endpoint in entries_of(&mut plan, "endpoints") {
        *endpoint = sealed_endpoint(endpoint);
    }
    // Such a track's items come from the other prereg's seal, so a later edit of that prereg does not reach it.
    for track in entries_of(&mut plan, "tracks").filter_map(Value::as_object_mut) {
        if track.contains_key("items_from") {
            track.retain(|key, _| !INHERITED.contains(&key.as_str()));
        }
    }
    plan
}

/// An endpoint's values without those that are not sealed.
pub fn sealed_endpoint(endpoint: &Value) -> Value {
    let mut keys = endpoint.as_object().cloned().unwrap_or_default();
    keys.retain(|key, _| !Endpoint::UNSEALED.contains(&key.as_str()));
    keys.into()
}

fn entries_of<'a>(plan: &'a mut Value, section: &str) -> impl Iterator<Item = &'a mut Value> {
    let section = plan.get_mut(section).and_then(Value::as_object_mut);
    section.into_iter().flat_map(|entries| entries.values_mut())
}

/// The names in a section such as `arms`, in their order.
pub(super) fn names(section: &Value) -> Vec<&String> {
    section
        .as_object()
        .into_iter()
        .flat_map(|entries| entries.keys())
        .collect()
}

/// One way in which the sealed values of two plans differ.
#[derive(Debug, PartialEq)]
pub enum Difference {
    /// The names in this section stand in another order.
    Order(&'static str),
    /// `path` is such as `arms.new.model`. A value is `None` in the plan that lacks it.
    Value {
        path: String,
        old: Option<Value>,
        new: Option<Value>,
    },
}

/// The sealed values that differ between two plans, as an amendment records them. Empty if the two have the same seal.
pub fn changes(old: &Value, new: &Value) -> Vec<String> {
    let in_words = |difference| match difference {
        Difference::Order(section) => format!("the order of `{section}`"),
        Difference::Value { path, old, new } => format!("`{path}` from {} to {}", show(old), show(new)),
    };
    differences(old, new).into_iter().map(in_words).collect()
}

pub fn differences(old: &Value, new: &Value) -> Vec<Difference> {
    let old = sealed(old);
    let new = sealed(new);
    let mut found = Vec::new();
    for section in ORDERED {
        if is_reordered(&old[section], &new[section]) {
            found.push(Difference::Order(section));
        }
    }
    list_differences("", Some(&old), Some(&new), &mut found);
    found
}

/// Whether the names that both sections have stand in another order.
fn is_reordered(old: &Value, new: &Value) -> bool {
    let in_old_order = names(old).into_iter().filter(|name| new.get(name).is_some());
    let in_new_order = names(new).into_iter().filter(|name| old.get(name).is_some());
    !in_old_order.eq(in_new_order)
}

fn list_differences(path: &str, old: Option<&Value>, new: Option<&Value>, found: &mut Vec<Difference>) {
    if old == new {
        return;
    }
    let (Some(Value::Object(old)), Some(Value::Object(new))) = (old, new) else {
        found.push(Difference::Value {
            path: path.to_owned(),
            old: old.cloned(),
            new: new.cloned(),
        });
        return;
    };
    for key in old.keys().chain(new.keys()).unique() {
        let inner_path = format!("{path}.{key}");
        list_differences(inner_path.trim_start_matches('.'), old.get(key), new.get(key), found);
    }
}

fn show(value: Option<Value>) -> String {
    match value {
        Some(value) => shorten(&value.to_string(), 80),
        None => "nothing".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn keys_that_only_set_the_pace_are_no_change() {
        let old = json!({"endpoints": {"seat": {"model": "a", "concurrency": 2}}});
        let pace =
            json!({"model": "a", "rate": "1/s", "retries": 0, "timeout": "1s", "wait": "1h", "api_key_env": "K"});
        assert_eq!(
            changes(&old, &json!({"endpoints": {"seat": pace}})),
            Vec::<String>::new()
        );
    }

    #[test]
    fn a_value_that_is_edited_removed_or_added_is_named_by_its_path() {
        let old = json!({"arms": {"new": {"model": "a", "system": "Hi"}}});
        let new = json!({"arms": {"new": {"model": "b"}}, "private": true});
        let expected = [
            r#"`arms.new.model` from "a" to "b""#,
            r#"`arms.new.system` from "Hi" to nothing"#,
            "`private` from nothing to true",
        ];
        assert_eq!(changes(&old, &new), expected);
    }

    #[test]
    fn the_order_of_arms_counts_and_the_order_of_switches_does_not() {
        let old = json!({"arms": {"a": {}, "b": {}}, "switches": {"X": true, "Y": true}});
        let new = json!({"arms": {"b": {}, "a": {}}, "switches": {"Y": true, "X": true}});
        assert_eq!(changes(&old, &new), ["the order of `arms`"]);
    }

    #[test]
    fn what_a_track_inherits_is_not_sealed_again() {
        let inheriting = |n: u32| json!({"tracks": {"qa": {"items_from": "A", "n": n}}});
        let drawing = |n: u32| json!({"tracks": {"qa": {"n": n}}});
        assert_eq!(changes(&inheriting(1), &inheriting(2)), Vec::<String>::new());
        assert_eq!(changes(&drawing(1), &drawing(2)), ["`tracks.qa.n` from 1 to 2"]);
    }
}
