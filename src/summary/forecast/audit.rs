//! How many labels an audit will need, and what it could then detect.

use serde::Serialize;

use crate::analysis::DISCORDANCE;
use crate::prereg::{Plan, Track};
use crate::score::LabelKind;
use crate::stats::judging::{GOOD_JUDGE, USELESS_JUDGE};
use crate::stats::{Level, USUAL_POWER};

#[derive(Serialize)]
pub struct AuditForecast {
    pub metric: String,
    /// How many items are drawn on average.
    pub items: usize,
    /// How many labels they need if no two replies are identical.
    pub labels: usize,
    /// The smallest gain that would be detected with a good judge. Null if none would.
    pub detectable: Option<f64>,
    /// The same with a judge that tosses a coin.
    pub detectable_with_useless_judge: Option<f64>,
}

impl AuditForecast {
    /// `None` unless this track, of `n` items, is audited.
    pub(super) fn of(plan: &Plan, track: &Track, n: usize, level: Level) -> Option<Self> {
        let audit = plan.audit.filter(|audit| plan.tracks[audit.track].name == track.name)?;
        let items = (n as f64 * audit.rate.drawn_share(DISCORDANCE)).round() as usize;
        let detectable = |errors| audit.rate.detectable(n as u64, DISCORDANCE, errors, USUAL_POWER, level);
        Some(Self {
            metric: track.metrics.keys()[audit.metric].clone(),
            items,
            labels: match audit.kind {
                LabelKind::YesNo => 2 * items,
                LabelKind::Preference => items,
            },
            detectable: detectable(GOOD_JUDGE),
            detectable_with_useless_judge: detectable(USELESS_JUDGE),
        })
    }
}
