//! Floats: the operators that the hardware computes, and the one that is not monotone.

use icpsat_num::RoundingMode::NearestEven;
use icpsat_num::{Format, Interval, Op, Rank, Scale};

/// The result on a point, where the hardware gives it. An `f64` is more than twice as precise as an `f32`,
/// so it does no harm that these operators are then rounded twice.
#[inline]
pub(super) fn natively(op: Op, scale: Scale, point: &[Rank]) -> Option<Rank> {
    let Scale::Float(format @ (Format::SINGLE | Format::DOUBLE)) = scale else { return None };
    let (x, y) = (format.to_f64(point[0]), format.to_f64(point[point.len() - 1]));
    Some(match op {
        Op::FpNeg => format.nearest_rank(-x),
        Op::FpAbs => format.nearest_rank(x.abs()),
        Op::FpAdd(NearestEven) => format.nearest_rank(x + y),
        Op::FpSub(NearestEven) => format.nearest_rank(x - y),
        Op::FpMul(NearestEven) => format.nearest_rank(x * y),
        Op::FpDiv(NearestEven) => format.nearest_rank(x / y),
        Op::FpSqrt(NearestEven) => format.nearest_rank(x.sqrt()),
        Op::FpToFp(to, NearestEven) => to.nearest_rank(x),
        Op::FpLe => Rank((x <= y).into()),
        Op::FpLt => Rank((x < y).into()),
        Op::FpEq => Rank((x == y).into()),
        _ => return None,
    })
}

/// Ranks that cover the remainders of two pieces: none is larger than the dividend or half the divisor.
pub(super) fn remainders(scale: Scale, x: Interval, y: Interval) -> Interval {
    let format = scale.sort().format().expect("a remainder of floats");
    let [x, y] = [x, y].map(|piece| piece.hi.max(!piece.lo));
    if x >= format.infinity_rank() || y == Rank::ZERO || y == format.nan_rank() {
        return Interval::point(format.nan_rank());
    }
    let largest = x.min(format.nearest_rank(format.to_f64(y) / 2.0));
    Interval::new(!largest, largest)
}
