//! Ship rules as JUnit XML: a case for each condition.

use std::fmt;

use super::{headline, printable};
use crate::analysis::Decision;
use crate::prereg::{Plan, Rule};
use crate::summary::Summary;

struct Case<'a> {
    class: String,
    name: &'a str,
    outcome: Outcome,
    /// The rule's result in a sentence, and then the reason for this case's outcome.
    explanation: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Passed,
    Failed,
    /// No run gates.
    Undecided,
}

/// A test suite for each plan. Its result is the summary that gates, or why there is none.
pub fn junit(results: &[(&Plan, Result<&Summary, String>)]) -> String {
    let suites: String = results.iter().map(|(plan, result)| suite(plan, result)).collect();
    format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n{suites}</testsuites>\n")
}

/// Without a summary every case is an error, since a bare case passes.
fn suite(plan: &Plan, result: &Result<&Summary, String>) -> String {
    let cases: Vec<Case<'_>> = plan
        .rules
        .iter()
        .flat_map(|rule| match result {
            Ok(summary) => decided_cases(plan, rule, summary),
            Err(why) => undecided_cases(plan, rule, why),
        })
        .collect();
    let count = |outcome| cases.iter().filter(|case| case.outcome == outcome).count();
    let mut xml = format!(
        "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"0\">\n",
        escape(&plan.id),
        cases.len(),
        count(Outcome::Failed),
        count(Outcome::Undecided)
    );
    for case in &cases {
        xml += &format!("    {case}\n");
    }
    xml + "  </testsuite>\n"
}

fn class(plan: &Plan, rule: &Rule) -> String {
    format!("{}.{}", plan.id, rule.name)
}

fn undecided_cases<'a>(plan: &Plan, rule: &'a Rule, why: &str) -> Vec<Case<'a>> {
    let cases = rule.when.iter().map(|condition| Case {
        class: class(plan, rule),
        name: &condition.text,
        outcome: Outcome::Undecided,
        explanation: why.to_owned(),
    });
    cases.collect()
}

fn decided_cases<'a>(plan: &Plan, rule: &'a Rule, summary: &Summary) -> Vec<Case<'a>> {
    let decided = &summary.rules[&rule.name];
    let headline = headline::of_rule(summary, rule);
    let case = |name, outcome, reasons: &[&str]| {
        let mut explanation = headline.clone();
        for reason in reasons {
            explanation += &format!(" {}", super::page::sentence(reason));
        }
        Case {
            class: class(plan, rule),
            name,
            outcome,
            explanation,
        }
    };
    let mut cases = Vec::new();
    for (condition, read) in rule.when.iter().zip(&decided.conditions) {
        let outcome = if read.holds { Outcome::Passed } else { Outcome::Failed };
        let reasons: Vec<&str> = [read.reason.as_deref(), read.advice.as_deref()]
            .into_iter()
            .flatten()
            .collect();
        cases.push(case(condition.text.as_str(), outcome, &reasons));
    }
    // After an outage the conditions may pass and the rule still not ship. Some case must then fail.
    let all_passed = cases.iter().all(|case| case.outcome == Outcome::Passed);
    if decided.outcome == Decision::Hold && all_passed {
        cases.push(case("the arms gave answers", Outcome::Failed, &[&decided.reason]));
    }
    cases
}

impl fmt::Display for Case<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let class = escape(&self.class);
        let name = escape(self.name);
        let explanation = escape(&self.explanation);
        write!(f, "<testcase classname=\"{class}\" name=\"{name}\" time=\"0\">")?;
        match self.outcome {
            Outcome::Passed => write!(f, "<system-out>{explanation}</system-out>")?,
            Outcome::Failed => write!(f, "<failure message=\"hold\">{explanation}</failure>")?,
            Outcome::Undecided => write!(f, "<error message=\"undecided\">{explanation}</error>")?,
        }
        write!(f, "</testcase>")
    }
}

/// XML forbids most control characters even as references, so they are replaced first.
fn escape(text: &str) -> String {
    printable(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}
