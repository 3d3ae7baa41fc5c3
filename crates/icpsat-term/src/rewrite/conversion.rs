//! Rules for conversions that lose nothing, by the widths of their sorts alone.

use icpsat_num::{BitVec, Float, Format, Op, RoundingMode, Signedness};

use super::Rewriter;
use super::float::NEAREST;
use crate::Term;

/// Whether a format has every integer of this kind.
fn holds_integers(format: Format, signedness: Signedness, width: u32) -> bool {
    let magnitude_bits = width - u32::from(signedness == Signedness::Signed);
    magnitude_bits <= format.significand_bits() && i64::from(magnitude_bits) <= format.bias()
}

/// Whether rounding a sum, product, quotient or root first to `wide` never changes it in `narrow`.
///
/// That takes two digits more than twice the precision, down to the least product of narrow values.
fn rounds_twice_harmlessly(wide: Format, narrow: Format) -> bool {
    let digits = narrow.significand_bits();
    wide.significand_bits() >= 2 * digits + 2
        && wide.bias() > narrow.bias()
        && wide.least_exponent() <= 2 * narrow.least_exponent() - i64::from(digits) - 2
}

impl Rewriter<'_> {
    pub(super) fn exact_conversion(&mut self, op: Op, operands: &[Term]) -> Option<Term> {
        use Op::*;
        match (op, operands) {
            (IntToFp(signedness, format, mode), &[a]) => {
                self.conversion_of_integer(signedness, format, mode, a)
            }
            (FpToInt(signedness, width, _), &[x]) => self.round_trip(signedness, width, x),
            (FpRound(_), &[x]) => self.exact_integer(x).map(|_| x),
            (FpToFp(format, mode), &[x]) => match self.exact_integer(x) {
                Some((signedness, a)) => Some(self.make(IntToFp(signedness, format, mode), &[a])),
                None => self.narrowed_arithmetic(format, mode, x),
            },
            (FpLe | FpLt | FpEq | Eq, &[x, y]) => self
                .comparison_of_integers(op, x, y)
                .or_else(|| self.integer_equals_constant(op, x, y))
                .or_else(|| self.integer_below_constant(op, x, y))
                .or_else(|| self.constant_below_integer(op, x, y)),
            _ => None,
        }
    }

    /// The vector and its reading, if the float is its exact conversion.
    fn exact_integer(&self, x: Term) -> Option<(Signedness, Term)> {
        let (Op::IntToFp(signedness, format, _), [a]) = self.split(x)? else { return None };
        holds_integers(format, signedness, self.width(a)).then_some((signedness, a))
    }

    /// An extension that keeps the integer is dropped, and an exact conversion forgets its mode.
    fn conversion_of_integer(
        &mut self,
        signedness: Signedness,
        format: Format,
        mode: RoundingMode,
        a: Term,
    ) -> Option<Term> {
        if let Some((Op::Extend(reading, width), [inner])) = self.split(a)
            && (reading == signedness || (reading == Signedness::Unsigned && self.width(inner) < width))
        {
            return Some(self.make(Op::IntToFp(reading, format, mode), &[inner]));
        }
        (mode != NEAREST && holds_integers(format, signedness, self.width(a)))
            .then(|| self.make(Op::IntToFp(signedness, format, NEAREST), &[a]))
    }

    fn round_trip(&mut self, signedness: Signedness, width: u32, x: Term) -> Option<Term> {
        let (reading, a) = self.exact_integer(x)?;
        let (source, target) = (reading.range(self.width(a)), signedness.range(width));
        (target.0 <= source.0 && source.1 <= target.1).then(|| self.make(Op::Extend(reading, width), &[a]))
    }

    /// `(float) ((double) a + (double) b)` is `a + b`.
    fn narrowed_arithmetic(&mut self, format: Format, mode: RoundingMode, x: Term) -> Option<Term> {
        use Op::*;
        let (op @ (FpAdd(first) | FpSub(first) | FpMul(first) | FpDiv(first) | FpSqrt(first)), operands) =
            self.terms.application(x)?
        else {
            return None;
        };
        if first != mode || !rounds_twice_harmlessly(self.terms.format(x), format) {
            return None;
        }
        let mut operands = operands.to_vec();
        for operand in &mut operands {
            *operand = self.exactly_in(format, *operand)?;
        }
        Some(self.make(op, &operands))
    }

    /// A term of a narrower format with the same value.
    fn exactly_in(&mut self, format: Format, x: Term) -> Option<Term> {
        let Some(wide) = self.float_constant(x) else {
            return self.before_widening(x).filter(|&narrow| self.terms.format(narrow) == format);
        };
        let narrow = wide.convert(format, NEAREST);
        (narrow.convert(wide.format(), NEAREST) == *wide).then(|| self.terms.constant(narrow))
    }

    fn comparison_of_integers(&mut self, op: Op, x: Term, y: Term) -> Option<Term> {
        let ((signedness, a), (other, b)) = (self.exact_integer(x)?, self.exact_integer(y)?);
        (signedness == other && self.width(a) == self.width(b)).then(|| match op {
            Op::FpLe => self.make(Op::BvLe(signedness), &[a, b]),
            Op::FpLt => {
                let opposite = self.make(Op::BvLe(signedness), &[b, a]);
                self.not(opposite)
            }
            _ => self.make(Op::Eq, &[a, b]),
        })
    }

    fn integer_equals_constant(&mut self, op: Op, x: Term, constant: Term) -> Option<Term> {
        let (signedness, a) = self.exact_integer(x).filter(|_| matches!(op, Op::Eq | Op::FpEq))?;
        let wanted = self.float_constant(constant)?;
        let nearest = wanted.to_integer(signedness, self.width(a), NEAREST);
        let reached = Float::from_integer(wanted.format(), NEAREST, &nearest.integer(signedness));
        let is_reached = op.apply(&[&reached.into(), &wanted.clone().into()]).is_true();
        Some(if is_reached { self.with_constant(Op::Eq, a, nearest) } else { Term::FALSE })
    }

    fn integer_below_constant(&mut self, op: Op, x: Term, constant: Term) -> Option<Term> {
        let (signedness, a) = self.exact_integer(x)?;
        let limit = self.float_constant(constant).filter(|limit| !limit.is_nan())?;
        // Two more bits keep a limit that saturates outside the range of `a`.
        let rounded =
            |mode| limit.to_integer(Signedness::Signed, self.width(a) + 2, mode).integer(Signedness::Signed);
        let at_most = match op {
            Op::FpLe => rounded(RoundingMode::Down),
            Op::FpLt => rounded(RoundingMode::Up) - 1,
            _ => return None,
        };
        let (least, greatest) = signedness.range(self.width(a));
        if at_most < least {
            return Some(Term::FALSE);
        }
        Some(self.with_constant(
            Op::BvLe(signedness),
            a,
            BitVec::wrapping(self.width(a), &at_most.min(greatest)),
        ))
    }

    /// Without NaN, `k <= x` is the opposite of `x < k`.
    fn constant_below_integer(&mut self, op: Op, constant: Term, x: Term) -> Option<Term> {
        let converse = match op {
            Op::FpLe => Op::FpLt,
            Op::FpLt => Op::FpLe,
            _ => return None,
        };
        let opposite = self.integer_below_constant(converse, x, constant)?;
        Some(self.not(opposite))
    }
}
