//! `sealed/ID.runs.jsonl`: what happened under a seal, so that deleting a run makes no room for another.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::run_folders::{number, stored_runs};
use crate::error::{Error, Result};
use crate::journal::{Extent, Kind, Run};
use crate::notice::Overlap;
use crate::prereg::{Drawn, Root};
use crate::store::{append_line, read_lines};

const ENDING: &str = ".runs.jsonl";

pub struct RunList {
    pub file: PathBuf,
    pub entries: Vec<Entry>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Entry {
    /// `lock` is the hash of the whole lock file's values, its history included.
    Sealed { format: u64, at: Timestamp, lock: String },
    Began {
        run: String,
        kind: Kind,
        experiment: String,
        held_out: Vec<HeldOut>,
    },
    /// A journal file has at least these records.
    Journal {
        run: String,
        #[serde(flatten)]
        extent: Extent,
    },
    Completed {
        run: String,
        #[serde(default)]
        at: Timestamp,
    },
    /// Someone saw held-out items.
    Looked {
        at: Timestamp,
        how: String,
        held_out: Vec<HeldOut>,
    },
    /// Another run had asked some of these held-out items.
    Seen {
        at: Timestamp,
        held_out: HeldOut,
        overlap: Overlap,
    },
}

/// A held-out set goes by its suite and seed, and also by its items, so that renaming a file makes no new set.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeldOut {
    pub set: String,
    pub items: String,
}

impl HeldOut {
    pub(super) fn of(drawn: &Drawn) -> Option<Self> {
        Some(Self {
            set: drawn.held_out_set.clone()?,
            items: drawn.items.clone(),
        })
    }

    pub(super) fn is_among(&self, others: &[Self]) -> bool {
        others
            .iter()
            .any(|other| other.set == self.set || other.items == self.items)
    }
}

impl RunList {
    pub fn read(root: &Root, id: &str) -> Result<Self> {
        let file = root.sealed().join(format!("{id}{ENDING}"));
        Ok(Self {
            entries: read_lines(&file)?,
            file,
        })
    }

    /// The ids that have a list, whether or not their prereg is still there.
    pub fn ids(root: &Root) -> Vec<String> {
        Root::list(&root.sealed())
            .iter()
            .filter_map(|name| name.strip_suffix(ENDING))
            .map(str::to_owned)
            .collect()
    }

    /// Adds an entry, unless it is there already.
    pub fn add(&mut self, entry: Entry) -> Result<()> {
        if !self.entries.contains(&entry) {
            append_line(&self.file, &entry)?;
            self.entries.push(entry);
        }
        Ok(())
    }

    pub fn runs(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().filter_map(|entry| {
            if let Entry::Began { run, .. } = entry {
                Some(run.as_str())
            } else {
                None
            }
        })
    }

    pub fn extents(&self, name: &str) -> Vec<Extent> {
        let of_run = |entry: &Entry| match entry {
            Entry::Journal { run, extent } if run == name => Some(extent.clone()),
            _ => None,
        };
        self.entries.iter().filter_map(of_run).collect()
    }

    /// Lists a run, with whatever a killed invocation or another machine left unlisted.
    pub fn register_run(&mut self, run: &Run, extents: &[Extent]) -> Result<()> {
        let held_out = run.stored.snapshot.tracks.values().filter_map(HeldOut::of).collect();
        let (kind, experiment) = (run.stored.kind, run.stored.snapshot.plan_hash());
        self.add(Entry::Began {
            run: run.name().to_owned(),
            kind,
            experiment,
            held_out,
        })?;
        extents
            .iter()
            .filter(|extent| extent.records > 0)
            .try_for_each(|extent| {
                self.add(Entry::Journal {
                    run: run.name().to_owned(),
                    extent: extent.clone(),
                })
            })
    }

    /// When a run was recorded as complete.
    pub fn completed(&self, name: &str) -> Option<Timestamp> {
        self.entries.iter().find_map(|entry| match entry {
            Entry::Completed { run, at } if run == name => Some(*at),
            _ => None,
        })
    }
}

impl RunList {
    /// The runs that it lists and those that are stored, oldest first.
    pub(super) fn with_stored_runs(&self, root: &Root, id: &str) -> Vec<String> {
        let mut runs: Vec<String> = self.runs().map(str::to_owned).chain(stored_runs(root, id)).collect();
        runs.sort_by_key(|run| number(run));
        runs.dedup();
        runs
    }

    pub(super) fn open_run(&self, results: &Path, name: &str) -> Result<Run> {
        let folder = results.join(name);
        if !folder.is_dir() {
            return Err(Error::damaged(
                &folder,
                format!("run {name} is in the seal's list, and was deleted or never committed"),
            ));
        }
        let run = Run::open(&folder, &self.extents(name))?;
        let is_another = |entry: &Entry| match entry {
            Entry::Began {
                run: listed,
                kind,
                experiment,
                ..
            } if listed == name => *kind != run.stored.kind || *experiment != run.stored.snapshot.plan_hash(),
            _ => false,
        };
        if run.name() != name || self.entries.iter().any(is_another) {
            return Err(Error::damaged(
                &folder,
                format!("this is not the run {name} that the seal's list holds"),
            ));
        }
        Ok(run)
    }
}
