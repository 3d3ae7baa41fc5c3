//! The widest exponents. An operation that built a number as long as their range would never end.

use icpsat_num::RoundingMode::{Down, NearestEven, Up};
use icpsat_num::{BitVec, Float, Format, Op, RoundingMode, Signedness, UBig, Value};

use crate::samples::{arity, boundary_floats, check, float_operators, format, from_fields, random_float};

/// Moves a value to a format of equal precision. Exponent fields near zero, the bias and the top keep
/// their distance from that point; others have no counterpart.
fn transplant(x: &Float, to: Format) -> Option<Float> {
    let (from, bits) = (x.format(), x.to_bits());
    let fraction = bits.extract(from.significand_bits() - 2, 0).unsigned().clone();
    let field = bits.extract(from.width() - 2, from.significand_bits() - 1).to_u64() as i64;
    let zone = (0..=2).find(|zone| (field - zone * from.bias()).abs() < from.bias() / 8)?;
    Some(from_fields(to, x.is_negative(), (field + zone * (to.bias() - from.bias())) as u64, fraction))
}

/// The zones lie so far apart that only their order matters, to all operations but remainder and root.
#[test]
fn the_widest_exponents_behave_like_those_of_a_double() {
    let wide = format(Format::MAX_EXPONENT_BITS, 53);
    let mut rng = fastrand::Rng::with_seed(1);
    let ops = float_operators(&[Format::HALF], &[8, 64]);
    for op in ops.into_iter().filter(|op| !matches!(op, Op::FpRem | Op::FpSqrt(_))) {
        let mut compared = 0;
        while compared < 300 {
            let narrow: Vec<_> =
                (0..arity(op)).map(|_| random_float(&mut rng, Format::DOUBLE).into()).collect();
            let moved = |value: &Value| match value {
                Value::Float(x) if x.format() == Format::DOUBLE => transplant(x, wide).map(Value::Float),
                _ => Some(value.clone()),
            };
            let expected = moved(&op.apply(&narrow.iter().collect::<Vec<_>>()));
            if let (Some(operands), Some(expected)) =
                (narrow.iter().map(moved).collect::<Option<Vec<_>>>(), expected)
            {
                check(op, &operands.iter().collect::<Vec<_>>(), &expected);
                compared += 1;
            }
        }
    }
}

#[test]
fn remainders_and_roots_of_vast_powers_of_two() {
    for format in [format(32, 3), format(Format::MAX_EXPONENT_BITS, 113)] {
        let power = |n: i64| from_fields(format, false, (format.bias() + n) as u64, UBig::ZERO);
        let integer = |n: i32| Float::from_integer(format, NearestEven, &n.into());
        for n in (0..6).map(|below| format.bias() - below) {
            // Powers of two have period three modulo seven.
            assert_eq!(power(n).rem(&integer(7)), integer([1, 2, -3][(n % 3) as usize]));
            assert_eq!(power(n).rem(&power(-n + 1)), integer(0));
            assert_eq!(power(-n + 1).rem(&power(n)), power(-n + 1));
            for mode in RoundingMode::ALL {
                let mantissa = integer(1 + (n % 2) as i32).sqrt(mode);
                assert_eq!(power(n).sqrt(mode), mantissa.mul(&power(n / 2), mode));
            }
        }
    }
}

#[test]
fn the_largest_format_brackets_its_results() {
    let format = format(Format::MAX_EXPONENT_BITS, Format::MAX_SIGNIFICAND_BITS);
    let (largest, least) = (Float::largest(format, false), from_fields(format, false, 0, UBig::ONE));
    assert_eq!(largest.add(&least, Down), largest);
    assert_eq!(largest.add(&least, Up), Float::infinity(format, false));
    assert_eq!(least.fma(&least, &largest.neg(), Down), largest.neg());
    assert_eq!(least.div(&largest, Up), least);
    assert_eq!(least.to_integer(Signedness::Signed, 8, Up), BitVec::new(8, 1u8));
    let (below, above) = (largest.sqrt(Down), largest.sqrt(Up));
    assert_eq!(below.to_bits().unsigned() + 1u8, *above.to_bits().unsigned());
    assert!(
        below.mul(&below, Down).compare(&largest).unwrap().is_lt() && above.mul(&above, Up).is_infinite()
    );
    assert_eq!(largest.rem(&least), Float::zero(format, false));
    assert_eq!(Float::from(-0.375).convert(format, Up).to_string(), "-0.375");
    for x in boundary_floats(Format::QUAD) {
        assert_eq!(x.convert(format, Up).convert(Format::QUAD, Down), x);
    }
}
