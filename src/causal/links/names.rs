//! When two spellings name the same thing.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::OnceLock;

use indexmap::IndexMap;
use unicode_normalization::UnicodeNormalization;

/// A named thing. Nodes are numbered in the order of their folded names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node(pub(super) usize);

/// The nodes by some key of their names; `None` where several share it.
type Index = HashMap<String, Option<Node>>;

/// What is left of a name without its punctuation, and without its word order.
const LOOSE_KEYS: [fn(&str) -> String; 2] = [
    |folded| words(folded).collect(),
    |folded| {
        let mut words: Vec<&str> = words(folded).collect();
        words.sort_unstable();
        words.join(" ")
    },
];

#[derive(Debug)]
pub(super) struct Names {
    folded: Vec<String>,
    spellings: Vec<String>,
    loose: OnceLock<[Index; 2]>,
}

impl Names {
    /// The distinct names, and the node of each of `spellings`.
    pub fn of(spellings: &[&str]) -> (Self, Vec<Node>) {
        // Most spellings come many times, so each is counted first, and folded and sorted once.
        let mut counts = IndexMap::<&str, usize>::new();
        let mut places = Vec::with_capacity(spellings.len());
        for &spelling in spellings {
            let entry = counts.entry(spelling);
            places.push(entry.index());
            *entry.or_default() += 1;
        }
        // Spellings of one name end up together, with the commonest first.
        let mut sorted: Vec<_> = counts
            .iter()
            .enumerate()
            .map(|(at, (&name, &count))| (fold(name), Reverse(count), name, at))
            .collect();
        sorted.sort_unstable();
        let mut names = Self {
            folded: Vec::new(),
            spellings: Vec::new(),
            loose: OnceLock::new(),
        };
        let mut nodes = vec![Node(0); counts.len()];
        for alike in sorted.chunk_by(|a, b| a.0 == b.0) {
            for &(.., at) in alike {
                nodes[at] = Node(names.len());
            }
            let (folded, _, commonest, _) = &alike[0];
            names.folded.push(folded.clone());
            names.spellings.push((*commonest).to_owned());
        }
        (names, places.into_iter().map(|at| nodes[at]).collect())
    }

    pub fn len(&self) -> usize {
        self.folded.len()
    }

    pub fn spelling(&self, node: Node) -> &str {
        &self.spellings[node.0]
    }

    pub fn exact(&self, name: &str) -> Option<Node> {
        self.folded.binary_search(&fold(name)).ok().map(Node)
    }

    pub fn respelled(&self, name: &str) -> Option<Node> {
        let folded = fold(name);
        // A name with no letter or digit would match every other such name.
        words(&folded).next()?;
        let indexes = self.loose.get_or_init(|| LOOSE_KEYS.map(|key| self.index(key)));
        LOOSE_KEYS
            .iter()
            .zip(indexes)
            .find_map(|(key, index)| index.get(&key(&folded)).copied())?
    }

    fn index(&self, key: fn(&str) -> String) -> Index {
        let mut index = Index::with_capacity(self.len());
        for (at, name) in self.folded.iter().enumerate() {
            index
                .entry(key(name))
                .and_modify(|node| *node = None)
                .or_insert(Some(Node(at)));
        }
        index
    }
}

/// `text` in lower case and Unicode NFC, trimmed, with each run of white space as one space.
pub fn fold(text: &str) -> String {
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    // A sigma's lower case depends on what follows it, which differs between a name and a sentence around it.
    if text.is_ascii() {
        text
    } else {
        text.replace('ς', "σ").nfc().collect()
    }
}

/// The runs of letters and digits.
pub fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
}

/// Whether this lower-case English word holds a sentence together, and so names nothing.
pub fn is_function_word(word: &str) -> bool {
    #[rustfmt::skip]
    const SORTED: &[&str] = &[
        "a", "about", "an", "and", "any", "anything", "are", "as", "at", "be", "been", "between", "by", "can", "could",
        "did", "do", "does", "for", "from", "had", "has", "have", "i", "if", "in", "is", "it", "its", "may", "me",
        "might", "my", "of", "on", "or", "our", "s", "that", "the", "their", "there", "this", "to", "was", "we", "were",
        "what", "when", "whether", "which", "who", "why", "will", "with", "would", "you", "your",
    ];
    SORTED.binary_search(&word).is_ok()
}

/// The words of `text` that carry its meaning, in order, without the endings that tense and number add.
pub fn content_words(text: &str) -> Vec<String> {
    let stem = |word: &str| {
        let stem = ["ing", "ed", "es", "s", "e"]
            .iter()
            .find_map(|ending| word.strip_suffix(ending));
        stem.filter(|stem| stem.len() >= 3 && !word.ends_with("ss"))
            .unwrap_or(word)
            .to_owned()
    };
    words(&fold(text))
        .filter(|word| !is_function_word(word))
        .map(stem)
        .collect()
}
