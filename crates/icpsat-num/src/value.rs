//! Sorts and their values.

use crate::{Array, ArraySort, BitVec, Float, Format, RoundingMode};

/// The type of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Sort {
    /// Truth values.
    Bool,
    /// The five rounding modes.
    Mode,
    /// Bit-vectors of this width.
    BitVec(u32),
    /// Floats of this format.
    Float(Format),
    /// Arrays. All other sorts are scalar.
    Array(ArraySort),
}

impl Sort {
    /// The value that stands in where any will do: false, nearest-even, zero, or an array of those.
    pub fn default_value(self) -> Value {
        match self {
            Self::Bool => Value::Bool(false),
            Self::Mode => Value::Mode(RoundingMode::NearestEven),
            Self::BitVec(width) => Value::BitVec(BitVec::zero(width)),
            Self::Float(format) => Value::Float(Float::zero(format, false)),
            Self::Array(sort) => Array::constant(sort, sort.element().default_value()).into(),
        }
    }

    /// Whether each value fits a machine word: a vector a `u64`, and a float an `f64`.
    #[inline]
    pub fn is_narrow(self) -> bool {
        match self {
            Self::Bool | Self::Mode => true,
            Self::BitVec(width) => width <= u64::BITS,
            Self::Float(format) => Format::DOUBLE.includes(format),
            Self::Array(_) => false,
        }
    }

    /// The number of bits that encode a value; zero for arrays, which have no encoding.
    #[inline]
    pub fn width(self) -> u32 {
        match self {
            Self::Bool => 1,
            Self::Mode => 3,
            Self::BitVec(width) => width,
            Self::Float(format) => format.width(),
            Self::Array(_) => 0,
        }
    }

    /// The sorts of the indices and elements, if this is a sort of arrays.
    pub fn array(self) -> Option<ArraySort> {
        if let Self::Array(sort) = self { Some(sort) } else { None }
    }

    /// The format, if this is a sort of floats.
    #[inline]
    pub fn format(self) -> Option<Format> {
        if let Self::Float(format) = self { Some(format) } else { None }
    }
}

/// A value of any sort. `==` is SMT-LIB's `=`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    /// A truth value.
    Bool(bool),
    /// A rounding mode.
    Mode(RoundingMode),
    /// A bit-vector.
    BitVec(BitVec),
    /// A float.
    Float(Float),
    /// An array.
    Array(Array),
}

impl Value {
    /// The sort.
    pub fn sort(&self) -> Sort {
        match self {
            Self::Bool(_) => Sort::Bool,
            Self::Mode(_) => Sort::Mode,
            Self::BitVec(vector) => Sort::BitVec(vector.width()),
            Self::Float(float) => Sort::Float(float.format()),
            Self::Array(array) => Sort::Array(array.sort()),
        }
    }

    /// Whether this is the truth value true.
    pub fn is_true(&self) -> bool {
        matches!(self, Self::Bool(true))
    }

    /// The bit-vector, if this is one.
    pub fn as_bitvec(&self) -> Option<&BitVec> {
        if let Self::BitVec(vector) = self { Some(vector) } else { None }
    }

    /// The array, if this is one.
    pub fn as_array(&self) -> Option<&Array> {
        if let Self::Array(array) = self { Some(array) } else { None }
    }

    /// The float, if this is one.
    pub fn as_float(&self) -> Option<&Float> {
        if let Self::Float(float) = self { Some(float) } else { None }
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Self::Bool(value)
    }
}

impl From<RoundingMode> for Value {
    fn from(value: RoundingMode) -> Self {
        Self::Mode(value)
    }
}

impl From<BitVec> for Value {
    fn from(value: BitVec) -> Self {
        Self::BitVec(value)
    }
}

impl From<Array> for Value {
    fn from(value: Array) -> Self {
        Self::Array(value)
    }
}

impl From<Float> for Value {
    fn from(value: Float) -> Self {
        Self::Float(value)
    }
}
