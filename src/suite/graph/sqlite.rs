//! Reads the last committed links of a database that another process may be writing.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, SystemTime};

use regex::Regex;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, ErrorCode, OpenFlags};

use super::{COLUMNS, link};
use crate::causal::links::Link;
use crate::diagnostic::Diagnostic;
use crate::table::{column_name, is_blank};
use crate::trial::Fields;

const DEFAULT_QUERY: &str = "SELECT * FROM causal_edges";
const MOST_ROWS: usize = 2_000_000;
const LONGEST_QUERY: Duration = Duration::from_secs(60);
/// Long enough for an ordinary commit to end.
const LOCK_WAIT: Duration = Duration::from_millis(100);
const ATTEMPTS: usize = 50;
/// The database before its journals: a page is journalled before it is changed, so the later copy can undo it.
const PARTS: [&str; 3] = ["", "-journal", "-wal"];

#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Sqlite(#[from] rusqlite::Error),
    #[error(transparent)]
    Mistake(#[from] Diagnostic),
}

pub(super) fn links(file: &Path, query: Option<&str>) -> Result<Vec<Link>, Diagnostic> {
    // SQLite keeps its journals beside the file that a symbolic link points to.
    let file = &file
        .canonicalize()
        .map_err(|error| Diagnostic::unreadable(file, &error))?;
    if !file.is_file() {
        return Err(Diagnostic::new(
            "this is not a database file",
            "name the SQLite file itself",
        ));
    }
    let query = query.unwrap_or(DEFAULT_QUERY);
    for _ in 0..ATTEMPTS {
        match select(file, OpenFlags::SQLITE_OPEN_READ_ONLY, query) {
            Err(Failure::Sqlite(error)) if is_shut_out(&error) => {}
            read => return read.map_err(explain),
        }
        // In a copy there is no lock, and SQLite may roll back the open transaction without touching the original.
        let cannot_copy = |error| {
            let problem = format!("the database cannot be read in place, nor copied: {error}");
            Diagnostic::new(
                problem,
                "check its permissions, and that the temporary folder has room for it",
            )
        };
        let folder = tempfile::tempdir().map_err(cannot_copy)?;
        let copy = folder.path().join("graph.db");
        if copy_unchanged(file, &copy).map_err(cannot_copy)? {
            return select(&copy, OpenFlags::SQLITE_OPEN_READ_WRITE, query).map_err(explain);
        }
    }
    Err(Diagnostic::new(
        "the database stayed locked, and changed each time that it was copied",
        "try again, or let readers in beside the writer with `PRAGMA journal_mode = WAL`",
    ))
}

/// A writer holds the lock, or reading would need a write: to recover from a crash, or to index a write-ahead log.
fn is_shut_out(error: &rusqlite::Error) -> bool {
    use ErrorCode::{CannotOpen, DatabaseBusy, FileLockingProtocolFailed, ReadOnly};
    matches!(
        error.sqlite_error_code(),
        Some(DatabaseBusy | ReadOnly | CannotOpen | FileLockingProtocolFailed)
    )
}

/// Copies the database with its journals, and says whether the copies are of one moment.
fn copy_unchanged(file: &Path, copy: &Path) -> io::Result<bool> {
    let part = |path: &Path, suffix: &str| {
        let mut name = path.as_os_str().to_owned();
        name.push(suffix);
        PathBuf::from(name)
    };
    let stamps = || PARTS.map(|suffix| stamp(&part(file, suffix)).ok());
    let before = stamps();
    for suffix in PARTS {
        match File::open(part(file, suffix)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound && !suffix.is_empty() => {}
            // Not `fs::copy`, which would make the copy of a read-only file read-only.
            source => drop(io::copy(&mut source?, &mut File::create(part(copy, suffix))?)?),
        }
    }
    Ok(stamps() == before)
}

/// A file's time is coarse, so this includes its header, which holds a counter or a salt for each transaction.
fn stamp(file: &Path) -> io::Result<(SystemTime, u64, Vec<u8>)> {
    let about = fs::metadata(file)?;
    let mut header = Vec::new();
    File::open(file)?.take(100).read_to_end(&mut header)?;
    Ok((about.modified()?, about.len(), header))
}

