//! Restoring division.
//!
//! The running remainder is never wider than the divisor, or than the part of the dividend taken so far.
//! A quotient and a remainder of the same operands ask for the same gates, and with a constant power of
//! two as the divisor all of them fold away.

use icpsat_num::Signedness;

use crate::circuit::Gates;
use crate::circuit::builder::{Builder, Word};

impl<G: Gates> Builder<'_, G> {
    /// `bvudiv` or `bvsdiv`.
    pub(crate) fn quotient(&self, signedness: Signedness, a: &[G::Bit], b: &[G::Bit]) -> Word<G> {
        let (quotient, _) = self.divide(&self.magnitude(signedness, a), &self.magnitude(signedness, b), 0);
        self.negate_if(self.xor(self.sign(signedness, a), self.sign(signedness, b)), &quotient)
    }

    /// `bvurem` or `bvsrem`.
    pub(crate) fn remainder(&self, signedness: Signedness, a: &[G::Bit], b: &[G::Bit]) -> Word<G> {
        let [dividend, divisor] = [a, b].map(|word| self.magnitude(signedness, word));
        let (_, mut rest) = self.divide(&dividend, &divisor, 0);
        // Only division by zero leaves more bits than the divisor can have.
        rest.truncate(self.trimmed(&divisor).len());
        rest.extend(self.only_if(!self.any(&divisor), &dividend[rest.len()..]));
        self.negate_if(self.sign(signedness, a), &rest)
    }

    /// The quotient, and the remainder in the width of the divisor. The top `reduced` bits of the dividend
    /// must be less than the divisor; they cost no row, and give no bit of the quotient.
    ///
    /// Division by zero gives all ones, and the low bits of the dividend.
    pub(crate) fn divide(
        &self,
        dividend: &[G::Bit],
        divisor: &[G::Bit],
        reduced: usize,
    ) -> (Word<G>, Word<G>) {
        let width = self.trimmed(divisor).len();
        let mut fits_in = vec![self.one; width + 1];
        for bits in (reduced + 1..width).rev() {
            fits_in[bits] = self.and(fits_in[bits + 1], !divisor[bits]);
        }
        let (low, high) = dividend.split_at(dividend.len() - reduced);
        let (mut quotient, mut rest) = (low.to_vec(), self.resized(high, reduced.min(width)));
        for digit in quotient.iter_mut().rev() {
            rest.insert(0, *digit);
            let bits = rest.len().min(width);
            (*digit, rest) = self.try_subtract(&rest, &divisor[..bits], fits_in[bits]);
        }
        (quotient, self.resized(&rest, divisor.len()))
    }

    /// Subtracts `b` from `a` if that is `allowed` and `b <= a`. Gives whether it did, and what is left in
    /// the width of `b`, which is at most that of `a`.
    pub(crate) fn try_subtract(&self, a: &[G::Bit], b: &[G::Bit], allowed: G::Bit) -> (G::Bit, Word<G>) {
        let (low, high) = a.split_at(b.len());
        let (difference, enough) = self.add_or_subtract(low, self.one, b);
        let done = self.and(allowed, self.or(enough, self.any(high)));
        (done, self.select(done, &difference, low))
    }
}
