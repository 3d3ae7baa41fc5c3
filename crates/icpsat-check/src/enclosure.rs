//! Intervals of real numbers with outward rounding.
//!
//! An end moves outward only if the operation was inexact, so exact cancellation stays exact. An infinite
//! end stands for no bound.

use std::ops::{Add, Mul, Neg, Sub};

/// Above this size, the error of a product is an `f64`.
const SAFE_PRODUCT: f64 = 1e-280;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Enclosure {
    pub(crate) lo: f64,
    pub(crate) hi: f64,
}

impl Enclosure {
    pub(crate) const ZERO: Self = Self { lo: 0.0, hi: 0.0 };
    const ALL: Self = Self { lo: f64::NEG_INFINITY, hi: f64::INFINITY };

    /// Encloses a number that was rounded to nearest.
    fn around(rounded: f64, is_exact: bool) -> Self {
        match is_exact {
            _ if rounded.is_nan() => Self::ALL,
            true if rounded.is_finite() => rounded.into(),
            _ => Self { lo: rounded.next_down(), hi: rounded.next_up() },
        }
    }

    pub(crate) fn integer(integer: i128) -> Self {
        Self::around(integer as f64, integer as f64 as i128 == integer)
    }

    pub(crate) fn join(self, other: Self) -> Self {
        Self { lo: self.lo.min(other.lo), hi: self.hi.max(other.hi) }
    }

    pub(crate) fn square(self) -> Self {
        let product = self * self;
        Self { lo: product.lo.max(0.0), ..product }
    }

    /// The rounded `a + b`, and what it lacks of the exact sum (Knuth's TwoSum).
    pub(crate) fn split_sum(a: f64, b: f64) -> (f64, f64) {
        let sum = a + b;
        let share = sum - a;
        (sum, (a - (sum - share)) + (b - share))
    }

    fn sum(a: f64, b: f64) -> Self {
        let (sum, error) = Self::split_sum(a, b);
        Self::around(sum, error == 0.0)
    }

    fn product(a: f64, b: f64) -> Self {
        if a == 0.0 || b == 0.0 {
            return Self::ZERO;
        }
        let product = a * b;
        Self::around(product, product.abs() > SAFE_PRODUCT && a.mul_add(b, -product) == 0.0)
    }
}

impl From<f64> for Enclosure {
    fn from(number: f64) -> Self {
        Self { lo: number, hi: number }
    }
}

impl Neg for Enclosure {
    type Output = Self;

    fn neg(self) -> Self {
        Self { lo: -self.hi, hi: -self.lo }
    }
}

impl<T: Into<Self>> Add<T> for Enclosure {
    type Output = Self;

    fn add(self, other: T) -> Self {
        let other = other.into();
        Self { lo: Self::sum(self.lo, other.lo).lo, hi: Self::sum(self.hi, other.hi).hi }
    }
}

impl<T: Into<Self>> Sub<T> for Enclosure {
    type Output = Self;

    fn sub(self, other: T) -> Self {
        self.add(other.into().neg())
    }
}

impl<T: Into<Self>> Mul<T> for Enclosure {
    type Output = Self;

    fn mul(self, other: T) -> Self {
        let other = other.into();
        let times = |a| Self::product(a, other.lo).join(Self::product(a, other.hi));
        times(self.lo).join(times(self.hi))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_overflow_at_one_end_leaves_the_other() {
        let result = Enclosure { lo: 1.0, hi: f64::MAX } * 4.0 - 1.0;
        assert_eq!(result, Enclosure { lo: 3.0, hi: f64::INFINITY });
    }

    #[test]
    fn only_an_inexact_result_is_widened() {
        assert_eq!(Enclosure::from(0.5) * 3.0 - 1.5, Enclosure::ZERO);
        for inexact in
            [Enclosure::from(0.1) * 3.0, Enclosure::from(1.0) + 1e-30, Enclosure::from(1e-200) * 1e-200]
        {
            assert!(inexact.lo < inexact.hi, "{inexact:?}");
        }
    }
}
