//! Rounding modes, and the one place where a result is rounded.

use dashu_int::UBig;
use dashu_int::ops::BitTest;

use crate::{Float, Format};

/// The five rounding modes of IEEE 754.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum RoundingMode {
    /// To nearest, ties to even (`RNE`).
    NearestEven,
    /// To nearest, ties away from zero (`RNA`).
    NearestAway,
    /// Toward positive infinity (`RTP`).
    Up,
    /// Toward negative infinity (`RTN`).
    Down,
    /// Toward zero (`RTZ`).
    TowardZero,
}

impl RoundingMode {
    /// Every mode; `ALL[mode as usize]` is `mode`.
    pub const ALL: [Self; 5] = [Self::NearestEven, Self::NearestAway, Self::Up, Self::Down, Self::TowardZero];

    /// The mode that rounds `-x` to the negation of what this one makes of `x`.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Up => Self::Down,
            Self::Down => Self::Up,
            symmetric => symmetric,
        }
    }

    /// The mode's effect on the magnitude of a number with this sign.
    fn on_magnitude(self, negative: bool) -> Self {
        if negative { self.mirrored() } else { self }
    }
}

/// The number `±mantissa * 2^exponent`. Zero has a sign.
#[derive(Clone, Debug)]
pub(crate) struct Dyadic {
    pub(crate) negative: bool,
    pub(crate) mantissa: UBig,
    pub(crate) exponent: i64,
}

impl Dyadic {
    /// The magnitude is below two to this power, and at least half of that unless it is zero.
    pub(crate) fn top(&self) -> i64 {
        self.exponent + self.mantissa.bit_len() as i64
    }

    /// Appends a sticky bit. If the mantissa was a truncation that is longer than the precision, the
    /// result rounds as the exact number does.
    pub(crate) fn with_sticky(self, inexact: bool) -> Self {
        let mantissa = (self.mantissa << 1) | UBig::from(inexact);
        Self { negative: self.negative, mantissa, exponent: self.exponent - 1 }
    }

    /// The magnitude in units of `2^unit`, rounded to an integer.
    pub(crate) fn round_to_units(&self, unit: i64, mode: RoundingMode) -> UBig {
        if self.mantissa.is_zero() {
            return UBig::ZERO;
        }
        if unit <= self.exponent {
            return &self.mantissa << (self.exponent - unit) as usize;
        }
        let dropped = (unit - self.exponent).min(self.mantissa.bit_len() as i64 + 1) as usize;
        let kept = &self.mantissa >> dropped;
        let half = self.mantissa.bit(dropped - 1);
        let sticky = self.mantissa.trailing_zeros().is_some_and(|zeros| zeros < dropped - 1);
        let increment = match mode.on_magnitude(self.negative) {
            RoundingMode::NearestEven => half && (sticky || kept.bit(0)),
            RoundingMode::NearestAway => half,
            RoundingMode::Up => half || sticky,
            RoundingMode::Down | RoundingMode::TowardZero => false,
        };
        kept + u8::from(increment)
    }

    /// The float that this number rounds to.
    pub(crate) fn round(&self, format: Format, mode: RoundingMode) -> Float {
        if self.mantissa.is_zero() {
            return Float::zero(format, self.negative);
        }
        let unit = (self.top() - i64::from(format.significand_bits())).max(format.least_exponent());
        // The hidden bit, and a carry out of the significand, each add one to the exponent field.
        let field = UBig::from((unit - format.least_exponent()) as u64) << format.fraction_bits();
        let magnitude = field + self.round_to_units(unit, mode);
        if magnitude < format.infinity() {
            return Float::from_magnitude(format, self.negative, magnitude);
        }
        match mode.on_magnitude(self.negative) {
            RoundingMode::Down | RoundingMode::TowardZero => Float::largest(format, self.negative),
            _ => Float::infinity(format, self.negative),
        }
    }
}
