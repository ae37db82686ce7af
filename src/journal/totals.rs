//! What the seat used in one trial, summed over its turns.

use super::record::Meter;

/// A figure is `None` once a turn has not reported it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Totals {
    pub seconds: f64,
    pub tokens: Option<u32>,
    pub tool_calls: Option<u32>,
    pub usd: Option<f64>,
    /// Some turn ended at a token limit.
    pub cut_off: bool,
}

impl Totals {
    /// The totals before the first turn.
    pub const NOTHING: Self = Self {
        seconds: 0.0,
        tokens: Some(0),
        tool_calls: Some(0),
        usd: Some(0.0),
        cut_off: false,
    };

    /// The totals after one more turn. It has no `meter` if it overran its time.
    #[must_use]
    pub fn with_turn(self, seconds: f64, meter: Option<&Meter>) -> Self {
        let unreported = Meter::default();
        let meter = meter.unwrap_or(&unreported);
        Self {
            seconds: self.seconds + seconds,
            tokens: add_count(self.tokens, meter.usage.map(|usage| usage.total())),
            tool_calls: add_count(self.tool_calls, meter.tool_calls),
            usd: self.usd.zip(meter.usd).map(|(so_far, more)| so_far + more),
            cut_off: self.cut_off || meter.cut_off,
        }
    }
}

/// Counts are kept in 32 bits, as a run may have a million trials in memory.
fn add_count(so_far: Option<u32>, more: Option<u64>) -> Option<u32> {
    let more = u32::try_from(more?).unwrap_or(u32::MAX);
    Some(so_far?.saturating_add(more))
}
