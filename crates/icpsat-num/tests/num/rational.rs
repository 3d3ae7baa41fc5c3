//! IEEE 754 as the standard words it: compute over the rationals, then choose between the two
//! neighbouring floats. They are found by searching the encodings, so no significand is ever rounded.

use std::cmp::Ordering;

use icpsat_num::{BitVec, Float, Format, IBig, Op, RBig, RoundingMode, Signedness, UBig, Value};

use crate::samples::from_bits;

/// A number of the extended real line with a signed zero, or NaN.
#[derive(Clone, Debug)]
pub(crate) enum Real {
    Nan,
    Infinite { negative: bool },
    Finite { negative: bool, value: RBig },
}
use Real::{Finite, Infinite, Nan};

impl Real {
    pub(crate) fn of(float: &Float) -> Self {
        let (format, bits) = (float.format(), float.to_bits());
        let negative = bits.bit(format.width() - 1);
        let magnitude = bits.extract(format.width() - 2, 0);
        match magnitude.unsigned().cmp(&infinity(format)) {
            Ordering::Greater => Nan,
            Ordering::Equal => Infinite { negative },
            Ordering::Less => {
                let value = decode(format, magnitude.unsigned());
                Finite { negative, value: if negative { -value } else { value } }
            }
        }
    }

    /// A rational number, with the sign that it takes if it is zero.
    pub(crate) fn new(value: RBig, negative_zero: bool) -> Self {
        Finite { negative: if value.is_zero() { negative_zero } else { value < RBig::ZERO }, value }
    }

    pub(crate) fn value(&self) -> Option<&RBig> {
        if let Finite { value, .. } = self { Some(value) } else { None }
    }

    fn is_negative(&self) -> bool {
        matches!(self, Infinite { negative: true } | Finite { negative: true, .. })
    }

    fn is_zero(&self) -> bool {
        self.value().is_some_and(RBig::is_zero)
    }

    fn neg(&self) -> Self {
        match self {
            Nan => Nan,
            Infinite { negative } => Infinite { negative: !negative },
            Finite { negative, value } => Finite { negative: !negative, value: -value },
        }
    }

    fn add(&self, other: &Self, mode: RoundingMode) -> Self {
        let same_sign = self.is_negative() == other.is_negative();
        match (self, other) {
            (Nan, _) | (_, Nan) => Nan,
            (Infinite { .. }, Infinite { .. }) if !same_sign => Nan,
            (infinite @ Infinite { .. }, _) | (_, infinite @ Infinite { .. }) => infinite.clone(),
            (Finite { negative, value: a }, Finite { value: b, .. }) => {
                Self::new(a + b, if same_sign { *negative } else { mode == RoundingMode::Down })
            }
        }
    }

    fn mul(&self, other: &Self) -> Self {
        let negative = self.is_negative() != other.is_negative();
        match (self, other) {
            (Nan, _) | (_, Nan) => Nan,
            (Finite { value: a, .. }, Finite { value: b, .. }) => Finite { negative, value: a * b },
            _ if self.is_zero() || other.is_zero() => Nan,
            _ => Infinite { negative },
        }
    }

    fn reciprocal(&self) -> Self {
        match *self {
            Nan => Nan,
            Infinite { negative } => Finite { negative, value: RBig::ZERO },
            Finite { negative, .. } if self.is_zero() => Infinite { negative },
            Finite { negative, ref value } => Finite { negative, value: RBig::ONE / value },
        }
    }

    fn rem(&self, other: &Self) -> Self {
        match (self, other) {
            (Finite { .. }, Infinite { .. }) => self.clone(),
            (Finite { negative, value: a }, Finite { value: b, .. }) if !b.is_zero() => {
                Self::new(a - b * integer(&(a / b), RoundingMode::NearestEven), *negative)
            }
            _ => Nan,
        }
    }

    pub(crate) fn compare(&self, other: &Self) -> Option<Ordering> {
        let key = |x: &Self| match x {
            Nan => None,
            Infinite { negative } => Some((if *negative { -1 } else { 1 }, RBig::ZERO)),
            Finite { value, .. } => Some((0, value.clone())),
        };
        Some(key(self)?.cmp(&key(other)?))
    }

