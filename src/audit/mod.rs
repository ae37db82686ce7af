//! An audit's own steps: drawing items, handing their replies to people, and reading the labels that come back.
//!
//! Nothing here writes a file. The runner journals the draw and the labels, and `analysis` corrects the scores.

mod assignment;
mod draw;
mod import;

pub use assignment::{Assignment, Task};
pub use draw::draw;
pub use import::{KEY, read_labels};
