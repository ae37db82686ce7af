//! Suites: a definition and a seed give items, with the scorers that go with them.

mod cohort;
mod graph;
pub mod links;
pub mod lookup;
mod pools;
mod questions;
mod scm;

use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;

pub use cohort::Cohort;
pub use graph::GraphSource;
pub use links::Links;
pub use lookup::Lookup;
pub use questions::{Needs, Questions, labelled_rows, rank_rows};
pub use scm::Scm;

use crate::causal::LinkGraph;
use crate::diagnostic::Diagnostic;
use crate::score::causal::Causal;
use crate::score::causal::scm::Reading;
use crate::score::{CORRECT, Choice, Scorer, Scores};
use crate::trial::Item;

/// Takes each item as it is drawn, so that a large file is never held whole.
pub type Sink<'a> = dyn FnMut(Item) -> Result<(), Diagnostic> + 'a;

/// A source of items, with its scorers.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(tag = "kind", deny_unknown_fields)]
pub enum Suite {
    /// Your own questions, from a file.
    Questions(Box<Questions>),
    /// Questions about the direction of a graph's recorded links.
    Links(Links),
    /// Six matched controls on a tool that looks links up, scored exactly.
    Lookup(Lookup),
    /// Generated causal worlds with exact answers.
    Scm(Scm),
}

impl Suite {
    pub fn scores(&self) -> Scores {
        match self {
            Self::Questions(questions) => questions.score.clone(),
            Self::Links(links) => links
                .score
                .clone()
                .unwrap_or_else(|| [(CORRECT, Scorer::Choice(Choice::default()))].into()),
            Self::Lookup(_) => [
                (CORRECT, Scorer::Causal(Causal::Lookup)),
                ("false_links", Scorer::Causal(Causal::FalseLinks)),
            ]
            .into(),
            Self::Scm(_) => [
                (CORRECT, Scorer::Causal(Causal::World(Reading::Right))),
                ("wrong", Scorer::Causal(Causal::World(Reading::Wrong))),
                ("cant_tell", Scorer::Causal(Causal::World(Reading::CantTell))),
            ]
            .into(),
        }
    }

    /// The question file, if the suite has one.
    pub fn file(&self) -> Option<&Path> {
        self.questions().map(|questions| questions.file.as_path())
    }

    pub fn questions(&self) -> Option<&Questions> {
        match self {
            Self::Questions(questions) => Some(questions),
            Self::Links(_) | Self::Lookup(_) | Self::Scm(_) => None,
        }
    }

    pub fn graph(&self) -> Option<&GraphSource> {
        match self {
            Self::Links(links) => Some(&links.graph),
            Self::Lookup(lookup) => Some(&lookup.graph),
            Self::Questions(_) | Self::Scm(_) => None,
        }
    }

    pub fn has_dev_file(&self) -> bool {
        self.questions().is_some_and(|questions| questions.dev_file.is_some())
    }

    /// The suite that a dev run draws from: this one, reading its `dev_file` if it has one.
    pub fn for_dev(&self) -> Self {
        match self.questions().and_then(Questions::on_dev_file) {
            Some(questions) => Self::Questions(Box::new(questions)),
            None => self.clone(),
        }
    }

    /// The labels of a `choice` scorer that lists none.
    pub fn choices(&self, root: &Path) -> Result<Vec<String>, Diagnostic> {
        match self {
            Self::Questions(questions) => questions.answers(root),
            Self::Links(_) => Ok(links::ANSWERS.map(String::from).into()),
            // These suites have scorers of their own, and `choice` is not among them.
            Self::Lookup(_) | Self::Scm(_) => Ok(Vec::new()),
        }
    }

    /// For each frozen item, whether `graph` gives another answer today.
    pub fn contradicted(&self, graph: &LinkGraph, items: &[Item]) -> Vec<bool> {
        match self {
            Self::Links(_) => links::contradicts(graph, items),
            Self::Lookup(_) => items.iter().map(|item| lookup::contradicts(graph, item)).collect(),
            Self::Questions(_) | Self::Scm(_) => vec![false; items.len()],
        }
    }

    pub fn draw(
        &self,
        root: &Path,
        n: Option<usize>,
        cohort: Cohort,
        needs: &Needs<'_>,
        sink: &mut Sink<'_>,
    ) -> Result<(), Diagnostic> {
        let size =
            || n.ok_or_else(|| Diagnostic::new("`n` is missing", "say how many items to generate, such as `n: 40`"));
        let items = match self {
            Self::Questions(questions) => return questions.draw(root, n, cohort, needs, sink),
            Self::Links(links) => links.draw(root, size()?, cohort),
            Self::Lookup(lookup) => lookup.draw(root, size()?, cohort),
            Self::Scm(scm) => scm.draw(size()?, cohort),
        };
        // A mistake that names no key of the suite is about the number of items.
        let place = |mistake: Diagnostic| match mistake.keys() {
            Some([]) => mistake.under(["n"]),
            _ => mistake.under(["suite"]),
        };
        for item in items.map_err(place)? {
            (needs.check)(&item)?;
            sink(item)?;
        }
        Ok(())
    }
}
