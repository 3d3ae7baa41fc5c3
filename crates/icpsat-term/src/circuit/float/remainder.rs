//! The IEEE remainder.
//!
//! With significands `x` and `y` and exponents `d` apart, it follows from `x * 2^d` modulo `2y`, which
//! keeps the parity of the quotient for ties. Long division would take a row for each possible `d`; squaring
//! takes a number of rows that is linear in the width of the exponent.

use icpsat_num::RoundingMode;

use super::Unpacked;
use super::round::Unrounded;
use crate::circuit::Gates;
use crate::circuit::builder::{Builder, Word, bit_length};

/// How many bits of the power are best handled by long division. Each doubles its rows, and saves a squaring,
/// which costs as much as one and a half rows for each bit of the modulus.
pub(crate) fn divided_bits(modulus_width: usize) -> usize {
    bit_length(modulus_width as u128 * 3 / 2)
}

impl<G: Gates> Builder<'_, G> {
    pub(crate) fn float_remainder(&self, a: &Unpacked<G::Bit>, b: &Unpacked<G::Bit>) -> Word<G> {
        let distance = self.difference(&self.exponent(a), &self.exponent(b));
        // With a lower exponent `a` is less than `b`, and with one lower still it is less than half of it.
        let [lower, far_lower] = [0, -1].map(|limit| self.or(self.is_below(&distance, limit), b.infinite));
        let power = self.only_if(!b.infinite, &self.positive_part(&distance));
        let twice = self.raised(&b.significand, 1);
        let rest = self.shift_modulo(&a.significand, &power, &twice);

        // From here on the unit is the last place of the operand with the lower exponent.
        let divisor = self.select(lower, &twice, &self.resized(&b.significand, twice.len()));
        let (odd, mut rest) = self.try_subtract(&rest, &divisor, self.one);
        rest.truncate(a.precision());
        let past_half = self.and(!far_lower, self.less(&divisor, &self.raised(&rest, 1), odd));
        let to_next_multiple = self.subtract(&divisor[..rest.len()], &rest);
        let remainder = Unrounded {
            nan: self.any(&[a.nan, b.nan, a.infinite, b.zero]),
            infinite: self.zero,
            zero: self.zero,
            negative: self.xor(a.negative, past_half),
            exponent: self.natural(&self.select(lower, &a.field, &b.field)).within(1, 2 * a.bias()),
            significand: self.select(past_half, &to_next_multiple, &rest),
            leading_zeros: a.precision() as i128 - 1,
        };
        // The remainder is exact, so any mode will do.
        self.round(&remainder, a.format, RoundingMode::NearestEven)
    }

    /// `word * 2^power` modulo a wider word that is at least 2.
    fn shift_modulo(&self, word: &[G::Bit], power: &[G::Bit], modulus: &[G::Bit]) -> Word<G> {
        let (width, power) = (modulus.len(), self.trimmed(power));
        if self.is_power_of_two(modulus) {
            let low = self.resized(word, self.trimmed(modulus).len() - 1);
            return self.resized(&self.shift_left(&low, power), width);
        }
        let by_division = |word: &[G::Bit], power: &[G::Bit]| {
            let shifted = self.shift_left(&self.resized(word, word.len() + (1 << power.len()) - 1), power);
            self.divide(&shifted, modulus, 0).1
        };
        let (low, high) = power.split_at(power.len().saturating_sub(divided_bits(width)));
        if low.is_empty() {
            return by_division(word, high);
        }
        // A residue times a word of `n` bits is less than the modulus once its low `n` bits are dropped.
        let reduce = |product: &[G::Bit]| self.divide(product, modulus, width).1;
        let residue = low.iter().rev().fold(by_division(&[self.one], high), |residue, &bit| {
            let square = self.resized(&self.multiply(&residue, &residue, 2 * width), 2 * width + 1);
            reduce(&self.shift_left(&square, &[bit]))
        });
        reduce(&self.multiply(&residue, word, width + word.len()))
    }
}
