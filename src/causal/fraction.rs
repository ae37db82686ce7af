//! Numbers as they are written, read without rounding.

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::Zero;

/// Reducing a fraction takes time quadratic in its length.
const LONGEST: usize = 2000;

/// The value of `3/10`, `0.3`, `3e-1` or `30%`. Nothing negative is read.
pub fn fraction(text: &str) -> Option<BigRational> {
    if text.len() > LONGEST {
        return None;
    }
    let (text, whole) = match text.trim().strip_suffix('%') {
        Some(per_cent) => (per_cent, 100),
        None => (text, 1),
    };
    let (numerator, denominator) = text.split_once('/').unwrap_or((text, "1"));
    let denominator = decimal(denominator)?;
    if denominator.is_zero() {
        return None;
    }
    Some(decimal(numerator)? / (denominator * BigInt::from(whole)))
}

fn decimal(text: &str) -> Option<BigRational> {
    let text = text.trim();
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (units, places) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = [units, places].concat();
    let exponent: i32 = exponent.parse().ok()?;
    if !digits.bytes().all(|byte| byte.is_ascii_digit()) || exponent.unsigned_abs() as usize > LONGEST {
        return None;
    }
    let power_of_ten = exponent - i32::try_from(places.len()).ok()?;
    let scale = BigRational::from_integer(10.into()).pow(power_of_ten);
    Some(scale * digits.parse::<BigInt>().ok()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_to_write_three_tenths_is_read_exactly() {
        for text in ["3/10", " 6 / 20 ", "0.3", ".30", "3e-1", "30%", "30.0 %", "0.15/0.5"] {
            assert_eq!(fraction(text).unwrap().to_string(), "3/10", "{text}");
        }
    }

    #[test]
    fn what_is_no_number_is_not_read() {
        for text in [
            "",
            ".",
            "1/0",
            "-0.3",
            "1/2/3",
            "1_0",
            "half",
            "1e999999999",
            "0.3.1",
            &"1".repeat(3000),
        ] {
            assert_eq!(fraction(text), None, "{text}");
        }
    }
}
