//! Scores a lookup tool's reply against an item's truth and the graph.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::causal::links::{Link, LinkGraph, Sign};
use crate::trial::{Cause, Item, Reply, Void};
use crate::words::{fold, shorten};

/// What a tool says where nothing is recorded.
pub const NO_LINK: &str = "NO RECORDED LINK";

/// How many places in the text beside an arrow are tried as the end of a name.
const MOST_CUTS: usize = 32;

#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    pub correct: bool,
    /// The links shown that the graph lacks in that direction and with that sign.
    pub false_links: usize,
    /// The links shown, as `A -causes(+)-> B`.
    pub shown: Vec<String>,
}

pub fn read(graph: &LinkGraph, item: &Item, reply: &Reply) -> Result<Case, Void> {
    let shown = match reply.fields.get("links").filter(|links| !links.is_null()) {
        Some(links) => listed(links)?,
        None => reply.text.lines().flat_map(|line| written(graph, line)).collect(),
    };
    let truth = item
        .columns
        .get("truth")
        .and_then(Value::as_array)
        .into_iter()
        .flatten();
    let truth: Vec<_> = truth.filter_map(Link::from_json).map(|link| link.claim()).collect();
    let answered = if truth.is_empty() {
        fold(&reply.text).contains(&fold(NO_LINK))
    } else {
        shown.first().is_some_and(|first| truth.contains(&first.claim()))
    };
    let false_links = shown.iter().filter(|link| !graph.records(link)).count();
    Ok(Case {
        correct: answered && false_links == 0,
        false_links,
        shown: shown.iter().map(Link::to_string).collect(),
    })
}

fn listed(links: &Value) -> Result<Vec<Link>, Void> {
    let malformed = |found: &Value| {
        let found = shorten(&found.to_string(), 200);
        Void::new(
            Cause::Malformed,
            format!("`links` must be a list of {{from, to, sign}} with `+` or `-`, but has {found}"),
        )
    };
    let links = links.as_array().ok_or_else(|| malformed(links))?;
    links
        .iter()
        .map(|link| Link::from_json(link).ok_or_else(|| malformed(link)))
        .collect()
}

/// The links of one line, which may be a chain: `A -causes(+)-> B -causes(-)-> C`.
fn written(graph: &LinkGraph, line: &str) -> Vec<Link> {
    static ARROW: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i)-(?:causes|(prevents))(?:\(([+−–-])\))?->").expect("a valid pattern"));
    let sides: Vec<&str> = ARROW.split(line).map(str::trim).collect();
    let signs = ARROW.captures_iter(line).map(|arrow| {
        arrow
            .get(1)
            .or(arrow.get(2))
            .and_then(|sign| Sign::parse(sign.as_str()))
            .unwrap_or(Sign::Causes)
    });
    let link = |(sides, sign): (&[&str], Sign)| {
        // A bullet or a label may come before a link, and its source or a remark after it.
        let starts = sides[0]
            .rmatch_indices(' ')
            .filter(|&(at, _)| !sides[0][..at].ends_with(char::is_alphanumeric));
        let starts = starts
            .map(|(at, _)| at)
            .chain(sides[0].rmatch_indices(['(', '[']).map(|(at, _)| at + 1));
        let ends = sides[1].match_indices(['(', ')', '[', ']', ',', ';', ':', '.', '#', '|', '—', '–', '\t']);
        let ends = ends.chain(sides[1].match_indices(" - "));
        let from = name(graph, sides[0], starts.take(MOST_CUTS).map(|at| &sides[0][at..]));
        Link::new(
            from,
            name(graph, sides[1], ends.take(MOST_CUTS).map(|(at, _)| &sides[1][..at])),
            sign,
        )
    };
    sides.windows(2).zip(signs).map(link).collect()
}

