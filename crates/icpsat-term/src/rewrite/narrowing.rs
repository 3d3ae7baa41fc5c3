//! Rules that undo the promotion of narrow integers, so that an operator works on fewer bits.

use icpsat_num::Signedness::Unsigned;
use icpsat_num::{BitVec, Op};

use super::Rewriter;
use crate::Term;

impl Rewriter<'_> {
    pub(super) fn narrowing(&mut self, op: Op, operands: &[Term]) -> Option<Term> {
        match (op, operands) {
            (Op::BvDiv(Unsigned) | Op::BvRem(Unsigned), &[a, b]) => self.division_of_extensions(op, a, b),
            (Op::Extract { high, low: 0 }, &[a]) => self.truncation(high + 1, a),
            _ => None,
        }
    }

    fn division_of_extensions(&mut self, op: Op, a: Term, b: Term) -> Option<Term> {
        let width = self.width(a);
        let extend = Op::Extend(Unsigned, width);
        let dividend = self.under(extend, a)?;
        let narrow = self.width(dividend);
        let divisor = self.unpromoted(narrow, b).filter(|&divisor| self.make(extend, &[divisor]) == b)?;
        let result = self.make(op, &[dividend, divisor]);
        let result = self.make(extend, &[result]);
        if op == Op::BvRem(Unsigned) {
            return Some(result);
        }
        let by_zero = self.with_constant(Op::Eq, divisor, BitVec::zero(narrow));
        let ones = self.terms.constant(BitVec::ones(width));
        Some(self.make(Op::Ite, &[by_zero, ones, result]))
    }

    /// The low bits of these operators depend on the low bits of their operands alone.
    fn truncation(&mut self, width: u32, word: Term) -> Option<Term> {
        use Op::*;
        let (op @ (BvAdd | BvSub | BvMul | BvAnd | BvOr | BvXor | BvNot | Ite), operands) =
            self.terms.application(word)?
        else {
            return None;
        };
        let mut operands = operands.to_vec();
        for operand in &mut operands[usize::from(op == Ite)..] {
            *operand = self.unpromoted(width, *operand)?;
        }
        Some(self.make(op, &operands))
    }

    /// The low bits of a constant, or of a vector that was extended from just that many.
    fn unpromoted(&mut self, width: u32, word: Term) -> Option<Term> {
        match self.split(word) {
            Some((Op::Extend(..), [inner])) => (self.width(inner) == width).then_some(inner),
            _ => self.terms.fold(Op::Extract { high: width - 1, low: 0 }, &[word]),
        }
    }
}
