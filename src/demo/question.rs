//! Splits a question into the things that it names, by rule.
//!
//! Every linking phrase ("leads to", "is caused by") is tried as the place to split, and the split that accounts for
//! most of the question with the graph's names wins. So a name may itself hold "and", "to" or "cause".

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::starts::{closest, mentioned, whole};
use crate::causal::links::{LinkGraph, Node, fold, words};

/// How many linking phrases of one kind, and ends of a name beside each, are tried.
const MOST_TRIES: usize = 40;
/// The text on each side of a linking phrase in which a name is sought, in bytes.
const WIDEST: usize = 8192;

#[derive(Debug, PartialEq)]
pub(super) enum Ask {
    /// In the order of mention. `passive` asks whether the second leads to the first.
    Pair {
        first: End,
        second: End,
        passive: bool,
    },
    /// `prevents` asks for what holds a thing back, or for what it holds back.
    One {
        end: End,
        side: Side,
        prevents: bool,
    },
    WhatIf(End),
    Unclear,
}

/// A node, or the words that matched none.
pub(super) type End = Result<Node, String>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Side {
    Causes,
    Effects,
    Both,
}

impl Ask {
    /// Whether every thing that it names was found in the graph.
    fn is_resolved(&self) -> bool {
        match self {
            Self::Pair { first, second, .. } => first.is_ok() && second.is_ok(),
            Self::One { end, .. } | Self::WhatIf(end) => end.is_ok(),
            Self::Unclear => false,
        }
    }
}

/// How plainly a linking phrase speaks of cause and effect, from the plainest. [`LINKING`] has a pattern for each.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Wording {
    /// Such as "causes".
    Plain,
    /// Such as "gives rise to".
    Figurative,
    /// Such as "and", which gives no direction.
    Undirected,
}

/// A reading of the question as names around one linking phrase.
struct Split<'a> {
    wording: Wording,
    phrase: &'a str,
    passive: bool,
    within_quotes: bool,
    /// The ways to cut a name from each side, likeliest first. `None` where the question asks for that side.
    before: Option<Vec<&'a str>>,
    after: Option<Vec<&'a str>>,
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

/// A pattern for each [`Wording`], in its order. A passive phrase is captured in the first group.
static LINKING: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    [
        r"(?x) ( \ (?:caused|prevented|affected)\ by | \ (?:(?:a|an|the)\ )?(?:result|effect|consequence)s?\ of
               | \ result(?:s|ed)?\ from | \?\ (?:was\ it|is\ it|could\ it\ be) )
             | ( \ (?:(?:a|the)\ )?(?:root\ )?causes?\ of | \ (?:leads?|led|leading)\ to | \ result(?:s|ed)?\ in
               | \ (?:caus(?:es|ed|ing|e)|prevent(?:s|ed|ing)?|affect(?:s|ed|ing)?) )",
        r"(?x) ( \ (?:triggered|driven|blocked|stopped|explained|produced)\ by | \ brought\ (?:about|on)\ by
               | \ (?:(?:happen|occur)\w*\ )?(?:because\ of|due\ to) | \ (?:comes?|came|stems?|follows?)\ from
               | \ depends?\ on | \ downstream\ of )
             | ( \ (?:brings?|brought)\ (?:about|on) | \ (?:gives?|gave)\ rise\ to | \ contribute[sd]?\ to | \ sets?\ off
               | \ (?:responsible|to\ blame|the\ reason)\ for | \ (?:guards?|protects?)\ against | \ upstream\ of
               | \ (?:trigger|block|explain|influence|produce|drive|stop)(?:s|d|ed|ped)? | \ behind | \ (?:->|→) )",
        r" (?:(?:related|linked|connected) (?:to|with)|anything to do with|and|vs\.?|versus)",
    ]
    .map(|text| pattern(&format!(r"(?:{text})(?:[ ?]|$)")))
});
const AUXILIARY: &str = "does|do|did|can|could|will|would|might|may|is|are|was|were|has|have";

static OPENER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"(?:^| )(?:{AUXILIARY}|whether|if|that|between|what (?:led to|leads to|caused|causes))\b|[:,.?!] "
    ))
});
static CLOSER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"[?!.,;:]| (?:or|—|–|-) | \(| (?:related|linked|connected)\b"));
static STARTS_QUESTION: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("^(?:what|{AUXILIARY})(?: |$)")));
static ENDS_AUXILIARY: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("(?:^| )(?:{AUXILIARY}) $")));
static ASKS_WHAT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"\b(?:what|which|who|anything)(?:'s| else| things| events)?(?: (?:{AUXILIARY}|be|usually|likely))*$"
    ))
});
static WHAT_IF: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?:^| )(?:if|suppose|had) (.+) (?:(?:had|did|does|has)(?:n['’]?t| not| never)|not|never) (?:happen|occur)",
        r"|^(?:what .*?(?:without|but for)|what if there (?:had been|was|were) no) (.+?)\??$",
    ))
});

