//! Operands for the tests, and the loop that compares the operators with a second opinion.

use fastrand::Rng;
use icpsat_num::{BitVec, Float, Format, Op, RoundingMode, Signedness, Sort, UBig, Value};

pub(crate) const SIGNEDNESSES: [Signedness; 2] = [Signedness::Unsigned, Signedness::Signed];

/// Integer widths for conversions: the usual ones, and those beside a word's end.
const INTEGER_WIDTHS: [u32; 7] = [1, 8, 32, 63, 64, 65, 128];

pub(crate) fn format(exponent: u32, significand: u32) -> Format {
    Format::new(exponent, significand).unwrap()
}

/// The values of x87's extended format, without its explicit leading bit.
pub(crate) fn extended() -> Format {
    format(15, 64)
}

pub(crate) fn tiny_formats() -> [Format; 6] {
    [format(2, 2), format(2, 3), format(3, 2), format(2, 4), format(3, 3), format(4, 2)]
}

pub(crate) fn from_bits(format: Format, bits: impl Into<UBig>) -> Float {
    Float::from_bits(format, &BitVec::new(format.width(), bits))
}

pub(crate) fn bits(float: &Float) -> u128 {
    float.to_bits().unsigned().try_into().unwrap()
}

pub(crate) fn from_fields(format: Format, negative: bool, exponent: u64, fraction: UBig) -> Float {
    let upper = u64::from(negative) << format.exponent_bits() | exponent;
    from_bits(format, UBig::from(upper) << (format.significand_bits() as usize - 1) | fraction)
}

/// Each value of a small format, once.
pub(crate) fn all_floats(format: Format) -> Vec<Float> {
    let numbers = (0..1u32 << format.width()).map(|bits| from_bits(format, bits)).filter(|x| !x.is_nan());
    numbers.chain([Float::nan(format)]).collect()
}

/// A number below `2^width`. Long runs of equal bits make ties, carries and exact results common.
pub(crate) fn random_bits(rng: &mut Rng, width: u32) -> UBig {
    let width = width as usize;
    let ones = |count: usize| (UBig::ONE << count) - 1u8;
    let bytes: Vec<u8> = (0..width.div_ceil(8)).map(|_| rng.u8(..)).collect();
    let noise = UBig::from_le_bytes(&bytes) & ones(width);
    match rng.u8(..8) {
        0 => UBig::ZERO,
        1 => ones(width) ^ ones(rng.usize(..=width.min(2))),
        2 => UBig::ONE << rng.usize(..width),
        3 => ones(rng.usize(..=width)) ^ ones(rng.usize(..=width)),
        4 => noise >> rng.usize(..width),
        5 => noise & (ones(width) ^ ones(rng.usize(..width))),
        _ => noise,
    }
}

/// A float near an end of the range, near one, among the integers, or anywhere.
pub(crate) fn random_float(rng: &mut Rng, format: Format) -> Float {
    let (bias, precision) = (format.bias(), i64::from(format.significand_bits()));
    let top = 2 * bias + 1;
    let exponent = match rng.u8(..9) {
        0 => rng.i64(0..=1),
        1 => rng.i64(0..=precision),
        2 => top - rng.i64(0..=2),
        3 | 4 => bias + rng.i64(-2..=2),
        5 => bias + rng.i64(-precision - 2..=precision + 2),
        6 => bias + i64::from(rng.choice(INTEGER_WIDTHS).unwrap()) - rng.i64(0..=2),
        7 => bias + rng.choice([-1, 1]).unwrap() * (bias / 2 + rng.i64(-2..=precision / 2)),
        _ => rng.i64(0..=top),
    };
    let fraction = random_bits(rng, format.significand_bits() - 1);
    from_fields(format, rng.bool(), exponent.clamp(0, top) as u64, fraction)
}

