//! Ranks: the values of a narrow sort, numbered in order.
//!
//! Floats run `-inf, ..., -0, +0, ..., +inf, NaN`, with `+0` at rank 0, so `!rank` negates a number and
//! identity of values is equality of ranks. Neighbouring values have neighbouring ranks, so no bound
//! needs to be strict.

use std::ops::Not;

use crate::{BitVec, Enclosure, Float, Format, IBig, RBig, RoundingMode, Signedness, Sort, Value};

/// The position of a value on its [`Scale`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Rank(pub i64);

impl Rank {
    /// Below or at the start of every scale.
    pub const MIN: Self = Self(i64::MIN);
    /// Above or at the end of every scale.
    pub const MAX: Self = Self(i64::MAX);
    /// Of `-0` in every format.
    pub const NEGATIVE_ZERO: Self = Self(-1);
    /// Of `+0` in every format, and of false.
    pub const ZERO: Self = Self(0);
    /// Of true.
    pub const ONE: Self = Self(1);

    /// The rank above, which must exist.
    #[inline]
    pub const fn next(self) -> Self {
        Self(self.0 + 1)
    }

    /// The rank below, which must exist.
    #[inline]
    pub const fn previous(self) -> Self {
        Self(self.0 - 1)
    }

    /// The number of steps between two ranks.
    #[inline]
    pub const fn distance(self, other: Self) -> u64 {
        self.0.abs_diff(other.0)
    }
}

/// Reverses the order, and cannot overflow.
impl Not for Rank {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(!self.0)
    }
}

/// The ranks from `lo` to `hi`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Interval {
    /// The least rank.
    pub lo: Rank,
    /// The greatest rank.
    pub hi: Rank,
}

impl Interval {
    /// No rank.
    pub const EMPTY: Self = Self { lo: Rank::MAX, hi: Rank::MIN };

    /// The interval with these ends; empty if they cross.
    #[inline]
    pub const fn new(lo: Rank, hi: Rank) -> Self {
        Self { lo, hi }
    }

    /// One rank.
    #[inline]
    pub const fn point(rank: Rank) -> Self {
        Self { lo: rank, hi: rank }
    }

    /// Every rank up to `hi`.
    #[inline]
    pub const fn at_most(hi: Rank) -> Self {
        Self { lo: Rank::MIN, hi }
    }

    /// Every rank from `lo` on.
    #[inline]
    pub const fn at_least(lo: Rank) -> Self {
        Self { lo, hi: Rank::MAX }
    }

    /// Whether it has no rank.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.lo > self.hi
    }

    /// Whether it has exactly one rank.
    #[inline]
    pub fn is_point(self) -> bool {
        self.lo == self.hi
    }

    /// Whether it has this rank.
    #[inline]
    pub fn contains(self, rank: Rank) -> bool {
        self.lo <= rank && rank <= self.hi
    }

    /// One less than the number of ranks in a non-empty interval.
    #[inline]
    pub fn width(self) -> u64 {
        self.lo.distance(self.hi)
    }

    /// The middle rank, rounded down.
    #[inline]
    pub fn middle(self) -> Rank {
        Rank(self.lo.0.wrapping_add((self.width() / 2) as i64))
    }

    /// The ranks in both.
    #[inline]
    pub fn meet(self, other: Self) -> Self {
        Self { lo: self.lo.max(other.lo), hi: self.hi.min(other.hi) }
    }

    /// The least interval around both.
    #[inline]
    pub fn join(self, other: Self) -> Self {
        match (self.is_empty(), other.is_empty()) {
            (true, _) => other,
            (_, true) => self,
            _ => Self { lo: self.lo.min(other.lo), hi: self.hi.max(other.hi) },
        }
    }

    /// The rank of a non-empty interval that is closest to `rank`.
    #[inline]
    pub fn clamp(self, rank: Rank) -> Rank {
        rank.max(self.lo).min(self.hi)
    }

    /// Every rank, in order.
    pub fn ranks(self) -> impl DoubleEndedIterator<Item = Rank> + Clone {
        (self.lo.0..=self.hi.0).map(Rank)
    }
}

/// The interval of the reversed ranks.
impl Not for Interval {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self { lo: !self.hi, hi: !self.lo }
    }
}

/// An order on the values of a narrow sort, or on numbers. A rank of numbers may stand for many.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scale {
    /// False, then true.
    Bool,
    /// The order of [`RoundingMode::ALL`].
    Mode,
    /// Vectors of this width by their integer, which is the rank unless that would not fit.
    Integer(Signedness, u32),
    /// Floats by size, with NaN on top.
    Float(Format),
    /// The integers, each its own rank, except that the first and the last rank have all that lie beyond.
    Whole,
    /// The reals, by the ranks of an [`Enclosure`].
    Real,
}

