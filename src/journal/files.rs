//! A run's journal files, from which single records are read back by their offsets.

use std::cell::RefCell;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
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

/// How much is read around a record. A report reads the records item by item, which is nearly the order of the file.
const READ_BEFORE: u64 = 16 << 10;
const READ_AFTER: u64 = 32 << 10;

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
    open: RefCell<HashMap<u32, OpenJournal>>,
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
    /// The part of the file that was read last, and where it starts.
    window: Vec<u8>,
    window_start: u64,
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
        self.with_open(at.file, |journal| Ok(journal.read(at.start, at.len, Format::read_record)?.record))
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
            window: Vec::new(),
            window_start: 0,
        })
    }

    fn bytes(&mut self, start: u64, len: u64) -> io::Result<Vec<u8>> {
        let window_end = self.window_start + self.window.len() as u64;
        if start < self.window_start || start + len > window_end {
            self.window_start = start.saturating_sub(READ_BEFORE);
            self.window.clear();
            self.file.seek(SeekFrom::Start(self.window_start))?;
            let wanted = start - self.window_start + len + READ_AFTER;
            self.window.reserve(wanted as usize);
            (&self.file).take(wanted).read_to_end(&mut self.window)?;
        }
        let offset = (start - self.window_start) as usize;
        let bytes = self.window.get(offset..offset + len as usize);
        Ok(bytes.ok_or(io::ErrorKind::UnexpectedEof)?.to_vec())
    }

    fn read<T>(&mut self, start: u32, len: u32, parse: fn(Format, &[u8]) -> serde_json::Result<T>) -> Result<T> {
        let bytes = self.bytes(start.into(), len.into());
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
