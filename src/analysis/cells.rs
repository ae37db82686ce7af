//! A metric for which every trial has a value: its values by arm and item, and their means and differences.

use super::sheet::Group;
use super::voids::{Voids, WithVoids};
use crate::score::Scale;
use crate::stats::{Estimator, ItemResult, Level, Limits, Mean, Paired, Values};

pub struct Cells {
    pub scale: Scale,
    /// By arm and then by item. None for an arm of which some trial did not report the metric.
    pub by_arm: Vec<Option<Vec<Cell>>>,
}

/// The repeats of one item and arm. It is empty if a table has no row for them.
///
/// It is packed, since a large run has a million of them.
#[derive(Clone, Copy, Default)]
#[repr(Rust, packed(4))]
pub struct Cell {
    sum: f64,
    measured: u32,
    voids: u32,
    /// Calls that were stopped for overrunning, and so never said what they had used.
    overruns: u32,
}

/// One arm's cells, and the value that its voids and overruns are taken to have. With None they are left out.
#[derive(Clone, Copy)]
struct Filled<'a> {
    cells: &'a [Cell],
    void_as: Option<f64>,
}

/// The items on which two arms both have a value, with those values.
pub(super) struct SideBySide {
    pub items: Vec<usize>,
    pub arm: Vec<f64>,
    pub control: Vec<f64>,
}

impl Cell {
    /// None is a void.
    pub fn add(&mut self, value: Option<f64>) {
        if let Some(value) = value {
            self.sum += value;
            self.measured += 1;
        } else {
            self.voids += 1;
        }
    }

    /// A call that was stopped before it reported this amount, which is 0 or more.
    pub fn add_overrun(&mut self) {
        self.overruns += 1;
    }

    pub fn is_empty(self) -> bool {
        self.trials() == 0
    }

    fn trials(self) -> u32 {
        self.measured + self.voids + self.overruns
    }
}

impl FromIterator<Option<f64>> for Cell {
    fn from_iter<I: IntoIterator<Item = Option<f64>>>(repeats: I) -> Self {
        let mut cell = Self::default();
        for value in repeats {
            cell.add(value);
        }
        cell
    }
}

impl<'a> Filled<'a> {
    fn new(cells: &'a [Cell], void_as: Option<f64>) -> Self {
        Self { cells, void_as }
    }

    /// The mean of the item's repeats.
    fn value(self, item: usize) -> Option<f64> {
        let cell = self.cells[item];
        let (sum, trials) = match self.void_as {
            Some(value) => (cell.sum + value * f64::from(cell.voids + cell.overruns), cell.trials()),
            None => (cell.sum, cell.measured),
        };
        (trials > 0).then(|| sum / f64::from(trials))
    }
}

impl SideBySide {
    fn new(group: Group<'_>, arm: Filled<'_>, control: Filled<'_>) -> Self {
        let mut both = Self {
            items: Vec::with_capacity(group.items.len()),
            arm: Vec::with_capacity(group.items.len()),
            control: Vec::with_capacity(group.items.len()),
        };
        for &item in group.items {
            if let Some((arm, control)) = arm.value(item).zip(control.value(item)) {
                both.items.push(item);
                both.arm.push(arm);
                both.control.push(control);
            }
        }
        both
    }
}

impl Cells {
    pub(super) fn mean(&self, group: Group<'_>, arm: usize, level: Level) -> Option<WithVoids<Mean>> {
        let cells = self.by_arm[arm].as_deref()?;
        Some(self.over_voids(group, &[cells], |void_as, _| {
            let arm = Filled::new(cells, void_as);
            let mut items = group.items.to_vec();
            items.retain(|&item| arm.value(item).is_some());
            let mut values = Vec::with_capacity(items.len());
            values.extend(items.iter().filter_map(|&item| arm.value(item)));
            let clusters = group.sheet.clusters_of(&items);
            self.estimator(group, clusters.as_deref(), level).mean(&values)
        }))
    }

    pub(super) fn paired(
        &self,
        group: Group<'_>,
        arm: usize,
        against: usize,
        level: Level,
    ) -> Option<WithVoids<Paired>> {
        self.compare(group, [arm, against], level, |estimator, both| {
            estimator.paired(&both.control, &both.arm)
        })
    }

