//! Float32 and Float64 against the processor, which rounds to nearest-even.

use icpsat_num::RoundingMode::{Down, NearestAway, NearestEven, TowardZero, Up};
use icpsat_num::Signedness::{Signed, Unsigned};
use icpsat_num::{BitVec, Float, Format, Op, RoundingMode, Signedness, Value};

use crate::samples::{Reference, bits, compare};

macro_rules! against_hardware {
    ($test:ident, $native:ty, $format:expr) => {
        #[test]
        fn $test() {
            struct Hardware;

            impl Reference for Hardware {
                fn on_floats(&self, op: Op, operands: &[&Float]) -> Option<Value> {
                    let x = |i: usize| <$native>::from_bits(bits(operands[i]).try_into().unwrap());
                    let float = |result: $native| Float::from(result).into();
                    let vector = |width, bits: u128| BitVec::new(width, bits).into();
                    Some(match op {
                        Op::FpNeg => float(-x(0)),
                        Op::FpAbs => float(x(0).abs()),
                        Op::FpAdd(NearestEven) => float(x(0) + x(1)),
                        Op::FpSub(NearestEven) => float(x(0) - x(1)),
                        Op::FpMul(NearestEven) => float(x(0) * x(1)),
                        Op::FpDiv(NearestEven) => float(x(0) / x(1)),
                        Op::FpFma(NearestEven) => float(x(0).mul_add(x(1), x(2))),
                        Op::FpSqrt(NearestEven) => float(x(0).sqrt()),
                        Op::FpRound(NearestEven) => float(x(0).round_ties_even()),
                        Op::FpRound(NearestAway) => float(x(0).round()),
                        Op::FpRound(Up) => float(x(0).ceil()),
                        Op::FpRound(Down) => float(x(0).floor()),
                        Op::FpRound(TowardZero) => float(x(0).trunc()),
                        // The processor may return either of two zeros.
                        Op::FpMin if x(0) != x(1) => float(x(0).min(x(1))),
                        Op::FpMax if x(0) != x(1) => float(x(0).max(x(1))),
                        Op::FpLe => (x(0) <= x(1)).into(),
                        Op::FpLt => (x(0) < x(1)).into(),
                        Op::FpEq => (x(0) == x(1)).into(),
                        Op::FpToFp(Format::SINGLE, NearestEven) => Float::from(x(0) as f32).into(),
                        Op::FpToFp(Format::DOUBLE, _) => Float::from(x(0) as f64).into(),
                        Op::FpToInt(Signed, 8, TowardZero) => vector(8, x(0) as i8 as u128),
                        Op::FpToInt(Signed, 32, Down) => vector(32, x(0).floor() as i32 as u128),
                        Op::FpToInt(Signed, 64, TowardZero) => vector(64, x(0) as i64 as u128),
                        Op::FpToInt(Signed, 128, TowardZero) => vector(128, x(0) as i128 as u128),
                        Op::FpToInt(Unsigned, 32, Up) => vector(32, x(0).ceil() as u32 as u128),
                        Op::FpToInt(Unsigned, 64, TowardZero) => vector(64, x(0) as u64 as u128),
                        Op::FpToInt(Unsigned, 128, TowardZero) => vector(128, x(0) as u128),
                        _ => return None,
                    })
                }

                fn on_integer(&self, vector: &BitVec, sign: Signedness, mode: RoundingMode) -> Option<Float> {
                    let integer = vector.integer(sign);
                    let result = match sign {
                        Signed => i128::try_from(integer).unwrap() as $native,
                        Unsigned => u128::try_from(integer).unwrap() as $native,
                    };
                    (mode == NearestEven).then(|| result.into())
                }
            }

            compare($format, 5000, &Hardware);
        }
    };
}

against_hardware!(single, f32, Format::SINGLE);
against_hardware!(double, f64, Format::DOUBLE);
