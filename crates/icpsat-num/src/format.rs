//! Binary floating-point formats.

use dashu_int::UBig;

/// The widths of a float's fields, counted as in SMT-LIB: the significand includes its hidden bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Format {
    exponent: u32,
    significand: u32,
}

impl Format {
    /// IEEE binary16.
    pub const HALF: Self = Self { exponent: 5, significand: 11 };
    /// IEEE binary32.
    pub const SINGLE: Self = Self { exponent: 8, significand: 24 };
    /// IEEE binary64.
    pub const DOUBLE: Self = Self { exponent: 11, significand: 53 };
    /// IEEE binary128.
    pub const QUAD: Self = Self { exponent: 15, significand: 113 };

    /// The widest exponent field: sums and differences of a few exponents still fit an `i64`.
    pub const MAX_EXPONENT_BITS: u32 = 60;
    /// The widest significand.
    pub const MAX_SIGNIFICAND_BITS: u32 = 1 << 16;

    /// The format with these widths, if each is at least 2 and within its limit.
    pub fn new(exponent: u32, significand: u32) -> Option<Self> {
        let valid = (2..=Self::MAX_EXPONENT_BITS).contains(&exponent)
            && (2..=Self::MAX_SIGNIFICAND_BITS).contains(&significand);
        valid.then_some(Self { exponent, significand })
    }

    /// Bits in the exponent field.
    #[inline]
    pub const fn exponent_bits(self) -> u32 {
        self.exponent
    }

    /// Bits of precision, the hidden one included.
    #[inline]
    pub const fn significand_bits(self) -> u32 {
        self.significand
    }

    /// Bits in the whole encoding.
    #[inline]
    pub const fn width(self) -> u32 {
        self.exponent + self.significand
    }

    /// The exponent bias, which is also the exponent of the largest finite value.
    #[inline]
    pub const fn bias(self) -> i64 {
        (1 << (self.exponent - 1)) - 1
    }

    /// Whether every value of `other` is a value of this format.
    #[inline]
    pub const fn includes(self, other: Self) -> bool {
        self.exponent >= other.exponent && self.significand >= other.significand
    }

    /// The least positive value is two to this power.
    #[inline]
    pub const fn least_exponent(self) -> i64 {
        2 - self.bias() - self.significand as i64
    }

    pub(crate) fn fraction_bits(self) -> usize {
        self.significand as usize - 1
    }

    /// The encoding of positive infinity.
    pub(crate) fn infinity(self) -> UBig {
        UBig::from((1u64 << self.exponent) - 1) << self.fraction_bits()
    }
}
