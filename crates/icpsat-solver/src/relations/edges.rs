//! What one constraint says about the order of two of its variables.
//!
//! An edge is `from <= to + weight`, where a lower side counts as the negated value. For vectors these
//! are the integers of their views. Floats on an edge are never NaN and their zeros are equal; their
//! weight is 0, or -1 for a strict edge. Rounding is monotone and leaves a float alone, so whatever the
//! exact result says about the order of the result and an operand also holds of the rounded one.

use icpsat_num::{Format, Op, Rank, Scale};

use super::Argument;
use crate::cdcl::ConstraintId;
use crate::contract::RESULT;
use crate::lit::{Lit, Side, Var};

const STRICT: i128 = -1;

/// The ends of an edge, with their positions in the constraint.
#[derive(Clone, Copy)]
struct Ends {
    from: Side,
    to: Side,
    positions: (usize, usize),
}

impl Ends {
    /// The positions of the lesser and the greater variable, if the ends have the same sign.
    fn order(self) -> Option<(usize, usize)> {
        let (from, to) = self.positions;
        (self.from.is_lower() == self.to.is_lower()).then_some(if self.from.is_lower() {
            (to, from)
        } else {
            (from, to)
        })
    }
}

impl Argument<'_> {
    /// The weight of the edge between two sides of a constraint's variables. Its conditions become premises.
    pub(super) fn edge(&mut self, id: ConstraintId, from: Side, to: Side) -> Option<i128> {
        use Op::*;
        let (relation, vars) = (self.constraints.relation(id), self.constraints.vars(id));
        let position = |side: Side| vars.iter().position(|&var| var == side.var());
        let ends = Ends { from, to, positions: (position(from)?, position(to)?) };
        let op = relation.op();
        for &var in vars.iter().filter(|&&var| op != Ite || var == from.var() || var == to.var()) {
            if let Scale::Float(format) = self.trail.scale(var) {
                self.assume(Lit::new(var.upper(), format.infinity_rank()))?;
            }
        }
        let weak_if = |holds: bool| holds.then_some(0);
        match (op, relation.scales()) {
            (Eq | FpEq | BvLe(_) | FpLe | FpLt, _) => match (op, ends.order()?, self.truth(vars[RESULT])?) {
                (Eq | FpEq, (1, 2) | (2, 1), true)
                | (BvLe(_) | FpLe, (1, 2), true)
                | (FpLt, (2, 1), false) => Some(0),
                (BvLe(_) | FpLe, (2, 1), false) | (FpLt, (1, 2), true) => Some(STRICT),
                _ => None,
            },
            (Ite, _) => {
                let (order, branch) = (ends.order()?, if self.truth(vars[1])? { 2 } else { 3 });
                weak_if(order == (RESULT, branch) || order == (branch, RESULT))
            }
            (FpNeg, _) => weak_if(ends.order().is_none()),
            (FpToFp(to, _), &[_, Scale::Float(from)]) => weak_if(to.includes(from) && ends.order().is_some()),
            (FpMin, _) => weak_if(ends.order()?.0 == RESULT),
            (FpMax, _) => weak_if(ends.order()?.1 == RESULT),
            (FpAbs, _) => self.magnitudes(ends).map(|_| 0),
            (FpMul(_) | FpDiv(_), &[Scale::Float(format), _, _]) => self.scaling(op, format, vars, ends),
            (FpAdd(_) | FpSub(_), &[Scale::Float(format), ..]) => {
                self.float_sum(format, ends, third_side(op, vars, ends)?)
            }
            (BvAdd | BvSub, &[scale, ..]) => {
                Some(self.wrapping_sum(scale, ends, Some(third_side(op, vars, ends)?)))
            }
            (Extend(..) | Extract { low: 0, .. }, &[scale, _]) => {
                ends.order().map(|_| self.wrapping_sum(scale, ends, None))
            }
            _ => None,
        }
    }

    /// `from - to` is `third` before rounding.
    fn float_sum(&mut self, format: Format, ends: Ends, third: Side) -> Option<i128> {
        let bound = self.trail.bound(third);
        if bound < Rank::NEGATIVE_ZERO {
            let operand = match ends.positions {
                (RESULT, _) => ends.to,
                (_, RESULT) => ends.from,
                // A sum is zero only if it is exact.
                _ => return self.assume(Lit::new(third, Rank::NEGATIVE_ZERO.previous())).map(|()| STRICT),
            };
            // Up to this size, the third operand is at least one unit in the last place.
            let size =
                format.nearest_rank(-format.to_f64(bound) * f64::from(format.significand_bits() - 1).exp2());
            let size = size.min(format.infinity_rank().previous().previous());
            let premises = [Lit::new(operand, size), Lit::new(!operand, size), Lit::new(third, bound)];
            if premises.iter().all(|&lit| self.trail.is_true(lit)) {
                self.premises.extend(premises);
                return Some(STRICT);
            }
        }
        self.assume(Lit::new(third, Rank::ZERO)).map(|()| 0)
    }

    /// `from - to` is `third`, or zero, plus a multiple of the modulus, which the bounds limit.
    fn wrapping_sum(&mut self, result: Scale, ends: Ends, third: Option<Side>) -> i128 {
        let modulus = 1 << result.sort().width();
        let sides = [ends.from, !ends.to].into_iter().chain(third.map(|third| !third));
        let greatest: i128 = sides.clone().map(|side| self.greatest_integer(side)).sum();
        let mut slack = modulus - 1 - greatest.rem_euclid(modulus);
        let mut by_age: Vec<Lit> = sides.map(|side| Lit::new(side, self.trail.bound(side))).collect();
        by_age.sort_by_key(|&lit| std::cmp::Reverse(self.trail.event_of(lit)));
        for lit in by_age {
            let given = slack.min(self.trail.scale_bound(lit.side()).distance(lit.bound()).into());
            slack -= given;
            self.premises.push(Lit::new(lit.side(), Rank((i128::from(lit.bound().0) + given) as i64)));
        }
        self.premises.extend(third.map(|third| Lit::new(third, self.trail.bound(third))));
        third.map_or(0, |third| self.greatest_integer(third)) + greatest.div_euclid(modulus) * modulus
    }

    fn greatest_integer(&self, side: Side) -> i128 {
        let integer =
            i128::from(side.orient(self.trail.bound(side)).0) + self.trail.scale(side.var()).offset();
        if side.is_lower() { -integer } else { integer }
    }

    /// The positions of the lesser and the greater magnitude, if the signs make the edge one between those.
    fn magnitudes(&mut self, Ends { from, to, positions }: Ends) -> Option<(usize, usize)> {
        let negative = |side| Lit::new(side, Rank::ZERO);
        let positive = self.trail.is_true(negative(!from));
        let [from, to] = [from, to].map(|side| negative(if positive { !side } else { side }));
        self.assume(from).and(self.assume(to))?;
        Some(if positive { positions } else { (positions.1, positions.0) })
    }

    /// A factor or a divisor beyond one, and the size of a quotient, order the other two magnitudes.
    fn scaling(&mut self, op: Op, format: Format, vars: &[Var], ends: Ends) -> Option<i128> {
        let (lesser, greater) = self.magnitudes(ends)?;
        let (third, one) = (vars[3 - lesser - greater], format.nearest_rank(1.0));
        let mut at_most =
            |size| self.assume(Lit::new(third.upper(), size)).and(self.assume(Lit::new(third.lower(), size)));
        let (least, weight) = match (op, lesser, greater) {
            (Op::FpMul(_), RESULT, _) | (Op::FpDiv(_), 1, RESULT) => return at_most(one).map(|()| 0),
            (Op::FpDiv(_), 1, 2) => return at_most(one.previous()).map(|()| STRICT),
            (Op::FpMul(_), _, RESULT) | (Op::FpDiv(_), RESULT, 1) => (one, 0),
            (Op::FpDiv(_), 2, 1) => (one.next(), STRICT),
            _ => return None,
        };
        self.assume(Lit::new(third.upper(), !least))
            .or_else(|| self.assume(Lit::new(third.lower(), !least)))
            .map(|()| weight)
    }
}

/// The side of the third variable of a sum or a difference that `from - to` equals, if the signs fit.
fn third_side(op: Op, vars: &[Var], Ends { from, to, positions }: Ends) -> Option<Side> {
    // Whether each position is negated when all are brought to one side of the equation.
    let negated = [true, false, matches!(op, Op::FpSub(_) | Op::BvSub)];
    let (flipped, third) = (from.is_lower() != negated[positions.0], 3 - positions.0 - positions.1);
    let side = if flipped == negated[third] { vars[third].lower() } else { vars[third].upper() };
    (flipped != (to.is_lower() != negated[positions.1])).then_some(side)
}