    /// For a metric on which two replies to one item differ by at most `widest_gap`, which narrows the interval.
    pub(super) fn paired_within(
        &self,
        widest_gap: f64,
        group: Group<'_>,
        arms: [usize; 2],
        level: Level,
    ) -> Option<WithVoids<Paired>> {
        self.compare(group, arms, level, |estimator, both| {
            estimator.paired_within(widest_gap, &both.control, &both.arm)
        })
    }

    /// The mean of one arm's repeats of one item. None if all were void.
    pub(super) fn value(&self, arm: usize, item: usize) -> Option<f64> {
        Filled::new(self.by_arm[arm].as_deref()?, None).value(item)
    }

    fn compare(
        &self,
        group: Group<'_>,
        [arm, against]: [usize; 2],
        level: Level,
        estimate: impl Fn(Estimator<'_>, &SideBySide) -> Option<Paired>,
    ) -> Option<WithVoids<Paired>> {
        let arm = self.by_arm[arm].as_deref()?;
        let control = self.by_arm[against].as_deref()?;
        Some(self.over_voids(group, &[arm, control], |arms_voids, controls_voids| {
            let both = SideBySide::new(
                group,
                Filled::new(arm, arms_voids),
                Filled::new(control, controls_voids),
            );
            let clusters = group.sheet.clusters_of(&both.items);
            estimate(self.estimator(group, clusters.as_deref(), level), &both)
        }))
    }

    pub(super) fn item_results(&self, group: Group<'_>, arm: usize, against: usize) -> Vec<(usize, ItemResult)> {
        let Some(both) = self.side_by_side(group, arm, against) else {
            return Vec::new();
        };
        let results = ItemResult::of_each(&both.control, &both.arm);
        both.items.iter().copied().zip(results).collect()
    }

    /// Leaves voids out. None if either arm does not report the metric.
    pub(super) fn side_by_side(&self, group: Group<'_>, arm: usize, against: usize) -> Option<SideBySide> {
        let arm = Filled::new(self.by_arm[arm].as_deref()?, None);
        let control = Filled::new(self.by_arm[against].as_deref()?, None);
        Some(SideBySide::new(group, arm, control))
    }

    pub(super) fn estimator<'a>(&self, group: Group<'_>, clusters: Option<&'a [u32]>, level: Level) -> Estimator<'a> {
        let has_repeats = |cells: &Vec<Cell>| group.items.iter().any(|&item| cells[item].trials() > 1);
        Estimator {
            values: values_on(self.scale, self.by_arm.iter().flatten().any(has_repeats)),
            clusters,
            methods: group.sheet.methods,
            level,
        }
    }

    /// `compute` takes the value of the arm's voids, and the value of the other arm's.
    fn over_voids<T>(
        &self,
        group: Group<'_>,
        arms: &[&[Cell]],
        compute: impl Fn(Option<f64>, Option<f64>) -> Option<T>,
    ) -> WithVoids<T> {
        let filled = |(low, high)| {
            Some(Voids::Filled {
                lowest: compute(Some(low), Some(high))?,
                highest: compute(Some(high), Some(low))?,
            })
        };
        let any = |cells: &[Cell], count: fn(Cell) -> u32| group.items.iter().any(|&item| count(cells[item]) > 0);
        let overran = |place: usize| arms.get(place).is_some_and(|cells| any(cells, |cell| cell.overruns));
        let voids = if arms.iter().any(|cells| any(cells, |cell| cell.voids)) {
            self.scale.limits().and_then(filled).unwrap_or(Voids::Unbounded)
        } else {
            match [overran(0), overran(1)] {
                [false, false] => Voids::None,
                [true, false] => Voids::Overruns {
                    lowest: compute(Some(0.0), None),
                    highest: None,
                },
                [false, true] => Voids::Overruns {
                    lowest: None,
                    highest: compute(None, Some(0.0)),
                },
                [true, true] => Voids::Overruns {
                    lowest: None,
                    highest: None,
                },
            }
        };
        WithVoids {
            measured: compute(None, None),
            voids,
        }
    }
}

/// What an item's value can be, once its repeats are averaged.
pub(super) fn values_on(scale: Scale, has_repeats: bool) -> Values {
    match scale {
        Scale::YesNo if has_repeats => Values::RepeatedYesNo,
        Scale::YesNo => Values::YesNo,
        Scale::Between(low, high) => Values::Between(Limits { low, high }),
        Scale::Unbounded => Values::Unlimited,
    }
}
