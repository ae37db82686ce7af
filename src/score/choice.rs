//! The `choice` scorer: which of a set of labels a reply picks.

/// The label that `reply` picks, if it picks exactly one.
pub fn pick<'a>(reply: &str, labels: &'a [String]) -> Option<&'a str> {
    let text = strip_marks(reply);
    let labels = Labels(
        labels
            .iter()
            .map(|label| (strip_marks(label).trim().to_owned(), label.as_str()))
            .collect(),
    );
    if let Some((label, after)) = cues(&text).find_map(|rest| labels.opening(rest.trim_start())) {
        return (!joins_another(after, &labels)).then_some(label);
    }
    let last_line = text.lines().map(str::trim).rfind(|line| !line.is_empty())?;
    if let Some((label, "" | ".")) = labels.opening(last_line) {
        return Some(label);
    }
    let mut named = labels.named_in(&text);
    let first = named.next()?;
    named.all(|label| label == first).then_some(first)
}

fn strip_marks(text: &str) -> String {
    text.replace("\\boxed", "")
        .replace("\\text", "")
        .replace(['*', '`', '"', '$', '\\', '(', ')', '[', ']', '{', '}'], "")
}

/// What follows each `answer:` or `answer is`, from the last to the first.
fn cues(text: &str) -> impl Iterator<Item = &str> {
    text.char_indices().rev().filter_map(|(at, _)| {
        let rest = strip_any_case(&text[at..], "answer")?;
        let after_is = || {
            strip_any_case(rest, " is")
                .filter(|rest| ends_word(rest))
                .map(|rest| rest.trim_start_matches(':'))
        };
        rest.strip_prefix(':').or_else(after_is)
    })
}

fn joins_another(after: &str, labels: &Labels<'_>) -> bool {
    let after = after.trim_start_matches([' ', '\t']);
    let word = |word| strip_any_case(after, word).filter(|rest| ends_word(rest));
    after
        .strip_prefix('/')
        .or_else(|| word("or"))
        .or_else(|| word("and"))
        .is_some_and(|rest| labels.opening(rest.trim_start()).is_some())
}

fn strip_any_case<'t>(text: &'t str, prefix: &str) -> Option<&'t str> {
    let mut rest = text.chars();
    prefix
        .chars()
        .all(|wanted| rest.next().is_some_and(|c| c.to_lowercase().eq(wanted.to_lowercase())))
        .then_some(rest.as_str())
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn ends_word(rest: &str) -> bool {
    !rest.starts_with(is_word)
}

/// Each label without marks, and as it is given.
struct Labels<'a>(Vec<(String, &'a str)>);

impl<'a> Labels<'a> {
    /// The longest label that `text` opens with in the label's own case, and what follows it.
    fn in_own_case<'t>(&self, text: &'t str) -> Option<(&'a str, &'t str)> {
        self.longest(|label| text.strip_prefix(label).filter(|rest| ends_word(rest)))
    }

    /// The same, or else a label in any case that ends the line.
    fn opening<'t>(&self, text: &'t str) -> Option<(&'a str, &'t str)> {
        let ends_line = |rest: &&str| {
            matches!(
                rest.trim_start_matches('.')
                    .trim_start_matches([' ', '\t'])
                    .chars()
                    .next(),
                None | Some('\r' | '\n')
            )
        };
        self.in_own_case(text)
            .or_else(|| self.longest(|label| strip_any_case(text, label).filter(ends_line)))
    }

    fn longest<'t>(&self, strip: impl Fn(&str) -> Option<&'t str>) -> Option<(&'a str, &'t str)> {
        let found = self
            .0
            .iter()
            .filter(|(bare, _)| !bare.is_empty())
            .filter_map(|(bare, label)| Some((*label, strip(bare)?)));
        found.min_by_key(|(_, rest)| rest.len())
    }

    /// The labels that stand in `text` as whole words. One inside a longer label does not count.
    fn named_in(&self, text: &str) -> impl Iterator<Item = &'a str> {
        let mut covered = 0;
        text.char_indices().filter_map(move |(at, _)| {
            if at < covered || text[..at].ends_with(is_word) {
                return None;
            }
            let (label, rest) = self.in_own_case(&text[at..])?;
            covered = text.len() - rest.len();
            Some(label)
        })
    }
}
