//! Ordinals: the values of a finite scalar sort of any width, numbered from zero without gaps.
//!
//! The default value comes first. Floats run from `+0` to `+inf`, then NaN, then from `-0` to `-inf`.

use dashu_int::UBig;

use crate::{BitVec, Float, Format, RoundingMode, Sort, Value};

/// The ordinal of `-0`.
fn first_negative(format: Format) -> UBig {
    format.infinity() + 2u8
}

impl Sort {
    /// The number of values of a scalar sort.
    pub fn cardinality(self) -> UBig {
        match self {
            Self::Bool | Self::BitVec(_) => UBig::ONE << self.width() as usize,
            Self::Mode => RoundingMode::ALL.len().into(),
            Self::Float(format) => first_negative(format) + format.infinity() + 1u8,
            Self::Array(_) | Self::Int | Self::Real => panic!("{self:?} has no ordinals"),
        }
    }

    /// The value of a scalar sort with this ordinal, which must be below the cardinality.
    pub fn nth(self, ordinal: UBig) -> Value {
        match self {
            Self::Bool => ordinal.is_one().into(),
            Self::Mode => RoundingMode::ALL[usize::try_from(ordinal).expect("one of five")].into(),
            Self::BitVec(width) => BitVec::new(width, ordinal).into(),
            Self::Float(format) if ordinal < first_negative(format) => {
                Float::from_magnitude(format, false, ordinal).into()
            }
            Self::Float(format) => {
                Float::from_magnitude(format, true, ordinal - first_negative(format)).into()
            }
            Self::Array(_) | Self::Int | Self::Real => panic!("{self:?} has no ordinals"),
        }
    }
}

impl Value {
    /// The ordinal of a scalar.
    pub fn ordinal(&self) -> UBig {
        match self {
            Self::Bool(truth) => u8::from(*truth).into(),
            Self::Mode(mode) => (*mode as u8).into(),
            Self::BitVec(vector) => vector.unsigned().clone(),
            Self::Float(float) if float.is_nan() => first_negative(float.format()) - 1u8,
            Self::Float(float) if float.is_negative() => first_negative(float.format()) + float.magnitude(),
            Self::Float(float) => float.magnitude().clone(),
            _ => panic!("{self:?} has no ordinal"),
        }
    }
}
