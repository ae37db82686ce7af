//! A track's values by metric, arm and item, and the estimates that follow from them.

use indexmap::IndexMap;

use crate::journal::{AnswerState, Run, Trial};
use crate::prereg::Measure;
use crate::score::Scale;
use crate::stats::{self, Level, Mean, Method, Paired};

/// How a track's items are grouped.
#[derive(Default)]
pub struct Sheet {
    pub arms: Vec<String>,
    pub items: usize,
    /// Each item's cluster.
    pub clusters: Option<Vec<u32>>,
    /// Each stratum's items.
    pub strata: IndexMap<String, Vec<usize>>,
}

/// One metric. They are made one at a time, as a large run's are large.
pub struct Column {
    pub scale: Scale,
    /// By arm and then by item. `None` for an arm of which some trial did not report it.
    pub cells: Vec<Option<Vec<Cell>>>,
}

/// The repeats of one item and arm.
#[derive(Clone, Copy, Default)]
pub struct Cell {
    sum: f64,
    measured: u32,
    voids: u32,
}

/// A value with its interval. Each part is absent where it cannot be computed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Estimate {
    pub value: Option<f64>,
    pub lower: Option<f64>,
    pub upper: Option<f64>,
}

/// A statistic over what was measured, and over the two ends of what the voids could have been.
pub struct Bounded<T> {
    pub measured: Option<T>,
    pub voids: Voids<T>,
}

pub enum Voids<T> {
    None,
    /// With every void filled against the arm, and with every void filled for it.
    Filled(T, T),
    /// The metric has no limits, so a void could have been anything.
    Unbounded,
}

/// A metric over a whole track or one stratum.
#[derive(Clone, Copy)]
pub struct View<'a> {
    sheet: &'a Sheet,
    column: &'a Column,
    stratum: Option<&'a [usize]>,
}

impl Cell {
    /// `None` is a void.
    pub fn add(&mut self, value: Option<f64>) {
        match value {
            Some(value) => (self.sum, self.measured) = (self.sum + value, self.measured + 1),
            None => self.voids += 1,
        }
    }

    pub fn is_empty(self) -> bool {
        self.measured + self.voids == 0
    }

    /// The mean of the repeats, with voids left out or else filled.
    fn value(self, fill: Option<f64>) -> Option<f64> {
        match fill {
            Some(fill) => Some((self.sum + fill * f64::from(self.voids)) / f64::from(self.measured + self.voids)),
            None => (self.measured > 0).then(|| self.sum / f64::from(self.measured)),
        }
    }
}

impl Sheet {
    /// Takes each item's cluster and stratum. Both are numbered in the items' order, whatever the journal's was.
    pub fn new<C: std::hash::Hash + Eq, S: AsRef<str>>(
        arms: Vec<String>,
        items: impl Iterator<Item = (Option<C>, Option<S>)>,
    ) -> Self {
        let (mut sheet, mut known) = (
            Self {
                arms,
                ..Self::default()
            },
            indexmap::IndexSet::new(),
        );
        for (cluster, stratum) in items {
            if let Some(cluster) = cluster {
                sheet
                    .clusters
                    .get_or_insert_default()
                    .push(known.insert_full(cluster).0 as u32);
            }
            if let Some(stratum) = stratum {
                sheet
                    .strata
                    .entry(stratum.as_ref().to_owned())
                    .or_default()
                    .push(sheet.items);
            }
            sheet.items += 1;
        }
        sheet.clusters.take_if(|clusters| clusters.len() != sheet.items);
        sheet
    }

    pub fn of_track(run: &Run, track: usize) -> Self {
        let log = &run.state.tracks[track];
        let groups = log.items().iter().map(|item| {
            (
                item.and_then(|item| item.cluster),
                item.and_then(|item| item.stratum)
                    .map(|stratum| &log.strata[stratum as usize]),
            )
        });
        Self::new(
            run.plan.tracks[track].arms.iter().map(|arm| arm.name.clone()).collect(),
            groups,
        )
    }

    pub fn arm(&self, name: &str) -> Option<usize> {
        self.arms.iter().position(|arm| arm == name)
    }

    pub fn view<'a>(&'a self, column: &'a Column, stratum: Option<&str>) -> View<'a> {
        View {
            sheet: self,
            column,
            stratum: stratum.map(|name| self.strata.get(name).map_or(&[][..], Vec::as_slice)),
        }
    }
}

impl Column {
    pub fn of_track(run: &Run, track: usize, measure: Measure) -> Self {
        let (plan, log) = (&run.plan.tracks[track], &run.state.tracks[track]);
        let cell = |arm, item| {
            let mut cell = Cell::default();
            for trial in (0..plan.repeats).map(|repeat| Trial {
                track,
                item,
                arm,
                repeat,
            }) {
                let may_be_void =
                    matches!(measure, Measure::Score(_)) || !matches!(log.slot(trial), AnswerState::Answered(_));
                match log.value(trial, measure) {
                    None if !may_be_void => return None,
                    value => cell.add(value),
                }
            }
            Some(cell)
        };
        let cells = (0..plan.arms.len()).map(|arm| (0..log.items().len()).map(|item| cell(arm, item)).collect());
        Self {
            scale: plan.scale(measure),
            cells: cells.collect(),
        }
    }
}

