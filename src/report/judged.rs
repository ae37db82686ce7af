//! What a track's table cannot say of a judged metric: the judge's figure beside the audited one, and the effect of order.

use crate::analysis::{AuditedPair, Pair, Unit};
use crate::stats::judging::OrderEffects;
use crate::words::count;

/// The sentences that go below the table with this pair.
pub(super) fn notes(pair: &Pair) -> Vec<String> {
    let audit = pair.audit.iter().map(|audit| of_audit(pair, audit));
    let order = pair.order.iter().map(|order| of_order(pair, order));
    audit.chain(order).collect()
}

/// One line for the decision, whose figures are the corrected ones.
pub(super) fn correction(pair: &Pair) -> Option<String> {
    let audit = pair.audit.as_ref()?;
    Some(format!(
        "This is corrected by labels on {}; the judge alone gave {}.",
        count(audit.audited, "item|s"),
        Unit::Rate.difference(audit.judge_only.diff)
    ))
}

fn of_audit(pair: &Pair, audit: &AuditedPair) -> String {
    let alone = &audit.judge_only;
    let mut note = format!(
        "`{}` is corrected by labels on {} of {}. The judge alone gave {} {}, and the wins and losses are the judge's.",
        pair.metric,
        count(audit.audited, ""),
        count(pair.n, "item|s"),
        Unit::Rate.difference(alone.diff),
        Unit::Rate.interval(alone.lower, alone.upper, true),
    );
    if audit.unlabelled > 0 {
        let unlabelled = count(audit.unlabelled, "drawn item|s");
        note += &format!(" The interval assumes the worst of {unlabelled} that nobody labelled.");
    }
    note
}

fn of_order(pair: &Pair, order: &OrderEffects) -> String {
    let OrderEffects {
        consistency,
        position_bias,
    } = order;
    format!(
        "`{}` is a net win rate. The judge said the same in both orders in {} of {}, and its lean to the first place is {} {}.",
        pair.metric,
        Unit::Rate.value(consistency.figure.value),
        count(consistency.of, "comparison|s"),
        Unit::Rate.difference(position_bias.value),
        Unit::Rate.interval(Some(position_bias.lower), Some(position_bias.upper), true),
    )
}
