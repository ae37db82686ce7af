//! Runs a plan over a table of the combinations that its slots can hold, each with a whole-number weight.
//!
//! This is variable elimination that stores only the possible combinations. The one division comes last.

use num_bigint::BigUint;
use num_rational::BigRational;

use super::OracleError;
use super::plan::{Plan, Step};
use super::twin::Wire;

struct Limit {
    most: u64,
    of: &'static str,
}

const SLOTS: Limit = Limit::new(1024, "values in play at once");
const ROWS: Limit = Limit::new(1 << 19, "combinations of values at once");
const WEIGHT: Limit = Limit::new(250_000, "bits in a fraction");
const MEMORY: Limit = Limit::new(128, "MiB of fractions");
const WORK: Limit = Limit::new(1_000_000_000, "steps");

/// What copying and sorting a row costs, in steps.
const ROW_WORK: u64 = 64;

impl Limit {
    const fn new(most: u64, of: &'static str) -> Self {
        Self { most, of }
    }

    fn check(&self, amount: u64) -> Result<(), OracleError> {
        if amount > self.most {
            return Err(OracleError::TooTangled {
                limit: self.most,
                of: self.of,
            });
        }
        Ok(())
    }
}

/// The probability of the plan's target, or `None` if what it requires is impossible.
pub fn run(plan: &Plan, odds: &[[BigUint; 2]]) -> Result<Option<BigRational>, OracleError> {
    SLOTS.check(plan.slots as u64)?;
    if plan.slots <= 64 {
        sweep::<1>(plan, odds)
    } else {
        sweep::<{ SLOTS.most as usize / 64 }>(plan, odds)
    }
}

/// One combination of values, a bit for each slot, and how likely it is.
struct Row<const WORDS: usize> {
    slots: [u64; WORDS],
    weight: BigUint,
}

impl<const WORDS: usize> Row<WORDS> {
    fn get(&self, wire: Wire) -> bool {
        let bit = 1 << (wire.from % 64);
        let value = self.slots[wire.from / 64] & bit != 0;
        value ^ wire.negated
    }

    fn set(&mut self, slot: usize, value: bool) {
        let bit = 1 << (slot % 64);
        if value {
            self.slots[slot / 64] |= bit;
        } else {
            self.slots[slot / 64] &= !bit;
        }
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
                work += cost_of_toss(&rows, &odds[coin])?;
                toss(&mut rows, &odds[coin], slot);
            }
            Step::And { a, b, slot } => fill(&mut rows, slot, |row| row.get(a) & row.get(b)),
            Step::Xor { a, b, slot } => fill(&mut rows, slot, |row| row.get(a) ^ row.get(b)),
            Step::Forget { slot } => fill(&mut rows, slot, |_| false),
            Step::Require { slot, value } => {
                let required = Wire {
                    from: slot,
                    negated: !value,
                };
                rows.retain(|row| row.get(required));
            }
        }
    }
    if rows.is_empty() {
        return Ok(None);
    }
    let all: BigUint = rows.iter().map(|row| &row.weight).sum();
    let with_target = rows.iter().filter(|row| row.get(plan.target));
    let hits: BigUint = with_target.map(|row| &row.weight).sum();
    Ok(Some(BigRational::new(hits.into(), all.into())))
}

fn fill<const WORDS: usize>(rows: &mut [Row<WORDS>], slot: usize, value_in: impl Fn(&Row<WORDS>) -> bool) {
    for row in rows {
        row.set(slot, value_in(row));
    }
}

/// The steps that a toss will take. Fails if the table would then be past a limit.
fn cost_of_toss<const WORDS: usize>(rows: &[Row<WORDS>], [no, yes]: &[BigUint; 2]) -> Result<u64, OracleError> {
    let factor_bits = no.bits().max(yes.bits());
    let weight_bits = rows.iter().map(|row| row.weight.bits()).max().unwrap_or(0) + factor_bits;
    let row_count = 2 * rows.len() as u64;
    ROWS.check(row_count)?;
    WEIGHT.check(weight_bits)?;
    MEMORY.check((row_count * weight_bits / 8) >> 20)?;
    let multiplication = weight_bits.div_ceil(64) * factor_bits.div_ceil(64);
    Ok(row_count * (ROW_WORK + multiplication))
}

/// Splits each row in two, one for each side of the coin.
fn toss<const WORDS: usize>(rows: &mut Vec<Row<WORDS>>, [no, yes]: &[BigUint; 2], slot: usize) {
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

/// Adds up the rows that have become equal since a slot was forgotten.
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
