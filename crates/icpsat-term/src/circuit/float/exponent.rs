//! Integers with known limits, for exponents and distances.
//!
//! The limits set the width of each adder, so nothing wraps in any format, and they settle the tests for
//! overflow and underflow where an operator, a pair of formats or a constant rules these out. Adding a
//! constant and negating cost no gate.

use std::ops::Not;

use crate::circuit::Gates;
use crate::circuit::builder::{Builder, Word, bit_length, complement};

/// The integer `offset + bits`. If it is not within its limits, all that follows from it is arbitrary.
#[derive(Clone)]
pub(super) struct Exponent<B> {
    bits: Vec<B>,
    offset: i128,
    least: i128,
    pub(super) greatest: i128,
}

impl<B: Copy + Not<Output = B>> Exponent<B> {
    pub(super) fn fixed(value: i128) -> Self {
        Self { bits: Vec::new(), offset: value, least: value, greatest: value }
    }

    /// The same integer, where it is of interest only within these limits.
    pub(super) fn within(self, least: i128, greatest: i128) -> Self {
        Self {
            least: self.least.clamp(least, greatest),
            greatest: self.greatest.clamp(least, greatest),
            ..self
        }
    }

    pub(super) fn plus(&self, constant: i128) -> Self {
        let [offset, least, greatest] = [self.offset, self.least, self.greatest].map(|x| x + constant);
        Self { bits: self.bits.clone(), offset, least, greatest }
    }

    pub(super) fn negated(&self) -> Self {
        let offset = 1 - (1 << self.bits.len()) - self.offset;
        Self { bits: complement(&self.bits), offset, least: -self.greatest, greatest: -self.least }
    }
}

/// The width that holds every natural number up to `greatest`.
fn width_for(greatest: i128) -> usize {
    bit_length(greatest.max(0) as u128)
}

impl<G: Gates> Builder<'_, G> {
    /// The number that a word stands for, limited by its constant bits.
    pub(super) fn natural(&self, word: &[G::Bit]) -> Exponent<G::Bit> {
        let with_unknown_bits = |unknown: bool| {
            word.iter().rev().fold(0, |sum, &bit| 2 * sum + i128::from(self.known(bit).unwrap_or(unknown)))
        };
        let (least, greatest) = (with_unknown_bits(false), with_unknown_bits(true));
        if least == greatest {
            return Exponent::fixed(least);
        }
        Exponent { bits: self.trimmed(word).to_vec(), offset: 0, least, greatest }
    }

    pub(super) fn sum(&self, a: &Exponent<G::Bit>, b: &Exponent<G::Bit>) -> Exponent<G::Bit> {
        let (offset, least, greatest) = (a.offset + b.offset, a.least + b.least, a.greatest + b.greatest);
        let bits = self.add(&a.bits, &b.bits, self.zero, width_for(greatest - offset));
        Exponent { bits, offset, least, greatest }
    }

    pub(super) fn difference(&self, a: &Exponent<G::Bit>, b: &Exponent<G::Bit>) -> Exponent<G::Bit> {
        self.sum(a, &b.negated())
    }

    /// Half the integer, rounded down, and whether it is odd.
    pub(super) fn halve(&self, x: &Exponent<G::Bit>) -> (Exponent<G::Bit>, G::Bit) {
        let mut bits = self.add(&x.bits, &[], self.constant(x.offset & 1 == 1), x.bits.len() + 1);
        let odd = bits.remove(0);
        (Exponent { bits, offset: x.offset >> 1, least: x.least >> 1, greatest: x.greatest >> 1 }, odd)
    }

    pub(super) fn is_below(&self, x: &Exponent<G::Bit>, limit: i128) -> G::Bit {
        if x.greatest < limit || x.least >= limit {
            return self.constant(x.greatest < limit);
        }
        let limit = (limit - x.offset).max(0);
        let width = x.bits.len().max(width_for(limit));
        self.less(&self.resized(&x.bits, width), &self.literal(limit, width), self.zero)
    }

    /// The integer modulo `2^width`.
    pub(super) fn wrapped(&self, x: &Exponent<G::Bit>, width: usize) -> Word<G> {
        self.add(&x.bits, &self.literal(x.offset, width), self.zero, width)
    }

    /// The integer, or zero if it is negative. Any integer past `enough` may give any word from there up to it.
    pub(super) fn saturated(&self, x: &Exponent<G::Bit>, enough: i128) -> Word<G> {
        let width = width_for(enough.min(x.greatest));
        if width == 0 {
            return Vec::new();
        }
        let (negative, large) = (self.is_below(x, 0), !self.is_below(x, 1 << width));
        self.select(self.or(negative, large), &vec![large; width], &self.wrapped(x, width))
    }

    /// The integer, or zero if it is negative.
    pub(super) fn positive_part(&self, x: &Exponent<G::Bit>) -> Word<G> {
        self.saturated(x, x.greatest)
    }
}
