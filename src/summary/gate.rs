//! `bench gate ID`: whether a prereg has a result that may set flags.

use itertools::Itertools;

use super::Summary;
use crate::error::{Error, Result};
use crate::ledger::gating_run;
use crate::notice::{Notice, RunNotice, Severity};
use crate::prereg::{Plan, Prereg};
use crate::words::{count, list};

pub enum Gate {
    /// The flags are the summary's `switches`.
    Decided(Summary, Plan),
    /// The run is void, incomplete or stale.
    NoResult(Summary, Plan),
    /// There is no run to show, or `--strict` refuses it.
    Refused(Error),
}

impl Gate {
    pub fn of(prereg: &Prereg, strict: bool) -> Self {
        Self::read(prereg, strict).unwrap_or_else(Self::Refused)
    }

    fn read(prereg: &Prereg, strict: bool) -> Result<Self> {
        let (run, seal) = gating_run(prereg)?;
        let summary = Summary::today(&run, Some(&seal), None)?;
        if !summary.gates() {
            return Ok(Self::NoResult(summary, run.plan));
        }
        if strict {
            refuse_deviations(&summary)?;
        }
        Ok(Self::Decided(summary, run.plan))
    }

    /// The summary that gates, or in one sentence why there is none.
    pub fn result(&self) -> std::result::Result<&Summary, String> {
        match self {
            Self::Decided(summary, _) => Ok(summary),
            Self::NoResult(summary, _) => Err(summary.no_result().unwrap_or_default()),
            Self::Refused(error) => Err(error.diagnostic().problem().to_owned()),
        }
    }
}

/// What `--strict` asks of a run. Split pairs are allowed, since any run that was interrupted may have them.
pub(super) fn refuse_deviations(summary: &Summary) -> Result<()> {
    let is_refused = |notice: &&Notice| {
        notice.severity() == Severity::Deviation && !matches!(notice, Notice::Run(RunNotice::SplitPairs { .. }))
    };
    let refused = summary.notices.iter().filter(is_refused);
    let refused = refused.map(ToString::to_string).collect_vec();
    if refused.is_empty() {
        return Ok(());
    }
    let problem = format!(
        "`--strict` refuses run {} of `{}`, which has {}: {}",
        summary.run,
        summary.id,
        count(refused.len(), "deviation|s"),
        list(&refused, "; ")
    );
    let fix = "if you can accept that, gate without `--strict`; otherwise run a new plan on fresh items";
    Err(Error::unfinished(problem, fix))
}
