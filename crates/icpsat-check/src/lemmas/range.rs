//! Ranges of floats of any width: if each operand lies between two constants, so does the result.

use icpsat_num::{Float, Op, Value};
use icpsat_term::{Term, Terms};

/// Whether a formula reads `not (operands within bounds) or (result within bounds)`, and is valid.
pub(super) fn is_valid(terms: &Terms, formula: Term) -> Option<bool> {
    use Op::*;
    let (Or, &[excuse, conclusion]) = terms.application(formula)? else { return None };
    let (Not, &[premise]) = terms.application(excuse)? else { return None };
    let (And, bounds @ &[first, _]) = terms.application(conclusion)? else { return None };
    let result = *terms.operands(first).last()?;
    let (op, operands) = terms.application(result)?;
    let ([lo, hi], premises) =
        (limits(terms, &bounds[..1], &bounds[1..], result)?, terms.conjuncts(&[premise]));
    let ranges =
        operands.iter().map(|&it| limits(terms, &premises, &premises, it)).collect::<Option<Vec<_>>>()?;

    // On finite operands these take their extremes at corners, and are NaN only if they are at one.
    let is_regular = match (op, &ranges[..]) {
        (FpDiv(_), [_, [lo, hi]]) => !lo.is_zero() && !hi.is_zero() && lo.is_negative() == hi.is_negative(),
        _ => matches!(
            op,
            FpAdd(_)
                | FpSub(_)
                | FpMul(_)
                | FpFma(_)
                | FpNeg
                | FpSqrt(_)
                | FpRound(_)
                | FpToFp(..)
                | FpMin
                | FpMax
        ),
    };
    let is_within = |corner: usize| {
        let point: Vec<Value> =
            (0..).zip(&ranges).map(|(at, ends)| ends[corner >> at & 1].clone().into()).collect();
        let is_ordered = |a: &Float, b: &Float| a.compare(b).is_some_and(|order| order.is_le());
        op.apply(&Vec::from_iter(&point))
            .as_float()
            .is_some_and(|it| is_ordered(lo, it) && is_ordered(it, hi))
    };
    let is_finite = ranges.iter().flatten().all(|end| !end.is_nan() && !end.is_infinite());
    Some(is_regular && is_finite && (0..1 << ranges.len()).all(is_within))
}

/// A constant that one of `lower` puts below a term, and one that one of `upper` puts above it.
fn limits<'a>(terms: &'a Terms, lower: &[Term], upper: &[Term], term: Term) -> Option<[&'a Float; 2]> {
    let limit = |bounds: &[Term], position: usize| {
        bounds.iter().find_map(|&bound| match terms.application(bound)? {
            (Op::FpLe, sides) if sides[1 - position] == term => terms.value(sides[position])?.as_float(),
            _ => None,
        })
    };
    Some([limit(lower, 0)?, limit(upper, 1)?])
}
