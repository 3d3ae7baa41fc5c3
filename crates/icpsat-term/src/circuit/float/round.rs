//! The rounder, which also packs.
//!
//! It moves the significand to where the format holds it, left while the exponent allows or right if the
//! number is too small to be normal. The last place is then fixed, and rounding up is an increment of the
//! encoding, whose carry runs from subnormal to normal, from one exponent to the next, and on to infinity.

use icpsat_num::{Format, RoundingMode};

use super::Exponent;
use crate::circuit::Gates;
use crate::circuit::builder::{Builder, Word};

/// Bits below the last place that rounding looks at: the one worth half of it, and a sticky one.
pub(super) const ROUNDING_BITS: usize = 2;

/// The result of an operator before rounding.
pub(super) struct Unrounded<B> {
    /// Overrides all else.
    pub(super) nan: B,
    /// Overrides the number.
    pub(super) infinite: B,
    /// Overrides the number; needed only where the significand is not zero too.
    pub(super) zero: B,
    pub(super) negative: B,
    /// That of the significand's top bit, with the bias of the result's format.
    pub(super) exponent: Exponent<B>,
    /// Of any width; it may be sticky if it stays precise enough when its leading zeros are removed.
    pub(super) significand: Vec<B>,
    /// The furthest that a significand other than zero may have to move left.
    pub(super) leading_zeros: i128,
}

impl<G: Gates> Builder<'_, G> {
    /// Whether a magnitude grows, given its rounding bits and, above them, the last bit that is kept.
    pub(super) fn rounds_up(&self, mode: RoundingMode, negative: G::Bit, bits: &[G::Bit]) -> G::Bit {
        let (sticky, half, odd) = (bits[0], bits[1], bits[2]);
        match mode {
            RoundingMode::NearestEven => self.and(half, self.or(sticky, odd)),
            RoundingMode::NearestAway => half,
            RoundingMode::Up => self.and(!negative, self.or(half, sticky)),
            RoundingMode::Down => self.and(negative, self.or(half, sticky)),
            RoundingMode::TowardZero => self.zero,
        }
    }

    /// The word of the float that a result rounds to.
    pub(super) fn round(&self, x: &Unrounded<G::Bit>, format: Format, mode: RoundingMode) -> Word<G> {
        let width = format.significand_bits() as usize + ROUNDING_BITS;
        let room = x.exponent.plus(-1);
        let (significand, raised) =
            self.normalize(&x.significand, &self.saturated(&room, x.leading_zeros), width);
        let significand =
            self.shift_right_sticky(&significand, &self.saturated(&room.negated(), width as i128 - 1));
        let (fraction, normal) = (&significand[ROUNDING_BITS..width - 1], significand[width - 1]);

        let exponent = self.difference(&x.exponent, &self.natural(&raised));
        let field = self.only_if(normal, &self.wrapped(&exponent, format.exponent_bits() as usize));
        let truncated = [fraction, &field].concat();
        let rounded =
            self.add(&truncated, &[], self.rounds_up(mode, x.negative, &significand), truncated.len());

        let overflow = self.and(normal, !self.is_below(&exponent, 2 * i128::from(format.bias()) + 1));
        let exceptional = self.any(&[x.nan, x.infinite, x.zero, overflow]);
        let mut word = self.select(exceptional, &self.exceptional_magnitude(x, format, mode), &rounded);
        word.push(self.and(x.negative, !x.nan));
        word
    }

    /// The magnitude of a result that is NaN, infinite, zero, or else too large for the format.
    fn exceptional_magnitude(&self, x: &Unrounded<G::Bit>, format: Format, mode: RoundingMode) -> Word<G> {
        let overflows_to_infinity = self.rounds_up(mode, x.negative, &[self.one; ROUNDING_BITS + 1]);
        let largest = !self.any(&[x.nan, x.infinite, x.zero, overflows_to_infinity]);
        let huge = self.any(&[x.nan, x.infinite, !x.zero]);
        let mut magnitude = vec![largest; format.significand_bits() as usize - 2];
        magnitude.extend([self.or(largest, x.nan), self.and(huge, !largest)]);
        magnitude.resize(format.width() as usize - 1, huge);
        magnitude
    }
}