/// Zero, the ends of the subnormal and normal ranges, one and infinity, each of both signs, and NaN.
pub(crate) fn boundary_floats(format: Format) -> Vec<Float> {
    let (bias, full) = (format.bias() as u64, BitVec::ones(format.significand_bits() - 1).unsigned().clone());
    let fields = [
        (0, UBig::ZERO),
        (0, UBig::ONE),
        (0, full.clone()),
        (1, UBig::ZERO),
        (bias, UBig::ZERO),
        (2 * bias, full),
        (2 * bias + 1, UBig::ZERO),
    ];
    let signed = |(exponent, fraction): (u64, UBig)| {
        [false, true].map(|negative| from_fields(format, negative, exponent, fraction.clone()))
    };
    fields.into_iter().flat_map(signed).chain([Float::nan(format)]).collect()
}

/// Every operator on floats, with conversions to these formats and widths.
pub(crate) fn float_operators(formats: &[Format], widths: &[u32]) -> Vec<Op> {
    use Op::*;
    let mut ops = vec![Eq, FpNeg, FpAbs, FpRem, FpMin, FpMax, FpLe, FpLt, FpEq, FpIsNegative];
    for mode in RoundingMode::ALL {
        ops.extend([FpAdd, FpSub, FpMul, FpDiv, FpFma, FpSqrt, FpRound].map(|op| op(mode)));
        ops.extend(formats.iter().map(|&format| FpToFp(format, mode)));
        ops.extend(widths.iter().flat_map(|&width| SIGNEDNESSES.map(|sign| FpToInt(sign, width, mode))));
    }
    ops
}

/// How many floats the operator takes.
pub(crate) fn arity(op: Op) -> usize {
    (1..=3).find(|&count| op.result_sort(&vec![Sort::Float(Format::HALF); count]).is_some()).unwrap()
}

/// Asserts what an operator gives.
#[track_caller]
pub(crate) fn check(op: Op, operands: &[&Value], expected: &Value) {
    assert_eq!(&op.apply(operands), expected, "{op:?} of {operands:#x?}");
}

/// A second opinion, which may lack some operations.
pub(crate) trait Reference {
    fn on_floats(&self, op: Op, operands: &[&Float]) -> Option<Value>;
    fn on_integer(&self, vector: &BitVec, signedness: Signedness, mode: RoundingMode) -> Option<Float>;
}

/// Compares with `reference` on all pairs of boundary values, and on `count` random operands.
pub(crate) fn compare(format: Format, count: usize, reference: &impl Reference) {
    let mut rng = Rng::with_seed(format.width().into());
    let boundary = boundary_floats(format);
    let mut triples = Vec::new();
    for (a, b) in boundary.iter().flat_map(|a| boundary.iter().map(move |b| (a, b))) {
        triples.push([a, b, rng.choice(&boundary).unwrap()].map(Float::clone));
    }
    for _ in 0..count {
        let [a, b, c] = [(); 3].map(|()| random_float(&mut rng, format));
        // Make some sums and fused products cancel.
        triples.push(match rng.u8(..8) {
            0 => [from_bits(format, a.neg().to_bits().unsigned() ^ rng.u8(..4)), a, c],
            1 => [a.clone(), b.clone(), a.mul(&b, RoundingMode::TowardZero).neg()],
            _ => [a, b, c],
        });
    }

    let formats = [Format::HALF, Format::SINGLE, Format::DOUBLE, extended(), Format::QUAD];
    let mut compared = 0;
    for op in float_operators(&formats, &INTEGER_WIDTHS) {
        let arity = arity(op);
        for triple in &triples {
            if let Some(expected) = reference.on_floats(op, &triple.each_ref()[..arity]) {
                check(op, &triple.clone().map(Value::Float).each_ref()[..arity], &expected);
                compared += 1;
            }
        }
    }
    assert!(compared > triples.len(), "the reference has hardly an opinion");

    for width in INTEGER_WIDTHS.into_iter().cycle().take(count) {
        let vector = BitVec::new(width, random_bits(&mut rng, width));
        for (sign, mode) in SIGNEDNESSES.into_iter().flat_map(|sign| RoundingMode::ALL.map(|m| (sign, m))) {
            if let Some(expected) = reference.on_integer(&vector, sign, mode) {
                check(Op::IntToFp(sign, format, mode), &[&vector.clone().into()], &expected.into());
            }
        }
    }
}
