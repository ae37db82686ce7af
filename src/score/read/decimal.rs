//! Exact decimal numbers, so that `0.1` and a 20-digit number are compared as they are written.

use num_bigint::BigInt;
use num_traits::{Signed, Zero};

/// Powers of ten beyond this are compared for equality only, so that `1e999999999` costs nothing.
const WIDEST_EXPONENT: i64 = 2000;

/// `digits` × 10^`exponent`. There are no zeros at either end of `digits`, so zero has no digits at all.
#[derive(Debug, Default, PartialEq)]
pub struct Decimal {
    negative: bool,
    digits: String,
    exponent: i64,
}

impl Decimal {
    /// Reads digits that may have commas, a decimal point and an exponent, but no sign.
    pub(super) fn parse(number: &str) -> Self {
        let (mantissa, exponent) = number.split_once(['e', 'E']).unwrap_or((number, "0"));
        let decimal_places = mantissa.split_once('.').map_or(0, |(_, decimals)| decimals.len());
        let all_digits: String = mantissa.chars().filter(char::is_ascii_digit).collect();
        let digits = all_digits.trim_matches('0');
        if digits.is_empty() {
            return Self::default();
        }
        let trailing_zeros = all_digits.len() - all_digits.trim_end_matches('0').len();
        let out_of_range = if exponent.starts_with('-') { i32::MIN } else { i32::MAX };
        let exponent = i64::from(exponent.parse().unwrap_or(out_of_range));
        Self {
            negative: false,
            digits: digits.to_owned(),
            exponent: exponent + trailing_zeros as i64 - decimal_places as i64,
        }
    }

    pub(super) fn negated(self) -> Self {
        let is_zero = self.digits.is_empty();
        Self {
            negative: !self.negative && !is_zero,
            ..self
        }
    }

    /// Whether the two numbers are at most `tolerance` apart.
    pub fn is_within(&self, tolerance: f64, other: &Self) -> bool {
        if self == other {
            return true;
        }
        if tolerance == 0.0 {
            return false;
        }
        // The shortest decimal that gives the float is the one that the user wrote.
        let tolerance = Self::parse(&format!("{tolerance:e}"));
        match (self.scaled(), other.scaled(), tolerance.scaled()) {
            (Some(this), Some(other), Some(tolerance)) => (this - other).abs() <= tolerance,
            _ => false,
        }
    }

    /// The number times 10^`WIDEST_EXPONENT`, which is a whole number.
    fn scaled(&self) -> Option<BigInt> {
        if self.exponent.abs() + self.digits.len() as i64 > WIDEST_EXPONENT {
            return None;
        }
        let digits = self.digits.parse().unwrap_or(BigInt::zero());
        let size = digits * BigInt::from(10).pow((self.exponent + WIDEST_EXPONENT) as u32);
        Some(if self.negative { -size } else { size })
    }
}
