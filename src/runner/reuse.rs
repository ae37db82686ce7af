//! Finds the replies of a prereg's earlier dev runs, for `--reuse`.
//!
//! Every dev run notes its replies in one index, so that finding one takes no longer after a thousand runs. The index
//! holds only digests and places in journals. Deleting a run therefore makes its replies unknown, and deleting the
//! index loses nothing but the chance to reuse them.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, OptionalExtension};
use serde_json::{Value, json};

use super::call::ReuseKey;
use super::lane::Lane;
use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result};
use crate::journal::{Address, Fingerprint, Run, read_reply};
use crate::prereg::{Plan, digest};
use crate::store::{create_ignored_folder, digest_file};
use crate::trial::{CallId, Reply};

const FOLDER: &str = "dev-replies";

/// Nothing is synced, because the journals are the record. A killed process still leaves the index whole.
const OPEN: &str = "
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS replies (key TEXT PRIMARY KEY, run TEXT, addresses TEXT) WITHOUT ROWID;
    BEGIN";

pub struct ReplyIndex {
    folder: PathBuf,
    database: Connection,
    /// The name of the run that is being made.
    run: String,
    /// By lane: a digest of what is behind the endpoint. `None` if that cannot be known.
    sources: Vec<Option<String>>,
    /// Whether replies are taken from the index, and not only noted in it.
    reuses: bool,
}

impl ReplyIndex {
    pub fn open<'a>(
        root: &Path,
        run: &Run,
        lanes: impl Iterator<Item = &'a Lane>,
        fingerprint: &Fingerprint,
        reuses: bool,
    ) -> Result<Self> {
        let folder = run.folder.with_file_name(FOLDER);
        create_ignored_folder(&folder)?;
        let database = Connection::open(folder.join("index.sqlite")).map_err(|e| unusable(&folder, &e))?;
        database.execute_batch(OPEN).map_err(|e| unusable(&folder, &e))?;
        Ok(Self {
            folder,
            database,
            run: run.name().to_owned(),
            sources: lanes.map(|lane| source(root, &run.plan, lane, fingerprint)).collect(),
            reuses,
        })
    }

    /// Whether the replies of the lane at this place can ever be reused.
    pub fn covers(&self, lane: usize) -> bool {
        self.sources[lane].is_some()
    }

    /// The key of a call's reply. For the seat it stands for the whole trial, and `requests` has every turn's digest.
    pub fn key(&self, plan: &Plan, call: CallId, lane: usize, requests: &[String]) -> Option<ReuseKey> {
        let source = self.sources[lane].as_ref()?;
        let repeat = match call {
            CallId::Seat { .. } | CallId::Grade { .. } | CallId::Compare { .. } => call.round()?.repeat,
            CallId::Calibrate { .. } => 0,
            CallId::Canary { .. } => return None,
        };
        let mut parts = vec![json!(source), json!(repeat), json!(requests)];
        if let CallId::Seat { trial, .. } = call {
            let arm = &plan.tracks[trial.track].arms[trial.arm];
            // These limits decide which replies count as answers.
            parts.push(json!(format!("{:?}", plan.budget.per_item)));
            // An application's stored cost may be its own or come from a price, so it cannot be priced anew.
            if !plan.endpoints[&arm.endpoint].is_model_api() {
                parts.push(json!(arm.price.map(|price| [price.input.0, price.output.0])));
            }
        }
        Some(ReuseKey(digest(&Value::Array(parts))))
    }

    /// The reply at each turn, if an earlier run has them all.
    pub fn find(&self, key: &ReuseKey) -> Result<Option<VecDeque<Reply>>> {
        if !self.reuses {
            return Ok(None);
        }
        let query = "SELECT addresses FROM replies WHERE key = ? AND run != ?";
        let found = self
            .database
            .query_row(query, [&key.0, &self.run], |row| row.get::<_, String>(0));
        let Some(addresses) = found.optional().map_err(|e| unusable(&self.folder, &e))? else {
            return Ok(None);
        };
        let addresses: Vec<Address> = serde_json::from_str(&addresses).map_err(|e| unusable(&self.folder, &e))?;
        let runs_folder = self.folder.with_file_name("");
        // A run that was deleted or damaged has nothing to offer.
        let read = |address| read_reply(&runs_folder, address).ok().flatten();
        Ok(addresses.iter().map(read).collect())
    }

    pub fn note(&self, key: &ReuseKey, addresses: &[Address]) -> Result<()> {
        let row = [&key.0, &self.run, &json!(addresses).to_string()];
        let inserted = self
            .database
            .execute("INSERT OR REPLACE INTO replies VALUES (?, ?, ?)", row);
        inserted.map(drop).map_err(|e| unusable(&self.folder, &e))
    }

    /// Forgets this run's replies, because the files under test changed while it went on.
    pub fn forget_run(&self) -> Result<()> {
        let deleted = self.database.execute("DELETE FROM replies WHERE run = ?", [&self.run]);
        deleted.map(drop).map_err(|e| unusable(&self.folder, &e))
    }

    /// Stores what has been noted since the last save.
    pub fn save(&self) -> Result<()> {
        let saved = self.database.execute_batch("COMMIT; BEGIN");
        saved.map_err(|e| unusable(&self.folder, &e))
    }
}

/// A model is known by its settings and its address. The user's own application is known only by a fingerprint.
fn source(root: &Path, plan: &Plan, lane: &Lane, fingerprint: &Fingerprint) -> Option<String> {
    let is_model = lane.endpoint.is_model_api();
    if !lane.is_metered || (!is_model && fingerprint.is_empty()) {
        return None;
    }
    let mut settings = plan.sealed_keys_of(&lane.name);
    if is_model {
        settings["price"] = Value::Null;
    }
    let written = settings.to_string();
    let mut variables: Vec<_> = std::env::vars_os()
        .filter(|(name, _)| written.contains(&format!("${{{}", name.display())))
        .map(|(name, value)| format!("{}={}", name.display(), value.display()))
        .collect();
    variables.sort();
    // The fingerprint may have left out the very file that the endpoint runs.
    let named_files = lane.endpoint.named_files().into_iter();
    let named_files: Vec<_> = named_files.map(|file| digest_file(&root.join(file)).ok()).collect();
    let files = (!is_model).then_some((fingerprint, named_files));
    Some(digest(&json!([
        settings,
        variables,
        lane.client.address_digest(),
        files
    ])))
}

fn unusable(folder: &Path, error: &dyn std::fmt::Display) -> Error {
    let problem = format!("the index of earlier dev runs' replies cannot be used: {error}");
    let fix = "check that the disk has room, or delete this folder: it only lets `--reuse` find earlier replies";
    Error::Unfinished(Diagnostic::new(problem, fix).in_file(folder))
}
