//! Arithmetic on bit-vectors.
//!
//! An operator is computed on true integers, and its range is then laid on the circle of `2^width`
//! values. That serves the signed and the unsigned reading alike, and keeps both sides of a wrap.

use icpsat_num::{Interval, Op, Rank, Scale};

use super::{Cell, RESULT, Relation};

/// The integers from `lo` to `hi`.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub(super) lo: i128,
    pub(super) hi: i128,
}

impl Span {
    pub(super) fn of(relation: &Relation, cell: &Cell, position: usize) -> Self {
        let offset = relation.scales[position].offset();
        Self { lo: i128::from(cell[position].lo.0) + offset, hi: i128::from(cell[position].hi.0) + offset }
    }

    fn plus(self, other: Self) -> Self {
        Self { lo: self.lo + other.lo, hi: self.hi + other.hi }
    }

    fn minus(self, other: Self) -> Self {
        Self { lo: self.lo - other.hi, hi: self.hi - other.lo }
    }

    fn within(self, lo: i128, hi: i128) -> Option<Self> {
        Some(Self { lo: self.lo.max(lo), hi: self.hi.min(hi) }).filter(|part| part.lo <= part.hi)
    }

    /// The range of a function that takes its extremes at the corners.
    fn corners(self, other: Self, f: impl Fn(i128, i128) -> i128) -> Self {
        let [a, b, c, d] =
            [f(self.lo, other.lo), f(self.lo, other.hi), f(self.hi, other.lo), f(self.hi, other.hi)];
        Self { lo: a.min(b).min(c.min(d)), hi: a.max(b).max(c.max(d)) }
    }

    /// A span that covers the products modulo `2^64`.
    fn times(self, other: Self) -> Self {
        let magnitude = |span: Self| span.lo.abs().max(span.hi.abs());
        match magnitude(self).checked_mul(magnitude(other)) {
            Some(largest) if largest < i128::MAX / 4 => self.corners(other, |a, b| a * b),
            _ if self.lo == self.hi && other.lo == other.hi => {
                self.corners(other, |a, b| a.wrapping_mul(b) as u64 as i128)
            }
            _ => Self { lo: 0, hi: u64::MAX.into() },
        }
    }

    /// The hull of the ranks in `part` whose integers are congruent, modulo `2^bits`, to one in this span.
    pub(super) fn lay_on(self, part: Interval, scale: Scale, bits: u32) -> Interval {
        let mask = (1 << bits) - 1;
        let (lo, hi) = (i128::from(part.lo.0), i128::from(part.hi.0));
        let gap =
            |past_start: i128| if past_start & mask > self.hi - self.lo { -past_start & mask } else { 0 };
        let lo = lo + gap(lo + scale.offset() - self.lo);
        let hi = hi - gap(self.hi - hi - scale.offset());
        if lo > hi { Interval::EMPTY } else { Interval::new(Rank(lo as i64), Rank(hi as i64)) }
    }
}

/// Operators that can be solved for each operand.
pub(super) fn linear(relation: &Relation, cell: &Cell, position: usize) -> Interval {
    let span = |position| Span::of(relation, cell, position);
    let mut bits = relation.scales[RESULT].sort().width();
    let solved = match (relation.op, position) {
        (Op::BvAdd, RESULT) => span(1).plus(span(2)),
        (Op::BvAdd, _) => span(RESULT).minus(span(3 - position)),
        (Op::BvSub, 1) => span(RESULT).plus(span(2)),
        (Op::BvSub, _) => span(1).minus(span(2 - position)),
        (Op::BvNot, _) => Span { lo: -1, hi: -1 }.minus(span(1 - position)),
        (Op::Extract { low, .. }, RESULT) => Span { lo: span(1).lo >> low, hi: span(1).hi >> low },
        (Op::Extract { low, .. }, _) => {
            bits += low;
            Span { lo: span(RESULT).lo << low, hi: ((span(RESULT).hi + 1) << low) - 1 }
        }
        _ => span(1 - position),
    };
    solved.lay_on(cell[position], relation.scales[position], bits)
}

/// The results of the other binary operators.
pub(super) fn image(relation: &Relation, cell: &Cell) -> Interval {
    let scale = relation.scales[RESULT];
    let bits = scale.sort().width();
    let lay = |span: Span| span.lay_on(cell[RESULT], scale, bits);
    let (x, y) = (Span::of(relation, cell, 1), Span::of(relation, cell, 2));
    let distance = Span { lo: y.lo.min(bits.into()), hi: y.hi.min(bits.into()) };
    match relation.op {
        Op::BvMul => lay(x.times(y)),
        Op::BvShl => lay(x.times(Span { lo: 1 << distance.lo, hi: 1 << distance.hi })),
        Op::BvShr(_) => lay(x.corners(distance, |a, b| a >> b)),
        Op::Concat => lay(x.corners(y, |high, low| (high << relation.scales[2].sort().width()) + low)),
        op => {
            let mut image = Interval::EMPTY;
            let signs = [(i128::MIN, -1), (0, 0), (1, i128::MAX)];
            for y in signs.iter().filter_map(|&(lo, hi)| y.within(lo, hi)) {
                for x in signs.iter().filter_map(|&(lo, hi)| x.within(lo, hi)) {
                    image = image.join(lay(if matches!(op, Op::BvDiv(_)) {
                        quotient(x, y)
                    } else {
                        remainder(x, y)
                    }));
                }
            }
            image
        }
    }
}

/// Each span is negative, zero or positive throughout.
fn quotient(x: Span, y: Span) -> Span {
    x.corners(y, |a, b| a.checked_div(b).unwrap_or(if a < 0 { 1 } else { -1 }))
}

/// Each span is negative, zero or positive throughout.
fn remainder(x: Span, y: Span) -> Span {
    if y.lo == 0 {
        return x;
    }
    let quotient = quotient(x, y);
    if quotient.lo == quotient.hi {
        return x.minus(quotient.corners(y, |q, b| q * b));
    }
    let largest = y.lo.abs().max(y.hi.abs()) - 1;
    Span { lo: x.lo.clamp(-largest, 0), hi: x.hi.clamp(0, largest) }
}
