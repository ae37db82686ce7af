//! How items are grouped into independent units. A unit is a cluster, or else one item.

use indexmap::IndexSet;

pub(super) struct Units {
    /// Each item's unit, as an index into `sizes`.
    unit_of: Vec<usize>,
    /// How many items each unit has.
    pub sizes: Vec<f64>,
}

impl Units {
    /// Clusters are numbered in the order in which they first appear.
    pub(super) fn new(items: usize, clusters: Option<&[u32]>) -> Self {
        let Some(clusters) = clusters else {
            return Self {
                unit_of: (0..items).collect(),
                sizes: vec![1.0; items],
            };
        };
        assert_eq!(clusters.len(), items, "each item has one cluster");
        let mut seen = IndexSet::new();
        let unit_of: Vec<usize> = clusters.iter().map(|cluster| seen.insert_full(cluster).0).collect();
        let mut sizes = vec![0.0; seen.len()];
        for &unit in &unit_of {
            sizes[unit] += 1.0;
        }
        Self { unit_of, sizes }
    }

    pub(super) fn items(&self) -> f64 {
        self.unit_of.len() as f64
    }

    /// Each unit's total of its items' values, after `centre` is taken from each value.
    pub(super) fn totals(&self, values: &[f64], centre: f64) -> Vec<f64> {
        let mut totals = vec![0.0; self.sizes.len()];
        for (value, &unit) in values.iter().zip(&self.unit_of) {
            totals[unit] += value - centre;
        }
        totals
    }
}
