//! How a track's items are grouped into clusters and strata.

use std::hash::Hash;

use indexmap::{IndexMap, IndexSet};

use crate::looks::Looks;
use crate::prereg::{Plan, Snapshot, Stratum, Track};
use crate::stats::{Look, Methods};
use crate::trial::stratum_key;

/// The items that are analysed, numbered from 0.
pub struct Sheet {
    pub arms: Vec<String>,
    pub methods: Methods,
    /// Each item's cluster, up to the last item that has one.
    clusters: Vec<Option<u32>>,
    /// Whether every item that is analysed has a cluster.
    has_clusters: bool,
    /// None unless the run has several looks.
    reach: Option<Reach>,
    whole: Members,
    strata: IndexMap<String, Members>,
    /// Whether `Billing` and `billing` are one stratum. Under the first release's seals they are two.
    joins_spellings: bool,
}

/// Which items each arm was asked, where an arm may have left after an early look.
struct Reach {
    look_of_item: Vec<u8>,
    last_look_of_arm: Vec<usize>,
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
                clusters.resize(item, None);
                clusters.push(Some(known_clusters.insert_full(cluster).0 as u32));
            }
            if let Some(stratum) = stratum {
                strata.entry(stratum.as_ref().to_owned()).or_default().add(item);
            }
        }
        Self {
            arms,
            methods,
            has_clusters: whole.all_have(&clusters),
            clusters,
            reach: None,
            whole,
            strata,
            joins_spellings: false,
        }
    }

    /// A seal of the first release keeps that release's methods and strata, so that its numbers never change.
    pub fn of_track<C: Hash + Eq, S: AsRef<str>>(
        plan: &Plan,
        snapshot: &Snapshot,
        track: &Track,
        items: impl IntoIterator<Item = (Option<C>, Option<S>)>,
    ) -> Self {
        let arms = track.arms.iter().map(|arm| arm.name.clone()).collect();
        if snapshot.is_first_release() {
            return Self::new(arms, Methods::Released, items);
        }
        let methods = if plan.analysis.approximate {
            Methods::Released
        } else {
            Methods::Current
        };
        Self::new(arms, methods, items).with_spellings_joined()
    }

    /// Keeps the items that some arm had been asked by `look`, in the order of their looks.
    #[must_use]
    pub fn at_look(mut self, looks: &Looks, track: usize, look: Look) -> Self {
        let schedule = looks.schedule(track);
        let reach = Reach {
            look_of_item: schedule.look_of_item.clone(),
            last_look_of_arm: looks.last_look_of_arms(track).to_vec(),
        };
        let last_of_any_arm = reach.last_look_of_arm.iter().copied().max().unwrap_or_default();
        for members in self.strata.values_mut().chain([&mut self.whole]) {
            members
                .items
                .retain(|&item| reach.look_of(item) <= look.number.min(last_of_any_arm));
            members.items.sort_by_key(|&item| reach.look_of(item));
        }
        self.plan_strata(&schedule.strata);
        self.has_clusters = self.whole.all_have(&self.clusters);
        self.reach = Some(reach);
        self
    }

    /// Sets how many items each stratum will have in the end, and adds the strata of which none has been asked.
    fn plan_strata(&mut self, planned: &IndexMap<String, usize>) {
        let mut name_by_key = IndexMap::new();
        for (name, members) in &mut self.strata {
            name_by_key.insert(stratum_key(name), name.clone());
            members.planned = 0;
        }
        for (spelling, items) in planned {
            let name = name_by_key.entry(stratum_key(spelling)).or_insert(spelling.clone());
            self.strata.entry(name.clone()).or_default().planned += items;
        }
    }

    /// Makes one stratum of those that differ only in case, spacing or Unicode form. It takes the first spelling.
    #[must_use]
    pub fn with_spellings_joined(self) -> Self {
        let mut by_key: IndexMap<String, (String, Members)> = IndexMap::new();
        for (name, members) in self.strata {
            let (_, joined) = by_key.entry(stratum_key(&name)).or_insert((name, Members::default()));
            joined.items.extend(members.items);
            joined.planned += members.planned;
        }
        let mut strata: IndexMap<String, Members> = by_key.into_values().collect();
        for members in strata.values_mut() {
            members.items.sort_unstable();
        }
        Self {
            strata,
            joins_spellings: true,
            ..self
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
        if !self.has_clusters {
            return None;
        }
        items.iter().map(|&item| self.clusters[item]).collect()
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

    fn all_have(&self, clusters: &[Option<u32>]) -> bool {
        let has_cluster = |&item: &usize| clusters.get(item).is_some_and(Option::is_some);
        !self.items.is_empty() && self.items.iter().all(has_cluster)
    }
}

impl Reach {
    fn look_of(&self, item: usize) -> usize {
        self.look_of_item[item].into()
    }
}

impl Group<'_> {
    /// Those of its items that all of these arms were asked.
    #[must_use]
    pub fn asked_of(self, arms: &[usize]) -> Self {
        let Some(reach) = &self.sheet.reach else {
            return self;
        };
        let was_asked = |&item: &usize| {
            arms.iter()
                .all(|&arm| reach.look_of(item) <= reach.last_look_of_arm[arm])
        };
        Self {
            items: &self.items[..self.items.partition_point(was_asked)],
            ..self
        }
    }

    /// Whether a condition on `stratum` applies to this group.
    pub fn is_under(self, stratum: &Stratum) -> bool {
        match stratum {
            Stratum::Named(name) if !self.sheet.joins_spellings => self.stratum == Some(name),
            Stratum::Named(_) | Stratum::Every | Stratum::WholeTrack => stratum.covers(self.stratum),
        }
    }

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

#[cfg(test)]
mod tests {
    use super::*;

    /// The items of each group that a condition on `BILLING` applies to, and the same for `billing`.
    fn billing_items(sheet: &Sheet) -> [Vec<&[usize]>; 2] {
        ["BILLING", "billing"].map(|name| {
            let stratum = Stratum::Named(name.into());
            let groups = sheet.groups().filter(|group| group.is_under(&stratum));
            groups.map(|group| group.items).collect()
        })
    }

    #[test]
    fn spellings_of_a_stratum_are_one_only_once_they_are_joined() {
        let items = ["Billing", "billing", "other", "Billing"].map(|stratum| (None::<u32>, Some(stratum)));
        let apart = Sheet::new(Vec::new(), Methods::Current, items);
        assert_eq!(billing_items(&apart), [vec![], vec![&[1]]]);
        let joined = apart.with_spellings_joined();
        assert_eq!(billing_items(&joined), [vec![&[0, 1, 3]], vec![&[0, 1, 3]]]);
    }
}
