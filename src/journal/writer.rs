//! Appends one invocation's records to journal files of its own.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use super::chain::Chain;
use super::{Extent, Offset, Record, Run, RunState, Start};
use crate::error::{Error, Result};
use crate::prereg::Plan;

/// A file is closed before it passes this size, which git hosts accept without a warning.
const LARGEST_FILE: usize = 48_000_000;

/// Is told how far a file reaches when it is opened and when it is closed.
pub type Lister<'a> = Box<dyn FnMut(Extent) -> Result<()> + 'a>;

/// Every record goes through the same [`RunState::apply`] as at replay, so a live run and a replayed one cannot differ.
pub struct Writer<'a> {
    plan: &'a Plan,
    log: &'a mut RunState,
    folder: PathBuf,
    start: Start,
    list: Lister<'a>,
    part: Part,
    /// Lines that are not yet with the operating system.
    pending: Vec<u8>,
    unsynced: bool,
}

struct Part {
    file: File,
    name: String,
    index: u32,
    chain: Chain,
    size: usize,
}

impl<'a> Writer<'a> {
    pub fn open(
        folder: PathBuf,
        plan: &'a Plan,
        log: &'a mut RunState,
        start: Start,
        list: Lister<'a>,
    ) -> Result<Self> {
        let folder = Run::journal_folder(&folder);
        let part = Part::create(&folder, &start, log)?;
        let mut writer = Self {
            plan,
            log,
            folder,
            start,
            list,
            part,
            pending: Vec::new(),
            unsynced: false,
        };
        writer.begin_part()?;
        Ok(writer)
    }

    pub fn log(&self) -> &RunState {
        self.log
    }

    /// The record counts as stored only after [`Self::flush`].
    pub fn append(&mut self, record: Record) -> Result<()> {
        let (before, chain) = (self.pending.len(), self.part.chain);
        self.part.chain.write(&record, &mut self.pending);
        let len = self.pending.len() - before;
        if self.part.size + len > LARGEST_FILE && chain.records() > 1 {
            self.pending.truncate(before);
            self.part.chain = chain;
            self.sync_and_list()?;
            self.part = Part::create(&self.folder, &self.start, self.log)?;
            self.begin_part()?;
            return self.append(record);
        }
        let at = Offset {
            file: self.part.index,
            start: self.part.size as u32,
            len: len as u32 - 1,
        };
        self.part.size += len;
        self.log
            .apply(self.plan, record, at)
            .map_err(|problem| Error::damaged(&self.folder, format!("a new record {problem}")))
    }

    /// Hands the pending lines to the operating system, after which a kill cannot lose them.
    pub fn flush(&mut self) -> Result<()> {
        // A write that fails part-way leaves the rest pending, so a later flush cannot repeat bytes.
        while !self.pending.is_empty() {
            let written = self
                .part
                .file
                .write(&self.pending)
                .map_err(|error| self.unwritable(&error))?;
            self.pending.drain(..written);
            self.unsynced = true;
        }
        Ok(())
    }

    pub fn is_unsynced(&self) -> bool {
        self.unsynced
    }

    /// Flushes, and gives the slow step of syncing to the caller, who can run it on another thread.
    pub fn syncer(&mut self) -> Result<impl FnOnce() -> Result<()> + Send + use<>> {
        self.flush()?;
        self.unsynced = false;
        let (file, path) = (self.part.file.try_clone(), self.folder.join(&self.part.name));
        Ok(move || {
            file.and_then(|file| file.sync_data())
                .map_err(|error| Error::unwritable(&path, &error))
        })
    }

    pub fn close(mut self) -> Result<()> {
        self.sync_and_list()
    }

    fn begin_part(&mut self) -> Result<()> {
        self.pending.extend_from_slice(Chain::first_line().as_bytes());
        self.part.size = self.pending.len();
        self.append(Record::Start(Box::new(self.start.clone())))?;
        File::open(&self.folder)
            .and_then(|folder| folder.sync_all())
            .map_err(|error| self.unwritable(&error))?;
        self.sync_and_list()
    }

    /// The list is told only of what is on the disk, so that a crash never looks like a shortened journal.
    fn sync_and_list(&mut self) -> Result<()> {
        self.syncer()?()?;
        (self.list)(self.part.chain.extent(&self.part.name))
    }

    fn unwritable(&self, error: &std::io::Error) -> Error {
        Error::unwritable(&self.folder.join(&self.part.name), error)
    }
}

impl Part {
    /// Names sort in the order of writing, so that a verdict is replayed after its answer.
    fn create(folder: &std::path::Path, start: &Start, log: &mut RunState) -> Result<Self> {
        let shard = start
            .shard
            .map(|shard| format!("-{}", shard.in_file_name()))
            .unwrap_or_default();
        let name = format!("{:04}{shard}-{}.jsonl", log.last_file_number() + 1, start.invocation);
        let path = folder.join(&name);
        let file = fs::create_dir_all(folder)
            .and_then(|()| File::create_new(&path))
            .map_err(|error| Error::unwritable(&path, &error))?;
        Ok(Self {
            file,
            name,
            index: log.add_file(path),
            chain: Chain::default(),
            size: 0,
        })
    }
}
