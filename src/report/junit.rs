//! Ship rules as JUnit XML: a case for each condition.

use super::printable;
use crate::analysis::Decision;
use crate::prereg::Plan;
use crate::summary::Summary;

/// `result` is the summary that gates, or why there is none. Then every case is an error, since a bare case passes.
pub fn junit(plan: &Plan, result: Result<&Summary, &str>) -> String {
    let mut cases = Vec::new();
    for rule in &plan.rules {
        let decided = result.map(|summary| &summary.rules[&rule.name]);
        for (index, condition) in rule.when.iter().enumerate() {
            let problem = match decided.map(|decided| &decided.conditions[index]) {
                Err(why) => Some(("error", "undecided", why.to_owned())),
                Ok(read) => (!read.holds).then(|| {
                    (
                        "failure",
                        "hold",
                        read.reason
                            .iter()
                            .chain(&read.advice)
                            .map(ToString::to_string)
                            .collect::<Vec<_>>()
                            .join(". "),
                    )
                }),
            };
            cases.push((&rule.name, condition.text.as_str(), problem));
        }
        if let Some(held) = decided
            .ok()
            .filter(|decided| decided.outcome == Decision::Hold && decided.conditions.iter().all(|read| read.holds))
        {
            cases.push((
                &rule.name,
                "the arms gave answers",
                Some(("failure", "hold", held.reason.to_string())),
            ));
        }
    }
    let count = |tag| {
        cases
            .iter()
            .filter(|(.., problem)| problem.as_ref().is_some_and(|(own, ..)| *own == tag))
            .count()
    };
    let id = escape(&plan.id);
    let mut xml = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite name=\"{id}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"0\">\n",
        cases.len(),
        count("failure"),
        count("error")
    );
    for (rule, name, problem) in &cases {
        let inside = problem
            .as_ref()
            .map(|(tag, message, text)| format!("<{tag} message=\"{message}\">{}</{tag}>", escape(text)))
            .unwrap_or_default();
        xml += &format!(
            "    <testcase classname=\"{id}.{}\" name=\"{}\" time=\"0\">{inside}</testcase>\n",
            escape(rule),
            escape(name)
        );
    }
    xml + "  </testsuite>\n</testsuites>\n"
}

/// XML forbids most control characters even as references, so they are replaced first.
fn escape(text: &str) -> String {
    printable(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}
