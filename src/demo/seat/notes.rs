//! The seat's notes: a keyword search, and a shallow reading of what it finds.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::causal::links::{LinkGraph, content_words};

const HITS: usize = 3;

/// The words, as [`content_words`] leaves them, that make what follows the cause of what came before.
const CAUSE_FOLLOWS: [&str; 9] = [
    "becaus", "due", "after", "trac", "thank", "blam", "sinc", "follow", "came",
];
/// And those that make it the effect.
const EFFECT_FOLLOWS: [&str; 12] = [
    "caus", "led", "lead", "so", "trigger", "result", "brought", "prevent", "stop", "stopp", "keep", "avoid",
];

pub struct Note<'a> {
    pub source: Option<&'a str>,
    pub text: &'a str,
    words: Vec<String>,
}

#[derive(Debug, PartialEq)]
pub struct Reading {
    /// The first name acts on the second.
    pub forward: bool,
    /// A word such as "because" gives the direction. Otherwise it is only the order of the telling.
    pub says_so: bool,
}

/// The text of each source once, without the links that were drawn from it.
pub fn all(graph: &LinkGraph) -> Vec<Note<'_>> {
    let links = graph.edges().iter().map(|edge| &edge.link);
    let notes = links.filter_map(|link| Some((link.source_text.as_deref()?, link.source.as_deref())));
    let notes: BTreeMap<_, _> = notes.collect();
    notes
        .into_iter()
        .map(|(text, source)| Note {
            source,
            text,
            words: content_words(text),
        })
        .collect()
}

/// The notes with most of the words of `query`, shorter ones first.
pub fn search<'a>(notes: &'a [Note<'a>], query: &str) -> impl Iterator<Item = &'a Note<'a>> + use<'a> {
    let query = content_words(query);
    let shared = |note: &Note| query.iter().filter(|word| note.words.contains(word)).count();
    let mut hits: Vec<_> = notes
        .iter()
        .map(|note| (shared(note), note))
        .filter(|&(shared, _)| shared > 0)
        .collect();
    hits.sort_by_key(|&(shared, note)| (Reverse(shared), note.words.len()));
    hits.into_iter().take(HITS).map(|(_, note)| note)
}

/// What a note says about two things, if it names both.
pub fn read(note: &str, x: &str, y: &str) -> Option<Reading> {
    // "by" is what makes a verb passive, and it is no content word.
    let words = content_words(&note.replace(" by ", " because "));
    let place = |name: &str| {
        let name = content_words(name);
        let start = words.windows(name.len().max(1)).position(|run| run == name)?;
        Some(start..start + name.len())
    };
    let (x, y) = (place(x)?, place(y)?);
    let between = words.get(x.end.min(y.end)..x.start.max(y.start))?;
    let has = |cues: &[&str]| between.iter().any(|word| cues.contains(&word.as_str()));
    let turned = has(&CAUSE_FOLLOWS);
    Some(Reading {
        forward: (x.start < y.start) != turned,
        says_so: turned || has(&EFFECT_FOLLOWS),
    })
}
