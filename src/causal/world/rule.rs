//! A variable's rule becomes nodes, by Dijkstra's shunting yard, which needs no recursion.

use indexmap::IndexSet;

use super::{Node, OracleError, node};

const DEEPEST: usize = 10_000;

/// What waits for its right-hand side, from the loosest binding to the tightest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Pending {
    Open,
    Or,
    Xor,
    And,
    Not,
}

fn in_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

pub fn is_name(word: &str) -> bool {
    !matches!(word, "" | "and" | "or" | "xor" | "not" | "true" | "false") && word.chars().all(in_name)
}

fn tokens(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let first_letter = rest.chars().next()?;
        let word_length = rest.find(|letter| !in_name(letter)).unwrap_or(rest.len());
        // Anything but a word is a token of one character.
        let (token, after) = rest.split_at(word_length.max(first_letter.len_utf8()));
        rest = after;
        Some(token)
    })
}

/// Appends the parts of `rule` to `nodes`, and gives the node of the whole.
pub fn parse(
    variable: &str,
    rule: &str,
    names: &IndexSet<String>,
    nodes: &mut Vec<Node>,
) -> Result<usize, OracleError> {
    let mistake = |problem: &str| {
        Err(OracleError::Rule {
            variable: variable.to_owned(),
            problem: problem.to_owned(),
        })
    };
    let mut yard = Yard {
        nodes,
        pending: Vec::new(),
        values: Vec::new(),
    };
    let mut after_value = false;
    for token in tokens(rule) {
        match (after_value, token) {
            (false, "(") => yard.pending.push(Pending::Open),
            (false, "not") => yard.pending.push(Pending::Not),
            (false, "true" | "false") => yard.add(Node::Constant(token == "true")),
            (false, name) if is_name(name) => {
                yard.values
                    .push(node(names, name, || format!("the rule of `{variable}`"))?);
            }
            (false, _) => return mistake(&format!("has `{token}` where a name should be")),
            (true, "and") => yard.join(Pending::And),
            (true, "xor") => yard.join(Pending::Xor),
            (true, "or") => yard.join(Pending::Or),
            (true, ")") => {
                yard.apply(Pending::Or);
                if yard.pending.pop().is_none() {
                    return mistake("has a `)` that closes nothing");
                }
            }
            (true, _) => return mistake(&format!("has `{token}` where an operator should be")),
        }
        after_value = !matches!(token, "(" | "not" | "and" | "xor" | "or");
        if yard.pending.len() > DEEPEST {
            return Err(OracleError::TooNested {
                variable: variable.to_owned(),
                limit: DEEPEST,
            });
        }
    }
    if !after_value {
        return mistake("ends where a name should be");
    }
    yard.apply(Pending::Or);
    if yard.pending.is_empty() {
        Ok(yard.value())
    } else {
        mistake("has a `(` that is never closed")
    }
}

struct Yard<'a> {
    nodes: &'a mut Vec<Node>,
    pending: Vec<Pending>,
    values: Vec<usize>,
}

impl Yard<'_> {
    fn add(&mut self, node: Node) {
        self.values.push(self.nodes.len());
        self.nodes.push(node);
    }

    fn value(&mut self) -> usize {
        self.values.pop().expect("values and operators alternate")
    }

    fn join(&mut self, operator: Pending) {
        self.apply(operator);
        self.pending.push(operator);
    }

    /// Applies the waiting operators that bind at least as tightly as `loosest`.
    fn apply(&mut self, loosest: Pending) {
        while let Some(operator) = self.pending.pop_if(|operator| *operator >= loosest) {
            let right = self.value();
            let node = match operator {
                Pending::Not => Node::Not(right),
                Pending::And => Node::And(self.value(), right),
                Pending::Xor => Node::Xor(self.value(), right),
                Pending::Or => Node::Or(self.value(), right),
                Pending::Open => unreachable!("a parenthesis is looser than any operator"),
            };
            self.add(node);
        }
    }
}
