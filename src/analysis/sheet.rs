//! How a track's items are grouped into clusters and strata.

use std::hash::Hash;

use indexmap::{IndexMap, IndexSet};

use crate::stats::Methods;

/// The items that are analysed, numbered from 0.
pub struct Sheet {
    pub arms: Vec<String>,
    pub methods: Methods,
    /// Each item's cluster.
    clusters: Option<Vec<u32>>,
    whole: Members,
    strata: IndexMap<String, Members>,
}

#[derive(Default)]
struct Members {
    items: Vec<usize>,
    /// More than `items` has, if the run is at an early look.
    planned: usize,
}

/// The items of a whole track or of one stratum.
#[derive(Clone, Copy)]
pub struct Group<'a> {
    pub sheet: &'a Sheet,
    /// None for the whole track.
    pub stratum: Option<&'a String>,
    pub items: &'a [usize],
    /// How many items it would have at the end of the run.
    pub planned: usize,
}

impl Sheet {
    /// Takes each item's cluster and stratum. Both are numbered in the items' order, whatever the journal's was.
    pub fn new<C: Hash + Eq, S: AsRef<str>>(
        arms: Vec<String>,
        methods: Methods,
        items: impl IntoIterator<Item = (Option<C>, Option<S>)>,
    ) -> Self {
        let mut whole = Members::default();
        let mut strata: IndexMap<String, Members> = IndexMap::new();
        let mut known_clusters = IndexSet::new();
        let mut clusters = Vec::new();
        for (item, (cluster, stratum)) in items.into_iter().enumerate() {
            whole.add(item);
            if let Some(cluster) = cluster {
                clusters.push(known_clusters.insert_full(cluster).0 as u32);
            }
            if let Some(stratum) = stratum {
                strata.entry(stratum.as_ref().to_owned()).or_default().add(item);
            }
        }
        let all_have_clusters = !clusters.is_empty() && clusters.len() == whole.items.len();
        Self {
            arms,
            methods,
            clusters: all_have_clusters.then_some(clusters),
            whole,
            strata,
        }
    }

    pub fn arm(&self, name: &str) -> Option<usize> {
        self.arms.iter().position(|arm| arm == name)
    }

    pub fn whole(&self) -> Group<'_> {
        self.group(None, &self.whole)
    }

    /// The whole track, and then each stratum.
    pub fn groups(&self) -> impl Iterator<Item = Group<'_>> {
        let strata = self
            .strata
            .iter()
            .map(|(name, members)| self.group(Some(name), members));
        [self.whole()].into_iter().chain(strata)
    }

    /// The cluster of each of `items`, if the track has clusters.
    pub fn clusters_of(&self, items: &[usize]) -> Option<Vec<u32>> {
        let clusters = self.clusters.as_ref()?;
        Some(items.iter().map(|&item| clusters[item]).collect())
    }

    fn group<'a>(&'a self, stratum: Option<&'a String>, members: &'a Members) -> Group<'a> {
        Group {
            sheet: self,
            stratum,
            items: &members.items,
            planned: members.planned,
        }
    }
}

impl Members {
    fn add(&mut self, item: usize) {
        self.items.push(item);
        self.planned += 1;
    }
}

impl Group<'_> {
    /// How many clusters its items are in, if the track has clusters.
    pub fn clusters(self) -> Option<usize> {
        let clusters: IndexSet<u32> = self.sheet.clusters_of(self.items)?.into_iter().collect();
        Some(clusters.len())
    }

    /// How many independent units it has: clusters, or else items.
    pub fn units(self) -> usize {
        self.clusters().unwrap_or(self.items.len())
    }
}
