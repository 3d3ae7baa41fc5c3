//! Rules for bit-vectors.

use icpsat_num::{BitVec, Op, Signedness};

use super::{Rewriter, odd_inverse};
use crate::Term;

impl Rewriter<'_> {
    pub(super) fn vector(&mut self, op: Op, operands: &[Term]) -> Option<Term> {
        use Op::*;
        match (op, operands) {
            (BvNot, &[a]) => self.under(BvNot, a),
            (BvAnd | BvOr, &[a, b]) if a == b => Some(a),
            (BvXor | BvSub, &[a, b]) if a == b => Some(self.terms.constant(BitVec::zero(self.width(a)))),
            (BvAnd | BvOr | BvXor | BvAdd | BvMul, &[a, b]) => {
                self.neutral_or_absorbing(op, a, b).or_else(|| self.gather_constants(op, a, b))
            }
            (BvSub, &[a, b]) => {
                let negated = self.vector_constant(b)?.neg();
                Some(self.with_constant(BvAdd, a, negated))
            }
            (BvShl | BvShr(_), &[a, b]) => self.vector_constant(b)?.is_zero().then_some(a),
            (BvLe(signedness), &[a, b]) => self.trivial_order(signedness, a, b),
            (Concat, &[high, low]) => self.concatenation(high, low),
            (Extract { high, low }, &[a]) => self.extraction(high, low, a),
            (Extend(signedness, width), &[a]) => self.extension(signedness, width, a),
            (Eq, &[a, b]) => self.solve_for_operand(a, b).or_else(|| self.equal_extensions(a, b)),
            _ => None,
        }
    }

    pub(super) fn vector_constant(&self, term: Term) -> Option<&BitVec> {
        self.terms.value(term)?.as_bitvec()
    }

    pub(super) fn width(&self, term: Term) -> u32 {
        self.terms.sort(term).width()
    }

    fn neutral_or_absorbing(&mut self, op: Op, a: Term, b: Term) -> Option<Term> {
        let constant = self.vector_constant(b)?;
        let (zero, ones) = (constant.is_zero(), constant.not().is_zero());
        match op {
            Op::BvAnd | Op::BvMul if zero => Some(b),
            _ if zero => Some(a),
            Op::BvAnd if ones => Some(a),
            Op::BvOr if ones => Some(b),
            Op::BvXor if ones => Some(self.make(Op::BvNot, &[a])),
            Op::BvMul if constant.unsigned().is_one() => Some(a),
            _ => None,
        }
    }

    /// `(a + k1) + k2` is `a + (k1 + k2)`, and so for every associative operator.
    fn gather_constants(&mut self, op: Op, a: Term, b: Term) -> Option<Term> {
        let [inner, first] = self.matches(op, a)?;
        let both = self.terms.fold(op, &[first, b])?;
        Some(self.make(op, &[inner, both]))
    }

    fn trivial_order(&mut self, signedness: Signedness, a: Term, b: Term) -> Option<Term> {
        let (least, greatest) = signedness.range(self.width(a));
        let is = |term, end| self.vector_constant(term).is_some_and(|value| value.integer(signedness) == end);
        (a == b || is(a, least) || is(b, greatest)).then_some(Term::TRUE)
    }

    /// Zeros on top are an extension, and neighbouring pieces of one word join again.
    fn concatenation(&mut self, high: Term, low: Term) -> Option<Term> {
        if self.vector_constant(high).is_some_and(BitVec::is_zero) {
            let width = self.width(high) + self.width(low);
            return Some(self.make(Op::Extend(Signedness::Unsigned, width), &[low]));
        }
        match (self.split(high)?, self.split(low)?) {
            ((Op::Extract { high, low: above }, [a]), (Op::Extract { high: below, low }, [b]))
                if a == b && above == below + 1 =>
            {
                Some(self.make(Op::Extract { high, low }, &[a]))
            }
            _ => None,
        }
    }

    fn extraction(&mut self, high: u32, low: u32, a: Term) -> Option<Term> {
        if high - low + 1 == self.width(a) {
            return Some(a);
        }
        let (source, high, low) = match self.terms.application(a)? {
            (Op::Extract { low: base, .. }, &[inner]) => (inner, high + base, low + base),
            (Op::Concat, &[_, inner]) | (Op::Extend(..), &[inner]) if high < self.width(inner) => {
                (inner, high, low)
            }
            (Op::Concat, &[inner, below]) if low >= self.width(below) => {
                (inner, high - self.width(below), low - self.width(below))
            }
            (Op::Extend(signedness, _), &[inner]) if low == 0 => {
                return Some(self.make(Op::Extend(signedness, high + 1), &[inner]));
            }
            (Op::Extend(Signedness::Unsigned, _), &[inner]) if low >= self.width(inner) => {
                return Some(self.terms.constant(BitVec::zero(high - low + 1)));
            }
            _ => return None,
        };
        Some(self.make(Op::Extract { high, low }, &[source]))
    }

    fn extension(&mut self, signedness: Signedness, width: u32, a: Term) -> Option<Term> {
        match self.split(a) {
            _ if width == self.width(a) => Some(a),
            Some((Op::Extend(first, _), [inner]))
                if first == signedness
                    || (first == Signedness::Unsigned && self.width(inner) < self.width(a)) =>
            {
                Some(self.make(Op::Extend(first, width), &[inner]))
            }
            _ => None,
        }
    }

    fn equal_extensions(&mut self, a: Term, b: Term) -> Option<Term> {
        let (op @ Op::Extend(..), [a]) = self.split(a)? else { return None };
        let b = self.under(op, b).filter(|&b| self.width(b) == self.width(a))?;
        Some(self.make(Op::Eq, &[a, b]))
    }

    /// `f(x) = k` is `x = k'` where `f` is one to one.
    fn solve_for_operand(&mut self, a: Term, b: Term) -> Option<Term> {
        let wanted = self.vector_constant(b)?;
        let (inner, solution) = match self.terms.application(a)? {
            (Op::BvNot, &[inner]) => (inner, wanted.not()),
            (Op::BvAdd, &[inner, addend]) => (inner, wanted.sub(self.vector_constant(addend)?)),
            (Op::BvSub, &[minuend, inner]) => (inner, self.vector_constant(minuend)?.sub(wanted)),
            (Op::BvMul, &[inner, factor]) => {
                (inner, wanted.mul(&odd_inverse(self.vector_constant(factor)?)?))
            }
            (Op::BvXor, &[inner, mask]) => (inner, wanted.xor(self.vector_constant(mask)?)),
            (Op::Extend(signedness, width), &[inner]) => {
                let low = wanted.extract(self.width(inner) - 1, 0);
                if low.extend(signedness, width) != *wanted {
                    return Some(Term::FALSE);
                }
                (inner, low)
            }
            _ => return None,
        };
        Some(self.with_constant(Op::Eq, inner, solution))
    }
}
