//! Judges that compare two replies, judges that are checked against labels, and runs that people audit.

mod audit;
mod calibration;
mod pairwise;

use crate::support::stand_in::completion;
use crate::support::{Call, Project, Response, repository};

#[test]
fn the_example_of_a_judge_that_favours_long_replies_works_as_written() {
    Project::copy_of(&repository().join("examples/long-winded")).follow("examples/long-winded/README.md");
}

#[test]
fn the_example_of_a_protocol_against_its_ablations_works_as_written() {
    Project::copy_of(&repository().join("examples/ablations")).follow("examples/ablations/README.md");
}

/// The first line inside `<tag>` in a judge's prompt, without the marks that tell the arms apart.
fn tagged<'c>(call: &'c Call, tag: &str) -> &'c str {
    let (_, rest) = call.prompt().split_once(&format!("<{tag}>\n")).unwrap_or_default();
    rest.lines().next().unwrap_or_default().trim_matches(['`', '"', '.'])
}

fn is_comparison(call: &Call) -> bool {
    call.prompt().contains("WINNER: TIE")
}

/// A pairwise judge that prefers the reply which is the reference.
fn compare_with_reference(call: &Call) -> Option<Response> {
    let is_right = ["a", "b"].map(|side| tagged(call, side) == tagged(call, "reference"));
    let winner = match is_right {
        [true, false] => "WINNER: A",
        [false, true] => "WINNER: B",
        _ => "WINNER: TIE",
    };
    is_comparison(call).then(|| completion(winner))
}
