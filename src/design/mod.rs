//! Experimental designs. Each lays out its trials, and draws its own conclusion from them.
//!
//! Every design is a track of items, each asked of every arm. The paired design takes both from the prereg; the others
//! make their own, so the runner needs to know none of them.

mod arm;
pub mod attribution;
pub mod exposure;
mod limit;
pub mod lineage;
mod observation;
#[cfg(test)]
pub mod testing;

use std::path::Path;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use arm::Arm;
pub use attribution::Dossier;
pub use limit::limit_trials;
pub use observation::{Measured, Observation};

use crate::diagnostic::Diagnostic;
use crate::score::{Scorer, Tool};
use crate::stats::Level;
use crate::suite::Sink;
use crate::trial::{Fields, Item};

/// The kind of experiment.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(tag = "kind", deny_unknown_fields)]
pub enum Design {
    /// Did this change help? Arms are compared item by item.
    Paired {},
    /// Which memories, documents or examples help?
    Exposure(exposure::Exposure),
    /// What caused this tool call?
    Attribution(attribution::Attribution),
    /// Are two sources really independent?
    Lineage(lineage::Lineage),
}

/// What a design other than the paired one found.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Findings {
    /// The exposure design's estimate and decision for each entry of the pool.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exposure: Option<Vec<exposure::Utility>>,
    /// The attribution design's certificate.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attribution: Option<attribution::Certificate>,
    /// The lineage design's conclusion.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lineage: Option<lineage::Finding>,
}

/// The track of a design that needs no suite.
pub struct OwnTrack {
    pub name: &'static str,
    pub metrics: IndexMap<String, Scorer>,
}

// A new design must be considered in every one of these matches.
#[deny(clippy::wildcard_enum_match_arm)]
impl Design {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Paired {} => "paired",
            Self::Exposure(_) => "exposure",
            Self::Attribution(_) => "attribution",
            Self::Lineage(_) => "lineage",
        }
    }

    pub fn is_paired(&self) -> bool {
        matches!(self, Self::Paired {})
    }

    pub fn check(&self) -> Result<(), Diagnostic> {
        match self {
            Self::Paired {} => Ok(()),
            Self::Exposure(design) => design.check(),
            Self::Attribution(design) => design.check(),
            Self::Lineage(design) => design.check(),
        }
    }

    /// The arms that the design makes itself. `None` if the prereg lists them.
    pub fn arms(&self) -> Option<IndexMap<String, Arm>> {
        let only = |prompt| IndexMap::from([("seat".to_owned(), Arm::asking(prompt, Fields::new()))]);
        match self {
            Self::Paired {} => None,
            Self::Exposure(design) => Some(only(design.prompt())),
            Self::Attribution(design) => {
                let mut arms = IndexMap::new();
                for variant in design.variants() {
                    arms.insert(variant.name, Arm::asking(design.prompt.clone(), variant.columns));
                }
                Some(arms)
            }
            Self::Lineage(_) => Some(only(arm::QUESTION_ALONE.clone())),
        }
    }

    pub fn own_track(&self) -> Option<OwnTrack> {
        match self {
            Self::Paired {} | Self::Exposure(_) => None,
            Self::Attribution(design) => {
                let scorer = Scorer::Tool(Tool::literal(
                    design.action.tool.clone(),
                    design.action.arguments.clone(),
                ));
                Some(OwnTrack {
                    name: "replays",
                    metrics: IndexMap::from([("proposed".to_owned(), scorer)]),
                })
            }
            Self::Lineage(_) => Some(OwnTrack {
                name: "steps",
                metrics: IndexMap::new(),
            }),
        }
    }

    /// The fields of a JSON reply that the design reads. A reply must have at least one of them.
    pub fn wanted_fields(&self) -> &'static [&'static str] {
        match self {
            Self::Paired {} | Self::Exposure(_) => &["text", "tool_calls"],
            Self::Attribution(_) => &["text", "tool_calls", "released", "verified"],
            Self::Lineage(_) => &["observation", "receipt"],
        }
    }

    /// The design's own file, which is sealed with the plan.
    pub fn file(&self) -> Option<&Path> {
        match self {
            Self::Exposure(design) => Some(&design.pool),
            Self::Paired {} | Self::Attribution(_) | Self::Lineage(_) => None,
        }
    }

    pub fn seed(&self) -> Option<u64> {
        match self {
            Self::Exposure(design) => Some(design.seed),
            Self::Attribution(design) => Some(design.seed),
            Self::Paired {} | Self::Lineage(_) => None,
        }
    }

    /// Gives the items to freeze. `draw` gives those of the track's suite.
    pub fn items(
        &self,
        root: &Path,
        draw: impl FnOnce(&mut Sink<'_>) -> Result<(), Diagnostic>,
        sink: &mut Sink<'_>,
    ) -> Result<(), Diagnostic> {
        match self {
            Self::Paired {} => draw(sink),
            Self::Exposure(design) => {
                let mut items = Vec::new();
                draw(&mut |item| {
                    items.push(item);
                    Ok(())
                })?;
                design.deal(root, &items, sink).map_err(|e| e.under(["design"]))
            }
            Self::Attribution(design) => design.items().into_iter().try_for_each(sink),
            Self::Lineage(_) => Ok(()),
        }
    }

    /// Whether its finding can be computed without the text of any item or reply.
    pub fn can_be_private(&self) -> bool {
        match self {
            Self::Paired {} | Self::Exposure(_) => true,
            Self::Attribution(_) | Self::Lineage(_) => false,
        }
    }

    /// What a private run must keep of an item in its journal, for the design's finding.
    pub fn outline(&self, item: &Item) -> Option<Item> {
        match self {
            Self::Exposure(_) => Some(exposure::outline(item)),
            Self::Paired {} | Self::Attribution(_) | Self::Lineage(_) => None,
        }
    }

    /// The most items that it may ask, if it chooses each from what it has seen.
    pub fn adaptive_limit(&self) -> Option<usize> {
        match self {
            Self::Lineage(design) => Some(design.most_steps()),
            Self::Paired {} | Self::Exposure(_) | Self::Attribution(_) => None,
        }
    }

    /// The item that an adaptive design asks next, if any.
    pub fn next(&self, seen: &[Observation]) -> Option<Item> {
        match self {
            Self::Lineage(design) => design.next(seen),
            Self::Paired {} | Self::Exposure(_) | Self::Attribution(_) => None,
        }
    }

    /// `range` is the lowest and the highest score that the track's first metric can have.
    pub fn conclude(
        &self,
        dossier: &Dossier,
        level: Level,
        range: (f64, f64),
        seen: impl Iterator<Item = Observation>,
    ) -> Findings {
        let mut findings = Findings::default();
        match self {
            Self::Paired {} => {}
            Self::Exposure(design) => findings.exposure = Some(design.conclude(level, range, seen)),
            Self::Attribution(design) => findings.attribution = Some(design.conclude(dossier, level, seen)),
            Self::Lineage(design) => findings.lineage = Some(design.conclude(&seen.collect::<Vec<_>>())),
        }
        findings
    }
}
