//! `bench compare`: the paired statistics of scores that exist already.

use indexmap::{IndexMap, IndexSet};

use super::score_row::{ScoreRow, Scores, in_one_form};
use crate::analysis::{Cell, Cells, Column, Metric, Sheet, TrackSummary, Unit};
use crate::design::limit_trials;
use crate::diagnostic::Diagnostic;
use crate::journal::{Kind, Status};
use crate::notice::{AnalysisNotice, TableNotice};
use crate::score::Scale;
use crate::stats::{Level, Limits, Methods};
use crate::summary::{ArmSummary, Counts, Summary};
use crate::words::{count, list};

const TRACK: &str = "scores";
const METRIC: &str = "score";

/// How to compare a table's arms.
pub struct Comparison<'a> {
    /// The arm that the others are compared against; the first unless given.
    pub against: Option<&'a str>,
    pub level: Level,
    pub tolerate_voids: usize,
    /// The limits of a score, if the user gave them.
    pub scale: Option<Limits>,
    pub methods: Methods,
}

/// The rows' scores by arm and item.
struct Grid<'a> {
    /// Each item's first row, which has its cluster and stratum.
    items: IndexMap<&'a str, &'a ScoreRow>,
    by_arm: Vec<Vec<Cell>>,
    /// A sentence for each missing score.
    voids: Vec<String>,
}

impl Comparison<'_> {
    pub fn of(&self, scores: &Scores) -> Result<Summary, Diagnostic> {
        let rows = &scores.rows;
        let arms: IndexSet<&str> = rows.iter().map(|row| row.arm.as_str()).collect();
        let control = self.control(&arms)?;
        let scale = self.scale(rows)?;
        let Grid { items, by_arm, voids } = Grid::new(rows, &arms)?;

        let status = if voids.len() > self.tolerate_voids {
            Status::Void
        } else {
            Status::Complete
        };
        let scored = rows.iter().filter(|row| row.score.is_some()).count();
        let mut summary = Summary {
            voids: voids.len(),
            arms: arms
                .iter()
                .map(|arm| ((*arm).to_owned(), ArmSummary::default()))
                .collect(),
            trials: Counts {
                planned: scored + voids.len(),
                answered: scored,
                scored,
            },
            ..Summary::new("compare", "", Kind::Exploratory, status, self.level)
        };
        for notice in &scores.notices {
            summary.notices.push(notice.clone());
        }
        let mut track = TrackSummary {
            n: items.len(),
            ..TrackSummary::default()
        };
        if status == Status::Void {
            summary.stopped = Some(format!("{}: {}", count(voids.len(), "void|s"), list(&voids, "; ")).into());
            summary.next = Some(
                format!(
                    "Fill in the missing scores, or bound them at their worst with `--tolerate-voids {}`.",
                    voids.len()
                )
                .into(),
            );
        } else {
            let groups = items.values().map(|row| (row.cluster.as_ref(), row.stratum.as_ref()));
            let sheet = Sheet::new(summary.arms.keys().cloned().collect(), self.methods, groups);
            let column = Column::Averaged(Cells {
                scale,
                by_arm: by_arm.into_iter().map(Some).collect(),
            });
            let about = Metric {
                unit: Unit::of(METRIC, scale),
                is_score: true,
                lower_is_better: false,
            };
            let others = (0..arms.len()).filter(|arm| *arm != control);
            let pairs: Vec<_> = others.map(|arm| (arm, control)).collect();
            track.add(&sheet, METRIC, about, &column, &pairs, self.level);
            if !voids.is_empty() {
                let has_limits = scale.limits().is_some();
                summary.notices.push(TableNotice::ToleratedVoids { voids, has_limits });
            }
            if self.methods == Methods::Released {
                summary.notices.push(AnalysisNotice::ApproximateIntervals);
            }
        }
        summary.tracks.insert(TRACK.to_owned(), track);
        Ok(summary)
    }

    fn control(&self, arms: &IndexSet<&str>) -> Result<usize, Diagnostic> {
        if arms.len() < 2 {
            return Err(Diagnostic::new(
                "there is only one arm, so nothing to compare",
                "give a second log, or rows with another `arm`",
            ));
        }
        let Some(name) = self.against else { return Ok(0) };
        arms.get_index_of(in_one_form(name).as_str())
            .ok_or_else(|| Diagnostic::unknown("arm", name, arms))
    }

    /// Without `--scale`, scores are yes/no if all are 0 or 1, and otherwise have no known limits.
    fn scale(&self, rows: &[ScoreRow]) -> Result<Scale, Diagnostic> {
        let mut scores = rows.iter().filter_map(|row| Some((row, row.score?)));
        let Some(Limits { low, high }) = self.scale else {
            let is_yes_no = scores.all(|(_, score)| score == 0.0 || score == 1.0);
            return Ok(if is_yes_no { Scale::YesNo } else { Scale::Unbounded });
        };
        match scores.find(|(_, score)| !(low..=high).contains(score)) {
            None => Ok(Scale::Between(low, high)),
            Some((row, score)) => Err(Diagnostic::new(
                format!(
                    "item `{}` has the score {score} for `{}`, which is outside `--scale {low},{high}`",
                    row.item, row.arm
                ),
                "correct that score, or give --scale the lowest and highest score that is possible",
            )),
        }
    }
}

impl<'a> Grid<'a> {
    fn new(rows: &'a [ScoreRow], arms: &IndexSet<&str>) -> Result<Self, Diagnostic> {
        let mut items = IndexMap::new();
        for row in rows {
            items.entry(row.item.as_str()).or_insert(row);
        }
        limit_trials(
            items.len().saturating_mul(arms.len()),
            "compare fewer items or arms at once",
        )?;

        let mut by_arm = vec![vec![Cell::default(); items.len()]; arms.len()];
        let mut voids = Vec::new();
        for row in rows {
            let arm = arms
                .get_index_of(row.arm.as_str())
                .expect("the arms are those of the rows");
            let item = items
                .get_index_of(row.item.as_str())
                .expect("the items are those of the rows");
            by_arm[arm][item].add(row.score);
            if row.score.is_none() {
                voids.push(format!("item `{}` has no score for `{}`", row.item, row.arm));
            }
        }
        for (arm, cells) in arms.iter().zip(&mut by_arm) {
            for (item, cell) in items.keys().zip(cells).filter(|(_, cell)| cell.is_empty()) {
                cell.add(None);
                voids.push(format!("item `{item}` has no row for `{arm}`"));
            }
        }
        Ok(Self { items, by_arm, voids })
    }
}
