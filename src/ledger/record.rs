//! Every run list of a root, read once, so that a command about many preregs does not read them for each.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use jiff::Timestamp;

use super::asked::recover_identities;
use super::run_list::{Entry, HeldOut, RunList};
use super::sealed::Seal;
use crate::error::Result;
use crate::journal::Kind;
use crate::notice::Overlap;
use crate::prereg::Root;
use crate::seal::{Identities, IdentityIndex};

/// It reads nothing until it is asked, and does not see what is written after that.
pub struct Ledger {
    pub(super) root: Root,
    record: OnceCell<Record>,
}

#[derive(Default)]
pub(super) struct Record {
    /// The ids that have a list.
    pub ids: Vec<String>,
    /// The confirmatory runs, by `ID/RUN`.
    pub runs: IndexMap<String, ListedRun>,
    pub looks: Vec<Look>,
    pub overlaps: Vec<ListedOverlap>,
    /// What dev runs of `fresh` tracks were the first to ask, each with its `ID/RUN`.
    pub asked_by_dev_runs: Vec<(String, Rc<Identities>)>,
    /// By [`HeldOut::key`]. `None` for items of which no trace is left.
    identities: RefCell<HashMap<String, Option<Rc<Identities>>>>,
    index: OnceCell<SetIndex>,
}

pub(super) struct ListedRun {
    pub id: String,
    pub run: String,
    pub held_out: Vec<HeldOut>,
    /// When its list says that it was completed.
    pub completed: Option<Timestamp>,
    is_complete_unlisted: OnceCell<bool>,
}

pub(super) struct Look {
    pub id: String,
    pub at: Timestamp,
    pub how: String,
    pub held_out: Vec<HeldOut>,
}

pub(super) struct ListedOverlap {
    pub at: Timestamp,
    pub held_out: HeldOut,
    pub overlap: Overlap,
}

/// The held-out items of every run and look. A list of items that many runs share is in it once.
struct SetIndex {
    keys: IndexSet<String>,
    /// Each label is a place in `keys`.
    items: IdentityIndex<usize>,
}

/// Some of a track's items, and the keys of the lists that hold each of them.
pub(super) struct Group<'a> {
    pub keys: Vec<&'a str>,
    pub items: usize,
}

impl Ledger {
    pub fn new(root: &Root) -> Self {
        Self {
            root: root.clone(),
            record: OnceCell::new(),
        }
    }

    pub(super) fn record(&self) -> Result<&Record> {
        if let Some(record) = self.record.get() {
            return Ok(record);
        }
        let mut record = Record::default();
        for id in RunList::ids(&self.root) {
            record.add(&id, RunList::read(&self.root, &id)?);
            record.ids.push(id);
        }
        Ok(self.record.get_or_init(|| record))
    }

    /// The identities that some list has under this digest.
    pub(super) fn listed_identities(&self, digest: &str) -> Result<Option<Rc<Identities>>> {
        Ok(self.record()?.identities.borrow().get(digest).cloned().flatten())
    }

    /// The identities of items that the prereg `id` holds out, or once did.
    pub(super) fn identities(&self, id: &str, held_out: &HeldOut) -> Result<Option<Rc<Identities>>> {
        let mut known = self.record()?.identities.borrow_mut();
        let found = known.entry(held_out.key().to_owned()).or_default();
        if found.is_none() {
            *found = recover_identities(&self.root, id, &held_out.items).map(Rc::new);
        }
        Ok(found.clone())
    }

    /// When a run was completed. One that is complete and not yet listed so counts as the last.
    ///
    /// A kill, or an amendment that tolerates its voids, can leave a run in that state.
    pub(super) fn completed(&self, listed: &ListedRun) -> Option<Timestamp> {
        let replay = || {
            let seal = Seal::read(&self.root, &listed.id).ok()??;
            seal.is_complete(&seal.open_run(&listed.run).ok()?).ok()
        };
        listed.completed.or_else(|| {
            let is_complete = listed.is_complete_unlisted.get_or_init(|| replay().unwrap_or_default());
            is_complete.then_some(Timestamp::MAX)
        })
    }

    /// Sorts items by the runs and looks that they were held out for. Each item is looked up once.
    pub(super) fn group(&self, items: &Identities) -> Result<Vec<Group<'_>>> {
        let index = self.index()?;
        let places_of = |item| index.items.matching(&item).copied().sorted().dedup().collect_vec();
        let groups = items.iter().map(places_of).counts().into_iter();
        let with_keys = |(places, items): (Vec<usize>, usize)| Group {
            keys: places.into_iter().map(|place| index.keys[place].as_str()).collect(),
            items,
        };
        Ok(groups.map(with_keys).collect())
    }

    fn index(&self) -> Result<&SetIndex> {
        let record = self.record()?;
        if let Some(index) = record.index.get() {
            return Ok(index);
        }
        let mut lists = IndexMap::new();
        for (id, held_out) in record.all_held_out() {
            if !lists.contains_key(held_out.key())
                && let Some(identities) = self.identities(id, held_out)?
            {
                lists.insert(held_out.key().to_owned(), identities);
            }
        }
        let labelled = lists.values().enumerate();
        let index = SetIndex {
            items: labelled
                .flat_map(|(place, list)| list.iter().map(move |item| (item, place)))
                .collect(),
            keys: lists.into_keys().collect(),
        };
        Ok(record.index.get_or_init(|| index))
    }
}

impl Record {
    fn add(&mut self, id: &str, list: RunList) {
        let mut completed: HashMap<String, Option<Timestamp>> = HashMap::new();
        for (run, ..) in list.runs() {
            completed.insert(run.to_owned(), list.completed(run));
        }
        for entry in list.entries {
            match entry {
                Entry::Items { identities } => {
                    let known = self.identities.get_mut();
                    known.insert(identities.digest(), Some(Rc::new(identities)));
                }
                Entry::Began {
                    run,
                    kind: Kind::Confirmatory,
                    held_out,
                    ..
                } => {
                    let name = format!("{id}/{run}");
                    let listed = ListedRun {
                        id: id.to_owned(),
                        completed: completed[&run],
                        run,
                        held_out,
                        is_complete_unlisted: OnceCell::new(),
                    };
                    self.runs.insert(name, listed);
                }
                Entry::Looked { at, how, held_out } => self.looks.push(Look {
                    id: id.to_owned(),
                    at,
                    how,
                    held_out,
                }),
                Entry::Seen { at, held_out, overlap } => self.overlaps.push(ListedOverlap { at, held_out, overlap }),
                Entry::Asked { run, identities } => {
                    self.asked_by_dev_runs
                        .push((format!("{id}/{run}"), Rc::new(identities)));
                }
                Entry::Sealed { .. }
                | Entry::Began { .. }
                | Entry::Journal { .. }
                | Entry::Completed { .. }
                | Entry::Moved { .. } => {}
            }
        }
    }

    /// The held-out items of every confirmatory run and every look, each with the id of its prereg.
    pub fn all_held_out(&self) -> impl Iterator<Item = (&str, &HeldOut)> {
        let of_runs = self.runs.values().map(|run| (run.id.as_str(), &run.held_out));
        let of_looks = self.looks.iter().map(|look| (look.id.as_str(), &look.held_out));
        of_runs
            .chain(of_looks)
            .flat_map(|(id, lists)| lists.iter().map(move |held_out| (id, held_out)))
    }
}
