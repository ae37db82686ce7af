//! A mistake in a user's input: where it is, what it is, and how to fix it.

use crate::words::shorten;
use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic(Box<Parts>);

#[derive(Clone, Debug, Default, PartialEq)]
struct Parts {
    problem: String,
    fix: String,
    /// The keys that lead to the mistake in a YAML document, until the document turns them into a place.
    keys: Vec<String>,
    file: Option<PathBuf>,
    line: Option<usize>,
    /// The text of that line, and the bytes of it to mark.
    excerpt: Option<(String, Range<usize>)>,
    is_secret: bool,
}

/// Text from the input is quoted, so a message is cut to stay readable whatever the input is.
const LONGEST: usize = 700;

impl Diagnostic {
    pub fn new(problem: impl AsRef<str>, fix: impl AsRef<str>) -> Self {
        let cut = |text: &str| shorten(text, LONGEST);
        Self(Box::new(Parts {
            problem: cut(problem.as_ref()),
            fix: cut(fix.as_ref()),
            ..Parts::default()
        }))
    }

    /// `name` is not among the `known` names of its kind, such as "arm" or "column".
    pub fn unknown<S: AsRef<str>>(kind: &str, name: &str, known: impl IntoIterator<Item = S>) -> Self {
        let known: Vec<String> = known.into_iter().map(|name| name.as_ref().to_owned()).collect();
        let name = shorten(name, 80);
        let likeness =
            |other: &str| strsim::normalized_damerau_levenshtein(&name.to_lowercase(), &other.to_lowercase());
        let nearest = known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
        let fix = match nearest {
            Some(nearest) if likeness(nearest) >= 0.5 => format!("did you mean `{nearest}`?"),
            Some(_) => format!("use one of: {}", known.join(", ")),
            None => format!("there is no {kind} to choose from here: add one, or remove this"),
        };
        Self::new(format!("no {kind} is named `{name}`"), fix)
    }

    /// A file that could not be opened or read.
    pub fn unreadable(file: &Path, error: &std::io::Error) -> Self {
        Self::new(
            format!("cannot read this file: {error}"),
            "check its path and permissions",
        )
        .in_file(file)
    }

    /// Names the file, unless one is named already.
    #[must_use]
    pub fn in_file(mut self, file: &Path) -> Self {
        self.0.file.get_or_insert_with(|| file.to_owned());
        self
    }

    /// Names the line, counted from 1, unless one is named already.
    #[must_use]
    pub fn at_line(mut self, line: usize) -> Self {
        self.0.line.get_or_insert(line);
        self
    }

    /// Places the mistake under `keys` of a YAML document. Each caller adds the keys that lead to its own part.
    #[must_use]
    pub fn under<S: ToString>(mut self, keys: impl IntoIterator<Item = S>) -> Self {
        self.0.keys.splice(..0, keys.into_iter().map(|key| key.to_string()));
        self
    }

    /// Names the line without quoting it, because it may hold a key.
    #[must_use]
    pub fn unquoted(mut self) -> Self {
        self.0.is_secret = true;
        self
    }

    #[must_use]
    pub fn with_fix(mut self, fix: impl AsRef<str>) -> Self {
        self.0.fix = shorten(fix.as_ref(), LONGEST);
        self
    }

    pub fn problem(&self) -> &str {
        &self.0.problem
    }

    pub fn fix(&self) -> &str {
        &self.0.fix
    }

    /// The keys that lead to the mistake, while it has no file of its own.
    pub fn keys(&self) -> Option<&[String]> {
        self.0.file.is_none().then_some(&self.0.keys)
    }

    /// Places the mistake at the bytes `span` of `source`, and quotes that line.
    pub fn marking(mut self, source: &str, span: Range<usize>) -> Self {
        let at = source.floor_char_boundary(span.start);
        let start = source[..at].rfind('\n').map_or(0, |end| end + 1);
        let text = source[start..].lines().next().unwrap_or_default();
        let within = |offset: usize| text.floor_char_boundary(offset.saturating_sub(start));
        self.0.line = Some(source[..start].matches('\n').count() + 1);
        self.0.excerpt = (text.len() <= LONGEST && !self.0.is_secret)
            .then(|| (text.to_owned(), within(at)..within(span.end.max(at))));
        self
    }
}

/// A path as it is shortest to type from the working folder.
pub fn from_here(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    path.strip_prefix(here)
        .ok()
        .filter(|rest| !rest.as_os_str().is_empty())
        .unwrap_or(path)
        .display()
        .to_string()
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Parts {
            problem,
            fix,
            file,
            line,
            excerpt,
            ..
        } = &*self.0;
        let mut group = Group::with_title(Level::ERROR.primary_title(problem));
        if let Some(file) = file {
            let file = from_here(file);
            group = match (line, excerpt) {
                (Some(line), Some((text, span))) => group.element(
                    Snippet::source(text)
                        .path(file)
                        .line_start(*line)
                        .annotation(AnnotationKind::Primary.span(span.clone())),
                ),
                (Some(line), None) => group.element(Origin::path(format!("{file}, line {line}"))),
                (None, _) => group.element(Origin::path(file)),
            };
        }
        if !fix.is_empty() {
            group = group.element(Level::HELP.with_name("fix").message(fix));
        }
        f.write_str(&Renderer::plain().render(&[group]))
    }
}

impl std::error::Error for Diagnostic {}