/// The last rank of [`Scale::Whole`]. Up to here every integer has an even rank among the reals.
const LAST_WHOLE: i64 = 1 << 52;

impl Scale {
    /// The scale of a sort, if it is narrow. `signedness` matters for vectors only.
    pub fn of(sort: Sort, signedness: Signedness) -> Option<Self> {
        sort.is_narrow().then_some(match sort {
            Sort::Bool => Self::Bool,
            Sort::Mode => Self::Mode,
            Sort::BitVec(width) => Self::Integer(signedness, width),
            Sort::Float(format) => Self::Float(format),
            Sort::Array(_) | Sort::Int | Sort::Real => return None,
        })
    }

    /// Like [`Self::of`], and also for numbers.
    pub fn for_bounds(sort: Sort, signedness: Signedness) -> Option<Self> {
        match sort {
            Sort::Int => Some(Self::Whole),
            Sort::Real => Some(Self::Real),
            _ => Self::of(sort, signedness),
        }
    }

    /// Whether it orders integers or reals.
    #[inline]
    pub fn is_number(self) -> bool {
        matches!(self, Self::Whole | Self::Real)
    }

    /// The numbers that have these ranks on a scale of numbers.
    #[inline]
    pub fn enclosure(self, ranks: Interval) -> Enclosure {
        if self == Self::Real || ranks.is_empty() {
            return Enclosure(ranks);
        }
        let lo = if ranks.lo.0 == -LAST_WHOLE { f64::NEG_INFINITY } else { ranks.lo.0 as f64 };
        let hi = if ranks.hi.0 == LAST_WHOLE { f64::INFINITY } else { ranks.hi.0 as f64 };
        Enclosure::of_double(lo).join(Enclosure::of_double(hi))
    }

    /// The ranks, on a scale of numbers, of those of its numbers that lie in an enclosure.
    #[inline]
    pub fn ranks(self, enclosure: Enclosure) -> Interval {
        if self == Self::Real || enclosure.is_empty() {
            return enclosure.0;
        }
        let least = |part: Enclosure| {
            let end = part.lower();
            let least = if end.is_open { end.value.floor() + 1.0 } else { end.value.ceil() };
            (least as i64).clamp(-LAST_WHOLE, LAST_WHOLE)
        };
        Interval::new(Rank(least(enclosure)), Rank(-least(-enclosure)))
    }

    /// The sort that it orders.
    #[inline]
    pub fn sort(self) -> Sort {
        match self {
            Self::Bool => Sort::Bool,
            Self::Mode => Sort::Mode,
            Self::Integer(_, width) => Sort::BitVec(width),
            Self::Float(format) => Sort::Float(format),
            Self::Whole => Sort::Int,
            Self::Real => Sort::Real,
        }
    }

    /// The ranks of all values.
    #[inline]
    pub fn range(self) -> Interval {
        match self {
            Self::Bool => Interval::new(Rank::ZERO, Rank::ONE),
            Self::Mode => Interval::new(Rank::ZERO, Rank(RoundingMode::ALL.len() as i64 - 1)),
            Self::Integer(Signedness::Unsigned, width @ ..64) => {
                Interval::new(Rank::ZERO, Rank(i64::MAX >> (63 - width)))
            }
            Self::Integer(_, width) => {
                Interval::new(Rank(i64::MIN >> (64 - width)), Rank(i64::MAX >> (64 - width)))
            }
            Self::Float(format) => Interval::new(!format.infinity_rank(), format.nan_rank()),
            Self::Whole => Interval::new(Rank(-LAST_WHOLE), Rank(LAST_WHOLE)),
            Self::Real => Enclosure::ALL.0,
        }
    }

    /// What is added to a vector's rank to give its integer: `2^63` for 64 unsigned bits, otherwise zero.
    #[inline]
    pub fn offset(self) -> i128 {
        if self == Self::Integer(Signedness::Unsigned, 64) { 1 << 63 } else { 0 }
    }

    /// The integer of a vector with this rank.
    #[inline(always)]
    pub fn integer(self, rank: Rank) -> i128 {
        i128::from(rank.0) + self.offset()
    }

    /// The rank of a plain value of this scale's sort.
    pub fn rank(self, value: &Value) -> Rank {
        debug_assert_eq!(value.sort(), self.sort());
        match value {
            Value::Bool(truth) => Rank(i64::from(*truth)),
            Value::Mode(mode) => Rank(*mode as i64),
            Value::BitVec(vector) => self.wrap(vector.to_u64().into()),
            Value::Float(float) => float.rank(),
            Value::Int(integer) => {
                let beyond = if *integer < IBig::ZERO { i64::MIN } else { i64::MAX };
                self.range().clamp(Rank(integer.try_into().unwrap_or(beyond)))
            }
            Value::Real(real) => real.enclosure().0.middle(),
            Value::Array(_) | Value::Unknown(_) => unreachable!("{value:?} has no rank"),
        }
    }

