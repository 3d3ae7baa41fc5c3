//! Float operators and conversions with one operand.
//!
//! Each is monotone in rank on a few pieces. With NaN on top, one that rises and keeps NaN needs no
//! special case at all.

use icpsat_num::{Format, Interval, Op, Rank, RoundingMode, Scale};

use super::{Cell, RESULT, Relation, search};

pub(super) fn project(relation: &Relation, cell: &Cell, position: usize) -> Interval {
    let z = cell[RESULT];
    let mut projection = Interval::EMPTY;
    let mut add_piece = |domain: Interval, falling: bool| {
        let orient = |rank: Rank| if falling { !rank } else { rank };
        let part = if falling { !cell[1].meet(domain) } else { cell[1].meet(domain) };
        if part.is_empty() {
            return;
        }
        let at = |rank| evaluate(relation, orient(rank));
        projection = projection.join(if position == RESULT {
            z.meet(Interval::new(at(part.lo), at(part.hi)))
        } else {
            let guess = |result| guess(relation, result, falling).map(orient);
            let found = search::between(
                part,
                (|x| at(x) >= z.lo, || guess(z.lo)),
                (|x| at(x) <= z.hi, || guess(z.hi)),
            );
            if falling { !found } else { found }
        });
    };

    let (negative, positive) = (Interval::at_most(Rank::NEGATIVE_ZERO), Interval::at_least(Rank::ZERO));
    match (relation.op, relation.scales[1]) {
        (Op::FpAbs | Op::FpMul(_) | Op::ToBits | Op::FpIsNegative, _) => {
            add_piece(negative, true);
            add_piece(positive, false);
        }
        (Op::FpNeg | Op::FpToInt(..), Scale::Float(format)) => {
            add_piece(format.numbers(), relation.op == Op::FpNeg);
            add_piece(Interval::point(format.nan_rank()), false);
        }
        (Op::FpSqrt(_), _) => {
            add_piece(Interval::at_most(Rank::NEGATIVE_ZERO.previous()), false);
            add_piece(Interval::at_least(Rank::NEGATIVE_ZERO), false);
        }
        (Op::FromBits(format), bits) => {
            let sign = 1 << (format.width() - 1);
            let negative =
                Interval::new(bits.wrap(sign), bits.wrap(sign + i128::from(format.infinity_rank().0)));
            add_piece(Interval::at_most(negative.lo.previous()), false);
            add_piece(negative, true);
            add_piece(Interval::at_least(negative.hi.next()), false);
        }
        _ => add_piece(Interval::at_least(Rank::MIN), false),
    }
    projection
}

#[inline(always)]
fn evaluate(relation: &Relation, x: Rank) -> Rank {
    use RoundingMode::{NearestEven, TowardZero};
    use Scale::Float;
    const SINGLE: Format = Format::SINGLE;
    const DOUBLE: Format = Format::DOUBLE;
    // Integers of this width are exact in an `f64`.
    const EXACT: u32 = 53;
    match (relation.op, relation.scales[RESULT], relation.scales[1]) {
        (Op::FpNeg, _, Float(format)) if x != format.nan_rank() => !x,
        (Op::FpAbs, ..) => x.max(!x),
        (Op::FpMul(NearestEven), _, Float(format @ (SINGLE | DOUBLE))) => {
            format.nearest_rank(format.to_f64(x) * format.to_f64(x))
        }
        (Op::FpSqrt(NearestEven), _, Float(format @ (SINGLE | DOUBLE))) => {
            format.nearest_rank(format.to_f64(x).sqrt())
        }
        (Op::FpToFp(to, NearestEven), _, Float(from)) => to.nearest_rank(from.to_f64(x)),
        (Op::IntToFp(_, to, NearestEven), _, Scale::Integer(_, ..=EXACT)) => to.nearest_rank(x.0 as f64),
        (Op::FpToInt(_, ..=EXACT, TowardZero), to, Float(from)) => {
            to.range().clamp(Rank(from.to_f64(x) as i64))
        }
        _ => relation.evaluate(&[x]),
    }
}

/// An operand whose result is near `result`, on a falling piece or on a rising one.
fn guess(relation: &Relation, result: Rank, falling: bool) -> Option<Rank> {
    let z = match relation.scales[RESULT] {
        Scale::Float(format) => format.to_f64(result),
        _ => result.0 as f64,
    };
    let x = match relation.op {
        Op::FpMul(_) => z.sqrt(),
        Op::FpSqrt(_) => z * z,
        Op::FpNeg | Op::FpAbs | Op::IntToFp(..) => z,
        Op::FpToFp(format, _) if format.includes(relation.scales[1].sort().format()?) => z,
        // Where many operands share a result, galloping across them is slower than bisection.
        _ => return None,
    };
    Some(match relation.scales[1] {
        Scale::Float(format) => format.nearest_rank(if falling { -x } else { x }),
        _ => Rank(x as i64),
    })
}
