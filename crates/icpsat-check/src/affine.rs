//! Affine forms.
//!
//! A bound or a comparison says that a linear sum of finite numbers is at most zero. An expansion replaces
//! a result by its operands times the slopes that the proof gives, and by an enclosure of what is left
//! over in the box. That is sound for any slopes. If the sum must then be positive, the box has no model.

use std::collections::BTreeMap;

use icpsat_num::{Op, RoundingMode, Scale};
use icpsat_term::Terms;

use crate::cell::{Cell, integers};
use crate::enclosure::Enclosure;
use crate::format::{Expansion, Side, Slope, Variable};

/// The least value of the sum that a side starts. For a comparison, the first expansion gives its operands.
pub(crate) fn least(terms: &Terms, cell: &Cell, side: Side, expansions: &[Expansion]) -> Option<f64> {
    let mut sum = Sum { terms, cell, coefficients: BTreeMap::new(), constant: Enclosure::ZERO };
    let mut expansions = expansions.iter();
    match cell.meaning(side.variable())?.1 {
        Scale::Bool => sum.start_comparison(expansions.next()?)?,
        _ => sum.start_bound(side)?,
    }
    expansions.try_for_each(|expansion| sum.expand(expansion))?;
    let mut summands = sum.coefficients.iter();
    Some(
        summands
            .try_fold(sum.constant, |total, (&it, &coefficient)| Some(total + sum.extent(it)? * coefficient))?
            .lo,
    )
}

struct Sum<'a> {
    terms: &'a Terms,
    cell: &'a Cell,
    coefficients: BTreeMap<Variable, f64>,
    constant: Enclosure,
}

