//! Order on floats, read from their encodings.
//!
//! `a < b` and `b <= a` share one chain of gates, as do the minimum and the maximum of two floats.

use super::Unpacked;
use crate::circuit::Gates;
use crate::circuit::builder::{Builder, Word};

impl<G: Gates> Builder<'_, G> {
    /// Whether the first word has the lower rank: `-0` is below `+0`, and NaN is on top.
    pub(crate) fn precedes(&self, a: &[G::Bit], b: &[G::Bit]) -> G::Bit {
        let top = a.len() - 1;
        // Magnitudes matter only when the signs agree, so either will do; a constant one saves gates.
        let negative = if self.known(b[top]).is_some() { b[top] } else { a[top] };
        let by_magnitude = self.xor(negative, self.less(&a[..top], &b[..top], negative));
        self.majority(a[top], !b[top], by_magnitude)
    }

    /// `a < b`, if neither is NaN.
    fn number_less(&self, a: &Unpacked<G::Bit>, b: &Unpacked<G::Bit>) -> G::Bit {
        self.and(self.precedes(&a.word(), &b.word()), !self.and(a.zero, b.zero))
    }

    pub(crate) fn float_less(&self, a: &Unpacked<G::Bit>, b: &Unpacked<G::Bit>) -> G::Bit {
        self.all(&[!a.nan, !b.nan, self.number_less(a, b)])
    }

    pub(crate) fn float_at_most(&self, a: &Unpacked<G::Bit>, b: &Unpacked<G::Bit>) -> G::Bit {
        self.all(&[!a.nan, !b.nan, !self.number_less(b, a)])
    }

    pub(crate) fn float_equal(&self, a: &Unpacked<G::Bit>, b: &Unpacked<G::Bit>) -> G::Bit {
        let signs_fit = self.or(!self.xor(a.negative, b.negative), self.and(a.zero, b.zero));
        self.all(&[!a.nan, !b.nan, self.equal(&a.magnitude, &b.magnitude), signs_fit])
    }

    pub(crate) fn minimum(&self, a: &Unpacked<G::Bit>, b: &Unpacked<G::Bit>) -> Word<G> {
        let [a, b] = Unpacked::ordered(a, b).map(Unpacked::word);
        self.select(self.precedes(&a, &b), &a, &b)
    }

    pub(crate) fn maximum(&self, a: &Unpacked<G::Bit>, b: &Unpacked<G::Bit>) -> Word<G> {
        let [a, b] = Unpacked::ordered(a, b);
        let second = self.or(a.nan, self.and(!b.nan, self.precedes(&a.word(), &b.word())));
        self.select(second, &b.word(), &a.word())
    }
}
