//! Products, quotients and square roots.
//!
//! A quotient or a root never lies halfway between two numbers of full precision. So it is inexact just if
//! a remainder is left at the last place, and the bit below that place needs only a comparison.

use icpsat_num::RoundingMode;

use super::Unpacked;
use super::round::Unrounded;
use crate::circuit::Gates;
use crate::circuit::builder::{Builder, Word};

impl<G: Gates> Builder<'_, G> {
    pub(crate) fn float_multiply(
        &self,
        a: &Unpacked<G::Bit>,
        b: &Unpacked<G::Bit>,
        mode: RoundingMode,
    ) -> Word<G> {
        let mut product = self.exact_product(a, b);
        let is_scale = |factor: &Unpacked<G::Bit>| {
            factor.hidden_bit() == self.one && self.is_power_of_two(&factor.significand)
        };
        if is_scale(a) || is_scale(b) {
            // The product has the other significand below a zero, which need not be searched for.
            product.significand.pop();
            product.exponent = product.exponent.plus(-1);
            product.leading_zeros -= 1;
        }
        self.round(&product, a.format, mode)
    }

    pub(super) fn exact_product(&self, a: &Unpacked<G::Bit>, b: &Unpacked<G::Bit>) -> Unrounded<G::Bit> {
        let (a_exponent, b_exponent) = (self.exponent(a), self.exponent(b));
        // Normal factors leave one leading zero. A subnormal one leaves more, but they can be removed only
        // as far as the other factor is large.
        let leading_zeros = [(a, &b_exponent), (b, &a_exponent)].map(|(factor, other)| {
            if factor.hidden_bit() == self.one { 1 } else { other.greatest - a.bias() + 1 }
        });
        Unrounded {
            nan: self.any(&[a.nan, b.nan, self.and(a.infinite, b.zero), self.and(a.zero, b.infinite)]),
            infinite: self.or(a.infinite, b.infinite),
            zero: self.zero,
            negative: self.xor(a.negative, b.negative),
            exponent: self.sum(&a_exponent, &b_exponent).plus(1 - a.bias()),
            significand: self.multiply(&a.significand, &b.significand, 2 * a.precision()),
            leading_zeros: leading_zeros[0].max(leading_zeros[1]).clamp(1, a.precision() as i128),
        }
    }

    pub(crate) fn float_divide(
        &self,
        a: &Unpacked<G::Bit>,
        b: &Unpacked<G::Bit>,
        mode: RoundingMode,
    ) -> Word<G> {
        let (divisor_exponent, divisor) = self.normalized(b);
        let scale = divisor_exponent.negated().plus(a.bias());
        let number = if self.is_power_of_two(&divisor) {
            self.scaled(a, &scale)
        } else {
            let (exponent, dividend) = self.normalized(a);
            let (significand, doubled) = self.divide_significands(&dividend, &divisor);
            let exponent = self.difference(&self.sum(&exponent, &scale), &self.natural(&[doubled]));
            Unrounded { exponent, significand, leading_zeros: 0, ..self.unrounded(a) }
        };
        let quotient = Unrounded {
            nan: self.any(&[a.nan, b.nan, self.and(a.zero, b.zero), self.and(a.infinite, b.infinite)]),
            infinite: self.or(a.infinite, b.zero),
            zero: self.or(a.zero, b.infinite),
            negative: self.xor(a.negative, b.negative),
            ..number
        };
        self.round(&quotient, a.format, mode)
    }

    /// The normalized quotient with its rounding bits, and whether it had to be doubled.
    fn divide_significands(&self, dividend: &[G::Bit], divisor: &[G::Bit]) -> (Word<G>, G::Bit) {
        let precision = divisor.len();
        let doubled = self.less(dividend, divisor, self.zero);
        // The first digit is one, and what it leaves fits the precision.
        let dividend = self.select(doubled, &self.raised(&dividend[..precision - 1], 1), dividend);
        let rest = self.subtract(&dividend, divisor);
        let (fraction, rest) = self.divide(&self.raised(&rest, precision - 1), divisor, precision);
        let half = self.less(&self.resized(divisor, precision + 1), &self.raised(&rest, 1), self.zero);
        ([&[self.any(&rest), half], &fraction[..], &[self.one]].concat(), doubled)
    }

    pub(crate) fn square_root(&self, a: &Unpacked<G::Bit>, mode: RoundingMode) -> Word<G> {
        let (exponent, significand) = self.normalized(a);
        let (exponent, odd) = self.halve(&exponent.plus(a.bias()));
        let radicand =
            self.select(odd, &self.raised(&significand, 1), &self.resized(&significand, a.precision() + 1));
        let root = Unrounded {
            nan: self.or(a.nan, self.and(a.negative, !a.zero)),
            zero: a.zero,
            exponent,
            significand: self.root_of_significand(&self.raised(&radicand, a.precision() - 1)),
            leading_zeros: 0,
            ..self.unrounded(a)
        };
        self.round(&root, a.format, mode)
    }

    /// The root with its rounding bits, one digit for each pair of bits. The top pair must not be zero.
    fn root_of_significand(&self, radicand: &[G::Bit]) -> Word<G> {
        let (low, top) = radicand.split_at(radicand.len() - 2);
        let (mut root, mut rest) = (vec![self.one], self.subtract(top, &[self.one, self.zero]));
        for pair in low.rchunks(2) {
            // A further digit of one adds `4 * root + 1` to the square.
            let step = [&[self.one, self.zero], &root[..]].concat();
            let digit;
            (digit, rest) = self.try_subtract(&[pair, &rest].concat(), &step, self.one);
            root.insert(0, digit);
        }
        let half = self.less(&self.resized(&root, rest.len()), &rest, self.zero);
        [&[self.any(&rest), half], &root[..]].concat()
    }
}