impl<T> Bounded<T> {
    /// The two ends, which are the measured value itself where there is no void.
    pub fn ends(&self) -> Option<(&T, &T)> {
        match &self.voids {
            Voids::None => self.measured.as_ref().map(|measured| (measured, measured)),
            Voids::Filled(worst, best) => Some((worst, best)),
            Voids::Unbounded => None,
        }
    }

    /// The measured value, with the interval that holds however the voids would have scored.
    pub fn estimate(&self, of: impl Fn(&T) -> Estimate) -> Estimate {
        let bounds = self
            .ends()
            .and_then(|(worst, best)| of(worst).lower.zip(of(best).upper));
        Estimate {
            value: self.measured.as_ref().and_then(|measured| of(measured).value),
            lower: bounds.map(|b| b.0),
            upper: bounds.map(|b| b.1),
        }
    }
}

impl Estimate {
    fn new(value: f64, interval: Option<stats::Interval>) -> Self {
        Self {
            value: Some(value),
            lower: interval.map(|i| i.lower),
            upper: interval.map(|i| i.upper),
        }
    }

    pub(super) fn of_mean(mean: &Mean) -> Self {
        Self::new(mean.mean, mean.interval)
    }

    pub(super) fn of_diff(paired: &Paired) -> Self {
        Self::new(paired.diff, paired.interval)
    }

    pub(super) fn of_ratio(paired: &Paired) -> Self {
        paired
            .ratio
            .as_ref()
            .map(|ratio| Self::new(ratio.value, ratio.interval))
            .unwrap_or_default()
    }
}

impl<'a> View<'a> {
    pub(super) fn items(self) -> impl Iterator<Item = usize> + 'a {
        (0..self.stratum.map_or(self.sheet.items, <[_]>::len))
            .map(move |place| self.stratum.map_or(place, |items| items[place]))
    }

    /// The kind of data decides, so that nobody can pick a kinder method afterwards.
    pub fn method(self) -> Method {
        let asked_once = || {
            self.column
                .cells
                .iter()
                .flatten()
                .all(|cells| self.items().all(|item| cells[item].measured + cells[item].voids == 1))
        };
        match self.column.scale {
            Scale::YesNo if self.sheet.clusters.is_none() && asked_once() => Method::Exact,
            Scale::YesNo => Method::YesNoT,
            _ => Method::T,
        }
    }

    /// The values of `N` arms on the items that have one for each, and those items' clusters.
    fn values<const N: usize>(self, arms: [(&[Cell], Option<f64>); N]) -> ([Vec<f64>; N], Option<Vec<u32>>) {
        let is_whole = |item: &usize| arms.iter().all(|(cells, fill)| cells[*item].value(*fill).is_some());
        let values = arms.map(|(cells, fill)| {
            self.items()
                .filter(is_whole)
                .filter_map(|item| cells[item].value(fill))
                .collect()
        });
        (
            values,
            self.sheet
                .clusters
                .as_ref()
                .map(|clusters| self.items().filter(is_whole).map(|item| clusters[item]).collect()),
        )
    }

    /// `compute` takes what to fill the arm's voids with, and what to fill the other arm's with.
    fn bounded<T>(self, arms: &[&[Cell]], compute: impl Fn(Option<f64>, Option<f64>) -> Option<T>) -> Bounded<T> {
        let filled = |(low, high)| {
            Some(Voids::Filled(
                compute(Some(low), Some(high))?,
                compute(Some(high), Some(low))?,
            ))
        };
        let has_voids = arms.iter().any(|cells| self.items().any(|item| cells[item].voids > 0));
        let voids = if has_voids {
            self.column.scale.limits().and_then(filled).unwrap_or(Voids::Unbounded)
        } else {
            Voids::None
        };
        Bounded {
            measured: compute(None, None),
            voids,
        }
    }

    /// `None` if the arm does not report this metric.
    pub fn mean(self, arm: usize, level: Level) -> Option<Bounded<Mean>> {
        let (cells, method) = (self.column.cells[arm].as_deref()?, self.method());
        Some(self.bounded(&[cells], |fill, _| {
            let ([values], clusters) = self.values([(cells, fill)]);
            stats::mean(&values, clusters.as_deref(), method, level)
        }))
    }

    pub fn paired(self, arm: usize, against: usize, level: Level) -> Option<Bounded<Paired>> {
        let (cells, control, method) = (
            self.column.cells[arm].as_deref()?,
            self.column.cells[against].as_deref()?,
            self.method(),
        );
        Some(self.bounded(&[cells, control], |fill, control_fill| {
            let ([values, control], clusters) = self.values([(cells, fill), (control, control_fill)]);
            stats::paired(&control, &values, clusters.as_deref(), method, level)
        }))
    }
}