    fn min(&self, other: &Self) -> Self {
        let keep = match self.compare(other) {
            None => matches!(other, Nan),
            Some(order) => order.is_lt() || (order.is_eq() && self.is_negative()),
        };
        if keep { self } else { other }.clone()
    }

    fn to_integer(&self, signedness: Signedness, width: u32, mode: RoundingMode) -> BitVec {
        let count = IBig::from(2).pow(width as usize);
        let least = if signedness == Signedness::Signed { -&count / 2 } else { IBig::ZERO };
        let greatest = &least + &count - 1;
        let result = match self {
            Nan => IBig::ZERO,
            Infinite { negative: true } => least,
            Infinite { negative: false } => greatest,
            Finite { value, .. } => integer(value, mode).clamp(least, greatest),
        };
        BitVec::new(width, UBig::try_from((result + &count) % count).unwrap())
    }
}

/// `base^exponent`.
pub(crate) fn power(base: u8, exponent: i64) -> RBig {
    let magnitude = RBig::from(UBig::from(base).pow(exponent.unsigned_abs() as usize));
    if exponent < 0 { RBig::ONE / magnitude } else { magnitude }
}

fn infinity(format: Format) -> UBig {
    UBig::from((1u64 << format.exponent_bits()) - 1) << (format.significand_bits() as usize - 1)
}

/// The value of an encoding without its sign. Infinity reads as the next power of two.
fn decode(format: Format, magnitude: &UBig) -> RBig {
    let one = UBig::ONE << (format.significand_bits() as usize - 1);
    let (field, bias) = (i64::try_from(magnitude / &one).unwrap(), (1 << (format.exponent_bits() - 1)) - 1);
    let fraction = RBig::from_parts((magnitude % &one).into(), one);
    if field == 0 { fraction * power(2, 1 - bias) } else { (fraction + RBig::ONE) * power(2, field - bias) }
}

/// Whether an inexact number goes to its neighbour away from zero, given its side of their midpoint.
fn goes_outward(mode: RoundingMode, negative: bool, side: Ordering, inner_is_odd: bool) -> bool {
    match mode {
        RoundingMode::NearestEven => side.is_gt() || (side.is_eq() && inner_is_odd),
        RoundingMode::NearestAway => side.is_ge(),
        RoundingMode::Up => !negative,
        RoundingMode::Down => negative,
        RoundingMode::TowardZero => false,
    }
}

fn integer(value: &RBig, mode: RoundingMode) -> IBig {
    let (inner, negative) = (value.trunc(), *value < RBig::ZERO);
    let rest = if negative { -value.fract() } else { value.fract() };
    let outward = !rest.is_zero() && goes_outward(mode, negative, rest.cmp(&power(2, -1)), &inner % 2i8 != 0);
    inner + i8::from(outward) * if negative { -1 } else { 1 }
}

/// The operations whose results have one format.
pub(crate) struct Definition {
    format: Format,
    /// For a small format, each non-negative value by its encoding, and the midpoint above it.
    table: Vec<[RBig; 2]>,
}

impl Definition {
    const WIDEST_TABLE: u32 = 10;

    pub(crate) fn new(format: Format) -> Self {
        let encodings = if format.width() <= Self::WIDEST_TABLE { 1u32 << (format.width() - 1) } else { 0 };
        let table = (0..encodings).map(|bits| Self::entry(format, &bits.into())).collect();
        Self { format, table }
    }

    fn entry(format: Format, bits: &UBig) -> [RBig; 2] {
        let value = decode(format, bits);
        let midpoint = (&value + decode(format, &(bits + 1u8))) / RBig::from(2);
        [value, midpoint]
    }

