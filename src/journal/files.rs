//! A run's journal files, from which single records are read back by their offsets.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::chain::{self, Reader};
use super::file_name::JournalName;
use super::line::{Format, LineText};
use super::private::{self, TextFile, text_file_of};
use super::record::{Record, Text};
use crate::error::{Error, Result};
use crate::trial::Reply;

/// A run of many shards has more files than a process may keep open.
const MOST_OPEN_FILES: usize = 32;

/// Journals are read in blocks, because a report reads its records in nearly the order of the file.
const BLOCK: usize = 16 << 10;
const MOST_KEPT_BLOCKS: usize = 32;

/// Where a record's line is, so that a replay need not keep its text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Offset {
    pub(super) file: u32,
    pub(super) start: u32,
    pub(super) len: u32,
}

/// Where a record's line is, for a reader outside its run.
#[derive(Debug, Serialize, Deserialize)]
pub struct Address {
    /// The journal's path from the folder that holds the prereg's runs.
    pub journal: PathBuf,
    start: u32,
    len: u32,
}

#[derive(Default)]
pub(super) struct Files {
    all: Vec<Journal>,
    open: RefCell<BTreeMap<u32, OpenJournal>>,
}

struct Journal {
    path: PathBuf,
    format: Format,
    has_private_text: bool,
}

struct OpenJournal {
    path: PathBuf,
    format: Format,
    file: File,
    text_file: Option<TextFile>,
    /// By their offsets. The last block of a file that is being written may have grown since it was read.
    blocks: BTreeMap<usize, Vec<u8>>,
}

impl Files {
    /// Gives the file's place among the run's files.
    pub fn add(&mut self, path: PathBuf, format: Format) -> u32 {
        self.all.push(Journal {
            path,
            format,
            has_private_text: false,
        });
        self.all.len() as u32 - 1
    }

    pub fn note_private_text(&mut self, file: u32) {
        self.all[file as usize].has_private_text = true;
    }

    pub fn last_number(&self) -> u64 {
        let numbers = self.all.iter().map(|journal| JournalName::of(&journal.path).number);
        numbers.max().unwrap_or_default()
    }

    pub fn formats(&self) -> impl Iterator<Item = Format> {
        self.all.iter().map(|journal| journal.format)
    }

    pub fn format_of(&self, at: Offset) -> Format {
        self.all[at.file as usize].format
    }

    pub fn address(&self, at: Offset) -> Address {
        let path = &self.all[at.file as usize].path;
        let runs_folder = path.ancestors().nth(3).unwrap_or(Path::new(""));
        Address {
            journal: path.strip_prefix(runs_folder).unwrap_or(path).to_owned(),
            start: at.start,
            len: at.len,
        }
    }

    /// The record alone, which never needs the private folder.
    pub fn record(&self, at: Offset) -> Result<Record> {
        self.with_open(at.file, |journal| {
            Ok(journal.read(at.start, at.len, Format::read_record)?.record)
        })
    }

    pub fn text(&self, at: Offset) -> Result<Text> {
        self.with_open(at.file, |journal| journal.text(at.start, at.len))
    }

    /// The error for a record that is not what the replay found at that place.
    pub fn moved(&self, at: Offset) -> Error {
        changed_while_read(&self.all[at.file as usize].path)
    }

    /// An error unless the private text of each journal that `is_needed` is on this machine.
    pub fn require_text(&self, is_needed: impl Fn(&Path) -> bool) -> Result<()> {
        for journal in self.with_private_text() {
            let text_file = text_file_of(&journal.path);
            if is_needed(&journal.path) && !text_file.is_file() {
                return Err(private::missing(&text_file));
            }
        }
        Ok(())
    }

    /// Checks all the private text that is on this machine against the journals' digests.
    pub fn check_private_text(&self) -> Result<()> {
        for journal in self.with_private_text() {
            let path = text_file_of(&journal.path);
            if !path.is_file() {
                continue;
            }
            let text_file = TextFile::open(path)?;
            let mut reader = Reader::open(&journal.path, None)?;
            reader.format()?;
            while let Some(checked) = reader.next_line()? {
                let line = journal.format.read_record(checked.json);
                if let Some(reference) = line.map_err(|_| changed_while_read(&journal.path))?.private {
                    text_file.read(&reference)?;
                }
            }
        }
        Ok(())
    }

    fn with_private_text(&self) -> impl Iterator<Item = &Journal> {
        self.all.iter().filter(|journal| journal.has_private_text)
    }

    fn with_open<T>(&self, file: u32, read: impl FnOnce(&mut OpenJournal) -> Result<T>) -> Result<T> {
        let mut open = self.open.borrow_mut();
        if open.len() >= MOST_OPEN_FILES && !open.contains_key(&file) {
            open.clear();
        }
        let journal = &self.all[file as usize];
        match open.entry(file) {
            Entry::Occupied(known) => read(known.into_mut()),
            Entry::Vacant(new) => read(new.insert(OpenJournal::new(journal.path.clone(), journal.format)?)),
        }
    }
}

/// The reply at `address` among the runs in `runs_folder`, which this release wrote.
pub fn read_reply(runs_folder: &Path, address: &Address) -> Result<Option<Reply>> {
    let mut journal = OpenJournal::new(runs_folder.join(&address.journal), Format::Second)?;
    Ok(journal.text(address.start, address.len)?.reply)
}

impl OpenJournal {
    fn new(path: PathBuf, format: Format) -> Result<Self> {
        let file = File::open(&path).map_err(|error| Error::unreadable(&path, &error))?;
        Ok(Self {
            path,
            format,
            file,
            text_file: None,
            blocks: BTreeMap::new(),
        })
    }

    fn bytes(&mut self, start: usize, len: usize) -> io::Result<Vec<u8>> {
        let in_block = start % BLOCK;
        if let Some(bytes) = self.block(start - in_block)?.get(in_block..in_block + len) {
            return Ok(bytes.to_vec());
        }
        let mut bytes = vec![0; len];
        self.file.read_exact_at(&mut bytes, start as u64)?;
        Ok(bytes)
    }

    fn block(&mut self, start: usize) -> io::Result<&[u8]> {
        if !self.blocks.contains_key(&start) {
            let mut block = vec![0; BLOCK];
            let size = self.file.read_at(&mut block, start as u64)?;
            block.truncate(size);
            if self.blocks.len() == MOST_KEPT_BLOCKS {
                self.blocks.clear();
            }
            self.blocks.insert(start, block);
        }
        Ok(&self.blocks[&start])
    }

    fn read<T>(&mut self, start: u32, len: u32, parse: fn(Format, &[u8]) -> serde_json::Result<T>) -> Result<T> {
        let bytes = self.bytes(start as usize, len as usize);
        let mut bytes = bytes.map_err(|error| Error::unreadable(&self.path, &error))?;
        parse(self.format, chain::object_in(&mut bytes)).map_err(|_| changed_while_read(&self.path))
    }

    fn text(&mut self, start: u32, len: u32) -> Result<Text> {
        let LineText { text, private } = self.read(start, len, Format::read_text)?;
        let Some(reference) = private else { return Ok(text) };
        let text_file = match self.text_file.take() {
            Some(open) if open.reaches(&reference) => open,
            _ => TextFile::open(text_file_of(&self.path))?,
        };
        self.text_file.insert(text_file).read(&reference)
    }
}

fn changed_while_read(journal: &Path) -> Error {
    Error::damaged(journal, "this journal changed while it was read")
}
