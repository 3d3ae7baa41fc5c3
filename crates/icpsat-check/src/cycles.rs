//! Order and difference cycles.
//!
//! An edge says `from <= to + weight`, where a mirrored side counts as the negated number. Between vectors
//! that is about their integers. Between floats it also says that neither is NaN; the zeros are equal, and
//! the weight is 0, or -1 for a strict order. No edge joins a float to a vector.

use std::ops::Neg;

use icpsat_num::{Format, Interval, Op, Rank, Scale};
use icpsat_term::{Term, Terms};

use crate::cell::{Cell, integers};
use crate::format::{Edge, Side};

const STRICT: i128 = -1;

/// The number of a term on a scale, or its negation.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Quantity {
    term: Term,
    scale: Scale,
    is_negated: bool,
}

impl Neg for Quantity {
    type Output = Self;

    fn neg(self) -> Self {
        Self { is_negated: !self.is_negated, ..self }
    }
}

/// The weight of a cycle, if the box supports each edge.
pub(crate) fn weight(terms: &Terms, cell: &Cell, edges: &[Edge]) -> Option<i128> {
    let pairs = edges.iter().zip(edges.iter().cycle().skip(1));
    pairs.map(|(this, next)| edge(terms, cell, this.term, this.from, next.from)).sum()
}

/// The least weight that the operator of a term gives an edge in the box.
pub(crate) fn edge(terms: &Terms, cell: &Cell, term: Term, from: Side, to: Side) -> Option<i128> {
    let quantity = |side: Side| {
        cell.meaning(side.variable()).map(|(term, scale)| Quantity {
            term,
            scale,
            is_negated: side.is_mirrored(),
        })
    };
    let mut goal = Goal { terms, cell, from: quantity(from)?, to: quantity(to)?, weight: None };
    goal.consult(term);
    goal.weight
}

/// An edge, and the least weight that is known for it.
struct Goal<'a> {
    terms: &'a Terms,
    cell: &'a Cell,
    from: Quantity,
    to: Quantity,
    weight: Option<i128>,
}

