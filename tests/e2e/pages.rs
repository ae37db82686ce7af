//! The manual's walk-throughs work word for word.

use crate::support::Project;

#[test]
fn the_tutorial_works_as_written() {
    Project::empty().follow("docs/tutorial.md");
}

#[test]
fn the_page_on_other_tools_works_as_written() {
    Project::empty().follow("docs/other-tools.md");
}

#[test]
fn the_applications_page_works_as_written() {
    Project::empty().follow("docs/applications.md");
}

#[test]
fn a_teams_month_works_as_written() {
    Project::empty().follow("docs/month.md");
}

#[test]
fn the_daily_loop_works_as_written() {
    Project::empty().follow("docs/daily.md");
}
