//! `bench compare`: the paired statistics of scores that exist already.

use indexmap::{IndexMap, IndexSet};

use super::ScoreRow;
use crate::analysis::{Cell, Column, Metric, Sheet, TrackSummary, Unit};
use crate::diagnostic::Diagnostic;
use crate::journal::{Kind, Status};
use crate::notice::TableNotice;
use crate::score::Scale;
use crate::stats::Level;
use crate::summary::{ArmSummary, Counts, Summary};
use crate::words::{count, list};

const TRACK: &str = "scores";
const METRIC: &str = "score";

pub fn compare(
    rows: &[ScoreRow],
    against: Option<&str>,
    level: Level,
    tolerate_voids: usize,
) -> Result<Summary, Diagnostic> {
    let arms: IndexSet<&str> = rows.iter().map(|row| row.arm.as_str()).collect();
    if arms.len() < 2 {
        return Err(Diagnostic::new(
            "there is only one arm, so nothing to compare",
            "give a second log, or rows with another `arm`",
        ));
    }
    let control = against.map_or(Ok(0), |name| {
        arms.get_index_of(name)
            .ok_or_else(|| Diagnostic::unknown("arm", name, &arms))
    })?;
    let mut items: IndexMap<&str, &ScoreRow> = IndexMap::new();
    let mut cells = vec![Vec::<Cell>::new(); arms.len()];
    let mut voids = Vec::new();
    for row in rows {
        let entry = items.entry(&row.item);
        let item = entry.index();
        entry.or_insert(row);
        let cells = &mut cells[arms.get_index_of(row.arm.as_str()).unwrap_or_default()];
        cells.resize(cells.len().max(item + 1), Cell::default());
        cells[item].add(row.score);
        voids.extend(
            row.score
                .is_none()
                .then(|| format!("item `{}` has no score for `{}`", row.item, row.arm)),
        );
    }
    crate::design::limit_trials(
        items.len().saturating_mul(arms.len()),
        "compare fewer items or arms at once",
    )?;
    for (arm, cells) in arms.iter().zip(&mut cells) {
        cells.resize(items.len(), Cell::default());
        for (item, cell) in items.keys().zip(cells).filter(|(_, cell)| cell.is_empty()) {
            cell.add(None);
            voids.push(format!("item `{item}` has no row for `{arm}`"));
        }
    }

    let status = if voids.len() > tolerate_voids {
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
        ..Summary::new("compare", "", Kind::Exploratory, status, level)
    };
    let mut track = TrackSummary {
        n: items.len(),
        ..TrackSummary::default()
    };
    if status == Status::Void {
        summary.stopped = Some(format!("{}: {}", count(voids.len(), "void|s"), list(&voids, "; ")));
        summary.next = Some(format!(
            "Fill in the missing scores, or bound them at their worst with `--tolerate-voids {}`.",
            voids.len()
        ));
    } else {
        let is_yes_no = rows
            .iter()
            .filter_map(|row| row.score)
            .all(|score| score == 0.0 || score == 1.0);
        let scale = if is_yes_no { Scale::YesNo } else { Scale::Unbounded };
        let sheet = Sheet::new(
            summary.arms.keys().cloned().collect(),
            items.values().map(|row| (row.cluster.as_ref(), row.stratum.as_ref())),
        );
        let pairs: Vec<_> = (0..arms.len())
            .filter(|arm| *arm != control)
            .map(|arm| (arm, control))
            .collect();
        let about = Metric {
            unit: Unit::of(METRIC, scale),
            is_score: true,
            lower_is_better: false,
        };
        track.add(
            &sheet,
            METRIC,
            about,
            &Column {
                scale,
                cells: cells.into_iter().map(Some).collect(),
            },
            &pairs,
            level,
        );
        if !voids.is_empty() {
            summary.notices.push(TableNotice::ToleratedVoids {
                voids,
                has_limits: is_yes_no,
            });
        }
    }
    summary.tracks.insert(TRACK.to_owned(), track);
    Ok(summary)
}
