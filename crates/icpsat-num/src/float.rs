//! Floats of any format: encoding, classification and order.

use std::cmp::Ordering;

use dashu_int::UBig;
use dashu_int::ops::BitTest;

use crate::rounding::Dyadic;
use crate::{BitVec, Format, RoundingMode};

/// An IEEE 754 value. There is one NaN, and `==` is identity: NaN equals itself and the zeros differ.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Float {
    format: Format,
    negative: bool,
    /// The exponent and fraction fields.
    magnitude: UBig,
}

impl Float {
    pub(crate) fn from_magnitude(format: Format, negative: bool, magnitude: UBig) -> Self {
        if magnitude > format.infinity() { Self::nan(format) } else { Self { format, negative, magnitude } }
    }

    /// NaN, encoded as the positive quiet one.
    pub fn nan(format: Format) -> Self {
        let quiet = UBig::ONE << (format.fraction_bits() - 1);
        Self { format, negative: false, magnitude: format.infinity() | quiet }
    }

    /// The infinity of this sign.
    pub fn infinity(format: Format, negative: bool) -> Self {
        Self { format, negative, magnitude: format.infinity() }
    }

    /// The zero of this sign.
    pub fn zero(format: Format, negative: bool) -> Self {
        Self { format, negative, magnitude: UBig::ZERO }
    }

    /// The finite value of this sign with the greatest magnitude.
    pub fn largest(format: Format, negative: bool) -> Self {
        Self { format, negative, magnitude: format.infinity() - 1u8 }
    }

    /// The least positive normal value.
    pub fn least_normal(format: Format) -> Self {
        Self { format, negative: false, magnitude: UBig::ONE << format.fraction_bits() }
    }

    /// The float that these bits encode. They must have the format's width.
    pub fn from_bits(format: Format, bits: &BitVec) -> Self {
        debug_assert_eq!(bits.width(), format.width());
        let sign = format.width() as usize - 1;
        let mut magnitude = bits.unsigned().clone();
        magnitude.clear_bit(sign);
        Self::from_magnitude(format, bits.unsigned().bit(sign), magnitude)
    }

    /// The encoding.
    pub fn to_bits(&self) -> BitVec {
        let width = self.format.width();
        BitVec::new(width, (UBig::from(self.negative) << (width as usize - 1)) | &self.magnitude)
    }

    /// The nearest `f64`, which is exact if [`Format::DOUBLE`] includes this format.
    pub fn to_f64(&self) -> f64 {
        let double = self.convert(Format::DOUBLE, RoundingMode::NearestEven);
        f64::from_bits(double.to_bits().to_u64())
    }

    /// The format.
    pub fn format(&self) -> Format {
        self.format
    }

    /// Whether this is NaN.
    pub fn is_nan(&self) -> bool {
        self.magnitude > self.format.infinity()
    }

    /// Whether this is an infinity.
    pub fn is_infinite(&self) -> bool {
        self.magnitude == self.format.infinity()
    }

    /// Whether this is a zero.
    pub fn is_zero(&self) -> bool {
        self.magnitude.is_zero()
    }

    /// The sign bit: true for `-0`, false for NaN.
    pub fn is_negative(&self) -> bool {
        self.negative
    }

    /// The value with the other sign.
    pub fn neg(&self) -> Self {
        Self::from_magnitude(self.format, !self.negative, self.magnitude.clone())
    }

    /// The value without its sign.
    pub fn abs(&self) -> Self {
        Self { negative: false, ..self.clone() }
    }

    /// IEEE comparison: the zeros are equal and NaN is unordered.
    pub fn compare(&self, other: &Self) -> Option<Ordering> {
        if self.is_nan() || other.is_nan() {
            None
        } else if self.is_zero() && other.is_zero() {
            Some(Ordering::Equal)
        } else {
            Some(self.compare_ranks(other))
        }
    }

    /// The lesser value. One NaN is skipped, and `-0` is below `+0`.
    pub fn min(&self, other: &Self) -> Self {
        if self.compare_ranks(other).is_le() { self.clone() } else { other.clone() }
    }

    /// The greater value. One NaN is skipped, and `+0` is above `-0`.
    pub fn max(&self, other: &Self) -> Self {
        self.neg().min(&other.neg()).neg()
    }

    fn compare_ranks(&self, other: &Self) -> Ordering {
        let magnitudes = self.magnitude.cmp(&other.magnitude);
        other.negative.cmp(&self.negative).then(if self.negative { magnitudes.reverse() } else { magnitudes })
    }

    pub(crate) fn magnitude(&self) -> &UBig {
        &self.magnitude
    }

    /// The exact value, unless this is NaN or infinite.
    pub(crate) fn finite(&self) -> Option<Dyadic> {
        if self.magnitude >= self.format.infinity() {
            return None;
        }
        let (mut mantissa, field) = self.magnitude.clone().split_bits(self.format.fraction_bits());
        let field = i64::try_from(field).expect("the exponent field is narrower than an i64");
        if field > 0 {
            mantissa.set_bit(self.format.fraction_bits());
        }
        let exponent = self.format.least_exponent() + (field - 1).max(0);
        Some(Dyadic { negative: self.negative, mantissa, exponent })
    }
}

impl From<f64> for Float {
    fn from(value: f64) -> Self {
        Self::from_bits(Format::DOUBLE, &BitVec::new(64, value.to_bits()))
    }
}

impl From<f32> for Float {
    fn from(value: f32) -> Self {
        Self::from_bits(Format::SINGLE, &BitVec::new(32, value.to_bits()))
    }
}
