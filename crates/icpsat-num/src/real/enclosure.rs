//! Intervals of real numbers, as intervals of ranks.
//!
//! A real's rank is the encoding of a double, with the sign of the real. An even rank stands for its double,
//! and an odd one for the open gap between the doubles on either side; the first and the last gap have no
//! outer end. Rounding to odd therefore keeps exact results exact and strict bounds strict. Every operation
//! here encloses all its results.

use std::ops::{Add, Mul, Neg, Sub};

use dashu_ratio::RBig;

use crate::{Float, Format, Interval, Rank, RoundingMode};

/// The rank of the gap that has no upper end.
const LAST: i64 = f64::MAX.to_bits() as i64;
/// Below this size the error of a product or a quotient may itself be lost to underflow.
const TINY: f64 = 1e-290;

/// The reals whose ranks lie in an interval.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Enclosure(pub Interval);

/// One end of an [`Enclosure`]. An infinite one is open.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct End {
    /// Where it lies.
    pub value: f64,
    /// Whether the value itself is left out.
    pub is_open: bool,
}

pub(super) fn double(rank: i64) -> f64 {
    let magnitude = f64::from_bits(rank.unsigned_abs());
    if rank < 0 { -magnitude } else { magnitude }
}

pub(super) fn rank_of(value: f64) -> i64 {
    let magnitude = (value.abs().to_bits() as i64).min(LAST);
    if value < 0.0 { -magnitude } else { magnitude }
}

/// The rank of a number that rounds to `nearest` and lies on the side of it that `error` has.
fn round_to_odd(nearest: f64, error: f64) -> i64 {
    let rank = rank_of(nearest);
    if rank & 1 == 1 { rank } else { rank + i64::from(error > 0.0) - i64::from(error < 0.0) }
}

/// The ranks of `a * b`, for factors that are not negative.
fn product(a: f64, b: f64) -> Enclosure {
    let nearest = a * b;
    match nearest < TINY {
        true => Enclosure::near(nearest),
        false => Enclosure::at(round_to_odd(nearest, a.mul_add(b, -nearest))),
    }
}

/// The ranks of `a / b`, for operands that are not negative.
fn quotient(a: f64, b: f64) -> Enclosure {
    let nearest = a / b;
    match nearest < TINY || a < TINY {
        true => Enclosure::near(nearest),
        false => Enclosure::at(round_to_odd(nearest, (-nearest).mul_add(b, a))),
    }
}

fn sum(a: f64, b: f64) -> Enclosure {
    let (large, small) = if a.abs() >= b.abs() { (a, b) } else { (b, a) };
    Enclosure::at(round_to_odd(a + b, small - (a + b - large)))
}

impl Enclosure {
    /// Every real.
    pub const ALL: Self = Self::between(-LAST, LAST);
    /// No real.
    pub const EMPTY: Self = Self(Interval::EMPTY);
    /// Zero alone.
    pub const ZERO: Self = Self::at(0);
    /// The reals above zero.
    pub const POSITIVE: Self = Self::between(1, LAST);

    pub(super) const fn between(lo: i64, hi: i64) -> Self {
        Self(Interval::new(Rank(lo), Rank(hi)))
    }

    pub(super) const fn at(rank: i64) -> Self {
        Self::between(rank, rank)
    }

    /// The reals within one unit in the last place of a double.
    pub(super) fn near(value: f64) -> Self {
        Self::between(rank_of(value) - 1, rank_of(value) + 1).meet(Self::ALL)
    }

    /// The rank that has a double. An infinity gives the first or the last.
    pub fn of_double(value: f64) -> Self {
        Self::at(rank_of(value))
    }

    /// The rank that has a rational number.
    pub fn of_ratio(value: &RBig) -> Self {
        if let (true, Ok(small)) = (value.is_int(), i32::try_from(value.numerator())) {
            return Self::of_double(small.into());
        }
        let [down, up] = [RoundingMode::Down, RoundingMode::Up]
            .map(|mode| rank_of(Float::from_ratio(Format::DOUBLE, mode, value).to_f64()));
        Self::at(if down & 1 == 1 { down } else { up })
    }

    /// From the least of `lower` to the greatest of `upper`, each left out if its end is open.
    pub(super) fn spanning(
        (lower, lower_is_open): (Self, bool),
        (upper, upper_is_open): (Self, bool),
    ) -> Self {
        Self::between(lower.0.lo.0 | i64::from(lower_is_open), -(-upper.0.hi.0 | i64::from(upper_is_open)))
    }

    /// The lower end of one that is not empty.
    pub fn lower(self) -> End {
        End { value: double(self.0.lo.0 & !1), is_open: self.0.lo.0 & 1 == 1 }
    }

    /// The upper end of one that is not empty.
    pub fn upper(self) -> End {
        End { value: double((self.0.hi.0 + 1) & !1), is_open: self.0.hi.0 & 1 == 1 }
    }

    /// The distance between its ends, rounded.
    pub fn length(self) -> f64 {
        self.upper().value - self.lower().value
    }

    /// A double in it: the middle one, unless it is unbounded.
    pub fn middle(self) -> f64 {
        match (self.lower().value, self.upper().value) {
            (f64::NEG_INFINITY, f64::INFINITY) => 0.0,
            (f64::NEG_INFINITY, hi) => self.clamp(hi - hi.abs() - 1.0),
            (lo, f64::INFINITY) => self.clamp(lo + lo.abs() + 1.0),
            (lo, hi) => self.clamp(lo.midpoint(hi)),
        }
    }