    /// Rounds a number known by how its magnitude compares with any rational.
    fn round_by(&self, negative: bool, mode: RoundingMode, versus: impl Fn(&RBig) -> Ordering) -> Float {
        let finite = infinity(self.format);
        let (inner, [value, midpoint]) = if self.table.is_empty() {
            let inner = (0..self.format.width() as usize - 1).rev().fold(UBig::ZERO, |inner, bit| {
                let next = &inner | UBig::ONE << bit;
                if next < finite && versus(&decode(self.format, &next)).is_ge() { next } else { inner }
            });
            (inner.clone(), &Self::entry(self.format, &inner))
        } else {
            let finite = &self.table[..usize::try_from(finite).unwrap()];
            let inner = finite.partition_point(|[value, _]| versus(value).is_ge()) - 1;
            (inner.into(), &finite[inner])
        };
        let outward =
            versus(value).is_ne() && goes_outward(mode, negative, versus(midpoint), &inner % 2u8 == 1);
        self.encode(negative, inner + u8::from(outward))
    }

    fn encode(&self, negative: bool, magnitude: UBig) -> Float {
        from_bits(self.format, UBig::from(negative) << (self.format.width() as usize - 1) | magnitude)
    }

    pub(crate) fn round(&self, x: &Real, mode: RoundingMode) -> Float {
        match *x {
            Nan => self.encode(false, infinity(self.format) + 1u8),
            Infinite { negative } => self.encode(negative, infinity(self.format)),
            Finite { negative, ref value } => {
                let magnitude = if negative { -value } else { value.clone() };
                self.round_by(negative, mode, |other| magnitude.cmp(other))
            }
        }
    }

    pub(crate) fn apply(&self, op: Op, operands: &[&Real]) -> Value {
        let round = |x: Real, mode| self.round(&x, mode).into();
        let exact = |x: Real| round(x, RoundingMode::TowardZero);
        match (op, operands) {
            (Op::FpNeg, [a]) => exact(a.neg()),
            (Op::FpAbs, &[a]) => exact(if a.is_negative() { a.neg() } else { a.clone() }),
            (Op::FpAdd(mode), [a, b]) => round(a.add(b, mode), mode),
            (Op::FpSub(mode), [a, b]) => round(a.add(&b.neg(), mode), mode),
            (Op::FpMul(mode), [a, b]) => round(a.mul(b), mode),
            (Op::FpDiv(mode), [a, b]) => round(a.mul(&b.reciprocal()), mode),
            (Op::FpFma(mode), [a, b, c]) => round(a.mul(b).add(c, mode), mode),
            (Op::FpRem, [a, b]) => exact(a.rem(b)),
            (Op::FpMin, [a, b]) => exact(a.min(b)),
            (Op::FpMax, [a, b]) => exact(a.neg().min(&b.neg()).neg()),
            (Op::FpSqrt(_), [a]) if a.is_negative() && !a.is_zero() => exact(Nan),
            (Op::FpSqrt(mode), [Finite { negative, value }]) => {
                self.round_by(*negative, mode, |root| value.cmp(&(root * root))).into()
            }
            (Op::FpRound(mode), [Finite { negative, value }]) => {
                round(Real::new(integer(value, mode).into(), *negative), mode)
            }
            (Op::FpSqrt(_) | Op::FpRound(_), &[a]) => exact(a.clone()),
            (Op::FpToFp(format, mode), [a]) => Self::new(format).round(a, mode).into(),
            (Op::FpToInt(signedness, width, mode), [a]) => a.to_integer(signedness, width, mode).into(),
            (Op::FpLe, [a, b]) => a.compare(b).is_some_and(Ordering::is_le).into(),
            (Op::FpLt, [a, b]) => a.compare(b).is_some_and(Ordering::is_lt).into(),
            (Op::FpEq, [a, b]) => a.compare(b).is_some_and(Ordering::is_eq).into(),
            (Op::Eq, [Nan, Nan]) => true.into(),
            (Op::Eq, [a, b]) => {
                (a.compare(b).is_some_and(Ordering::is_eq) && a.is_negative() == b.is_negative()).into()
            }
            (Op::FpIsNegative, [a]) => a.is_negative().into(),
            _ => panic!("{op:?} has no definition here"),
        }
    }
}