impl Sum<'_> {
    /// The numbers that a variable can be, if all are finite.
    fn extent(&self, variable: Variable) -> Option<Enclosure> {
        let ranks = self.cell.range(variable);
        match self.cell.meaning(variable)?.1 {
            Scale::Float(format) => (ranks.hi.max(!ranks.lo) < format.infinity_rank())
                .then(|| Enclosure { lo: format.to_f64(ranks.lo), hi: format.to_f64(ranks.hi) }),
            scale @ Scale::Integer(..) => {
                let [lo, hi] = integers(scale, ranks).map(Enclosure::integer);
                Some(lo.join(hi))
            }
            Scale::Bool | Scale::Mode | Scale::Whole | Scale::Real => None,
        }
    }

    /// Adds `a * b` times a variable. What its new coefficient lacks by rounding goes to the constant.
    fn add(&mut self, a: f64, b: f64, variable: Variable) -> Option<()> {
        let extent = self.extent(variable)?;
        let coefficient = self.coefficients.entry(variable).or_insert(0.0);
        let error;
        (*coefficient, error) = Enclosure::split_sum(*coefficient, a * b);
        error.is_finite().then_some(())?;
        self.constant = self.constant + (Enclosure::from(a) * b - a * b + error) * extent;
        Some(())
    }

    fn start_bound(&mut self, side: Side) -> Option<()> {
        let sign = if side.is_mirrored() { -1.0 } else { 1.0 };
        self.constant = (-(self.extent(side.variable())? * sign).hi).into();
        self.add(sign, 1.0, side.variable())
    }

    fn start_comparison(&mut self, expansion: &Expansion) -> Option<()> {
        let (op, &[Slope(left, _), Slope(right, _)]) = (self.operator(expansion)?, &expansion.1[..]) else {
            return None;
        };
        let holds = self.cell.truth(self.terms, self.cell.meaning(expansion.0)?.0).filter(|&holds| {
            matches!(op, Op::BvLe(_) | Op::FpLe | Op::FpLt) || holds && matches!(op, Op::Eq | Op::FpEq)
        })?;
        (self.cell.meaning(left)?.1 == self.cell.meaning(right)?.1).then_some(())?;
        self.constant = f64::from(matches!(op, Op::BvLe(_)) && !holds).into();
        let sign = if holds { 1.0 } else { -1.0 };
        self.add(sign, 1.0, left).and(self.add(-sign, 1.0, right))
    }

    /// The operator that gives the result of an expansion from its operands, as they are read there.
    fn operator(&self, Expansion(result, slopes): &Expansion) -> Option<Op> {
        let term = self.cell.meaning(*result)?.0;
        let operands: Vec<_> =
            slopes.iter().map(|slope| self.cell.meaning(slope.0)).collect::<Option<_>>()?;
        if let [(same, Scale::Integer(view, width))] = operands[..]
            && same == term
        {
            return Some(Op::Extend(view, width));
        }
        let (op, expected) = self.terms.application(term)?;
        let is_read_right = match (op, operands.first()?.1) {
            (Op::BvLe(view) | Op::Extend(view, _) | Op::IntToFp(view, ..), Scale::Integer(read, _)) => {
                view == read
            }
            _ => true,
        };
        (is_read_right && operands.iter().map(|operand| &operand.0).eq(expected)).then_some(op)
    }

    fn expand(&mut self, expansion: &Expansion) -> Option<()> {
        let coefficient = self.coefficients.remove(&expansion.0)?;
        self.constant = self.constant + self.residual(expansion)? * coefficient;
        let mut slopes = expansion.1.iter().filter(|slope| slope.1 != 0.0);
        slopes.try_for_each(|&Slope(operand, slope)| self.add(coefficient, slope, operand))
    }

    /// Encloses the result less each operand times its slope.
    fn residual(&self, expansion @ Expansion(result, slopes): &Expansion) -> Option<Enclosure> {
        use Op::*;
        let (op, scale) = (self.operator(expansion)?, self.cell.meaning(*result)?.1);
        if let (Ite, &[Slope(condition, 0.0), then, otherwise]) = (op, &slopes[..]) {
            let truth = self.cell.truth(self.terms, self.cell.meaning(condition)?.0)?;
            let (taken, other) = if truth { (then, otherwise) } else { (otherwise, then) };
            let is_same =
                taken.0 == other.0 && taken.1 == 0.0 && other.1 == 1.0 || taken.1 == 1.0 && other.1 == 0.0;
            return (is_same && self.cell.meaning(taken.0)?.1 == scale).then_some(Enclosure::ZERO);
        }
        let (&Slope(first, a), &Slope(last, b)) = (slopes.first()?, slopes.last()?);
        let (x, y) = (self.extent(first)?, self.extent(last)?);
        let rounding = match op {
            FpToFp(to, _) if to.includes(self.cell.meaning(first)?.1.sort().format()?) => Enclosure::ZERO,
            FpAdd(mode) | FpSub(mode) | FpMul(mode) | FpDiv(mode) | FpToFp(_, mode) | IntToFp(_, _, mode) => {
                self.rounding(*result, mode)?
            }
            _ => Enclosure::ZERO,
        };
        let exact = match op {
            FpAdd(_) | BvAdd if (a, b) == (1.0, 1.0) => Enclosure::ZERO,
            FpSub(_) | BvSub if (a, b) == (1.0, -1.0) => Enclosure::ZERO,
            FpNeg if a == -1.0 => Enclosure::ZERO,
            FpAbs if a == 1.0 && x.lo >= 0.0 || a == -1.0 && x.hi <= 0.0 => Enclosure::ZERO,
            FpToFp(..) | IntToFp(..) | Extend(..) if a == 1.0 => Enclosure::ZERO,
            FpMul(_) | BvMul if first == last && a == b => (x - a).square() - Enclosure::from(a) * b,
            FpMul(_) | BvMul => (x - b) * (y - a) - Enclosure::from(a) * b,
            // With the exact quotient `q`, `x` is `q * y`. The identity holds for any `middle`.
            FpDiv(_) if y.lo > 0.0 || y.hi < 0.0 => {
                let (q, middle) =
                    (self.extent(*result)? + rounding, Some(-b / a).filter(|it| it.is_finite())?);
                (q - middle) * -(y * a - 1.0) + middle - (Enclosure::from(middle) * a + b) * y
            }
            _ => return None,
        };
        let wrap = match (scale, op) {
            (Scale::Float(_), _) => Enclosure::ZERO,
            (_, BvAdd) => wrap(scale, x + y)?,
            (_, BvSub) => wrap(scale, x - y)?,
            (_, BvMul) => wrap(scale, x * y)?,
            _ => wrap(scale, x)?,
        };
        Some(exact + rounding - wrap)
    }

    /// Encloses the rounding error of a result. The largest finite value could hide an overflow.
    fn rounding(&self, result: Variable, mode: RoundingMode) -> Option<Enclosure> {
        let (format, ranks) = (self.cell.meaning(result)?.1.sort().format()?, self.cell.range(result));
        let size = Some(ranks.hi.max(!ranks.lo)).filter(|size| size.next() < format.infinity_rank())?;
        let gap = format.to_f64(size.next()) - format.to_f64(size);
        let is_nearest = matches!(mode, RoundingMode::NearestEven | RoundingMode::NearestAway);
        Some(Enclosure { lo: -gap, hi: gap } * if is_nearest { 0.5 } else { 1.0 })
    }
}

/// Encloses what wrapping to a scale takes from these integers.
fn wrap(scale: Scale, exact: Enclosure) -> Option<Enclosure> {
    /// Conversions to `i128`, and sums of them, are exact below this.
    const LIMIT: f64 = 1e36;
    (exact.lo > -LIMIT && exact.hi < LIMIT).then_some(())?;
    let (start, bits) = (integers(scale, scale.range())[0], scale.sort().width());
    let [lo, hi] = [exact.lo.ceil(), exact.hi.floor()]
        .map(|it| Enclosure::integer((it as i128 - start) >> bits << bits));
    Some(lo.join(hi))
}
