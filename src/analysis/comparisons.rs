//! A `pairwise` metric: which arm's reply won each comparison.

use super::cells::{Cell, Cells};
use super::sheet::Group;
use super::voids::WithVoids;
use crate::score::Scale;
use crate::stats::judging::{Compared, OrderEffects, Scores};
use crate::stats::{ItemResult, Level, Paired};

#[derive(Default)]
pub struct Comparisons {
    pairs: Vec<ComparedArms>,
}

struct ComparedArms {
    arms: [usize; 2],
    /// Each of the two arms scores 1 where it won, so that their difference is the net win rate.
    wins: Cells,
    /// By item and then by repeat.
    compared: Vec<Compared>,
    repeats: usize,
}

impl Comparisons {
    /// `compared` is by item and then by repeat.
    pub fn add(&mut self, arms: [usize; 2], repeats: usize, compared: Vec<Compared>) {
        let cells = |side: fn(Scores) -> f64| -> Option<Vec<Cell>> {
            let of_item = |repeats: &[Compared]| repeats.iter().map(|one| one.scores().map(side)).collect();
            Some(compared.chunks(repeats).map(of_item).collect())
        };
        let wins = Cells {
            scale: Scale::YesNo,
            by_arm: vec![cells(|scores| scores.arm), cells(|scores| scores.control)],
        };
        self.pairs.push(ComparedArms {
            arms,
            wins,
            compared,
            repeats,
        });
    }

    pub(super) fn paired(
        &self,
        group: Group<'_>,
        arm: usize,
        against: usize,
        level: Level,
    ) -> Option<WithVoids<Paired>> {
        let (pair, side) = self.find(arm, against)?;
        pair.wins.paired(group, side, 1 - side, level)
    }

    pub(super) fn item_results(&self, group: Group<'_>, arm: usize, against: usize) -> Vec<(usize, ItemResult)> {
        match self.find(arm, against) {
            Some((pair, side)) => pair.wins.item_results(group, side, 1 - side),
            None => Vec::new(),
        }
    }

    /// Counts only the comparisons that the judge was asked about.
    pub(super) fn order_effects(
        &self,
        group: Group<'_>,
        arm: usize,
        against: usize,
        level: Level,
    ) -> Option<OrderEffects> {
        let (pair, _) = self.find(arm, against)?;
        let of_item = |item: &usize| &pair.compared[item * pair.repeats..][..pair.repeats];
        let judged = group
            .items
            .iter()
            .flat_map(of_item)
            .filter_map(|compared| match compared {
                Compared::Judged(verdicts) => Some(*verdicts),
                Compared::Void | Compared::WithoutCall(_) => None,
            });
        OrderEffects::of(&judged.collect::<Vec<_>>(), level)
    }

    /// The comparisons of these two arms, and the place of `arm` in them.
    fn find(&self, arm: usize, against: usize) -> Option<(&ComparedArms, usize)> {
        self.pairs.iter().find_map(|pair| {
            let side = [[arm, against], [against, arm]]
                .iter()
                .position(|arms| *arms == pair.arms)?;
            Some((pair, side))
        })
    }
}
