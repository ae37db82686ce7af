//! Switches as other programs take them.

use serde_json::{Value, json};

use super::page::{Block, Table};
use crate::summary::RootFlags;
use crate::trial::{Switch, Switches};

/// The flags of a whole root, for people.
pub fn flags_table(flags: &RootFlags) -> Block {
    let row =
        |(name, value): (&String, &Switch)| vec![name.clone(), value.to_string(), flags.sources[name].to_string()];
    Block::Table(Table::new(
        &["flag", "value", "from"],
        3,
        flags.switches.iter().map(row),
    ))
}

/// `NAME=VALUE` lines that a shell can source.
pub fn env(switches: &Switches) -> String {
    let line = |(name, value): (&String, &Switch)| format!("{name}={}\n", quoted(value.env()));
    switches.iter().map(line).collect()
}

/// Only single quotes are used, and only where they are needed, so that readers of `.env` files understand it too.
fn quoted(value: String) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-+./:,@%".contains(c);
    if value.chars().all(is_plain) {
        value
    } else {
        format!("'{}'", value.replace('\'', r"'\''"))
    }
}

pub fn is_shell_name(name: &str) -> bool {
    !name.starts_with(|c: char| c.is_ascii_digit()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// Lines for `$GITHUB_OUTPUT`, which has no quoting: a value with a line break needs a delimiter that it does not hold.
pub fn github(switches: &Switches) -> String {
    let line = |(name, value): (&String, &Switch)| {
        let value = value.env();
        let mut end = "END".to_owned();
        while value.contains(&end) {
            end.push('_');
        }
        if value.contains(['\n', '\r']) {
            format!("{name}<<{end}\n{value}\n{end}\n")
        } else {
            format!("{name}={value}\n")
        }
    };
    switches.iter().map(line).collect()
}

/// OpenFeature's flag definition file. Every flag is enabled: a disabled one would give way to the caller's default.
pub fn flagd(switches: &Switches) -> String {
    let flag = |value: &Switch| match value {
        Switch::Flag(_) => {
            json!({"state": "ENABLED", "variants": {"on": true, "off": false}, "defaultVariant": value.to_string()})
        }
        _ => json!({"state": "ENABLED", "variants": {"value": value}, "defaultVariant": "value"}),
    };
    let flags: Value = switches
        .iter()
        .map(|(name, value)| (name.clone(), flag(value)))
        .collect();
    format!(
        "{:#}\n",
        json!({"$schema": "https://flagd.dev/schema/v0/flags.json", "flags": flags})
    )
}
