//! The meaning of the operators on integers and reals.

use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use super::Real;
use crate::{Float, Op, Sort, Value};

/// The value of an operator whose operands are known, unless it cannot be worked out.
pub(crate) fn apply(op: Op, operands: &[&Value]) -> Option<Value> {
    let like_operands = |result: Real| match operands[0].sort() {
        Sort::Int => result.as_ratio().map(|it| it.numerator().clone().into()),
        _ => Some(result.into()),
    };
    let real = |position: usize| operands[position].to_real().expect("a number");
    match (op, operands) {
        (Op::Eq, [Value::Int(a), Value::Int(b)]) => Some((a == b).into()),
        (Op::NumLe, [Value::Int(a), Value::Int(b)]) => Some((a <= b).into()),
        (Op::NumAdd, [Value::Int(a), Value::Int(b)]) => Some((a + b).into()),
        (Op::Eq, _) => Some(real(0).compare(&real(1))?.is_eq().into()),
        (Op::NumLe, _) => Some(real(0).compare(&real(1))?.is_le().into()),
        (Op::NumAdd, _) => like_operands(real(0).add(&real(1))?),
        (Op::NumMul, _) => like_operands(real(0).mul(&real(1))?),
        (Op::NumPow(exponent), _) => like_operands(real(0).pow(exponent)?),
        (Op::RealDiv, _) => like_operands(real(0).mul(&real(1).inverse()?)?),
        (Op::Elementary(function), _) => like_operands(real(0).apply(function)?),
        (Op::ToReal, _) => Some(real(0).into()),
        (Op::Floor, _) => Some(real(0).monotone(RBig::floor)?.into()),
        (Op::RealToFp(format, mode), _) => {
            Some(real(0).monotone(|it| Float::from_ratio(format, mode, it))?.into())
        }
        (Op::FpToReal, [Value::Float(float)]) => Some(ratio(float)?.into()),
        _ => panic!("{op:?} does not apply to {operands:?}"),
    }
}

/// The value of a float, unless it is too long; zero for NaN and the infinities.
fn ratio(float: &Float) -> Option<RBig> {
    let Some(x) = float.finite().filter(|_| !float.is_zero()) else { return Some(RBig::ZERO) };
    let shift = usize::try_from(x.exponent.unsigned_abs()).ok().filter(|&shift| shift <= Real::MAX_BITS)?;
    let mantissa = if x.negative { -IBig::from(x.mantissa) } else { x.mantissa.into() };
    Some(if x.exponent < 0 {
        RBig::from_parts(mantissa, UBig::ONE << shift)
    } else {
        (mantissa << shift).into()
    })
}
