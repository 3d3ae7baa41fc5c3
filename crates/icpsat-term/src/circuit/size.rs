//! The size of a circuit, known before it is built.

use icpsat_num::{Format, Op, Sort};

use super::builder::bit_length;
use super::float::divided_bits;

/// An upper bound on the gates of an operator's circuit in a [`Network`](super::Network), plus the bits of its
/// result. It takes no account of constant operands, and is close for products, quotients and roots.
/// Where an array or a number is involved there is no circuit, and the size is `u64::MAX`.
///
/// # Panics
/// If [`Op::result_sort`] refuses the sorts.
pub fn size_estimate(op: Op, sorts: &[Sort]) -> u64 {
    use Op::*;
    let result = op.result_sort(sorts).unwrap_or_else(|| panic!("{op:?} does not apply to {sorts:?}"));
    let operand = sorts.last().copied().unwrap_or(result);
    let [width, result_width] = [operand, result].map(|sort| u64::from(sort.width()));
    let precision = operand.format().map_or(0, |format| u64::from(format.significand_bits()));
    let square = precision * precision;
    let gates = match op {
        Select | Store | ConstArray(_) => return u64::MAX,
        NumAdd | NumMul | NumPow(_) | NumLe | RealDiv | Elementary(_) | ToReal | Floor | FpToReal
        | RealToFp(..) => return u64::MAX,
        _ if operand.array().is_some() || operand.is_number() => return u64::MAX,
        Not | BvNot | Concat | Extract { .. } | Extend(..) | ToBits | FpIsNegative => 0,
        And | Or => 1,
        Ite | Eq | BvAnd | BvOr | BvXor | BvLe(_) => width + 1,
        BvAdd | BvSub => 2 * width,
        BvMul => 3 * width * width / 2,
        BvDiv(_) | BvRem(_) => 3 * width * width / 2 + 10 * width,
        BvShl | BvShr(_) => shifter(width),
        FpNeg | FpAbs | FromBits(_) | FpLe | FpLt | FpEq => width + FLAGS,
        FpMin | FpMax => 2 * width + FLAGS,
        FpAdd(_) | FpSub(_) => 2 * shifter(precision + 4) + 6 * width,
        FpMul(_) => 3 * square + 2 * shifter(precision + 2) + 2 * width,
        FpDiv(_) => 3 * square + 3 * shifter(precision + 2) + 6 * width,
        FpFma(_) => 3 * square + 2 * shifter(2 * precision + 4) + 15 * width + 2 * FLAGS,
        FpSqrt(_) => 3 * square / 2 + 2 * shifter(precision + 2) + 3 * width,
        FpRound(_) => 8 * width,
        FpRem => operand.format().map_or(0, remainder),
        FpToFp(format, _) => {
            shifter(precision) + shifter(u64::from(format.significand_bits()) + 2) + 2 * width
        }
        IntToFp(..) => shifter(width) + 2 * width,
        FpToInt(..) => shifter(result_width + 2) + 5 * result_width + 4 * width,
    };
    let rounder = match (op, result) {
        (Ite | FpNeg | FpAbs | FromBits(_) | FpMin | FpMax, _) => 0,
        (_, Sort::Float(format)) => 3 * result_width + 12 * u64::from(format.exponent_bits()) + FLAGS,
        _ => 0,
    };
    gates + rounder + result_width
}

/// Gates that no width multiplies: the classes of the operands, signs, and the decision to round up.
const FLAGS: u64 = 30;

fn shifter(width: u64) -> u64 {
    (width + 3) * bit_length(width.into()) as u64
}

/// Counts rows of a divider, which have three gates for each bit; those of a multiplier cost the same.
fn remainder(format: Format) -> u64 {
    let (power_bits, width) = (u64::from(format.exponent_bits()), u64::from(format.significand_bits()) + 1);
    let divided = power_bits.min(divided_bits(width as usize) as u64);
    let squarings = power_bits - divided;
    let for_dividend = if squarings == 0 { width / 2 + 2 } else { 2 * width };
    let rows = (1 << divided) + squarings * (3 * width / 2 + 3) + for_dividend;
    rows * (3 * width + 3) + 2 * shifter(width) + 10 * power_bits
}
