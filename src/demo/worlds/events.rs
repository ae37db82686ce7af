//! Prose about events and their rules becomes `world` and `query`.

use serde_json::{Value, json};

use super::{blanks, entries, line};
use crate::trial::Fields;

pub const OPENING: &str = "In an invented world, each event below";

pub fn read(text: &str) -> Option<Value> {
    let mut noise = Fields::new();
    let mut vars = Fields::new();
    for entry in entries(text) {
        let (name, rule) = event(entry, &mut noise)?;
        vars.insert(name.to_owned(), rule.into());
    }
    let stated = |pattern| line(text, pattern).map_or(Some(Fields::new()), |[_, list]| facts(list));
    let given = stated("We watch *: *.")?;
    let mut forced = stated("We intervene *: *.")?;
    forced.extend(stated("Now imagine *: *.")?);
    let [target] = line(text, "What is the probability that * ")?;
    Some(json!({"world": {"noise": noise, "vars": vars}, "query": {"target": target, "given": given, "do": forced}}))
}

/// One event's name and rule. The coins that the rule uses are added to `noise`.
fn event<'a>(entry: &'a str, noise: &mut Fields) -> Option<(&'a str, String)> {
    if let Some([name, chance]) = blanks(entry, "* happens with probability *.") {
        return Some((name.trim_end_matches(", a background factor,"), add_coin(noise, chance)));
    }
    let (normally, exceptions) = entry.split_once(". ")?;
    let (name, when) = normally
        .strip_prefix("Normally, ")?
        .split_once(" happens if and only if ")?;
    let mut rule = condition(when)?;
    for exception in exceptions.split_inclusive(". ") {
        let [_, chance, effect] = blanks(exception, "A *, with probability *, *.")?;
        let operator = match effect.replace(name, "it").as_str() {
            "reverses the normal outcome for it" => "xor",
            "stops it from happening" => "and not",
            "makes it happen regardless" | "makes it happen regardless, even if the glitch strikes" => "or",
            _ => return None,
        };
        rule = format!("({rule}) {operator} {}", add_coin(noise, chance));
    }
    Some((name, rule))
}

/// Gives the new coin's name.
fn add_coin(noise: &mut Fields, chance: &str) -> String {
    let coin = format!("draw_{}", noise.len());
    noise.insert(coin.clone(), chance.into());
    coin
}

fn condition(text: &str) -> Option<String> {
    let (lead, list) = text.split_once(": ").unwrap_or(("all of these hold", text));
    let operator = match lead {
        "both of these hold" | "all of these hold" => " and ",
        "at least one of these holds" => " or ",
        "one of these holds but not both" => " xor ",
        _ => return None,
    };
    let terms = facts(list)?
        .into_iter()
        .map(|(name, holds)| if holds == true { name } else { format!("not {name}") });
    Some(terms.collect::<Vec<_>>().join(operator))
}

/// Each event of a list, and whether it happens.
fn facts(list: &str) -> Option<Fields> {
    let fact = |fact: &str| {
        let (name, verb) = fact.split_once(' ')?;
        let happens = match verb {
            "happens" | "happened" | "is forced to happen" | "had been forced to happen" => true,
            "does not happen" | "did not happen" | "is forced not to happen" | "had been forced not to happen" => false,
            _ => return None,
        };
        Some((name.to_owned(), happens.into()))
    };
    list.split("; ").map(fact).collect()
}