    /// The rank of the vector that equals `integer` modulo its width.
    #[inline]
    pub fn wrap(self, integer: i128) -> Rank {
        let range = self.range();
        let above_least = integer.wrapping_sub(self.integer(range.lo)) as u64 & range.width();
        Rank(range.lo.0.wrapping_add(above_least as i64))
    }

    /// The value with this rank, or one of the numbers that have it.
    pub fn value(self, rank: Rank) -> Value {
        debug_assert!(self.range().contains(rank));
        match self {
            Self::Bool => Value::Bool(rank == Rank::ONE),
            Self::Mode => Value::Mode(RoundingMode::ALL[rank.0 as usize]),
            Self::Integer(_, width) => BitVec::new(width, self.integer(rank) as u64).into(),
            Self::Float(format) => Float::from_rank(format, rank).into(),
            Self::Whole => IBig::from(rank.0).into(),
            Self::Real => {
                RBig::try_from(Enclosure(Interval::point(rank)).clamp(0.0)).expect("a finite double").into()
            }
        }
    }
}

/// Ranks of narrow formats.
impl Format {
    /// The rank of `+inf`.
    #[inline]
    pub const fn infinity_rank(self) -> Rank {
        Rank(((1 << self.exponent_bits()) - 1) << (self.significand_bits() - 1))
    }

    /// The rank of NaN.
    #[inline]
    pub const fn nan_rank(self) -> Rank {
        self.infinity_rank().next()
    }

    /// The ranks of all values but NaN.
    #[inline]
    pub fn numbers(self) -> Interval {
        Interval::new(!self.infinity_rank(), self.infinity_rank())
    }

    /// The value with this rank, exactly. NaN may come with any payload, also a signalling one.
    #[inline(always)]
    pub fn to_f64(self, rank: Rank) -> f64 {
        let sign = rank.0 >> 63;
        let magnitude = (rank.0 ^ sign) as u64;
        match self {
            Self::DOUBLE => f64::from_bits(magnitude | (sign as u64) << 63),
            Self::SINGLE => f32::from_bits(magnitude as u32 | (sign as u32) << 31).into(),
            _ if magnitude >= self.infinity_rank().0 as u64 => Float::from_rank(self, rank).to_f64(),
            _ => {
                // With its fields in place, the number is right but for the difference of the biases.
                let aligned = magnitude << (Self::DOUBLE.significand_bits() - self.significand_bits());
                f64::from_bits(aligned | (sign as u64) << 63)
                    * power_of_two(Self::DOUBLE.bias() - self.bias())
            }
        }
    }

    /// The rank of the value nearest to `value`, with ties to even.
    #[inline(always)]
    pub fn nearest_rank(self, value: f64) -> Rank {
        let signed_magnitude = |bits: i64, mask: i64| Rank((bits & mask) ^ (bits >> 63));
        match self {
            _ if value.is_nan() => self.nan_rank(),
            Self::DOUBLE => signed_magnitude(value.to_bits() as i64, i64::MAX),
            Self::SINGLE => signed_magnitude(((value as f32).to_bits() as i32).into(), i32::MAX.into()),
            _ => {
                let binade = value.abs().to_bits() as i64 >> Self::DOUBLE.fraction_bits();
                let field = binade - Self::DOUBLE.bias() + self.bias();
                if field < 1
                    || field > 2 * self.bias()
                    || self.significand_bits() == Self::DOUBLE.significand_bits()
                {
                    return Float::from(value).convert(self, RoundingMode::NearestEven).rank();
                }
                // A normal number: adding just under half a unit, and the last kept bit, rounds ties to even.
                let dropped = Self::DOUBLE.fraction_bits() - self.fraction_bits();
                let bits = value.abs().to_bits() as i64 - ((binade - field) << Self::DOUBLE.fraction_bits());
                let magnitude = Rank((bits + (1 << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped);
                if value < 0.0 { !magnitude } else { magnitude }
            }
        }
    }
}

fn power_of_two(exponent: i64) -> f64 {
    f64::from_bits(((Format::DOUBLE.bias() + exponent) as u64) << Format::DOUBLE.fraction_bits())
}

impl Float {
    /// The float with this rank in a narrow format.
    pub fn from_rank(format: Format, rank: Rank) -> Self {
        let negative = rank < Rank::ZERO;
        let magnitude = if negative { !rank } else { rank };
        Self::from_magnitude(format, negative, (magnitude.0 as u64).into())
    }

    /// The rank of a float of a narrow format.
    pub fn rank(&self) -> Rank {
        let magnitude = Rank(i64::try_from(self.magnitude()).expect("the format is narrow"));
        if self.is_negative() { !magnitude } else { magnitude.min(self.format().nan_rank()) }
    }
}
