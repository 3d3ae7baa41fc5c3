//! A value of a narrow sort as one machine word.
//!
//! True is all ones, a rounding mode is its index, a vector is zero-extended, and a float of any narrow
//! format is the bits of the `f64` with the same value. Every `f64` NaN stands for the one NaN; apart from
//! that, equal values have equal words. The default value of every sort is the word zero.

use icpsat_num::{Rank, Scale, Signedness, Sort, Value};

/// The word of false.
pub const FALSE: u64 = 0;
/// The word of true.
pub const TRUE: u64 = u64::MAX;

/// The word of a truth value.
#[inline(always)]
pub fn from_bool(truth: bool) -> u64 {
    if truth { TRUE } else { FALSE }
}

/// The word of a value of a narrow sort.
pub fn from_value(value: &Value) -> u64 {
    let scale = scale(value.sort());
    from_rank(scale, scale.rank(value))
}

/// The value of a word of a narrow sort.
pub fn to_value(sort: Sort, word: u64) -> Value {
    let scale = scale(sort);
    scale.value(to_rank(scale, word))
}

/// The word of the value with this rank.
#[inline(always)]
pub fn from_rank(scale: Scale, rank: Rank) -> u64 {
    match scale {
        Scale::Bool => from_bool(rank == Rank::ONE),
        Scale::Mode => rank.0 as u64,
        Scale::Integer(_, width) => scale.integer(rank) as u64 & mask(width),
        Scale::Float(format) => format.to_f64(rank).to_bits(),
        Scale::Whole | Scale::Real => unreachable!("numbers have no words"),
    }
}

/// The rank of the value of a word.
#[inline(always)]
pub fn to_rank(scale: Scale, word: u64) -> Rank {
    match scale {
        Scale::Bool => Rank(i64::from(word != FALSE)),
        Scale::Mode => Rank(word as i64),
        Scale::Integer(..) => scale.wrap(word.into()),
        Scale::Float(format) => format.nearest_rank(f64::from_bits(word)),
        Scale::Whole | Scale::Real => unreachable!("numbers have no words"),
    }
}

/// The word of the vector with all `width` bits set.
#[inline(always)]
pub fn mask(width: u32) -> u64 {
    u64::MAX >> (u64::BITS - width)
}

/// The word of a vector read in two's complement.
#[inline(always)]
pub fn signed(width: u32, word: u64) -> i64 {
    // Unlike a pair of shifts, this has a vector form in AVX2.
    let sign = 1 << (width - 1);
    (word ^ sign).wrapping_sub(sign) as i64
}

fn scale(sort: Sort) -> Scale {
    Scale::of(sort, Signedness::Unsigned).expect("a narrow sort")
}
