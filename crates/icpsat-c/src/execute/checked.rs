//! The operators that C does not define for all operands: their values, and when they have them.

use icpsat_num::Signedness::{Signed, Unsigned};
use icpsat_num::{Float, Op, RoundingMode, Value};
use icpsat_term::{Term, Terms};

use super::ranges::{Ranges, exact, includes, integer, whole};
use crate::Hazard;
use crate::ir::Partial;

/// The value of an operator on constants, if it has one.
pub(crate) fn fold_checked(terms: &mut Terms, op: Partial, operands: &[&Value]) -> Option<Value> {
    let operands = Vec::from_iter(operands.iter().map(|&value| terms.constant(value.clone())));
    let (value, is_defined, _) = checked(terms, &mut Ranges::default(), op, &operands);
    terms.value(value).filter(|_| is_defined == Term::TRUE).cloned()
}

/// The value, the condition for it, and what is wrong otherwise.
pub(super) fn checked(
    terms: &mut Terms,
    ranges: &mut Ranges,
    op: Partial,
    operands: &[Term],
) -> (Term, Term, Hazard) {
    let width = terms.sort(operands[0]).width();
    let Partial::Plain(op) = op else {
        let (value, is_defined, hazard) = checked(terms, ranges, Op::BvShl.into(), operands);
        let largest = integer(terms, width, whole(width).1);
        let (limit, ..) = checked(terms, ranges, Op::BvShr(Signed).into(), &[largest, operands[1]]);
        let is_small = match terms.value(limit) {
            Some(_) => {
                let (_, limit) = ranges.of(terms, limit);
                ranges.within(terms, operands[0], (0, limit))
            }
            None => terms.rewrite(Op::BvLe(Unsigned), &[operands[0], limit]),
        };
        return (value, terms.rewrite(Op::And, &[is_defined, is_small]), hazard);
    };
    let (is_defined, hazard) = match (op, operands) {
        (Op::BvShl | Op::BvShr(_), &[a, count]) => {
            let fitting = if terms.sort(count).width() < width {
                Op::Extend(Signed, width)
            } else {
                Op::Extract { high: width - 1, low: 0 }
            };
            let fitted = terms.rewrite(fitting, &[count]);
            let is_defined = ranges.within(terms, count, (0, i128::from(width) - 1));
            return (terms.rewrite(op, &[a, fitted]), is_defined, Hazard::Shift);
        }
        (Op::BvDiv(signedness) | Op::BvRem(signedness), &[a, b]) => {
            let mut faults = vec![equals(terms, ranges, b, 0)];
            if signedness == Signed {
                let overflow = [equals(terms, ranges, a, whole(width).0), equals(terms, ranges, b, -1)];
                faults.push(terms.rewrite(Op::And, &overflow));
            }
            let fault = terms.rewrite(Op::Or, &faults);
            (terms.rewrite(Op::Not, &[fault]), Hazard::Division)
        }
        (Op::FpToInt(signedness, width, _), &[x]) => {
            let (least, greatest) = signedness.range(width);
            let [below, above] = [least - 1, greatest + 1].map(|limit| {
                terms.constant(Float::from_integer(terms.format(x), RoundingMode::Down, &limit))
            });
            let sides = [[below, x], [x, above]].map(|pair| terms.rewrite(Op::FpLt, &pair));
            (terms.rewrite(Op::And, &sides), Hazard::Conversion)
        }
        (_, &[a, b]) => (fits(terms, ranges, op, a, b), Hazard::Overflow),
        _ => unreachable!("{op:?} needs no check"),
    };
    (terms.rewrite(op, operands), is_defined, hazard)
}

fn equals(terms: &mut Terms, ranges: &mut Ranges, term: Term, value: i128) -> Term {
    let constant = integer(terms, terms.sort(term).width(), value);
    if includes(ranges.of(terms, term), (value, value)) {
        terms.rewrite(Op::Eq, &[term, constant])
    } else {
        Term::FALSE
    }
}

/// That a signed sum, difference or product does not overflow.
fn fits(terms: &mut Terms, ranges: &mut Ranges, op: Op, a: Term, b: Term) -> Term {
    let width = terms.sort(a).width();
    let (first, second, (least, greatest)) = (ranges.of(terms, a), ranges.of(terms, b), whole(width));
    if includes((least, greatest), exact(op, first, second)) {
        return Term::TRUE;
    }
    // Beside a constant, the other operand has plain bounds. Division rounds them inward.
    let known = |range: (i128, i128)| (range.0 == range.1).then_some(range.0);
    let (other, limits) = match (op, known(first), known(second)) {
        (Op::BvAdd, _, Some(k)) => (a, (least - k, greatest - k)),
        (Op::BvSub, _, Some(k)) => (a, (least + k, greatest + k)),
        (Op::BvSub, Some(k), _) => (b, (k - greatest, k - least)),
        (Op::BvMul, _, Some(k)) => (a, ((least / k).min(greatest / k), (least / k).max(greatest / k))),
        (_, Some(_), _) => return fits(terms, ranges, op, b, a),
        _ => {
            let wide = if op == Op::BvMul { 2 * width } else { (width + 1).max(64) };
            let operands = [a, b].map(|operand| terms.rewrite(Op::Extend(Signed, wide), &[operand]));
            let result = terms.rewrite(op, &operands);
            let [least, greatest] = [least, greatest].map(|limit| integer(terms, wide, limit));
            let sides =
                [[least, result], [result, greatest]].map(|pair| terms.rewrite(Op::BvLe(Signed), &pair));
            return terms.rewrite(Op::And, &sides);
        }
    };
    ranges.within(terms, other, limits)
}
