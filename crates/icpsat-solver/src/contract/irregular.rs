//! Images of the float operators that are not worth a preimage of their own.

use icpsat_num::{Format, Interval, Op, Rank};

use super::{Cell, RESULT, Relation};

pub(super) fn image(relation: &Relation, cell: &Cell) -> Interval {
    let format = relation.scales[RESULT].sort().format().expect("a float operator");
    let operands = &cell[1..relation.scales.len()];
    let (z, x, y) = (cell[RESULT], cell[1], cell[2]);
    match relation.op {
        // NaN is on top, so the lesser rank skips it.
        Op::FpMin => z.meet(Interval::new(x.lo.min(y.lo), x.hi.min(y.hi))),
        Op::FpMax => maximum(format, z, x, y),
        _ if operands.iter().all(|operand| operand.is_point()) => {
            z.meet(Interval::point(relation.evaluate(&[x.lo, y.lo, cell[3].lo][..operands.len()])))
        }
        _ if operands.iter().any(|operand| operand.lo == format.nan_rank()) => {
            z.meet(Interval::point(format.nan_rank()))
        }
        Op::FpRem => remainder(format, z, x, y),
        _ if operands.iter().all(|&operand| is_finite(format, operand)) => {
            z.meet(fused(relation, x, y, cell[3]))
        }
        _ => z,
    }
}

fn is_finite(format: Format, x: Interval) -> bool {
    magnitude(x) < format.infinity_rank()
}

fn magnitude(x: Interval) -> Rank {
    x.hi.max(!x.lo)
}

fn maximum(format: Format, z: Interval, x: Interval, y: Interval) -> Interval {
    let beside_nan = |own: Interval, other: Interval| {
        if other.hi == format.nan_rank() { z.meet(own) } else { Interval::EMPTY }
    };
    let (a, b) = (x.meet(format.numbers()), y.meet(format.numbers()));
    let both = if a.is_empty() || b.is_empty() {
        Interval::EMPTY
    } else {
        Interval::new(a.lo.max(b.lo), a.hi.max(b.hi))
    };
    z.meet(both).join(beside_nan(x, y)).join(beside_nan(y, x))
}

/// A remainder is no larger than the dividend, nor than half the divisor.
fn remainder(format: Format, z: Interval, x: Interval, y: Interval) -> Interval {
    let half_divisor = format.nearest_rank(format.to_f64(magnitude(y)) / 2.0);
    let largest = magnitude(x).min(half_divisor).min(format.infinity_rank().previous());
    let has_zero = y.lo <= Rank::ZERO && y.hi >= Rank::NEGATIVE_ZERO;
    let defined = is_finite(format, x) && !has_zero && y.hi != format.nan_rank();
    let nan = if defined { Interval::EMPTY } else { Interval::point(format.nan_rank()) };
    z.meet(Interval::new(!largest, largest)).join(z.meet(nan))
}

/// The exact `x * y + addend` has its extremes at corners, but a zero there does not fix the sign of all.
fn fused(relation: &Relation, x: Interval, y: Interval, addend: Interval) -> Interval {
    let corners = [[x.lo, y.lo], [x.lo, y.hi], [x.hi, y.lo], [x.hi, y.hi]];
    let results = |addend| corners.map(|[x, y]| relation.evaluate(&[x, y, addend])).into_iter();
    let (lo, hi) =
        (results(addend.lo).fold(Rank::MAX, Rank::min), results(addend.hi).fold(Rank::MIN, Rank::max));
    Interval::new(if lo == Rank::ZERO { !lo } else { lo }, if hi == Rank::NEGATIVE_ZERO { !hi } else { hi })
}
