//! `sealed/ID.runs.jsonl`: what happened under a seal, so that deleting a run makes no room for another.

use std::path::PathBuf;

use indexmap::IndexSet;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::run_folders::{number, stored_runs};
use crate::error::{Error, Result};
use crate::journal::{Extent, Kind, Run};
use crate::notice::Overlap;
use crate::prereg::{Drawn, Root, Snapshot};
use crate::seal::Identities;
use crate::store::{Line, Stored, append_line, git, read_lines};

const ENDING: &str = ".runs.jsonl";

pub struct RunList {
    root: Root,
    pub(super) id: String,
    pub entries: Vec<Entry>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Entry {
    /// `lock` is the hash of the whole lock file's values, its history included.
    Sealed { format: u64, at: Timestamp, lock: String },
    /// The identities of one track's items. A lock and the other entries name them by their digest.
    Items { identities: Identities },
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
    /// A dev run asked these items, which were fresh until then.
    Asked { run: String, identities: Identities },
    /// Two git branches each made the run `run`, and the one that began later is now the replication `to`.
    Moved {
        run: String,
        to: String,
        /// The journals that only the later one has.
        moved: Vec<String>,
        /// The journals from before the branches parted, of which each run keeps a copy.
        shared: Vec<String>,
    },
}

impl Line for Entry {
    const STORED: Stored = Stored::RunList;
    const EVENTS: &[&str] = &[
        "sealed",
        "items",
        "began",
        "journal",
        "completed",
        "looked",
        "seen",
        "asked",
        "moved",
    ];
    const SKIPS_TORN_LINE: bool = true;
}

/// The held-out items of one track.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeldOut {
    /// A hash of their suite and seed, by which the first edition counts uses.
    pub set: String,
    /// The hash of the frozen items.
    pub items: String,
    /// The digest of their identities. The first edition stored none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub identities: Option<String>,
}

impl HeldOut {
    pub(super) fn of(drawn: &Drawn) -> Option<Self> {
        Some(Self {
            set: drawn.held_out_set.clone()?,
            items: drawn.items.clone(),
            identities: drawn.identities.clone(),
        })
    }

    pub(super) fn all_in(snapshot: &Snapshot) -> Vec<Self> {
        snapshot.tracks.values().filter_map(Self::of).collect()
    }

    /// Tells this list of items from every other.
    pub(super) fn key(&self) -> &str {
        self.identities.as_deref().unwrap_or(&self.items)
    }

    /// Whether `other` counts as the same items, without a look at any one of them.
    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        let counts_by_set = self.identities.is_none();
        self.items == other.items || counts_by_set && self.set == other.set
    }
}

/// Has git merge the run lists and overrides of two branches by keeping the lines of both.
pub(super) fn keep_mergeable(root: &Root) -> Result<()> {
    git::merge_by_union(&root.sealed(), &format!("*{ENDING}"))?;
    git::merge_by_union(&root.results(), "overrides.jsonl")
}

impl RunList {
    pub fn read(root: &Root, id: &str) -> Result<Self> {
        let mut list = Self {
            root: root.clone(),
            id: id.to_owned(),
            entries: Vec::new(),
        };
        list.entries = read_lines(&list.file()).map_err(|e| e.with_fix("restore it from git, or correct that line"))?;
        Ok(list)
    }

    /// The ids that have a list, whether or not their prereg is still there.
    pub fn ids(root: &Root) -> Vec<String> {
        let names = Root::list(&root.sealed());
        let ids = names.iter().filter_map(|name| name.strip_suffix(ENDING));
        ids.map(str::to_owned).collect()
    }

    pub(super) fn file(&self) -> PathBuf {
        self.root.sealed().join(format!("{}{ENDING}", self.id))
    }

    /// Adds an entry, unless it is there already.
    pub fn add(&mut self, entry: Entry) -> Result<()> {
        if !self.entries.contains(&entry) {
            keep_mergeable(&self.root)?;
            append_line(&self.file(), &entry)?;
            self.entries.push(entry);
        }
        Ok(())
    }

    /// The names of its runs, each with its kind and the hash of its plan. A git merge may have listed one twice.
    pub(super) fn runs(&self) -> impl Iterator<Item = (&str, Kind, &str)> {
        let mut named = IndexSet::new();
        self.entries.iter().filter_map(move |entry| match entry {
            Entry::Began {
                run, kind, experiment, ..
            } if named.insert(run) => Some((run.as_str(), *kind, experiment.as_str())),
            _ => None,
        })
    }

    /// How far each journal of a run must reach, in the order in which that was listed.
    pub fn extents(&self, name: &str) -> Vec<Extent> {
        let mut extents = Vec::new();
        for entry in &self.entries {
            if let Entry::Journal { run, extent } = entry
                && self.holders_of(run, &extent.file).contains(&name)
            {
                extents.push(extent.clone());
            }
        }
        extents
    }

    /// The runs that today have a journal which was written for the run `first`.
    fn holders_of<'a>(&'a self, first: &'a str, journal: &String) -> Vec<&'a str> {
        let mut holders = vec![first];
        for entry in &self.entries {
            if let Entry::Moved { run, to, moved, shared } = entry
                && run == first
            {
                if moved.contains(journal) {
                    holders.retain(|holder| *holder != first);
                }
                if moved.contains(journal) || shared.contains(journal) {
                    holders.push(to);
                }
            }
        }
        holders
    }

    /// Lists a run, with whatever a killed invocation or another machine left unlisted.
    pub fn register_run(&mut self, run: &Run, extents: &[Extent]) -> Result<()> {
        self.add(Entry::Began {
            run: run.name().to_owned(),
            kind: run.stored.kind,
            experiment: run.stored.snapshot.plan_hash(),
            held_out: HeldOut::all_in(&run.stored.snapshot),
        })?;
        for extent in extents.iter().filter(|extent| extent.records > 0) {
            self.add(Entry::Journal {
                run: run.name().to_owned(),
                extent: extent.clone(),
            })?;
        }
        Ok(())
    }

    /// When a run was first recorded as complete.
    pub fn completed(&self, name: &str) -> Option<Timestamp> {
        let times = self.entries.iter().filter_map(|entry| match entry {
            Entry::Completed { run, at } if run == name => Some(*at),
            _ => None,
        });
        times.min()
    }

    /// The runs that it lists and those that are stored, oldest first.
    pub(super) fn with_stored_runs(&self) -> Vec<String> {
        let listed = self.runs().map(|(name, ..)| name.to_owned());
        let mut runs: Vec<String> = listed.chain(stored_runs(&self.root, &self.id)).collect();
        runs.sort_by_key(|run| number(run));
        runs.dedup();
        runs
    }

    pub(super) fn folder_of(&self, run: &str) -> PathBuf {
        self.root.results().join(&self.id).join(run)
    }

    pub(super) fn open_run(&self, name: &str) -> Result<Run> {
        let folder = self.folder_of(name);
        if !folder.is_dir() {
            let problem = format!("run {name} is in the seal's list, and was deleted or never committed");
            return Err(Error::damaged(&folder, problem));
        }
        let run = Run::open(&folder, &self.extents(name))?;
        let plan_hash = run.stored.snapshot.plan_hash();
        let is_another = |entry: &Entry| match entry {
            Entry::Began {
                run: listed,
                kind,
                experiment,
                ..
            } if listed == name => *kind != run.stored.kind || *experiment != plan_hash,
            _ => false,
        };
        if run.name() != name || self.entries.iter().any(is_another) {
            let problem = format!("this is not the run {name} that the seal's list holds");
            return Err(Error::damaged(&folder, problem));
        }
        Ok(run)
    }
}
