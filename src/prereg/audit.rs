//! The audit that a scorer's `audit` key asks for.

use crate::score::LabelKind;
use crate::stats::judging::AuditRate;

/// People label a share of one metric's items. A plan has at most one, on a track with two arms and no repeats.
#[derive(Clone, Copy, Debug)]
pub struct Audit {
    pub track: usize,
    pub metric: usize,
    pub kind: LabelKind,
    pub rate: AuditRate,
}
