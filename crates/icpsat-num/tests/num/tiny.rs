//! Every operation on every value of the tiny formats, in every mode, against exact rationals.

use icpsat_num::{BitVec, Float, Format, IBig, Op, RBig, RoundingMode, Signedness, Value};

use crate::rational::{Definition, Real};
use crate::samples::{
    all_floats, arity, bits, check, float_operators, format, from_bits, random_float, tiny_formats,
};

fn exhaust(format: Format, ops: impl IntoIterator<Item = Op>) {
    let definition = Definition::new(format);
    let floats = all_floats(format);
    let reals: Vec<_> = floats.iter().map(Real::of).collect();
    let values: Vec<_> = floats.into_iter().map(Value::Float).collect();
    for op in ops {
        let arity = arity(op);
        for tuple in 0..values.len().pow(arity as u32) {
            let indices = [0, 1, 2].map(|place| tuple / values.len().pow(place) % values.len());
            let expected = definition.apply(op, &indices.map(|i| &reals[i])[..arity]);
            check(op, &indices.map(|i| &values[i])[..arity], &expected);
        }
    }
}

#[test]
fn unary_and_binary_operations() {
    for format in tiny_formats() {
        let ops = float_operators(&tiny_formats(), &[1, 2, 3, 4, 8, 9]);
        exhaust(format, ops.into_iter().filter(|&op| arity(op) <= 2));
    }
}

#[test]
fn unary_operations_with_room_for_ties() {
    for source in [format(2, 6), format(4, 5), format(5, 3)] {
        let ops = float_operators(&[format(2, 2), format(3, 3), format(4, 2)], &[1, 2, 5, 16]);
        exhaust(source, ops.into_iter().filter(|&op| arity(op) == 1));
    }
}

#[test]
fn fused_multiply_add() {
    for format in tiny_formats() {
        exhaust(format, RoundingMode::ALL.map(Op::FpFma));
    }
}

#[test]
fn integers_round_once() {
    for format in tiny_formats() {
        let definition = Definition::new(format);
        for (width, mode) in [1, 2, 4, 10].into_iter().flat_map(|w| RoundingMode::ALL.map(|mode| (w, mode))) {
            for bits in 0..1u32 << width {
                let signed = (bits << (32 - width)) as i32 >> (32 - width);
                for (sign, integer) in [(Signedness::Unsigned, bits as i32), (Signedness::Signed, signed)] {
                    let expected = definition.round(&Real::new(integer.into(), false), mode);
                    check(
                        Op::IntToFp(sign, format, mode),
                        &[&BitVec::new(width, bits).into()],
                        &expected.into(),
                    );
                }
            }
        }
    }
}

#[test]
fn ratios_round_once() {
    for format in tiny_formats() {
        let definition = Definition::new(format);
        for denominator in [1u32, 3, 10, 16, 255, 1024, 100_000] {
            for ratio in (-300..=300).map(|n| RBig::from_parts(IBig::from(n), denominator.into())) {
                for mode in RoundingMode::ALL {
                    let expected = definition.round(&Real::new(ratio.clone(), false), mode);
                    assert_eq!(Float::from_ratio(format, mode, &ratio), expected, "{ratio} {mode:?}");
                }
            }
        }
    }
}

#[test]
fn encodings_survive_except_for_the_payload_of_nan() {
    for format in tiny_formats() {
        let fraction_bits = format.significand_bits() - 1;
        let infinity = ((1u128 << format.exponent_bits()) - 1) << fraction_bits;
        let sign = 1 << (format.width() - 1);
        for encoding in 0..2 * sign {
            let (float, magnitude) = (from_bits(format, encoding), encoding & !sign);
            let kept = if magnitude > infinity { infinity | 1 << (fraction_bits - 1) } else { encoding };
            assert_eq!(float.is_nan(), magnitude > infinity);
            assert_eq!(float.is_infinite(), magnitude == infinity);
            assert_eq!(float.is_zero(), magnitude == 0);
            let decoded = Op::FromBits(format).apply(&[&BitVec::new(format.width(), encoding).into()]);
            check(Op::ToBits, &[&decoded], &BitVec::new(format.width(), kept).into());
        }
        assert_eq!(bits(&Float::infinity(format, true)), sign | infinity);
        assert_eq!(bits(&Float::largest(format, false)), infinity - 1);
        assert_eq!(bits(&Float::least_normal(format)), 1 << fraction_bits);
        assert_eq!(bits(&Float::zero(format, true)), sign);
    }
}

/// The same definition is the only second opinion on long significands, and on most square roots.
#[test]
fn samples_of_long_significands() {
    let mut rng = fastrand::Rng::with_seed(1);
    for format in [format(5, 11), format(6, 64), format(7, 113), format(5, 200)] {
        let definition = Definition::new(format);
        for op in float_operators(&[], &[200]) {
            for _ in 0..if matches!(op, Op::FpSqrt(_)) { 20 } else { 4 } {
                let floats = [(); 3].map(|()| random_float(&mut rng, format));
                let expected = definition.apply(op, &floats.each_ref().map(Real::of).each_ref()[..arity(op)]);
                check(op, &floats.map(Value::Float).each_ref()[..arity(op)], &expected);
            }
        }
    }
}
