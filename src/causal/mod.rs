//! Exact answers about causes: probabilities in structural causal models, and what a causal diagram settles.

mod case;
mod dag;
mod error;
mod fraction;
mod graph;
pub mod links;
mod oracle;
mod world;

pub use error::OracleError;
pub use fraction::fraction;
pub use links::LinkGraph;
pub use oracle::{answer, in_words};
pub use world::{Query, World};
