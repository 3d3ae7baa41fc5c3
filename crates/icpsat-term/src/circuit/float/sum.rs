//! Sums, plain and fused.
//!
//! The smaller term loses bits to a sticky one only when it is under a quarter of the larger, and then at
//! most one leading bit cancels. Three bits below the larger term are therefore enough. The exponent of
//! a sum is never below the least, so the rounder needs no shift to the right.

use icpsat_num::RoundingMode;

use super::Unpacked;
use super::round::{ROUNDING_BITS, Unrounded};
use crate::circuit::Gates;
use crate::circuit::builder::{Builder, Word};

/// Bits kept below the larger term: the rounding bits, and one for a leading bit that cancels.
const GUARD_BITS: usize = ROUNDING_BITS + 1;

/// Bits between a product and the highest place of the addend. Any product that lies further down is under
/// a quarter of the addend's last place, and rounds as any other such product does.
const GAP_BITS: usize = 2;

impl<G: Gates> Builder<'_, G> {
    /// The operands are sorted and aligned without regard to their signs, so `a + b`, `a - b` and `b - a`
    /// share those gates.
    pub(crate) fn float_add(
        &self,
        a: &Unpacked<G::Bit>,
        b: &Unpacked<G::Bit>,
        mode: RoundingMode,
    ) -> Word<G> {
        let [a, b] = Unpacked::ordered(a, b);
        let swap = self.less(&a.magnitude, &b.magnitude, self.zero);
        let sorted = |a: &[G::Bit], b: &[G::Bit]| [self.select(swap, b, a), self.select(swap, a, b)];
        let [large_field, small_field] = sorted(&a.field, &b.field);
        let top = a.precision() - 1;
        let [mut large, mut small] = sorted(&a.significand[..top], &b.significand[..top]);
        large.push(self.or(a.hidden_bit(), b.hidden_bit()));
        small.push(self.and(a.hidden_bit(), b.hidden_bit()));

        let distance = self.subtract(&large_field, &small_field);
        let small = self.shift_right_sticky(&self.raised(&small, GUARD_BITS), &distance);
        let opposed = self.xor(a.negative, b.negative);
        let (mut total, carry) = self.add_or_subtract(&self.raised(&large, GUARD_BITS), opposed, &small);
        total.push(self.and(carry, !opposed));

        let cancelled = self.and(opposed, !self.any(&total));
        let sum = Unrounded {
            nan: self.any(&[a.nan, b.nan, self.all(&[a.infinite, b.infinite, opposed])]),
            infinite: self.or(a.infinite, b.infinite),
            zero: self.zero,
            negative: self.sign_of_sum(cancelled, self.choose(swap, b.negative, a.negative), mode),
            exponent: self.natural(&large_field).within(1, 2 * a.bias()).plus(1),
            significand: total,
            leading_zeros: a.precision() as i128 + 1,
        };
        self.round(&sum, a.format, mode)
    }

    /// The product stays in place, and the addend slides down to it from above.
    pub(crate) fn fused_multiply_add(
        &self,
        a: &Unpacked<G::Bit>,
        b: &Unpacked<G::Bit>,
        addend: &Unpacked<G::Bit>,
        mode: RoundingMode,
    ) -> Word<G> {
        let product = self.exact_product(a, b);
        let headroom = a.precision() + GAP_BITS;
        let width = GUARD_BITS + product.significand.len() + headroom;
        let addend_exponent = self.exponent(addend);
        let distance = self.difference(&product.exponent.plus(headroom as i128), &addend_exponent);
        // A product of zero must not push the addend out, whatever its exponent.
        let slide = self.only_if(!self.or(a.zero, b.zero), &self.positive_part(&distance));
        let aligned = self.shift_right_sticky(&self.sticky(&addend.significand, width), &slide);

        let opposed = self.xor(product.negative, addend.negative);
        let placed = self.resized(&self.raised(&product.significand, GUARD_BITS), width);
        let (total, carry) = self.add_or_subtract(&placed, opposed, &aligned);
        let cancelled = self.and(opposed, !self.any(&total));
        let finite_sign = self.choose(carry, product.negative, addend.negative);
        let infinite = self.or(product.infinite, addend.infinite);
        let infinite_sign = self.choose(addend.infinite, addend.negative, product.negative);
        let sum = Unrounded {
            nan: self.any(&[
                product.nan,
                addend.nan,
                self.all(&[product.infinite, addend.infinite, opposed]),
            ]),
            infinite,
            zero: self.zero,
            negative: self.choose(infinite, infinite_sign, self.sign_of_sum(cancelled, finite_sign, mode)),
            exponent: self.sum(&addend_exponent, &self.natural(&slide)),
            significand: self.negate_if(self.and(opposed, !carry), &total),
            leading_zeros: width as i128 - 1,
        };
        self.round(&sum, a.format, mode)
    }

    /// Terms that cancel give `+0`, or `-0` when rounding down.
    fn sign_of_sum(&self, cancelled: G::Bit, of_larger_term: G::Bit, mode: RoundingMode) -> G::Bit {
        self.choose(cancelled, self.constant(mode == RoundingMode::Down), of_larger_term)
    }
}
