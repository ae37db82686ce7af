//! A run as it stood at one of its looks, and the ruling of an early look.

use super::column::{Column, Measurements};
use super::rules::{Decision, RuleSummary};
use super::sheet::Sheet;
use crate::looks::{Looks, Ruling};
use crate::prereg::{Measure, Plan};
use crate::stats::Look;

/// Measurements on only those items that a look covers.
pub(super) struct AtLook<'a, M> {
    pub all: &'a M,
    pub look: Look,
}

impl<M: Measurements> Measurements for AtLook<'_, M> {
    fn sheet(&self, track: usize) -> Sheet {
        let sheet = self.all.sheet(track);
        match self.all.looks() {
            Some(looks) => sheet.at_look(looks, track, self.look),
            None => sheet,
        }
    }

    fn column(&self, track: usize, measure: Measure) -> Column {
        self.all.column(track, measure)
    }

    fn looks(&self) -> Option<&Looks> {
        self.all.looks()
    }
}

/// Reads each rule that is still open, once every trial of the current look has ended.
pub fn take_look(plan: &Plan, looks: &Looks, all: &impl Measurements) -> Ruling {
    let look = looks.current();
    let mut ruling = Ruling {
        look: look.number,
        ship: Vec::new(),
        hold: Vec::new(),
    };
    for (index, rule) in plan.rules.iter().enumerate() {
        if looks.decided(index).is_some() {
            continue;
        }
        match RuleSummary::at_look(plan, rule, &AtLook { all, look }, look).outcome {
            Decision::Ship => ruling.ship.push(rule.name.clone()),
            Decision::Hold => ruling.hold.push(rule.name.clone()),
            Decision::Undecided => {}
        }
    }
    ruling
}
