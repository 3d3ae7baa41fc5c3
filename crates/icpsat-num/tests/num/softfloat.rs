//! The standard formats in every mode against Berkeley SoftFloat.

use std::marker::PhantomData;

use icpsat_num::Signedness::{Signed, Unsigned};
use icpsat_num::{BitVec, Float, Format, Op, RoundingMode, Signedness, Value};
use softfloat_wrapper::{ExceptionFlags, F16, F32, F64, F128, Float as Soft, RoundingMode as Round};

use crate::samples::{Reference, bits, compare, format, from_bits};

struct SoftFloat<F>(PhantomData<F>);

fn ours<F: Soft<Payload: Into<u128>>>(result: F) -> Float {
    let format = format((F::SIGN_POS - F::EXPONENT_POS) as u32, F::EXPONENT_POS as u32 + 1);
    from_bits(format, result.to_bits().into())
}

fn round(mode: RoundingMode) -> Round {
    match mode {
        RoundingMode::NearestEven => Round::TiesToEven,
        RoundingMode::NearestAway => Round::TiesToAway,
        RoundingMode::Up => Round::TowardPositive,
        RoundingMode::Down => Round::TowardNegative,
        RoundingMode::TowardZero => Round::TowardZero,
    }
}

/// The result of a conversion to an integer, unless it is out of range: SoftFloat does not saturate.
fn in_range(width: u32, convert: impl Fn() -> u64) -> Option<Value> {
    let mut flags = ExceptionFlags::default();
    flags.set();
    let result = convert();
    flags.get();
    (!flags.is_invalid()).then(|| BitVec::new(width, result).into())
}

impl<F: Soft<Payload: Into<u128> + TryFrom<u128>>> Reference for SoftFloat<F> {
    fn on_floats(&self, op: Op, operands: &[&Float]) -> Option<Value> {
        let x = |i: usize| F::from_bits(bits(operands[i]).try_into().ok().unwrap());
        Some(match op {
            Op::FpAdd(mode) => ours(x(0).add(x(1), round(mode))).into(),
            Op::FpSub(mode) => ours(x(0).sub(x(1), round(mode))).into(),
            Op::FpMul(mode) => ours(x(0).mul(x(1), round(mode))).into(),
            Op::FpDiv(mode) => ours(x(0).div(x(1), round(mode))).into(),
            Op::FpFma(mode) => ours(x(0).fused_mul_add(x(1), x(2), round(mode))).into(),
            Op::FpSqrt(mode) => ours(x(0).sqrt(round(mode))).into(),
            Op::FpRem => ours(x(0).rem(x(1), Round::TiesToEven)).into(),
            Op::FpRound(mode) => ours(x(0).round_to_integral(round(mode))).into(),
            Op::FpLe => x(0).le(x(1)).into(),
            Op::FpLt => x(0).lt(x(1)).into(),
            Op::FpEq => x(0).eq(x(1)).into(),
            Op::FpToFp(Format::HALF, mode) => ours(x(0).to_f16(round(mode))).into(),
            Op::FpToFp(Format::SINGLE, mode) => ours(x(0).to_f32(round(mode))).into(),
            Op::FpToFp(Format::DOUBLE, mode) => ours(x(0).to_f64(round(mode))).into(),
            Op::FpToFp(Format::QUAD, mode) => ours(x(0).to_f128(round(mode))).into(),
            Op::FpToInt(Signed, 32, mode) => in_range(32, || x(0).to_i32(round(mode), false) as u64)?,
            Op::FpToInt(Signed, 64, mode) => in_range(64, || x(0).to_i64(round(mode), false) as u64)?,
            Op::FpToInt(Unsigned, 32, mode) => in_range(32, || x(0).to_u32(round(mode), false).into())?,
            Op::FpToInt(Unsigned, 64, mode) => in_range(64, || x(0).to_u64(round(mode), false))?,
            _ => return None,
        })
    }

    fn on_integer(&self, vector: &BitVec, signedness: Signedness, mode: RoundingMode) -> Option<Float> {
        let integer = vector.integer(signedness);
        Some(ours(match signedness {
            Signed => F::from_i64(integer.try_into().ok()?, round(mode)),
            Unsigned => F::from_u64(integer.try_into().ok()?, round(mode)),
        }))
    }
}

/// One test for all formats, since SoftFloat may keep its rounding mode in a global.
#[test]
fn standard_formats() {
    const SAMPLES: usize = 20_000;
    compare(Format::HALF, SAMPLES, &SoftFloat::<F16>(PhantomData));
    compare(Format::SINGLE, SAMPLES, &SoftFloat::<F32>(PhantomData));
    compare(Format::DOUBLE, SAMPLES, &SoftFloat::<F64>(PhantomData));
    compare(Format::QUAD, SAMPLES, &SoftFloat::<F128>(PhantomData));
}
