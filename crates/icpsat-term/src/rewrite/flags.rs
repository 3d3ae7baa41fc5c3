//! Rules for vectors of one bit that carry a truth value.
//!
//! Translated programs and circuits write `ite(p, 1, 0) & ite(q, 1, 0)`. The `ite` moves outward, until a
//! comparison with a constant removes it and shows the connectives.

use icpsat_num::{BitVec, Op, Sort};

use super::Rewriter;
use crate::Term;

impl Rewriter<'_> {
    pub(super) fn flags(&mut self, op: Op, operands: &[Term]) -> Option<Term> {
        use Op::*;
        let (BvAnd | BvOr | BvXor | Eq | Ite, &[.., a, b]) = (op, operands) else { return None };
        if self.terms.sort(a) != Sort::BitVec(1) || !(self.is_flag(a) || self.is_flag(b)) {
            return None;
        }
        let [one, zero] = [true, false].map(|bit| self.terms.constant(BitVec::new(1, bit)));
        let [a, b] = [a, b].map(|bit| self.make(Eq, &[bit, one]));
        let truth = match op {
            Eq => return Some(self.make(Eq, &[a, b])),
            BvAnd => self.make(And, &[a, b]),
            BvOr => self.make(Or, &[a, b]),
            Ite => self.make(Ite, &[operands[0], a, b]),
            _ => {
                let same = self.make(Eq, &[a, b]);
                self.not(same)
            }
        };
        Some(self.make(Ite, &[truth, one, zero]))
    }

    fn is_flag(&self, bit: Term) -> bool {
        self.matches(Op::Ite, bit).is_some_and(|[_, a, b]| self.is_constant(a) && self.is_constant(b))
    }
}