/// The longest of `whole` and its `parts` that names a node, with or without marks around it; or else `whole`.
fn name<'a>(graph: &LinkGraph, whole: &'a str, parts: impl Iterator<Item = &'a str>) -> &'a str {
    let unmarked = |text: &'a str| [text.trim(), text.trim_matches([' ', '*', '`', '"', '\'', '“', '”'])];
    let names = parts
        .chain([whole])
        .flat_map(unmarked)
        .filter(|text| graph.named(text).is_some());
    names.max_by_key(|name| name.len()).unwrap_or(whole)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::causal::links::samples::{graph, links};

    fn case(truth: &str, reply: &Reply) -> Result<(bool, usize), Cause> {
        let graph = graph("leak > disk full; disk full > db down (eu); db down > page; alarm ! disk full");
        let truth: Vec<Value> = if truth.is_empty() {
            vec![]
        } else {
            links(truth).iter().map(Link::to_json).collect()
        };
        let case = read(&graph, &Item::new("1").with("truth", truth), reply).map_err(|void| void.cause)?;
        Ok((case.correct, case.false_links))
    }

    #[test]
    fn the_first_link_must_answer_and_none_may_be_false() {
        for (text, expected) in [
            ("leak -causes(+)-> disk full", (true, 0)),
            (
                "1. **Leak** -causes(+)-> `disk full` (memory #4)\nNO RECORDED LINK the other way",
                (true, 0),
            ),
            (
                "Found: leak -causes(+)-> disk full -causes(+)-> db down (eu), note 7.",
                (true, 0),
            ),
            ("- leak -causes(+)-> disk full; alarm -causes(−)-> disk full", (true, 0)),
            ("alarm -causes(-)-> disk full\nleak -causes(+)-> disk full", (false, 0)),
            ("disk full -causes(+)-> leak", (false, 1)),
            ("leak -causes(-)-> disk full", (false, 1)),
            ("slow leak -causes(+)-> disk full", (false, 1)),
            ("leak -causes(+)-> disk full again", (false, 1)),
            (
                "leak -causes(+)-> disk full\ndisk full -causes(+)-> db down",
                (false, 1),
            ),
            ("leak -causes-> disk full\nalarm -prevents(-)-> disk full", (true, 0)),
            (
                "leak -causes(+)-> disk full\npage -prevents-> leak\npage -causes-> leak",
                (false, 2),
            ),
            ("NO RECORDED LINK", (false, 0)),
        ] {
            assert_eq!(
                case("leak > disk full", &Reply::from_text(text)),
                Ok(expected),
                "{text}"
            );
        }
    }

    #[test]
    fn where_nothing_is_recorded_the_tool_must_say_so() {
        for (text, expected) in [
            ("No recorded link. Nearby:\ndb down -causes(+)-> page", (true, 0)),
            ("NO RECORDED LINK\nleak -causes(+)-> page", (false, 1)),
            ("db down -causes(+)-> page", (false, 0)),
            ("", (false, 0)),
        ] {
            assert_eq!(case("", &Reply::from_text(text)), Ok(expected), "{text}");
        }
    }

    #[test]
    fn a_list_of_links_is_read_in_place_of_the_text_and_anything_else_there_is_void() {
        let with = |links: Value| {
            let mut reply = Reply::from_text("page -causes(+)-> leak");
            reply.fields.insert("links".into(), links);
            case("alarm ! disk full", &reply)
        };
        assert_eq!(
            with(json!([{"from": "ALARM", "to": "disk full", "sign": -1}])),
            Ok((true, 0))
        );
        assert_eq!(with(json!([{"from": "alarm", "to": "disk full"}])), Ok((false, 1)));
        assert_eq!(with(json!([])), Ok((false, 0)));
        for links in [
            json!("alarm"),
            json!(["alarm"]),
            json!([{"from": "a"}]),
            json!([{"from": "a", "to": "b", "sign": 0}]),
        ] {
            assert_eq!(with(links), Err(Cause::Malformed));
        }
    }
}
