//! The standard formats in every mode against LLVM's software floats, which have no square root.

use std::cmp::Ordering;
use std::marker::PhantomData;

use icpsat_num::{BitVec, Float, Format, Op, RoundingMode, Signedness, Value};
use rustc_apfloat::ieee::{DoubleS, HalfS, IeeeFloat, QuadS, Semantics, SingleS};
use rustc_apfloat::{Float as _, FloatConvert, Round, StatusAnd};

use crate::samples::{Reference, bits, compare, extended, format, from_bits};

struct ExtendedS;

impl Semantics for ExtendedS {
    const BITS: usize = 79;
    const EXP_BITS: usize = 15;
}

struct Apfloat<S>(PhantomData<S>);

fn format_of<S: Semantics>() -> Format {
    format(S::EXP_BITS as u32, S::PRECISION as u32)
}

fn ours<S: Semantics>(result: StatusAnd<IeeeFloat<S>>) -> Float {
    from_bits(format_of::<S>(), result.value.to_bits())
}

fn round(mode: RoundingMode) -> Round {
    match mode {
        RoundingMode::NearestEven => Round::NearestTiesToEven,
        RoundingMode::NearestAway => Round::NearestTiesToAway,
        RoundingMode::Up => Round::TowardPositive,
        RoundingMode::Down => Round::TowardNegative,
        RoundingMode::TowardZero => Round::TowardZero,
    }
}

impl<S: Semantics> Reference for Apfloat<S> {
    fn on_floats(&self, op: Op, operands: &[&Float]) -> Option<Value> {
        let x = |i: usize| IeeeFloat::<S>::from_bits(bits(operands[i]));
        Some(match op {
            Op::FpAdd(mode) => ours(x(0).add_r(x(1), round(mode))).into(),
            Op::FpSub(mode) => ours(x(0).sub_r(x(1), round(mode))).into(),
            Op::FpMul(mode) => ours(x(0).mul_r(x(1), round(mode))).into(),
            Op::FpDiv(mode) => ours(x(0).div_r(x(1), round(mode))).into(),
            Op::FpFma(mode) => ours(x(0).mul_add_r(x(1), x(2), round(mode))).into(),
            Op::FpRem => ours(x(0).ieee_rem(x(1))).into(),
            Op::FpRound(mode) => ours(x(0).round_to_integral(round(mode))).into(),
            Op::FpLe => x(0).partial_cmp(&x(1)).is_some_and(Ordering::is_le).into(),
            Op::FpLt => (x(0) < x(1)).into(),
            Op::FpEq => (x(0) == x(1)).into(),
            Op::FpToFp(format, mode) => match format {
                Format::HALF => ours::<HalfS>(x(0).convert_r(round(mode), &mut false)),
                Format::SINGLE => ours::<SingleS>(x(0).convert_r(round(mode), &mut false)),
                Format::DOUBLE => ours::<DoubleS>(x(0).convert_r(round(mode), &mut false)),
                Format::QUAD => ours::<QuadS>(x(0).convert_r(round(mode), &mut false)),
                _ => ours::<ExtendedS>(x(0).convert_r(round(mode), &mut false)),
            }
            .into(),
            Op::FpToInt(Signedness::Unsigned, width, mode) => {
                BitVec::new(width, x(0).to_u128_r(width as usize, round(mode), &mut false).value).into()
            }
            // One signed bit would be asked for as zero unsigned ones.
            Op::FpToInt(Signedness::Signed, width @ 2.., mode) => {
                BitVec::new(width, x(0).to_i128_r(width as usize, round(mode), &mut false).value as u128)
                    .into()
            }
            _ => return None,
        })
    }

    fn on_integer(&self, vector: &BitVec, signedness: Signedness, mode: RoundingMode) -> Option<Float> {
        let integer = vector.integer(signedness);
        Some(ours::<S>(match signedness {
            Signedness::Signed => IeeeFloat::from_i128_r(integer.try_into().unwrap(), round(mode)),
            Signedness::Unsigned => IeeeFloat::from_u128_r(integer.try_into().unwrap(), round(mode)),
        }))
    }
}

const SAMPLES: usize = 1000;

#[test]
fn half() {
    compare(Format::HALF, SAMPLES, &Apfloat::<HalfS>(PhantomData));
}

#[test]
fn single() {
    compare(Format::SINGLE, SAMPLES, &Apfloat::<SingleS>(PhantomData));
}

#[test]
fn double() {
    compare(Format::DOUBLE, SAMPLES, &Apfloat::<DoubleS>(PhantomData));
}

#[test]
fn x87() {
    compare(extended(), SAMPLES, &Apfloat::<ExtendedS>(PhantomData));
}

#[test]
fn quad() {
    compare(Format::QUAD, SAMPLES, &Apfloat::<QuadS>(PhantomData));
}
