//! The void verdicts in one of bench's own runs.

use std::path::Path;

use super::sweep::{Swept, SweptVoid};
use crate::error::Result;
use crate::journal::{Offset, Run, ScoreState, Trial, TrialName};

pub(super) fn sweep_run(folder: &Path) -> Result<Swept> {
    let run = Run::open(folder, &[])?;
    let mut swept = Swept::new("bench", run.state.invocations.last().map(|last| last.start.at));
    for (trial, track) in run
        .state
        .trials()
        .filter(|(trial, track)| track.answer(*trial).is_some())
    {
        let marks = track.marks(trial);
        let was_put_to_a_judge = |mark: &ScoreState| {
            matches!(
                mark,
                ScoreState::Judged(..) | ScoreState::Void(_) | ScoreState::Compared
            )
        };
        swept.judged += usize::from(marks.iter().any(was_put_to_a_judge));
        match track.void(trial) {
            Some(at) => swept.voids.push(own_void(&run, trial, at)?),
            None => swept.unjudged += usize::from(marks.contains(&ScoreState::Unjudged)),
        }
    }
    // No verdict may change once an audit is drawn.
    let needs_repair = (!swept.voids.is_empty() || swept.unjudged > 0) && run.state.audit.draw.is_none();
    swept.rejudge = needs_repair.then(|| format!("bench rejudge --voids {}", run.plan.id));
    Ok(swept)
}

/// Of a private run only the cause is given, and not what the judge said.
fn own_void(run: &Run, trial: Trial, at: Offset) -> Result<SweptVoid> {
    let TrialName { track, arm, .. } = TrialName::of(&run.plan, trial);
    let said = if run.plan.private {
        format!("it {}", run.state.failure(at)?.cause)
    } else {
        run.state.void(at)?.1.detail
    };
    let item = format!("{track}/{} ({arm})", run.state.item_id(trial)?);
    Ok(SweptVoid { item, said })
}
