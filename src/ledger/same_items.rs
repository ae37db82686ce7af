//! Finds an earlier run's items among later ones.
//!
//! An id alone will not do. In a file with no `id` column, one inserted row gives every row below it another id.

use std::collections::HashMap;

use crate::error::Result;
use crate::journal::Run;
use crate::seal::{Identity, IdentityIndex, Shown};
use crate::trial::Item;

/// An item without its text.
pub struct KnownItem {
    /// Its place in its track.
    pub place: usize,
    pub id: String,
    identity: Identity,
}

impl KnownItem {
    pub fn new(place: usize, item: &Item, shown: &Shown) -> Self {
        Self {
            place,
            id: item.id().to_owned(),
            identity: shown.identity(item),
        }
    }

    /// Those of a run's items at these `places` that it has asked.
    pub fn in_run(run: &Run, track: usize, places: impl IntoIterator<Item = usize>) -> Result<Vec<Self>> {
        let shown = Shown::on(&run.plan, &run.plan.tracks[track]);
        let mut known = Vec::new();
        for place in places {
            if let Some(item) = run.state.item(track, place)? {
                known.push(Self::new(place, &item, &shown));
            }
        }
        Ok(known)
    }
}

/// For each earlier item, the later one that asks the same, if there is one. No later item is given twice.
pub fn same_items<'a>(earlier: &[KnownItem], later: &'a [KnownItem]) -> Vec<Option<&'a KnownItem>> {
    // Ids come first, so that two rows which ask the same do not change places.
    let mut unclaimed: HashMap<&str, &KnownItem> = later.iter().map(|item| (item.id.as_str(), item)).collect();
    let mut found = Vec::new();
    for item in earlier {
        let namesake = unclaimed.get(item.id.as_str());
        let asks_the_same = namesake.is_some_and(|namesake| namesake.identity.matches(&item.identity));
        found.push(if asks_the_same {
            unclaimed.remove(item.id.as_str())
        } else {
            None
        });
    }

    let rest = later.iter().filter(|item| unclaimed.contains_key(item.id.as_str()));
    let index: IdentityIndex<&str> = rest.map(|item| (item.identity.clone(), item.id.as_str())).collect();
    for (item, found) in earlier.iter().zip(&mut found).filter(|(_, found)| found.is_none()) {
        *found = index.matching(&item.identity).find_map(|id| unclaimed.remove(id));
    }
    found
}