impl Goal<'_> {
    /// Notes that `a <= b + weight`.
    fn order(&mut self, a: Quantity, b: Quantity, weight: i128) {
        if [(a, b), (-b, -a)].contains(&(self.from, self.to)) {
            self.weight = Some(weight.min(self.weight.unwrap_or(weight)));
        }
    }

    fn equal(&mut self, a: Quantity, b: Quantity) {
        self.order(a, b, 0);
        self.order(b, a, 0);
    }

    /// A term as a number. A vector is read like the start of the edge.
    fn quantity(&self, term: Term) -> Option<Quantity> {
        let view = match self.from.scale {
            Scale::Integer(view, _) => view,
            _ => icpsat_num::Signedness::Signed,
        };
        Some(Quantity { term, scale: Scale::of(self.terms.sort(term), view)?, is_negated: false })
    }

    /// The ranks of a float, mirrored if it is negated.
    fn ranks(&self, a: Quantity) -> Interval {
        let ranks = self.cell.ranks(self.terms, a.term, a.scale);
        if a.is_negated { !ranks } else { ranks }
    }

    fn is_number(&self, a: Quantity) -> bool {
        a.scale
            .sort()
            .format()
            .is_none_or(|format| self.cell.ranks(self.terms, a.term, a.scale).hi < format.nan_rank())
    }

    /// Notes all that the operator of a term says.
    fn consult(&mut self, term: Term) -> Option<()> {
        use Op::*;
        (self.is_number(self.from) && self.is_number(self.to)).then_some(())?;
        if self.from.term == term && self.to.term == term {
            self.congruent(self.terms.sort(term).width(), None);
        }
        let ((op, operands), z) = (self.terms.application(term)?, self.quantity(term)?);
        if let (Ite, &[condition, then, otherwise]) = (op, operands) {
            let branch = if self.cell.truth(self.terms, condition)? { then } else { otherwise };
            self.equal(z, self.quantity(branch)?);
            return Some(());
        }
        let (x, y) = (self.quantity(*operands.first()?)?, self.quantity(*operands.last()?)?);
        [z, x, y].into_iter().all(|it| self.is_number(it)).then_some(())?;
        let truth = || self.cell.truth(self.terms, term);
        match (op, x.scale) {
            (Eq | FpEq, _) if truth()? => self.equal(x, y),
            (BvLe(view), Scale::Integer(read, _)) if view != read => {}
            (BvLe(_) | FpLe | FpLt, _) => match (op == FpLt, truth()?) {
                (is_strict, true) => self.order(x, y, if is_strict { STRICT } else { 0 }),
                (is_strict, false) => self.order(y, x, if is_strict { 0 } else { STRICT }),
            },
            (FpNeg, _) => self.equal(z, -x),
            (FpToFp(to, _), Scale::Float(from)) if to.includes(from) => self.equal(z, x),
            (FpMin, _) => [x, y].into_iter().for_each(|operand| self.order(z, operand, 0)),
            (FpMax, _) => [x, y].into_iter().for_each(|operand| self.order(operand, z, 0)),
            (FpAbs, _) => [(z, x), (x, z)].into_iter().for_each(|(a, b)| self.magnitudes(a, b, 0)),
            (FpAdd(_), Scale::Float(format)) => self.sum(format, z, x, y),
            (FpSub(_), Scale::Float(format)) => self.sum(format, z, x, -y),
            (FpMul(_), Scale::Float(format)) => {
                self.scaling(format, y, [z, x], false);
                self.scaling(format, x, [z, y], false);
            }
            (FpDiv(_), Scale::Float(format)) => {
                self.scaling(format, y, [x, z], false);
                self.scaling(format, z, [x, y], true);
            }
            (BvAdd, _) => self.wrapping_sum([-z, x, y]),
            (BvSub, _) => self.wrapping_sum([-z, x, -y]),
            (Extend(..) | Extract { low: 0, .. }, _) => {
                let operand = [(self.from, self.to), (self.to, self.from)]
                    .into_iter()
                    .find(|(a, b)| a.term == x.term && b.term == term)?
                    .0;
                if !matches!((op, operand.scale), (Extend(view, _), Scale::Integer(read, _)) if view != read)
                {
                    self.congruent(z.scale.sort().width(), None);
                }
            }
            _ => {}
        }
        Some(())
    }

    /// `z` is the rounded `x + y`. Rounding is monotone, and a sum is zero only if it is exact.
    fn sum(&mut self, format: Format, z: Quantity, x: Quantity, y: Quantity) {
        for (z, x, y) in [(z, x, y), (z, y, x), (-z, -x, -y), (-z, -y, -x)] {
            let (total, step, start) = (self.ranks(z).hi, self.ranks(y).hi, self.ranks(x));
            if total <= Rank::ZERO {
                self.order(x, -y, if total < Rank::NEGATIVE_ZERO { STRICT } else { 0 });
            }
            if step <= Rank::ZERO {
                // A step of a unit in the last place reaches the neighbour, if that is finite.
                let size = start.hi.max(!start.lo);
                let moves = size.next() < format.infinity_rank()
                    && -format.to_f64(step) >= format.to_f64(size.next()) - format.to_f64(size);
                self.order(z, x, if moves { STRICT } else { 0 });
            }
        }
    }

    /// `|a| = |b| * |factor|` but for the rounding of `a` or `b`, or of the factor if it `is_rounded`.
    fn scaling(&mut self, format: Format, factor: Quantity, [a, b]: [Quantity; 2], is_rounded: bool) {
        let (ranks, one) = (self.ranks(factor), format.nearest_rank(1.0).0);
        let (margin, weight) = if is_rounded { (1, STRICT) } else { (0, 0) };
        if ranks.hi.max(!ranks.lo).0 <= one - margin {
            self.magnitudes(a, b, weight);
        }
        if ranks.lo.max(!ranks.hi).0 >= one + margin {
            self.magnitudes(b, a, weight);
        }
    }

    /// Notes that `|a| <= |b| + weight`, for whichever signs the box shows.
    fn magnitudes(&mut self, a: Quantity, b: Quantity, weight: i128) {
        for (a, b) in [(a, b), (a, -b), (-a, b), (-a, -b)] {
            if self.ranks(a).lo.min(self.ranks(b).lo) >= Rank::NEGATIVE_ZERO {
                self.order(a, b, weight);
            }
        }
    }

    /// The three vectors add up to a multiple of their modulus.
    fn wrapping_sum(&mut self, summands: [Quantity; 3]) {
        for [a, b, c] in [summands, summands.map(Neg::neg)] {
            for (a, b, third) in [(a, b, c), (b, c, a), (c, a, b)] {
                if [(a, -b), (b, -a)].contains(&(self.from, self.to)) {
                    self.congruent(a.scale.sort().width(), Some(-third));
                }
            }
        }
    }

    /// `from - to` is `third` modulo `2^bits`. Without a third, the two terms are equal modulo that.
    fn congruent(&mut self, bits: u32, third: Option<Quantity>) {
        let (from, to) = (self.from, self.to);
        if !matches!(from.scale, Scale::Integer(..)) || third.is_none() && from.is_negated != to.is_negated {
            return;
        }
        let greatest = |a: Quantity| {
            let [lo, hi] = integers(a.scale, self.cell.ranks(self.terms, a.term, a.scale));
            if a.is_negated { -lo } else { hi }
        };
        let excess = greatest(from) + greatest(-to) + third.map_or(0, |third| greatest(-third));
        self.order(from, to, third.map_or(0, greatest) + (excess >> bits << bits));
    }
}
