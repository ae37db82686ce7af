//! Finds the known items that match an item, without comparing it with each of them.
//!
//! Two items match when one's values are all among the other's. With equally many values that is equality, and one
//! look-up. Otherwise the search starts from the smaller item's rarest value, so that a question which thousands of
//! items share, such as "What is the total?", costs nothing.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};

use indexmap::IndexMap;

use super::identity::Identity;

/// Identities, each with the labels under which it was added.
pub struct IdentityIndex<T = ()> {
    labels: IndexMap<Identity, Vec<T>>,
    /// The numbers of values that its identities have.
    sizes: BTreeSet<usize>,
    /// Built when identities of different sizes first meet.
    by_value: OnceCell<ByValue>,
}

/// Places in `labels`, by the size of the identity and one of its values.
type Places = HashMap<(usize, u64), Vec<usize>>;

struct ByValue {
    under_every_value: Places,
    under_rarest_value: Places,
}

impl<T> IdentityIndex<T> {
    pub fn contains(&self, item: &Identity) -> bool {
        self.labels.contains_key(item) || !self.places_of_other_sizes(item).is_empty()
    }

    /// The labels of every identity that matches. A label comes once for each time that it was added with one.
    pub fn matching(&self, item: &Identity) -> impl Iterator<Item = &T> {
        let equal = self.labels.get_index_of(item);
        let places = equal.into_iter().chain(self.places_of_other_sizes(item));
        places.flat_map(|place| &self.labels[place])
    }

    pub fn is_empty(&self) -> bool {
        self.labels.is_empty()
    }

    fn places_of_other_sizes(&self, item: &Identity) -> BTreeSet<usize> {
        let own_size = item.values().len();
        let mut found = BTreeSet::new();
        for &size in self.sizes.iter().filter(|size| **size != own_size) {
            let by_value = self.by_value.get_or_init(|| self.index_by_value());
            if size > own_size {
                let lists = lists_for(&by_value.under_every_value, size, item);
                let shortest = lists.min_by_key(|places| places.len()).unwrap_or_default();
                found.extend(shortest.iter().filter(|place| item.is_within(self.at(**place))));
            } else {
                let candidates = lists_for(&by_value.under_rarest_value, size, item).flatten();
                found.extend(candidates.filter(|place| self.at(**place).is_within(item)));
            }
        }
        found
    }

    fn at(&self, place: usize) -> &Identity {
        let (identity, _) = self.labels.get_index(place).expect("a place is taken from this index");
        identity
    }

    fn index_by_value(&self) -> ByValue {
        let keys_of = |place: usize| {
            let values = self.at(place).values();
            values.iter().map(|value| (values.len(), *value))
        };
        let mut under_every_value = Places::new();
        for place in 0..self.labels.len() {
            for key in keys_of(place) {
                under_every_value.entry(key).or_default().push(place);
            }
        }
        let mut under_rarest_value = Places::new();
        for place in 0..self.labels.len() {
            if let Some(rarest) = keys_of(place).min_by_key(|key| under_every_value[key].len()) {
                under_rarest_value.entry(rarest).or_default().push(place);
            }
        }
        ByValue {
            under_every_value,
            under_rarest_value,
        }
    }
}

/// For each value of `item`, the identities of this size that are listed under it.
fn lists_for<'a>(places: &'a Places, size: usize, item: &'a Identity) -> impl Iterator<Item = &'a [usize]> {
    let values = item.values().iter();
    values.map(move |value| places.get(&(size, *value)).map_or(&[][..], Vec::as_slice))
}

impl<T> FromIterator<(Identity, T)> for IdentityIndex<T> {
    fn from_iter<I: IntoIterator<Item = (Identity, T)>>(labelled: I) -> Self {
        let mut labels: IndexMap<Identity, Vec<T>> = IndexMap::new();
        for (identity, label) in labelled {
            labels.entry(identity).or_default().push(label);
        }
        Self {
            sizes: labels.keys().map(|identity| identity.values().len()).collect(),
            labels,
            by_value: OnceCell::new(),
        }
    }
}

impl IdentityIndex {
    /// An index without labels.
    pub fn of(identities: impl IntoIterator<Item = Identity>) -> Self {
        identities.into_iter().map(|identity| (identity, ())).collect()
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;
    use crate::stats::Draw;

    #[test]
    fn the_index_finds_exactly_what_comparing_every_pair_finds() {
        let mut draw = Draw::new("identity index test", 1, 0);
        let mut values = || (0..=draw.word() % 4).map(|_| draw.word() % 7).collect_vec();
        let is_among = |few: &[u64], many: &[u64]| {
            let available = many.iter().counts();
            let mut needed = few.iter().counts().into_iter();
            needed.all(|(value, times)| available.get(value).is_some_and(|there| *there >= times))
        };
        let known = (0..200).map(|_| values()).collect_vec();
        let index: IdentityIndex<usize> = known.iter().cloned().map(Identity::new).zip(0..).collect();
        for _ in 0..300 {
            let item = values();
            let expected = known
                .iter()
                .positions(|other| is_among(other, &item) || is_among(&item, other));
            let identity = Identity::new(item.clone());
            let found = index.matching(&identity).copied().sorted().collect_vec();
            assert_eq!(found, expected.collect_vec(), "{item:?}");
            assert_eq!(index.contains(&identity), !found.is_empty());
        }
    }
}
