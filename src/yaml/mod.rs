//! YAML as a tree that remembers where each value stood, so that a mistake can be shown at its line.

mod tree;
mod typed;

pub use tree::{Document, Node, Shape};
