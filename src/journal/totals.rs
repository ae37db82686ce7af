//! What the seat used in one trial, summed over its turns.

use super::record::Meter;

/// Stands for a count that some turn did not report. For `usd`, NaN does the same.
const UNREPORTED: u32 = u32::MAX;

/// A run may keep a million of these in memory. So they have no padding, and no `Option`, which would double a field.
#[derive(Clone, Copy, Debug)]
#[repr(Rust, packed(4))]
pub struct Totals {
    seconds: f64,
    usd: f64,
    tokens: u32,
    tool_calls: u32,
    cut_off: bool,
}

impl Totals {
    /// The totals before the first turn.
    pub const NOTHING: Self = Self {
        seconds: 0.0,
        usd: 0.0,
        tokens: 0,
        tool_calls: 0,
        cut_off: false,
    };

    /// The totals after one more turn. It has no `meter` if it overran its time.
    #[must_use]
    pub fn with_turn(self, seconds: f64, meter: Option<&Meter>) -> Self {
        let unreported = Meter::default();
        let meter = meter.unwrap_or(&unreported);
        Self {
            seconds: self.seconds + seconds,
            usd: self.usd + meter.usd.unwrap_or(f64::NAN),
            tokens: add_count(self.tokens(), meter.usage.map(|usage| usage.total())),
            tool_calls: add_count(self.tool_calls(), meter.tool_calls),
            cut_off: self.cut_off || meter.cut_off,
        }
    }

    pub fn seconds(self) -> f64 {
        self.seconds
    }

    /// Like `tokens` and `tool_calls`, this is `None` once a turn has not reported it.
    pub fn usd(self) -> Option<f64> {
        (!self.usd.is_nan()).then_some(self.usd)
    }

    pub fn tokens(self) -> Option<u32> {
        (self.tokens != UNREPORTED).then_some(self.tokens)
    }

    pub fn tool_calls(self) -> Option<u32> {
        (self.tool_calls != UNREPORTED).then_some(self.tool_calls)
    }

    /// Whether some turn ended at a token limit.
    pub fn is_cut_off(self) -> bool {
        self.cut_off
    }

    fn figures(self) -> (f64, Option<f64>, Option<u32>, Option<u32>, bool) {
        (self.seconds, self.usd(), self.tokens(), self.tool_calls(), self.cut_off)
    }
}

impl PartialEq for Totals {
    fn eq(&self, other: &Self) -> bool {
        self.figures() == other.figures()
    }
}

fn add_count(so_far: Option<u32>, more: Option<u64>) -> u32 {
    const LARGEST: u64 = UNREPORTED as u64 - 1;
    match so_far.zip(more) {
        Some((so_far, more)) => more.saturating_add(so_far.into()).min(LARGEST) as u32,
        None => UNREPORTED,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn meter(usd: Option<f64>, tool_calls: Option<u64>) -> Meter {
        Meter {
            usd,
            tool_calls,
            ..Meter::default()
        }
    }

    #[test]
    fn a_figure_that_one_turn_leaves_out_stays_unknown_and_a_huge_one_stays_known() {
        let first = Totals::NOTHING.with_turn(1.0, Some(&meter(Some(0.5), Some(u64::MAX))));
        assert_eq!(first.figures(), (1.0, Some(0.5), None, Some(u32::MAX - 1), false));
        let second = first.with_turn(1.0, Some(&meter(None, None)));
        let third = second.with_turn(1.0, Some(&meter(Some(0.5), Some(1))));
        assert_eq!(third.figures(), (3.0, None, None, None, false));
    }
}