    /// The double in it that is closest to `value`.
    pub fn clamp(self, value: f64) -> f64 {
        double(self.0.clamp(Rank(rank_of(value))).0)
    }

    /// Whether it has no real.
    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    /// Whether it has zero.
    pub fn has_zero(self) -> bool {
        self.0.contains(Rank::ZERO)
    }

    /// The reals below all of one that is not empty.
    pub fn below(self) -> Self {
        Self::between(-LAST, self.0.lo.0 - 1)
    }

    /// The reals in both.
    pub fn meet(self, other: Self) -> Self {
        Self(self.0.meet(other.0))
    }

    /// The least enclosure of both.
    pub fn join(self, other: Self) -> Self {
        Self(self.0.join(other.0))
    }

    /// The magnitudes of its positive and of its negative part, where it has them, and whether each is negated.
    fn parts(self) -> impl Iterator<Item = (Self, bool)> {
        let parts = [(self.meet(Self::POSITIVE), false), ((-self).meet(Self::POSITIVE), true)];
        parts.into_iter().filter(|(part, _)| !part.is_empty())
    }

    fn negated_if(self, is_negated: bool) -> Self {
        if is_negated { -self } else { self }
    }

    /// The results within `within` of an operation whose sign is the product of the signs of its operands.
    fn by_signs(self, other: Self, within: Self, on_magnitudes: impl Fn(Self, Self) -> Self) -> Self {
        let mut hull = Self::EMPTY;
        for (a, a_is_negated) in self.parts() {
            for (b, b_is_negated) in other.parts() {
                let magnitudes = on_magnitudes(a, b).meet(Self::POSITIVE);
                hull = hull.join(magnitudes.negated_if(a_is_negated != b_is_negated).meet(within));
            }
        }
        hull
    }

    /// The part of `within` that has the quotients by divisors other than zero.
    pub fn divided(self, divisor: Self, within: Self) -> Self {
        let end = |a: End, b: End| (quotient(a.value, b.value), a.is_open || b.is_open);
        let zero = if divisor == Self::ZERO { Self::EMPTY } else { self.meet(Self::ZERO).meet(within) };
        zero.join(self.by_signs(divisor, within, |a, b| {
            Self::spanning(end(a.lower(), b.upper()), end(a.upper(), b.lower()))
        }))
    }

    /// The powers with an exponent of at least one.
    pub fn pow(self, exponent: u16) -> Self {
        let powers = self.parts().map(|(base, is_negated)| {
            let square_and_multiply = |power: Self, bit: u32| match exponent >> bit & 1 {
                1 => power * power * base,
                _ => power * power,
            };
            (0..exponent.ilog2())
                .rev()
                .fold(base, square_and_multiply)
                .negated_if(is_negated && exponent % 2 == 1)
        });
        powers.fold(self.meet(Self::ZERO), Self::join)
    }

    /// The roots of this degree. Of an even degree, only the roots that are not negative.
    pub fn root(self, degree: u16) -> Self {
        let end = |end: End, direction| (root_bound(end.value, degree, direction), end.is_open);
        let roots = self.parts().filter(|&(_, is_negated)| !is_negated || degree % 2 == 1).map(
            |(part, is_negated)| {
                Self::spanning(end(part.lower(), -1), end(part.upper(), 1))
                    .meet(Self::POSITIVE)
                    .negated_if(is_negated)
            },
        );
        roots.fold(self.meet(Self::ZERO), Self::join)
    }
}

/// A rank that the root of `value` does not pass in this direction. `value` has an even rank.
fn root_bound(value: f64, degree: u16, direction: i64) -> Enclosure {
    if value == 0.0 || value.is_infinite() {
        return Enclosure::of_double(value);
    }
    let guess = match degree {
        2 => value.sqrt(),
        3 => pxfm::f_cbrt(value),
        _ => pxfm::f_pow(value, 1.0 / f64::from(degree)),
    };
    // Walk outward from just inside the guess until the power confirms the bound.
    let (wanted, mut rank) = (Enclosure::of_double(value), (rank_of(guess) & !1) - 2 * direction);
    for step in 0.. {
        if rank <= 0 || rank >= LAST {
            break;
        }
        let power = Enclosure::at(rank).pow(degree);
        if power == wanted {
            return Enclosure::at(rank);
        } else if if direction < 0 { power.0.hi <= wanted.0.lo } else { power.0.lo >= wanted.0.hi } {
            let is_apart = power.meet(wanted).is_empty();
            return Enclosure::at(rank - direction * i64::from(is_apart));
        }
        rank = rank.saturating_add(direction * (2 << (step / 4)));
    }
    Enclosure::POSITIVE
}

impl Neg for Enclosure {
    type Output = Self;

    fn neg(self) -> Self {
        if self.is_empty() { Self::EMPTY } else { Self::between(-self.0.hi.0, -self.0.lo.0) }
    }
}

impl Add for Enclosure {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        if self.is_empty() || other.is_empty() {
            return Self::EMPTY;
        }
        let end = |a: End, b: End| (sum(a.value, b.value), a.is_open || b.is_open);
        Self::spanning(end(self.lower(), other.lower()), end(self.upper(), other.upper()))
    }
}

impl Sub for Enclosure {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Enclosure {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let end = |a: End, b: End| (product(a.value, b.value), a.is_open || b.is_open);
        let zero = if self.has_zero() || other.has_zero() { Self::ZERO } else { Self::EMPTY };
        zero.join(self.by_signs(other, Self::ALL, |a, b| {
            Self::spanning(end(a.lower(), b.lower()), end(a.upper(), b.upper()))
        }))
    }
}
