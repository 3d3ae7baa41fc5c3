//! The bit-level circuit of every operator on scalars, written once over [`Gates`].
//!
//! A word has its least significant bit first. A truth value is one bit, a rounding mode its index in
//! three bits, and a float its IEEE encoding. On [valid](is_valid) words, a circuit computes the valid
//! word of what [`Op::apply`] gives; in particular there is only one NaN, so identity is equality of bits.
//!
//! ```
//! use icpsat_num::{Float, Format, Op, RoundingMode, Sort};
//! use icpsat_term::circuit::{self, Network};
//!
//! let (mut network, sort) = (Network::default(), Sort::Float(Format::SINGLE));
//! let x = network.inputs(sort);
//! let three = circuit::constant(&network, &Float::from(3f32).into());
//! let times = Op::FpMul(RoundingMode::NearestEven);
//! let product = circuit::blast(&mut network, times, &[sort; 2], &[&x, &three]);
//! assert_eq!(product, circuit::blast(&mut network, times, &[sort; 2], &[&three, &x]));
//! ```

mod builder;
mod encoding;
mod float;
mod formula;
mod gates;
mod network;
mod size;
mod word;

use icpsat_num::{Format, Op, Signedness, Sort};

use builder::Builder;
pub use encoding::{at_most, constant, decode, is_valid};
pub use formula::bit_formula;
pub use gates::Gates;
pub use network::{Network, Node, NodeId, Wire};
pub use size::size_estimate;

/// The word of an operator's result, from the words of its operands, which have these sorts.
///
/// A few of the gates made may not lead to the result, such as those of the remainder in a division.
///
/// # Panics
/// If [`Op::result_sort`] refuses the sorts, an array is involved, or a word does not have its sort's width.
pub fn blast<G: Gates>(gates: &mut G, op: Op, sorts: &[Sort], operands: &[&[G::Bit]]) -> Vec<G::Bit> {
    use Op::*;
    assert!(size_estimate(op, sorts) < u64::MAX, "{op:?} on {sorts:?} has no circuit");
    let widths = sorts.iter().map(|sort| sort.width() as usize);
    assert!(widths.eq(operands.iter().map(|word| word.len())), "the words do not fit {sorts:?}");
    let c = Builder::new(gates);
    match (op, operands) {
        (Not | BvNot, &[a]) => builder::complement(a),
        (And, _) => vec![c.all(&operands.concat())],
        (Or, _) => vec![c.any(&operands.concat())],
        (Ite, &[condition, a, b]) => c.select(condition[0], a, b),
        (Eq, &[a, b]) => vec![c.equal(a, b)],

        (BvAnd, &[a, b]) => c.bitwise(Builder::and, a, b),
        (BvOr, &[a, b]) => c.bitwise(Builder::or, a, b),
        (BvXor, &[a, b]) => c.bitwise(Builder::xor, a, b),
        (BvAdd, &[a, b]) => c.add(a, b, c.zero, a.len()),
        (BvSub, &[a, b]) => c.subtract(a, b),
        (BvMul, &[a, b]) => c.multiply(a, b, a.len()),
        (BvDiv(signedness), &[a, b]) => c.quotient(signedness, a, b),
        (BvRem(signedness), &[a, b]) => c.remainder(signedness, a, b),
        (BvShl, &[a, amount]) => c.shift_left(a, amount),
        (BvShr(signedness), &[a, amount]) => c.shift_right(a, amount, c.sign(signedness, a)),
        (BvLe(signedness), &[a, b]) => vec![!c.integer_less(signedness, b, a)],
        (Concat, &[high, low]) => [low, high].concat(),
        (Extract { high, low }, &[a]) => a[low as usize..=high as usize].to_vec(),
        (Extend(signedness, width), &[a]) => {
            [a, &vec![c.sign(signedness, a); width as usize - a.len()]].concat()
        }

        (IntToFp(signedness, format, mode), &[a]) => c.integer_to_float(signedness, a, format, mode),
        (FromBits(format), &[a]) => c.with_canonical_nan(format, a),
        (ToBits, &[a]) => a.to_vec(),
        (FpIsNegative, &[a]) => vec![c.sign(Signedness::Signed, a)],
        _ => on_floats(&c, op, sorts[0].format().expect("the other operators take floats"), operands),
    }
}

fn on_floats<G: Gates>(c: &Builder<G>, op: Op, format: Format, operands: &[&[G::Bit]]) -> Vec<G::Bit> {
    use Op::*;
    let floats: Vec<_> = operands.iter().map(|word| c.unpack(format, word)).collect();
    match (op, &floats[..]) {
        (FpNeg, [a]) => a.with_sign(c.and(!a.negative, !a.nan)),
        (FpAbs, [a]) => a.with_sign(c.zero),
        (FpAdd(mode), [a, b]) => c.float_add(a, b, mode),
        (FpSub(mode), [a, b]) => c.float_add(a, &b.negated(), mode),
        (FpMul(mode), [a, b]) => c.float_multiply(a, b, mode),
        (FpDiv(mode), [a, b]) => c.float_divide(a, b, mode),
        (FpFma(mode), [a, b, addend]) => c.fused_multiply_add(a, b, addend, mode),
        (FpSqrt(mode), [a]) => c.square_root(a, mode),
        (FpRound(mode), [a]) => c.round_to_integral(a, mode),
        (FpRem, [a, b]) => c.float_remainder(a, b),
        (FpMin, [a, b]) => c.minimum(a, b),
        (FpMax, [a, b]) => c.maximum(a, b),
        (FpLe, [a, b]) => vec![c.float_at_most(a, b)],
        (FpLt, [a, b]) => vec![c.float_less(a, b)],
        (FpEq, [a, b]) => vec![c.float_equal(a, b)],
        (FpToFp(target, mode), [a]) => c.convert(a, target, mode),
        (FpToInt(signedness, width, mode), [a]) => c.float_to_integer(a, signedness, width as usize, mode),
        _ => unreachable!("{op:?} has a circuit for all operands that it takes"),
    }
}
