//! What `power` supposes to be true: whatever an earlier run saw.

use super::bound::{NoFigure, PlannedBound, Truth};
use crate::analysis::column::Measurements;
use crate::analysis::reading::Question;
use crate::analysis::rules::locate;
use crate::prereg::{Plan, Stat, Stratum};
use crate::stats::Method;

pub(super) fn truth(
    bound: &PlannedBound<'_>,
    stratum: Option<&String>,
    earlier_plan: &Plan,
    earlier: &impl Measurements,
) -> Result<Truth, NoFigure> {
    let (track, measure) = locate(earlier_plan, bound.condition).ok_or(NoFigure::NotMeasured)?;
    if earlier_plan.tracks[track].repeats != bound.track.repeats {
        return Err(NoFigure::OtherRepeats);
    }
    let sheet = earlier.sheet(track);
    let column = earlier.column(track, measure);
    if column.scale() != bound.scale {
        return Err(NoFigure::NotMeasured);
    }
    let wanted = stratum.map_or(Stratum::WholeTrack, |name| Stratum::Named(name.clone()));
    let group = sheet.groups().find(|group| group.is_under(&wanted));
    let question = Question {
        rule: bound.rule,
        condition: bound.condition,
        column: &column,
        group: group.ok_or(NoFigure::NotMeasured)?,
    };
    let reading = question.read(bound.level);
    let value = reading.estimate.value.ok_or(NoFigure::NotMeasured)?;
    match (bound.method() == Method::Exact, reading.paired) {
        (true, Some(paired)) => Ok(bound.yes_no_pair(value, (paired.wins + paired.losses) as f64 / paired.n as f64)),
        (true, None) => Ok(bound.rate(value)),
        (false, _) => from_items(bound, question, value),
    }
}

fn from_items(bound: &PlannedBound<'_>, question: Question<'_>, value: f64) -> Result<Truth, NoFigure> {
    let cells = question.column.cells().ok_or(NoFigure::NoFormula)?;
    let against = if matches!(bound.condition.stat, Stat::Mean(_)) {
        question.arm()
    } else {
        question.against()
    };
    let (arm, against) = question.arm().zip(against).ok_or(NoFigure::NotMeasured)?;
    let both = cells.side_by_side(question.group.asked_of(&[arm, against]), arm, against);
    let both = both.filter(|both| both.items.len() > 1).ok_or(NoFigure::NotMeasured)?;

    let pairs = both.arm.iter().zip(&both.control);
    let leads: Vec<f64> = pairs.map(|(&arm, &control)| bound.lead(arm, control)).collect();
    let items = leads.len() as f64;
    let mean = |values: &[f64]| values.iter().sum::<f64>() / items;
    let gap = mean(&leads);
    let squares: f64 = leads.iter().map(|lead| (lead - gap).powi(2)).sum();
    let spread = (squares / (items - 1.0)).sqrt();
    if !spread.is_finite() {
        return Err(NoFigure::NoFormula);
    }
    let larger_mean = mean(&both.arm).abs().max(mean(&both.control).abs());
    Ok(bound.averaged(value, gap, spread, larger_mean))
}
