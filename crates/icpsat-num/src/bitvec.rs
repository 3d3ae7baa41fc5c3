//! Bit-vectors of any width, with the total operations of SMT-LIB.

use dashu_int::ops::BitTest;
use dashu_int::{IBig, UBig};

/// How the bits of a vector are read as an integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Signedness {
    /// As a natural number.
    Unsigned,
    /// In two's complement.
    Signed,
}

impl Signedness {
    /// The least and the greatest integer of this width.
    pub fn range(self, width: u32) -> (IBig, IBig) {
        let count = IBig::ONE << width as usize;
        let least = if self == Self::Signed { -(&count >> 1) } else { IBig::ZERO };
        let greatest = &least + count - 1;
        (least, greatest)
    }
}

/// A bit-vector. Binary operations expect equal widths.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct BitVec {
    width: u32,
    value: UBig,
}

impl BitVec {
    /// The widest vector.
    pub const MAX_WIDTH: u32 = 1 << 20;

    /// The low `width` bits of `value`.
    pub fn new(width: u32, value: impl Into<UBig>) -> Self {
        let mut value = value.into();
        value.clear_high_bits(width as usize);
        Self { width, value }
    }

    /// The integer modulo `2^width`.
    pub fn wrapping(width: u32, value: &IBig) -> Self {
        let value = value & Self::ones(width).value;
        Self { width, value }
    }

    /// No bit set.
    pub fn zero(width: u32) -> Self {
        Self { width, value: UBig::ZERO }
    }

    /// Every bit set.
    pub fn ones(width: u32) -> Self {
        Self { width, value: (UBig::ONE << width as usize) - 1u8 }
    }

    /// The number of bits.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The bits as a natural number.
    pub fn unsigned(&self) -> &UBig {
        &self.value
    }

    /// The bits as an integer.
    pub fn integer(&self, signedness: Signedness) -> IBig {
        let value = IBig::from(self.value.clone());
        let negative = signedness == Signedness::Signed && self.bit(self.width - 1);
        if negative { value - (IBig::ONE << self.width as usize) } else { value }
    }

    /// The low 64 bits.
    pub fn to_u64(&self) -> u64 {
        &self.value & u64::MAX
    }

    /// One bit; 0 is the least significant.
    pub fn bit(&self, index: u32) -> bool {
        self.value.bit(index as usize)
    }

    /// Whether no bit is set.
    pub fn is_zero(&self) -> bool {
        self.value.is_zero()
    }

    /// `bvnot`.
    pub fn not(&self) -> Self {
        self.xor(&Self::ones(self.width))
    }

    /// `bvneg`.
    pub fn neg(&self) -> Self {
        Self::zero(self.width).sub(self)
    }

    /// `bvand`.
    pub fn and(&self, other: &Self) -> Self {
        Self::new(self.width, &self.value & &other.value)
    }

    /// `bvor`.
    pub fn or(&self, other: &Self) -> Self {
        Self::new(self.width, &self.value | &other.value)
    }

    /// `bvxor`.
    pub fn xor(&self, other: &Self) -> Self {
        Self::new(self.width, &self.value ^ &other.value)
    }

    /// `bvadd`.
    pub fn add(&self, other: &Self) -> Self {
        Self::new(self.width, &self.value + &other.value)
    }

    /// `bvsub`.
    pub fn sub(&self, other: &Self) -> Self {
        Self::new(self.width, (UBig::ONE << self.width as usize) + &self.value - &other.value)
    }

    /// `bvmul`.
    pub fn mul(&self, other: &Self) -> Self {
        Self::new(self.width, &self.value * &other.value)
    }

    /// The truncated quotient. Division by zero gives -1, or 1 for a negative dividend.
    pub fn div(&self, other: &Self, signedness: Signedness) -> Self {
        let dividend = self.integer(signedness);
        let quotient = match other.is_zero() {
            true if dividend < IBig::ZERO => IBig::ONE,
            true => IBig::NEG_ONE,
            false => dividend / other.integer(signedness),
        };
        Self::wrapping(self.width, &quotient)
    }

    /// The remainder, with the sign of the dividend. Division by zero leaves the dividend.
    pub fn rem(&self, other: &Self, signedness: Signedness) -> Self {
        if other.is_zero() {
            return self.clone();
        }
        Self::wrapping(self.width, &(self.integer(signedness) % other.integer(signedness)))
    }

    /// `bvshl`.
    pub fn shl(&self, amount: &Self) -> Self {
        Self::new(self.width, &self.value << amount.shift_distance())
    }

    /// `bvlshr` or `bvashr`.
    pub fn shr(&self, amount: &Self, signedness: Signedness) -> Self {
        Self::wrapping(self.width, &(self.integer(signedness) >> amount.shift_distance()))
    }

    /// These bits above those of `low`.
    pub fn concat(&self, low: &Self) -> Self {
        Self::new(self.width + low.width, (&self.value << low.width as usize) | &low.value)
    }

    /// The bits from `high` down to `low`, both included.
    pub fn extract(&self, high: u32, low: u32) -> Self {
        Self::new(high - low + 1, &self.value >> low as usize)
    }

    /// The same integer in `width` bits.
    pub fn extend(&self, signedness: Signedness, width: u32) -> Self {
        Self::wrapping(width, &self.integer(signedness))
    }

    fn shift_distance(&self) -> usize {
        usize::try_from(&self.value).unwrap_or(usize::MAX).min(self.width as usize)
    }
}
