//! Rules for words that are put together, or taken apart, with shifts.
//!
//! Programs assemble a word as `low | high << 8`. As a concatenation it has exact bounds and no circuit.

use icpsat_num::{BitVec, Op, Signedness};

use super::Rewriter;
use crate::Term;

/// A word that is zero but for `bits`, which begin at `offset`.
#[derive(Clone, Copy)]
struct Field {
    bits: Term,
    offset: u32,
}

impl Rewriter<'_> {
    pub(super) fn fields(&mut self, op: Op, operands: &[Term]) -> Option<Term> {
        match (op, operands) {
            (Op::BvOr | Op::BvXor | Op::BvAdd, &[a, b]) => self.disjoint_fields(a, b),
            (Op::Extract { high, low }, &[a]) => self.extraction_from_shift(high, low, a),
            _ => None,
        }
    }

    /// The shifted operand and the distance, if the term is a left shift by less than its width.
    fn left_shift(&self, term: Term) -> Option<(Term, u32)> {
        match self.split(term)? {
            (Op::BvShl, [a, amount]) => Some((a, self.distance(amount)?)),
            (Op::BvMul, [a, factor]) => Some((a, self.exponent_of_two(factor)?)),
            _ => None,
        }
    }

    fn distance(&self, amount: Term) -> Option<u32> {
        let distance = u32::try_from(self.vector_constant(amount)?.unsigned()).ok()?;
        (distance < self.width(amount)).then_some(distance)
    }

    fn field(&self, word: Term) -> Option<Field> {
        let (unshifted, distance) = self.left_shift(word).unwrap_or((word, 0));
        let bits =
            self.under(Op::Extend(Signedness::Unsigned, self.width(word)), unshifted).unwrap_or(unshifted);
        let (bits, padding) = match self.matches(Op::Concat, bits) {
            Some([bits, below]) if self.vector_constant(below).is_some_and(BitVec::is_zero) => {
                (bits, self.width(below))
            }
            _ => (bits, 0),
        };
        let offset = distance + padding;
        (bits != word && offset + self.width(bits) <= self.width(word)).then_some(Field { bits, offset })
    }

    fn disjoint_fields(&mut self, a: Term, b: Term) -> Option<Term> {
        let mut fields = [self.field(a)?, self.field(b)?];
        fields.sort_unstable_by_key(|field| field.offset);
        let [low, high] = fields;
        let room = Some(high.offset - low.offset).filter(|&room| room >= self.width(low.bits))?;
        let below = self.make(Op::Extend(Signedness::Unsigned, room), &[low.bits]);
        let mut joined = self.make(Op::Concat, &[high.bits, below]);
        if low.offset > 0 {
            joined = self.with_constant(Op::Concat, joined, BitVec::zero(low.offset));
        }
        Some(self.make(Op::Extend(Signedness::Unsigned, self.width(a)), &[joined]))
    }

    /// Bits that a shift has only moved are read where they came from.
    fn extraction_from_shift(&mut self, high: u32, low: u32, word: Term) -> Option<Term> {
        let (source, from) = match self.split(word)? {
            (Op::BvShr(_), [source, amount]) => (source, low + self.distance(amount)?),
            _ => self
                .left_shift(word)
                .and_then(|(source, distance)| Some((source, low.checked_sub(distance)?)))?,
        };
        let to = from + (high - low);
        (to < self.width(source)).then(|| self.make(Op::Extract { high: to, low: from }, &[source]))
    }
}