pub(super) fn read(graph: &LinkGraph, question: &str) -> Ask {
    let text = fold(question);
    let removed = WHAT_IF
        .captures(&text)
        .and_then(|found| found.get(1).or(found.get(2)))
        .map(|name| name.as_str());
    if let Some(node) = removed.and_then(|name| whole(graph, name)) {
        return Ask::WhatIf(Ok(node));
    }
    let splits = splits(&text);
    if let Some(ask) = best_exact_reading(graph, &splits) {
        return ask;
    }
    if let Some(name) = removed {
        return Ask::WhatIf(closest(graph, name).ok_or_else(|| name.to_owned()));
    }
    guess(graph, &text, &splits)
}

/// Of the splits whose sides are whole names, the one outside quotes that accounts for the most text.
fn best_exact_reading(graph: &LinkGraph, splits: &[Split]) -> Option<Ask> {
    let readings = splits.iter().filter_map(|split| {
        let (length, ask) = split.exactly(graph)?;
        let rank = (split.within_quotes, Reverse(length), split.wording);
        Some((rank, ask))
    });
    readings.min_by_key(|(rank, _)| *rank).map(|(_, ask)| ask)
}

/// For a question that no split reads exactly. Each step here is less sure than the one before.
fn guess(graph: &LinkGraph, text: &str, splits: &[Split]) -> Ask {
    let likeliest = splits
        .iter()
        .min_by_key(|split| (split.wording, Reverse(split.sides_found(graph))));
    let mut half_read = None;
    if let Some(split) = likeliest {
        let ask = split.loosely(graph);
        if ask.is_resolved() {
            return ask;
        }
        // "and" alone is too common a word to insist on a second name.
        if split.wording != Wording::Undirected {
            half_read = Some(ask);
        }
    }
    let named = mentioned(graph, text);
    if let [first, second, ..] = named[..] {
        return Ask::Pair {
            first: Ok(first),
            second: Ok(second),
            passive: false,
        };
    }
    if let Some(ask) = half_read {
        return ask;
    }
    let subject = whole(graph, text).or(named.first().copied());
    match subject.or_else(|| closest(graph, text)) {
        Some(node) => Ask::One {
            end: Ok(node),
            side: side_asked(text),
            prevents: false,
        },
        None => Ask::Unclear,
    }
}

/// For a question with no linking phrase.
fn side_asked(text: &str) -> Side {
    let side = |word| match word {
        "why" | "reason" | "reasons" | "before" => Some(Side::Causes),
        "after" | "when" | "next" | "impact" => Some(Side::Effects),
        _ => None,
    };
    words(text).find_map(side).unwrap_or(Side::Both)
}

fn splits(text: &str) -> Vec<Split<'_>> {
    let mut splits = Vec::new();
    let mut most_splits = 0;
    let wordings = [Wording::Plain, Wording::Figurative, Wording::Undirected];
    for (wording, linking) in wordings.into_iter().zip(LINKING.iter()) {
        most_splits += MOST_TRIES;
        let mut from = 0;
        while splits.len() < most_splits
            && let Some(found) = linking.captures_at(text, from)
        {
            let all = found.get_match();
            let phrase = all.start()..all.start() + all.as_str().trim_end_matches([' ', '?']).len();
            // The space after one phrase may begin the next, as in "does root cause cause x".
            from = phrase.end;
            let is_passive = found.get(1).is_some();
            splits.push(Split::at(text, phrase, wording, is_passive));
        }
    }
    splits
}

impl<'a> Split<'a> {
    fn at(text: &'a str, phrase: Range<usize>, wording: Wording, passive: bool) -> Self {
        let before = &text[text.ceil_char_boundary(phrase.start.saturating_sub(WIDEST))..phrase.start];
        let after = &text[phrase.end..text.floor_char_boundary(phrase.end + WIDEST)];
        let asks_before = ASKS_WHAT
            .find(before)
            .is_some_and(|what| !ENDS_AUXILIARY.is_match(&before[..what.start()]));
        let asks_after = !after.starts_with(' ') || [" what?", " anything?"].contains(&after);
        Self {
            wording,
            phrase: &text[phrase],
            passive,
            within_quotes: before.rfind('“') > before.rfind('”') && after.contains('”'),
            before: (!asks_before).then(|| names_ending(before)),
            after: (!asks_after).then(|| names_starting(after.trim_start())),
        }
    }

