//! Conversions between formats, to and from integers, and to integral floats.

use icpsat_num::{Format, RoundingMode, Signedness};

use super::round::{ROUNDING_BITS, Unrounded};
use super::{Exponent, Unpacked};
use crate::circuit::Gates;
use crate::circuit::builder::{Builder, Word, complement};

impl<G: Gates> Builder<'_, G> {
    /// The float as it is.
    pub(super) fn unrounded(&self, a: &Unpacked<G::Bit>) -> Unrounded<G::Bit> {
        Unrounded {
            nan: a.nan,
            infinite: a.infinite,
            zero: self.zero,
            negative: a.negative,
            exponent: self.exponent(a),
            significand: a.significand.clone(),
            leading_zeros: 0,
        }
    }

    /// The float with `scale` added to its exponent, which is as far as a subnormal can then move left.
    pub(super) fn scaled(&self, a: &Unpacked<G::Bit>, scale: &Exponent<G::Bit>) -> Unrounded<G::Bit> {
        let number = self.unrounded(a);
        let leading_zeros = scale.greatest.clamp(0, a.precision() as i128 - 1);
        Unrounded { exponent: self.sum(&number.exponent, scale), leading_zeros, ..number }
    }

    pub(crate) fn convert(&self, a: &Unpacked<G::Bit>, format: Format, mode: RoundingMode) -> Word<G> {
        if format == a.format {
            return a.word();
        }
        self.round(&self.scaled(a, &Exponent::fixed(i128::from(format.bias()) - a.bias())), format, mode)
    }

    pub(crate) fn integer_to_float(
        &self,
        signedness: Signedness,
        word: &[G::Bit],
        format: Format,
        mode: RoundingMode,
    ) -> Word<G> {
        let magnitude = self.magnitude(signedness, word);
        let significand = self.trimmed(&magnitude).to_vec();
        let top = significand.len() as i128 - 1;
        let number = Unrounded {
            nan: self.zero,
            infinite: self.zero,
            zero: self.zero,
            negative: self.sign(signedness, word),
            exponent: Exponent::fixed(i128::from(format.bias()) + top),
            significand,
            leading_zeros: top,
        };
        self.round(&number, format, mode)
    }

    pub(crate) fn float_to_integer(
        &self,
        a: &Unpacked<G::Bit>,
        signedness: Signedness,
        width: usize,
        mode: RoundingMode,
    ) -> Word<G> {
        // The significand starts at the top of the integer, or at the highest place that the format reaches.
        let places = (self.exponent(a).greatest + 1 - a.bias()).clamp(1, width as i128) as usize;
        let distance = self.exponent(a).negated().plus(a.bias() + places as i128 - 1);
        let fixed_point = self.shift_right_sticky(
            &self.sticky(&a.significand, places + ROUNDING_BITS),
            &self.saturated(&distance, places as i128 + 1),
        );
        let up = self.rounds_up(mode, a.negative, &fixed_point);
        let magnitude = self.add(&fixed_point[ROUNDING_BITS..], &[], up, width + 1);

        // The least integer counts as out of range, which gives that same integer.
        let signed = signedness == Signedness::Signed;
        let (low, high) = magnitude.split_at(width - usize::from(signed));
        let outside = [a.nan, a.infinite, self.is_below(&distance, 0), self.any(high)];
        let mut extreme = vec![self.and(!a.negative, !a.nan); low.len()];
        if signed {
            extreme.push(a.negative);
            self.select(self.any(&outside), &extreme, &self.negate_if(a.negative, &self.resized(low, width)))
        } else {
            self.select(self.or(self.any(&outside), a.negative), &extreme, low)
        }
    }

    /// Rounds in place, under a mask of the bits below the point, so that nothing has to shift and return.
    pub(crate) fn round_to_integral(&self, a: &Unpacked<G::Bit>, mode: RoundingMode) -> Word<G> {
        let (precision, top) = (a.precision(), a.precision() - 1);
        let places = self.exponent(a).negated().plus(a.bias() + top as i128);
        let places =
            self.only_if(!self.or(a.nan, a.infinite), &self.saturated(&places, precision as i128 + 1));
        let whole = self.shift_left(&vec![self.one; precision + 1], &places);
        let fractional = complement(&whole);

        let any_under = |mask: &[G::Bit], bits: &[G::Bit]| self.any(&self.bitwise(Self::and, mask, bits));
        let up = if mode == RoundingMode::TowardZero {
            self.zero
        } else {
            let half_place = self.bitwise(Self::and, &fractional[..precision], &whole[1..]);
            let sticky = any_under(&fractional[1..], &a.significand);
            let half = any_under(&half_place, &a.significand);
            self.rounds_up(
                mode,
                a.negative,
                &[sticky, half, any_under(&half_place[..top], &a.significand[1..])],
            )
        };

        // With the fractional bits set, an increment carries into the last whole place.
        let (fraction, field) = a.magnitude.split_at(top);
        let filled = [&self.bitwise(Self::or, fraction, &fractional[..top]), field].concat();
        let rounded = self.add(&filled, &[], up, filled.len());
        let zero_or_one = self.only_if(up, &self.literal(a.bias(), field.len()));
        let mut word = self.bitwise(Self::and, &rounded[..top], &whole[..top]);
        word.extend(self.select(fractional[top], &zero_or_one, &rounded[top..]));
        word.push(a.negative);
        word
    }
}
