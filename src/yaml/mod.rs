//! YAML as a tree that remembers where each value stood, so that a mistake can be shown at its line.

mod document;
mod tree;
mod typed;

pub use document::Document;
pub use tree::{Node, Shape};
