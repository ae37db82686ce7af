//! Checks an arm against the plan's switches, and keeps the answers out of its templates.

use crate::design::Arm;
use crate::diagnostic::Diagnostic;
use crate::trial::{Switch, Switches, Template, column};

/// The columns that give an item away.
const ANSWERS: [&str; 2] = [column::ANSWER, "truth"];

/// Checks an arm, and gives it the live value of each switch that it leaves out.
pub(super) fn complete(arm: &mut Arm, live: &Switches) -> Result<(), Diagnostic> {
    for (name, value) in &arm.switches {
        check_switch(name, value, live).map_err(|e| e.under(["switches", name]))?;
    }
    for (key, template) in arm.templates() {
        check_template(template, arm, live).map_err(|e| e.under([key]))?;
    }
    let own = std::mem::replace(&mut arm.switches, live.clone());
    arm.switches.extend(own);
    Ok(())
}

fn check_switch(name: &str, value: &Switch, live: &Switches) -> Result<(), Diagnostic> {
    let Some(live_value) = live.get(name) else {
        return Err(unknown_switch(name, live));
    };
    // YAML reads `yes` as a text, which an application would not take for `on`.
    for (flag, text) in [(value, live_value), (live_value, value)] {
        let is_yes_or_no = matches!(text.to_string().to_lowercase().as_str(), "yes" | "no");
        if matches!(flag, Switch::Flag(_)) && is_yes_or_no {
            let problem = format!("`{name}` is on or off in one place, and the text `{text}` in another");
            return Err(Diagnostic::new(problem, "write `on` or `off` in both"));
        }
    }
    Ok(())
}

fn check_template(template: &Template, arm: &Arm, live: &Switches) -> Result<(), Diagnostic> {
    for column in ANSWERS {
        // A design may lay a value of its own over the item's.
        if template.reads(column) && !arm.columns.contains_key(column) {
            let problem = format!("this template shows the seat the item's `{column}`");
            let fix = format!("remove `{column}` from it: only scorers may read the answer");
            return Err(Diagnostic::new(problem, fix));
        }
    }
    for variable in template.variables() {
        let mut path = variable.split('.');
        if path.next() == Some("switches")
            && let Some(name) = path.next()
            && !live.contains_key(name)
        {
            return Err(unknown_switch(name, live));
        }
    }
    Ok(())
}

fn unknown_switch(name: &str, live: &Switches) -> Diagnostic {
    let unknown = Diagnostic::unknown("switch", name, live.keys());
    if live.is_empty() {
        return unknown.with_fix("list it, with its live value, under the top-level `switches`");
    }
    unknown
}
