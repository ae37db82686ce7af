//! Why the oracle gives no answer to a case.

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum OracleError {
    #[error("this is not a case; give either `world` and `query`, or `graph` and `ask`")]
    NotACase,
    #[error("cannot read `{key}`: {problem}; write it like {example}")]
    Shape {
        key: &'static str,
        problem: String,
        example: &'static str,
    },
    #[error("the probability of `{coin}` is {written}; write a number from 0 to 1, such as \"3/10\" or 0.3")]
    Probability { coin: String, written: String },
    #[error("`{0}` cannot be a name; use letters, digits and `_`, and none of and, or, xor, not, true, false")]
    Name(String),
    #[error("`{0}` is both a coin and a variable; rename one of them")]
    Twice(String),
    #[error("{place} names `{name}`, which does not exist; correct it, or add it to {list}")]
    Unknown {
        place: String,
        name: String,
        list: &'static str,
    },
    #[error("the rule of `{variable}` {problem}; write it like `(a and not b) or c`, with and, or, xor, not")]
    Rule { variable: String, problem: String },
    #[error("there is a cycle, {}; remove one of its links", round(.0))]
    Cycle(Vec<String>),
    #[error("`ask` names `{0}` twice; use two different nodes, and keep them out of `given` and `set`")]
    Overlap(String),
    #[error("`{0}` is hidden; ask `identifiable` of two observed nodes")]
    Hidden(String),
    #[error("the rule of `{variable}` is nested beyond the limit of {limit} levels; split it into several variables")]
    TooNested { variable: String, limit: usize },
    #[error("this world is too tangled to solve within the limit of {limit} {of}; use fewer or more local causes")]
    TooTangled { limit: u64, of: &'static str },
    #[error("this graph is too dense to answer within the limit of {limit} steps; use fewer nodes or edges")]
    TooDense { limit: usize },
    #[error("the equivalence class is larger than the limit of {limit} graphs; ask about a part of the graph")]
    ClassTooLarge { limit: u64 },
}

/// Once round a cycle, leaving out the end of a long one.
fn round(names: &[String]) -> String {
    const SHOWN: usize = 12;
    let mut shown: Vec<&str> = names.iter().take(SHOWN).map(String::as_str).collect();
    if names.len() > SHOWN {
        shown.push("…");
    }
    shown.extend(names.first().map(String::as_str));
    shown.join(" -> ")
}
