//! Appends one invocation's records to journal files of its own, and a private run's text to their text files.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::chain::{Chain, Extent};
use super::file_name::JournalName;
use super::files::Offset;
use super::line::{self, Format, Kept};
use super::private::{Key, Reference, text_file_of};
use super::record::{Record, Text};
use super::run::Run;
use super::start::Start;
use crate::error::{Error, Result};

/// A journal moves to a new file before it would pass this size, which git hosts accept without a warning.
const LARGEST_FILE: u64 = 48_000_000;

/// Called with a file's extent when the file is opened and when it is closed, to put that in the seal's list of runs.
pub type Lister<'a> = Box<dyn FnMut(Extent) -> Result<()> + 'a>;

pub struct Writer<'a> {
    run: &'a mut Run,
    start: Start,
    list: Lister<'a>,
    part: Part,
    pub(super) largest_file: u64,
    is_unsynced: bool,
}

/// One journal file, with its text file if the run is private.
struct Part {
    journal: Appender,
    /// The file's place among the run's files.
    index: u32,
    chain: Chain,
    /// Whether it holds any record but its start.
    has_events: bool,
    private: Option<PrivatePart>,
}

struct PrivatePart {
    file: Appender,
    key: Key,
}

/// A new file, with the bytes that are not yet with the operating system.
struct Appender {
    path: PathBuf,
    file: File,
    written: u64,
    pending: Vec<u8>,
}

impl<'a> Writer<'a> {
    pub fn open(run: &'a mut Run, start: Start, list: Lister<'a>) -> Result<Self> {
        let part = Part::create(run, &start)?;
        let mut writer = Self {
            run,
            start,
            list,
            part,
            largest_file: LARGEST_FILE,
            is_unsynced: false,
        };
        writer.begin_part()?;
        Ok(writer)
    }

    /// The run with every record that has been appended. Text can be read back only after [`Self::flush`].
    pub fn run(&self) -> &Run {
        self.run
    }

    /// Adds a record, which counts as stored only after [`Self::flush`].
    pub fn append(&mut self, record: Record) -> Result<Offset> {
        self.write(record, None)
    }

    pub fn append_with_text(&mut self, record: Record, text: &Text) -> Result<Offset> {
        self.write(record, Some(text))
    }

    /// What to store as a request's digest. A private run keys it, since a judge's request holds the seat's reply.
    pub fn storable_digest(&self, digest: String) -> String {
        match &self.part.private {
            Some(private) => private.key.digest(digest.as_bytes()),
            None => digest,
        }
    }

    fn write(&mut self, record: Record, text: Option<&Text>) -> Result<Offset> {
        let start = self.part.journal.size();
        let chain_before = self.part.chain;
        self.part.write(&record, text);
        if self.part.journal.size() > self.largest_file && self.part.has_events {
            self.part.journal.take_back_to(start);
            self.part.chain = chain_before;
            self.sync_and_list()?;
            self.part = Part::create(self.run, &self.start)?;
            self.begin_part()?;
            return self.write(record, text);
        }
        self.part.has_events = !matches!(record, Record::Start(_));
        let at = Offset {
            file: self.part.index,
            start: start as u32,
            len: (self.part.journal.size() - start - 1) as u32,
        };
        if text.is_some() && self.part.private.is_some() {
            self.run.state.files.note_private_text(at.file);
        }
        let applied = self.run.state.apply(&self.run.plan, record, at);
        let misfit = |misfit| {
            Error::damaged(
                &self.part.journal.path,
                format!("a new record does not fit: {misfit:?}"),
            )
        };
        applied.map_err(misfit)?;
        Ok(at)
    }

    /// Hands the pending lines to the operating system, after which a kill cannot lose them.
    pub fn flush(&mut self) -> Result<()> {
        for file in self.part.files() {
            self.is_unsynced |= !file.pending.is_empty();
            file.flush()?;
        }
        Ok(())
    }

    pub fn is_unsynced(&self) -> bool {
        self.is_unsynced
    }

