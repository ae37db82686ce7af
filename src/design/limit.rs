//! How large a run may be.

use crate::diagnostic::Diagnostic;

const MOST_TRIALS: usize = 10_000_000;

/// Refuses a run of more trials than the limit. `fix` says which keys make it smaller.
pub fn limit_trials(trials: usize, fix: &str) -> Result<(), Diagnostic> {
    if trials > MOST_TRIALS {
        return Err(Diagnostic::new(
            format!("{trials} trials are past the limit of 10 million trials a run"),
            fix,
        ));
    }
    Ok(())
}
