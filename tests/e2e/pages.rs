//! The manual's walk-throughs work word for word.

use crate::support::Project;

#[test]
fn the_tutorial_works_as_written() {
    Project::empty().follow("docs/tutorial.md");
}
