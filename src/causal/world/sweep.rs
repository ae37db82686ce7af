//! Runs a plan over a table of the combinations that its slots can hold, each with a whole-number weight.
//!
//! This is variable elimination that stores only the possible combinations. The one division comes last.

use num_bigint::BigUint;
use num_rational::BigRational;

use super::OracleError;
use super::plan::{Plan, Step};
use super::twin::Wire;

struct Limit(u64, &'static str);

const SLOTS: Limit = Limit(1024, "values in play at once");
const ROWS: Limit = Limit(1 << 19, "combinations of values at once");
const WEIGHT: Limit = Limit(250_000, "bits in a fraction");
const MEMORY: Limit = Limit(128, "MiB of fractions");
const WORK: Limit = Limit(1_000_000_000, "steps");

/// What copying and sorting a row costs, in steps.
const ROW_WORK: u64 = 64;

impl Limit {
    fn check(&self, amount: u64) -> Result<(), OracleError> {
        if amount > self.0 {
            Err(OracleError::TooTangled {
                limit: self.0,
                of: self.1,
            })
        } else {
            Ok(())
        }
    }
}

/// The probability of the plan's target, or `None` if what it requires is impossible.
pub fn run(plan: &Plan, odds: &[[BigUint; 2]]) -> Result<Option<BigRational>, OracleError> {
    SLOTS.check(plan.slots as u64)?;
    if plan.slots <= 64 {
        sweep::<1>(plan, odds)
    } else {
        sweep::<{ SLOTS.0 as usize / 64 }>(plan, odds)
    }
}

struct Row<const WORDS: usize> {
    slots: [u64; WORDS],
    weight: BigUint,
}

impl<const WORDS: usize> Row<WORDS> {
    fn get(&self, wire: Wire) -> bool {
        (self.slots[wire.from / 64] >> (wire.from % 64) & 1 == 1) ^ wire.negated
    }

    fn set(&mut self, slot: usize, value: bool) {
        let word = &mut self.slots[slot / 64];
        *word = *word & !(1 << (slot % 64)) | u64::from(value) << (slot % 64);
    }
}

fn sweep<const WORDS: usize>(plan: &Plan, odds: &[[BigUint; 2]]) -> Result<Option<BigRational>, OracleError> {
    let mut rows = vec![Row {
        slots: [0; WORDS],
        weight: 1u8.into(),
    }];
    let mut work = 0;
    for step in &plan.steps {
        work += rows.len() as u64;
        WORK.check(work)?;
        match *step {
            Step::Toss { coin, slot } => {
                merge(&mut rows);
                let [no, yes] = &odds[coin];
                let factor = no.bits().max(yes.bits());
                let bits = rows.iter().map(|row| row.weight.bits()).max().unwrap_or(0) + factor;
                let count = 2 * rows.len() as u64;
                work += count * (ROW_WORK + bits.div_ceil(64) * factor.div_ceil(64));
                ROWS.check(count)?;
                WEIGHT.check(bits)?;
                MEMORY.check((count * bits / 8) >> 20)?;
                for index in 0..rows.len() {
                    let mut heads = Row {
                        slots: rows[index].slots,
                        weight: &rows[index].weight * yes,
                    };
                    heads.set(slot, true);
                    rows[index].weight *= no;
                    rows.push(heads);
                }
            }
            Step::And { a, b, slot } => rows.iter_mut().for_each(|row| row.set(slot, row.get(a) & row.get(b))),
            Step::Xor { a, b, slot } => rows.iter_mut().for_each(|row| row.set(slot, row.get(a) ^ row.get(b))),
            Step::Require { slot, value } => rows.retain(|row| {
                row.get(Wire {
                    from: slot,
                    negated: !value,
                })
            }),
            Step::Forget { slot } => rows.iter_mut().for_each(|row| row.set(slot, false)),
        }
    }
    let all: BigUint = rows.iter().map(|row| &row.weight).sum();
    let hits: BigUint = rows
        .iter()
        .filter(|row| row.get(plan.target))
        .map(|row| &row.weight)
        .sum();
    Ok((!rows.is_empty()).then(|| BigRational::new(hits.into(), all.into())))
}

fn merge<const WORDS: usize>(rows: &mut Vec<Row<WORDS>>) {
    rows.sort_unstable_by_key(|row| row.slots);
    rows.dedup_by(|row, kept| {
        let same = row.slots == kept.slots;
        if same {
            kept.weight += &row.weight;
        }
        same
    });
}