fn select(file: &Path, flags: OpenFlags, query: &str) -> Result<Vec<Link>, Failure> {
    let database = Connection::open_with_flags(file, flags)?;
    database.busy_timeout(LOCK_WAIT)?;
    let (_running, finished) = mpsc::channel::<()>();
    let watchdog = database.get_interrupt_handle();
    thread::spawn(move || {
        if finished.recv_timeout(LONGEST_QUERY) == Err(RecvTimeoutError::Timeout) {
            watchdog.interrupt();
        }
    });

    let mut statement = database.prepare(&with_strict_columns(query))?;
    if statement.column_count() == 0 || !statement.readonly() {
        return Err(Diagnostic::new("the graph's `query` must only read rows", "write it as one `SELECT`").into());
    }
    let columns: Vec<String> = statement.column_names().map(column_name).collect();
    if let Some(missing) = ["from", "to"]
        .into_iter()
        .find(|&end| !columns.iter().any(|column| column == end))
    {
        let problem = format!("the query gives no column `{missing}`, only: {}", columns.join(", "));
        let fix = r#"name the columns in a `query`, such as: SELECT cause AS "from", effect AS "to" FROM edges"#;
        return Err(Diagnostic::new(problem, fix).into());
    }
    let mut rows = statement.query([])?;
    let mut links = Vec::new();
    for number in 1..=MOST_ROWS + 1 {
        let Some(row) = rows.next()? else { return Ok(links) };
        let in_row = |problem: &str, fix: &str| Diagnostic::new(format!("row {number} of the query: {problem}"), fix);
        let mut cells = Fields::new();
        for (at, column) in columns
            .iter()
            .enumerate()
            .filter(|(_, column)| COLUMNS.contains(&column.as_str()))
        {
            let text = match row.get_ref(at)? {
                ValueRef::Null => continue,
                ValueRef::Integer(number) => number.to_string(),
                ValueRef::Real(number) => number.to_string(),
                ValueRef::Text(bytes) | ValueRef::Blob(bytes) => String::from_utf8(bytes.to_vec())
                    .map_err(|_| in_row(&format!("`{column}` is not UTF-8 text"), "select a column of text"))?,
            };
            cells.insert(column.clone(), text.into());
        }
        if !cells.values().all(is_blank) {
            links.push(link(&cells).map_err(|mistake| in_row(mistake.problem(), mistake.fix()))?);
        }
    }
    let problem = format!("the query gives more than the limit of {MOST_ROWS} rows");
    Err(Diagnostic::new(problem, "narrow it with `WHERE`").into())
}

/// The query with backticks in place of the double quotes in its select lists.
///
/// SQLite reads a double-quoted word that names no column as a string, so a misspelt column would fill every row with
/// its own name. A word in backticks is always a column. Queries rely on `k = "x"` being a string, so that stays.
fn with_strict_columns(query: &str) -> String {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        let token = r#"(?s)"(?:[^"]|"")*"|'[^']*'|`[^`]*`|\[[^\]]*\]|--[^\n]*|/\*.*?\*/|\w+|\s+|."#;
        Regex::new(token).expect("a fixed pattern is valid")
    });
    let mut strict = String::new();
    let mut is_in_select_list = false;
    let mut outside_parentheses = Vec::new();
    for token in TOKEN.find_iter(query).map(|found| found.as_str()) {
        match token.to_ascii_uppercase().as_str() {
            "SELECT" => is_in_select_list = true,
            "FROM" | "WHERE" | "VALUES" => is_in_select_list = false,
            "(" => outside_parentheses.push(is_in_select_list),
            ")" => is_in_select_list = outside_parentheses.pop().unwrap_or_default(),
            _ => {}
        }
        let quoted = token.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        match quoted {
            Some(name) if is_in_select_list && !strict.trim_end().ends_with('=') => {
                strict.extend(["`", &name.replace("\"\"", "\"").replace('`', "``"), "`"]);
            }
            _ => strict += token,
        }
    }
    strict
}

fn explain(failure: Failure) -> Diagnostic {
    let error = match failure {
        Failure::Mistake(mistake) => return mistake,
        Failure::Sqlite(error) => error,
    };
    match error.sqlite_error_code() {
        Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt) => Diagnostic::new(
            format!("this cannot be read as a SQLite database: {error}"),
            "name an intact database; a CSV or JSONL file is given by its path alone",
        ),
        Some(ErrorCode::OperationInterrupted) => Diagnostic::new(
            format!("the query ran past the limit of {} s", LONGEST_QUERY.as_secs()),
            "simplify it, or export its rows to a file",
        ),
        _ => Diagnostic::new(
            format!("the query failed: {error}"),
            format!(
                "give one `query` that selects \"from\" and \"to\", with double quotes for columns and single quotes \
                 for text; the default is {DEFAULT_QUERY}"
            ),
        ),
    }
}
