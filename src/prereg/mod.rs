//! The preregistration: read once, checked once, and trusted as a [`Plan`] from then on.

mod arms;
mod audit;
mod calibration;
mod condition;
mod confidence;
mod definition;
mod document;
mod early_stopping;
mod included;
mod items_from;
mod judged;
mod looks;
mod measure;
mod names;
mod plan;
mod read_track;
mod request;
mod root;
mod rule;
mod sealed_plan;
mod sealed_values;
mod snapshot;
mod source;
#[cfg(test)]
mod tests;
mod text_files;
mod track;
mod written;

pub use audit::Audit;
pub use calibration::{Calibration, Requirement};
pub use condition::{Bound, Condition, Op, Stat, Stratum, read_amount};
pub use measure::Measure;
pub use plan::Plan;
pub use root::Root;
pub use rule::Rule;
pub use sealed_values::{Difference, changes, differences, sealed_endpoint};
pub use snapshot::{Drawn, Edition, Snapshot, digest};
pub use source::Prereg;
pub use track::{FIXED_COLUMNS, Track, TrackArm};
pub use written::{Budget, Written};
