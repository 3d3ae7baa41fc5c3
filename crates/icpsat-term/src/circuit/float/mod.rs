//! Floats: each operator unpacks its operands, computes a number, and hands it to the one rounder.
//!
//! Unpacking does not normalize. A subnormal has the exponent 1 and a clear top bit, which sums, products
//! and remainders take as it is. For NaN and the infinities the number is arbitrary, and is overridden.

mod compare;
mod convert;
mod exponent;
mod product;
mod remainder;
mod round;
mod sum;

use std::ops::Not;

use icpsat_num::Format;

use super::Gates;
use super::builder::{Builder, Word, bit_length};
use exponent::Exponent;
pub(super) use remainder::divided_bits;

/// A float taken apart.
#[derive(Clone)]
pub(super) struct Unpacked<B> {
    format: Format,
    pub(super) negative: B,
    pub(super) nan: B,
    infinite: B,
    zero: B,
    /// The encoding without the sign.
    magnitude: Vec<B>,
    /// The exponent field, or 1 where that is 0.
    field: Vec<B>,
    /// The fraction, below the hidden bit.
    significand: Vec<B>,
}

impl<B: Copy + Ord + Not<Output = B>> Unpacked<B> {
    fn precision(&self) -> usize {
        self.significand.len()
    }

    fn bias(&self) -> i128 {
        self.format.bias().into()
    }

    /// Whether the float is neither zero nor subnormal.
    fn hidden_bit(&self) -> B {
        self.significand[self.precision() - 1]
    }

    fn word(&self) -> Vec<B> {
        self.with_sign(self.negative)
    }

    pub(super) fn with_sign(&self, negative: B) -> Vec<B> {
        [&self.magnitude[..], &[negative]].concat()
    }

    /// The float with the other sign, even if it is NaN.
    pub(super) fn negated(&self) -> Self {
        Self { negative: !self.negative, ..self.clone() }
    }

    /// Two operands in an order that does not depend on the given one, nor on signs where it can be helped.
    fn ordered<'a>(a: &'a Self, b: &'a Self) -> [&'a Self; 2] {
        if (&a.magnitude, a.negative) <= (&b.magnitude, b.negative) { [a, b] } else { [b, a] }
    }
}

/// The fraction, the exponent field and the sign.
fn fields<B: Copy>(format: Format, word: &[B]) -> (&[B], &[B], B) {
    let (fraction, upper) = word.split_at(format.significand_bits() as usize - 1);
    let (field, sign) = upper.split_at(format.exponent_bits() as usize);
    (fraction, field, sign[0])
}

impl<G: Gates> Builder<'_, G> {
    pub(super) fn unpack(&self, format: Format, word: &[G::Bit]) -> Unpacked<G::Bit> {
        let (fraction, field, negative) = fields(format, word);
        let (hidden, special) = (self.any(field), self.all(field));
        // The one NaN differs from infinity in this bit.
        let quiet = fraction[fraction.len() - 1];
        Unpacked {
            format,
            negative,
            nan: self.and(special, quiet),
            infinite: self.and(special, !quiet),
            zero: self.and(!hidden, !self.any(fraction)),
            magnitude: [fraction, field].concat(),
            field: [&[self.or(field[0], !hidden)], &field[1..]].concat(),
            significand: [fraction, &[hidden]].concat(),
        }
    }

    /// The biased exponent of a finite float's hidden bit.
    fn exponent(&self, float: &Unpacked<G::Bit>) -> Exponent<G::Bit> {
        self.natural(&float.field).within(1, 2 * float.bias())
    }

    /// The biased exponent and the significand of a finite float other than zero, with the top bit set.
    fn normalized(&self, float: &Unpacked<G::Bit>) -> (Exponent<G::Bit>, Word<G>) {
        let top = float.precision() - 1;
        let no_limit = vec![self.one; bit_length(top as u128)];
        let (mut significand, count) = self.normalize(&float.significand, &no_limit, top + 1);
        significand[top] = self.one;
        (self.difference(&self.exponent(float), &self.natural(&count).within(0, top as i128)), significand)
    }

    /// Whether any encoding is a number's, or that of the one NaN.
    pub(super) fn is_canonical(&self, format: Format, word: &[G::Bit]) -> G::Bit {
        let (fraction, field, negative) = fields(format, word);
        let (&quiet, payload) = fraction.split_last().expect("a fraction has a bit");
        !self.and(self.all(field), self.or(self.any(payload), self.and(quiet, negative)))
    }

    /// Any encoding, with each NaN replaced by the one NaN.
    pub(super) fn with_canonical_nan(&self, format: Format, word: &[G::Bit]) -> Word<G> {
        let (fraction, field, negative) = fields(format, word);
        let (&quiet, payload) = fraction.split_last().expect("a fraction has a bit");
        let special = self.all(field);
        let nan = self.and(special, self.any(fraction));
        [&self.only_if(!special, payload)[..], &[self.or(quiet, nan)], field, &[self.and(negative, !nan)]]
            .concat()
    }
}
