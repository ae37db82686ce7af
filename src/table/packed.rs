//! What the readers of compressed files share: a limit on the unpacked size, and a guard against a library's panic.

use std::cell::Cell;
use std::io::{self, Read};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::diagnostic::Diagnostic;

const LARGEST_UNPACKED: u64 = 1 << 30;

/// Adds up the bytes that a file unpacks to.
#[derive(Default)]
pub(super) struct UnpackedSize(u64);

impl UnpackedSize {
    pub fn add(&mut self, bytes: u64) -> Result<(), Diagnostic> {
        self.0 = self.0.saturating_add(bytes);
        if self.0 <= LARGEST_UNPACKED {
            return Ok(());
        }
        let problem = format!(
            "this file unpacks to more than the limit of {} GiB",
            LARGEST_UNPACKED >> 30
        );
        Err(Diagnostic::new(
            problem,
            "keep only the rows and columns that the plan needs",
        ))
    }

    /// Unpacks `stream` to measure it, since the size that a file claims may be false. This also tests its checksum.
    pub fn add_stream(&mut self, stream: impl Read, format: &str) -> Result<(), Diagnostic> {
        let mut limited = stream.take(LARGEST_UNPACKED + 1);
        let bytes = io::copy(&mut limited, &mut io::sink()).map_err(|error| damaged(format, error))?;
        self.add(bytes)
    }
}

pub(super) fn damaged(format: &str, cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::new(
        format!("this cannot be read as {format}: {cause}"),
        "it may be cut short, or of another format than its name says; download or save it again",
    )
}

thread_local! {
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// Calls a library that reads `format`, and reports its error as damage to the file.
///
/// The Parquet and Excel libraries panic on some damaged files. Such a panic is reported the same way, and is not
/// printed.
pub(super) fn guarded<T, E: std::fmt::Display>(
    format: &str,
    read: impl FnOnce() -> Result<T, E>,
) -> Result<T, Diagnostic> {
    static QUIET_HOOK: Once = Once::new();
    QUIET_HOOK.call_once(|| {
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |report| {
            if !IS_GUARDED.get() {
                print(report);
            }
        }));
    });
    IS_GUARDED.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(read));
    IS_GUARDED.set(false);
    match outcome {
        Ok(result) => result.map_err(|error| damaged(format, error)),
        Err(_) => Err(damaged(
            format,
            "its content is damaged, or of a kind that is not supported",
        )),
    }
}
