//! The derived operators on bit-vectors. Operands have the right sorts; `None` means too wide a result.

use icpsat_num::Signedness::{Signed, Unsigned};
use icpsat_num::{BitVec, Op, Signedness};
use icpsat_term::{Term, Terms};

pub(super) fn less(terms: &mut Terms, signedness: Signedness, a: Term, b: Term) -> Term {
    let at_least = terms.apply(Op::BvLe(signedness), &[b, a]);
    terms.not(at_least)
}

/// `bvnand`, `bvnor` or `bvxnor`.
pub(super) fn complemented(terms: &mut Terms, op: Op, a: Term, b: Term) -> Term {
    let plain = terms.apply(op, &[a, b]);
    terms.apply(Op::BvNot, &[plain])
}

/// `bvcomp`.
pub(super) fn compare(terms: &mut Terms, a: Term, b: Term) -> Term {
    let same = terms.apply(Op::Eq, &[a, b]);
    to_bit(terms, same)
}

/// `bvredor`.
pub(super) fn any_bit(terms: &mut Terms, a: Term) -> Term {
    let zero = like(terms, a, BitVec::zero);
    let nonzero = terms.differ(a, zero);
    to_bit(terms, nonzero)
}

/// `bvredand`.
pub(super) fn every_bit(terms: &mut Terms, a: Term) -> Term {
    let ones = like(terms, a, BitVec::ones);
    compare(terms, a, ones)
}

/// `bvsmod`: the remainder with the sign of the divisor.
pub(super) fn modulo(terms: &mut Terms, a: Term, b: Term) -> Term {
    let zero = like(terms, a, BitVec::zero);
    let remainder = terms.apply(Op::BvRem(Signed), &[a, b]);
    let signs = [less(terms, Signed, remainder, zero), less(terms, Signed, b, zero)];
    let reasons = [terms.apply(Op::Eq, &[remainder, zero]), terms.apply(Op::Eq, &signs)];
    let stands = terms.any(&reasons);
    let moved = terms.apply(Op::BvAdd, &[remainder, b]);
    terms.apply(Op::Ite, &[stands, remainder, moved])
}

/// `repeat`, by doubling.
pub(super) fn repeat(terms: &mut Terms, a: Term, count: u32) -> Option<Term> {
    let mut result = a;
    for bit in (0..count.checked_ilog2()?).rev() {
        result = terms.try_apply(Op::Concat, &[result, result])?;
        if count >> bit & 1 == 1 {
            result = terms.try_apply(Op::Concat, &[result, a])?;
        }
    }
    Some(result)
}

/// A rotation to the left, or for a negative distance to the right.
pub(super) fn rotate(terms: &mut Terms, a: Term, distance: i64) -> Term {
    let width = terms.sort(a).width();
    let cut = (-distance).rem_euclid(width.into()) as u32;
    if cut == 0 {
        return a;
    }
    let parts =
        [(cut - 1, 0), (width - 1, cut)].map(|(high, low)| terms.apply(Op::Extract { high, low }, &[a]));
    terms.apply(Op::Concat, &parts)
}

/// `bvnego`.
pub(super) fn negation_overflows(terms: &mut Terms, a: Term) -> Term {
    let least = like(terms, a, |width| BitVec::wrapping(width, &Signed.range(width).0));
    terms.apply(Op::Eq, &[a, least])
}

/// `bvuaddo`.
pub(super) fn sum_carries(terms: &mut Terms, a: Term, b: Term) -> Term {
    let sum = terms.apply(Op::BvAdd, &[a, b]);
    less(terms, Unsigned, sum, a)
}

/// `bvsaddo`: the sum lies on the wrong side of `a`.
pub(super) fn sum_overflows(terms: &mut Terms, a: Term, b: Term) -> Term {
    let (zero, sum) = (like(terms, a, BitVec::zero), terms.apply(Op::BvAdd, &[a, b]));
    let (should_fall, falls) = (less(terms, Signed, b, zero), less(terms, Signed, sum, a));
    terms.differ(should_fall, falls)
}

/// `bvssubo`: the difference lies on the wrong side of `a`.
pub(super) fn difference_overflows(terms: &mut Terms, a: Term, b: Term) -> Term {
    let (zero, difference) = (like(terms, a, BitVec::zero), terms.apply(Op::BvSub, &[a, b]));
    let (should_fall, falls) = (less(terms, Signed, zero, b), less(terms, Signed, difference, a));
    terms.differ(should_fall, falls)
}

/// `bvsdivo`.
pub(super) fn quotient_overflows(terms: &mut Terms, a: Term, b: Term) -> Term {
    let minus_one = like(terms, a, BitVec::ones);
    let conditions = [negation_overflows(terms, a), terms.apply(Op::Eq, &[b, minus_one])];
    terms.all(&conditions)
}

/// `bvumulo` or `bvsmulo`: the exact product, in twice the width, is out of range.
pub(super) fn product_overflows(terms: &mut Terms, signedness: Signedness, a: Term, b: Term) -> Option<Term> {
    let width = terms.sort(a).width();
    let widen = Op::Extend(signedness, 2 * width);
    let factors = [terms.try_apply(widen, &[a])?, terms.try_apply(widen, &[b])?];
    let product = terms.apply(Op::BvMul, &factors);
    let range: [_; 2] = signedness.range(width).into();
    let [least, greatest] = range.map(|end| terms.constant(BitVec::wrapping(2 * width, &end)));
    let beyond = [less(terms, signedness, product, least), less(terms, signedness, greatest, product)];
    Some(terms.any(&beyond))
}

/// A constant as wide as `a`.
fn like(terms: &mut Terms, a: Term, make: impl Fn(u32) -> BitVec) -> Term {
    terms.constant(make(terms.sort(a).width()))
}

fn to_bit(terms: &mut Terms, condition: Term) -> Term {
    let (one, zero) = (terms.constant(BitVec::ones(1)), terms.constant(BitVec::zero(1)));
    terms.apply(Op::Ite, &[condition, one, zero])
}