    /// Flushes, and gives the slow step of syncing to the caller, who can run it on another thread.
    pub fn syncer(&mut self) -> Result<impl FnOnce() -> Result<()> + Send + use<>> {
        self.flush()?;
        self.is_unsynced = false;
        let files = self.part.files().map(|file| (file.file.try_clone(), file.path.clone()));
        let files: Vec<_> = files.collect();
        Ok(move || {
            for (file, path) in files {
                let synced = file.and_then(|file| file.sync_data());
                synced.map_err(|error| Error::unwritable(&path, &error))?;
            }
            Ok(())
        })
    }

    pub fn close(mut self) -> Result<()> {
        self.sync_and_list()
    }

    fn begin_part(&mut self) -> Result<()> {
        self.append(Record::Start(Box::new(self.start.clone())))?;
        self.sync_and_list()
    }

    /// The list is told only of what is on the disk, so that a crash never looks like a shortened journal.
    fn sync_and_list(&mut self) -> Result<()> {
        let sync = self.syncer()?;
        sync()?;
        (self.list)(self.part.chain.extent(&self.part.journal.path))
    }
}

impl Part {
    fn create(run: &mut Run, start: &Start) -> Result<Self> {
        let name = JournalName {
            number: run.state.files.last_number() + 1,
            shard: start.shard,
        };
        let path = Run::journal_folder(&run.folder).join(name.written_by(&start.invocation));
        let private = if run.plan.private {
            run.create_text_folder()?;
            Some(PrivatePart::create(&text_file_of(&path))?)
        } else {
            None
        };
        let mut journal = Appender::create(&path)?;
        journal.pending.extend_from_slice(Chain::first_line().as_bytes());
        Ok(Self {
            journal,
            index: run.state.files.add(path, Format::Second),
            chain: Chain::default(),
            has_events: false,
            private,
        })
    }

    fn write(&mut self, record: &Record, text: Option<&Text>) {
        let kept = match (text, &mut self.private) {
            (None, _) => Kept::Nowhere,
            (Some(text), None) => Kept::Inline(text),
            (Some(text), Some(private)) => Kept::Private(private.add(text)),
        };
        let write_object = |out: &mut Vec<u8>| line::write(record, &kept, out);
        self.chain.write(&mut self.journal.pending, write_object);
    }

    /// The text file comes first, so that the journal never refers to text that was not stored.
    fn files(&mut self) -> impl Iterator<Item = &mut Appender> {
        let text_file = self.private.as_mut().map(|private| &mut private.file);
        text_file.into_iter().chain([&mut self.journal])
    }
}

impl PrivatePart {
    fn create(path: &Path) -> Result<Self> {
        let key = Key::random().map_err(|error| Error::unwritable(path, &error))?;
        let mut file = Appender::create(path)?;
        file.add_line(&serde_json::to_vec(&key).expect("a key has only text keys"));
        Ok(Self { file, key })
    }

    fn add(&mut self, text: &Text) -> Reference {
        let json = serde_json::to_vec(text).expect("a text has only text keys");
        let reference = self.key.refer_to(&json, self.file.size());
        self.file.add_line(&json);
        reference
    }
}

impl Appender {
    fn create(path: &Path) -> Result<Self> {
        let folder = path.parent().unwrap_or(path);
        let create = || -> io::Result<File> {
            fs::create_dir_all(folder)?;
            let file = File::create_new(path)?;
            File::open(folder)?.sync_all()?;
            Ok(file)
        };
        Ok(Self {
            path: path.to_owned(),
            file: create().map_err(|error| Error::unwritable(path, &error))?,
            written: 0,
            pending: Vec::new(),
        })
    }

    fn size(&self) -> u64 {
        self.written + self.pending.len() as u64
    }

    fn add_line(&mut self, line: &[u8]) {
        self.pending.extend_from_slice(line);
        self.pending.push(b'\n');
    }

    /// Drops what was added since the file had this size, which must not have been flushed.
    fn take_back_to(&mut self, size: u64) {
        self.pending.truncate((size - self.written) as usize);
    }

    /// A write that fails part-way leaves the rest pending, so a later flush cannot repeat bytes.
    fn flush(&mut self) -> Result<()> {
        while !self.pending.is_empty() {
            let written = self.file.write(&self.pending);
            let written = written.map_err(|error| Error::unwritable(&self.path, &error))?;
            self.pending.drain(..written);
            self.written += written as u64;
        }
        Ok(())
    }
}
