//! The `loss` scorer: some wrong decisions cost more than others.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::read::choice;
use super::scale::Scale;
use super::scoring::{Figure, Scoring, ScoringContext, Step};
use super::seat::Seat;
use super::text::Extract;
use crate::diagnostic::Diagnostic;
use crate::trial::column::ANSWER;
use crate::trial::{Item, Void};
use crate::words::shorten;

/// Sums of larger losses could overflow.
const LARGEST_LOSS: f64 = 1e15;

/// The loss of each decision, for one truth.
type Row = IndexMap<String, f64>;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Loss {
    /// For each `answer`, the loss of each decision that a reply may pick.
    matrix: IndexMap<String, Row>,
    #[serde(default)]
    extract: Extract,
}

impl Loss {
    /// The most by which two decisions on one item can differ in their loss.
    fn widest_gap(&self) -> f64 {
        let gaps = self.matrix.values().map(|row| worst(row) - best(row));
        gaps.fold(0.0, f64::max)
    }

    /// The row of the item's answer. Sealing refuses an item that has none.
    fn row_of(&self, item: &Item) -> Option<&Row> {
        match item.answers()[..] {
            [answer] => self.matrix.get(answer.trim()),
            _ => None,
        }
    }

    fn highest_loss(&self) -> f64 {
        self.matrix.values().map(worst).fold(f64::NEG_INFINITY, f64::max)
    }

    fn check_row(&self, row: &Row) -> Result<(), Diagnostic> {
        let mut decisions = self.matrix.values().flat_map(Row::keys);
        if let Some(missing) = decisions.find(|decision| !row.contains_key(*decision)) {
            return Err(Diagnostic::new(
                format!("this row gives no loss for the decision `{missing}`"),
                "list the same decisions in every row",
            ));
        }
        let is_in_range = |loss: f64| loss.abs() <= LARGEST_LOSS;
        if let Some((decision, _)) = row.iter().find(|(_, loss)| !is_in_range(**loss)) {
            let problem = format!("this loss is past the limit of {LARGEST_LOSS:e}");
            return Err(Diagnostic::new(problem, "use a larger unit").under([decision]));
        }
        Ok(())
    }
}

fn worst(row: &Row) -> f64 {
    row.values().copied().fold(f64::NEG_INFINITY, f64::max)
}

fn best(row: &Row) -> f64 {
    row.values().copied().fold(f64::INFINITY, f64::min)
}

impl Scoring for Loss {
    fn scale(&self) -> Scale {
        let lowest_loss = self.matrix.values().map(best).fold(f64::INFINITY, f64::min);
        Scale::Between(lowest_loss, self.highest_loss())
    }

    fn figure(&self, _: &str) -> Figure {
        Figure::MeanLoss {
            widest_gap: self.widest_gap(),
        }
    }

    fn counts_faults(&self) -> bool {
        true
    }

    fn reads(&self, column: &str) -> bool {
        column == ANSWER
    }

    fn check(&self) -> Result<(), Diagnostic> {
        for (truth, row) in &self.matrix {
            self.check_row(row).map_err(|e| e.under(["matrix", truth]))?;
        }
        if self.widest_gap() == 0.0 {
            let mistake = Diagnostic::new(
                "in this matrix no decision costs more than another",
                "give each answer a row of losses, such as {spam: {block: 0, allow: 1}, ham: {block: 5, allow: 0}}",
            );
            return Err(mistake.under(["matrix"]));
        }
        Ok(())
    }

    fn check_answers(&self, item: &Item, _: &ScoringContext) -> Result<(), Diagnostic> {
        let [answer] = item.answers()[..] else {
            return Err(Diagnostic::new(
                "the `loss` scorer needs exactly one answer for each item",
                "give the one that is true",
            ));
        };
        if self.row_of(item).is_none() {
            return Err(Diagnostic::new(
                format!("the answer `{}` has no row in the `matrix`", shorten(answer, 80)),
                Diagnostic::unknown("row", answer, self.matrix.keys()).fix(),
            ));
        }
        Ok(())
    }

    fn score(&self, seat: &Seat<'_>, _: &ScoringContext) -> Result<Step, Void> {
        let loss_of_decision = || {
            let row = self.row_of(seat.item)?;
            let decisions: Vec<String> = row.keys().cloned().collect();
            let decision = choice::pick(self.extract.part_of(seat)?, &decisions)?;
            Some(row[decision])
        };
        Ok(match loss_of_decision() {
            Some(loss) => Step::scored(loss),
            None => Step::nothing_read(self.score_of_no_answer(seat.item)),
        })
    }

    fn score_of_no_answer(&self, item: &Item) -> f64 {
        self.row_of(item).map_or_else(|| self.highest_loss(), worst)
    }
}
