//! The looks of a run that may stop early: how much of the run each covers, and how strict its level is.

use super::Level;

/// One of the times at which a run reads its rules. A run without early stopping has a single look, at its end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Look {
    /// Counted from 1.
    pub number: usize,
    /// How many looks the plan has.
    pub planned: usize,
}

impl Look {
    pub const ONLY: Self = Self { number: 1, planned: 1 };

    /// The share of the error rate that all the early looks spend together.
    const EARLY_SHARE: f64 = 0.1;

    /// The look that adds the unit at `place`, counted from 0. Look k covers the first ⌈k × units / planned⌉.
    pub fn first_covering(place: usize, units: usize, planned: usize) -> Self {
        Self {
            number: place * planned / units + 1,
            planned,
        }
    }

    #[must_use]
    pub fn last(self) -> Self {
        Self {
            number: self.planned,
            ..self
        }
    }

    pub fn is_last(self) -> bool {
        self.number == self.planned
    }

    /// The level at this look of something that would have `level` with a single look.
    ///
    /// The looks' error rates add up to that of `level`, however the looks depend on each other. The early ones get
    /// little, as in Haybittle (1971), so that a run which goes to the end loses little power.
    pub fn level(self, level: Level) -> Level {
        if self.planned == 1 {
            level
        } else if self.is_last() {
            level.with_share_of_error(1.0 - Self::EARLY_SHARE)
        } else {
            level.with_share_of_error(Self::EARLY_SHARE / (self.planned - 1) as f64)
        }
    }
}

#[cfg(test)]
impl Look {
    /// Every look of a plan, in order.
    pub fn all(planned: usize) -> impl Iterator<Item = Self> {
        (1..=planned).map(move |number| Self { number, planned })
    }

    /// How many of a track's units have been asked by this look.
    pub fn covers(self, units: usize) -> usize {
        let is_covered = |&place: &usize| Self::first_covering(place, units, self.planned).number <= self.number;
        (0..units).take_while(is_covered).count()
    }
}
