//! Journals an audit's draw and its labels. Neither takes a call.

use super::invoke::new_start;
use crate::audit;
use crate::error::Result;
use crate::journal::{AuditEvent, End, Mode, Record, Run, SealContext, Writer};
use crate::ledger::Seal;

/// Draws the run's audit if it has one, its verdicts are all in, and that has not been done.
///
/// The caller holds the lock of the whole prereg, so that no shard is still writing.
pub fn draw_audit_if_due(run: &mut Run, seal: &mut Seal) -> Result<()> {
    let Some(audit) = run.open_audit() else { return Ok(()) };
    if run.state.audit.draw.is_some() || !run.has_all_verdicts(seal.terms(run)?.tolerate_voids)? {
        return Ok(());
    }
    run.state.require_text()?;
    let draw = audit::draw(run, audit)?;
    record_audit(run, seal, AuditEvent::Drawn(draw))
}

/// Writes one event in a journal of its own, and notes it if that completes the run.
pub fn record_audit(run: &mut Run, seal: &mut Seal, event: AuditEvent) -> Result<()> {
    let mut terms = SealContext {
        tolerate_voids: seal.terms(run)?.tolerate_voids,
        ..run.terms()
    };
    seal.run_list.register_run(run, &run.extents)?;
    let mut register = seal.register_for(run);
    terms.notices.extend(register.missing_tries(None));
    let start = new_start(run, Mode::Label, None, terms);
    run.clear_derived()?;
    let mut journal = Writer::open(run, start, Box::new(|extent| register.list(extent)))?;
    journal.append(Record::Audit(event))?;
    journal.append(Record::End(End {
        seconds: 0.0,
        stop: None,
        fingerprint: None,
    }))?;
    journal.close()?;
    seal.mark_complete(run)
}