    /// The reading in which each side is all one name, and the length of text that it accounts for.
    fn exactly(&self, graph: &LinkGraph) -> Option<(usize, Ask)> {
        let mut length = self.phrase.len();
        let mut ends = [None, None];
        for (end, cuts) in ends.iter_mut().zip([&self.before, &self.after]) {
            if let Some(cuts) = cuts {
                let (cut, node) = first_whole(graph, cuts)?;
                length += cut.len();
                *end = Some(Ok(node));
            }
        }
        let [before, after] = ends;
        let ask = self.ask(before, after);
        (ask != Ask::Unclear).then_some((length, ask))
    }

    fn sides_found(&self, graph: &LinkGraph) -> usize {
        [&self.before, &self.after]
            .into_iter()
            .flatten()
            .filter(|cuts| first_whole(graph, cuts).is_some())
            .count()
    }

    /// The reading in which a side that is no whole name is matched to the closest one.
    fn loosely(&self, graph: &LinkGraph) -> Ask {
        let end = |cuts: &Vec<&str>| {
            let nearest = cuts.iter().min_by_key(|cut| cut.len()).copied().unwrap_or_default();
            let node = first_whole(graph, cuts)
                .map(|(_, node)| node)
                .or_else(|| closest(graph, nearest));
            node.ok_or_else(|| nearest.to_owned())
        };
        self.ask(self.before.as_ref().map(end), self.after.as_ref().map(end))
    }

    fn ask(&self, before: Option<End>, after: Option<End>) -> Ask {
        let prevents = ["prevent", "block", "stop", "against"]
            .iter()
            .any(|verb| self.phrase.contains(verb));
        let one = |end, is_cause: bool| {
            let side = if is_cause { Side::Effects } else { Side::Causes };
            Ask::One {
                end,
                side: if self.wording == Wording::Undirected {
                    Side::Both
                } else {
                    side
                },
                prevents,
            }
        };
        match (before, after) {
            (Some(first), Some(second)) => Ask::Pair {
                first,
                second,
                passive: self.passive,
            },
            (Some(end), None) => one(end, !self.passive),
            (None, Some(end)) => one(end, self.passive),
            (None, None) => Ask::Unclear,
        }
    }
}

fn first_whole<'a>(graph: &LinkGraph, cuts: &[&'a str]) -> Option<(&'a str, Node)> {
    cuts.iter().find_map(|&cut| Some((cut, whole(graph, cut)?)))
}

/// Where a name that ends `text` may begin, longest first, without the question's own "does".
fn names_ending(text: &str) -> Vec<&str> {
    let mut starts = vec![0];
    let mut from = 0;
    while let Some(opener) = OPENER.find_at(text, from) {
        starts.push(text.len() - text[opener.end()..].trim_start().len());
        from = opener.start() + 1;
    }
    starts.drain(..starts.len().saturating_sub(MOST_TRIES));
    let swallows = |at: usize| STARTS_QUESTION.is_match(&text[at..]) && !ENDS_AUXILIARY.is_match(&text[..at]);
    starts.retain(|&at| at < text.len() && !swallows(at));
    starts.into_iter().map(|at| &text[at..]).collect()
}

/// Where a name that begins `text` may end. The longest is first, unless it would swallow the question's own marks.
fn names_starting(text: &str) -> Vec<&str> {
    let in_a_word = |end: usize| text[end..].starts_with(char::is_alphanumeric) && !text[..end].ends_with(' ');
    let closers = CLOSER
        .find_iter(text)
        .filter(|closer| closer.len() > 1 || !in_a_word(closer.end()));
    let mut ends: Vec<usize> = closers
        .map(|closer| closer.start())
        .take(MOST_TRIES)
        .chain([text.len()])
        .collect();
    let is_quoted = text.starts_with('“') && text.contains('”');
    ends.retain(|&at| at > 0 && (!is_quoted || text[..at].ends_with('”')));
    let swallows = |at: usize| text[..at].ends_with(['?', ',', '.']) && !text[at..].starts_with(['?', ',', '.']);
    ends.sort_by_key(|&at| (swallows(at), Reverse(at)));
    ends.into_iter().map(|at| &text[..at]).collect()
}
