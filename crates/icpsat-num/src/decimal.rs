//! Floats as text that reads back exactly when it is rounded to nearest-even in the same format.
//!
//! Of the decimals that round to a float, the one with the fewest digits is printed, and of those the
//! closest. The layout is that of Rust's `{:?}`.

use std::fmt;
use std::ops::Range;

use dashu_int::UBig;
use dashu_int::ops::{BitTest, DivRem};

use crate::rounding::Dyadic;
use crate::{Float, Format};

/// Decimals need a power of ten as long as the binary exponent. This covers IEEE binary256 and takes
/// milliseconds; the widest formats would need petabytes.
const MAX_EXPONENT_FOR_DECIMALS: i64 = 1 << 19;

/// The powers of ten that are written without an exponent.
const POSITIONAL: Range<i64> = -4..16;

/// The shortest decimal that reads back exactly, or `-0.0`, `inf`, `-inf`, `nan`. Beyond `2^±524288` it
/// is an exact hexadecimal float such as `0x1.8p600000`.
impl fmt::Display for Float {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.format() {
            _ if self.is_nan() => f.write_str("nan"),
            Format::SINGLE => write!(f, "{:?}", self.to_f64() as f32),
            Format::DOUBLE => write!(f, "{:?}", self.to_f64()),
            _ => f.write_str(&text(self)),
        }
    }
}

/// The text of any float but NaN.
fn text(float: &Float) -> String {
    let magnitude = match float.finite() {
        None => "inf".to_owned(),
        Some(_) if float.is_zero() => "0.0".to_owned(),
        Some(x) if x.top().abs() > MAX_EXPONENT_FOR_DECIMALS => hexadecimal(&x),
        Some(x) => {
            let (digits, power) = shortest(&x, float.format());
            layout(&digits.to_string(), power)
        }
    };
    if float.is_negative() { format!("-{magnitude}") } else { magnitude }
}

/// The digits of the shortest decimal for a non-zero float, and the power of ten of the last one.
fn shortest(x: &Dyadic, format: Format) -> (UBig, i64) {
    // Count in quarters of the last place: below a power of two the neighbour is half as far away.
    let (quarters, quarter) = (&x.mantissa << 2, x.exponent - 2);
    let starts_binade =
        x.mantissa == UBig::ONE << format.fraction_bits() && x.exponent > format.least_exponent();
    let (low, high) = (&quarters - if starts_binade { 1u8 } else { 2 }, &quarters + 2u8);
    let wins_ties = !x.mantissa.bit(0);

    // Start with at least one digit too many, so that the last digit dropped settles the rounding.
    let mut power = (quarter as f64 * std::f64::consts::LOG10_2).floor() as i64 - 1;
    let factor = |twos: i64, tens: i64| UBig::from(10u8).pow(tens.max(0) as usize) << twos.max(0) as usize;
    let (multiplier, divisor) = (factor(quarter, -power), factor(-quarter, power));
    let [(mut digits, _), (low, low_rest), (high, high_rest)] =
        [quarters, low, high].map(|count| (count * &multiplier).div_rem(&divisor));
    let mut least = low + u8::from(!(low_rest.is_zero() && wins_ties));
    let mut greatest = high - u8::from(high_rest.is_zero() && !wins_ties);

    let mut dropped = 0;
    loop {
        let (next_least, next_greatest) = ((&least + 9u8) / 10u8, &greatest / 10u8);
        if next_least > next_greatest || digits < UBig::from(10u8) {
            return ((digits + u8::from(dropped >= 5)).clamp(least, greatest), power);
        }
        (digits, dropped) = digits.div_rem(10u8);
        (least, greatest, power) = (next_least, next_greatest, power + 1);
    }
}

/// `digits * 10^power`, with a point or an exponent.
fn layout(digits: &str, power: i64) -> String {
    let leading = power + digits.len() as i64 - 1;
    let digits = digits.trim_end_matches('0');
    let whole = leading.unsigned_abs() as usize + 1;
    match leading {
        _ if !POSITIONAL.contains(&leading) => format!("{}e{leading}", point_after_first(digits)),
        ..0 => format!("0.{}{digits}", "0".repeat(whole - 2)),
        _ if digits.len() <= whole => format!("{digits:0<whole$}.0"),
        _ => format!("{}.{}", &digits[..whole], &digits[whole..]),
    }
}

/// The magnitude of a non-zero number, with a leading 1.
fn hexadecimal(x: &Dyadic) -> String {
    let fraction_bits = x.mantissa.bit_len() - 1;
    let digits = format!("{:x}", &x.mantissa << (fraction_bits.next_multiple_of(4) - fraction_bits));
    format!("0x{}p{}", point_after_first(digits.trim_end_matches('0')), x.top() - 1)
}

fn point_after_first(digits: &str) -> String {
    match digits.split_at(1) {
        (first, "") => first.to_owned(),
        (first, rest) => format!("{first}.{rest}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_general_path_agrees_with_the_standard_library() {
        let mut rng = fastrand::Rng::with_seed(1);
        let powers_of_two = (0..2048u64).map(|field| f64::from_bits(field << 52));
        let powers_of_ten = (-324..309).map(|power| format!("1e{power}").parse().unwrap());
        let random: Vec<_> = (0..2000)
            .flat_map(|_| {
                [f64::from_bits(rng.u64(..)), f32::from_bits(rng.u32(..)).into(), rng.i64(..) as f64 / 4096.0]
            })
            .collect();
        for x in powers_of_two.chain(powers_of_ten).chain(random).filter(|x| !x.is_nan()) {
            for double in [x.next_down(), x, x.next_up()] {
                assert_eq!(text(&double.into()), format!("{double:?}"));
            }
            for single in [(x as f32).next_down(), x as f32, (x as f32).next_up()] {
                assert_eq!(text(&single.into()), format!("{single:?}"));
            }
        }
    }
}
